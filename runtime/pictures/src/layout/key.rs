//! The key below a picture, which explains just what the picture has.

use super::cards::{SMALL_SIZE, ellipsis, piece, swatch};
use super::matrix::{equilibrium_pen, underlined};
use crate::geometry::{Path, point};
use crate::network::{Network, Node};
use crate::palette::{self, GREY, INK, SHADE};
use crate::scene::{Dash, Pen, Scene};
use crate::{Cell, Drawing, Figure};

pub fn entries(drawing: &Drawing, networks: &[Network]) -> Vec<Scene> {
    let words = |text: &str| Scene::paragraph(text, 90, SMALL_SIZE, GREY);
    let entry = |sample: Scene, text: &str| Scene::row([sample, words(text)], 7.0, 0.5);
    let nodes = || networks.iter().flat_map(|network| &network.nodes);
    let has = |test: fn(&Node) -> bool| nodes().any(test);
    let is_model = drawing.panels.iter().any(|panel| matches!(panel.figure, Figure::Model));
    let is_matrix = drawing.panels.iter().any(|panel| matches!(panel.figure, Figure::Matrix { .. }));
    let has_values = has(|node| !node.place.value.is_empty() && node.place.classes.is_empty());
    let mut entries = Vec::new();
    if is_matrix || has_values || has(|node| !node.place.payoffs.is_empty()) {
        let names = drawing.players.iter().enumerate();
        let names = names.map(|(player, name)| Scene::paragraph(name, 30, SMALL_SIZE, palette::player(player)));
        let heading = words(if has_values { "payoffs and values:" } else { "payoffs:" });
        entries.push(Scene::flow([heading].into_iter().chain(names), 600.0, point(9.0, 2.0), 0.5));
    }
    for (player, name) in drawing.players.iter().enumerate() {
        let mut cells = nodes().flat_map(|node| &node.place.boards).flat_map(|board| &board.cells);
        if cells.any(|cell| matches!(cell, Cell::Piece(owner) if *owner == player)) {
            entries.push(entry(piece(player, 9.0), name));
        }
    }
    if is_matrix {
        entries.push(entry(underlined(Scene::blank(point(14.0, 6.0)), INK), "best reply"));
        entries.push(entry(frame(Some(SHADE), equilibrium_pen()), "pure equilibrium"));
    }
    if has(|node| node.is_singled_out) {
        let sample =
            frame(None, Pen::solid(GREY, 1.0)).padded(point(2.5, 2.5)).framed(6.0, None, Some(Pen::solid(INK, 1.5)));
        entries.push(entry(sample, if is_model { "actual world" } else { "start" }));
    }
    if networks.iter().any(|network| !network.ties.is_empty()) {
        let meaning = if is_model { "cannot tell apart, also along a path" } else { "information set" };
        entries.push(entry(stroke(Pen::dotted(GREY)), meaning));
    }
    let bold = || if is_matrix { frame(None, Pen::solid(GREY, 2.6)) } else { stroke(Pen::solid(INK, 3.2)) };
    entries.extend(drawing.bold.iter().map(|meaning| entry(bold(), meaning)));
    entries.extend(drawing.marks.iter().enumerate().map(|(mark, formula)| entry(swatch(mark, 13.0), formula)));
    if has(|node| node.place.leaving) {
        entries.push(entry(frame(None, Pen { dash: Dash::Dashed, ..Pen::solid(GREY, 1.3) }), "removed next"));
    }
    if has(|node| node.is_cut) {
        entries.push(entry(ellipsis(), if is_model { "the model goes on" } else { "play goes on" }));
    }
    entries.extend(drawing.notes.iter().map(|note| words(note)));
    entries
}

fn frame(fill: Option<palette::Colour>, pen: Pen) -> Scene {
    Scene::blank(point(18.0, 11.0)).framed(4.0, fill, Some(pen))
}

fn stroke(pen: Pen) -> Scene {
    let mut scene = Scene::blank(point(24.0, 4.0));
    scene.line(Path::from(point(0.0, 2.0)).line(point(24.0, 2.0)), pen);
    scene
}
