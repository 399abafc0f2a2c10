//! A command's result, both for people and as JSON.

use std::fmt::Display;

use serde_json::{Map, Number, Value};
use unicode_width::UnicodeWidthStr;

#[derive(Default)]
pub struct Report {
    fields: Map<String, Value>,
    text: String,
    rows: Vec<(&'static str, String)>,
}

impl Report {
    /// Adds a field to the JSON object.
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Report {
        self.fields.insert(name.to_owned(), value.into());
        self
    }

    /// Adds text for people. It comes before the rows.
    pub fn line(mut self, text: impl Display) -> Report {
        self.text += &format!("{text}\n");
        self
    }

    /// Adds text for people that has its own line ends.
    pub fn verbatim(mut self, text: &str) -> Report {
        self.text += text;
        self
    }

    /// Adds a row to the table for people.
    pub fn row(mut self, label: &'static str, value: impl Display) -> Report {
        self.rows.push((label, value.to_string()));
        self
    }

    /// Adds a count, however large, as both a field and a row.
    pub fn count(self, name: &'static str, count: impl Display) -> Report {
        self.field(name, whole_number(&count)).row(name, count)
    }

    pub(super) fn into_json(self) -> String {
        format!("{}\n", Value::Object(self.fields))
    }

    pub(super) fn into_text(self) -> String {
        let width = self.rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        self.rows.iter().fold(self.text, |text, (label, value)| text + &format!("{label:width$}  {value}\n"))
    }
}

/// An integer of any size as a JSON number.
pub fn whole_number(integer: impl Display) -> Value {
    Value::Number(integer.to_string().parse::<Number>().expect("an integer is a JSON number"))
}

/// Such as `alice 1, bob -1`.
pub fn per_player(players: &[String], values: impl IntoIterator<Item = impl Display>) -> String {
    players.iter().zip(values).map(|(player, value)| format!("{player} {value}")).collect::<Vec<_>>().join(", ")
}

/// The moves whose probability is not 0, such as `pass 2/3, bet 1/3`, or just `pass` if that is certain.
pub fn mixture<'a>(moves: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let likely = moves.filter(|(_, probability)| *probability != "0");
    let written = likely
        .map(|(name, probability)| if probability == "1" { name.clone() } else { format!("{name} {probability}") });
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
