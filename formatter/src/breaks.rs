//! Makes the author's line breaks consistent.

use ludex_grammar::token::{Bracket, Kind, Reserved};

use crate::frames::{Frame, Shape};
use crate::words::{Gap, Word};

pub(crate) fn tidy(words: &mut [Word], frames: &[Frame]) {
    for place in 1..words.len() {
        pull_up(words, place);
    }
    for place in 1..words.len() {
        let frame = &frames[words[place].frame];
        if frame.shape == Shape::List && words[place].starts_line() && words[place - 1].kind == Kind::Comma {
            open(words, frame);
        }
    }
    // Braces are either on one line with all that they hold, or each on another line than it.
    let mut last_break = 0;
    for place in 1..words.len() {
        let frame = &frames[words[place].frame];
        last_break = if words[place].starts_line() { place } else { last_break };
        if frame.shape == Shape::Braces && place == frame.last && last_break > frame.first {
            open(words, frame);
        }
    }
    for place in 1..words.len() {
        let follows_block = words[place - 1].kind == Kind::Close(Bracket::Curly) && words[place - 1].starts_line();
        if follows_block && words[place].kind == Kind::Reserved(Reserved::Else) && words[place].comments.is_empty() {
            words[place].gap = Gap::Inline;
        }
        drop_blank_lines(words, place);
    }
}

/// Puts a bracket's contents on lines of their own.
pub(crate) fn open(words: &mut [Word], frame: &Frame) {
    words[frame.first + 1].break_before();
    words[frame.last].break_before();
}

/// Some words belong at the end of the line before, unless a comment is in the way.
fn pull_up(words: &mut [Word], place: usize) {
    if !words[place].starts_line() || !words[place].comments.is_empty() {
        return;
    }
    match (words[place - 1].kind, words[place].kind) {
        (_, Kind::Open(Bracket::Curly)) | (Kind::Open(_), Kind::Close(_)) => words[place].gap = Gap::Inline,
        (_, Kind::Comma | Kind::Colon) => {
            words[place].gap = Gap::Inline;
            words[place + 1].break_before();
        }
        _ => {}
    }
}

/// No blank line follows an opening bracket, or comes before a closing one.
fn drop_blank_lines(words: &mut [Word], place: usize) {
    let follows_opener = matches!(words[place - 1].kind, Kind::Open(_));
    let word = &mut words[place];
    let own_lines = word.comments.iter_mut().map(|comment| &mut comment.gap).filter(|gap| **gap != Gap::Inline);
    if follows_opener && let Some(first) = own_lines.chain([&mut word.gap]).next() {
        *first = Gap::Break.min(*first);
    }
    if matches!(word.kind, Kind::Close(_)) {
        word.gap = word.gap.min(Gap::Break);
    }
}
