//! Nests the words in frames: the statements, brackets and expressions from which a line takes its indentation.

use std::cmp::Reverse;

use ludex_grammar::token::{Bracket, Kind};

use crate::syntax::Construct;
use crate::words::{Role, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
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
    pub shape: Shape,
    /// The places of its first and last word. An entry lasts until the next one, or the closing brace.
    pub first: usize,
    pub last: usize,
    pub parent: usize,
    pub depth: usize,
    /// Whether it lies in a row of a matrix.
    pub is_in_row: bool,
}

impl Shape {
    fn is_bracket(self) -> bool {
        matches!(self, Shape::File | Shape::Braces | Shape::List | Shape::Brackets)
    }
}

/// The frames in the order in which they start, the outer ones first.
pub(crate) fn nest(words: &mut [Word], mut constructs: Vec<Construct>) -> Vec<Frame> {
    constructs.sort_by_key(|construct| (construct.first, Reverse(construct.last)));
    let mut constructs = constructs.into_iter().peekable();
    let file = Frame { shape: Shape::File, first: 0, last: usize::MAX, parent: 0, depth: 0, is_in_row: false };
    let (mut frames, mut current) = (vec![file], 0);
    for place in 0..words.len() {
        let word = &words[place];
        let ends_entry = word.starts_entry() || matches!(word.kind, Kind::Close(_) | Kind::Newline);
        while frames[current].last < place || ends_entry && !frames[current].shape.is_bracket() {
            current = frames[current].parent;
        }
        let (holder, is_row) = (current, word.role == Role::Row);
        let mut open = |shape, last| {
            let (depth, is_in_row) = (frames[current].depth + 1, is_row || frames[current].is_in_row);
            frames.push(Frame { shape, first: place, last, parent: current, depth, is_in_row });
            current = frames.len() - 1;
        };
        if word.starts_entry() {
            open(Shape::Entry, usize::MAX);
        }
        while let Some(construct) = constructs.next_if(|construct| construct.first == place) {
            open(construct.shape, construct.last);
        }
        match word.kind {
            Kind::Open(Bracket::Curly) => open(Shape::Braces, word.partner),
            Kind::Open(Bracket::Square) if word.role != Role::OpensModality && !words[place - 1].ends_operand() => {
                open(Shape::List, word.partner);
            }
            Kind::Open(_) => open(Shape::Brackets, word.partner),
            _ => {}
        }
        words[place].frame = holder;
    }
    frames
}
