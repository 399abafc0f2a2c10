//! Where an explanation has got to, and the words for it.

use ludex_game::formula::Relation;
use ludex_game::{Game, Result, Turn};

use crate::ModelChecker;
use crate::hops::Leg;
use crate::runs::Run;

/// The most legs that are written out. A longer way loses its middle.
const MOST_LEGS: usize = 400;

#[derive(Clone)]
pub struct Place {
    pub position: Vec<u64>,
    pub indent: usize,
    /// The way here from where the explanation began.
    legs: Vec<Leg>,
    /// Whether the reader has been told of all of it.
    told: bool,
}

impl Place {
    pub fn at(position: &[u64]) -> Place {
        Place { position: position.to_vec(), indent: 0, legs: Vec::new(), told: true }
    }

    pub fn after(&self, run: Run) -> Place {
        let more = run.route.legs();
        let told = self.told && more.is_empty();
        Place { position: run.target, indent: self.indent, legs: [self.legs.clone(), more].concat(), told }
    }

    pub fn is_told(&self) -> bool {
        self.told
    }

    /// The words that bring the reader here, if they are not here already.
    pub fn tell(&mut self, checker: &ModelChecker) -> Result<Option<String>> {
        if std::mem::replace(&mut self.told, true) {
            return Ok(None);
        }
        let way = write_way(&self.legs, checker.rules());
        Ok(Some(if self.legs.iter().all(|leg| matches!(leg, Leg::Step(..))) {
            format!("after `{way}`")
        } else if self.legs.contains(&Leg::Jump(Relation::Anywhere)) {
            format!("at {}", address(checker, &self.position)?)
        } else {
            format!("after `{way}`, at {}", address(checker, &self.position)?)
        }))
    }
}

pub fn write_way(legs: &[Leg], game: &dyn Game) -> String {
    use crate::hops::write_legs;
    match legs.len().checked_sub(MOST_LEGS) {
        None | Some(0) => write_legs(legs, game),
        Some(_) => {
            let (first, last) = (&legs[..MOST_LEGS / 20], &legs[legs.len() - MOST_LEGS / 20..]);
            let left_out = legs.len() - first.len() - last.len();
            format!("{}; ... {left_out} more steps ...; {}", write_legs(first, game), write_legs(last, game))
        }
    }
}

/// Names a position by a shortest play to it from the start of the game.
pub fn address(checker: &ModelChecker, position: &[u64]) -> Result<String> {
    if checker.is_model() {
        return checker.name_position(position);
    }
    let legs = checker.original().legs_from_start(position)?;
    Ok(match legs.is_empty() {
        true => "the start".to_string(),
        false => format!("the position `{}` from the start", write_way(&legs, checker.rules())),
    })
}

/// Whose turn it is, or who has won.
pub fn situation(game: &dyn Game, position: &[u64]) -> Result<String> {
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
