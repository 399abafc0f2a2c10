//! Lays out a graph of positions or worlds in ranks.
//!
//! Nodes lie in the even layers. Every line has an item of its own in each layer that it passes, and one of those in an
//! odd layer holds its label. A line within a rank dips into the layer below, and a loop lies beside its node.

use std::collections::{BTreeMap, VecDeque};

use super::TooTangled;
use super::edges::{self, RoutedEdge};
use super::layers::{self, LayerItem};
use super::nodes::{NodeBox, node_box};
use crate::Drawing;
use crate::canvas::Canvas;
use crate::diagram::Diagram;
use crate::geometry::{Point, Rect, Spline, point};

const NODE_GAP: f64 = 34.0;
const LINE_GAP: f64 = 16.0;
const LOOP_WIDTH: f64 = 24.0;
/// How much wider and taller a small graph is tried, to make room for straight lines.
const STRETCHES: [(f64, f64); 2] = [(1.2, 1.25), (1.5, 1.4)];
const MOST_STRETCHED: usize = 50;
/// The most ranks that all the lines together may cross. It bounds the time that a layout takes.
const MOST_SPANS: usize = 40_000;

/// Lays out each connected component by itself, and sets them in rows.
pub fn arrange(drawing: &Drawing, diagram: &Diagram) -> Result<Canvas, TooTangled> {
    let arrows = diagram.arrows.iter().map(|arrow| RoutedEdge { has_head: true, ..RoutedEdge::of_arrow(arrow) });
    let edges: Vec<_> = arrows.chain(diagram.dotted_lines.iter().map(RoutedEdge::of_dotted_line)).collect();
    let (owners, _) = breadth_first(diagram.nodes.len(), edges.iter().flat_map(both_ways));
    let mut parts = BTreeMap::<usize, (Vec<NodeBox>, Vec<RoutedEdge>)>::new();
    let mut numbers = Vec::new();
    for (node, owner) in diagram.nodes.iter().zip(&owners) {
        let (boxes, _) = parts.entry(*owner).or_default();
        numbers.push(boxes.len());
        boxes.push(node_box(drawing, node, false));
    }
    for edge in edges {
        let (_, edges) = parts.entry(owners[edge.ends[0]]).or_default();
        edges.push(RoutedEdge { ends: edge.ends.map(|end| numbers[end]), ..edge });
    }
    let canvases =
        parts.into_values().map(|(boxes, edges)| arrange_part(boxes, edges)).collect::<Result<Vec<_>, _>>()?;
    let area: f64 = canvases.iter().map(|canvas| (canvas.size.x + NODE_GAP) * (canvas.size.y + NODE_GAP)).sum();
    let widest = canvases.iter().map(|canvas| canvas.size.x).fold(0.0, f64::max);
    Ok(Canvas::flow(canvases, widest.max((area * 3.0).sqrt()), point(NODE_GAP, NODE_GAP), 0.0))
}

fn both_ways(edge: &RoutedEdge) -> [[usize; 2]; 2] {
    [edge.ends, [edge.ends[1], edge.ends[0]]]
}

/// Searches breadth first from each node that is not yet reached. Gives each node's origin, and its distance from it.
fn breadth_first(count: usize, edges: impl Iterator<Item = [usize; 2]>) -> (Vec<usize>, Vec<usize>) {
    let mut onward = vec![Vec::new(); count];
    let mut found = vec![None; count];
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
fn ranks(count: usize, edges: &[RoutedEdge]) -> Vec<usize> {
    let arrows = || edges.iter().filter(|edge| edge.has_head).map(|edge| edge.ends);
    let mut onward = vec![Vec::new(); count];
    let mut waiting = vec![0; count];
    let mut ranks = vec![0; count];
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
    let (origins, distances) = breadth_first(count, arrows());
    if origins.iter().all(|origin| *origin == 0) {
        distances
    } else {
        breadth_first(count, edges.iter().flat_map(both_ways)).1
    }
}

/// The items of a line, from its upper node to its lower one.
struct EdgeChain {
    items: Vec<usize>,
    label: usize,
}

/// The nodes and lines assigned to layers. It does not depend on how far the picture is stretched.
struct Layering {
    boxes: Vec<NodeBox>,
    items: Vec<LayerItem>,
    /// One for each edge.
    chains: Vec<EdgeChain>,
    /// The height of each layer.
    heights: Vec<f64>,
}

/// The coordinates of a layering, at one stretch.
struct LayerCoordinates<'a> {
    boxes: &'a [NodeBox],
    items: &'a [LayerItem],
    centres: Vec<f64>,
    /// The top and bottom of each layer.
    bands: Vec<(f64, f64)>,
    areas: Vec<Rect>,
}

