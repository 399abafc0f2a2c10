//! The key below a picture, with an entry for each kind of symbol that the picture uses.

use super::OFF_PATH;
use super::edges::move_pen;
use super::matrix::{equilibrium_pen, underlined};
use super::nodes::{SMALL_SIZE, cell_text, disc, ellipsis, swatch};
use crate::canvas::{Canvas, Pen};
use crate::diagram::{Diagram, DiagramNode};
use crate::geometry::{Spline, point};
use crate::palette::{self, GREY, INK, SHADE};
use crate::{BoardCell, Drawing, Emphasis, Figure};

pub fn entries(drawing: &Drawing, diagrams: &[Diagram]) -> Vec<Canvas> {
    let words = |text: &str| Canvas::paragraph(text, 90, SMALL_SIZE, GREY);
    let entry = |sample: Canvas, text: &str| Canvas::row([sample, words(text)], 7.0, 0.5);
    let nodes = || diagrams.iter().flat_map(|diagram| &diagram.nodes);
    let has = |test: fn(&DiagramNode) -> bool| nodes().any(test);
    let is_model = drawing.panels.iter().any(|panel| matches!(panel.figure, Figure::Model));
    let is_matrix = drawing.panels.iter().any(|panel| matches!(panel.figure, Figure::Matrix { .. }));
    let valued = nodes().find(|node| !node.position.public_value().is_empty());
    let mut entries = Vec::new();
    if is_matrix || valued.is_some() || has(|node| !node.position.payoffs.is_empty()) {
        let names = drawing.players.iter().enumerate();
        let names = names.map(|(player, name)| Canvas::paragraph(name, 30, SMALL_SIZE, drawing.colour(player)));
        entries.push(Canvas::flow([words("payoffs:")].into_iter().chain(names), 600.0, point(9.0, 2.0), 0.5));
    }
    entries.extend(valued.map(|node| words(&format!("at inner nodes: {}", node.position.value_meaning))));
    for (player, name) in drawing.players.iter().enumerate() {
        let mut cells = nodes().flat_map(|node| &node.position.boards).flat_map(|board| &board.cells);
        if let Some(cell) =
            cells.find(|cell| matches!(cell, BoardCell::Piece { player: owner, .. } if *owner == player))
        {
            entries.push(entry(cell_text(drawing, cell).unwrap_or_else(|| disc(drawing, player, 9.0)), name));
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
    let bold = || if is_matrix { frame(None, Pen::solid(GREY, 2.6)) } else { stroke(move_pen(Emphasis::Bold, INK)) };
    entries.extend(drawing.bold.iter().map(|meaning| entry(bold(), meaning)));
    if diagrams.iter().flat_map(|diagram| &diagram.arrows).any(|arrow| arrow.emphasis == Emphasis::OffPath) {
        entries.push(entry(stroke(move_pen(Emphasis::OffPath, INK)), OFF_PATH));
    }
    entries.extend(drawing.marks.iter().enumerate().map(|(mark, formula)| entry(swatch(mark, 13.0), formula)));
    if has(|node| node.position.leaving) {
        entries.push(entry(frame(None, Pen::dashed(GREY, 1.3)), "removed next"));
    }
    if has(|node| node.is_cut) {
        entries.push(entry(ellipsis(), if is_model { "the model goes on" } else { "play goes on" }));
    }
    entries.extend(drawing.notes.iter().chain(&drawing.caveats).map(|note| words(note)));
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
