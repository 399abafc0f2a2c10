//! The tokens of a file, each with the comments and the white space before it.

use std::ops::Range;

use ludex_diagnostic::FileId;
use ludex_grammar::token::Kind;
use unicode_width::UnicodeWidthStr;

/// A token of code. The last word of a file is empty, and holds the comments at its end.
pub(crate) struct Word<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it starts in the source.
    pub offset: u32,
    pub comments: Box<[Comment<'a>]>,
    /// What separates it from the word or comment before.
    pub gap: Gap,
    /// The spaces before it: at the start of a line, its indentation.
    pub spaces: usize,
    /// Whether a space separates it from the word before, if they share a line.
    pub is_spaced: bool,
    pub role: WordRole,
    /// How many brackets are around it. A bracket is not inside itself.
    pub depth: usize,
    /// For a bracket, the index of the one that matches it.
    pub partner: usize,
    /// The innermost frame that holds both this word and the one before.
    pub frame: usize,
}

pub(crate) struct Comment<'a> {
    pub text: &'a str,
    pub gap: Gap,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Inline,
    Break,
    Blank,
}

/// What a token does, where its kind does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WordRole {
    Plain,
    /// Starts a declaration, statement or branch.
    Statement,
    /// Starts a row of a matrix.
    Row,
    /// A member of an enumeration.
    Member,
    /// The `<` or `[` of a modality.
    OpensModality,
    ClosesModality,
    /// The `-` of a negation or the `?` of a test.
    Prefix,
    /// The `*` of an iteration or the `?` of an optional type.
    Postfix,
}

impl Word<'_> {
    pub fn starts_line(&self) -> bool {
        self.gap != Gap::Inline
    }

    pub fn break_before(&mut self) {
        self.gap = self.gap.max(Gap::Break);
    }

    pub fn starts_entry(&self) -> bool {
        matches!(self.role, WordRole::Statement | WordRole::Row | WordRole::Member)
    }

    pub fn ends_operand(&self) -> bool {
        match self.role {
            WordRole::Postfix => true,
            WordRole::ClosesModality => false,
            _ => matches!(self.kind, Kind::Name | Kind::Wildcard | Kind::Literal(_) | Kind::Close(_)),
        }
    }
}

/// How many columns these words take on one line.
pub(crate) fn width(words: &[Word], range: Range<usize>) -> usize {
    let spaces = words[range.clone()].iter().skip(1).filter(|word| word.is_spaced).count();
    spaces + words[range].iter().map(|word| word.text.width()).sum::<usize>()
}

/// The words directly inside the bracket that opens at this index.
pub(crate) fn inside(words: &[Word], opener: usize) -> Vec<usize> {
    let next = |index: &usize| {
        Some(if matches!(words[*index].kind, Kind::Open(_)) { words[*index].partner } else { *index } + 1)
    };
    std::iter::successors(Some(opener + 1), next).take_while(|index| *index < words[opener].partner).collect()
}

/// The text must parse, so that its brackets match.
pub(crate) fn read(file: FileId, text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::<Word>::new();
    let mut comments = Vec::new();
    let mut open = Vec::<usize>::new();
    let mut gap = Gap::Break;
    let tokens = ludex_grammar::tokens(file, text).into_iter().map(|token| (Some(token.kind), token.span.bytes()));
    for (kind, bytes) in tokens.chain([(None, text.len()..text.len())]) {
        let index = words.len();
        let offset = bytes.start as u32;
        let text = &text[bytes];
        match kind {
            Some(Kind::Newline) => gap = if gap == Gap::Inline { Gap::Break } else { Gap::Blank },
            Some(Kind::Comment | Kind::DocComment) => {
                comments.push(Comment { text: text.trim_end(), gap: std::mem::replace(&mut gap, Gap::Inline) });
            }
            _ => {
                let opener = open.pop_if(|_| matches!(kind, Some(Kind::Close(_))));
                opener.inspect(|opener| words[*opener].partner = index);
                words.push(Word {
                    kind: kind.unwrap_or(Kind::Newline),
                    text,
                    offset,
                    comments: std::mem::take(&mut comments).into(),
                    gap: if kind.is_none() { Gap::Break } else { std::mem::replace(&mut gap, Gap::Inline) },
                    spaces: 0,
                    is_spaced: false,
                    role: WordRole::Plain,
                    depth: open.len(),
                    partner: opener.unwrap_or(index),
                    frame: 0,
                });
                open.extend(matches!(kind, Some(Kind::Open(_))).then_some(index));
            }
        }
    }
    words
}
