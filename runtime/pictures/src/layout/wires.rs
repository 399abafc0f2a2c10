//! The lines between nodes with their labels. Each has a route that is sure to be clear, and is drawn straight instead
//! where that touches nothing.

use std::collections::BTreeSet;

use super::cards::{LINE_LENGTH, SMALL_SIZE};
use crate::geometry::{Path, Point, Rect, Trace};
use crate::network::{Arrow, Tie};
use crate::palette::{GREY, INK};
use crate::scene::{Pen, Scene, Shape};

/// Looking for shortcuts takes time in the square of the number of wires.
const MOST_STRAIGHTENED: usize = 700;
/// How far along a straight wire its label may stand, with the best first.
const LABEL_PLACES: [f64; 7] = [0.5, 0.6, 0.4, 0.68, 0.32, 0.75, 0.25];
/// How much of a straight wire is left bare at each end.
const BARE: f64 = 7.0;

#[derive(Clone)]
pub struct Wire {
    pub ends: [usize; 2],
    pub path: Path,
    pub pen: Pen,
    pub has_head: bool,
    pub label: Scene,
    /// The centre of the label.
    pub spot: Point,
    /// The ends of a straight line that would do as well.
    pub shortcut: Option<[Point; 2]>,
    /// The wires of a group are all straight, or none is.
    pub group: usize,
}

impl Wire {
    fn new(ends: [usize; 2], pen: Pen, label: Scene) -> Wire {
        let (spot, label) = (Point::default(), label.backed());
        Wire { ends, path: Path::from(spot), pen, has_head: false, label, spot, shortcut: None, group: 0 }
    }

    pub fn of_arrow(arrow: &Arrow) -> Wire {
        let names =
            arrow.names.iter().map(|name| Scene::paragraph(name, LINE_LENGTH, SMALL_SIZE, arrow.bold.unwrap_or(INK)));
        let odds =
            arrow.odds.iter().map(|odds| Scene::paragraph(odds, LINE_LENGTH, SMALL_SIZE, arrow.bold.unwrap_or(GREY)));
        let pen = arrow.bold.map_or(Pen::solid(GREY, 1.1), |colour| Pen::solid(colour, 3.2));
        Wire::new([arrow.from, arrow.to], pen, Scene::column(names.chain(odds), 0.0))
    }

    pub fn of_tie(tie: &Tie) -> Wire {
        let label = tie.label.as_ref().map(|label| Scene::paragraph(label, LINE_LENGTH, SMALL_SIZE, tie.colour()));
        Wire::new(tie.ends, Pen::dotted(tie.colour()), label.unwrap_or_default())
    }

    pub fn label_area(&self) -> Option<Rect> {
        self.label_at(self.spot)
    }

    fn label_at(&self, spot: Point) -> Option<Rect> {
        (!self.label.shapes.is_empty()).then(|| Rect::around(spot, self.label.size))
    }
}

/// Takes the shortcuts that pass no node and leave room for every label. Gives the number of groups left out.
pub fn straighten(wires: &mut [Wire], nodes: &[Rect]) -> usize {
    if wires.len() > MOST_STRAIGHTENED {
        return wires.len();
    }
    let mut routed = BTreeSet::new();
    // A group that goes back to its routes may get in the way of others, so this goes on until all are content.
    loop {
        let shortcut = |wire: &Wire| wire.shortcut.filter(|_| !routed.contains(&wire.group));
        let straight = |[from, to]: [Point; 2]| Path::from(from).line(to);
        let paths: Vec<_> =
            wires.iter().map(|wire| shortcut(wire).map_or_else(|| wire.path.clone(), straight)).collect();
        let traces: Vec<_> = paths.iter().map(Path::trace).collect();
        let fixed: Vec<_> = wires.iter().filter(|wire| shortcut(wire).is_none()).filter_map(Wire::label_area).collect();
        let (mut taken, mut spots, mut failed) = ([nodes, &fixed].concat(), Vec::new(), Vec::new());
        for (number, wire) in wires.iter().enumerate() {
            let Some(ends) = shortcut(wire) else { continue };
            let others = nodes.iter().enumerate().filter(|(node, _)| !wire.ends.contains(node)).map(|(_, area)| area);
            let is_clear = !others.chain(&fixed).any(|area| traces[number].crosses(area.grown(3.0)));
            match is_clear.then(|| find_spot(wire, ends, number, &traces, &taken)).flatten() {
                Some(spot) => {
                    taken.extend(wire.label_at(spot));
                    spots.push((number, spot));
                }
                None => failed.push(wire.group),
            }
        }
        if failed.is_empty() {
            spots.into_iter().for_each(|(number, spot)| wires[number].spot = spot);
            wires.iter_mut().zip(paths).for_each(|(wire, path)| wire.path = path);
            return routed.len();
        }
        routed.extend(failed);
    }
}

fn find_spot(wire: &Wire, [from, to]: [Point; 2], own: usize, traces: &[Trace], taken: &[Rect]) -> Option<Point> {
    LABEL_PLACES.into_iter().map(|share| from.towards(to, share)).find(|spot| {
        wire.label_at(*spot).is_none_or(|area| {
            let is_crossed = |(other, trace): (usize, &Trace)| other != own && trace.crosses(area.grown(1.5));
            ![from, to].into_iter().any(|end| area.grown(BARE).meets(Rect::enclosing([end])))
                && !taken.iter().any(|other| other.meets(area.grown(3.0)))
                && !traces.iter().enumerate().any(is_crossed)
        })
    })
}

/// The wires with the nodes in front of them.
pub fn assemble(wires: Vec<Wire>, nodes: impl IntoIterator<Item = (Scene, Rect)>) -> Scene {
    let (mut scene, mut labels) = (Scene::default(), Vec::new());
    for Wire { mut path, pen, has_head, label, spot, .. } in wires {
        let tip = path.end();
        let behind = path.points().filter(|it| (*it - tip).length() > 1.0).last();
        if let Some(behind) = behind.filter(|_| has_head) {
            let back = (behind - tip).unit() * (7.0 + pen.width);
            let corners = [tip, tip + back + back.across() * 0.42, tip + back - back.across() * 0.42];
            scene.shapes.push(Shape::Arrowhead { corners, colour: pen.colour });
            // A thick line would blunt the tip.
            let short = tip + back * 0.6;
            path.curves.iter_mut().flatten().filter(|it| (**it - tip).length() <= 1.0).for_each(|it| *it = short);
        }
        scene.line(path, pen);
        labels.push((label, spot));
    }
    labels.into_iter().for_each(|(label, spot)| scene.put_around(label, spot));
    nodes.into_iter().for_each(|(node, area)| scene.put(node, area.low));
    scene.fitted()
}