fn arrange_part(boxes: Vec<NodeBox>, edges: Vec<RoutedEdge>) -> Result<Canvas, TooTangled> {
    let (loops, edges): (Vec<_>, Vec<_>) = edges.into_iter().partition(|edge| edge.ends[0] == edge.ends[1]);
    let mut self_loops = vec![Vec::new(); boxes.len()];
    loops.into_iter().for_each(|edge| self_loops[edge.ends[0]].push(edge));
    // A loop's room is kept on both sides, so that the node stays in the middle of its item.
    let room = |(node_box, loops): (&NodeBox, &Vec<RoutedEdge>)| {
        let width = loops.iter().map(|edge| LOOP_WIDTH + edge.label.size.x + 4.0).fold(0.0, f64::max);
        point(node_box.canvas.size.x + 2.0 * width, node_box.canvas.size.y.max(loop_height(loops) * loops.len() as f64))
    };
    let rooms: Vec<_> = boxes.iter().zip(&self_loops).map(room).collect();
    let layering = Layering::new(boxes, &rooms, &edges)?;
    let centres = layers::centres(&layering.items);
    let attempt = |stretch: &(f64, f64)| {
        let placement = LayerCoordinates::new(&layering, &centres, *stretch);
        let mut edges = placement.route_all(edges.clone(), &layering.chains);
        edges.extend(
            self_loops.iter().flat_map(|loops| (0..loops.len()).map(|number| placement.self_loop(loops, number))),
        );
        (edges::straighten(&mut edges, &placement.areas), edges, placement.areas)
    };
    let mut best = attempt(&(1.0, 1.0));
    for stretch in STRETCHES.iter().filter(|_| edges.len() <= MOST_STRETCHED) {
        // A larger picture is kept only if it more than halves the number of bent lines.
        best = Some(attempt(stretch)).filter(|next| next.0 * 2 < best.0).unwrap_or(best);
    }
    Ok(edges::assemble(best.1, layering.boxes.into_iter().map(|node_box| node_box.canvas).zip(best.2)))
}

/// The height of the room for each of a node's loops.
fn loop_height(loops: &[RoutedEdge]) -> f64 {
    loops.iter().map(|edge| edge.label.size.y + 4.0).fold(LOOP_WIDTH, f64::max)
}

