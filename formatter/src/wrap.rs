//! Breaks a line that is too long, where the newline rule lets it go on.

use std::cmp::Reverse;

use ludex_grammar::ast::Operator;
use ludex_grammar::token::{Bracket, Kind, Reserved};
use unicode_width::UnicodeWidthStr;

use crate::frames::{Frame, Shape};
use crate::words::{Role, Word, inside};
use crate::{WIDTH, breaks};

/// Breaks the line that starts at this word at the loosest joint that makes it fit. Returns whether it did.
pub(crate) fn shorten(words: &mut [Word], frames: &[Frame], start: usize, indentation: usize) -> bool {
    let line = || (start + 1..words.len()).take_while(|place| !words[*place].starts_line());
    let mut column = indentation + words[start].text.width();
    let overflow = line().find(|place| {
        column += usize::from(words[*place].is_spaced) + words[*place].text.width();
        column > WIDTH
    });
    let Some(overflow) = overflow else { return false };
    let is_joint = |place: &usize| is_joint(words, frames, *place, overflow);
    let looseness = |place: &usize| {
        let frame = &frames[words[*place].frame];
        let is_then = words[*place].kind == Kind::Reserved(Reserved::Then);
        (frame.last >= overflow, frame.shape == Shape::Braces, Reverse(frame.depth), !is_then)
    };
    let fitting = (start + 1..=overflow).filter(is_joint).max_by_key(looseness);
    let Some(joint) = fitting.or_else(|| line().find(is_joint)) else { return false };
    let frame = &frames[words[joint].frame];
    match frame.shape {
        Shape::Braces if frame.first >= start => {
            breaks::open(words, frame);
            for place in inside(words, frame.first) {
                if words[place].role == Role::Statement {
                    words[place].break_before();
                }
            }
        }
        Shape::List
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
fn is_joint(words: &[Word], frames: &[Frame], place: usize, overflow: usize) -> bool {
    use Reserved::{And, By, Do, Else, For, If, Or, Then, When};
    let (previous, word, frame) = (&words[place - 1], &words[place], &frames[words[place].frame]);
    match (frame.shape, previous.kind, word.kind) {
        _ if frame.is_in_row => false,
        (Shape::Braces, ..) => word.starts_entry(),
        (_, _, Kind::Close(_)) => false,
        // A long list is better opened where it stands.
        (Shape::Entry, Kind::Assign(_), Kind::Open(Bracket::Square)) if (place..=word.partner).contains(&overflow) => {
            !words[place..overflow].iter().any(|it| it.kind == Kind::Comma && it.depth == word.depth + 1)
        }
        (Shape::Entry, Kind::Assign(_), _) | (_, Kind::Comma, _) | (_, _, Kind::Reserved(When | By | Do)) => true,
        (Shape::List | Shape::Brackets, _, Kind::Reserved(For | If)) => previous.ends_operand(),
        (Shape::Chain, _, Kind::Reserved(And | Or) | Kind::Arrow | Kind::Iff | Kind::Bar | Kind::Ampersand) => true,
        (Shape::Chain, _, Kind::Operator(Operator::Add)) | (Shape::Chain, Kind::Semicolon, _) => true,
        (Shape::Chain, Kind::Operator(Operator::Subtract), _) | (Shape::Hanging, Kind::Compare(_), _) => {
            previous.role == Role::Plain
        }
        (Shape::Conditional, _, Kind::Reserved(Then | Else)) | (Shape::Let | Shape::Hanging, Kind::Colon, _) => true,
        _ => false,
    }
}
