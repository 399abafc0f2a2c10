//! Breaks a line that is too long, where the newline rule lets it go on.

use std::cmp::Reverse;

use ludex_grammar::ast::Operator;
use ludex_grammar::token::{Bracket, Kind, Reserved};
use unicode_width::UnicodeWidthStr;

use crate::frames::{Frame, FrameKind};
use crate::words::{Word, WordRole, inside};
use crate::{WIDTH, breaks};

/// Breaks the line that starts at this word, at the least nested point that makes it fit. Returns whether it did.
pub(crate) fn shorten(words: &mut [Word], frames: &[Frame], start: usize, indentation: usize) -> bool {
    let line = || (start + 1..words.len()).take_while(|index| !words[*index].starts_line());
    let mut column = indentation + words[start].text.width();
    let overflow = line().find(|index| {
        column += usize::from(words[*index].is_spaced) + words[*index].text.width();
        column > WIDTH
    });
    let Some(overflow) = overflow else { return false };
    let is_joint = |index: &usize| is_joint(words, frames, *index, overflow);
    let looseness = |index: &usize| {
        let frame = &frames[words[*index].frame];
        let is_then = words[*index].kind == Kind::Reserved(Reserved::Then);
        (frame.last >= overflow, frame.kind == FrameKind::Braces, Reverse(frame.depth), !is_then)
    };
    let fitting = (start + 1..=overflow).filter(is_joint).max_by_key(looseness);
    let Some(joint) = fitting.or_else(|| line().find(is_joint)) else { return false };
    let frame = &frames[words[joint].frame];
    match frame.kind {
        FrameKind::Braces if frame.first >= start => {
            breaks::open(words, frame);
            for index in inside(words, frame.first) {
                if words[index].role == WordRole::Statement {
                    words[index].break_before();
                }
            }
        }
        FrameKind::List
            if frame.first >= start
                && words[joint - 1].kind == Kind::Comma
                && !words[frame.first + 1].starts_line() =>
        {
            breaks::open(words, frame);
        }
        _ => words[joint].break_before(),
    }
    true
}

/// Whether a line may end before this word.
fn is_joint(words: &[Word], frames: &[Frame], index: usize, overflow: usize) -> bool {
    use Reserved::{And, By, Do, Else, For, If, Or, Then, When};
    let previous = &words[index - 1];
    let word = &words[index];
    let frame = &frames[words[index].frame];
    match (frame.kind, previous.kind, word.kind) {
        _ if frame.is_in_row => false,
        (FrameKind::Braces, ..) => word.starts_entry(),
        (_, _, Kind::Close(_)) => false,
        // A long list is better opened where it stands.
        (FrameKind::Entry, Kind::Assign(_), Kind::Open(Bracket::Square))
            if (index..=word.partner).contains(&overflow) =>
        {
            !words[index..overflow].iter().any(|it| it.kind == Kind::Comma && it.depth == word.depth + 1)
        }
        (FrameKind::Entry, Kind::Assign(_), _) | (_, Kind::Comma, _) | (_, _, Kind::Reserved(When | By | Do)) => true,
        (FrameKind::List | FrameKind::Brackets, _, Kind::Reserved(For | If)) => previous.ends_operand(),
        (FrameKind::Chain, _, Kind::Reserved(And | Or) | Kind::Arrow | Kind::Iff | Kind::Bar | Kind::Ampersand) => true,
        (FrameKind::Chain, _, Kind::Operator(Operator::Add)) | (FrameKind::Chain, Kind::Semicolon, _) => true,
        (FrameKind::Chain, Kind::Operator(Operator::Subtract), _) | (FrameKind::Hanging, Kind::Compare(_), _) => {
            previous.role == WordRole::Plain
        }
        (FrameKind::Conditional, _, Kind::Reserved(Then | Else))
        | (FrameKind::Let | FrameKind::Hanging, Kind::Colon, _) => true,
        _ => false,
    }
}
