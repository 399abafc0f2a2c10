//! Aligns the columns of matrices, and of lists that are written as rows of equal length.

use std::ops::Range;

use ludex_grammar::ast::Operator;
use ludex_grammar::token::{Kind, Literal};

use crate::WIDTH;
use crate::frames::{Frame, FrameKind};
use crate::words::{Word, WordRole, width};

/// The words of a line, and of each of its cells.
struct TableRow {
    line: Range<usize>,
    cells: Vec<Range<usize>>,
}

pub(crate) fn align(words: &mut [Word], frames: &[Frame]) {
    for frame in frames.iter().filter(|frame| matches!(frame.kind, FrameKind::Braces | FrameKind::List)) {
        let first = &words[frame.first + 1];
        let is_matrix = first.role == WordRole::Row;
        if (is_matrix || frame.kind == FrameKind::List)
            && first.starts_line()
            && words[frame.last].starts_line()
            && let Some(rows) = rows(words, frames, frame, is_matrix)
        {
            pad(words, &rows, is_matrix);
        }
    }
}

/// The lines inside a bracket, if each is a whole row and all have as many cells.
fn rows(words: &[Word], frames: &[Frame], frame: &Frame, is_matrix: bool) -> Option<Vec<TableRow>> {
    let starts_row = |index: usize| match is_matrix {
        true => words[index].role == WordRole::Row,
        false => {
            index == frame.first + 1
                || words[index - 1].kind == Kind::Comma && frames[words[index].frame].first == frame.first
        }
    };
    let mut starts = Vec::new();
    for index in (frame.first + 1..frame.last).filter(|index| words[*index].starts_line()) {
        starts.push(starts_row(index).then_some(index)?);
    }
    starts.push(frame.last);
    let rows: Vec<_> = starts.windows(2).map(|pair| row(words, pair[0]..pair[1])).collect();
    let count = rows.first()?.cells.len();
    (count > 1 && rows.iter().all(|row| row.cells.len() == count)).then_some(rows)
}

/// A line that holds just one list or tuple has the cells of that.
fn row(words: &[Word], line: Range<usize>) -> TableRow {
    let (first, end) = (&words[line.start], line.end - usize::from(words[line.end - 1].kind == Kind::Comma));
    let is_bracketed = matches!(first.kind, Kind::Open(_)) && first.partner + 1 == end;
    let (mut start, end) = if is_bracketed { (line.start + 1, end - 1) } else { (line.start, end) };
    let depth = words[start].depth;
    let mut cells = Vec::new();
    for (index, word) in words.iter().enumerate().take(end).skip(start) {
        let ends_name = first.role == WordRole::Row && index == line.start + 1;
        if ends_name || word.kind == Kind::Comma && word.depth == depth {
            cells.push(std::mem::replace(&mut start, index + 1)..index);
        }
    }
    cells.extend((start < end).then_some(start..end));
    TableRow { line, cells }
}

/// Columns of numbers are flush right, and others flush left. A list that would grow too wide is left alone.
fn pad(words: &mut [Word], rows: &[TableRow], is_matrix: bool) {
    let is_numeral = |word: &Word| {
        matches!(word.kind, Kind::Literal(Literal::Number) | Kind::Operator(Operator::Subtract | Operator::Divide))
    };
    let mut padding: Vec<Vec<(usize, usize)>> = vec![Vec::new(); rows.len()];
    for column in 0..rows[0].cells.len() {
        let cells = || rows.iter().map(|row| row.cells[column].clone());
        let widest = cells().map(|cell| width(words, cell)).max().unwrap_or(0);
        let is_numeric = cells().all(|cell| words[cell].iter().all(is_numeral));
        for (row, padding) in rows.iter().zip(&mut padding) {
            let padded = row.cells.get(column + usize::from(!is_numeric));
            padding.extend(padded.map(|cell| (cell.start, widest - width(words, row.cells[column].clone()))));
        }
    }
    let fits = |(row, padding): (&TableRow, &Vec<(usize, usize)>)| {
        let added: usize = padding.iter().map(|(_, spaces)| spaces).sum();
        words[row.line.start].spaces + width(words, row.line.clone()) + added <= WIDTH
    };
    if is_matrix || rows.iter().zip(&padding).all(fits) {
        padding.into_iter().flatten().for_each(|(index, spaces)| words[index].spaces += spaces);
    }
}
