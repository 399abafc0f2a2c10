//! Describes the name under the cursor.

use std::ops::Range;

use ludex_outline::{Meaning, Sort};

use super::{Document, Types};
use crate::Host;

/// What a name means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    /// Where the name stands.
    pub bytes: Range<usize>,
    /// How it is declared or used, as one line of Ludex.
    pub head: Option<String>,
    /// What it is, such as "move of `Nim`".
    pub role: Option<String>,
    /// Its type and its documentation, a paragraph each, with code in backquotes.
    pub paragraphs: Vec<String>,
}

impl Document {
    /// Describes the name at an offset. `types` comes from [`Document::check`], and may be empty.
    pub fn hover(&self, offset: usize, types: &Types, host: &dyn Host) -> Option<Hover> {
        let project = self.project(host);
        let (bytes, meaning) = project.meaning_at(offset)?;
        let types = self.types_at(&bytes, types).or_else(|| match meaning? {
            Meaning::Declared(outline, symbol) if std::ptr::eq(outline, project.outline()) => {
                self.types_at(&symbol.place, types)
            }
            _ => None,
        });
        // Some names, such as `verifier`, are made by a construction and declared nowhere.
        let Some(meaning) = meaning else {
            return Some(Hover { bytes, head: None, role: None, paragraphs: vec![format!("Type: {}", types?)] });
        };
        let head = meaning.head();
        let lead = if head.contains(&format!("{}(", meaning.written())) { "Gives" } else { "Type:" };
        let types = types.filter(|_| has_value(meaning)).map(|types| format!("{lead} {types}"));
        let paragraphs = types.into_iter().chain(meaning.doc()).collect();
        Some(Hover { bytes, head: Some(head), role: Some(meaning.standing()), paragraphs })
    }

    /// The checker gives a name in parentheses the place of the whole, so those may lie around the word.
    fn types_at(&self, word: &Range<usize>, types: &Types) -> Option<String> {
        let is_word = |place: &Range<usize>| {
            let outside = [place.start..word.start, word.end..place.end].map(|part| self.text.get(part));
            place.start <= word.start
                && word.end <= place.end
                && outside.iter().flatten().all(|part| part.trim_matches(['(', ')', ' ']).is_empty())
        };
        types.iter().find(|(place, _)| is_word(place)).map(|(_, types)| format!("`{}`", types.join("` or `")))
    }
}

/// Whether its type would tell the reader more than what it is does.
fn has_value(meaning: Meaning) -> bool {
    use Sort::{Enumeration, Event, Game, Model, Move, Program, Record, Strategy, Type};
    match meaning {
        Meaning::BuiltIn(built_in) => !built_in.is_type(),
        _ => !matches!(
            meaning.sort(),
            Some(Game | Model | Type | Enumeration | Record | Move | Event | Program | Strategy)
        ),
    }
}
