//! Many plays that are stepped together.

use std::fmt;

use super::Environment;
use crate::Result;

/// When a batch replaces a play that is over with a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Restart {
    /// In the step that ends it, which gives its rewards together with the new play's observations and legal actions.
    #[default]
    SameStep,
    /// In the next step, which ignores its action. So its last position is shown, with no legal actions.
    NextStep,
}

/// Plays that are stepped together, from [`Environment::batch`].
///
/// Each array runs through the plays in order. A play has one *seat*, which belongs to whoever is on turn, or if the
/// game [is simultaneous](Environment::is_simultaneous), one seat for each player.
pub struct Batch {
    inner: ludex_learning::Batch,
    environment: Environment,
}

impl Environment {
    /// So many plays, each at its first choice. The same seed and actions give the same plays, whatever the engine and
    /// the threads.
    pub fn batch(&self, plays: usize, seed: u64, restart: Restart) -> Result<Batch> {
        let inner = ludex_learning::Batch::new(self.inner.clone(), plays, seed, restart == Restart::NextStep);
        Ok(Batch { inner: inner.map_err(|error| self.explain(error))?, environment: self.clone() })
    }
}

impl Batch {
    /// Makes a step in every play, and then the moves of chance. It takes an action for each seat, and ignores those of
    /// seats that have no legal one.
    ///
    /// An illegal action is an error that changes nothing. If a rule fails or a limit is reached on the way, the batch
    /// must be [reset](Batch::reset).
    pub fn step(&mut self, actions: &[i64]) -> Result<()> {
        self.inner.step(actions).map_err(|error| self.environment.explain(error))
    }

    /// Starts every play afresh. Without a seed, chance goes on with its random numbers.
    pub fn reset(&mut self, seed: Option<u64>) -> Result<()> {
        self.inner.reset(seed).map_err(|error| self.environment.explain(error))
    }

    /// For each seat, its player.
    pub fn players(&self) -> &[u32] {
        &self.inner.arrays().players
    }

    /// For each seat, its player's observation, which is made of the [parts](Environment::parts).
    pub fn observations(&self) -> Vec<bool> {
        self.inner.observations()
    }

    /// For each seat, whether each of the [actions](Environment::actions) is legal.
    pub fn legal(&self) -> Vec<bool> {
        self.inner.legal()
    }

    /// For each play and player, what the latest step paid, with no discount.
    pub fn rewards(&self) -> &[f32] {
        &self.inner.arrays().rewards
    }

    /// For each play, whether the latest step ended it.
    pub fn terminated(&self) -> &[bool] {
        &self.inner.arrays().terminated
    }

    /// For each play, whether the [horizon](Environment::horizon) cut it off after the latest step.
    pub fn truncated(&self) -> &[bool] {
        &self.inner.arrays().truncated
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plays = self.terminated().len();
        out.debug_struct("Batch").field("environment", &self.environment).field("plays", &plays).finish_non_exhaustive()
    }
}
