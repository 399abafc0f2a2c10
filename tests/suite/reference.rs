//! The reference is complete, and the manual's copy of it is fresh.

use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::FileId;
use ludex_grammar::token::{DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, Kind, RESERVED_WORDS};
use ludex_outline::{Home, Meaning, Outline, Project, reference};
use ludex_session::built_ins;
use pretty_assertions::assert_eq;

#[test]
fn every_library_name_is_documented() {
    let bare = reference::entries(built_ins()).filter(|entry| entry.doc().is_none_or(|doc| doc.is_empty()));
    assert_eq!(bare.map(|entry| (entry.name(), entry.standing())).collect::<Vec<_>>(), []);
}

#[test]
fn every_keyword_has_help() {
    let keywords = [FILE_WORDS, GAME_WORDS, DEFINITION_WORDS].into_iter().flatten().map(|(word, _)| *word);
    for word in keywords.chain(RESERVED_WORDS.iter().map(|(word, _)| *word)) {
        assert!(
            reference::look_up(built_ins(), word).iter().any(|entry| matches!(entry, Meaning::Keyword(_))),
            "{word}"
        );
    }
}

#[test]
fn the_page_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/library.md");
    if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        std::fs::write(&path, reference::page(built_ins())).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert_eq!(page, reference::page(built_ins()), "`INSTA_UPDATE=always` rewrites the page");
}

/// The checker accepts these files, so each name in them has a meaning.
#[test]
fn every_name_in_the_library_and_the_scripts_is_found() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["stdlib", "tests/scripts"].into_iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "game")) {
        let text = std::fs::read_to_string(&path).unwrap();
        let outline = Arc::new(Outline::new(Home::File(path.clone()), text.clone()));
        let project =
            Project::new(outline, built_ins(), &mut |path| Some((path.into(), std::fs::read_to_string(path).ok()?)));
        let names = ludex_grammar::tokens(FileId(0), &text).into_iter().filter(|token| token.kind == Kind::Name);
        for name in names.map(|token| token.span.bytes()).filter(|name| !text[..name.start].ends_with('@')) {
            let found = project.meaning_at(name.start).and_then(|(_, meaning)| meaning).map(Meaning::written);
            // The name of a built-in's parameter leads to the built-in.
            if found.is_some() && text[name.end..].starts_with(" = ") {
                continue;
            }
            assert_eq!(found.as_deref(), Some(&text[name.clone()]), "{} at {name:?}", path.display());
        }
    }
}
