//! PGSolver files: parity games.

mod game;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::ops::Range;

use ludex_diagnostic::{Diagnostic, FileId, Span};
use ludex_game::Limits;
use ludex_game::formula::{Parity, ParityGame, Vertex};

pub use self::game::Arena;
use crate::pasted::{CURLY_QUOTES, curly_label, is_blank};

/// A parity game with what its file calls the vertices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParityFile {
    pub game: ParityGame,
    /// Each vertex's number in the file. They ascend, and may have gaps.
    pub numbers: Vec<u64>,
    /// The vertices that have a label, in order.
    pub labels: Vec<(Vertex, String)>,
    pub start: Option<Vertex>,
}

/// Whether the text starts as a PGSolver file does, and as no Ludex source can.
pub fn recognises(text: &str) -> bool {
    let mut scanner = ParityScanner::new(text, FileId(0));
    if scanner.word("parity") || scanner.word("start") {
        return scanner.peek().is_some_and(|next| next.is_ascii_digit());
    }
    scanner.number("").is_ok() && scanner.number("").is_ok()
}

/// The game, and any warnings. The text must be short enough for a span.
pub fn read(text: &str, file: FileId, limits: &Limits) -> Result<(ParityFile, Vec<Diagnostic>), Diagnostic> {
    let mut scanner = ParityScanner::new(text, file);
    let size = scanner.header("parity", "the number of vertices")?;
    let start = scanner.header("start", "the number of the start vertex")?;
    let mut lines = Vec::new();
    let mut successors = Vec::new();
    while scanner.peek().is_some() || lines.is_empty() {
        limits.check().map_err(ludex_game::Error::into_diagnostic)?;
        lines.push(scanner.line(&mut successors)?);
    }
    lines.sort_by_key(|line| line.number);
    if let Some([first, second]) = lines.array_windows().find(|[first, second]| first.number == second.number) {
        let message = format!("vertex {} is described twice", first.number);
        return Err(Diagnostic::error(message)
            .at(scanner.token_at(second.at))
            .label(scanner.token_at(first.at), "first here"));
    }
    let mut read = ParityFile { numbers: lines.iter().map(|line| line.number).collect(), ..ParityFile::default() };
    let mut targets = Vec::new();
    for (vertex, line) in (0..).zip(&lines) {
        targets.clear();
        for &(number, at) in &successors[line.successors.start as usize..line.successors.end as usize] {
            targets.push(read.vertex(number).ok_or_else(|| scanner.undescribed("successor", number, at))?);
        }
        read.game.push(line.priority, line.owner, targets.iter().copied());
        read.labels.extend(line.label.map(|label| (vertex, label.replace("\\\"", "\""))));
    }
    let start = start.map(|(number, at)| read.vertex(number).ok_or_else(|| scanner.undescribed("start", number, at)));
    read.start = start.transpose()?;
    let count = lines.len() as u64;
    let largest = lines[lines.len() - 1].number;
    let warning =
        size.filter(|(size, _)| ![count, largest, largest.saturating_add(1)].contains(size)).map(|(size, at)| {
            let message =
                format!("the header says {size}, but the number of vertices is {count} and the largest is {largest}");
            Diagnostic::warning(message).at(scanner.token_at(at))
        });
    Ok((read, warning.into_iter().collect()))
}

/// The file's text. The format has no dead ends, so each becomes a loop that its owner loses. It has no escapes
/// either, so a double quote in a label becomes a single one.
pub fn write(file: &ParityFile) -> String {
    let game = &file.game;
    let number = |vertex: Vertex| file.numbers[vertex as usize];
    let mut text = format!("parity {};\n", file.numbers.last().unwrap_or(&0));
    text.extend(file.start.map(|start| format!("start {};\n", number(start))));
    let mut labels = file.labels.iter().peekable();
    for vertex in game.vertices() {
        let (priority, successors) = match game.successors(vertex) {
            [] => (game.owner(vertex).opponent() as u64, std::slice::from_ref(&vertex)),
            successors => (game.priority(vertex), successors),
        };
        _ = write!(text, "{} {priority} {}", number(vertex), game.owner(vertex) as u8);
        for (place, successor) in successors.iter().enumerate() {
            _ = write!(text, "{}{}", if place == 0 { ' ' } else { ',' }, number(*successor));
        }
        if let Some((_, label)) = labels.next_if(|(labelled, _)| *labelled == vertex) {
            _ = write!(text, " \"{}\"", label.replace('"', "'").replace(['\n', '\r'], " "));
        }
        text.push_str(";\n");
    }
    text
}

impl ParityFile {
    /// The vertex that the file gives this number.
    pub fn vertex(&self, number: u64) -> Option<Vertex> {
        let count = self.numbers.len() as u64;
        match self.numbers.last().is_some_and(|largest| *largest == count - 1) {
            true => (number < count).then_some(number as Vertex),
            false => self.numbers.binary_search(&number).ok().map(|place| place as Vertex),
        }
    }
}

/// One vertex as it is written.
struct VertexLine<'a> {
    at: u32,
    number: u64,
    priority: u64,
    owner: Parity,
    successors: Range<u32>,
    label: Option<&'a str>,
}

/// A number, and where it starts.
type PlacedNumber = (u64, u32);

