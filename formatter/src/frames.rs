//! Nests the words in frames: the statements, brackets and expressions from which a line takes its indentation.

use std::cmp::Reverse;

use ludex_grammar::token::{Bracket, Kind};

use crate::syntax::Construct;
use crate::words::{Word, WordRole};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FrameKind {
    File,
    /// A declaration, statement, branch or row.
    Entry,
    Braces,
    /// The square brackets of a list.
    List,
    Brackets,
    /// Operands of equal standing, as in `a and b and c`.
    Chain,
    Conditional,
    Let,
    /// An expression whose later lines all depend on its first, such as a quantifier.
    Hanging,
}

pub(crate) struct Frame {
    pub kind: FrameKind,
    /// The indices of its first and last word. An entry lasts until the next one, or the closing brace.
    pub first: usize,
    pub last: usize,
    pub parent: usize,
    pub depth: usize,
    /// Whether it lies in a row of a matrix.
    pub is_in_row: bool,
}

impl FrameKind {
    fn is_bracket(self) -> bool {
        matches!(self, FrameKind::File | FrameKind::Braces | FrameKind::List | FrameKind::Brackets)
    }
}

/// The frames in the order in which they start, the outer ones first.
pub(crate) fn nest(words: &mut [Word], mut constructs: Vec<Construct>) -> Vec<Frame> {
    constructs.sort_by_key(|construct| (construct.first, Reverse(construct.last)));
    let mut constructs = constructs.into_iter().peekable();
    let file = Frame { kind: FrameKind::File, first: 0, last: usize::MAX, parent: 0, depth: 0, is_in_row: false };
    let mut frames = vec![file];
    let mut current = 0;
    for index in 0..words.len() {
        let word = &words[index];
        let ends_entry = word.starts_entry() || matches!(word.kind, Kind::Close(_) | Kind::Newline);
        while frames[current].last < index || ends_entry && !frames[current].kind.is_bracket() {
            current = frames[current].parent;
        }
        let holder = current;
        let is_row = word.role == WordRole::Row;
        let mut open = |kind, last| {
            let depth = frames[current].depth + 1;
            let is_in_row = is_row || frames[current].is_in_row;
            frames.push(Frame { kind, first: index, last, parent: current, depth, is_in_row });
            current = frames.len() - 1;
        };
        if word.starts_entry() {
            open(FrameKind::Entry, usize::MAX);
        }
        while let Some(construct) = constructs.next_if(|construct| construct.first == index) {
            open(construct.kind, construct.last);
        }
        match word.kind {
            Kind::Open(Bracket::Curly) => open(FrameKind::Braces, word.partner),
            Kind::Open(Bracket::Square) if word.role != WordRole::OpensModality && !words[index - 1].ends_operand() => {
                open(FrameKind::List, word.partner);
            }
            Kind::Open(_) => open(FrameKind::Brackets, word.partner),
            _ => {}
        }
        words[index].frame = holder;
    }
    frames
}
