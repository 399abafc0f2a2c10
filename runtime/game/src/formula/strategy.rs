//! Strategies, whether written as programs or found by a solver.

use std::sync::Arc;

use super::{FreeVariables, Program};
use crate::{Move, Player, Rational, Result};

/// What one player does, position by position. Whatever needs a strategy, and no logic, takes one of these.
pub trait Behaviour {
    /// Appends the moves offered at a position where the player is on turn, in the language's order, with positive
    /// probabilities that add up to 1. A partial strategy may offer none.
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()>;
}

#[derive(Clone)]
pub enum Conduct {
    /// A program that [`Program::is_single_step`]. Its moves are the player's own, and only the checker can run it.
    Written(Program),
    Found(Arc<dyn Behaviour + Send + Sync>),
}

#[derive(Clone)]
pub struct Strategy {
    /// What messages call it, such as `balance` or `cautious(2)`.
    pub name: String,
    pub player: Player,
    pub conduct: Conduct,
}

impl Strategy {
    pub(super) fn free_variables(&self) -> FreeVariables {
        match &self.conduct {
            Conduct::Written(program) => program.free_variables().non_monotone(),
            Conduct::Found(_) => FreeVariables::default(),
        }
    }
}
