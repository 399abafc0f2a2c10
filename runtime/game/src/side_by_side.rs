//! What an engine lends to many plays that are stepped side by side.

use crate::StepSummary;

/// What one play must keep beside its state, so that the rules can count repetitions. [`crate::Game::apply`] adds to
/// it.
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

/// What is known of an action at a state: 0 if it is illegal, 1 if it is legal, and above that a code by which
/// [`BulkSteps::apply`] makes it.
pub type Offer = u16;

/// Compiled loops over states that lie end to end, for a given numbering of the players' moves as actions.
///
/// Each loop does some of the first states and says how many. The state that it has stopped at is left to the game.
pub trait BulkSteps: Send + Sync {
    /// Writes the summary of each state. It also has a row of offers for each, in which it marks the legal actions.
    fn survey(&self, states: &[u64], summaries: &mut [StepSummary], offers: &mut [Offer]) -> usize;

    /// Makes a step in each state, in place, given an offer from its survey. It stops at 0 or 1.
    fn apply(&self, states: &mut [u64], offers: &[Offer]) -> usize;
}
