//! Source text: where it comes from, how it is decoded, and where a span lies in it.

pub(crate) mod encoding;
pub(crate) mod lines;
pub(crate) mod origin;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::{FileId, Span};
use parking_lot::RwLock;

/// A handle on the texts. Its clones share them, so whoever shows diagnostics can keep one.
#[derive(Clone, Default)]
pub struct Sources(Arc<RwLock<Vec<Arc<Source>>>>);

pub struct Source {
    name: String,
    text: String,
    /// Where it was read from, if that was a file.
    path: Option<PathBuf>,
    /// The lines that came before it, in a stream that is run a piece at a time.
    lines_before: usize,
    line_starts: OnceLock<Vec<usize>>,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Sources {
    pub(crate) fn add(&self, source: Source) -> (FileId, Arc<Source>) {
        let source = Arc::new(source);
        let mut sources = self.0.write();
        sources.push(source.clone());
        (FileId(sources.len() as u32 - 1), source)
    }

    pub fn get(&self, file: FileId) -> Option<Arc<Source>> {
        self.0.read().get(file.0 as usize).cloned()
    }

    pub fn locate(&self, span: Span) -> Option<Location> {
        let source = self.get(span.file)?;
        let (line, column) = source.line_and_column(span.bytes().start);
        Some(Location { file: source.name.clone(), line, column })
    }

    /// The text of a span on one line, unless it is the library's, which the user has not written.
    pub(crate) fn quote(&self, span: Span) -> Option<String> {
        self.quotation(span).filter(|quotation| !quotation.is_library).map(|quotation| quotation.text)
    }

    pub(crate) fn quotation(&self, span: Span) -> Option<ludex_logic::Quotation> {
        let source = self.get(span.file)?;
        let text = source.text.get(span.bytes())?.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(ludex_logic::Quotation {
            text,
            is_library: source.name.starts_with(crate::sources::origin::LIBRARY_PREFIX),
        })
    }
}

impl Source {
    pub fn new(name: String, text: String, path: Option<PathBuf>) -> Source {
        Source { name, text, path, lines_before: 0, line_starts: OnceLock::new() }
    }

    pub(crate) fn after_lines(self, lines_before: usize) -> Source {
        Source { lines_before, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its name in the library, if it is a module of that.
    pub fn module(&self) -> Option<&str> {
        self.name.strip_prefix(crate::sources::origin::LIBRARY_PREFIX).filter(|_| self.path.is_none())
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices(['\n', '\r']).filter(|(at, _)| !self.text[*at..].starts_with("\r\n"));
            [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
        })
    }

    /// The line that holds a byte, from 0.
    pub fn line_index(&self, byte: usize) -> usize {
        self.line_starts().partition_point(|start| *start <= byte) - 1
    }

    /// A line's bytes, without its ending.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let with_ending = &self.text[starts[line]..starts.get(line + 1).copied().unwrap_or(self.text.len())];
        starts[line]..starts[line] + with_ending.trim_end_matches(['\n', '\r']).len()
    }

    pub fn line_and_column(&self, byte: usize) -> (usize, usize) {
        let byte = self.text.floor_char_boundary(byte);
        let line = self.line_index(byte);
        (self.lines_before + line + 1, self.text[self.line_starts()[line]..byte].chars().count() + 1)
    }
}
