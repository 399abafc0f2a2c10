//! Internal to Ludex: places in source text, and the messages that point at them.

#![forbid(unsafe_code)]

use std::ops::Range;

/// How long a written number may be, in any format. Reading one takes quadratic time, and cannot be interrupted.
pub const MAX_DIGITS: usize = 400_000;

/// One source text among those that a session has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The place of something that stands in no source, such as a rule that the language supplies.
    pub const NOWHERE: Span = Span { file: FileId(u32::MAX), start: 0, end: 0 };

    /// Readers refuse texts of 4 GiB and more, so offsets fit in 32 bits.
    pub fn new(file: FileId, bytes: Range<usize>) -> Span {
        Span { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    /// From the end of an earlier span to the end of this one.
    pub fn after(self, earlier: Span) -> Span {
        Span { start: earlier.end, ..self }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What sort of trouble a diagnostic reports, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The program probably means something else, but goes on.
    Warning,
    /// An `assert` failed.
    Refuted,
    /// Bad input, or a rule that failed during play.
    Error,
    /// A limit of memory, time or size was reached.
    Limit,
    /// The symbolic engine does not do this. Another may be tried, and if none is, the user sees an error.
    Declined,
    /// The user asked to stop.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A message for the user. Its first label is the place of the cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub kind: Kind,
    pub message: String,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(kind: Kind, message: impl Into<String>) -> Diagnostic {
        Diagnostic { kind, message: message.into(), labels: Vec::new(), notes: Vec::new() }
    }

    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Kind::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Kind::Warning, message)
    }

    pub fn limit(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Kind::Limit, message)
    }

    pub fn too_many_digits() -> Diagnostic {
        Diagnostic::limit(format!("this number has more than the limit of {MAX_DIGITS} digits"))
    }

    /// Marks a place without words of its own.
    pub fn at(self, span: Span) -> Diagnostic {
        self.label(span, "")
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        if span != Span::NOWHERE {
            self.labels.push(Label { span, text: text.into() });
        }
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Diagnostic {
        self.notes.push(text.into());
        self
    }

    /// Adds the candidate that `name` was most likely meant to be, if one is close.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        let meant = near_miss(name, candidates);
        let disguises = [Some(name), meant].into_iter().flatten().filter_map(disguise);
        meant.map(|meant| format!("did you mean `{meant}`?")).into_iter().chain(disguises).fold(self, Diagnostic::note)
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

/// Points out a character that only looks like a plain letter, as in text from a PDF or from another keyboard layout.
fn disguise(name: &str) -> Option<String> {
    let has_latin = name.contains(|letter: char| letter.is_ascii_alphabetic());
    name.chars().find_map(|letter| {
        let kind = match letter {
            '\u{FB00}'..='\u{FB06}' => "a ligature",
            '\u{300}'..='\u{36F}' => "an accent that is a character of its own",
            '\u{1D400}'..='\u{1D7FF}' | 'ℎ' => "a mathematical letter",
            '\u{FF10}'..='\u{FF5A}' => "a full-width letter",
            '\u{200C}' | '\u{200D}' => "an invisible joiner",
            '\u{400}'..='\u{4FF}' if has_latin => "a Cyrillic letter",
            _ => return None,
        };
        Some(format!("`{name}` holds {kind} (U+{:04X}); type the name afresh", u32::from(letter)))
    })
}

/// The closest candidate within a third of the name's length in edits, ignoring case except to break a tie.
pub fn near_miss<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowered = name.to_lowercase();
    let length = name.chars().count();
    // Comparing takes quadratic time, and nobody mistypes a name of this length.
    if length > 200 {
        return None;
    }
    let allowed = length.div_ceil(3).min(length.saturating_sub(1));
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, candidate)| (*distance, strsim::osa_distance(name, candidate), *candidate))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::near_miss;
    use pretty_assertions::assert_eq;

    #[test]
    fn near_misses_are_close_and_others_are_not_offered() {
        assert_eq!(near_miss("totl", ["title", "total", "n"]), Some("total"));
        assert_eq!(near_miss("upp", ["down", "up"]), Some("up"));
        assert_eq!(near_miss("nim", ["Nim", "min"]), Some("Nim"));
        assert_eq!(near_miss("conis", ["Coins", "coins"]), Some("coins"));
        assert_eq!(near_miss("x", ["y", "z"]), None);
        assert_eq!(near_miss("board", ["players"]), None);
    }
}
