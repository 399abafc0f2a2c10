//! Internal to Ludex: lays out source text.
//!
//! Only white space changes. The author's line breaks are kept, and all else follows from them and from the tokens:
//! `words` reads both, `syntax` marks what only the parser can tell, `frames` nests the words, `breaks` and `wrap`
//! add the breaks that are missing, `indent` and `tables` place the words, and `render` writes them. Breaks are added
//! until none is missing, so a second run finds nothing to do.

#![forbid(unsafe_code)]

mod breaks;
mod frames;
mod indent;
mod render;
mod spacing;
mod syntax;
mod tables;
mod verify;
mod words;
mod wrap;

use ludex_diagnostic::{Diagnostic, FileId};

/// Code is wrapped at this many columns. Comments are not.
const WIDTH: usize = 120;

/// The text of a file, laid out, with the line ending that it uses first. The errors are those of its syntax.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let tree = ludex_grammar::parse_file(file, text)?;
    let mut words = words::read(file, text);
    let constructs = syntax::mark(&tree, &mut words);
    spacing::decide(&mut words);
    let frames = frames::nest(&mut words, constructs);
    loop {
        breaks::tidy(&mut words, &frames);
        if !indent::assign(&mut words, &frames) {
            break;
        }
    }
    tables::align(&mut words, &frames);
    let formatted = render::write(&words, line_ending(text));
    drop((words, frames));
    if formatted == text || verify::means_the_same(file, text, tree, &formatted) {
        return Ok(formatted);
    }
    let error = Diagnostic::error("formatting would change the meaning of this file, so it is left as it is");
    Err(vec![error.note("this is a fault in the formatter")])
}

fn line_ending(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}
