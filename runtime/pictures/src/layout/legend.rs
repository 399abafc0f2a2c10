//! The key below a picture, with an entry for each kind of symbol that the picture uses.

use super::matrix::{equilibrium_pen, underlined};
use super::nodes::{SMALL_SIZE, ellipsis, piece, swatch};
use crate::canvas::{Canvas, Dash, Pen};
use crate::diagram::{Diagram, DiagramNode};
use crate::geometry::{Spline, point};
use crate::palette::{self, GREY, INK, SHADE};
use crate::{BoardCell, Drawing, Figure};

pub fn entries(drawing: &Drawing, diagrams: &[Diagram]) -> Vec<Canvas> {
    let words = |text: &str| Canvas::paragraph(text, 90, SMALL_SIZE, GREY);
    let entry = |sample: Canvas, text: &str| Canvas::row([sample, words(text)], 7.0, 0.5);
    let nodes = || diagrams.iter().flat_map(|diagram| &diagram.nodes);
    let has = |test: fn(&DiagramNode) -> bool| nodes().any(test);
    let is_model = drawing.panels.iter().any(|panel| matches!(panel.figure, Figure::Model));
    let is_matrix = drawing.panels.iter().any(|panel| matches!(panel.figure, Figure::Matrix { .. }));
    let has_values = has(|node| !node.position.value.is_empty() && node.position.classes.is_empty());
    let mut entries = Vec::new();
    if is_matrix || has_values || has(|node| !node.position.payoffs.is_empty()) {
        let names = drawing.players.iter().enumerate();
        let names = names.map(|(player, name)| Canvas::paragraph(name, 30, SMALL_SIZE, palette::player(player)));
        let heading = words(if has_values { "payoffs and values:" } else { "payoffs:" });
        entries.push(Canvas::flow([heading].into_iter().chain(names), 600.0, point(9.0, 2.0), 0.5));
    }
    for (player, name) in drawing.players.iter().enumerate() {
        let mut cells = nodes().flat_map(|node| &node.position.boards).flat_map(|board| &board.cells);
        if cells.any(|cell| matches!(cell, BoardCell::Piece(owner) if *owner == player)) {
            entries.push(entry(piece(player, 9.0), name));
        }
    }
    if is_matrix {
        entries.push(entry(underlined(Canvas::blank(point(14.0, 6.0)), INK), "best reply"));
        entries.push(entry(frame(Some(SHADE), equilibrium_pen()), "pure equilibrium"));
    }
    if has(|node| node.is_singled_out) {
        let sample =
            frame(None, Pen::solid(GREY, 1.0)).padded(point(2.5, 2.5)).framed(6.0, None, Some(Pen::solid(INK, 1.5)));
        entries.push(entry(sample, if is_model { "actual world" } else { "start" }));
    }
    if diagrams.iter().any(|diagram| !diagram.dotted_lines.is_empty()) {
        let meaning = if is_model { "cannot tell apart, also along a path" } else { "information set" };
        entries.push(entry(stroke(Pen::dotted(GREY)), meaning));
    }
    let bold = || if is_matrix { frame(None, Pen::solid(GREY, 2.6)) } else { stroke(Pen::solid(INK, 3.2)) };
    entries.extend(drawing.bold.iter().map(|meaning| entry(bold(), meaning)));
    entries.extend(drawing.marks.iter().enumerate().map(|(mark, formula)| entry(swatch(mark, 13.0), formula)));
    if has(|node| node.position.leaving) {
        entries.push(entry(frame(None, Pen { dash: Dash::Dashed, ..Pen::solid(GREY, 1.3) }), "removed next"));
    }
    if has(|node| node.is_cut) {
        entries.push(entry(ellipsis(), if is_model { "the model goes on" } else { "play goes on" }));
    }
    entries.extend(drawing.notes.iter().map(|note| words(note)));
    entries
}

fn frame(fill: Option<palette::Colour>, pen: Pen) -> Canvas {
    Canvas::blank(point(18.0, 11.0)).framed(4.0, fill, Some(pen))
}

fn stroke(pen: Pen) -> Canvas {
    let mut canvas = Canvas::blank(point(24.0, 4.0));
    canvas.line(Spline::from(point(0.0, 2.0)).line(point(24.0, 2.0)), pen);
    canvas
}
