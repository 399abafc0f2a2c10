//! Cuts a CSV file into cells, at whichever delimiter it was saved with.

use ludex_diagnostic::{Diagnostic, FileId, Span};
use ludex_game::Limits;

use super::Result;
use super::payoffs::looks_like_payoffs;
use crate::pasted::is_blank;

/// Of two that fit a file equally well, the later is taken. A comma is first, since payoffs hold commas too.
const DELIMITERS: [u8; 4] = *b",|;\t";

/// So many rows decide which delimiter a file has.
const SAMPLE: usize = 50;

/// A cell that is not empty.
pub struct Cell {
    pub column: usize,
    /// Without blanks at its ends.
    pub text: String,
    pub span: Span,
}

pub struct Sheet {
    pub delimiter: u8,
    /// The rows that are not empty.
    pub rows: Vec<Vec<Cell>>,
}

pub fn split(text: &str, file: FileId, limits: &Limits) -> Result<Sheet> {
    let fit = |delimiter: &u8| {
        // At the wrong delimiter, the right one is left inside a row's first cell, as in `up;3`.
        let is_cut_well = |row: &Vec<Cell>| row[row.len() - 1].column > 0 && !row[0].text.contains([';', '\t']);
        let wide = rows(text, file, *delimiter).take(SAMPLE).flatten().filter(is_cut_well);
        wide.map(|row| 1 + row.iter().filter(|cell| looks_like_payoffs(&cell.text)).count().min(2)).sum::<usize>()
    };
    let candidates = DELIMITERS.into_iter().filter(|delimiter| text.as_bytes().contains(delimiter));
    let delimiter = candidates.max_by_key(fit).unwrap_or(b',');
    let polled = |row| limits.check().map_err(ludex_game::Error::into_diagnostic).and(row);
    Ok(Sheet { delimiter, rows: rows(text, file, delimiter).map(polled).collect::<Result<_>>()? })
}

fn rows(text: &str, file: FileId, delimiter: u8) -> impl Iterator<Item = Result<Vec<Cell>>> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let all = std::iter::from_fn(move || {
        let start = text.floor_char_boundary(reader.position().byte() as usize);
        match reader.read_record(&mut record) {
            Ok(false) => None,
            Ok(true) => {
                let end = text.ceil_char_boundary(reader.position().byte() as usize);
                Some(Ok(placed(&record, text, Span::new(file, start..end))))
            }
            Err(error) => Some(Err(Diagnostic::error(error.to_string()).at(Span::new(file, start..start)))),
        }
    });
    all.filter(|row| !row.as_ref().is_ok_and(Vec::is_empty))
}

/// The `csv` crate gives the place of a whole row, so each cell is looked for there, up to any quote within it.
fn placed(record: &csv::StringRecord, text: &str, row: Span) -> Vec<Cell> {
    let (mut cursor, end) = (row.start as usize, row.end as usize);
    let filled = record.iter().map(|cell| cell.trim_matches(is_blank)).enumerate().filter(|(_, cell)| !cell.is_empty());
    let cell = |(column, cell): (usize, &str)| {
        let sought = cell.split('"').find(|part| !part.is_empty()).unwrap_or("\"");
        let found = text[cursor..end].find(sought).map(|at| cursor + at..cursor + at + sought.len());
        let bytes = found.unwrap_or(cursor..cursor);
        cursor = bytes.end;
        Cell { column, text: cell.to_owned(), span: Span::new(row.file, bytes) }
    };
    filled.map(cell).collect()
}
