//! Where an explanation has got to, and the words for it.

use ludex_game::formula::Relation;
use ludex_game::{Game, Result, Turn};

use crate::ModelChecker;
use crate::programs::route::{TransitionLabel, write_labels};
use crate::programs::runs::ProgramRun;
use crate::programs::transitions::labels_from_start;

/// The most labels that are written out. A longer way loses its middle.
const MOST_LABELS: usize = 400;

#[derive(Clone)]
pub struct Cursor {
    pub position: Vec<u64>,
    pub indent: usize,
    /// Whether the formula that is being explained is part of a definition in the library.
    pub in_library: bool,
    /// The way here from where the explanation began, or from where it last jumped to.
    labels: Vec<TransitionLabel>,
    has_jumped: bool,
    /// Why it jumped there, such as "which ann cannot rule out".
    reason: Option<String>,
    /// Whether the reader has been told how it got here.
    introduced: bool,
}

impl Cursor {
    pub fn at(position: &[u64]) -> Cursor {
        Cursor {
            position: position.to_vec(),
            indent: 0,
            in_library: false,
            has_jumped: false,
            reason: None,
            labels: Vec::new(),
            introduced: true,
        }
    }

    pub fn after(&self, run: ProgramRun) -> Cursor {
        let more = run.route.labels();
        let introduced = self.introduced && more.is_empty();
        Cursor { position: run.target, labels: [self.labels.clone(), more].concat(), introduced, ..self.clone() }
    }

    /// Goes to a position that is to be named, without showing a way there.
    pub fn jump(&self, position: Vec<u64>, reason: Option<String>) -> Cursor {
        Cursor { position, labels: Vec::new(), has_jumped: true, reason, introduced: false, ..*self }
    }

    pub fn is_introduced(&self) -> bool {
        self.introduced
    }

    /// The words that bring the reader here, if they are not here already.
    pub fn introduction(&mut self, checker: &ModelChecker) -> Result<Option<String>> {
        if std::mem::replace(&mut self.introduced, true) {
            return Ok(None);
        }
        let way = write_route(&self.labels, checker.rules());
        Ok(Some(if self.has_jumped && self.labels.is_empty() {
            let reason = self.reason.as_ref().map_or_else(String::new, |reason| format!(", {reason}"));
            format!("at {}{reason}", locate(checker, &self.position)?)
        } else if self.has_jumped {
            format!("after `{way}` from there, at {}", locate(checker, &self.position)?)
        } else if self.labels.iter().all(|label| matches!(label, TransitionLabel::Step(..))) {
            format!("after `{way}`")
        } else if self.labels.contains(&TransitionLabel::Relation(Relation::Anywhere)) {
            format!("at {}", locate(checker, &self.position)?)
        } else {
            format!("after `{way}`, at {}", locate(checker, &self.position)?)
        }))
    }
}

pub fn write_route(labels: &[TransitionLabel], game: &dyn Game) -> String {
    match labels.len().checked_sub(MOST_LABELS) {
        None | Some(0) => write_labels(labels, game),
        Some(_) => {
            let (first, last) = (&labels[..MOST_LABELS / 20], &labels[labels.len() - MOST_LABELS / 20..]);
            let left_out = labels.len() - first.len() - last.len();
            format!("{}; ... {left_out} more steps ...; {}", write_labels(first, game), write_labels(last, game))
        }
    }
}

/// Names a position by a shortest play to it from the start of the game.
pub fn locate(checker: &ModelChecker, position: &[u64]) -> Result<String> {
    if checker.is_model() {
        return checker.name_position(position);
    }
    let labels = labels_from_start(checker.original(), position)?;
    Ok(match labels.is_empty() {
        true => "the start".to_string(),
        false => format!("the position `{}` from the start", write_route(&labels, checker.rules())),
    })
}

/// Whose turn it is, or who has won.
pub fn describe_turn(game: &dyn Game, position: &[u64]) -> Result<String> {
    let names = |players: ludex_game::PlayerSet| {
        players.iter().map(|player| game.info().players[player].as_str()).collect::<Vec<_>>().join(" and ")
    };
    Ok(match game.turn(position)? {
        Turn::End => match game.winners(position)? {
            winners if winners.is_empty() => "the game has ended with no winner".to_string(),
            winners => format!("the game has ended in a win for {}", names(winners)),
        },
        Turn::Chance => "it is chance's turn".to_string(),
        turn => format!("it is the turn of {}", names(turn.players())),
    })
}

/// The text, cut to at most about so many characters.
pub fn shorten(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_string(), |(cut, _)| format!("{} ...", &text[..cut]))
}
