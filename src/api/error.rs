//! The one error type of the interface.

use std::fmt;

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_session::{Failure, Sources};

/// Why a call failed. It displays as `file:line:column: cause`, with a line for each note and each further error.
#[derive(Clone, Debug)]
pub struct Error {
    text: String,
    is_limit: bool,
}

impl Error {
    pub(crate) fn new(failure: &Failure, sources: &Sources) -> Error {
        let lines: Vec<_> = failure.diagnostics().iter().map(|diagnostic| write(diagnostic, sources)).collect();
        Error { text: lines.join("\n"), is_limit: failure.cause().kind == Kind::Limit }
    }

    /// The caller has asked for something that makes no sense.
    pub(crate) fn misuse(text: impl Into<String>) -> Error {
        Error { text: text.into(), is_limit: false }
    }

    /// Whether a limit of time, memory or size was reached, as opposed to the input being wrong.
    pub fn is_limit(&self) -> bool {
        self.is_limit
    }
}

pub(crate) fn write(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = diagnostic.span().and_then(|span| sources.locate(span));
    let cause = place.map_or_else(String::new, |place| format!("{place}: ")) + &diagnostic.message;
    diagnostic.notes.iter().fold(cause, |text, note| format!("{text}\n  {note}"))
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
