//! CSV files: reads a table of payoffs for two players, and writes rows that a spreadsheet can safely open.
//!
//! `cells` cuts the text up, `layout` finds the table among titles and notes, and `payoffs` reads its numbers.

mod cells;
mod layout;
mod payoffs;

use std::borrow::Cow;

use ludex_diagnostic::{Diagnostic, FileId};
use ludex_game::{Limits, TableBuilder, write_name};
use rustc_hash::FxHashMap;

use self::cells::Cell;
use self::layout::Layout;
use crate::Imported;
use crate::names::{distinct_names, on_one_line};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Reads a matrix game. The first player picks a row. The text must be short enough for a span.
pub fn read(text: &str, file: FileId, limits: &Limits) -> Result<Imported> {
    let sheet = cells::split(text, file, limits)?;
    let Layout { title, players, row_moves, column_moves, body, warnings } = layout::find(&sheet, file)?;
    let pairs = payoffs::read(&body, sheet.delimiter, limits)?;
    let players = distinct_names(&players.map(|name| unguarded(name).to_owned()), "Player ");
    let mut builder = TableBuilder::new(players.iter().map(|name| write_name(name).into_owned()).collect());
    let root = builder.node();
    let mut moves = Vec::new();
    for labels in [row_moves, column_moves] {
        moves.push(move_names(&labels)?.iter().map(|name| builder.label(name)).collect::<Vec<_>>());
    }
    let ends = pairs.into_iter().map(|pair| {
        let node = builder.node();
        builder.end(node, pair);
        node
    });
    let ends: Vec<_> = ends.collect();
    builder.matrix(root, moves, ends);
    Ok(Imported { title: title.to_owned(), table: builder.finish(), warnings })
}

fn move_names(labels: &[&Cell]) -> Result<Vec<String>> {
    let texts: Vec<_> = labels.iter().map(|label| on_one_line(unguarded(&label.text))).collect();
    let mut places = FxHashMap::default();
    for (text, label) in texts.iter().zip(labels) {
        if let Some(first) = places.insert(text, label.span) {
            let error = Diagnostic::error(format!("this player has two moves called `{text:.40}`"));
            return Err(error.at(label.span).label(first, "first here"));
        }
    }
    Ok(distinct_names(&texts, ""))
}

/// The text of a CSV file. Each cell must be a number, or else have been through [`as_text`].
pub fn write(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    const IN_MEMORY: &str = "nothing stops a write to memory";
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect(IN_MEMORY));
    String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect("every cell is text")
}

/// A label, with an apostrophe before it if a spreadsheet would take it for a formula, a date or another number.
pub fn as_text(label: &str) -> Cow<'_, str> {
    if needs_guard(label) { format!("'{label}").into() } else { label.into() }
}

/// The label that [`as_text`] was given.
fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|label| needs_guard(label)).unwrap_or(cell)
}

/// A label that looks guarded already is guarded again, so that it reads back whole.
fn needs_guard(label: &str) -> bool {
    let bare = label.trim_start_matches('\'').trim_start_matches(' ');
    let is_plain_number = bare.parse::<u32>().is_ok_and(|number| number.to_string() == bare);
    bare.starts_with(|first: char| "=+-@\t\r".contains(first) || first.is_ascii_digit()) && !is_plain_number
}