struct ParityScanner<'a> {
    text: &'a str,
    file: FileId,
    at: usize,
}

impl<'a> ParityScanner<'a> {
    fn new(text: &'a str, file: FileId) -> ParityScanner<'a> {
        ParityScanner { text, file, at: 0 }
    }

    fn header(&mut self, word: &str, meaning: &str) -> Result<Option<PlacedNumber>, Diagnostic> {
        if !self.word(word) {
            return Ok(None);
        }
        let number = self.number(meaning)?;
        if self.eat(b';') { Ok(Some(number)) } else { Err(self.expected("`;`")) }
    }

    fn line(&mut self, successors: &mut Vec<PlacedNumber>) -> Result<VertexLine<'a>, Diagnostic> {
        let (number, at) = self.number("a vertex's number")?;
        let (priority, _) = self.number("a priority")?;
        let owner = match self.number("the owner, 0 or 1")? {
            (owner @ (0 | 1), _) => Parity::of(owner),
            (other, at) => {
                let message = format!("the owner of vertex {number} must be 0 or 1, not {other}");
                return Err(Diagnostic::error(message).at(self.token_at(at)));
            }
        };
        let first = successors.len() as u32;
        successors.push(self.number("a successor")?);
        while self.eat(b',') {
            successors.push(self.number("a successor")?);
        }
        let label = self.label()?;
        if !self.eat(b';') {
            return Err(match label {
                Some(_) => self.expected("`;`"),
                None => self.expected("`,`, a label or `;`"),
            });
        }
        Ok(VertexLine { at, number, priority, owner, successors: first..successors.len() as u32, label })
    }

    /// A label ends at the next quote, which must be on its line, so that a lost quote cannot swallow other vertices.
    ///
    /// The format has no escapes. But Ludex 0.1.0 wrote a quote in a label as `\"`, so that is passed over where no `;`
    /// follows, and the file could not be read otherwise.
    fn label(&mut self) -> Result<Option<&'a str>, Diagnostic> {
        if !self.eat(b'"') {
            let curly = curly_label(&self.text[self.at..]);
            self.at += curly.map_or(0, |(_, length)| length);
            return Ok(curly.map(|(label, _)| label));
        }
        let rest = &self.text[self.at..];
        let is_escaped = |at: usize| rest[..at].ends_with('\\') && !rest[at + 1..].trim_start().starts_with(';');
        let Some((length, "\"")) =
            rest.match_indices(['"', '\n', '\r']).find(|(at, end)| *end != "\"" || !is_escaped(*at))
        else {
            return Err(
                Diagnostic::error("this label has no closing quote").at(Span::new(self.file, self.at - 1..self.at))
            );
        };
        self.at += length + 1;
        Ok(Some(&rest[..length]))
    }

    #[inline]
    fn number(&mut self, meaning: &str) -> Result<PlacedNumber, Diagnostic> {
        self.peek();
        let bytes = self.text.as_bytes();
        let start = self.at;
        let mut value = Some(0u64);
        while let Some(digit) = bytes.get(self.at).filter(|byte| byte.is_ascii_digit()) {
            value = value.and_then(|value| value.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
            self.at += 1;
        }
        if self.at == start || !self.is_at_separator() {
            self.at = start;
            return Err(self.expected(meaning));
        }
        let too_large = || Diagnostic::error("this number does not fit in 64 bits").at(self.token_at(start as u32));
        Ok((value.ok_or_else(too_large)?, start as u32))
    }

    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while bytes.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        if bytes.get(self.at).is_some_and(|next| !next.is_ascii_graphic()) {
            self.at = self.text.len() - self.text[self.at..].trim_start_matches(is_blank).len();
        }
        bytes.get(self.at).copied()
    }

    #[inline]
    fn is_at_separator(&self) -> bool {
        matches!(self.text.as_bytes().get(self.at), None | Some(b' ' | b',' | b';'))
            || self.text[self.at..].starts_with(is_separator)
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn word(&mut self, word: &str) -> bool {
        self.peek();
        let found = &self.text[self.token_at(self.at as u32).bytes()] == word;
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn token_at(&self, start: u32) -> Span {
        let rest = &self.text[start as usize..];
        let length = rest.find(is_separator).map_or(rest.len(), |length| rest.ceil_char_boundary(length.max(1)));
        Span::new(self.file, start as usize..start as usize + length)
    }

    #[cold]
    fn expected(&self, meaning: &str) -> Diagnostic {
        let span = self.token_at(self.at as u32);
        match self.text[span.bytes()].chars().take(20).collect::<String>() {
            found if found.is_empty() => {
                let end = self.text.trim_end().len();
                Diagnostic::error(format!("expected {meaning}, but the file ends")).at(Span::new(self.file, end..end))
            }
            found => Diagnostic::error(format!("expected {meaning}, found `{}`", found.escape_debug())).at(span),
        }
    }

    #[cold]
    fn undescribed(&self, role: &str, number: u64, at: u32) -> Diagnostic {
        Diagnostic::error(format!("the {role} {number} is not a vertex of this game")).at(self.token_at(at))
    }
}

fn is_separator(letter: char) -> bool {
    is_blank(letter) || matches!(letter, ',' | ';' | '"') || CURLY_QUOTES.contains(&letter)
}
