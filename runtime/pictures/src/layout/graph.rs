//! Lays out a graph of positions or worlds in ranks.
//!
//! Nodes lie in the even layers. Every line has an item of its own in each layer that it passes, and one of those in an
//! odd layer holds its label. A line within a rank dips into the layer below, and a loop lies beside its node.

use std::collections::{BTreeMap, VecDeque};

use super::TooTangled;
use super::cards::{Card, card};
use super::layers::{self, Item};
use super::wires::{self, Wire};
use crate::geometry::{Path, Point, Rect, point};
use crate::network::Network;
use crate::scene::Scene;

const NODE_GAP: f64 = 34.0;
const LINE_GAP: f64 = 16.0;
const LOOP_WIDTH: f64 = 24.0;
/// How much wider and taller a small graph is tried, to make room for straight lines.
const STRETCHES: [(f64, f64); 2] = [(1.2, 1.25), (1.5, 1.4)];
const MOST_STRETCHED: usize = 50;
/// How many ranks all the lines may pass between them, which bounds the time that a layout takes.
const MOST_SPANS: usize = 40_000;

/// The parts that no line joins are laid out one by one.
pub fn arrange(network: &Network) -> Result<Scene, TooTangled> {
    let arrows = network.arrows.iter().map(|arrow| Wire { has_head: true, ..Wire::of_arrow(arrow) });
    let wires: Vec<_> = arrows.chain(network.ties.iter().map(Wire::of_tie)).collect();
    let (owners, _) = search(network.nodes.len(), wires.iter().flat_map(both_ways));
    let (mut parts, mut numbers) = (BTreeMap::<usize, (Vec<Card>, Vec<Wire>)>::new(), Vec::new());
    for (node, owner) in network.nodes.iter().zip(&owners) {
        let (cards, _) = parts.entry(*owner).or_default();
        numbers.push(cards.len());
        cards.push(card(node, false));
    }
    for wire in wires {
        let (_, wires) = parts.entry(owners[wire.ends[0]]).or_default();
        wires.push(Wire { ends: wire.ends.map(|end| numbers[end]), ..wire });
    }
    let scenes = parts.into_values().map(|(cards, wires)| arrange_part(cards, wires)).collect::<Result<Vec<_>, _>>()?;
    let area: f64 = scenes.iter().map(|scene| (scene.size.x + NODE_GAP) * (scene.size.y + NODE_GAP)).sum();
    let widest = scenes.iter().map(|scene| scene.size.x).fold(0.0, f64::max);
    Ok(Scene::flow(scenes, widest.max((area * 3.0).sqrt()), point(NODE_GAP, NODE_GAP), 0.0))
}

fn both_ways(wire: &Wire) -> [[usize; 2]; 2] {
    [wire.ends, [wire.ends[1], wire.ends[0]]]
}

/// Searches breadth first from each node that is not yet reached. Gives each node's origin, and its distance from it.
fn search(count: usize, edges: impl Iterator<Item = [usize; 2]>) -> (Vec<usize>, Vec<usize>) {
    let (mut onward, mut found) = (vec![Vec::new(); count], vec![None; count]);
    edges.for_each(|[from, to]| onward[from].push(to));
    for origin in 0..count {
        let mut pending = VecDeque::from([(origin, 0)]);
        while let Some((node, distance)) = pending.pop_front() {
            if found[node].is_none() {
                found[node] = Some((origin, distance));
                pending.extend(onward[node].iter().map(|next| (*next, distance + 1)));
            }
        }
    }
    found.into_iter().flatten().unzip()
}

