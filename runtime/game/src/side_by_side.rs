//! What an engine lends to many plays that are stepped side by side.

use crate::{Move, StepSummary};

/// What one play must keep beside its state, so that the rules can count repetitions. [`crate::Game::apply`] adds to it.
pub trait Record: Send + Sync {
    /// Lets the rules use the record while `work` runs.
    fn lend(&mut self, work: &mut dyn FnMut());

    /// Forgets the play so far.
    fn restart(&mut self);

    fn copy(&self) -> Box<dyn Record>;
}

impl Clone for Box<dyn Record> {
    fn clone(&self) -> Box<dyn Record> {
        self.copy()
    }
}

/// Compiled loops over states that lie end to end. They know a step by its *row*, and one move may have several.
///
/// Each loop does some of the first states and says how many. If that is none, the first is left to the game.
pub trait BulkSteps: Send + Sync {
    /// The move of each row that has one.
    fn rows(&self) -> &[Option<Move>];

    /// Appends the summary of each state, and the rows of its steps.
    fn survey(&self, states: &[u64], summaries: &mut Vec<StepSummary>, rows: &mut Vec<u64>) -> usize;

    /// Makes a step in each state, in place, given a row from its survey. It stops at a number that is past the rows.
    fn apply(&self, states: &mut [u64], rows: &[u64]) -> usize;
}
