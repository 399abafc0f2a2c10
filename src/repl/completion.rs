//! Completes commands, sources, names and legal moves.

use std::collections::BTreeSet;

use ludex_grammar::token::{DEFINITION_WORDS, FILE_WORDS, GAME_WORDS, RESERVED_WORDS};
use ludex_outline::reference;
use ludex_session::{Session, module_names};

use super::commands::COMMANDS;

/// With more current positions than this, listing their moves would hold up every prompt.
const MAX_POSITIONS: usize = 100;

/// The commands, names and legal moves that could be typed, from [`Repl::completer`](super::Repl::completer).
#[derive(Clone, Debug)]
pub struct Completer {
    names: Vec<String>,
    moves: Vec<String>,
}

impl Completer {
    /// Rules that fail just leave nothing to complete: `:moves` would show why.
    pub(super) fn of(session: &Session) -> Completer {
        let keywords = FILE_WORDS.iter().chain(DEFINITION_WORDS).chain(GAME_WORDS).map(|(word, _)| *word);
        let mut names = session.names();
        names.extend(keywords.chain(RESERVED_WORDS.iter().map(|(word, _)| *word)).map(str::to_owned));
        names.sort();
        names.dedup();
        let offers = session
            .in_use()
            .ok()
            .filter(|game| game.current_positions() <= MAX_POSITIONS.into())
            .and_then(|game| game.moves().ok());
        let moves = offers.into_iter().flatten().flat_map(|offer| offer.moves).collect();
        Completer { names, moves }
    }

    /// Where the text to replace starts, and what may replace it. There is no answer where a path is being typed.
    pub fn complete(&self, typed: &str) -> Option<(usize, Vec<String>)> {
        let modules = || module_names().map(str::to_owned);
        let word = typed.trim_end_matches(|character: char| character.is_alphanumeric() || character == '_').len();
        Some(match typed.split_once(' ') {
            None if typed.starts_with(':') => {
                matching(typed, 0, COMMANDS.iter().map(|command| format!(":{}", command.name)))
            }
            Some((":help", _)) => {
                let entries = reference::entries(ludex_session::built_ins()).map(|entry| entry.name().to_owned());
                matching(typed, word, entries.chain(self.names.iter().cloned()).collect::<BTreeSet<_>>().into_iter())
            }
            Some((":load", _)) if typed[..word].ends_with(" std:") => matching(typed, word, modules()),
            Some((":load", _)) => return None,
            Some(("import", rest)) if rest.starts_with('"') => return None,
            Some(("import", _)) => matching(typed, word, modules()),
            _ => self.complete_move(typed).unwrap_or_else(|| matching(typed, word, self.names.iter().cloned())),
        })
    }

    /// Moves are offered where a program starts. After a `;` the legal ones would be others.
    fn complete_move(&self, typed: &str) -> Option<(usize, Vec<String>)> {
        let after_play = typed.starts_with("play ").then_some("play".len());
        let opening = typed.rfind(['<', '[', '|']).max(after_play).filter(|_| !typed.contains(';'))?;
        let start = typed.len() - typed[opening + 1..].trim_start().len();
        Some(matching(typed, start, self.moves.iter().cloned()))
            .filter(|(_, moves)| !moves.is_empty() && (after_play.is_some() || start < typed.len()))
    }
}

fn matching(typed: &str, start: usize, candidates: impl Iterator<Item = String>) -> (usize, Vec<String>) {
    (start, candidates.filter(|candidate| candidate.starts_with(&typed[start..])).collect())
}
