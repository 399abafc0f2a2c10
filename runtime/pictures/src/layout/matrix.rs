//! Lays out tables of payoffs, with best replies underlined and pure equilibria framed.

use super::cards::{TEXT_SIZE, swatch};
use crate::geometry::{Path, Point, Rect, point};
use crate::palette::{self, Colour, GREY, INK, SHADE};
use crate::scene::{Pen, Scene, Shape};
use crate::{Chart, Choice, Drawing, Entry, Table};

const PADDING: Point = Point { x: 28.0, y: 22.0 };

pub fn arrange(drawing: &Drawing, chart: &Chart, tables: &[Table]) -> Scene {
    let scenes: Vec<_> = tables.iter().map(|it| table(drawing, chart, it)).collect();
    let widest = scenes.iter().map(|scene| scene.size.x).fold(0.0, f64::max);
    let across = if scenes.len() <= 3 { 3.0 } else { (scenes.len() as f64).sqrt().ceil() };
    Scene::flow(scenes, (widest + 40.0) * across - 39.0, point(40.0, 28.0), 0.0)
}

pub fn underlined(text: Scene, colour: Colour) -> Scene {
    let mut scene = text.padded(point(0.0, 2.0));
    scene.line(Path::from(point(0.0, scene.size.y)).line(scene.size), Pen::solid(colour, 2.2));
    scene
}

pub fn equilibrium_pen() -> Pen {
    Pen::solid(INK, 2.0)
}

fn payoffs(entry: &Entry) -> Scene {
    let payoff = |(player, payoff): (usize, &String)| {
        let text = Scene::paragraph(payoff, 24, 16.0, palette::player(player));
        if entry.best[player] { underlined(text, palette::player(player)) } else { text }
    };
    Scene::row(entry.payoffs.iter().enumerate().map(payoff), 14.0, 0.5)
}

/// A strategy in bold has a thick border.
fn heading(choice: &Choice, player: usize) -> Scene {
    let colour = palette::player(player);
    let lines =
        [&choice.name].into_iter().chain(&choice.odds).map(|line| Scene::paragraph(line, 24, TEXT_SIZE, colour));
    let scene = Scene::column(lines, 0.0).padded(point(7.0, 3.0));
    if choice.bold { scene.framed(8.0, None, Some(Pen::solid(colour, 2.6))) } else { scene }
}

fn table(drawing: &Drawing, chart: &Chart, table: &Table) -> Scene {
    let name = |player: usize| Scene::paragraph(&drawing.players[player], 18, 16.0, palette::player(player));
    let marks = |entry: &Entry| entry.place.map_or(&[][..], |place| &chart.places[place].marks);
    let content = |entry: &Entry| {
        let swatches = marks(entry).iter().filter(|_| marks(entry).len() > 1).map(|mark| swatch(*mark, 9.0));
        Scene::column([payoffs(entry), Scene::row(swatches, 3.0, 0.5)], 4.0)
    };
    let contents: Vec<_> = table.entries.iter().map(content).collect();
    let rows: Vec<_> = table.rows.iter().map(|row| heading(row, table.row_player)).collect();
    let columns: Vec<_> = table.columns.iter().filter_map(|it| Some(heading(it, table.column_player?))).collect();
    let largest = |scenes: &[Scene]| Rect::enclosing(scenes.iter().map(|scene| scene.size)).high;
    let (inner, margin, head) = (largest(&contents) + PADDING, largest(&rows), largest(&columns));
    let cell = point(inner.x.max(head.x + 10.0), inner.y.max(margin.y + 8.0));
    let width = table.columns.len().max(1);
    let area = |row: usize, column: usize| Rect::at(point(cell.x * column as f64, cell.y * row as f64), cell);
    let mut scene = Scene::default();
    for (index, (entry, content)) in table.entries.iter().zip(contents).enumerate() {
        let area = area(index / width, index % width);
        let fill = marks(entry).first().map(|mark| palette::mark(*mark)).or(entry.is_equilibrium.then_some(SHADE));
        scene.frame(area, 0.0, fill, Some(Pen::solid(GREY, 1.0)));
        if entry.is_equilibrium {
            scene.frame(area.grown(-4.0), 5.0, None, Some(equilibrium_pen()));
        }
        scene.put_around(content, area.centre());
        scene.shapes.extend(entry.place.map(|place| Shape::Target { area, panel: 0, place }));
    }
    let whole = area(table.rows.len() - 1, width - 1).high;
    for (row, heading) in rows.into_iter().enumerate() {
        let centre = point(-6.0 - heading.size.x / 2.0, area(row, 0).centre().y);
        scene.put_around(heading, centre);
    }
    for (column, heading) in columns.into_iter().enumerate() {
        scene.put_around(heading, point(area(0, column).centre().x, -5.0 - head.y / 2.0));
    }
    let side = name(table.row_player);
    let centre = point(-margin.x - 16.0 - side.size.x / 2.0, whole.y / 2.0);
    scene.put_around(side, centre);
    let title = table.heading.iter().map(|heading| Scene::paragraph(heading, 40, TEXT_SIZE, INK));
    let above = Scene::column(title.chain(table.column_player.map(name)), 8.0);
    let centre = point(whole.x / 2.0, -head.y - 9.0 - above.size.y / 2.0);
    scene.put_around(above, centre);
    scene.fitted()
}
