//! Makes the author's line breaks consistent.

use ludex_grammar::token::{Bracket, Kind, Reserved};

use crate::frames::{Frame, FrameKind};
use crate::words::{Gap, Word};

pub(crate) fn tidy(words: &mut [Word], frames: &[Frame]) {
    for index in 1..words.len() {
        pull_up(words, index);
    }
    for index in 1..words.len() {
        let frame = &frames[words[index].frame];
        if frame.kind == FrameKind::List && words[index].starts_line() && words[index - 1].kind == Kind::Comma {
            open(words, frame);
        }
    }
    // If what a pair of braces holds takes several lines, it starts after the `{` and ends before the line of the `}`.
    let mut last_break = 0;
    for index in 1..words.len() {
        let frame = &frames[words[index].frame];
        last_break = if words[index].starts_line() { index } else { last_break };
        if frame.kind == FrameKind::Braces && index == frame.last && last_break > frame.first {
            open(words, frame);
        }
    }
    for index in 1..words.len() {
        let follows_block = words[index - 1].kind == Kind::Close(Bracket::Curly) && words[index - 1].starts_line();
        if follows_block && words[index].kind == Kind::Reserved(Reserved::Else) && words[index].comments.is_empty() {
            words[index].gap = Gap::Inline;
        }
        drop_blank_lines(words, index);
    }
}

/// Puts a bracket's contents on lines of their own.
pub(crate) fn open(words: &mut [Word], frame: &Frame) {
    words[frame.first + 1].break_before();
    words[frame.last].break_before();
}

/// Some words belong at the end of the line before, unless a comment is in the way.
fn pull_up(words: &mut [Word], index: usize) {
    if !words[index].starts_line() || !words[index].comments.is_empty() {
        return;
    }
    match (words[index - 1].kind, words[index].kind) {
        (_, Kind::Open(Bracket::Curly)) | (Kind::Open(_), Kind::Close(_)) => words[index].gap = Gap::Inline,
        (_, Kind::Comma | Kind::Colon) => {
            words[index].gap = Gap::Inline;
            words[index + 1].break_before();
        }
        _ => {}
    }
}

/// No blank line follows an opening bracket, or comes before a closing one.
fn drop_blank_lines(words: &mut [Word], index: usize) {
    let follows_opener = matches!(words[index - 1].kind, Kind::Open(_));
    let word = &mut words[index];
    let own_lines = word.comments.iter_mut().map(|comment| &mut comment.gap).filter(|gap| **gap != Gap::Inline);
    if follows_opener && let Some(first) = own_lines.chain([&mut word.gap]).next() {
        *first = Gap::Break.min(*first);
    }
    if matches!(word.kind, Kind::Close(_)) {
        word.gap = word.gap.min(Gap::Break);
    }
}
