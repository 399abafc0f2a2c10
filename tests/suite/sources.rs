//! Reading text as it is saved, typed and pasted, and imports.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{command, feed, ludex, piped};

#[test]
fn any_marked_encoding_and_any_line_end_is_read() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = ["\u{feff}def 李 = \"zoë 𝒳\"", "print 李", "print zoë"].join(line_end);
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            piped("run -", bytes).fails(2, &["<stdin>:3:7", "print zoë"]);
        }
    }
}

/// A text in each format, with the command to read it and what that must print.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("run -", "// café\ndef half = 1/2\n  + 1\nprint \"zoë\", half", "zoë 3/2"),
    ("repl", "// café\ndef half = 1/2\n  + 1\nprint \"zoë\", half", "zoë 3/2"),
    ("solve -", "EFG 2 R \"\" { \"zoë\" }\np \"\" 1 1 \"\" { \"go on\" } 0\nt \"\" 1 \"\" { -1.5 }", "zoë -3/2"),
    ("solve -", "NFG 1 R \"\" { \"zoë\" } { 2 }\n-1.5 -2", "zoë -3/2"),
    ("solve - --json", "parity 1;\n0 2 0 0,1 \"zoë\";\n1 1 1 1;", "\"won_by_even\":[0]"),
];

#[test]
fn every_reader_takes_text_however_it_was_saved() {
    for (arguments, text, expected) in SAMPLES {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{}\r\n\u{1a}", text.replace('\n', "\r\n"));
        for bytes in [
            utf16(&marked, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
            marked.into_bytes(),
            text.replace('\n', "\r").replace(' ', "\u{a0}").into_bytes(),
            text.replace('\n', "\u{2028}").replace(' ', "\t\u{200b}").into_bytes(),
        ] {
            let run = piped(arguments, &bytes);
            assert!(run.out.contains(expected) && run.errors.is_empty(), "{}{} from {bytes:?}", run.out, run.errors);
        }
        let latin: Vec<_> = text.chars().map(|letter| letter as u8).collect();
        assert!(piped(arguments, latin).fails(0, &["warning", "Windows-1252"]).out.contains(expected));
    }
    assert_eq!(piped("run -", b"print \"\x80 \x93\x9F\xFF\"").succeeds(), "€ “Ÿÿ\n");
}

#[test]
fn other_formats_take_typeset_quotes_and_minus_signs() {
    for (arguments, text, expected) in &SAMPLES[2..] {
        let pieces = text.split('"').zip(["“", "”"].into_iter().cycle()).flat_map(|(piece, quote)| [piece, quote]);
        let pasted = pieces.collect::<String>().trim_end_matches('“').replace(" -", " −");
        assert!(piped(arguments, pasted).succeeds().contains(expected));
    }
}

#[test]
fn what_cannot_be_read_as_it_was_meant_is_named() {
    let tree = |node: &str| format!("game G {{\n players a, b\n tree {node}\n}}\nuse G");
    for (text, cause) in [
        ("print true && true", "write `and`"),
        ("print true ∧ true", "write `and`"),
        ("print −1", "write `-`"),
        ("print “a”", "straight double quotes"),
        ("print ﬁrst([1])", "a ligature (U+FB01)"),
        ("let zoë = 1\nprint zoe\u{308}", "U+0308"),
        ("print \x1B[1m1\x1B[0m", "colour code"),
        ("def half = 0,5", "write `0.5`"),
        (&tree("chance { x weight 0,25 -> end }"), "write `0.25`"),
        (&tree("a { x -> (1,5, 2) }"), "a decimal takes a point"),
        ("NFG 1 R \"\" { \"a\" } { 2 } -1,5 2", "`-1,5` is two"),
        ("EFG 2 R \"\" { \"a\" } t \"\" 1 \"\" { 1,5 }", "`1,5` is two"),
        ("EFG 2 R \"\" { \"a\" } c \"\" 1 \"\" { \"x\" 0,5 \"y\" 0,5 } 0", "`0,5` is two"),
        ("%PDF-1.7", "a PDF document"),
        ("PK\x03\x04", "office document"),
        ("\n\n<!DOCTYPE html>", "a web page"),
        ("\0\0\0\0", "binary data"),
    ] {
        piped("run -", text).fails(2, &[cause]);
    }
}

#[test]
fn arguments_may_be_pasted_too() {
    assert_eq!(ludex("eval std:nim “pile” --game ‘Nim([2,\u{a0}3])’ --after \"'take(0, 1)'\"").succeeds(), "[1, 3]\n");
    ludex("eval std:nim 'pile[0] − 1'").fails(2, &["<expression>:1:9", "write `-`"]);
    ludex("solve std:nim –game Nim").fails(2, &["plain hyphens"]);
}

#[test]
fn undecodable_bytes_are_reported_with_their_place() {
    piped("run -", b"print \"\xC3\xA9\"\n// caf\xE9\n").fails(2, &["<stdin>:2:7", "0xE9"]);
    piped("run -", b"\xFF\xFEp\0\x00\xD8").fails(2, &["<stdin>:1:2", "UTF-16"]);
    piped("run -", b"print \x1B[2J").fails(2, &["U+001B", "print ?[2J"]);
}

#[test]
fn imports_are_decoded_as_other_files_are() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.game"), b"def caf\xE9 = 1").unwrap();
    fs::write(folder.path().join("empty.game"), "").unwrap();
    fs::write(folder.path().join("matrix.nfg"), SAMPLES[3].1).unwrap();
    let run = |text: &str| {
        let mut run = command("run -");
        run.current_dir(folder.path());
        feed(run, text.as_bytes())
    };
    assert_eq!(run("import \"old.game\"\nprint café").fails(0, &["old.game:1:8", "Windows-1252"]).out, "1\n");
    run("import \"empty.game\"").fails(0, &["`empty.game` is empty"]);
    assert_eq!(run("import \"matrix.nfg\"\nuse repeated(`matrix`, 2)\nprint solve().value").succeeds(), "[-3]\n");
    fs::write(folder.path().join("loop.pg"), SAMPLES[4].1).unwrap();
    run("import \"loop.pg\"").fails(2, &["ludex convert"]);
}

#[test]
fn imports_are_relative_to_their_file_and_read_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    for (name, text) in [
        ("main.game", "import \"parts/left.game\"\nimport \"parts/base.game\"\nprint best == king"),
        ("parts/left.game", "import \"../parts/base.game\"\ndef best = king"),
        ("parts/base.game", "enum Card { jack, king }\nprint \"not run\""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut run = command("run");
    run.arg(folder.path().join("main.game"));
    assert_eq!(feed(run, b"").succeeds(), "true\n");
}

#[test]
fn a_source_that_is_not_there_gets_a_hint() {
    ludex("solve std:nym").fails(2, &["did you mean `nim`"]);
    ludex("solve nim").fails(2, &["std:nim"]);
    ludex("solve tests/games/kuhn").fails(2, &["kuhn.game"]);
    ludex("solve tests").fails(2, &["cannot read `tests`"]);
}
