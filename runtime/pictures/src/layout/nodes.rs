//! What a node looks like: its mover, its board or variables, and its payoffs or value.

use crate::canvas::{Canvas, ClickTarget, Dash, Pen};
use crate::diagram::DiagramNode;
use crate::geometry::{Rect, Spline, point};
use crate::palette::{self, FAINT, GREY, INK, WHITE};
use crate::{BoardCell, Drawing, ShownBoard, ToMove, text};

pub const TEXT_SIZE: f64 = 14.0;
pub const SMALL_SIZE: f64 = 12.5;
/// The most characters in a line of a label.
pub const LINE_LENGTH: usize = 26;
/// A board with more cells is not drawn in a node. A web page still shows it beside the picture.
const MOST_CELLS: usize = 400;

pub struct NodeBox {
    pub canvas: Canvas,
    /// The radius of its corners.
    pub radius: f64,
}

/// In a tree an end has no border, and its payoffs stand one below another to save width.
pub fn node_box(drawing: &Drawing, node: &DiagramNode, is_in_tree: bool) -> NodeBox {
    let position = node.position;
    let is_leaf = is_in_tree && position.turn == ToMove::End;
    let mut parts = Vec::from_iter(node.title.iter().map(|title| Canvas::paragraph(title, 18, TEXT_SIZE, node.colour)));
    let marks = if node.is_position { &position.marks[..] } else { &[] };
    if node.is_position {
        let boards = position.boards.iter().filter(|board| board.cells.len() <= MOST_CELLS);
        parts.push(Canvas::row(boards.map(|it| board(drawing, it)), 6.0, 0.0));
        let summary = position.summary.iter().map(|line| Canvas::paragraph(line, LINE_LENGTH, SMALL_SIZE, INK));
        parts.push(Canvas::column(summary, 0.0));
        parts.push(numbers(drawing, &position.payoffs, TEXT_SIZE, is_leaf));
        parts.push(numbers(drawing, position.public_value(), SMALL_SIZE, false));
    }
    if marks.len() > 1 {
        parts.push(Canvas::row(marks.iter().map(|mark| swatch(*mark, 9.0)), 3.0, 0.5));
    }
    parts.extend(node.is_cut.then(ellipsis));
    let content = Canvas::column(parts, 2.0);
    let fill = Some(marks.first().map_or(WHITE, |mark| palette::mark(*mark)));
    let dash = if position.leaving { Dash::Dashed } else { Dash::Solid };
    let pen = Some(Pen { dash, ..Pen::solid(node.colour, 1.3) });
    let (mut canvas, mut radius);
    if is_leaf && !content.shapes.is_empty() {
        radius = 4.0;
        canvas = content.padded(point(4.0, 2.0)).framed(radius, fill, pen.filter(|_| position.leaving));
    } else {
        let spare = (content.size.y - content.size.x).max(0.0) / 2.0;
        let is_vertex = position.title.is_some();
        canvas = content.padded(if is_vertex { point(11.0 + spare, 7.0) } else { point(7.0, 4.0) });
        radius = match &position.turn {
            // By custom Even's vertices are round, and Odd's are square.
            ToMove::Players(players) if is_vertex && players[..] == [0] => 24.0,
            _ if is_vertex => 0.0,
            ToMove::End | ToMove::Chance => 2.0,
            _ => 10.0,
        };
        radius = radius.min(canvas.size.x.min(canvas.size.y) / 2.0);
        canvas = canvas.framed(radius, fill, pen);
    }
    if node.is_singled_out {
        radius += if radius > 0.0 { 3.5 } else { 0.0 };
        canvas = canvas.padded(point(3.5, 3.5)).framed(radius, Some(WHITE), Some(Pen::solid(INK, 1.8)));
    }
    NodeBox { canvas: canvas.clickable(ClickTarget::Position(node.number)), radius }
}

/// A payoff or value for each player, in that player's colour.
fn numbers(drawing: &Drawing, numbers: &[String], size: f64, are_stacked: bool) -> Canvas {
    let is_long = numbers.iter().map(String::len).sum::<usize>() > LINE_LENGTH;
    let write = |(player, number): (usize, &String)| {
        let comma = if are_stacked || is_long || player + 1 == numbers.len() { "" } else { "," };
        Canvas::paragraph(&format!("{number}{comma}"), LINE_LENGTH, size, drawing.colour(player))
    };
    let written = numbers.iter().enumerate().map(write);
    if are_stacked || is_long { Canvas::column(written, 0.0) } else { Canvas::row(written, 4.0, 0.0) }
}

pub fn swatch(mark: usize, side: f64) -> Canvas {
    Canvas::blank(point(side, side)).framed(2.0, Some(palette::mark(mark)), Some(Pen::solid(GREY, 0.7)))
}

pub fn ellipsis() -> Canvas {
    let dot = Canvas::blank(point(3.0, 3.0)).framed(1.5, Some(GREY), None);
    Canvas::row(vec![dot; 3], 3.0, 0.0).padded(point(0.0, 2.0))
}

pub fn disc(drawing: &Drawing, player: usize, side: f64) -> Canvas {
    let pen = Pen::solid(drawing.colour(player), side / 5.0);
    Canvas::blank(point(side, side)).framed(side / 2.0, Some(drawing.disc_fill(player)), Some(pen))
}

/// The text in a cell of a board, if it holds text or a piece with a symbol.
pub fn cell_text(drawing: &Drawing, cell: &BoardCell) -> Option<Canvas> {
    let (text, colour) = match cell {
        BoardCell::Text(text) => (text, INK),
        BoardCell::Piece { player, symbol } => (symbol.as_ref()?, drawing.colour(*player)),
        BoardCell::Filled(_) => return None,
    };
    Some(Canvas::text(text::wrap(text, 12).first().map_or("", String::as_str), 10.0, colour))
}

fn board(drawing: &Drawing, board: &ShownBoard) -> Canvas {
    let (columns, rows) = (board.columns.len(), board.rows.len());
    let texts = board.cells.iter().filter_map(|cell| cell_text(drawing, cell));
    let side = if columns.max(rows) <= 4 { 15.0 } else { 10.0 };
    let cell = texts.fold(point(side, side), |cell, text| point(cell.x.max(text.size.x + 4.0), 15.0));
    let pen = Pen::solid(FAINT, 0.7);
    let mut canvas =
        Canvas::blank(point(cell.x * columns as f64, cell.y * rows as f64)).framed(0.0, Some(WHITE), Some(pen));
    for x in (1..columns).map(|column| cell.x * column as f64) {
        canvas.line(Spline::from(point(x, 0.0)).line(point(x, canvas.size.y)), pen);
    }
    for y in (1..rows).map(|row| cell.y * row as f64) {
        canvas.line(Spline::from(point(0.0, y)).line(point(canvas.size.x, y)), pen);
    }
    for (index, content) in board.cells.iter().enumerate() {
        let centre =
            Rect::at(point(cell.x * (index % columns) as f64, cell.y * (index / columns) as f64), cell).centre();
        match content {
            BoardCell::Filled(false) => {}
            BoardCell::Filled(true) => canvas.frame(Rect::around(centre, cell).grown(-1.0), 0.0, Some(GREY), None),
            BoardCell::Piece { player, symbol: None } => canvas.put_around(disc(drawing, *player, side * 0.58), centre),
            _ => canvas.put_around(cell_text(drawing, content).unwrap_or_default(), centre),
        }
    }
    canvas.padded(point(0.0, 1.0))
}
