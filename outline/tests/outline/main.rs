//! Tests of the outline, driven by source text.

mod names;

mod typing;

use std::sync::{Arc, LazyLock};

use ludex_check::built_ins::parameters::flag;
use ludex_check::built_ins::{BuiltIns, QueryEntry, TRUTH};
use ludex_check::types::GAME;
use ludex_outline::{Home, Outline, Project};

const IMPORTED: &str = "import board\ngame Base(size = 2) {\n  players a, b\n  var x: 0..size = 0\n  move up\n}\n";

/// The checker's own, and a query with two fields.
static BUILT_INS: LazyLock<BuiltIns> = LazyLock::new(|| {
    static QUERIES: &[QueryEntry<()>] = &[QueryEntry::new("solve", &[flag("quickly")], |_| GAME, (), "Solves.")];
    static FIELDS: &[QueryEntry<()>] = &[
        QueryEntry::new("solve().best", &[], TRUTH, (), "A field."),
        QueryEntry::new("solve().value", &[], TRUTH, (), "Another."),
    ];
    BuiltIns::core().with_queries("Solving", QUERIES).with_fields(&GAME, FIELDS)
});

/// Any file that the text imports is [`IMPORTED`].
fn project(text: &str) -> Project {
    let outline = Outline::new(Home::File("main.game".into()), text.to_owned());
    Project::new(Arc::new(outline), &BUILT_INS, &mut |path| Some((path.into(), IMPORTED.to_owned())))
}

/// The text without its marks, and the offset of each kind of mark, if it has one.
fn unmarked<const N: usize>(text: &str, marks: [char; N]) -> (String, [Option<usize>; N]) {
    (text.replace(marks, ""), marks.map(|mark| text.find(mark).map(|at| text[..at].replace(marks, "").len())))
}
