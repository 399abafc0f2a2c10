//! Evaluates a formula's proposition on batches of states, compiling it once they are many.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Proposition, Verdict};
use ludex_game::{Error, Limits, Result};
use ludex_ir::{Context, Function, Rules, Value};

use crate::module::check_host;
use crate::run::{LazyCode, Routines};

/// Compiling takes about as long as interpreting this many states.
const INTERPRETED_STATES: usize = 200;

/// A function without parameters that gives a truth value and contains no query.
pub struct CompiledProposition {
    routines: Routines,
    function: Function,
    code: LazyCode,
    /// How many states it has been given, counted until that is enough to compile for.
    seen: AtomicUsize,
}

impl CompiledProposition {
    pub fn new(rules: Arc<Rules>, function: Function, limits: Limits) -> CompiledProposition {
        CompiledProposition {
            routines: Routines::new(rules, limits),
            function,
            code: LazyCode::default(),
            seen: 0.into(),
        }
    }

    fn interpret(&self, state: &[u64]) -> Result<Value> {
        Context::at(&self.routines.rules, state, &self.routines.limits).call(&self.function, &[])
    }

    fn is_worth_compiling(&self, states: usize) -> bool {
        let seen = self.seen.load(Ordering::Relaxed);
        if seen <= INTERPRETED_STATES {
            self.seen.fetch_add(states, Ordering::Relaxed);
        }
        seen + states > INTERPRETED_STATES && check_host().is_ok()
    }
}

impl Proposition for CompiledProposition {
    fn words(&self) -> usize {
        self.routines.words()
    }

    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()> {
        let is_compiled = self.is_worth_compiling(verdicts.len());
        let mut pending = states.chunks_exact(self.words()).zip(verdicts).peekable();
        loop {
            if is_compiled {
                self.routines.attempt(|runner, _| {
                    while let Some((state, verdict)) = pending.peek_mut() {
                        **verdict = runner.begin().truth(&self.code, &self.function, state)?.into();
                        pending.next();
                    }
                    Some(())
                });
            }
            let Some((state, verdict)) = pending.next() else { return Ok(()) };
            *verdict = match self.interpret(state) {
                Ok(truth) => truth.is_true().into(),
                Err(error) if error.is_fault() => Verdict::Fault,
                Err(error) => return Err(error),
            };
        }
    }

    fn fault(&self, state: &[u64]) -> Error {
        let state = &state[..self.words()];
        let unexplained = || Diagnostic::error("this has no value").at(self.function.span).into();
        self.interpret(state).err().unwrap_or_else(unexplained).in_state(state, None)
    }
}
