//! Strategies, whether written as programs or found by a solver.

use std::sync::Arc;

use super::{FreeVariables, Oracle, Program};
use crate::{Move, Player, Rational, Result};

/// What one player does, position by position. Whatever needs a strategy, and no logic, takes one of these.
pub trait Behaviour {
    /// Appends the moves offered at a position where the player is on turn, in the language's order, with positive
    /// probabilities that add up to 1. A partial strategy may offer none.
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()>;
}

/// A strategy with a memory of its own. Its memories are numbered, and it starts with 0.
pub trait Automaton: Send + Sync {
    /// The memory after a step.
    fn remember(&self, memory: u32, step: &Transition, oracle: &dyn Oracle) -> Result<u32>;

    /// What it does while it has this memory.
    fn conduct(&self, memory: u32) -> Conduct;
}

/// A step, as an [`Automaton`] sees it.
pub struct Transition<'a> {
    /// The position that it leads to.
    pub to: &'a [u64],
    /// Whether a program that [`Program::is_single_step`] allows it.
    pub matches: &'a dyn Fn(&Program) -> Result<bool>,
    pub is_perceived_by: &'a dyn Fn(Player) -> bool,
}

#[derive(Clone)]
pub enum Conduct {
    /// A program that [`Program::is_single_step`]. Its moves are the player's own, and only the checker can run it.
    Written(Program),
    Found(Arc<dyn Behaviour + Send + Sync>),
    Automaton(Arc<dyn Automaton>),
}

#[derive(Clone)]
pub struct Strategy {
    /// What messages call it, such as `balance` or `cautious(2)`.
    pub name: String,
    pub player: Player,
    pub conduct: Conduct,
}

impl Strategy {
    /// Whether it is an automaton, or a program that follows one.
    pub fn has_memory(&self) -> bool {
        match &self.conduct {
            Conduct::Written(program) => program.has_memory(),
            Conduct::Found(_) => false,
            Conduct::Automaton(_) => true,
        }
    }

    pub(super) fn free_variables(&self) -> FreeVariables {
        match &self.conduct {
            Conduct::Written(program) => program.free_variables().non_monotone(),
            Conduct::Found(_) | Conduct::Automaton(_) => FreeVariables::default(),
        }
    }
}
