//! Lays out a tree from the top down, with subtrees pushed together as far as their contours allow.
//!
//! The gap below a level holds, from the top down: horizontal lanes for the dotted lines of information sets, the
//! branches as they fan out, and the branches' labels.

use super::edges::{self, RoutedEdge};
use super::nodes::{NodeBox, node_box};
use crate::Drawing;
use crate::canvas::{Canvas, Pen};
use crate::diagram::{Diagram, DottedLine};
use crate::geometry::{Point, Rect, Spline, point};
use crate::palette::GREY;

const NODE_GAP: f64 = 10.0;
const WIDEST_FAN: f64 = 1800.0;
const LANE_GAP: f64 = 7.0;
/// The piece of a branch between its label and its node.
const STEM: f64 = 9.0;
/// How far a line between levels may bulge, as a share of its length, with the best first.
const BULGES: [f64; 9] = [0.0, 0.25, -0.25, 0.5, -0.5, 0.9, -0.9, 1.5, -1.5];

/// For each level from the deepest up, how far a subtree reaches to the left and to the right of its root.
type Contour = Vec<(f64, f64)>;

struct TreeLayout<'a> {
    diagram: &'a Diagram<'a>,
    levels: Vec<usize>,
    areas: Vec<Rect>,
    /// For each level and each lane below it, the intervals of x that dotted lines already occupy.
    lanes: Vec<Vec<Vec<(f64, f64)>>>,
    /// The y of the bottom of each level's tallest node.
    level_bottoms: Vec<f64>,
}

pub fn arrange(drawing: &Drawing, diagram: &Diagram) -> Canvas {
    let boxes: Vec<_> = diagram.nodes.iter().map(|node| node_box(drawing, node, true)).collect();
    let mut edges: Vec<_> = diagram.arrows.iter().map(RoutedEdge::of_arrow).collect();
    let mut levels = vec![0; boxes.len()];
    diagram.arrows.iter().for_each(|arrow| levels[arrow.to] = levels[arrow.from] + 1);
    let depth = levels.iter().max().map_or(0, |deepest| deepest + 1);
    let centres = spread(&boxes, &edges, &levels);
    let is_fan = depth == 2 && edges.len() + 1 == boxes.len() && diagram.dotted_lines.is_empty();
    if is_fan && centres[edges.len()] - centres[1] > WIDEST_FAN {
        return boxed_fan(boxes, edges);
    }
    let areas =
        centres.iter().zip(&boxes).map(|(x, node_box)| Rect::around(point(*x, 0.0), node_box.canvas.size)).collect();
    let mut layout =
        TreeLayout { diagram, levels, areas, lanes: vec![Vec::new(); depth], level_bottoms: vec![0.0; depth] };
    let lanes: Vec<_> = diagram.dotted_lines.iter().map(|dotted| layout.reserve(dotted)).collect();
    layout.stack(&mut edges);
    let is_level = |dotted: &DottedLine| layout.levels[dotted.ends[0]] == layout.levels[dotted.ends[1]];
    let (level, slanted): (Vec<_>, Vec<_>) =
        diagram.dotted_lines.iter().zip(lanes).partition(|(dotted, _)| is_level(dotted));
    edges.extend(level.into_iter().map(|(dotted, lanes)| layout.along_level(dotted, lanes.first().copied(), &boxes)));
    // A line between levels first gets a safe detour round the right of the tree. Labels keep clear of that, and the
    // detour is replaced below if a shorter route is free.
    let first_slanted = edges.len();
    let side = layout.right_edge(&edges);
    let detour = |(count, (dotted, lanes)): (usize, &(&DottedLine, Vec<usize>))| {
        layout.round_the_side(dotted, lanes, side + LANE_GAP * (count + 2) as f64)
    };
    edges.extend(slanted.iter().enumerate().map(detour));
    edges::straighten(&mut edges, &layout.areas);
    let labels: Vec<_> = edges.iter().filter_map(RoutedEdge::label_area).collect();
    edges[first_slanted..].iter_mut().for_each(|edge| layout.shorten(edge, &labels, &boxes));
    edges::assemble(edges, boxes.into_iter().map(|node_box| node_box.canvas).zip(layout.areas))
}

