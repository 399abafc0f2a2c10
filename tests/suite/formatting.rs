//! `ludex fmt`: what it does to files, and that the project's own sources are formatted.

use std::fs;
use std::path::Path;

use ludex_diagnostic::FileId;
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Run, command, feed, files, piped, root};

fn fmt_in(folder: &Path, arguments: &str) -> Run {
    let mut run = command(&format!("fmt {arguments}"));
    run.current_dir(folder);
    feed(run, b"")
}

#[test]
fn all_shipped_sources_are_formatted() {
    let folders = ["stdlib", "examples", "benches", "tests/games", "tests/scripts"];
    let mut run = command("fmt --check");
    run.args(folders.into_iter().flat_map(|folder| files(folder, "game")));
    feed(run, b"").succeeds();
}

#[test]
fn standard_input_goes_to_standard_output() {
    assert_eq!(piped("fmt -", "print 1+2").succeeds(), "print 1 + 2\n");
    assert_eq!(piped("fmt - --json", "print 1").json(), json!({"changed": ["<stdin>"], "text": "print 1\n"}));
    assert_eq!(piped("fmt --check -", "print 1\n").succeeds(), "");
    assert_eq!(piped("fmt --check -", "\nprint 1\n").fails(1, &["<stdin>:1:1", "blank line"]).out, "");
    assert_eq!(piped("fmt -", "print 1+").fails(2, &["<stdin>:1:"]).out, "");
}

#[test]
fn a_check_writes_nothing_and_a_bad_file_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let texts = [("loose.game", "print 1\nprint  2\n"), ("bad.game", "print  (1\n"), ("tree.efg", "EFG  2")];
    texts.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    fmt_in(folder.path(), "--check loose.game").fails(1, &["loose.game:2:7", "would be `print 2`"]);
    fmt_in(folder.path(), "--check loose.game bad.game").fails(2, &["not formatted", "never closed"]);
    assert_eq!(read("loose.game"), texts[0].1);
    fmt_in(folder.path(), "bad.game tree.efg lose.game loose.game").fails(2, &["bad.game:1:8", "not Ludex", "no such"]);
    assert_eq!(texts.map(|(name, _)| read(name)), ["print 1\nprint 2\n", texts[1].1, texts[2].1]);
    assert_eq!(folder.path().read_dir().unwrap().count(), texts.len());
}

#[test]
fn encodings_and_line_endings_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
        |text| text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
        |text| text.chars().filter_map(|letter| u8::try_from(letter).ok()).collect(),
    ];
    let file = folder.path().join("a.game");
    for (encode, mark) in encodings.into_iter().flat_map(|encode| [(encode, "\u{FEFF}"), (encode, "")]) {
        fs::write(&file, encode(&format!("{mark}print  é\r\nprint 2"))).unwrap();
        assert_eq!(fmt_in(folder.path(), "a.game --json").json(), json!({"changed": ["a.game"]}));
        assert_eq!(fs::read(&file).unwrap(), encode(&format!("{mark}print é\r\nprint 2\r\n")));
        fmt_in(folder.path(), "--check a.game").succeeds();
    }
    let damaged = b"print  1 // \xC3\xA9 \xE9\n";
    fs::write(&file, damaged).unwrap();
    fmt_in(folder.path(), "a.game").fails(2, &["UTF-8"]);
    assert_eq!(fs::read(&file).unwrap(), damaged);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("a.game"), folder.path().join("link.game"));
    fs::write(&file, "print  1").unwrap();
    symlink("a.game", &link).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
    fmt_in(folder.path(), "link.game").fails(2, &["read-only"]);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
    fmt_in(folder.path(), "link.game").succeeds();
    assert_eq!(fs::read_to_string(&file).unwrap(), "print 1\n");
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

/// `INSTA_UPDATE=always` rewrites the blocks. One that is saved as `loose.game` shows what the formatter mends.
#[test]
fn the_manuals_code_is_formatted() {
    for page in files("docs", "md").into_iter().chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let format = |block: &str| {
            let (fence, code) = block.split_once('\n').filter(|(fence, _)| fence.starts_with("ludex"))?;
            let formatted = ludex_formatter::format(FileId(0), code).ok().filter(|_| !fence.ends_with("loose.game"))?;
            Some(format!("{fence}\n{formatted}"))
        };
        let blocks: Vec<_> = text.split("```").map(|block| format(block).unwrap_or(block.to_owned())).collect();
        if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
            fs::write(&page, blocks.join("```")).unwrap();
        } else {
            assert_eq!(text, blocks.join("```"), "{}", page.display());
        }
    }
}
