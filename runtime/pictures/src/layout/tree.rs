//! Lays out a tree from the top down, with subtrees pushed together as far as their outlines allow.
//!
//! Between two levels lie, in order, the lanes of information sets, the fan of branches, and the branches' labels.

use super::cards::{Card, card};
use super::wires::{self, Wire};
use crate::geometry::{Path, Point, Rect, point};
use crate::network::{Network, Tie};
use crate::palette::GREY;
use crate::scene::{Pen, Scene};

const NODE_GAP: f64 = 10.0;
const WIDEST_FAN: f64 = 1800.0;
const LANE_GAP: f64 = 7.0;
/// The piece of a branch between its label and its node.
const STEM: f64 = 9.0;
/// How far a line between levels may bulge, as a share of its length, with the best first.
const BULGES: [f64; 9] = [0.0, 0.25, -0.25, 0.5, -0.5, 0.9, -0.9, 1.5, -1.5];

/// For each level from the deepest up, how far a subtree reaches to the left and to the right of its root.
type Outline = Vec<(f64, f64)>;

struct Layout<'a> {
    network: &'a Network<'a>,
    levels: Vec<usize>,
    areas: Vec<Rect>,
    /// For each level, the stretches that each of its lanes already carries.
    lanes: Vec<Vec<Vec<(f64, f64)>>>,
    /// Where each level's nodes end.
    floors: Vec<f64>,
}

pub fn arrange(network: &Network) -> Scene {
    let cards: Vec<_> = network.nodes.iter().map(|node| card(node, true)).collect();
    let mut wires: Vec<_> = network.arrows.iter().map(Wire::of_arrow).collect();
    let mut levels = vec![0; cards.len()];
    network.arrows.iter().for_each(|arrow| levels[arrow.to] = levels[arrow.from] + 1);
    let depth = levels.iter().max().map_or(0, |deepest| deepest + 1);
    let centres = spread(&cards, &wires, &levels);
    let is_fan = depth == 2 && wires.len() + 1 == cards.len() && network.ties.is_empty();
    if is_fan && centres[wires.len()] - centres[1] > WIDEST_FAN {
        return wrap(cards, wires);
    }
    let areas = centres.iter().zip(&cards).map(|(x, card)| Rect::around(point(*x, 0.0), card.scene.size)).collect();
    let mut layout = Layout { network, levels, areas, lanes: vec![Vec::new(); depth], floors: vec![0.0; depth] };
    let lanes: Vec<_> = network.ties.iter().map(|tie| layout.reserve(tie)).collect();
    layout.stack(&mut wires);
    let is_level = |tie: &Tie| layout.levels[tie.ends[0]] == layout.levels[tie.ends[1]];
    let (level, slanted): (Vec<_>, Vec<_>) = network.ties.iter().zip(lanes).partition(|(tie, _)| is_level(tie));
    wires.extend(level.into_iter().map(|(tie, lanes)| layout.along_level(tie, lanes.first().copied(), &cards)));
    // The way round the side is kept clear of labels, in case no shorter one is found once they are placed.
    let (first_slanted, side) = (wires.len(), layout.right_edge(&wires));
    let detour = |(count, (tie, lanes)): (usize, &(&Tie, Vec<usize>))| {
        layout.round_the_side(tie, lanes, side + LANE_GAP * (count + 2) as f64)
    };
    wires.extend(slanted.iter().enumerate().map(detour));
    wires::straighten(&mut wires, &layout.areas);
    let labels: Vec<_> = wires.iter().filter_map(Wire::label_area).collect();
    wires[first_slanted..].iter_mut().for_each(|wire| layout.shorten(wire, &labels, &cards));
    wires::assemble(wires, cards.into_iter().map(|card| card.scene).zip(layout.areas))
}

/// A root with too many moves for one row has them in a box, each above the node that it leads to.
fn wrap(cards: Vec<Card>, wires: Vec<Wire>) -> Scene {
    let stem = |pen: Pen, length: f64| {
        let mut scene = Scene::blank(point(0.0, length));
        scene.line(Path::from(point(0.0, 0.0)).line(scene.size), pen);
        scene
    };
    let (mut scenes, pen) = (cards.into_iter().map(|card| card.scene), Pen::solid(GREY, 1.1));
    let root = scenes.next().unwrap_or_default();
    let branch = |(wire, node): (Wire, Scene)| Scene::column([wire.label, stem(wire.pen, STEM), node], 0.0);
    let branches: Vec<_> = wires.into_iter().zip(scenes).map(branch).collect();
    let cell = Rect::enclosing(branches.iter().map(|branch| branch.size)).high;
    let width = (cell.x * cell.y * branches.len() as f64 * 3.0).sqrt().max(WIDEST_FAN * 0.6);
    let even = |branch: Scene| {
        let spare = (cell.x - branch.size.x) / 2.0;
        branch.padded(point(spare, 0.0))
    };
    let grid = Scene::flow(branches.into_iter().map(even), width, point(NODE_GAP, 14.0), 0.0);
    Scene::column([root, stem(pen, 24.0), grid.padded(point(14.0, 12.0)).framed(12.0, None, Some(pen))], 0.0)
}

