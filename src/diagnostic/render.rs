//! Draws diagnostics with codespan, which sees only clipped excerpts: a generated file may be one huge line.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Error, Files, Location};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{Config, emit_to_write_style};
use ludex_session::Source;

use super::{Diagnostic, Kind};

/// How many bytes of a line are shown whole, and how many on each side of the labels of a longer one.
const WIDTH: usize = 160;
const MARGIN: usize = 50;
const ELLIPSIS: &str = "…";

pub fn render(diagnostic: &Diagnostic, colour: bool) -> String {
    let mut buffer = if colour { Buffer::ansi() } else { Buffer::no_color() };
    let mut excerpts = Excerpts::default();
    let labels = diagnostic.labels.iter().enumerate().map(|(index, (location, text))| {
        let style = if index == 0 { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
        let (file, range) = excerpts.add(&location.source, &location.bytes);
        codespan::Label::new(style, file, range).with_message(text)
    });
    let severity =
        if diagnostic.kind == Kind::Warning { codespan::Severity::Warning } else { codespan::Severity::Error };
    let drawn = codespan::Diagnostic::new(severity)
        .with_message(&diagnostic.message)
        .with_labels(labels.collect())
        .with_notes(diagnostic.notes.clone());
    let config = Config { tab_width: 2, ..Config::default() };
    match emit_to_write_style(&mut buffer, &config, &excerpts, &drawn) {
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => format!("error: {}\n", diagnostic.message),
    }
}

#[derive(Default)]
struct Excerpts(Vec<Excerpt>);

/// One line of a source, or a stretch of a long one. Codespan takes each for a file.
struct Excerpt {
    source: Arc<Source>,
    bytes: Range<usize>,
    /// With an ellipsis at each end that was cut.
    text: String,
    /// The length of the ellipsis at the start.
    lead: usize,
}

impl Excerpts {
    /// Returns the excerpt that shows the label, and the label's place there. Only its first line is marked.
    fn add(&mut self, source: &Arc<Source>, label: &Range<usize>) -> (usize, Range<usize>) {
        let start = label.start.min(source.text().len());
        let line = source.line_range(source.line_index(start));
        let end = label.end.min(line.end).min(source.text().floor_char_boundary(start + WIDTH)).max(start);
        let is_shown = |excerpt: &Excerpt| {
            Arc::ptr_eq(&excerpt.source, source) && excerpt.bytes.start <= start && end <= excerpt.bytes.end
        };
        let index = self.0.iter().position(is_shown).unwrap_or_else(|| {
            self.0.push(Excerpt::around(source.clone(), start..end, line));
            self.0.len() - 1
        });
        let excerpt = &self.0[index];
        let offset = |byte: usize| byte - excerpt.bytes.start + excerpt.lead;
        (index, offset(start)..offset(end))
    }
}

impl Excerpt {
    fn around(source: Arc<Source>, marked: Range<usize>, line: Range<usize>) -> Excerpt {
        let whole = source.text();
        let mut bytes = line.clone();
        if line.len() > WIDTH {
            bytes.start = whole.floor_char_boundary(marked.start.saturating_sub(MARGIN)).max(line.start);
            bytes.end = whole.ceil_char_boundary(marked.end + MARGIN).min(line.end);
        }
        let before = if bytes.start > line.start { ELLIPSIS } else { "" };
        let after = if bytes.end < line.end { ELLIPSIS } else { "" };
        // A control character would act on the terminal. Its stand-in must be as long, to keep the offsets.
        let shown = whole[bytes.clone()].chars().map(|character| match character {
            '\0'..='\x08' | '\n'..='\x1F' | '\x7F' => '?',
            '\u{80}'..='\u{9F}' => '¿',
            _ => character,
        });
        let text = before.chars().chain(shown).chain(after.chars()).collect();
        Excerpt { source, bytes, text, lead: before.len() }
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, excerpt: usize) -> Result<&'a str, Error> {
        Ok(self.0[excerpt].source.name())
    }

    fn source(&'a self, excerpt: usize) -> Result<&'a str, Error> {
        Ok(&self.0[excerpt].text)
    }

    fn line_index(&'a self, _excerpt: usize, _byte: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, excerpt: usize, _line: usize) -> Result<usize, Error> {
        Ok(self.location(excerpt, 0)?.line_number)
    }

    fn location(&'a self, excerpt: usize, byte: usize) -> Result<Location, Error> {
        let Excerpt { source, bytes, lead, .. } = &self.0[excerpt];
        let (line_number, column_number) = source.line_and_column(bytes.start + byte.saturating_sub(*lead));
        Ok(Location { line_number, column_number })
    }

    fn line_range(&'a self, excerpt: usize, _line: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.0[excerpt].text.len())
    }
}
