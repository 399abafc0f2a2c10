//! The reference is complete, and the manual's copy of it is fresh.

use std::path::Path;

use ludex_grammar::token::{DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, RESERVED_WORDS};
use ludex_outline::{Meaning, reference};
use pretty_assertions::assert_eq;

#[test]
fn every_library_name_is_documented() {
    let bare = reference::entries().filter(|entry| entry.doc().is_none_or(|doc| doc.is_empty()));
    assert_eq!(bare.map(|entry| (entry.name(), entry.standing())).collect::<Vec<_>>(), []);
}

#[test]
fn every_keyword_has_help() {
    let keywords = [FILE_WORDS, GAME_WORDS, DEFINITION_WORDS].into_iter().flatten().map(|(word, _)| *word);
    for word in keywords.chain(RESERVED_WORDS.iter().map(|(word, _)| *word)) {
        assert!(reference::look_up(word).iter().any(|entry| matches!(entry, Meaning::Keyword(_))), "{word}");
    }
}

#[test]
fn the_page_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/library.md");
    if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        std::fs::write(&path, reference::page()).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert_eq!(page, reference::page(), "`INSTA_UPDATE=always` rewrites the page");
}
