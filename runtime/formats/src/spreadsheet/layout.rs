//! Finds the table in a sheet: below any titles, above any notes, and whatever rows and columns are left empty.

use std::collections::BTreeSet;

use ludex_diagnostic::{Diagnostic, FileId, Span};

use super::Result;
use super::cells::{Cell, Sheet};
use super::payoffs::{looks_like_pair, looks_like_payoffs};

const SHAPE: &str = "a table has moves in its first row and column, and payoffs such as `3, 1` in its other cells";
const NUMBERED: &str = "if the moves are numbers, leave the corner empty, or write `row \\ column` in it";
const QUOTES: &str = "in a file with commas between cells, a pair stands in straight quotes, as in `up,\"3, 1\"`";

pub struct Layout<'a> {
    pub title: &'a str,
    pub players: [&'a str; 2],
    pub row_moves: Vec<&'a Cell>,
    pub column_moves: Vec<&'a Cell>,
    /// The cells with payoffs, row by row.
    pub body: Vec<&'a Cell>,
    pub warnings: Vec<Diagnostic>,
}

pub fn find(sheet: &Sheet, file: FileId) -> Result<Layout<'_>> {
    let rows = &sheet.rows[..];
    let Some(last) = rows.iter().rposition(|row| has_payoffs(row)) else {
        let place = rows.last().map_or(Span::new(file, 0..0), |row| row[row.len() - 1].span);
        return Err(Diagnostic::error("this file has no row of payoffs").at(place).note(SHAPE));
    };
    let grid = Grid { labels: rows[last][0].column, columns: rows[last][1..].iter().map(|cell| cell.column).collect() };
    let first = (0..last).find(|&row| grid.starts_body(rows, row)).unwrap_or(last);
    let header = grid.header(&rows[..first], &rows[first])?;
    // Below the payoffs, a row with as many cells is a row of the table that cannot be read.
    let end = rows.iter().rposition(|row| grid.is_filled_by(row) && grid.label(row).is_some()).unwrap_or(last) + 1;
    let (table, below) = rows[first..].split_at(end - first);
    let players = grid.players(&rows[..first], table)?;
    let labels = || table.iter().filter_map(|row| grid.label(row));
    if let Some(corner) = grid.label(header).filter(|corner| !corner.text.contains('\\'))
        && labels().all(|label| looks_like_payoffs(&label.text))
    {
        let error = Diagnostic::error("the first column may hold payoffs, or moves that are numbers").at(corner.span);
        return Err(error.note(SHAPE).note(NUMBERED));
    }
    let column_moves: Vec<_> = grid.inner(header).iter().collect();
    let mut layout = Layout {
        title: rows[..first - 1].first().map_or("", |row| &row[0].text),
        players,
        row_moves: Vec::new(),
        column_moves,
        body: Vec::new(),
        warnings: Vec::new(),
    };
    table.iter().try_for_each(|row| layout.add_row(&grid, row, sheet.delimiter))?;
    layout.warnings.extend(below.first().map(|note| {
        Diagnostic::warning("this lies below the table and has no payoffs, so it is left out").at(note[0].span)
    }));
    Ok(layout)
}

fn has_payoffs(row: &[Cell]) -> bool {
    row[1..].iter().any(|cell| looks_like_payoffs(&cell.text))
}

/// The columns of the table, as its last row shows them.
struct Grid {
    /// The one with the first player's moves.
    labels: usize,
    columns: BTreeSet<usize>,
}

