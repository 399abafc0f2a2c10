//! Reads good and bad PGSolver files, and writes them back.

use ludex_diagnostic::FileId;
use ludex_game::formula::{Parity, ParityGame};
use ludex_game::{Limits, Random};
use pretty_assertions::assert_eq;

use super::{ParityFile, read, recognises, write};

const SAMPLE: &str = "parity 7;\nstart 3;\n3 2 0 3,7 \"a; 'b'\";\n7 5 1 3;\n";

fn parse(text: &str) -> ParityFile {
    let (file, warnings) = read(text, FileId(0), &Limits::default()).unwrap();
    assert_eq!(warnings, []);
    file
}

#[test]
fn vertices_may_have_gaps_labels_and_a_start() {
    let mut game = ParityGame::default();
    game.push(2, Parity::Even, [0, 1]);
    game.push(5, Parity::Odd, [0]);
    let expected = ParityFile { game, numbers: vec![3, 7], labels: vec![(0, "a; 'b'".into())], start: Some(0) };
    assert_eq!(parse(SAMPLE), expected);
    assert_eq!(write(&expected), SAMPLE);
}

#[test]
fn layout_order_and_header_do_not_matter() {
    let plain = parse("0 1 0 1,0;\n1 2 1 0;\n");
    for text in [
        "parity 2;\n0 1 0 1,0;\n1 2 1 0;",
        "parity 1;0 1 0 1,0;1 2 1 0;",
        "\u{feff}parity 1 ;\r\n1 2 1 0;\r\n\r\n0\t1 0 1 ,\r 0 ;\r\n",
    ] {
        assert!(recognises(text));
        assert_eq!(parse(text), plain, "{text:?}");
    }
}

#[test]
fn labels_have_no_escapes() {
    let mut file = parse(r#"0 1 0 1 "a\"; 1 2 1 0 "b\\c";"#);
    assert_eq!(file.labels, [(0, r"a\".to_string()), (1, r"b\\c".to_string())]);
    assert_eq!(parse(&write(&file)), file);
    file.labels = vec![(0, "say \"x\"\nagain".to_string())];
    assert_eq!(write(&file), "parity 1;\n0 1 0 1 \"say 'x' again\";\n1 2 1 0;\n");
}

#[test]
fn a_quote_that_the_first_release_escaped_is_still_read() {
    assert_eq!(parse(r#"0 1 0 0 "say \"x\"";"#).labels, [(0, r#"say "x""#.to_string())]);
}

#[test]
fn other_formats_are_not_recognised() {
    for text in ["", "game G {}", "parity(3)", "start", "1 + 2", "EFG 2 R", "parity_game 3;"] {
        assert!(!recognises(text), "{text:?}");
    }
}

#[test]
fn errors_point_at_their_cause() {
    for (text, message, place) in [
        ("parity 0;\n", "expected a vertex's number, but the file ends", ""),
        ("parity 1\n0 0 0 0;", "expected `;`, found `0`", "0"),
        ("0 -1 0 0;", "expected a priority, found `-1`", "-1"),
        ("0 1.5 0 0;", "expected a priority, found `1.5`", "1.5"),
        ("0 1 2 0;", "the owner of vertex 0 must be 0 or 1, not 2", "2"),
        ("0 1 0 ;", "expected a successor, found `;`", ";"),
        ("0 1 0 0,é;", "expected a successor, found `é`", "é"),
        ("0 1 0 0", "expected `,`, a label or `;`, but the file ends", ""),
        ("0 1 0 0\n1 1 0 0;", "expected `,`, a label or `;`, found `1`", "1"),
        ("0 1 0 0,12;", "the successor 12 is not a vertex of this game", "12"),
        ("start 4;\n0 1 0 0;", "the start 4 is not a vertex of this game", "4"),
        ("0 1 0 0;\n00 2 0 0;", "vertex 0 is described twice", "00"),
        ("0 1 0 0 \"a;\n1 1 0 0 \"b\";", "this label has no closing quote", "\""),
        ("0 99999999999999999999 0 0;", "this number does not fit in 64 bits", "99999999999999999999"),
    ] {
        let error = read(text, FileId(0), &Limits::default()).unwrap_err();
        assert_eq!((error.message.as_str(), &text[error.span().unwrap().bytes()]), (message, place), "{text:?}");
    }
}

#[test]
fn a_header_that_fits_no_reading_is_warned_of() {
    let (_, warnings) = read("parity 4000000000;\n0 1 0 0;", FileId(0), &Limits::default()).unwrap();
    assert_eq!(warnings[0].message, "the header says 4000000000, but the number of vertices is 1 and the largest is 0");
}

#[test]
fn a_dead_end_is_written_as_a_losing_loop() {
    let mut game = ParityGame::default();
    game.push(4, Parity::Even, []);
    game.push(3, Parity::Odd, []);
    let file = ParityFile { game, numbers: vec![0, 1], ..ParityFile::default() };
    assert_eq!(write(&file), "parity 1;\n0 1 0 0;\n1 0 1 1;\n");
}

#[test]
fn damaged_files_are_refused_or_read_as_they_are_written() {
    for seed in 0..3000 {
        let mut random = Random(seed);
        let mut letters: Vec<_> = SAMPLE.chars().collect();
        for _ in 0..=random.below(3) {
            let place = random.below(letters.len());
            match random.below(3) {
                0 => _ = letters.remove(place),
                1 => letters.insert(place, *random.pick(&['0', '9', ';', ',', '"', '\\', '\n', ' ', '李', '\0'])),
                _ => letters.truncate(place + 3),
            }
        }
        let text: String = letters.into_iter().collect();
        match read(&text, FileId(0), &Limits::default()) {
            Ok((file, _)) => assert_eq!(parse(&write(&file)), file, "seed {seed}"),
            Err(error) => assert!(text.get(error.span().unwrap().bytes()).is_some(), "seed {seed}"),
        }
    }
}