/// A root with too many moves for one row has them in a box, each above the node that it leads to.
fn boxed_fan(boxes: Vec<NodeBox>, edges: Vec<RoutedEdge>) -> Canvas {
    let stem = |pen: Pen, length: f64| {
        let mut canvas = Canvas::blank(point(0.0, length));
        canvas.line(Spline::from(point(0.0, 0.0)).line(canvas.size), pen);
        canvas
    };
    let mut canvases = boxes.into_iter().map(|node_box| node_box.canvas);
    let pen = Pen::solid(GREY, 1.1);
    let root = canvases.next().unwrap_or_default();
    let branch = |(edge, node): (RoutedEdge, Canvas)| Canvas::column([edge.label, stem(edge.pen, STEM), node], 0.0);
    let branches: Vec<_> = edges.into_iter().zip(canvases).map(branch).collect();
    let cell = Rect::enclosing(branches.iter().map(|branch| branch.size)).high;
    let width = (cell.x * cell.y * branches.len() as f64 * 3.0).sqrt().max(WIDEST_FAN * 0.6);
    let even = |branch: Canvas| {
        let spare = (cell.x - branch.size.x) / 2.0;
        branch.padded(point(spare, 0.0))
    };
    let grid = Canvas::flow(branches.into_iter().map(even), width, point(NODE_GAP, 14.0), 0.0);
    Canvas::column([root, stem(pen, 24.0), grid.padded(point(14.0, 12.0)).framed(12.0, None, Some(pen))], 0.0)
}

/// The x of each node. A node is as wide as its box or as the label above it.
fn spread(boxes: &[NodeBox], edges: &[RoutedEdge], levels: &[usize]) -> Vec<f64> {
    let (mut widths, mut children): (Vec<_>, Vec<_>) =
        boxes.iter().map(|node_box| (node_box.canvas.size.x, Vec::new())).unzip();
    for edge in edges {
        let [parent, child] = edge.ends;
        // A label on a straight branch stands where the fan is still narrow.
        let slack = match edges.len() {
            ..30 => 1.75,
            30..100 => 1.45,
            _ => 1.0,
        };
        widths[child] = widths[child].max(edge.label.size.x * slack);
        children[parent].push(child);
    }
    let mut contours = vec![Contour::new(); boxes.len()];
    let mut offsets = vec![0.0; boxes.len()];
    for node in (0..boxes.len()).rev() {
        contours[node] = pack(&children[node], &mut contours, &mut offsets);
        contours[node].push((-widths[node] / 2.0, widths[node] / 2.0));
    }
    let roots: Vec<_> = (0..boxes.len()).filter(|node| levels[*node] == 0).collect();
    pack(&roots, &mut contours, &mut offsets);
    edges.iter().for_each(|edge| offsets[edge.ends[1]] += offsets[edge.ends[0]]);
    offsets
}

/// Sets siblings side by side around 0, and gives their joint contour.
fn pack(siblings: &[usize], contours: &mut [Contour], offsets: &mut [f64]) -> Contour {
    let parts: Vec<_> = siblings.iter().map(|sibling| std::mem::take(&mut contours[*sibling])).collect();
    let mirror = |contour: &Contour| contour.iter().map(|(left, right)| (-right, -left)).collect();
    let leftwards = pack_left(&parts);
    let rightwards = pack_left(&parts.iter().rev().map(mirror).collect::<Vec<_>>());
    // The mean of packing from either side spreads small subtrees evenly between large ones.
    let xs: Vec<_> = leftwards.iter().zip(rightwards.iter().rev()).map(|(left, right)| (left - right) / 2.0).collect();
    let middle = xs.first().zip(xs.last()).map_or(0.0, |(first, last)| (first + last) / 2.0);
    let mut whole = Contour::new();
    for ((sibling, part), x) in siblings.iter().zip(&parts).zip(xs) {
        offsets[*sibling] = x - middle;
        merge(&mut whole, part, x - middle);
    }
    whole
}

/// The x of each contour, as far left as those before it allow.
fn pack_left(parts: &[Contour]) -> Vec<f64> {
    let mut whole = Contour::new();
    let x = |part: &Contour| {
        let needs = whole.iter().rev().zip(part.iter().rev()).map(|(old, new)| old.1 + NODE_GAP - new.0);
        let x = needs.reduce(f64::max).unwrap_or(0.0);
        merge(&mut whole, part, x);
        x
    };
    parts.iter().map(x).collect()
}

fn merge(whole: &mut Contour, part: &Contour, shift: f64) {
    let missing = part.len().saturating_sub(whole.len());
    whole.splice(..0, std::iter::repeat_n((f64::INFINITY, f64::NEG_INFINITY), missing));
    for (old, new) in whole.iter_mut().rev().zip(part.iter().rev()) {
        *old = (old.0.min(new.0 + shift), old.1.max(new.1 + shift));
    }
}

