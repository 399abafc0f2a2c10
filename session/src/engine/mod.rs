//! Chooses what runs a game's rules, and how sets of its positions are kept.

#[cfg(feature = "jit")]
mod tiered;

use std::sync::Arc;

use ludex_check::{GameSource, Instance};
use ludex_diagrams::SymbolicEngine;
use ludex_game::formula::Proposition;
use ludex_game::{Game, Information, Limits, PlayerSet, Result};
use ludex_ir::{Function, Interpreter, Rules};
use ludex_learning::BulkCompiler;
use ludex_query::Evaluator;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Interprets small jobs and compiles for large ones.
    #[default]
    Quickest,
    Jit,
    Interpreter,
}

/// How sets of positions are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sets {
    /// Lists them, unless decision diagrams prove quicker.
    #[default]
    Quickest,
    Explicit,
    Symbolic,
}

/// A state with no more bits than this has too few values for diagrams to gain anything.
const FEW_BITS: u32 = 12;

impl Sets {
    /// The symbolic engine for an instance, if it is required or might be quicker. `game` runs its rules.
    pub(crate) fn engine(
        self,
        instance: &Instance,
        game: Arc<dyn Game>,
        evaluator: &Evaluator,
        limits: &Limits,
    ) -> Option<Arc<SymbolicEngine>> {
        let bits = |rules: &Rules| rules.layout.used_bits().iter().map(|word| word.count_ones()).sum::<u32>();
        let may_gain = match &instance.source {
            GameSource::Model(model) => bits(&model.rules) > FEW_BITS,
            GameSource::Rules(rules) => {
                bits(rules) > FEW_BITS
                    && rules.repetitions.is_none()
                    && game.info().information != Information::Perceived
            }
            _ => false,
        };
        (self == Sets::Symbolic || self == Sets::Quickest && may_gain && cfg!(feature = "symbolic"))
            .then(|| SymbolicEngine::new(evaluator.translator(), game, self == Sets::Symbolic, limits))
    }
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

    #[cfg_attr(not(feature = "jit"), expect(unused_variables))]
    pub(crate) fn bulk_steps(self, rules: &Arc<Rules>, limits: &Limits) -> Option<BulkCompiler> {
        match self.able_to_run(rules) {
            #[cfg(feature = "jit")]
            Engine::Jit | Engine::Quickest => {
                let (rules, limits) = (rules.clone(), limits.clone());
                Some(Box::new(move |actions| ludex_jit::masks::bulk_steps(rules.clone(), actions, limits.clone())))
            }
            _ => None,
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
