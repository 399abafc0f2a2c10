//! Places a drawing's panels and its key. Every label is given room of its own, so none can overlap another.

mod cards;
mod graph;
mod key;
mod layers;
mod matrix;
mod tree;
mod wires;

use crate::geometry::point;
use crate::network::Network;
use crate::palette::{INK, WHITE};
use crate::scene::{Scene, Shape};
use crate::{Drawing, Figure, Panel};

/// Panels go on to another row beyond this width.
const ROW_WIDTH: f64 = 1500.0;
const LEAST_KEY_WIDTH: f64 = 440.0;

/// A graph has too many long lines to be laid out.
#[derive(Debug)]
pub struct TooTangled;

pub fn compose(drawing: &Drawing) -> Result<Scene, TooTangled> {
    let networks: Vec<_> = drawing.panels.iter().map(|panel| network(drawing, panel)).collect();
    let panels = drawing.panels.iter().zip(&networks).enumerate().map(|(number, (panel, network))| {
        let mut figure = match &panel.figure {
            Figure::Tree { .. } => tree::arrange(network),
            Figure::Graph { .. } | Figure::Model => graph::arrange(network)?,
            Figure::Matrix { tables } => matrix::arrange(drawing, &panel.chart, tables),
        };
        for shape in &mut figure.shapes {
            if let Shape::Target { panel, .. } = shape {
                *panel = number;
            }
        }
        let heading = panel.heading.as_ref().map(|heading| Scene::paragraph(heading, 36, 15.0, INK));
        Ok(Scene::column(heading.into_iter().chain([figure]), 16.0))
    });
    let body = Scene::flow(panels.collect::<Result<Vec<_>, _>>()?, ROW_WIDTH, point(48.0, 36.0), 0.0);
    let key = Scene::flow(key::entries(drawing, &networks), body.size.x.max(LEAST_KEY_WIDTH), point(22.0, 6.0), 0.5);
    Ok(Scene::column([body, key], 22.0).padded(point(16.0, 16.0)).framed(0.0, Some(WHITE), None))
}

/// A matrix has none.
pub fn network<'a>(drawing: &Drawing, panel: &'a Panel) -> Network<'a> {
    match panel.figure {
        Figure::Tree { depth } => Network::tree(drawing, &panel.chart, depth),
        Figure::Graph { depth } => Network::graph(drawing, &panel.chart, Some(depth)),
        Figure::Model => Network::graph(drawing, &panel.chart, None),
        Figure::Matrix { .. } => Network::default(),
    }
}
