//! Reads the cells of a table as pairs of payoffs, or as the first player's payoffs in a zero-sum game.
//!
//! `1,5` is a pair in one table and one and a half in another. The other cells must decide, and nothing is guessed.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, Rational};

use super::Result;
use super::cells::Cell;
use crate::numbers::parse_number;

/// What a cell is by itself.
#[derive(Clone, Copy)]
enum Shape<'a> {
    Pair(&'a str, &'a str),
    Single,
    /// Digits on both sides of its one comma.
    Either(&'a str, &'a str),
}

fn shape(text: &str) -> Shape<'_> {
    let bracketed =
        [('(', ')'), ('[', ']')].iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let inner = bracketed.unwrap_or(text);
    let spaced = inner.match_indices(',').find(|(at, _)| inner[at + 1..].starts_with(char::is_whitespace));
    let clear = inner.split_once([';', '|']).or(spaced.map(|(at, _)| (&inner[..at], &inner[at + 1..])));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    // A spreadsheet writes a small number as `1,5E-07`.
    let is_decimals = |part: &str| is_digits(part.split(['e', 'E']).next().unwrap_or(part));
    let has_thousands = inner.split_once('.').is_some_and(|(whole, _)| is_grouped(whole, ','));
    match (clear, inner.split_once(',')) {
        (Some((first, second)), _) => Shape::Pair(first.trim(), second.trim()),
        (None, None) => Shape::Single,
        (None, Some((first, second)))
            if bracketed.is_none()
                && (is_decimals(second) || has_thousands)
                && first.ends_with(|last: char| last.is_ascii_digit()) =>
        {
            if first.contains('/') {
                Shape::Pair(first, second)
            } else {
                Shape::Either(first, second)
            }
        }
        (None, Some((first, second))) => Shape::Pair(first.trim(), second.trim()),
    }
}

/// Whether a cell was probably meant as payoffs, even if it cannot be read.
pub fn looks_like_payoffs(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
        && !text.starts_with('\'')
        && !text.starts_with(char::is_alphabetic)
        && !text.contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter))
}

pub fn looks_like_pair(text: &str) -> bool {
    looks_like_payoffs(text) && matches!(shape(text), Shape::Pair(..))
}

pub fn read(cells: &[&Cell], delimiter: u8, limits: &Limits) -> Result<Vec<[Rational; 2]>> {
    let numbers = NumberReader::for_table(cells, delimiter)?;
    let pair = cells.iter().find(|cell| looks_like_pair(&cell.text));
    let single = cells.iter().find(|cell| looks_like_payoffs(&cell.text) && matches!(shape(&cell.text), Shape::Single));
    let read = |cell: &&Cell| {
        limits.check().map_err(ludex_game::Error::into_diagnostic)?;
        let both = |first, second| Ok([numbers.read(first, cell)?, numbers.read(second, cell)?]);
        let zero_sum = || numbers.read(&cell.text, cell).map(|own| [own.clone(), -own]);
        match (shape(&cell.text), pair, single) {
            (Shape::Pair(first, second), ..) => both(first, second),
            (Shape::Single, None, _) => zero_sum(),
            (Shape::Single, Some(pair), _) => zero_sum().and_then(|_| Err(mixed(cell, pair))),
            (Shape::Either(..), Some(pair), _) if numbers.has_decimal_commas => Err(mixed(cell, pair)),
            (Shape::Either(_, second), ..) if delimiter == b',' && is_padded(second) => Err(ambiguous(cell)),
            (Shape::Either(first, second), Some(_), _) => both(first, second),
            (Shape::Either(..), None, Some(_)) if delimiter != b',' && !numbers.has_points => zero_sum(),
            (Shape::Either(first, second), None, None) if delimiter == b',' && !numbers.may_all_be_grouped => {
                both(first, second)
            }
            (Shape::Either(..), None, _) => Err(ambiguous(cell)),
        }
    };
    cells.iter().map(read).collect()
}

/// Nobody writes a second payoff as `000` or `05`.
fn is_padded(digits: &str) -> bool {
    digits.len() > 1 && digits.starts_with('0')
}

fn mixed(single: &Cell, pair: &Cell) -> Diagnostic {
    let error = Diagnostic::error("this cell has one payoff, but another has two").at(single.span);
    error.label(pair.span, "two here").note("give two in every cell, or in a zero-sum game one in every cell")
}

