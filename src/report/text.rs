//! Lays out lists and tables for people.

use std::fmt::Display;

use ludex_game::Rational;
use ludex_session::Notation;
use unicode_width::UnicodeWidthStr;

use super::Value;

/// An answer with more lines than this is summarised, unless all of it is asked for.
pub const LONGEST_ANSWER: usize = 300;

/// A number that is not whole as text in this notation, and any other value as it is.
pub fn shown(value: Value, notation: Notation) -> Value {
    let exact = match &value {
        _ if notation == Notation::Fractions => None,
        Value::Fraction(exact) => Some(exact.0.clone()),
        Value::Decimal(float) => Rational::try_from(*float).ok(),
        _ => None,
    };
    exact.filter(|exact| !exact.denominator().is_one()).map_or(value, |exact| notation.number(&exact).into())
}

/// Such as `alice 1, bob -1`.
pub fn per_player(players: &[String], values: impl IntoIterator<Item = impl Display>) -> String {
    players.iter().zip(values).map(|(player, value)| format!("{player} {value}")).collect::<Vec<_>>().join(", ")
}

/// The moves whose probability is not 0, such as `pass 2/3, bet 1/3`, or just `pass` if that is certain.
pub fn mixture<'a>(moves: impl Iterator<Item = (&'a String, &'a Value)>, notation: Notation) -> String {
    let equals = |probability: &Value, whole: u8| match probability {
        Value::Fraction(exact) => exact.0 == whole.into(),
        other => *other == Value::Decimal(whole.into()),
    };
    let likely = moves.filter(|(_, probability)| !equals(probability, 0));
    let written = likely.map(|(name, probability)| {
        if equals(probability, 1) { name.clone() } else { format!("{name} {}", shown(probability.clone(), notation)) }
    });
    written.collect::<Vec<_>>().join(", ")
}

/// Lines whose cells are aligned.
pub fn columns(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    rows.iter()
        .flat_map(|row| row.iter().enumerate())
        .for_each(|(column, cell)| widths[column] = cell.width().max(widths[column]));
    let pad = |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width + 2 - cell.width()));
    rows.iter().map(|row| format!("{}\n", row.iter().zip(&widths).map(pad).collect::<String>().trim_end())).collect()
}
