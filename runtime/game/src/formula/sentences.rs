//! Formulas of propositional logic, which tableaux and dialogues take apart as they were written.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A place in [`Sentences`]. A sentence comes after its parts.
pub type SentenceId = usize;

/// A longer sentence is cut short when it is written, since sharing can make its text vast.
const MAX_WRITTEN: usize = 2000;

/// `true` is the empty conjunction, and `false` the empty disjunction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sentence {
    /// As it is written in source.
    Letter(Arc<str>),
    Not(SentenceId),
    And(Vec<SentenceId>),
    Or(Vec<SentenceId>),
    Implies(SentenceId, SentenceId),
}

/// Some sentences with all their parts, each once.
#[derive(Clone, Debug, Default)]
pub struct Sentences {
    all: Vec<Sentence>,
    places: FxHashMap<Sentence, SentenceId>,
}

impl Sentences {
    pub fn add(&mut self, sentence: Sentence) -> SentenceId {
        *self.places.entry(sentence).or_insert_with_key(|sentence| {
            self.all.push(sentence.clone());
            self.all.len() - 1
        })
    }

    pub fn all(&self) -> &[Sentence] {
        &self.all
    }

    /// The sentence as source.
    pub fn write(&self, sentence: SentenceId) -> String {
        let mut text = String::new();
        self.write_into(sentence, 0, &mut text);
        if text.len() > MAX_WRITTEN { format!("{}…", &text[..text.floor_char_boundary(MAX_WRITTEN)]) } else { text }
    }

    /// Brackets the sentence if it binds less tightly than `least`.
    fn write_into(&self, sentence: SentenceId, least: u8, text: &mut String) {
        let (tightness, word, parts) = match &self.all[sentence] {
            _ if text.len() > MAX_WRITTEN => return,
            Sentence::Letter(name) => return text.push_str(name),
            Sentence::And(parts) if parts.is_empty() => return text.push_str("true"),
            Sentence::Or(parts) if parts.is_empty() => return text.push_str("false"),
            Sentence::Not(part) => {
                text.push_str("not ");
                return self.write_into(*part, 3, text);
            }
            Sentence::And(parts) => (2, " and ", &parts[..]),
            Sentence::Or(parts) => (1, " or ", &parts[..]),
            Sentence::Implies(premise, conclusion) => (0, " -> ", &[*premise, *conclusion][..]),
        };
        let (open, close) = if tightness < least { ("(", ")") } else { ("", "") };
        for (place, part) in parts.iter().enumerate() {
            text.push_str(if place == 0 { open } else { word });
            self.write_into(*part, tightness + 1, text);
        }
        text.push_str(close);
    }
}