impl Layering {
    fn new(boxes: Vec<NodeBox>, rooms: &[Point], edges: &[RoutedEdge]) -> Result<Layering, TooTangled> {
        let ranks = ranks(boxes.len(), edges);
        if edges.iter().map(|edge| ranks[edge.ends[0]].abs_diff(ranks[edge.ends[1]])).sum::<usize>() > MOST_SPANS {
            return Err(TooTangled);
        }
        let item = |layer, width| LayerItem { layer, width, neighbours: Default::default() };
        let mut items: Vec<_> =
            rooms.iter().zip(&ranks).map(|(room, rank)| item(2 * rank, room.x + NODE_GAP)).collect();
        let mut heights = vec![0f64; 2 * ranks.iter().max().unwrap_or(&0) + 2];
        rooms.iter().zip(&ranks).for_each(|(room, rank)| heights[2 * rank] = heights[2 * rank].max(room.y));
        let mut chains = Vec::new();
        for edge in edges {
            let [from, to] = edge.ends;
            let (upper, lower) = if ranks[from] <= ranks[to] { (from, to) } else { (to, from) };
            let layers = 2 * ranks[upper] + 1..(2 * ranks[lower]).max(2 * ranks[upper] + 2);
            let labelled = layers.start + layers.len() / 4 * 2;
            heights[labelled] = heights[labelled].max(edge.label.size.y);
            let mut chain = EdgeChain { items: vec![upper], label: items.len() + labelled - layers.start };
            for layer in layers {
                chain.items.push(items.len());
                items.push(item(layer, LINE_GAP + if layer == labelled { edge.label.size.x } else { 0.0 }));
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
        Ok(Layering { boxes, items, chains, heights })
    }
}

impl<'a> LayerCoordinates<'a> {
    fn new(
        Layering { boxes, items, heights, .. }: &'a Layering,
        centres: &[f64],
        (wider, taller): (f64, f64),
    ) -> LayerCoordinates<'a> {
        let mut reaches = vec![0f64; heights.len()];
        for (item, x) in items.iter().zip(centres) {
            let reach = item.neighbours[1].iter().map(|other| (centres[*other] - x).abs()).fold(0.0, f64::max);
            reaches[item.layer] = reaches[item.layer].max(reach);
        }
        let mut bands = Vec::new();
        let mut top = 0.0;
        for (height, reach) in heights.iter().zip(reaches) {
            bands.push((top, top + height));
            top += height + (24.0 + reach * 0.16).min(160.0) * taller;
        }
        let mut placement = LayerCoordinates {
            boxes,
            items,
            centres: centres.iter().map(|x| x * wider).collect(),
            bands,
            areas: Vec::new(),
        };
        placement.areas = boxes
            .iter()
            .enumerate()
            .map(|(node, node_box)| Rect::around(placement.middle(node), node_box.canvas.size))
            .collect();
        placement
    }

    /// Gives each edge its route and its shortcut.
    fn route_all(&self, mut edges: Vec<RoutedEdge>, chains: &[EdgeChain]) -> Vec<RoutedEdge> {
        let ports = self.ports(chains);
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for (number, (edge, chain)) in edges.iter_mut().zip(chains).enumerate() {
            let path = self.route(chain, ports[number]);
            edge.path = if chain.items[0] == edge.ends[0] { path } else { path.reversed() };
            edge.label_centre = self.middle(chain.label);
            pairs.entry([edge.ends[0].min(edge.ends[1]), edge.ends[0].max(edge.ends[1])]).or_default().push(number);
        }
        // Lines between the same two nodes run side by side, if there are just two.
        for ([first, second], numbers) in pairs.into_iter().filter(|(_, numbers)| numbers.len() <= 2) {
            let aside = (self.middle(second) - self.middle(first)).perpendicular().unit() * 12.0;
            for (index, number) in numbers.iter().enumerate() {
                let shift = aside * (index as f64 - (numbers.len() - 1) as f64 / 2.0);
                let [from, to] = edges[*number].ends;
                edges[*number].shortcut = Some([self.exit(from, to, shift), self.exit(to, from, shift)]);
                edges[*number].group = numbers[0];
            }
        }
        edges
    }

    /// One of the loops on the right of a node.
    fn self_loop(&self, loops: &[RoutedEdge], number: usize) -> RoutedEdge {
        let edge = &loops[number];
        let level = number as f64 - (loops.len() - 1) as f64 / 2.0;
        let area = self.areas[edge.ends[0]];
        let radius = self.boxes[edge.ends[0]].radius;
        let far = point(area.high.x + LOOP_WIDTH * 1.25, area.centre().y + level * loop_height(loops));
        let [out, back] = [-1.0, 1.0].map(|side| far + point(0.0, side * LOOP_WIDTH * 0.8));
        let [start, end] = [out, back].map(|pull| area.exit(radius, area.centre(), pull));
        let label_centre = point(area.high.x + LOOP_WIDTH + 2.0 + edge.label.size.x / 2.0, far.y);
        RoutedEdge { path: Spline::from(start).curve(out, back, end), label_centre, ..edge.clone() }
    }

    fn band(&self, item: usize) -> (f64, f64) {
        self.bands[self.items[item].layer]
    }

    fn middle(&self, item: usize) -> Point {
        let (top, bottom) = self.band(item);
        point(self.centres[item], (top + bottom) / 2.0)
    }

    fn exit(&self, node: usize, towards: usize, shift: Point) -> Point {
        self.areas[node].exit(self.boxes[node].radius, self.middle(node) + shift, self.middle(towards) + shift)
    }

    /// Where each chain meets its two nodes. The lines on one side of a node are spread out in the order they leave in.
    fn ports(&self, chains: &[EdgeChain]) -> Vec<[Point; 2]> {
        let mut sides = BTreeMap::<_, Vec<_>>::new();
        for (number, EdgeChain { items, .. }) in chains.iter().enumerate() {
            let last = items.len() - 1;
            for (end, (node, next)) in [(items[0], items[1]), (items[last], items[last - 1])].into_iter().enumerate() {
                let is_below = self.items[next].layer > self.items[node].layer;
                sides.entry((node, is_below)).or_default().push((self.centres[next], number, end));
            }
        }
        let mut ports = vec![[Point::default(); 2]; chains.len()];
        for ((node, is_below), mut lines) in sides {
            lines.sort_by(|one, other| one.0.total_cmp(&other.0));
            let area = self.areas[node];
            let middle = (lines.len() - 1) as f64 / 2.0;
            let gap = (area.size().x * 0.85 / lines.len() as f64).min(16.0);
            for (index, (_, number, end)) in lines.into_iter().enumerate() {
                let inside = area.centre() + point((index as f64 - middle) * gap, 0.0);
                let outside = inside + point(0.0, if is_below { area.size().y } else { -area.size().y });
                ports[number][end] = area.exit(self.boxes[node].radius, inside, outside);
            }
        }
        ports
    }

    /// The route of a line: vertical within each layer, and curved in the gaps between layers.
    fn route(&self, chain: &EdgeChain, [start, end]: [Point; 2]) -> Spline {
        let (upper, lower) = (chain.items[0], chain.items[chain.items.len() - 1]);
        let floor = self.band(upper).1;
        let between = &chain.items[1..chain.items.len() - 1];
        let mut path = Spline::from(start).line(point(start.x, floor));
        if self.items[upper].layer == self.items[lower].layer {
            let low = self.middle(chain.label);
            let top = self.band(chain.label).0 - 3.0;
            let half =
                (self.items[chain.label].width - LINE_GAP).max(8.0) / 2.0 * if start.x <= end.x { 1.0 } else { -1.0 };
            let (enter, leave) = (point(low.x - half, top), point(low.x + half, top));
            path = path.swerve(enter).bend(point(enter.x, low.y), low).bend(point(leave.x, low.y), leave);
            return path.swerve(point(end.x, floor)).line(end);
        }
        for &item in between {
            let x = self.centres[item];
            let (top, bottom) = self.band(item);
            path = path.swerve(point(x, top - 2.0)).line(point(x, bottom + 2.0));
        }
        path.swerve(point(end.x, self.band(lower).0 - 5.0)).line(end)
    }
}