impl TreeLayout<'_> {
    /// The lanes that a dotted line needs: none between neighbours, one along a level, and one at each end between levels.
    fn reserve(&mut self, dotted: &DottedLine) -> Vec<usize> {
        let [first, second] = dotted.ends;
        let [left, right] = dotted.ends.map(|end| self.areas[end].centre().x);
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
        self.level_bottoms[self.levels[node]] + LANE_GAP * (lane as f64 + 1.4)
    }

    /// Gives each level its height on the page, and each branch its route.
    fn stack(&mut self, edges: &mut [RoutedEdge]) {
        let depth = self.level_bottoms.len();
        let mut heights = vec![0f64; depth];
        let mut labels = vec![0f64; depth];
        let mut reaches = vec![0f64; depth];
        for (level, area) in self.levels.iter().zip(&self.areas) {
            heights[*level] = heights[*level].max(area.size().y);
        }
        for RoutedEdge { ends: [parent, child], label, .. } in edges.iter() {
            let level = self.levels[*child];
            labels[level] = labels[level].max(label.size.y);
            reaches[level] = reaches[level].max((self.areas[*parent].centre().x - self.areas[*child].centre().x).abs());
        }
        let mut tops = vec![0.0; depth];
        for level in 0..depth {
            if level > 0 {
                let lanes = self.lanes[level - 1].len() as f64 * LANE_GAP;
                let fan = (32.0 + reaches[level] * 0.12).min(150.0).max(lanes * 1.5 + 20.0);
                tops[level] = self.level_bottoms[level - 1] + fan + labels[level] + STEM;
            }
            self.level_bottoms[level] = tops[level] + heights[level];
        }
        for (level, area) in self.levels.iter().zip(&mut self.areas) {
            *area = area.moved(point(0.0, tops[*level] - area.low.y));
        }
        for edge in edges {
            let [parent, child] = edge.ends.map(|end| self.areas[end]);
            let level = self.levels[edge.ends[1]];
            let (from, to) = (parent.bottom(), child.top());
            let fork = point(from.x, self.level_bottoms[level - 1]);
            let knee = to - point(0.0, labels[level] + STEM + 3.0);
            edge.path = Spline::from(from).line(fork).line(knee).line(to);
            edge.label_centre = to - point(0.0, STEM + labels[level] / 2.0);
            (edge.shortcut, edge.group) = (Some([from, to]), level);
        }
    }

    fn right_edge(&self, edges: &[RoutedEdge]) -> f64 {
        let areas = self.areas.iter().copied().chain(edges.iter().filter_map(RoutedEdge::label_area));
        areas.map(|area| area.high.x).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Where a dotted line leaves a node downwards, on its left if `side` is -1 and on its right if it is 1.
    fn foot(&self, node: usize, side: f64) -> Point {
        let area = self.areas[node];
        area.bottom() + point(side * area.size().x * 0.33, -3.0)
    }

    fn along_level(&self, dotted: &DottedLine, lane: Option<usize>, boxes: &[NodeBox]) -> RoutedEdge {
        let [left, right] = dotted.ends;
        let path = match lane {
            Some(lane) => {
                let from = self.foot(left, 1.0);
                let to = self.foot(right, -1.0);
                let y = self.lane_height(left, lane);
                Spline::rounded(&[from, point(from.x, y), point(to.x, y), to], 14.0)
            }
            None => {
                let y = self.areas[left].centre().y.min(self.areas[right].centre().y);
                let [from, to] = dotted.ends.map(|end| point(self.areas[end].centre().x, y));
                let exit = |end: usize, inside, outside| self.areas[end].exit(boxes[end].radius, inside, outside);
                Spline::from(exit(left, from, to)).line(exit(right, to, from))
            }
        };
        RoutedEdge { path, ..RoutedEdge::of_dotted_line(dotted) }
    }

    fn round_the_side(&self, dotted: &DottedLine, lanes: &[usize], side: f64) -> RoutedEdge {
        let [from, to] = dotted.ends.map(|end| self.foot(end, 1.0));
        let [upper, lower] = [0, 1].map(|end| self.lane_height(dotted.ends[end], lanes[end]));
        let corners = [from, point(from.x, upper), point(side, upper), point(side, lower), point(to.x, lower), to];
        RoutedEdge { path: Spline::rounded(&corners, 10.0), ..RoutedEdge::of_dotted_line(dotted) }
    }

    /// Replaces the detour of a dotted line between levels by a straight line or an arc, if one is clear.
    fn shorten(&self, edge: &mut RoutedEdge, labels: &[Rect], boxes: &[NodeBox]) {
        let [from, to] = edge.ends.map(|end| self.areas[end].centre());
        let is_branch = self.diagram.arrows.iter().any(|arrow| [arrow.from, arrow.to] == edge.ends);
        let others = self.areas.iter().enumerate().filter(|(node, _)| !edge.ends.contains(node));
        let obstacles: Vec<_> = others.map(|(_, area)| area).chain(labels).map(|area| area.grown(4.0)).collect();
        let arc = |bulge: f64| {
            let pull = from.towards(to, 0.5) - (to - from).perpendicular() * bulge;
            let [start, end] =
                edge.ends.map(|end| self.areas[end].exit(boxes[end].radius, self.areas[end].centre(), pull));
            Spline::from(start).bend(pull, end)
        };
        let mut arcs = BULGES.into_iter().skip(usize::from(is_branch)).map(arc);
        let is_clear = |path: &Spline| {
            let polyline = path.polyline();
            !obstacles.iter().any(|area| polyline.crosses(*area))
        };
        if let Some(path) = arcs.find(is_clear) {
            edge.path = path;
        }
    }
}
