//! Turns the protocol's UTF-16 positions into byte offsets, and back.

use std::ops;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    line: usize,
    character: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Range {
    start: Position,
    end: Position,
}

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Lines<'a> {
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Lines { text, starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect() }
    }

    /// A position beyond the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line) else { return self.text.len() };
        let mut units = 0;
        let is_beyond = |character: char| {
            units += character.len_utf16();
            units > position.character || character == '\n' || character == '\r'
        };
        self.text[start..].find(is_beyond).map_or(self.text.len(), |length| start + length)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position { line, character: self.text[self.starts[line]..offset].encode_utf16().count() }
    }

    pub fn range(&self, bytes: ops::Range<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    /// The offset of a position in UTF-16 units. It may lie between the halves of a surrogate pair.
    fn units(&self, position: Position) -> usize {
        let offset = self.offset(position);
        let is_pair = self.text[offset..].starts_with(|character: char| character.len_utf16() == 2);
        self.text[..offset].encode_utf16().count() + usize::from(is_pair && self.position(offset) < position)
    }
}

/// The text after an edit. Half of a surrogate pair that the edit leaves becomes a replacement character.
pub fn replace(text: &str, range: Range, new: &str) -> String {
    let lines = Lines::new(text);
    let mut units: Vec<_> = text.encode_utf16().collect();
    units.splice(lines.units(range.start.min(range.end))..lines.units(range.start.max(range.end)), new.encode_utf16());
    String::from_utf16_lossy(&units)
}
