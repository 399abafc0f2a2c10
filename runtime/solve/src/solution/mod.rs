//! The value of every position of a graph, found component by component from the ends backwards.

mod induction;
mod payoffs;
mod retrograde;
mod subgraph;

use ludex_game::graph::{Graph, Position};
use ludex_game::{Game, Limits, Move, Rational, Result, Turn, require_no_earnings};

use crate::{Answer, Method, Ties, needs_one_mover};
use payoffs::{PayoffId, PayoffTable};

/// The distance of a position where best play does not end.
const ENDLESS: u32 = u32::MAX;

/// Best play from every position of a graph. Its methods must be given that graph, and its game.
pub struct Solution {
    table: PayoffTable,
    values: Vec<PayoffId>,
    distances: Vec<u32>,
    method: Method,
}

impl Solution {
    /// Solves a graph as if every player saw the whole state. An endless play pays 0.
    pub fn of(game: &dyn Game, graph: &Graph, ties: Ties, limits: &Limits) -> Result<Solution> {
        require_no_earnings(game, "backward induction on positions")?;
        if graph.has_simultaneous_steps() {
            return Err(needs_one_mover());
        }
        induction::solve(game, graph, ties, limits)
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

    fn keeps(&self, position: Position, successor: Position) -> bool {
        self.values[position as usize] == self.values[successor as usize]
    }
}

/// A graph with its solution, in which positions are looked up by their states. Its methods must be given its game.
pub struct SolvedGraph {
    graph: Graph,
    solution: Solution,
}

impl SolvedGraph {
    pub fn new(game: &dyn Game, graph: Graph, ties: Ties, limits: &Limits) -> Result<SolvedGraph> {
        Ok(SolvedGraph { solution: Solution::of(game, &graph, ties, limits)?, graph })
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The answer at the first root.
    pub fn answer(&self, game: &dyn Game) -> Result<Answer> {
        let root = self.graph.roots()[0];
        Ok(Answer {
            value: self.solution.value(root).to_vec(),
            best: self.solution.best_moves(game, &self.graph, root)?,
            method: self.solution.method(),
            positions: Some(self.graph.len() as u64),
            distance: self.solution.distance(root).filter(|_| !game.info().chance).map(u64::from),
        })
    }

    /// Each player's payoff, if the graph has the state.
    pub fn value(&self, state: &[u64]) -> Option<&[Rational]> {
        Some(self.solution.value(self.graph.find(state)?))
    }

    /// The moves that give the mover her value. Like the next two, they are in the language's order, and there are none
    /// unless the graph has the state and a player is on turn there.
    pub fn best_moves(&self, game: &dyn Game, state: &[u64]) -> Result<Vec<Move>> {
        self.moves_where(game, state, |from, to| self.solution.is_best(&self.graph, from, to))
    }

    /// The moves that keep every player's value.
    pub fn keeping_moves(&self, game: &dyn Game, state: &[u64]) -> Result<Vec<Move>> {
        self.moves_where(game, state, |from, to| self.solution.keeps(from, to))
    }

    /// The moves that keep every player's value and are one step nearer the end, if there is an end. Best moves alone
    /// may go round a cycle for ever, but these make a strategy that earns the value.
    pub fn progress(&self, game: &dyn Game, state: &[u64]) -> Result<Vec<Move>> {
        let solution = &self.solution;
        let advances = |from, to| solution.distance(to).map(|distance| distance + 1) == solution.distance(from);
        self.moves_where(game, state, |from, to| solution.keeps(from, to) && advances(from, to))
    }

    fn moves_where(
        &self,
        game: &dyn Game,
        state: &[u64],
        test: impl Fn(Position, Position) -> bool,
    ) -> Result<Vec<Move>> {
        let is_choice = |position: &Position| matches!(self.graph.turn(*position), Turn::Player(_));
        let Some(from) = self.graph.find(state).filter(is_choice) else { return Ok(Vec::new()) };
        Ok(self.graph.moves(game, from)?.into_iter().filter(|(_, to)| test(from, *to)).map(|(made, _)| made).collect())
    }
}
