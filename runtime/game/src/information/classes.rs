//! The classes of positions that a player confuses, and what is said when two of them differ.

use ludex_diagnostic::Diagnostic;

use super::explored::{Explored, Position};
use super::interner::Interner;
use crate::{Error, Game, Information, Move, Play, Player, Result, Turn};

/// Numbers classes from 0 as they are met. No two players share a number.
#[derive(Clone, Debug, Default)]
pub struct Classes {
    numbers: Interner,
    buffer: Vec<u64>,
}

impl Classes {
    /// A number that two states of one game share if and only if the player confuses them.
    pub fn of(&mut self, game: &dyn Game, state: &[u64], player: Player) -> Result<u32> {
        self.given_turn(game, state, game.turn(state)?, player)
    }

    /// [`Classes::of`] for callers who know whose turn it is.
    pub fn given_turn(&mut self, game: &dyn Game, state: &[u64], turn: Turn, player: Player) -> Result<u32> {
        self.buffer.clear();
        let (on_turn, ended) = (turn.players().contains(player), turn == Turn::End);
        self.buffer.push((player as u64) << 2 | u64::from(on_turn) << 1 | u64::from(ended));
        match game.info().information {
            Information::Perfect => self.buffer.extend_from_slice(state),
            Information::Viewed => game.view(state, player, &mut self.buffer)?,
            Information::Perceived => unreachable!("`with_memory` has turned percepts into views"),
        }
        Ok(self.numbers.intern(&self.buffer))
    }

    pub(super) fn at(&mut self, game: &dyn Game, explored: &Explored, at: Position, player: Player) -> Result<u32> {
        self.given_turn(game, explored.state(at), explored.turn(at), player).map_err(|error| explored.blame(error, at))
    }
}

/// Each position where the player is on turn, with its class. Classes are numbered from 0 in this order.
pub(super) fn turns_of(game: &dyn Game, explored: &Explored, player: Player) -> Result<Vec<(Position, u32)>> {
    let mut classes = Classes::default();
    let turns = explored.positions().filter(|&position| explored.turn(position).players().contains(player));
    turns.map(|position| Ok((position, classes.at(game, explored, position, player)?))).collect()
}

/// Two plays that together show why a property fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    pub first: Play,
    pub second: Play,
}

impl Confusion {
    pub(super) fn between(explored: &Explored, first: Position, second: Position) -> Confusion {
        Confusion { first: explored.play_to(first), second: explored.play_to(second) }
    }

    /// Both plays from `from`, as programs.
    pub fn write(&self, game: &dyn Game, from: &[u64]) -> (String, String) {
        (self.first.write(game, from), self.second.write(game, from))
    }

    /// The error for a mover who confuses the ends of these plays, though they offer different moves.
    pub(super) fn leak(&self, game: &dyn Game, from: &[u64], player: Player, offers: [&[Move]; 2]) -> Error {
        let (first, second) = self.write(game, from);
        let only_in = |side: usize| offers[side].iter().find(|offered| !offers[1 - side].contains(offered));
        let (odd, with, without) = match only_in(0) {
            Some(odd) => (odd, first, second),
            None => (only_in(1).expect("the offers differ"), second, first),
        };
        let name = &game.info().players[player];
        let odd = game.write_move(*odd);
        Diagnostic::error(format!("{name} cannot tell two positions apart, but only one of them offers `{odd}`"))
            .note(format!("it is offered after: {with}"))
            .note(format!("it is not offered after: {without}"))
            .note("the moves on offer would give the secret away: offer the same moves, or reveal the difference")
            .into()
    }
}

/// The error for a game whose tree of plays is needed, given a play whose last step lies on a cycle.
pub(super) fn endless_tree(game: &dyn Game, from: &[u64], play: &Play) -> Error {
    Diagnostic::limit("the tree of plays has no end, because a position can come round again")
        .note(format!("the last step of this play lies on a cycle: {}", play.write(game, from)))
        .note("bound the length of play, for instance by counting moves in a variable")
        .into()
}
