//! Tests of the outline, driven by source text.

mod names;
mod reference;
mod typing;

use std::sync::Arc;

use ludex_outline::{Home, Outline, Project};

const IMPORTED: &str = "import board\ngame Base(size = 2) {\n  players a, b\n  var x: 0..size = 0\n  move up\n}\n";

/// Any file that the text imports is [`IMPORTED`].
fn project(text: &str) -> Project {
    let outline = Outline::new(Home::File("main.game".into()), text.to_owned());
    Project::new(Arc::new(outline), &mut |path| Some((path.into(), IMPORTED.to_owned())))
}

/// The text without its marks, and the offset of each kind of mark, if it has one.
fn unmarked<const N: usize>(text: &str, marks: [char; N]) -> (String, [Option<usize>; N]) {
    (text.replace(marks, ""), marks.map(|mark| text.find(mark).map(|at| text[..at].replace(marks, "").len())))
}
