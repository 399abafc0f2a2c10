//! Judges a truth value that reads only the state, on batches of states.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Proposition, Verdict};
use ludex_game::{Error, Limits, Result};
use ludex_ir::{Context, Function, Rules, Value};

/// A function without parameters that gives a truth value and asks no host.
pub struct CompiledProposition {
    rules: Arc<Rules>,
    function: Function,
    limits: Limits,
}

impl CompiledProposition {
    pub fn new(rules: Arc<Rules>, function: Function, limits: Limits) -> CompiledProposition {
        CompiledProposition { rules, function, limits }
    }

    fn interpret(&self, state: &[u64]) -> Result<Value> {
        Context::at(&self.rules, state, &self.limits).call(&self.function, &[])
    }
}

impl Proposition for CompiledProposition {
    fn words(&self) -> usize {
        self.rules.layout.words()
    }

    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()> {
        for (state, verdict) in states.chunks_exact(self.words()).zip(verdicts) {
            *verdict = match self.interpret(state) {
                Ok(truth) => truth.is_true().into(),
                Err(error) if error.is_fault() => Verdict::Fault,
                Err(error) => return Err(error),
            };
        }
        Ok(())
    }

    fn fault(&self, state: &[u64]) -> Error {
        let state = &state[..self.words()];
        let error = self.interpret(state).err();
        error
            .unwrap_or_else(|| Diagnostic::error("this has no value").at(self.function.span).into())
            .in_state(state, None)
    }
}
