//! Arranges a drawing's panels and its key. Every label is given room of its own, so none can overlap another.

mod edges;
mod graph;
mod layers;
mod legend;
mod matrix;
mod nodes;
mod tree;

use crate::canvas::{Canvas, Primitive};
use crate::diagram::Diagram;
use crate::geometry::point;
use crate::palette::{INK, WHITE};
use crate::{Drawing, Figure, Panel};

/// What the key calls the moves that have [`crate::Emphasis::OffPath`].
pub const OFF_PATH: &str = "planned off the path of play, and not always best there";

/// Panels go on to another row beyond this width, so that with its margins the picture fits a screen of 1280 pixels.
const ROW_WIDTH: f64 = 1220.0;
const LEAST_KEY_WIDTH: f64 = 440.0;

/// A graph has too many long lines to be laid out.
#[derive(Debug)]
pub struct TooTangled;

pub fn compose(drawing: &Drawing) -> Result<Canvas, TooTangled> {
    let diagrams: Vec<_> = drawing.panels.iter().map(|panel| diagram(drawing, panel)).collect();
    let panels = drawing.panels.iter().zip(&diagrams).enumerate().map(|(number, (panel, diagram))| {
        let mut figure = match &panel.figure {
            Figure::Tree { .. } => tree::arrange(drawing, diagram),
            Figure::Graph { .. } | Figure::Model => graph::arrange(drawing, diagram)?,
            Figure::Matrix { tables } => matrix::arrange(drawing, panel, tables),
        };
        for shape in &mut figure.shapes {
            if let Primitive::Clickable { panel, .. } = shape {
                *panel = number;
            }
        }
        let heading = panel.heading.as_ref().map(|heading| Canvas::paragraph(heading, 36, 15.0, INK));
        Ok(Canvas::column(heading.into_iter().chain([figure]), 16.0))
    });
    let body = Canvas::flow(panels.collect::<Result<Vec<_>, _>>()?, ROW_WIDTH, point(48.0, 36.0), 0.0);
    let key =
        Canvas::flow(legend::entries(drawing, &diagrams), body.size.x.max(LEAST_KEY_WIDTH), point(22.0, 6.0), 0.5);
    Ok(Canvas::column([body, key], 22.0).padded(point(16.0, 16.0)).framed(0.0, Some(WHITE), None))
}

/// The nodes and arrows of a panel. A matrix has none.
pub fn diagram<'a>(drawing: &Drawing, panel: &'a Panel) -> Diagram<'a> {
    match panel.figure {
        Figure::Tree { depth } => Diagram::tree(drawing, panel, depth),
        Figure::Graph { depth } => Diagram::graph(drawing, panel, Some(depth)),
        Figure::Model => Diagram::graph(drawing, panel, None),
        Figure::Matrix { .. } => Diagram::default(),
    }
}
