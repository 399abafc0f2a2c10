//! What the formatter makes of chosen texts. Each case in `layouts.txt` is a title, a text, `---` and the result.

use pretty_assertions::assert_eq;

use crate::format;

pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cases = include_str!("layouts.txt").split("=== ").skip(1);
    cases.map(|case| case.split_once('\n').unwrap().1.split_once("---\n").unwrap())
}

#[test]
fn texts_are_laid_out_as_listed() {
    for (text, expected) in cases() {
        assert_eq!(format(text), expected);
        assert_eq!(format(expected), expected);
    }
}

#[test]
fn the_first_line_ending_is_used_throughout() {
    assert_eq!(format("print 1\r\nprint 2\nprint 3"), "print 1\r\nprint 2\r\nprint 3\r\n");
    assert_eq!(format("// a \rprint 2"), "// a\rprint 2\r");
    assert_eq!(format(" \n\n"), "");
}

#[test]
fn wide_characters_take_two_columns() {
    let expected = "game G {\n  matrix l {\n    石:  (1, 1)\n    abc: (0, 0)\n  }\n}\n";
    assert_eq!(format("game G {\nmatrix l {\n石: (1, 1)\nabc: (0, 0)\n}\n}"), expected);
}

#[test]
fn deep_and_long_texts_grow_in_proportion() {
    let depth = 3000;
    let tree = format!("game G {{ tree {}end{} }}", "A { l -> end, r -> ".repeat(depth), " }".repeat(depth));
    let parentheses = format!("print {}1{}", "(".repeat(depth), " + 1)".repeat(depth));
    let list = format!("print [{}]", "1, ".repeat(depth));
    for text in [tree, parentheses, list] {
        let formatted = format(&text);
        assert!(formatted.len() < 20 * text.len());
        assert_eq!(format(&formatted), formatted);
    }
}