/// Where there is no cycle, every arrow points down. Otherwise a rank is a distance from the first node.
fn ranks(count: usize, wires: &[Wire]) -> Vec<usize> {
    let arrows = || wires.iter().filter(|wire| wire.has_head).map(|wire| wire.ends);
    let (mut onward, mut waiting, mut ranks) = (vec![Vec::new(); count], vec![0; count], vec![0; count]);
    for [from, to] in arrows() {
        onward[from].push(to);
        waiting[to] += 1;
    }
    let mut ready: Vec<_> = (0..count).filter(|node| waiting[*node] == 0).collect();
    while let Some(node) = ready.pop() {
        for &next in &onward[node] {
            ranks[next] = ranks[next].max(ranks[node] + 1);
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    if arrows().next().is_some() && waiting.iter().all(|count| *count == 0) {
        return ranks;
    }
    let (origins, distances) = search(count, arrows());
    if origins.iter().all(|origin| *origin == 0) {
        distances
    } else {
        search(count, wires.iter().flat_map(both_ways)).1
    }
}

/// The items of a line, from its upper node to its lower one.
struct Chain {
    items: Vec<usize>,
    label: usize,
}

/// What is the same however far the picture is stretched.
struct Plan {
    cards: Vec<Card>,
    items: Vec<Item>,
    /// One for each wire.
    chains: Vec<Chain>,
    /// Of each layer.
    heights: Vec<f64>,
}

struct Grid<'a> {
    cards: &'a [Card],
    items: &'a [Item],
    centres: Vec<f64>,
    /// The top and bottom of each layer.
    bands: Vec<(f64, f64)>,
    areas: Vec<Rect>,
}

fn arrange_part(cards: Vec<Card>, wires: Vec<Wire>) -> Result<Scene, TooTangled> {
    let (loops, wires): (Vec<_>, Vec<_>) = wires.into_iter().partition(|wire| wire.ends[0] == wire.ends[1]);
    let mut ears = vec![Vec::new(); cards.len()];
    loops.into_iter().for_each(|wire| ears[wire.ends[0]].push(wire));
    // A loop's room is kept on both sides, so that the node stays in the middle of its item.
    let room = |(card, loops): (&Card, &Vec<Wire>)| {
        let width = loops.iter().map(|wire| LOOP_WIDTH + wire.label.size.x + 4.0).fold(0.0, f64::max);
        point(card.scene.size.x + 2.0 * width, card.scene.size.y.max(ear_height(loops) * loops.len() as f64))
    };
    let rooms: Vec<_> = cards.iter().zip(&ears).map(room).collect();
    let plan = Plan::new(cards, &rooms, &wires)?;
    let centres = layers::place(&plan.items);
    let attempt = |stretch: &(f64, f64)| {
        let grid = Grid::new(&plan, &centres, *stretch);
        let mut wires = grid.lay(wires.clone(), &plan.chains);
        wires.extend(ears.iter().flat_map(|loops| (0..loops.len()).map(|number| grid.ear(loops, number))));
        (wires::straighten(&mut wires, &grid.areas), wires, grid.areas)
    };
    let mut best = attempt(&(1.0, 1.0));
    for stretch in STRETCHES.iter().filter(|_| wires.len() <= MOST_STRETCHED) {
        // More room is worth having only if it straightens a good part of what is still bent.
        best = Some(attempt(stretch)).filter(|next| next.0 * 2 < best.0).unwrap_or(best);
    }
    Ok(wires::assemble(best.1, plan.cards.into_iter().map(|card| card.scene).zip(best.2)))
}

/// The height of the room for each of a node's loops.
fn ear_height(loops: &[Wire]) -> f64 {
    loops.iter().map(|wire| wire.label.size.y + 4.0).fold(LOOP_WIDTH, f64::max)
}

impl Plan {
    fn new(cards: Vec<Card>, rooms: &[Point], wires: &[Wire]) -> Result<Plan, TooTangled> {
        let ranks = ranks(cards.len(), wires);
        if wires.iter().map(|wire| ranks[wire.ends[0]].abs_diff(ranks[wire.ends[1]])).sum::<usize>() > MOST_SPANS {
            return Err(TooTangled);
        }
        let item = |layer, width| Item { layer, width, neighbours: Default::default() };
        let mut items: Vec<_> =
            rooms.iter().zip(&ranks).map(|(room, rank)| item(2 * rank, room.x + NODE_GAP)).collect();
        let mut heights = vec![0f64; 2 * ranks.iter().max().unwrap_or(&0) + 2];
        rooms.iter().zip(&ranks).for_each(|(room, rank)| heights[2 * rank] = heights[2 * rank].max(room.y));
        let mut chains = Vec::new();
        for wire in wires {
            let [from, to] = wire.ends;
            let (upper, lower) = if ranks[from] <= ranks[to] { (from, to) } else { (to, from) };
            let layers = 2 * ranks[upper] + 1..(2 * ranks[lower]).max(2 * ranks[upper] + 2);
            let labelled = layers.start + layers.len() / 4 * 2;
            heights[labelled] = heights[labelled].max(wire.label.size.y);
            let mut chain = Chain { items: vec![upper], label: items.len() + labelled - layers.start };
            for layer in layers {
                chain.items.push(items.len());
                items.push(item(layer, LINE_GAP + if layer == labelled { wire.label.size.x } else { 0.0 }));
            }
            chain.items.push(lower);
            for pair in chain.items.windows(2) {
                let order = if items[pair[0]].layer < items[pair[1]].layer { [0, 1] } else { [1, 0] };
                let [above, below] = order.map(|end| pair[end]);
                items[above].neighbours[1].push(below);
                items[below].neighbours[0].push(above);
            }
            chains.push(chain);
        }
        Ok(Plan { cards, items, chains, heights })
    }
}

impl<'a> Grid<'a> {
    fn new(Plan { cards, items, heights, .. }: &'a Plan, centres: &[f64], (wider, taller): (f64, f64)) -> Grid<'a> {
        let mut reaches = vec![0f64; heights.len()];
        for (item, x) in items.iter().zip(centres) {
            let reach = item.neighbours[1].iter().map(|other| (centres[*other] - x).abs()).fold(0.0, f64::max);
            reaches[item.layer] = reaches[item.layer].max(reach);
        }
        let (mut bands, mut top) = (Vec::new(), 0.0);
        for (height, reach) in heights.iter().zip(reaches) {
            bands.push((top, top + height));
            top += height + (24.0 + reach * 0.16).min(160.0) * taller;
        }
        let mut grid =
            Grid { cards, items, centres: centres.iter().map(|x| x * wider).collect(), bands, areas: Vec::new() };
        grid.areas =
            cards.iter().enumerate().map(|(node, card)| Rect::around(grid.middle(node), card.scene.size)).collect();
        grid
    }

    /// Gives each wire its route and its shortcut.
    fn lay(&self, mut wires: Vec<Wire>, chains: &[Chain]) -> Vec<Wire> {
        let (ports, mut pairs) = (self.ports(chains), BTreeMap::<_, Vec<_>>::new());
        for (number, (wire, chain)) in wires.iter_mut().zip(chains).enumerate() {
            let path = self.route(chain, ports[number]);
            wire.path = if chain.items[0] == wire.ends[0] { path } else { path.reversed() };
            wire.spot = self.middle(chain.label);
            pairs.entry([wire.ends[0].min(wire.ends[1]), wire.ends[0].max(wire.ends[1])]).or_default().push(number);
        }
        // Lines between the same two nodes run side by side, if there are just two.
        for ([first, second], numbers) in pairs.into_iter().filter(|(_, numbers)| numbers.len() <= 2) {
            let aside = (self.middle(second) - self.middle(first)).across().unit() * 12.0;
            for (place, number) in numbers.iter().enumerate() {
                let (shift, [from, to]) =
                    (aside * (place as f64 - (numbers.len() - 1) as f64 / 2.0), wires[*number].ends);
                wires[*number].shortcut = Some([self.exit(from, to, shift), self.exit(to, from, shift)]);
                wires[*number].group = numbers[0];
            }
        }
        wires
    }

    /// One of the loops on the right of a node.
    fn ear(&self, loops: &[Wire], number: usize) -> Wire {
        let (wire, level) = (&loops[number], number as f64 - (loops.len() - 1) as f64 / 2.0);
        let (area, radius) = (self.areas[wire.ends[0]], self.cards[wire.ends[0]].radius);
        let far = point(area.high.x + LOOP_WIDTH * 1.25, area.centre().y + level * ear_height(loops));
        let [out, back] = [-1.0, 1.0].map(|side| far + point(0.0, side * LOOP_WIDTH * 0.8));
        let [start, end] = [out, back].map(|pull| area.exit(radius, area.centre(), pull));
        let spot = point(area.high.x + LOOP_WIDTH + 2.0 + wire.label.size.x / 2.0, far.y);
        Wire { path: Path::from(start).curve(out, back, end), spot, ..wire.clone() }
    }

    fn band(&self, item: usize) -> (f64, f64) {
        self.bands[self.items[item].layer]
    }

    fn middle(&self, item: usize) -> Point {
        let (top, bottom) = self.band(item);
        point(self.centres[item], (top + bottom) / 2.0)
    }

    fn exit(&self, node: usize, towards: usize, shift: Point) -> Point {
        self.areas[node].exit(self.cards[node].radius, self.middle(node) + shift, self.middle(towards) + shift)
    }

    /// Where each chain meets its two nodes. The lines on one side of a node are spread out in the order they leave in.
    fn ports(&self, chains: &[Chain]) -> Vec<[Point; 2]> {
        let mut sides = BTreeMap::<_, Vec<_>>::new();
        for (number, Chain { items, .. }) in chains.iter().enumerate() {
            let last = items.len() - 1;
            for (end, (node, next)) in [(items[0], items[1]), (items[last], items[last - 1])].into_iter().enumerate() {
                let is_below = self.items[next].layer > self.items[node].layer;
                sides.entry((node, is_below)).or_default().push((self.centres[next], number, end));
            }
        }
        let mut ports = vec![[Point::default(); 2]; chains.len()];
        for ((node, is_below), mut lines) in sides {
            lines.sort_by(|one, other| one.0.total_cmp(&other.0));
            let (area, middle) = (self.areas[node], (lines.len() - 1) as f64 / 2.0);
            let gap = (area.size().x * 0.85 / lines.len() as f64).min(16.0);
            for (place, (_, number, end)) in lines.into_iter().enumerate() {
                let inside = area.centre() + point((place as f64 - middle) * gap, 0.0);
                let outside = inside + point(0.0, if is_below { area.size().y } else { -area.size().y });
                ports[number][end] = area.exit(self.cards[node].radius, inside, outside);
            }
        }
        ports
    }

    /// Upright through every layer, with the curves in the gaps between layers.
    fn route(&self, chain: &Chain, [start, end]: [Point; 2]) -> Path {
        let (upper, lower) = (chain.items[0], chain.items[chain.items.len() - 1]);
        let (floor, between) = (self.band(upper).1, &chain.items[1..chain.items.len() - 1]);
        let mut path = Path::from(start).line(point(start.x, floor));
        if self.items[upper].layer == self.items[lower].layer {
            let (low, top) = (self.middle(chain.label), self.band(chain.label).0 - 3.0);
            let half =
                (self.items[chain.label].width - LINE_GAP).max(8.0) / 2.0 * if start.x <= end.x { 1.0 } else { -1.0 };
            let (enter, leave) = (point(low.x - half, top), point(low.x + half, top));
            path = path.swerve(enter).bend(point(enter.x, low.y), low).bend(point(leave.x, low.y), leave);
            return path.swerve(point(end.x, floor)).line(end);
        }
        for &item in between {
            let (x, (top, bottom)) = (self.centres[item], self.band(item));
            path = path.swerve(point(x, top - 2.0)).line(point(x, bottom + 2.0));
        }
        path.swerve(point(end.x, self.band(lower).0 - 5.0)).line(end)
    }
}
