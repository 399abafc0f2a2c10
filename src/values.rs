//! The small values that sessions and positions give.

use std::fmt;

use ludex_game::Rational;

#[cfg(doc)]
use crate::{Position, Session};

/// What happens next at a [`Position`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    /// The game has ended.
    End,
    /// Chance moves, with the odds that [`Position::probability`] gives.
    Chance,
    /// This player moves.
    Player(usize),
    /// Several players move at once, by [`Position::play_together`].
    Simultaneous,
}

impl Turn {
    pub(crate) fn of(turn: ludex_game::Turn) -> Turn {
        match turn {
            ludex_game::Turn::End => Turn::End,
            ludex_game::Turn::Chance => Turn::Chance,
            ludex_game::Turn::Player(player) => Turn::Player(player),
            ludex_game::Turn::Players(_) => Turn::Simultaneous,
        }
    }
}

/// A move with its arguments and its maker. It means the same at every position of its game, and nothing in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub(crate) number: ludex_game::Move,
    pub(crate) game: u64,
    pub(crate) player: Option<u16>,
}

impl Move {
    /// Who makes it, unless chance does.
    pub fn player(self) -> Option<usize> {
        self.player.map(usize::from)
    }
}

/// An exact fraction. It displays as in source, such as `1` or `-1/18`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(pub(crate) Rational);

impl Number {
    /// The nearest float.
    pub fn to_f64(&self) -> f64 {
        self.0.to_f64().value()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A key for what a player knows. Two are equal just if they are one player's, at positions that the player confuses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InformationSet(pub(crate) Vec<u64>);

/// What best play gives, from [`Session::solve`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    pub(crate) value: Vec<Number>,
    pub(crate) best: Vec<Move>,
}

impl Solution {
    /// Each player's payoff.
    pub fn value(&self) -> &[Number] {
        &self.value
    }

    /// All the optimal moves. There are none at the end, at chance's turn, where several players move at once and under
    /// hidden information.
    pub fn best(&self) -> &[Move] {
        &self.best
    }
}
