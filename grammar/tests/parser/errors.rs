//! What the parser says about ill-formed text.

use std::fmt::Write;

use ludex_diagnostic::FileId;
use ludex_grammar::{completeness, parse_file, parse_input, parse_program, tokens};

/// Each paragraph of `mistakes.txt` is one file.
#[test]
fn mistakes_are_explained() {
    let mut report = String::new();
    for text in include_str!("mistakes.txt").split("\n\n").map(str::trim_end) {
        writeln!(report, "{text}").unwrap();
        for error in parse_file(FileId(0), text).expect_err(text) {
            let before = &text[..error.span().unwrap().bytes().start];
            let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
            writeln!(report, "    {line}:{column}: {}", error.message).unwrap();
            error.notes.iter().for_each(|note| writeln!(report, "        {note}").unwrap());
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn damaged_text_gives_errors_with_places_and_never_a_panic() {
    let text = "/// é\ngame G(n = 2) {\n players a, s[n]\n var x: array[n] of 0..=3? = 0.5\n \
        chance move m(i in D) when not x[i] < 1 weight 2 { if c { reveal `x` to a } else { x[0] += 1 } }\n \
        tree a @l is p { b -> (1, 0) }\n}\nprint \"s\", [<a*; ?b> c for y in D]\nplay a | b";
    assert!(parse_file(FileId(0), text).is_ok());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let insertions =
            ["", "}", "{", "(", "]", "\n", "=", "“", "`", " move "].map(|new| format!("{before}{new}{after}"));
        for damaged in insertions.iter().map(String::as_str).chain([before, after]) {
            let file = FileId(0);
            let outcomes =
                [parse_file(file, damaged).err(), parse_input(file, damaged).err(), parse_program(file, damaged).err()];
            for errors in outcomes.into_iter().flatten() {
                assert!(!errors.is_empty(), "{damaged}");
                assert!(errors.iter().all(|error| damaged.get(error.span().unwrap().bytes()).is_some()), "{damaged}");
            }
            completeness(damaged);
            assert!(tokens(file, damaged).is_sorted_by_key(|token| token.span), "{damaged}");
        }
    }
}
