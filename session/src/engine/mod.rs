//! Chooses what runs a game's rules.

#[cfg(feature = "jit")]
mod tiered;

use std::sync::Arc;

use ludex_game::formula::Proposition;
use ludex_game::{Game, Limits, PlayerSet, Result};
use ludex_ir::{Function, Interpreter, Rules};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Interprets small jobs and compiles for large ones.
    #[default]
    Quickest,
    Jit,
    Interpreter,
}

impl Engine {
    /// Compiled code keeps a set of players as the bits of one word.
    fn able_to_run(self, rules: &Rules) -> Engine {
        if rules.players.members.len() < PlayerSet::CAPACITY { self } else { Engine::Interpreter }
    }

    pub(crate) fn game(self, rules: &Arc<Rules>, limits: &Limits) -> Result<Arc<dyn Game>> {
        match self.able_to_run(rules) {
            #[cfg(feature = "jit")]
            Engine::Jit => ludex_jit::compile(rules.clone(), limits.clone()),
            #[cfg(feature = "jit")]
            Engine::Quickest => Ok(Arc::new(tiered::Tiered::new(rules, limits))),
            #[cfg(not(feature = "jit"))]
            Engine::Jit => Err(crate::failure::missing_feature("compiling to machine code", "jit").into()),
            _ => Ok(Arc::new(Interpreter::new(rules.clone(), limits.clone()))),
        }
    }

    pub(crate) fn proposition(self, rules: &Arc<Rules>, function: Function, limits: &Limits) -> Arc<dyn Proposition> {
        match self.able_to_run(rules) {
            #[cfg(feature = "jit")]
            Engine::Jit | Engine::Quickest => {
                Arc::new(ludex_jit::CompiledProposition::new(rules.clone(), function, limits.clone()))
            }
            _ => ludex_query::interpreted(rules, function, limits.clone()),
        }
    }
}