impl Grid {
    fn label<'a>(&self, row: &'a [Cell]) -> Option<&'a Cell> {
        row.iter().find(|cell| cell.column == self.labels)
    }

    /// The cells to the right of a row's label.
    fn inner<'a>(&self, row: &'a [Cell]) -> &'a [Cell] {
        &row[row.partition_point(|cell| cell.column <= self.labels)..]
    }

    fn is_filled_by(&self, row: &[Cell]) -> bool {
        row.iter().filter(|cell| self.columns.contains(&cell.column)).count() == self.columns.len()
    }

    /// Moves may be numbers, and so may parts of a title, so payoffs alone do not make the first row of the body.
    fn starts_body(&self, rows: &[Vec<Cell>], index: usize) -> bool {
        let row = &rows[index];
        let Some(label) = self.label(row).filter(|_| has_payoffs(row)) else { return false };
        let follows_header = index > 0 && self.is_filled_by(&rows[index - 1]);
        follows_header || !label.text.contains('\\') && 2 * self.inner(row).len() > self.columns.len()
    }

    /// The row with the second player's moves, which is the last one above the body.
    fn header<'a>(&self, above: &'a [Vec<Cell>], first: &[Cell]) -> Result<&'a [Cell]> {
        let Some((header, titles)) = above.split_last().filter(|(header, _)| !self.inner(header).is_empty()) else {
            let error = Diagnostic::error("no row above these payoffs names the second player's moves");
            return Err(error.at(first[0].span).note(SHAPE).note(NUMBERED));
        };
        let moves = self.inner(header);
        let has_header = titles.last().is_some_and(|row| self.is_filled_by(row) && self.columns.len() > 1);
        let has_pairs = moves.iter().all(|cell| looks_like_pair(&cell.text));
        if self.label(header).is_none() && (has_pairs || has_header && looks_like_payoffs(&moves[0].text)) {
            return Err(no_move(&moves[0]));
        }
        Ok(header)
    }

    /// Their names stand in the corner, as `alice \ bob`, or as in a textbook: beside the rows and above the columns.
    fn players<'a>(&self, above: &'a [Vec<Cell>], table: &'a [Vec<Cell>]) -> Result<[&'a str; 2]> {
        let corner = self.label(&above[above.len() - 1]);
        let mut beside = table.iter().flatten().filter(|cell| cell.column < self.labels);
        match (beside.next(), beside.next(), corner) {
            (None, _, corner) => {
                let names = corner.and_then(|corner| corner.text.split_once('\\'));
                Ok(names.map_or(["row", "column"], |(first, second)| [first.trim(), second.trim()]))
            }
            (Some(first), None, None) => {
                let over = above.iter().nth_back(1).filter(|row| row.len() == 1 && row[0].column > self.labels);
                Ok([&first.text, over.map_or("column", |row| &row[0].text)])
            }
            _ => Err(no_move(&table[table.len() - 1][0])),
        }
    }
}

fn no_move(first_payoff: &Cell) -> Diagnostic {
    Diagnostic::error("this row has no move in its first column").at(first_payoff.span).note(SHAPE)
}

impl<'a> Layout<'a> {
    fn add_row(&mut self, grid: &Grid, row: &'a [Cell], delimiter: u8) -> Result<()> {
        let label = grid.label(row).ok_or_else(|| no_move(&row[0]))?;
        let (cells, heads) = (grid.inner(row), &self.column_moves);
        let is_headed = |cell: &&Cell| heads.binary_search_by_key(&cell.column, |head| head.column).is_ok();
        if let Some(stray) = cells.iter().find(|cell| !is_headed(cell)) {
            let error = Diagnostic::error("this cell has no move above it").at(stray.span);
            let error = error.label(heads[0].span.to(heads[heads.len() - 1].span), "the moves are these");
            return Err(if delimiter == b',' { error.note(QUOTES) } else { error });
        }
        let is_lacking = |(place, head): &(usize, &&Cell)| cells.get(*place).is_none_or(|it| it.column != head.column);
        if let Some((_, head)) = heads.iter().enumerate().find(is_lacking) {
            let message = format!("`{:.40}` has no payoffs against `{:.40}`", label.text, head.text);
            return Err(Diagnostic::error(message).at(label.span));
        }
        if ["total", "sum"].iter().any(|word| label.text.eq_ignore_ascii_case(word)) {
            let warning = Diagnostic::warning(format!("`{}` is read as a move", label.text)).at(label.span);
            self.warnings.push(warning.note("if it only adds up the rows above it, remove it"));
        }
        self.row_moves.push(label);
        self.body.extend(cells);
        Ok(())
    }
}
