//! The one error type of the interface.

use std::fmt;

use ludex_session::{Failure, Sources};

use super::{Diagnostic, Kind};
use crate::Report;

/// The result of a call that may fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. It displays as `file:line:column: cause`, with a line for each note and each further error.
#[derive(Clone, Debug)]
pub struct Error(Vec<Diagnostic>, Option<Box<Report>>);

impl Error {
    pub(crate) fn resolve(failure: impl Into<Failure>, sources: &Sources) -> Error {
        Error(failure.into().diagnostics().iter().map(|inner| Diagnostic::resolve(inner, sources)).collect(), None)
    }

    /// For a failure that points at no source.
    pub(crate) fn unplaced(failure: impl Into<Failure>) -> Error {
        Error::resolve(failure, &Sources::default())
    }

    /// The caller has asked for something that makes no sense.
    pub(crate) fn misuse(message: impl Into<String>) -> Error {
        Diagnostic::new(Kind::Error, message).into()
    }

    pub(crate) fn require_player(player: usize, players: usize) -> Result<()> {
        let error = || Error::misuse(format!("there is no player {player}: the game has {players}, counting from 0"));
        (player < players).then_some(()).ok_or_else(error)
    }

    /// Whether a limit of time, memory or size was reached, as opposed to the input being wrong.
    pub fn is_limit(&self) -> bool {
        self.first().kind() == Kind::Limit
    }

    pub(crate) fn with_partial(self, report: Report) -> Error {
        Error(self.0, Some(Box::new(report)))
    }

    /// Says for which of many cases the call failed. What was found of that one case is no part of the whole answer.
    pub(crate) fn in_case(self, case: String) -> Error {
        Error(self.0.into_iter().map(|diagnostic| diagnostic.with_note(&case)).collect(), None)
    }

    /// What had been found when a limit was reached or a sweep failed, if the question can give part of its answer.
    pub fn partial(&self) -> Option<&Report> {
        self.1.as_deref()
    }

    /// The first of [`Error::diagnostics`], which stands for them all.
    pub fn first(&self) -> &Diagnostic {
        &self.0[0]
    }

    /// One or more messages, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error(vec![diagnostic], None)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
