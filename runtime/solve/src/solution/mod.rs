//! The value of every position of a graph, found component by component from the ends backwards.

mod estimate;
mod subgraph;

pub(crate) mod race;
mod retrograde;
mod solver;
mod stochastic;
mod values;

use ludex_game::graph::{Graph, Position};
use ludex_game::{Game, Limits, Move, Rational, Result, Turn};

use crate::{Method, Ties, Unsolved};
use values::{Value, Values};

/// The distance of a position where best play does not end.
const ENDLESS: u32 = u32::MAX;

/// Best play from every position of a graph. Its methods must be given that graph, and its game.
pub struct Solution {
    table: Values,
    values: Vec<Value>,
    distances: Vec<u32>,
    method: Method,
}

impl Solution {
    /// Solves a graph as if every player saw the whole state. An endless play pays 0.
    pub fn of(game: &dyn Game, graph: &Graph, ties: Ties, limits: &Limits) -> Result<Solution, Unsolved> {
        if graph.positions().any(|position| matches!(graph.turn(position), Turn::Players(_))) {
            return Err(Unsolved::HiddenInformation);
        }
        Ok(solver::solve(game, graph, ties, limits)?)
    }

    pub fn method(&self) -> Method {
        self.method
    }

    /// Each player's payoff.
    pub fn value(&self, position: Position) -> &[Rational] {
        &self.table[self.values[position as usize]]
    }

    /// The length of best play, if it can end. A player who would rather play for ever makes it as long as she can,
    /// and the others and chance make it short.
    pub fn distance(&self, position: Position) -> Option<u32> {
        Some(self.distances[position as usize]).filter(|distance| *distance != ENDLESS)
    }

    /// Whether a player is on turn at `position`, and stepping to `successor` gives her her value.
    pub fn is_best(&self, graph: &Graph, position: Position, successor: Position) -> bool {
        let Turn::Player(mover) = graph.turn(position) else { return false };
        self.keeps(position, successor) || self.value(position)[mover] == self.value(successor)[mover]
    }

    /// The mover's best moves, in the language's order.
    pub fn best_moves(&self, game: &dyn Game, graph: &Graph, position: Position) -> Result<Vec<Move>> {
        let moves = graph.moves(game, position)?.into_iter();
        Ok(moves.filter(|(_, successor)| self.is_best(graph, position, *successor)).map(|(made, _)| made).collect())
    }

    /// The mover's first move that keeps every player's value and is one step nearer the end, if there is an end.
    /// Best moves alone may go round a cycle for ever, but these make a strategy that earns the value.
    pub fn progress(&self, game: &dyn Game, graph: &Graph, position: Position) -> Result<Option<Move>> {
        let is_choice = matches!(graph.turn(position), Turn::Player(_));
        let advances = |successor| self.distance(successor).map(|distance| distance + 1) == self.distance(position);
        let mut moves = graph.moves(game, position)?.into_iter();
        let found = moves.find(|(_, successor)| is_choice && self.keeps(position, *successor) && advances(*successor));
        Ok(found.map(|(made, _)| made))
    }

    fn keeps(&self, position: Position, successor: Position) -> bool {
        self.values[position as usize] == self.values[successor as usize]
    }
}
