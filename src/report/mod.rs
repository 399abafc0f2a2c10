//! The answer to a question. Here, and nowhere else, results become text for people or JSON.

pub(crate) mod board;
pub(crate) mod equilibria;
pub(crate) mod text;
mod value;

use std::fmt;

pub use value::Value;

use crate::Diagnostic;

/// An answer, as named and typed fields. It displays as the `ludex` command prints it.
///
/// The fields are those that the command gives under `--json`. Later releases may add more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    fields: Vec<(String, Value)>,
    /// For people: some lines, and then a table of two columns.
    text: String,
    rows: Vec<(&'static str, String)>,
}

impl Report {
    /// One field, such as `value`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// Every field, with its name.
    pub fn fields(&self) -> &[(String, Value)] {
        &self.fields
    }

    /// The fields as one JSON object, on one line.
    pub fn to_json(&self) -> String {
        value::Object(&self.fields).to_string()
    }

    /// Adds a field, which the text for people does not show.
    pub fn field(mut self, name: &str, value: impl Into<Value>) -> Report {
        self.fields.push((name.to_owned(), value.into()));
        self
    }

    /// Adds text for people that has its own line ends.
    pub fn verbatim(mut self, text: &str) -> Report {
        self.text += text;
        self
    }

    /// Adds a line for people. It comes before the table.
    pub(crate) fn line(self, text: impl fmt::Display) -> Report {
        self.verbatim(&format!("{text}\n"))
    }

    /// Adds a row to the table for people.
    pub(crate) fn row(mut self, label: &'static str, value: impl fmt::Display) -> Report {
        self.rows.push((label, value.to_string()));
        self
    }

    /// Adds a value as both a field and a row.
    pub(crate) fn both(self, name: &'static str, value: impl Into<Value>) -> Report {
        let value = value.into();
        self.row(name, &value).field(name, value)
    }
}

/// A failure as its one field, `error`.
impl From<&Diagnostic> for Report {
    fn from(cause: &Diagnostic) -> Report {
        let place = cause.location().map(|location| location.line_and_column());
        let error = Value::record([
            ("message", cause.message().into()),
            ("file", cause.location().map(|location| location.file()).into()),
            ("line", place.map(|(line, _)| line).into()),
            ("column", place.map(|(_, column)| column).into()),
            ("notes", cause.notes().to_vec().into()),
        ]);
        Report::default().field("error", error)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        out.write_str(&self.text)?;
        self.rows.iter().try_for_each(|(label, value)| writeln!(out, "{label:width$}  {value}"))
    }
}
