//! What could be typed at a place.

use std::ops::Range;

use ludex_grammar::token::{DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, Keyword, Kind, Literal, RESERVED_WORDS, Token};
use rustc_hash::FxHashSet;

use crate::{Meaning, Project, reference, words};

#[derive(Default)]
pub struct Suggestions<'a> {
    /// What has been typed of the word, and would be replaced.
    pub typed: Range<usize>,
    /// The nearest first.
    pub meanings: Vec<Meaning<'a>>,
    /// Other names in the code around that does not parse, as they are written. They may be bound there.
    pub guesses: Vec<&'a str>,
    /// Whether this is the path of an `import`, for which the caller may look at the files.
    pub is_path: bool,
}

impl Project {
    pub fn suggestions(&self, offset: usize) -> Suggestions<'_> {
        let outline = self.outline();
        let touched = outline.tokens_in(&(0..offset)).last().filter(|token| token.span.bytes().end >= offset);
        let written = touched.map_or("", |token| outline.written(token));
        let is_import =
            |token: &Token| token.kind == Kind::Keyword(Keyword::Import) || outline.written(token) == "import";
        let start = match touched.map(|token| (token.kind, token.span.bytes().start)) {
            Some((_, start)) if written.starts_with('"') => {
                let is_path = outline.token_before(start).is_some_and(is_import)
                    && outline.text[start + 1..offset].find('"').is_none();
                return Suggestions { typed: start + 1..offset, is_path, ..Suggestions::default() };
            }
            Some((Kind::Comment | Kind::DocComment | Kind::Literal(Literal::Number), _)) => {
                return Suggestions { typed: offset..offset, ..Suggestions::default() };
            }
            Some((_, start)) if written.starts_with(|first: char| first.is_alphabetic() || "_`".contains(first)) => {
                start
            }
            _ => offset,
        };
        let previous = outline.token_before(start);
        let starts_line = previous.is_none_or(|it| outline.text[it.span.bytes().start..start].contains(['\r', '\n']));
        let mut meanings = Vec::new();
        let mut guesses = Vec::new();
        match previous {
            Some(token) if is_import(token) && !starts_line => {
                meanings.extend(reference::modules().map(Meaning::Source))
            }
            Some(token) if token.kind == Kind::Dot => meanings = self.after_dot(token.span.bytes().start),
            _ => {
                let follows_modifier =
                    previous.is_some_and(|it| matches!(it.kind, Kind::Keyword(Keyword::Modifier(_))));
                meanings = self.scope(start);
                meanings.extend(self.keywords(start, starts_line || follows_modifier));
                let around = outline.broken.iter().filter(|stretch| stretch.start <= offset && offset <= stretch.end);
                let names = around.flat_map(|stretch| outline.tokens_in(stretch)).filter(|it| it.kind == Kind::Name);
                guesses.extend(names.filter(|it| it.span.bytes().start != start).map(|it| outline.written(it)));
            }
        }
        let mut seen = FxHashSet::default();
        meanings.retain(|meaning| seen.insert(meaning.written()));
        guesses.retain(|guess| seen.insert((*guess).to_owned()));
        Suggestions { typed: start..offset, meanings, guesses, is_path: false }
    }

    fn keywords(&self, offset: usize, may_declare: bool) -> impl Iterator<Item = Meaning<'_>> {
        let is_in_game = self.outline().top_level().any(|it| it.sort.is_game() && it.extent.contains(&offset));
        let foreign = if is_in_game { FILE_WORDS } else { GAME_WORDS };
        let lists = |list: &[(&str, Keyword)], name: &str| list.iter().any(|(word, _)| *word == name);
        let suits = move |name: &str| {
            let declares = [FILE_WORDS, GAME_WORDS, DEFINITION_WORDS].iter().any(|list| lists(list, name));
            let is_reserved = RESERVED_WORDS.iter().any(|(word, _)| *word == name);
            is_reserved || if declares { may_declare && !lists(foreign, name) } else { is_in_game }
        };
        words::KEYWORDS.iter().filter(move |word| suits(word.name)).map(Meaning::Keyword)
    }
}