fn ambiguous(cell: &Cell) -> Diagnostic {
    let message = format!("`{:.40}` may be two payoffs, or one number with a comma in it", cell.text);
    let advice = "write a pair with a space, as `1, 5`, and a number with a decimal point and no grouping, as `1234.5`";
    Diagnostic::error(message).at(cell.span).note(advice)
}

/// Whether the text could be thousands in groups, such as `12,500`.
fn is_grouped(text: &str, separator: char) -> bool {
    let mut groups = text.trim_start_matches(|first: char| !first.is_ascii_digit()).split(separator);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0'))
        && text.contains(separator)
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// What a whole table shows of how its numbers are written.
struct NumberReader {
    /// A point that cannot be grouping thousands.
    has_points: bool,
    /// A comma within one payoff of a pair.
    has_decimal_commas: bool,
    /// Every cell is like `12,500`.
    may_all_be_grouped: bool,
}

impl NumberReader {
    fn for_table(cells: &[&Cell], delimiter: u8) -> Result<NumberReader> {
        let mut halves = Vec::new();
        for cell in cells.iter().filter(|cell| looks_like_payoffs(&cell.text)) {
            match shape(&cell.text) {
                Shape::Pair(first, second) | Shape::Either(first, second) => {
                    halves.extend([(first, *cell), (second, *cell)])
                }
                Shape::Single => halves.push((&cell.text, *cell)),
            }
        }
        let has_points = halves.iter().any(|(half, _)| half.contains('.') && !is_grouped(half, '.'));
        // Where a spreadsheet puts semicolons between cells, it puts points between thousands.
        let may_be_grouped = |half: &str| match half.split_once(',') {
            None => delimiter == b';' && !has_points && is_grouped(half, '.'),
            Some((whole, _)) => delimiter != b';' && is_grouped(half, ',') || whole.contains('.'),
        };
        let whole_cells = cells.iter().filter(|cell| delimiter == b'\t' && is_grouped(&cell.text, ','));
        let doubtful = halves.iter().copied().find(|(half, _)| may_be_grouped(half));
        if let Some((text, cell)) = doubtful.or_else(|| whole_cells.map(|cell| (&*cell.text, *cell)).next()) {
            let error = Diagnostic::error(format!("`{text:.40}` may have decimals, or its thousands in groups"));
            return Err(error.at(cell.span).note("write it without grouping, or with one more 0 after its decimals"));
        }
        Ok(NumberReader {
            has_points,
            has_decimal_commas: halves.iter().any(|(half, _)| half.contains(',')),
            may_all_be_grouped: cells
                .iter()
                .all(|cell| is_grouped(cell.text.split('.').next().unwrap_or_default(), ',')),
        })
    }

    fn read(&self, text: &str, cell: &Cell) -> Result<Rational> {
        let why = |cause: Option<Diagnostic>| cause.unwrap_or_else(|| unreadable(&cell.text)).at(cell.span);
        if self.has_points && text.contains(',') {
            return Err(why(None));
        }
        let number = parse_number(&text.replacen(',', ".", 1)).map_err(why)?;
        let is_whole = text.contains('/') && number.denominator().is_one();
        if is_whole && text == cell.text {
            let error = Diagnostic::error(format!("`{text:.40}` may be two payoffs, or one fraction")).at(cell.span);
            return Err(error.note("write a pair with a comma, as `3, 1`"));
        }
        Ok(number)
    }
}

fn unreadable(text: &str) -> Diagnostic {
    let error = Diagnostic::error(format!("expected payoffs such as `3, 1`, or one number, but found `{text:.40}`"));
    let marks = |mark: char| text.matches(mark).count();
    match text {
        _ if text.contains(['\n', '\r']) => error.note("the cell runs over lines, so a quote may be left open"),
        _ if text.starts_with(['=', '#']) => error.note("this is a formula or its error; save the values alone"),
        _ if text.contains(['%', '$', '€', '£', '¥']) => error.note("save the numbers without a unit"),
        _ if text.contains(['"', '“', '”']) => error.note("a quote must be straight, and come first in its cell"),
        _ if marks('/') > 1 && marks(',') == 0
            || text.split('-').skip(1).any(|part| part.starts_with(char::is_alphabetic)) =>
        {
            error.note("a spreadsheet may have made a date of it; give the cells the format of text")
        }
        _ if marks(',') > 1 => error.note("a table has two players, and a number has no commas between its thousands"),
        _ => error,
    }
}
