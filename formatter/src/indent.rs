//! Indents each line by the frame in which it starts.

use ludex_grammar::token::{Bracket, Keyword, Kind, Reserved};

use crate::frames::{Frame, Shape};
use crate::words::Word;
use crate::wrap;

pub(crate) const STEP: usize = 2;

/// Without a bound, the text of a deep tree would grow with the square of its depth.
const DEEPEST: usize = 80;

/// Where a frame has come to stand.
#[derive(Clone, Copy, Default)]
struct Placed {
    /// The indentation of the line on which it starts.
    start: usize,
    /// That of its latest part, such as an `else`.
    part: usize,
    /// Whether nothing comes before it on its first line.
    starts_line: bool,
}

/// Sets the spaces before each word. Returns whether a line was too long, and has been broken.
pub(crate) fn place(words: &mut [Word], frames: &[Frame]) -> bool {
    let mut placed = vec![Placed::default()];
    let (mut indentation, mut has_wrapped) = (0, false);
    for place in 0..words.len() {
        let starts_line = words[place].starts_line();
        if starts_line {
            let frame = words[place].frame;
            indentation = of_line(words, place, frames[frame].shape, &mut placed[frame]).min(DEEPEST);
            has_wrapped |= wrap::shorten(words, frames, place, indentation);
        }
        words[place].spaces = if starts_line { indentation } else { usize::from(words[place].is_spaced) };
        while let Some(frame) = frames.get(placed.len()).filter(|frame| frame.first == place) {
            // A body is indented from the start of its statement, however many lines the head takes.
            let start = if frame.shape == Shape::Braces { placed[frame.parent].start } else { indentation };
            placed.push(Placed { start, part: start, starts_line });
        }
    }
    has_wrapped
}

fn of_line(words: &[Word], place: usize, shape: Shape, placed: &mut Placed) -> usize {
    use Reserved::{By, Else, For, If, Then, When};
    let previous = words[place.saturating_sub(1)].kind;
    let is_flush = match (shape, words[place].kind) {
        (Shape::File, _) => return 0,
        (_, Kind::Close(_)) | (Shape::Entry, Kind::Reserved(Else)) => true,
        (Shape::Entry, Kind::Open(Bracket::Curly)) => true,
        (Shape::Braces, _) | (Shape::Entry, Kind::Reserved(When | By) | Kind::Keyword(Keyword::Weight)) => false,
        (Shape::List | Shape::Brackets, _) if matches!(previous, Kind::Open(_) | Kind::Comma) => false,
        (Shape::List | Shape::Brackets, Kind::Reserved(For | If)) if words[place - 1].ends_operand() => false,
        (Shape::Chain, _) | (Shape::Conditional, Kind::Reserved(Then | Else)) => placed.starts_line,
        (Shape::Let, _) if previous == Kind::Colon => placed.starts_line,
        _ => return placed.part + STEP,
    };
    placed.part = placed.start + if is_flush { 0 } else { STEP };
    placed.part
}
