//! A breadth-first search of positions, whose caller decides which steps to follow.

use super::{Adjacency, Position, StateSet, play_through};
use crate::{Game, Limits, Play, Result, Steps};

/// The parent of a root.
const NO_PARENT: Position = Position::MAX;

/// How far an [`Explorer`] goes. The default has no bound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    /// Positions this many steps from a root are reached, but not visited.
    pub depth: Option<usize>,
    /// The search stops once it has reached more positions than this.
    pub positions: Option<usize>,
}

/// Numbers positions from 0 as they are reached, roots first, and hands them out for a visit in that order.
///
/// To follow every step of a large game, use [`Graph`](super::Graph), which runs compiled rules on all threads.
///
/// ```
/// # use ludex_game::{Game, Limits, Result, Steps, graph::Explorer};
/// # fn count(game: &dyn Game, limits: &Limits) -> Result<usize> {
/// let (mut explorer, mut steps) = (Explorer::new(game.info().words(), game.start())?, Steps::default());
/// while let Some(position) = explorer.visit_next(limits)? {
///     game.steps(explorer.state(position), &mut steps)?;
///     for (_, successor) in steps.iter() {
///         explorer.reach(successor)?;
///     }
/// }
/// # Ok(explorer.states().len())
/// # }
/// ```
pub struct Explorer {
    states: StateSet,
    /// For each position, the one that was being visited when it was first reached.
    parents: Vec<Position>,
    /// For each depth at which visits have begun, how many positions lie no deeper.
    layer_ends: Vec<Position>,
    visited: Position,
    bounds: Bounds,
}

impl Explorer {
    /// Starts from the states of `words` words that are laid end to end in `roots`. Equal roots share a position.
    pub fn new(words: usize, roots: &[u64]) -> Result<Explorer> {
        let mut states = StateSet::new(words);
        for root in roots.chunks_exact(words) {
            states.insert(root)?;
        }
        let parents = vec![NO_PARENT; states.len()];
        Ok(Explorer { states, parents, layer_ends: Vec::new(), visited: 0, bounds: Bounds::default() })
    }

    pub fn within(self, bounds: Bounds) -> Explorer {
        Explorer { bounds, ..self }
    }

    /// The nearest position that has not been visited, unless none is left or a bound has been met.
    pub fn visit_next(&mut self, limits: &Limits) -> Result<Option<Position>> {
        limits.check()?;
        let position = self.visited;
        let begins_layer = self.layer_ends.last().is_none_or(|end| *end == position);
        let is_too_deep = begins_layer && self.bounds.depth == Some(self.layer_ends.len());
        let is_too_large = self.bounds.positions.is_some_and(|most| self.states.len() > most);
        if self.is_whole() || is_too_deep || is_too_large {
            return Ok(None);
        }
        if begins_layer {
            self.layer_ends.push(self.states.len() as Position);
        }
        self.visited += 1;
        Ok(Some(position))
    }

    /// Follows a step from the position being visited. Returns the number of its successor, and whether that is new.
    pub fn reach(&mut self, successor: &[u64]) -> Result<(Position, bool)> {
        let (position, is_new) = self.states.insert(successor)?;
        if is_new {
            self.parents.push(self.visited - 1);
        }
        Ok((position, is_new))
    }

    /// Whether every position that has been reached has been visited.
    pub fn is_whole(&self) -> bool {
        self.visited as usize == self.states.len()
    }

    pub fn state(&self, position: Position) -> &[u64] {
        self.states.state(position)
    }

    /// The positions reached so far, visited or not.
    pub fn states(&self) -> &StateSet {
        &self.states
    }

    pub fn into_states(self) -> StateSet {
        self.states
    }

    /// The fewest steps that were followed from a root to the position.
    pub fn depth(&self, position: Position) -> usize {
        self.layer_ends.partition_point(|end| *end <= position)
    }

    /// A shortest path from a root to `target`, with both ends.
    pub fn path_to(&self, target: Position) -> Vec<Position> {
        let parent = |position: &Position| Some(self.parents[*position as usize]).filter(|it| *it != NO_PARENT);
        let mut path: Vec<_> = std::iter::successors(Some(target), parent).collect();
        path.reverse();
        path
    }

    /// A play along [`Explorer::path_to`].
    pub fn play_to(&self, game: &dyn Game, target: Position) -> Result<Play> {
        play_through(game, self.path_to(target).into_iter().map(|position| self.state(position)))
    }
}

/// Whether there is a cycle among about the `most` positions that are nearest to `root`.
pub fn has_cycle_near(game: &dyn Game, root: &[u64], most: usize, limits: &Limits) -> Result<bool> {
    let mut explorer = Explorer::new(root.len(), root)?.within(Bounds { depth: None, positions: Some(most) });
    let mut edges = Adjacency::default();
    let mut steps = Steps::default();
    while let Some(position) = explorer.visit_next(limits)? {
        game.steps(explorer.state(position), &mut steps)?;
        let targets = steps.iter().map(|(_, successor)| Ok(explorer.reach(successor)?.0));
        edges.push(targets.collect::<Result<Vec<_>>>()?)?;
    }
    (edges.len()..explorer.states().len()).try_for_each(|_| edges.push([]))?;
    edges.has_cycle(limits)
}
