//! Writes the words and comments as lines.

use ludex_grammar::token::Kind;
use unicode_width::UnicodeWidthStr;

use crate::WIDTH;
use crate::indent::STEP;
use crate::words::{Gap, Word};

/// The least distance between code and a comment after it.
const MARGIN: usize = 2;

#[derive(Default)]
struct OutputLine<'a> {
    text: String,
    /// The comment after the code.
    remark: Option<&'a str>,
}

pub(crate) fn write(words: &[Word], ending: &str) -> String {
    let mut lines = Vec::new();
    for word in words {
        // A comment before a closing bracket is still inside.
        let indentation = word.spaces + if matches!(word.kind, Kind::Close(_)) { STEP } else { 0 };
        for comment in &word.comments {
            match lines.last_mut() {
                Some(OutputLine { remark, .. }) if comment.gap == Gap::Inline => *remark = Some(comment.text),
                _ => append(&mut lines, comment.gap, indentation, comment.text),
            }
        }
        if !word.text.is_empty() {
            append(&mut lines, word.gap, word.spaces, word.text);
        }
    }
    for run in lines.chunk_by_mut(|above, below| above.remark.is_some() && below.remark.is_some()) {
        add_remarks(run);
    }
    lines.iter().flat_map(|line| [&line.text, ending]).collect()
}

fn append(lines: &mut Vec<OutputLine>, gap: Gap, spaces: usize, text: &str) {
    if gap == Gap::Blank && !lines.is_empty() {
        lines.push(OutputLine::default());
    }
    if gap != Gap::Inline {
        lines.push(OutputLine::default());
    }
    let line = &mut lines.last_mut().expect("the first word starts a line").text;
    line.extend(std::iter::repeat_n(' ', spaces));
    line.push_str(text);
}

/// The comments of neighbouring lines start in one column, if they all fit there.
fn add_remarks(run: &mut [OutputLine]) {
    let Some(longest) = run.iter().filter_map(|line| line.remark).map(UnicodeWidthStr::width).max() else { return };
    let column = run.iter().map(|line| line.text.width()).max().filter(|column| column + MARGIN + longest <= WIDTH);
    for OutputLine { text, remark } in run {
        text.extend(std::iter::repeat_n(' ', MARGIN + column.map_or(0, |column| column - text.width())));
        text.push_str(remark.unwrap_or_default());
    }
}
