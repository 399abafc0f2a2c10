//! Indents each line by the frame in which it starts.

use ludex_grammar::token::{Bracket, Keyword, Kind, Reserved};

use crate::frames::{Frame, FrameKind};
use crate::words::Word;
use crate::wrap;

pub(crate) const STEP: usize = 2;

/// Without a bound, the text of a deep tree would grow with the square of its depth.
const DEEPEST: usize = 80;

/// The indentation that a frame has been given.
#[derive(Clone, Copy, Default)]
struct FrameIndent {
    /// The indentation of the line on which it starts.
    start: usize,
    /// That of its latest part, such as an `else`.
    part: usize,
    /// Whether nothing comes before it on its first line.
    starts_line: bool,
}

/// Sets the spaces before each word. Returns whether a line was too long, and has been broken.
pub(crate) fn assign(words: &mut [Word], frames: &[Frame]) -> bool {
    let mut indents = vec![FrameIndent::default()];
    let mut indentation = 0;
    let mut has_wrapped = false;
    for index in 0..words.len() {
        let starts_line = words[index].starts_line();
        if starts_line {
            let frame = words[index].frame;
            indentation = of_line(words, index, frames[frame].kind, &mut indents[frame]).min(DEEPEST);
            has_wrapped |= wrap::shorten(words, frames, index, indentation);
        }
        words[index].spaces = if starts_line { indentation } else { usize::from(words[index].is_spaced) };
        while let Some(frame) = frames.get(indents.len()).filter(|frame| frame.first == index) {
            // A body is indented from the start of its statement, however many lines the head takes.
            let start = if frame.kind == FrameKind::Braces { indents[frame.parent].start } else { indentation };
            indents.push(FrameIndent { start, part: start, starts_line });
        }
    }
    has_wrapped
}

fn of_line(words: &[Word], index: usize, kind: FrameKind, frame: &mut FrameIndent) -> usize {
    use Reserved::{By, Else, For, If, Then, When};
    let previous = words[index.saturating_sub(1)].kind;
    let is_flush = match (kind, words[index].kind) {
        (FrameKind::File, _) => return 0,
        (_, Kind::Close(_)) | (FrameKind::Entry, Kind::Reserved(Else)) => true,
        (FrameKind::Entry, Kind::Open(Bracket::Curly)) => true,
        (FrameKind::Braces, _) | (FrameKind::Entry, Kind::Reserved(When | By) | Kind::Keyword(Keyword::Weight)) => {
            false
        }
        (FrameKind::List | FrameKind::Brackets, _) if matches!(previous, Kind::Open(_) | Kind::Comma) => false,
        (FrameKind::List | FrameKind::Brackets, Kind::Reserved(For | If)) if words[index - 1].ends_operand() => false,
        (FrameKind::Chain, _) | (FrameKind::Conditional, Kind::Reserved(Then | Else)) => frame.starts_line,
        (FrameKind::Let, _) if previous == Kind::Colon => frame.starts_line,
        _ => return frame.part + STEP,
    };
    frame.part = frame.start + if is_flush { 0 } else { STEP };
    frame.part
}
