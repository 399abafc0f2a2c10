//! Reading files: encodings, line ends and imports.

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

#[test]
fn undecodable_bytes_are_reported_with_their_place() {
    piped("run -", b"print 1\n// caf\xE9\n").fails(2, &["<stdin>:2:7", "0xE9"]);
    piped("run -", b"\xFF\xFEp\0\x00\xD8").fails(2, &["<stdin>:1:2", "UTF-16"]);
    piped("run -", b"print \x1B[2J").fails(2, &["U+001B", "print ?[2J"]);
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