/// The x of each node. A node is as wide as its card or as the label above it.
fn spread(cards: &[Card], wires: &[Wire], levels: &[usize]) -> Vec<f64> {
    let (mut widths, mut children): (Vec<_>, Vec<_>) = cards.iter().map(|card| (card.scene.size.x, Vec::new())).unzip();
    for wire in wires {
        let [parent, child] = wire.ends;
        // A label on a straight branch stands where the fan is still narrow.
        let slack = match wires.len() {
            ..30 => 1.75,
            30..100 => 1.45,
            _ => 1.0,
        };
        widths[child] = widths[child].max(wire.label.size.x * slack);
        children[parent].push(child);
    }
    let (mut outlines, mut offsets) = (vec![Outline::new(); cards.len()], vec![0.0; cards.len()]);
    for node in (0..cards.len()).rev() {
        outlines[node] = pack(&children[node], &mut outlines, &mut offsets);
        outlines[node].push((-widths[node] / 2.0, widths[node] / 2.0));
    }
    let roots: Vec<_> = (0..cards.len()).filter(|node| levels[*node] == 0).collect();
    pack(&roots, &mut outlines, &mut offsets);
    wires.iter().for_each(|wire| offsets[wire.ends[1]] += offsets[wire.ends[0]]);
    offsets
}

/// Sets siblings side by side around 0, and gives their joint outline.
fn pack(siblings: &[usize], outlines: &mut [Outline], offsets: &mut [f64]) -> Outline {
    let parts: Vec<_> = siblings.iter().map(|sibling| std::mem::take(&mut outlines[*sibling])).collect();
    let mirror = |outline: &Outline| outline.iter().map(|(left, right)| (-right, -left)).collect();
    let leftwards = abut(&parts);
    let rightwards = abut(&parts.iter().rev().map(mirror).collect::<Vec<_>>());
    // The mean of packing from either side spreads small subtrees evenly between large ones.
    let places: Vec<_> =
        leftwards.iter().zip(rightwards.iter().rev()).map(|(left, right)| (left - right) / 2.0).collect();
    let middle = places.first().zip(places.last()).map_or(0.0, |(first, last)| (first + last) / 2.0);
    let mut whole = Outline::new();
    for ((sibling, part), place) in siblings.iter().zip(&parts).zip(places) {
        offsets[*sibling] = place - middle;
        merge(&mut whole, part, place - middle);
    }
    whole
}

/// The place of each outline, as far left as those before it allow.
fn abut(parts: &[Outline]) -> Vec<f64> {
    let mut whole = Outline::new();
    let place = |part: &Outline| {
        let needs = whole.iter().rev().zip(part.iter().rev()).map(|(old, new)| old.1 + NODE_GAP - new.0);
        let place = needs.reduce(f64::max).unwrap_or(0.0);
        merge(&mut whole, part, place);
        place
    };
    parts.iter().map(place).collect()
}

fn merge(whole: &mut Outline, part: &Outline, shift: f64) {
    let missing = part.len().saturating_sub(whole.len());
    whole.splice(..0, std::iter::repeat_n((f64::INFINITY, f64::NEG_INFINITY), missing));
    for (old, new) in whole.iter_mut().rev().zip(part.iter().rev()) {
        *old = (old.0.min(new.0 + shift), old.1.max(new.1 + shift));
    }
}

