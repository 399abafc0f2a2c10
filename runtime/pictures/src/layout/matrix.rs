//! Lays out tables of payoffs, with best replies underlined and pure equilibria framed.

use super::nodes::{TEXT_SIZE, swatch};
use crate::canvas::{Canvas, ClickTarget, Pen, Primitive};
use crate::geometry::{Point, Rect, Spline, point};
use crate::palette::{self, Colour, GREY, INK, SHADE};
use crate::{Drawing, Emphasis, Panel, PayoffCell, PayoffTable, ShownMove};

const PADDING: Point = Point { x: 28.0, y: 22.0 };

pub fn arrange(drawing: &Drawing, panel: &Panel, tables: &[PayoffTable]) -> Canvas {
    let canvases: Vec<_> = tables.iter().enumerate().map(|(number, it)| table(drawing, panel, it, number)).collect();
    let widest = canvases.iter().map(|canvas| canvas.size.x).fold(0.0, f64::max);
    let per_row = if canvases.len() <= 3 { 3.0 } else { (canvases.len() as f64).sqrt().ceil() };
    Canvas::flow(canvases, (widest + 40.0) * per_row - 39.0, point(40.0, 28.0), 0.0)
}

pub fn underlined(text: Canvas, colour: Colour) -> Canvas {
    let mut canvas = text.padded(point(0.0, 2.0));
    canvas.line(Spline::from(point(0.0, canvas.size.y)).line(canvas.size), Pen::solid(colour, 2.2));
    canvas
}

pub fn equilibrium_pen() -> Pen {
    Pen::solid(INK, 2.0)
}

fn payoffs(drawing: &Drawing, entry: &PayoffCell) -> Canvas {
    let payoff = |(player, payoff): (usize, &String)| {
        let text = Canvas::paragraph(payoff, 24, 16.0, drawing.colour(player));
        if entry.best[player] { underlined(text, drawing.colour(player)) } else { text }
    };
    Canvas::row(entry.payoffs.iter().enumerate().map(payoff), 14.0, 0.5)
}

/// A strategy in bold has a thick border.
fn heading(choice: &ShownMove, colour: Colour) -> Canvas {
    let lines =
        [&choice.name].into_iter().chain(&choice.odds).map(|line| Canvas::paragraph(line, 24, TEXT_SIZE, colour));
    let canvas = Canvas::column(lines, 0.0).padded(point(7.0, 3.0));
    if choice.emphasis == Emphasis::Bold { canvas.framed(8.0, None, Some(Pen::solid(colour, 2.6))) } else { canvas }
}

fn table(drawing: &Drawing, panel: &Panel, table: &PayoffTable, number: usize) -> Canvas {
    let name = |player: usize| Canvas::paragraph(&drawing.players[player], 18, 16.0, drawing.colour(player));
    let target = |row, column| ClickTarget::Table { table: number, row, column };
    let content = |entry: &PayoffCell| {
        let marks = panel.marks_of(entry);
        let swatches = marks.iter().filter(|_| marks.len() > 1).map(|mark| swatch(*mark, 9.0));
        Canvas::column([payoffs(drawing, entry), Canvas::row(swatches, 3.0, 0.5)], 4.0)
    };
    let contents: Vec<_> = table.cells.iter().map(content).collect();
    let rows: Vec<_> = table.rows.iter().map(|row| heading(row, drawing.colour(table.row_player))).collect();
    let columns: Vec<_> =
        table.columns.iter().filter_map(|it| Some(heading(it, drawing.colour(table.column_player?)))).collect();
    let largest = |canvases: &[Canvas]| Rect::enclosing(canvases.iter().map(|canvas| canvas.size)).high;
    let inner = largest(&contents) + PADDING;
    let margin = largest(&rows);
    let head = largest(&columns);
    let cell = point(inner.x.max(head.x + 10.0), inner.y.max(margin.y + 8.0));
    let width = table.columns.len().max(1);
    let area = |row: usize, column: usize| Rect::at(point(cell.x * column as f64, cell.y * row as f64), cell);
    let mut canvas = Canvas::default();
    for (index, (entry, content)) in table.cells.iter().zip(contents).enumerate() {
        let area = area(index / width, index % width);
        let fill =
            panel.marks_of(entry).first().map(|mark| palette::mark(*mark)).or(entry.is_equilibrium.then_some(SHADE));
        canvas.frame(area, 0.0, fill, Some(Pen::solid(GREY, 1.0)));
        if entry.is_equilibrium {
            canvas.frame(area.grown(-4.0), 5.0, None, Some(equilibrium_pen()));
        }
        canvas.put_around(content, area.centre());
        canvas.shapes.push(Primitive::Clickable {
            area,
            panel: 0,
            target: target(Some(index / width), Some(index % width)),
        });
    }
    let whole = area(table.rows.len() - 1, width - 1).high;
    for (row, heading) in rows.into_iter().enumerate() {
        let centre = point(-6.0 - heading.size.x / 2.0, area(row, 0).centre().y);
        canvas.put_around(heading.clickable(target(Some(row), None)), centre);
    }
    for (column, heading) in columns.into_iter().enumerate() {
        canvas.put_around(
            heading.clickable(target(None, Some(column))),
            point(area(0, column).centre().x, -5.0 - head.y / 2.0),
        );
    }
    let side = name(table.row_player);
    let centre = point(-margin.x - 16.0 - side.size.x / 2.0, whole.y / 2.0);
    canvas.put_around(side, centre);
    let title = table.heading.iter().map(|heading| Canvas::paragraph(heading, 40, TEXT_SIZE, INK));
    let above = Canvas::column(title.chain(table.column_player.map(name)), 8.0);
    let centre = point(whole.x / 2.0, -head.y - 9.0 - above.size.y / 2.0);
    canvas.put_around(above, centre);
    canvas.fitted()
}
