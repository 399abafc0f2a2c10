//! What a node looks like: its mover, its board or variables, and its payoffs or value.

use crate::geometry::{Path, Rect, point};
use crate::network::Node;
use crate::palette::{self, FAINT, GREY, INK, WHITE};
use crate::scene::{Dash, Pen, Scene, Shape};
use crate::{Board, Cell, Turn, text};

pub const TEXT_SIZE: f64 = 14.0;
pub const SMALL_SIZE: f64 = 12.5;
/// The most characters in a line of a label.
pub const LINE_LENGTH: usize = 26;
/// A board with more cells is left to the page.
const MOST_CELLS: usize = 400;

pub struct Card {
    pub scene: Scene,
    /// The radius of its corners.
    pub radius: f64,
}

/// In a tree an end has no border, and its payoffs stand one below another to save width.
pub fn card(node: &Node, is_in_tree: bool) -> Card {
    let place = node.place;
    let is_leaf = is_in_tree && place.turn == Turn::End;
    let mut parts = Vec::from_iter(node.title.iter().map(|title| Scene::paragraph(title, 18, TEXT_SIZE, node.colour)));
    let marks = if node.is_position { &place.marks[..] } else { &[] };
    if node.is_position {
        let boards = place.boards.iter().filter(|board| board.cells.len() <= MOST_CELLS);
        parts.push(Scene::row(boards.map(board), 6.0, 0.0));
        let summary = place.summary.iter().map(|line| Scene::paragraph(line, LINE_LENGTH, SMALL_SIZE, INK));
        parts.push(Scene::column(summary, 0.0));
        parts.push(numbers(&place.payoffs, TEXT_SIZE, is_leaf));
        // Where something is hidden, a value at a node would suggest that its mover knows it.
        if place.classes.is_empty() && place.payoffs.is_empty() {
            parts.push(numbers(&place.value, SMALL_SIZE, false));
        }
    }
    if marks.len() > 1 {
        parts.push(Scene::row(marks.iter().map(|mark| swatch(*mark, 9.0)), 3.0, 0.5));
    }
    parts.extend(node.is_cut.then(ellipsis));
    let content = Scene::column(parts, 2.0);
    let fill = Some(marks.first().map_or(WHITE, |mark| palette::mark(*mark)));
    let dash = if place.leaving { Dash::Dashed } else { Dash::Solid };
    let pen = Some(Pen { dash, ..Pen::solid(node.colour, 1.3) });
    let (mut scene, mut radius);
    if is_leaf && !content.shapes.is_empty() {
        radius = 4.0;
        scene = content.padded(point(4.0, 2.0)).framed(radius, fill, pen.filter(|_| place.leaving));
    } else {
        let spare = (content.size.y - content.size.x).max(0.0) / 2.0;
        let is_vertex = place.title.is_some();
        scene = content.padded(if is_vertex { point(11.0 + spare, 7.0) } else { point(7.0, 4.0) });
        radius = match &place.turn {
            // By custom Even's vertices are round, and Odd's are square.
            Turn::Players(players) if is_vertex && players[..] == [0] => 24.0,
            _ if is_vertex => 0.0,
            Turn::End | Turn::Chance => 2.0,
            _ => 10.0,
        };
        radius = radius.min(scene.size.x.min(scene.size.y) / 2.0);
        scene = scene.framed(radius, fill, pen);
    }
    if node.is_singled_out {
        radius += if radius > 0.0 { 3.5 } else { 0.0 };
        scene = scene.padded(point(3.5, 3.5)).framed(radius, Some(WHITE), Some(Pen::solid(INK, 1.8)));
    }
    scene.shapes.push(Shape::Target { area: scene.area(), panel: 0, place: node.number });
    Card { scene, radius }
}

/// One for each player, in their colour.
fn numbers(numbers: &[String], size: f64, are_stacked: bool) -> Scene {
    let is_long = numbers.iter().map(String::len).sum::<usize>() > LINE_LENGTH;
    let write = |(player, number): (usize, &String)| {
        let comma = if are_stacked || is_long || player + 1 == numbers.len() { "" } else { "," };
        Scene::paragraph(&format!("{number}{comma}"), LINE_LENGTH, size, palette::player(player))
    };
    let written = numbers.iter().enumerate().map(write);
    if are_stacked || is_long { Scene::column(written, 0.0) } else { Scene::row(written, 4.0, 0.0) }
}

pub fn swatch(mark: usize, side: f64) -> Scene {
    Scene::blank(point(side, side)).framed(2.0, Some(palette::mark(mark)), Some(Pen::solid(GREY, 0.7)))
}

pub fn ellipsis() -> Scene {
    let dot = Scene::blank(point(3.0, 3.0)).framed(1.5, Some(GREY), None);
    Scene::row(vec![dot; 3], 3.0, 0.0).padded(point(0.0, 2.0))
}

/// Every other player's pieces are rings, so that two players can be told apart without colour.
pub fn piece(player: usize, side: f64) -> Scene {
    let colour = palette::player(player);
    let fill = if player.is_multiple_of(2) { colour } else { WHITE };
    Scene::blank(point(side, side)).framed(side / 2.0, Some(fill), Some(Pen::solid(colour, side / 5.0)))
}

fn board(board: &Board) -> Scene {
    let (columns, rows) = (board.columns.len(), board.rows.len());
    let write = |text: &str| Scene::text(text::wrap(text, 12).first().map_or("", String::as_str), 10.0, INK);
    let texts =
        board.cells.iter().filter_map(|cell| if let Cell::Text(text) = cell { Some(write(text)) } else { None });
    let side = if columns.max(rows) <= 4 { 14.0 } else { 10.0 };
    let cell = texts.fold(point(side, side), |cell, text| point(cell.x.max(text.size.x + 4.0), 15.0));
    let pen = Pen::solid(FAINT, 0.7);
    let mut scene =
        Scene::blank(point(cell.x * columns as f64, cell.y * rows as f64)).framed(0.0, Some(WHITE), Some(pen));
    for x in (1..columns).map(|column| cell.x * column as f64) {
        scene.line(Path::from(point(x, 0.0)).line(point(x, scene.size.y)), pen);
    }
    for y in (1..rows).map(|row| cell.y * row as f64) {
        scene.line(Path::from(point(0.0, y)).line(point(scene.size.x, y)), pen);
    }
    for (index, content) in board.cells.iter().enumerate() {
        let centre =
            Rect::at(point(cell.x * (index % columns) as f64, cell.y * (index / columns) as f64), cell).centre();
        match content {
            Cell::Filled(false) => {}
            Cell::Filled(true) => scene.frame(Rect::around(centre, cell).grown(-1.0), 0.0, Some(GREY), None),
            Cell::Piece(player) => scene.put_around(piece(*player, side * 0.58), centre),
            Cell::Text(text) => scene.put_around(write(text), centre),
        }
    }
    scene.padded(point(0.0, 1.0))
}
