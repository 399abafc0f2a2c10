//! Chooses what runs a game's rules.

#[cfg(feature = "jit")]
mod tiered;

use std::sync::Arc;

use ludex_game::formula::Proposition;
use ludex_game::{Game, Limits, Result};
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
    pub(crate) fn game(self, rules: &Arc<Rules>, limits: &Limits) -> Result<Arc<dyn Game>> {
        match self {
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
        match self {
            #[cfg(feature = "jit")]
            Engine::Jit | Engine::Quickest => {
                Arc::new(ludex_jit::CompiledProposition::new(rules.clone(), function, limits.clone()))
            }
            _ => ludex_query::interpreted(rules, function, limits.clone()),
        }
    }
}
