//! Laws that hold for every source of the project, however its white space and comments are scrambled.
//!
//! `LUDEX_SOURCES` names another folder of sources, and `LUDEX_SEEDS=0..500` runs more seeds.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ludex_diagnostic::FileId;
use ludex_game::Random;
use ludex_grammar::token::{Bracket, Kind, Reserved};
use pretty_assertions::assert_eq;

use crate::{format, layouts};

fn gather(path: &Path, texts: &mut Vec<String>) {
    match path.read_dir() {
        Ok(entries) => {
            let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
            paths.sort();
            paths.iter().for_each(|path| gather(path, texts));
        }
        Err(_) if path.extension().is_some_and(|ending| ending == "game") => {
            texts.push(std::fs::read_to_string(path).unwrap());
        }
        Err(_) => {}
    }
}

fn sources() -> Vec<String> {
    let mut texts: Vec<_> = layouts::cases().map(|(text, _)| text.to_owned()).collect();
    let own = ["../stdlib", "../examples", "../tests"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let folders = own.into_iter().chain(std::env::var_os("LUDEX_SOURCES").map(PathBuf::from));
    folders.for_each(|folder| gather(&folder, &mut texts));
    texts.retain(|text| ludex_grammar::parse_file(FileId(0), text).is_ok());
    assert!(texts.len() > 50);
    texts
}

fn seeds() -> Range<u64> {
    let chosen = std::env::var("LUDEX_SEEDS").unwrap_or("0..1".into());
    let (start, end) = chosen.split_once("..").expect("a range");
    start.parse().unwrap()..end.parse().unwrap()
}

fn tokens(text: &str) -> Vec<(Kind, &str)> {
    let tokens = ludex_grammar::tokens(FileId(0), text).into_iter();
    tokens.map(|token| (token.kind, text[token.span.bytes()].trim_end_matches([' ', '\t']))).collect()
}

/// Calls `check` with each source, a generator, and words that say how to repeat the case.
fn for_each_case(check: impl Fn(&str, &mut Random, &str)) {
    for text in sources() {
        seeds().for_each(|seed| check(&text, &mut Random::stream(seed, text.len() as u64), &format!("seed {seed}")));
    }
}

#[test]
fn spaces_within_lines_make_no_difference() {
    for_each_case(|text, random, case| {
        let spread = tokens(text).into_iter().flat_map(|(_, token)| [*random.pick(&[" ", "  ", "\t", " \t  "]), token]);
        assert_eq!(format(&spread.collect::<String>()), format(text), "{case}");
    });
}

#[test]
fn no_breaks_or_comments_change_the_tokens_or_need_a_second_run() {
    for_each_case(|text, random, case| {
        let scrambled = scramble(text, random);
        let formatted = format(&scrambled);
        let written = |text| tokens(text).into_iter().filter(|(kind, _)| *kind != Kind::Newline).collect::<Vec<_>>();
        assert_eq!(written(&formatted), written(&scrambled), "{case}");
        assert_eq!(format(&formatted), formatted, "{case}");
    });
}

/// Adds comments and breaks wherever a line may go on, joins such lines, and makes names long enough to force wrapping.
fn scramble(text: &str, random: &mut Random) -> String {
    const BREAKS: &[&str] = &["\n", "\n", "\n\n\n", " // a\n", "\n// b\n", "\n\n/// c\n\n", " //\n//d \n"];
    let (rarity, suffix) = (*random.pick(&[2, 8, 1000]), "_".repeat(*random.pick(&[0, 0, 9, 40])));
    let (mut scrambled, mut open, mut previous) = (String::new(), Vec::new(), Kind::Newline);
    for (kind, token) in tokens(text) {
        let goes_on = open.last().is_some_and(|bracket| *bracket != Bracket::Curly)
            || matches!(previous, Kind::Comma | Kind::Colon | Kind::Assign(_) | Kind::Reserved(_) | Kind::Open(_))
            || matches!(previous, Kind::Semicolon | Kind::Compare(_) | Kind::Arrow | Kind::Bar);
        let may_break = goes_on
            || matches!(
                kind,
                Kind::Newline | Kind::Close(_) | Kind::Open(Bracket::Curly) | Kind::Bar | Kind::Semicolon
            )
            || matches!(kind, Kind::Reserved(Reserved::And | Reserved::Or | Reserved::Else | Reserved::When));
        if kind == Kind::Newline && goes_on && !previous.is_comment() && random.below(2) == 0 {
            continue;
        }
        if may_break && !previous.is_comment() && random.below(rarity) == 0 {
            scrambled += *random.pick(BREAKS);
        }
        scrambled.extend([" ", token, if kind == Kind::Name && !token.starts_with('`') { &suffix } else { "" }]);
        match kind {
            Kind::Open(bracket) => open.push(bracket),
            Kind::Close(_) => drop(open.pop()),
            _ => {}
        }
        previous = kind;
    }
    scrambled
}
