//! Errors and warnings, with the source text that they point at.

mod error;
mod render;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use error::{Error, Result};
use ludex_session::{Source, Sources};

/// What sort of trouble a [`Diagnostic`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// The program probably means something else, but goes on.
    Warning,
    /// An `assert` failed, or a file is not formatted.
    Refuted,
    /// Bad input, or a rule that failed during play.
    Error,
    /// A limit of time, memory or size was reached.
    Limit,
    /// [`Resources::interrupt`](crate::Resources::interrupt) stopped the work.
    Interrupted,
}

/// A stretch of one source text. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    pub(crate) source: Arc<Source>,
    pub(crate) bytes: Range<usize>,
}

impl Location {
    /// The name that messages give the source, such as `nim.game`, `std:nim` or `<stdin>`.
    pub fn file(&self) -> &str {
        self.source.name()
    }

    /// Where the source was read from, if it is a file.
    pub fn path(&self) -> Option<&Path> {
        self.source.path()
    }

    /// The source's name in the library, such as `nim`, if it is a module of that.
    pub fn module(&self) -> Option<&str> {
        self.source.module()
    }

    /// The whole text of the source.
    pub fn source(&self) -> &str {
        self.source.text()
    }

    /// Where the stretch lies in [`Location::source`].
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The line and the character at which it starts, counted from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        self.source.line_and_column(self.bytes.start)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.line_and_column();
        write!(out, "{}:{line}:{column}", self.file())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// One error or warning. It displays as `file:line:column: cause`, with a line for each note.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    kind: Kind,
    message: String,
    /// The first is the place of the cause.
    pub(crate) labels: Vec<(Location, String)>,
    notes: Vec<String>,
}

impl Diagnostic {
    /// A message of a front end's own, which points at no source.
    pub fn new(kind: Kind, message: impl Into<String>) -> Diagnostic {
        Diagnostic { kind, message: message.into(), labels: Vec::new(), notes: Vec::new() }
    }

    /// Adds a line of advice.
    pub fn with_note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// Looks up the texts that an inner crate's diagnostic points into.
    pub(crate) fn resolve(inner: &ludex_diagnostic::Diagnostic, sources: &Sources) -> Diagnostic {
        let kind = match inner.kind {
            ludex_diagnostic::Kind::Warning => Kind::Warning,
            ludex_diagnostic::Kind::Refuted => Kind::Refuted,
            ludex_diagnostic::Kind::Error | ludex_diagnostic::Kind::Declined => Kind::Error,
            ludex_diagnostic::Kind::Limit => Kind::Limit,
            ludex_diagnostic::Kind::Interrupted => Kind::Interrupted,
        };
        let labels = inner.labels.iter().filter_map(|label| {
            Some((Location { source: sources.get(label.span.file)?, bytes: label.span.bytes() }, label.text.clone()))
        });
        Diagnostic { kind, message: inner.message.clone(), labels: labels.collect(), notes: inner.notes.clone() }
    }

    /// What sort of trouble this is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The cause, without its place or notes.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place of the cause, if it lies in a source.
    pub fn location(&self) -> Option<&Location> {
        self.labels.first().map(|(location, _)| location)
    }

    /// Advice, and the play that led to the trouble.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The message as the `ludex` command prints it, with the lines of source underlined, and ANSI colours if wanted.
    pub fn render(&self, colour: bool) -> String {
        render::render(self, colour)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location().map_or(Ok(()), |location| write!(out, "{location}: "))?;
        write!(out, "{}", self.message)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  {note}"))
    }
}
