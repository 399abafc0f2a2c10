//! What games that are made from other games, or from formulas, offer besides their rules.

use std::sync::Arc;

use ludex_diagnostic::Span;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::{Game, Move, Player, Rational, Result};

/// The names of the moves that say on which side of `parallel` a move is made.
pub const BOARDS: [&str; 2] = ["on_left", "on_right"];

/// The proposition of `parallel` that both sides stand in the same position.
pub const MIRRORED: &str = "mirrored";

/// The chance moves between the rounds of a discounted game. No game numbers its own moves this high.
pub const ANOTHER_ROUND: (Move, &str) = (Move(u64::MAX - 1), "another_round");
pub const NO_MORE_ROUNDS: (Move, &str) = (Move(u64::MAX), "no_more_rounds");

/// Numbers moves by how they are written. The compiler and a game share one, so either may meet a move first.
#[derive(Default)]
pub struct Spellings(RwLock<Numbering>);

#[derive(Default)]
struct Numbering {
    texts: Vec<Arc<str>>,
    moves: FxHashMap<Arc<str>, Move>,
}

impl Spellings {
    pub fn number(&self, text: &str) -> Move {
        let Numbering { texts, moves } = &mut *self.0.write();
        *moves.entry(text.into()).or_insert_with_key(|text| {
            texts.push(text.clone());
            Move(texts.len() as u64 - 1)
        })
    }

    /// Empty for a move that was not numbered here.
    pub fn text(&self, made: Move) -> Arc<str> {
        let numbering = self.0.read();
        usize::try_from(made.0).ok().and_then(|number| numbering.texts.get(number)).cloned().unwrap_or_default()
    }
}

/// The name and the arguments of a move as it is written.
pub fn split_move(text: &str) -> (&str, Vec<&str>) {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut quoted = false;
    for (place, letter) in text.char_indices() {
        quoted ^= letter == '`';
        let (cuts, deeper) = match letter {
            '(' | '[' if !quoted => (depth == 0, 1),
            ')' | ']' if !quoted => (depth == 1, -1),
            ',' if !quoted => (depth == 1, 0),
            _ => (false, 0),
        };
        depth += deeper;
        if cuts {
            pieces.push(text[start..place].trim_start());
            start = place + 1;
        }
    }
    if pieces.is_empty() { (text, pieces) } else { (pieces.remove(0), pieces) }
}

/// A position in words.
#[derive(Default)]
pub struct Caption {
    /// The part of a formula that is in dispute.
    pub focus: Option<Span>,
    /// Each with its heading.
    pub lines: Vec<(String, String)>,
}

/// The rounds of a repeated game that lie before a position.
pub trait Past {
    fn rounds_played(&self, state: &[u64]) -> Result<u64>;

    /// The player's last move in the round that lies `back` rounds ago, if there was one.
    fn previous(&self, state: &[u64], player: Player, back: u64) -> Result<Option<Move>>;
}

/// What is left of a game that is repeated a number of times, and in which every round ends.
pub struct RoundsLeft {
    /// The game of one round. A position begins with the state of the present one.
    pub round: Arc<dyn Game>,
    /// What each player has been paid for the rounds that have ended.
    pub earned: Vec<Rational>,
    /// How many rounds follow the present one.
    pub later: u64,
}

/// One of the two games that a game is made of.
pub struct Operand<'a> {
    /// 0 for the left and 1 for the right.
    pub side: usize,
    pub game: &'a dyn Game,
    /// Where its state begins in that of the whole.
    pub offset: usize,
}

/// How one end fares in a player's `prefers`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Grade {
    Class(usize),
    /// This end is in no class, and so compares only with itself.
    Unranked(Vec<u64>),
}

/// What a player makes of the end of several games. To be better, an end must be at least as good in every part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Standing {
    /// One for each game in which the player goes by `prefers`.
    pub grades: Vec<Grade>,
    /// What the other games pay together.
    pub payoff: Rational,
}

/// What can be read off a position that has no variables of its own. States may be longer than the game's.
pub trait Annotations {
    /// Whether a proposition of the games that this one is made from holds.
    fn holds(&self, _proposition: &str, _state: &[u64]) -> Result<bool> {
        Ok(false)
    }

    /// Whether a proposition held at the end of a round that has been played. That too is part of an outcome.
    fn held_in_a_round(&self, _proposition: &str, _state: &[u64]) -> Result<bool> {
        Ok(false)
    }

    /// The operand on this side, or without one, the last to have begun.
    fn operand(&self, _side: Option<usize>, _state: &[u64]) -> Result<Option<Operand<'_>>> {
        Ok(None)
    }

    /// Present if the end is made of the ends of other games.
    fn standing(&self, _player: Player, _end: &[u64]) -> Result<Option<Standing>> {
        Ok(None)
    }

    fn past(&self) -> Option<&dyn Past> {
        None
    }

    fn caption(&self, state: &[u64]) -> Result<Caption>;
}

/// Decides a game in which one of two players has a winning strategy everywhere, because even an endless play has a
/// winner. States may be longer than the game's.
pub trait Referee {
    fn winner(&self, state: &[u64]) -> Result<Player>;

    /// The move of a winning strategy, if the player on turn has one.
    fn winning_move(&self, state: &[u64]) -> Result<Option<Move>>;

    /// What the winner's strategy amounts to in logic, such as a model or a proof.
    fn witness(&self, _state: &[u64]) -> Result<Option<String>> {
        Ok(None)
    }
}
