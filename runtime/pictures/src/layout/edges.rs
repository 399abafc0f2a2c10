//! The lines between nodes with their labels. Each has a route that is sure to be clear, and is drawn straight instead
//! where that touches nothing.

use std::collections::BTreeSet;

use super::nodes::{LINE_LENGTH, SMALL_SIZE};
use crate::Emphasis;
use crate::canvas::{Canvas, Pen, Primitive};
use crate::diagram::{Arrow, DottedLine};
use crate::geometry::{Point, Polyline, Rect, Spline};
use crate::palette::{Colour, GREY, INK};

/// Looking for shortcuts takes time in the square of the number of edges.
const MOST_STRAIGHTENED: usize = 700;
/// How far along a straight edge its label may stand, with the best first.
const LABEL_FRACTIONS: [f64; 7] = [0.5, 0.6, 0.4, 0.68, 0.32, 0.75, 0.25];
/// How much of a straight edge is kept free of its label at each end.
const LABEL_MARGIN: f64 = 7.0;

#[derive(Clone)]
pub struct RoutedEdge {
    pub ends: [usize; 2],
    pub path: Spline,
    pub pen: Pen,
    pub has_head: bool,
    pub label: Canvas,
    pub label_centre: Point,
    /// The ends of a straight line that may replace `path`, if nothing is in its way.
    pub shortcut: Option<[Point; 2]>,
    /// The edges of a group are all straight, or none is.
    pub group: usize,
}

impl RoutedEdge {
    fn new(ends: [usize; 2], pen: Pen, label: Canvas) -> RoutedEdge {
        let label_centre = Point::default();
        let label = label.backed();
        RoutedEdge {
            ends,
            path: Spline::from(label_centre),
            pen,
            has_head: false,
            label,
            label_centre,
            shortcut: None,
            group: 0,
        }
    }

    pub fn of_arrow(arrow: &Arrow) -> RoutedEdge {
        let write = |text: &String, plain| {
            let colour = if arrow.emphasis == Emphasis::Plain { plain } else { arrow.colour };
            Canvas::paragraph(text, LINE_LENGTH, SMALL_SIZE, colour)
        };
        let names = arrow.names.iter().map(|name| write(name, INK));
        let odds = arrow.odds.iter().map(|odds| write(odds, GREY));
        let label = Canvas::column(names.chain(odds), 0.0).clickable(arrow.target);
        RoutedEdge::new([arrow.from, arrow.to], move_pen(arrow.emphasis, arrow.colour), label)
    }

    pub fn of_dotted_line(dotted: &DottedLine) -> RoutedEdge {
        let label = dotted.label.as_ref().map(|label| Canvas::paragraph(label, LINE_LENGTH, SMALL_SIZE, dotted.colour));
        RoutedEdge::new(dotted.ends, Pen::dotted(dotted.colour), label.unwrap_or_default())
    }

    pub fn label_area(&self) -> Option<Rect> {
        self.label_at(self.label_centre)
    }

    fn label_at(&self, label_centre: Point) -> Option<Rect> {
        (!self.label.shapes.is_empty()).then(|| Rect::around(label_centre, self.label.size))
    }
}

pub fn move_pen(emphasis: Emphasis, colour: Colour) -> Pen {
    match emphasis {
        Emphasis::Plain => Pen::solid(GREY, 1.1),
        Emphasis::OffPath => Pen::dashed(colour, 1.8),
        Emphasis::Bold => Pen::solid(colour, 3.2),
    }
}

/// Straightens the edges that would cross no node and leave room for every label. Returns how many groups stay bent.
pub fn straighten(edges: &mut [RoutedEdge], nodes: &[Rect]) -> usize {
    if edges.len() > MOST_STRAIGHTENED {
        return edges.len();
    }
    let mut routed = BTreeSet::new();
    // A group that returns to its bent routes may block other groups, so repeat until no group fails.
    loop {
        let shortcut = |edge: &RoutedEdge| edge.shortcut.filter(|_| !routed.contains(&edge.group));
        let straight = |[from, to]: [Point; 2]| Spline::from(from).line(to);
        let paths: Vec<_> =
            edges.iter().map(|edge| shortcut(edge).map_or_else(|| edge.path.clone(), straight)).collect();
        let polylines: Vec<_> = paths.iter().map(Spline::polyline).collect();
        let fixed: Vec<_> =
            edges.iter().filter(|edge| shortcut(edge).is_none()).filter_map(RoutedEdge::label_area).collect();
        let mut taken = [nodes, &fixed].concat();
        let mut label_centres = Vec::new();
        let mut failed = Vec::new();
        for (number, edge) in edges.iter().enumerate() {
            let Some(ends) = shortcut(edge) else { continue };
            let others = nodes.iter().enumerate().filter(|(node, _)| !edge.ends.contains(node)).map(|(_, area)| area);
            let is_clear = !others.chain(&fixed).any(|area| polylines[number].crosses(area.grown(3.0)));
            match is_clear.then(|| find_label_centre(edge, ends, number, &polylines, &taken)).flatten() {
                Some(label_centre) => {
                    taken.extend(edge.label_at(label_centre));
                    label_centres.push((number, label_centre));
                }
                None => failed.push(edge.group),
            }
        }
        if failed.is_empty() {
            label_centres.into_iter().for_each(|(number, label_centre)| edges[number].label_centre = label_centre);
            edges.iter_mut().zip(paths).for_each(|(edge, path)| edge.path = path);
            return routed.len();
        }
        routed.extend(failed);
    }
}

fn find_label_centre(
    edge: &RoutedEdge,
    [from, to]: [Point; 2],
    own: usize,
    polylines: &[Polyline],
    taken: &[Rect],
) -> Option<Point> {
    LABEL_FRACTIONS.into_iter().map(|share| from.towards(to, share)).find(|label_centre| {
        edge.label_at(*label_centre).is_none_or(|area| {
            let is_crossed = |(other, polyline): (usize, &Polyline)| other != own && polyline.crosses(area.grown(1.5));
            ![from, to].into_iter().any(|end| area.grown(LABEL_MARGIN).meets(Rect::enclosing([end])))
                && !taken.iter().any(|other| other.meets(area.grown(3.0)))
                && !polylines.iter().enumerate().any(is_crossed)
        })
    })
}

/// Draws the edges, then their labels, and then the nodes on top.
pub fn assemble(edges: Vec<RoutedEdge>, nodes: impl IntoIterator<Item = (Canvas, Rect)>) -> Canvas {
    let mut canvas = Canvas::default();
    let mut labels = Vec::new();
    for RoutedEdge { mut path, pen, has_head, label, label_centre, .. } in edges {
        let tip = path.end();
        let behind = path.points().filter(|it| (*it - tip).length() > 1.0).last();
        if let Some(behind) = behind.filter(|_| has_head) {
            let back = (behind - tip).unit() * (7.0 + pen.width);
            let corners = [tip, tip + back + back.perpendicular() * 0.42, tip + back - back.perpendicular() * 0.42];
            canvas.shapes.push(Primitive::Arrowhead { corners, colour: pen.colour });
            // A thick line would blunt the tip.
            let short = tip + back * 0.6;
            path.curves.iter_mut().flatten().filter(|it| (**it - tip).length() <= 1.0).for_each(|it| *it = short);
        }
        canvas.line(path, pen);
        labels.push((label, label_centre));
    }
    labels.into_iter().for_each(|(label, label_centre)| canvas.put_around(label, label_centre));
    nodes.into_iter().for_each(|(node, area)| canvas.put(node, area.low));
    canvas.fitted()
}
