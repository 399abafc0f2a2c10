//! The files for editors are in step with the language.

use std::collections::BTreeSet;

use ludex_grammar::token::{DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, RESERVED_WORDS};
use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::root;

fn read(path: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(root().join("editors").join(path)).unwrap()).unwrap()
}

/// The grammar writes each group of keywords as `\b(one|another)\b`.
#[test]
fn the_textmate_grammar_has_just_the_lexers_words() {
    let manifest = read("package.json");
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    assert!(read(manifest["contributes"]["languages"][0]["configuration"].as_str().unwrap()).is_object());
    let grammar = read(manifest["contributes"]["grammars"][0]["path"].as_str().unwrap()).to_string();
    let groups = grammar.split(r"\\b(").skip(1).filter(|group| !group.starts_with('?'));
    let found: BTreeSet<_> = groups.flat_map(|group| group.split(')').next().unwrap().split('|')).collect();
    let keywords = [FILE_WORDS, GAME_WORDS, DEFINITION_WORDS].into_iter().flatten().map(|(word, _)| *word);
    let words = keywords.chain(RESERVED_WORDS.iter().map(|(word, _)| *word)).chain(["weight", "is", "to", "after"]);
    assert_eq!(found, words.collect());
}
