//! What a compiler can tell a search about a game beyond its steps.

use crate::Player;

/// Looks two plies ahead in one call, in a two-player game with [`crate::Scoring::Winners`] where one player moves at
/// a time, chance never does, and no end has two winners.
pub trait Tactics: Sync {
    /// A bound on the number of children of any position.
    fn most_children(&self) -> usize;

    /// A bound on the `action` of any child, to size tables that learn which actions are good.
    fn actions(&self) -> usize;

    /// Surveys a position that is not an end. `children` has room for [`Tactics::most_children`] records, each a
    /// header (see [`Survey::header`]) and then a state. `None` means that a rule may have failed here, and that the
    /// caller must use [`crate::Game::steps`] for this position.
    fn survey(&self, state: &[u64], children: &mut [u64]) -> Option<Survey>;
}

/// What [`Tactics::survey`] found. It leaves out the moves whose result is known at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Survey {
    /// The mover's best payoff among the moves left out, or -1 if there are none. Left out are moves that end the
    /// game, and perhaps moves after which the opponent can win at once. At 1, no children need be written.
    pub settled: i8,
    /// How many records were written. None of them is an end.
    pub children: usize,
}

impl Survey {
    /// Takes a child's header apart into its mover, its action and its promise. An action is a move with its effect
    /// on the board. The promise is below 2^16, and higher where the action leaves its player more threats or moves.
    pub fn header(header: u64) -> (Player, usize, u32) {
        ((header & 1) as Player, (header as u32 >> 1) as usize, (header >> 32) as u32)
    }
}

/// A permutation of a state's bits that keeps turns and payoffs, and maps successors to successors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry {
    /// Bit `i` of a state, counting from the lowest of its first word, becomes bit `targets[i]`.
    pub targets: Vec<u32>,
}

/// Where the cells of a rectangular board lie in a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub width: usize,
    pub height: usize,
    /// For each cell, column by column, the bits that say what is on it. They are numbered as in a [`Symmetry`].
    pub cells: Vec<Vec<usize>>,
}
