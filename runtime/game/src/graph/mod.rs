//! The positions that play can reach, numbered, and the passes that are made over them.
//!
//! | To | Use |
//! |---|---|
//! | List every position with its successors | [`Graph::explore`] |
//! | Follow only some steps, or stop at a depth or a size | [`Explorer`] |
//! | Work from the ends backwards | [`Adjacency::backward_pass`] and the methods built on it |

mod adjacency;
mod backward;
mod builder;
mod components;
mod explorer;
mod index;
mod listed;
mod pages;
mod route;
#[cfg(test)]
mod tests;
mod workers;

use std::ops::Range;
use std::sync::OnceLock;

pub use adjacency::Adjacency;
pub use backward::Component;
pub use components::Components;
pub use explorer::{Bounds, Explorer, has_cycle_near};
pub use index::{StateSet, hash_state, same_state};
pub use pages::Pages;
pub use route::{play_through, shortest_play};
pub use workers::Workers;

use crate::{Game, Limits, Move, Play, PlayerSet, Rational, Result, Steps, Turn, probabilities};
use builder::{GraphBuilder, StepOrder};
use index::{StateIndex, shard_of};

/// The number of a position in a [`Graph`].
pub type Position = u32;

/// The positions reachable from some roots. They are numbered as a breadth-first search meets them, roots first,
/// however many threads do the work.
pub struct Graph {
    words: usize,
    roots: Vec<Position>,
    states: Vec<u64>,
    /// Each position's place in `situations`.
    situation_numbers: Vec<u32>,
    /// The distinct pairs of a turn and the winners, of which there are few.
    situations: Vec<(Turn, PlayerSet)>,
    shards: Vec<StateIndex>,
    successors: Adjacency,
    predecessors: OnceLock<Adjacency>,
}

impl Graph {
    /// Explores from the states laid end to end in `roots`. A position has one successor for each step, in any order.
    /// With a single root, a fault carries its play.
    pub fn explore(game: &dyn Game, roots: &[u64], limits: &Limits) -> Result<Graph> {
        let mut builder = GraphBuilder::new(game, StepOrder::Any, limits);
        builder.run(roots, usize::MAX)?;
        Ok(builder.finish())
    }

    /// Like [`Graph::explore`], but gives up once it has found more than `most` positions.
    pub fn explore_within(game: &dyn Game, roots: &[u64], most: usize, limits: &Limits) -> Result<Option<Graph>> {
        let mut builder = GraphBuilder::new(game, StepOrder::Any, limits);
        Ok(builder.run(roots, most)?.then(|| builder.finish()))
    }

    /// Like [`Graph::explore`] but slower, with successors in the order of [`Game::steps`].
    pub fn explore_in_order(game: &dyn Game, roots: &[u64], limits: &Limits) -> Result<Graph> {
        let mut builder = GraphBuilder::new(game, StepOrder::Listed, limits);
        builder.run(roots, usize::MAX)?;
        Ok(builder.finish())
    }

    pub fn len(&self) -> usize {
        self.states.len() / self.words
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    pub fn positions(&self) -> Range<Position> {
        0..self.len() as Position
    }

    /// The position of each root, as they were given.
    pub fn roots(&self) -> &[Position] {
        &self.roots
    }

    #[inline]
    pub fn state(&self, position: Position) -> &[u64] {
        &self.states[position as usize * self.words..][..self.words]
    }

    /// All the states, end to end.
    pub fn states(&self) -> &[u64] {
        &self.states
    }

    #[inline]
    pub fn turn(&self, position: Position) -> Turn {
        self.situations[self.situation_numbers[position as usize] as usize].0
    }

    /// Whether several players are on turn at some position.
    pub fn has_simultaneous_steps(&self) -> bool {
        self.situations.iter().any(|(turn, _)| matches!(turn, Turn::Players(_)))
    }

    /// The winners at an end under [`crate::Scoring::Winners`], and otherwise nobody.
    #[inline]
    pub fn winners(&self, position: Position) -> PlayerSet {
        self.situations[self.situation_numbers[position as usize] as usize].1
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<Position> {
        let hash = hash_state(state);
        self.shards[shard_of(hash, self.shards.len())].find(hash, |position| same_state(self.state(position), state))
    }

    #[inline]
    pub fn successors(&self) -> &Adjacency {
        &self.successors
    }

    /// One predecessor for each step into a position. They are listed on the first call.
    pub fn predecessors(&self, limits: &Limits) -> Result<&Adjacency> {
        if let Some(known) = self.predecessors.get() {
            return Ok(known);
        }
        let reversed = self.successors.reversed(limits)?;
        Ok(self.predecessors.get_or_init(|| reversed))
    }

    /// The moves of the one actor at a position, in the language's order, each with the position that it leads to.
    pub fn moves(&self, game: &dyn Game, position: Position) -> Result<Vec<(Move, Position)>> {
        let mut steps = Steps::default();
        game.steps(self.state(position), &mut steps)?;
        Ok(steps.iter().filter_map(|(step, successor)| Some((step[0], self.find(successor)?))).collect())
    }

    /// Where chance may lead from a position, each with its probability, which is above 0.
    pub fn lottery(&self, game: &dyn Game, position: Position) -> Result<Vec<(Position, Rational)>> {
        let (moves, successors): (Vec<_>, Vec<_>) = self.moves(game, position)?.into_iter().unzip();
        let outcomes = successors.into_iter().zip(probabilities(game, self.state(position), &moves)?);
        Ok(outcomes.filter(|(_, probability)| !probability.is_zero()).collect())
    }

    /// A shortest path from a root to `target`, with both ends.
    pub fn path_to(&self, target: Position) -> Vec<Position> {
        // Positions are numbered as they are met, so the first edge to each is the one that found it.
        let mut parents = vec![None; self.roots.iter().max().map_or(0, |last| *last as usize + 1)];
        let mut source = 0;
        while parents.len() <= target as usize {
            for &successor in self.successors.of(source) {
                if successor as usize == parents.len() {
                    parents.push(Some(source));
                }
            }
            source += 1;
        }
        let mut path: Vec<_> = std::iter::successors(Some(target), |position| parents[*position as usize]).collect();
        path.reverse();
        path
    }

    /// The play that visits these positions, each a successor of the one before.
    pub fn play_along(&self, game: &dyn Game, path: &[Position]) -> Result<Play> {
        play_through(game, path.iter().map(|position| self.state(*position)))
    }
}