impl Layout<'_> {
    /// The lanes that a tie needs: none between neighbours, one along a level, and one at each end between levels.
    fn reserve(&mut self, tie: &Tie) -> Vec<usize> {
        let [first, second] = tie.ends;
        let [left, right] = tie.ends.map(|end| self.areas[end].centre().x);
        if self.levels[first] != self.levels[second] {
            return vec![self.lane(first, (left, f64::INFINITY)), self.lane(second, (right, f64::INFINITY))];
        }
        // Nodes are numbered level by level, from the left.
        if first + 1 == second { Vec::new() } else { vec![self.lane(first, (left, right))] }
    }

    fn lane(&mut self, node: usize, stretch: (f64, f64)) -> usize {
        let lanes = &mut self.lanes[self.levels[node]];
        let is_free = |lane: &Vec<(f64, f64)>| lane.iter().all(|used| used.1 <= stretch.0 || stretch.1 <= used.0);
        let lane = lanes.iter().position(is_free).unwrap_or(lanes.len());
        lanes.resize(lanes.len().max(lane + 1), Vec::new());
        lanes[lane].push(stretch);
        lane
    }

    fn lane_height(&self, node: usize, lane: usize) -> f64 {
        self.floors[self.levels[node]] + LANE_GAP * (lane as f64 + 1.4)
    }

    /// Gives each level its height on the page, and each branch its route.
    fn stack(&mut self, wires: &mut [Wire]) {
        let depth = self.floors.len();
        let (mut heights, mut labels, mut reaches) = (vec![0f64; depth], vec![0f64; depth], vec![0f64; depth]);
        for (level, area) in self.levels.iter().zip(&self.areas) {
            heights[*level] = heights[*level].max(area.size().y);
        }
        for Wire { ends: [parent, child], label, .. } in wires.iter() {
            let level = self.levels[*child];
            labels[level] = labels[level].max(label.size.y);
            reaches[level] = reaches[level].max((self.areas[*parent].centre().x - self.areas[*child].centre().x).abs());
        }
        let mut tops = vec![0.0; depth];
        for level in 0..depth {
            if level > 0 {
                let lanes = self.lanes[level - 1].len() as f64 * LANE_GAP;
                let fan = (32.0 + reaches[level] * 0.12).min(150.0).max(lanes * 1.5 + 20.0);
                tops[level] = self.floors[level - 1] + fan + labels[level] + STEM;
            }
            self.floors[level] = tops[level] + heights[level];
        }
        for (level, area) in self.levels.iter().zip(&mut self.areas) {
            *area = area.moved(point(0.0, tops[*level] - area.low.y));
        }
        for wire in wires {
            let ([parent, child], level) = (wire.ends.map(|end| self.areas[end]), self.levels[wire.ends[1]]);
            let (from, to) = (parent.bottom(), child.top());
            let (fork, knee) = (point(from.x, self.floors[level - 1]), to - point(0.0, labels[level] + STEM + 3.0));
            wire.path = Path::from(from).line(fork).line(knee).line(to);
            wire.spot = to - point(0.0, STEM + labels[level] / 2.0);
            (wire.shortcut, wire.group) = (Some([from, to]), level);
        }
    }

    fn right_edge(&self, wires: &[Wire]) -> f64 {
        let areas = self.areas.iter().copied().chain(wires.iter().filter_map(Wire::label_area));
        areas.map(|area| area.high.x).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Where a tie leaves a node downwards, on its left if `side` is -1 and on its right if it is 1.
    fn foot(&self, node: usize, side: f64) -> Point {
        let area = self.areas[node];
        area.bottom() + point(side * area.size().x * 0.33, -3.0)
    }

    fn along_level(&self, tie: &Tie, lane: Option<usize>, cards: &[Card]) -> Wire {
        let [left, right] = tie.ends;
        let path = match lane {
            Some(lane) => {
                let (from, to, y) = (self.foot(left, 1.0), self.foot(right, -1.0), self.lane_height(left, lane));
                Path::rounded(&[from, point(from.x, y), point(to.x, y), to], 14.0)
            }
            None => {
                let y = self.areas[left].centre().y.min(self.areas[right].centre().y);
                let [from, to] = tie.ends.map(|end| point(self.areas[end].centre().x, y));
                let exit = |end: usize, inside, outside| self.areas[end].exit(cards[end].radius, inside, outside);
                Path::from(exit(left, from, to)).line(exit(right, to, from))
            }
        };
        Wire { path, ..Wire::of_tie(tie) }
    }

    fn round_the_side(&self, tie: &Tie, lanes: &[usize], side: f64) -> Wire {
        let [from, to] = tie.ends.map(|end| self.foot(end, 1.0));
        let [upper, lower] = [0, 1].map(|end| self.lane_height(tie.ends[end], lanes[end]));
        let corners = [from, point(from.x, upper), point(side, upper), point(side, lower), point(to.x, lower), to];
        Wire { path: Path::rounded(&corners, 10.0), ..Wire::of_tie(tie) }
    }

    /// Takes a tie between levels by a line or an arc, if one is clear.
    fn shorten(&self, wire: &mut Wire, labels: &[Rect], cards: &[Card]) {
        let [from, to] = wire.ends.map(|end| self.areas[end].centre());
        let is_branch = self.network.arrows.iter().any(|arrow| [arrow.from, arrow.to] == wire.ends);
        let others = self.areas.iter().enumerate().filter(|(node, _)| !wire.ends.contains(node));
        let obstacles: Vec<_> = others.map(|(_, area)| area).chain(labels).map(|area| area.grown(4.0)).collect();
        let arc = |bulge: f64| {
            let pull = from.towards(to, 0.5) - (to - from).across() * bulge;
            let [start, end] =
                wire.ends.map(|end| self.areas[end].exit(cards[end].radius, self.areas[end].centre(), pull));
            Path::from(start).bend(pull, end)
        };
        let mut arcs = BULGES.into_iter().skip(usize::from(is_branch)).map(arc);
        let is_clear = |path: &Path| {
            let trace = path.trace();
            !obstacles.iter().any(|area| trace.crosses(*area))
        };
        if let Some(path) = arcs.find(is_clear) {
            wire.path = path;
        }
    }
}
