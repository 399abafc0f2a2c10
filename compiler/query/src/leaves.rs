//! The leaves of terms, which evaluate IR at a position.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::ANOTHER_ROUND;
use ludex_game::formula::{Observable, Oracle, Pattern, Proposition, Quantity, Question, Verdict};
use ludex_game::{Error, Limits, Move, NodeId, Rational, Result};
use ludex_ir::{Context, Expr, Function, Rules, Value};

use crate::EvaluationPoint;
use crate::evaluator::EvaluatorState;

/// An expression with the values of its locals, which can be evaluated at any position.
#[derive(Clone)]
pub struct Deferred {
    pub(crate) shared: Arc<EvaluatorState>,
    pub(crate) expr: Arc<Expr>,
    pub(crate) locals: Vec<Value>,
}

impl Deferred {
    pub fn at(&self, point: EvaluationPoint) -> Result<Value> {
        self.shared.evaluate(&self.expr, &self.locals, Some(point))
    }
}

impl Question for Deferred {
    fn answer(&self, position: &[u64], oracle: &dyn Oracle) -> Result<bool> {
        Ok(self.at((position, oracle))?.is_true())
    }
}

impl Quantity for Deferred {
    fn amount(&self, position: &[u64], oracle: &dyn Oracle) -> Result<Rational> {
        Ok(self.at((position, oracle))?.rational())
    }
}

impl Observable for Deferred {
    fn observe(&self, position: &[u64], oracle: &dyn Oracle, value: &mut Vec<u64>) -> Result<()> {
        self.at((position, oracle)).map(|found| found.spell(&self.expr.ty, value))
    }
}

/// A leaf whose evaluation failed. The error is reported only if an answer depends on the leaf.
pub(crate) struct FailedLeaf(pub Error);

impl Question for FailedLeaf {
    fn answer(&self, _position: &[u64], _oracle: &dyn Oracle) -> Result<bool> {
        Err(self.0.clone())
    }
}

/// As a pattern, it matches the move that the expression evaluates to.
impl Pattern for Deferred {
    fn select(&self, position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        let wanted = self.at((position, oracle))?;
        moves.iter().zip(fits).for_each(|(legal, fits)| *fits = Value::Move(*legal) == wanted);
        Ok(())
    }
}

/// The moves of one declaration that have certain arguments.
pub(crate) struct RuleMoves {
    pub rules: Arc<Rules>,
    pub rule: usize,
    /// Each with the index of its parameter.
    pub arguments: Vec<(usize, Deferred)>,
}

impl Pattern for RuleMoves {
    fn select(&self, position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        let is_own = |legal: Move| legal < ANOTHER_ROUND.0 && self.rules.rule_index(legal) == self.rule;
        moves.iter().zip(&mut *fits).for_each(|(legal, fits)| *fits = is_own(*legal));
        if self.arguments.is_empty() || !fits.contains(&true) {
            return Ok(());
        }
        let wanted = self.arguments.iter().map(|(index, argument)| Ok((*index, argument.at((position, oracle))?)));
        let wanted = wanted.collect::<Result<Vec<_>>>()?;
        for (legal, fits) in moves.iter().zip(fits).filter(|(_, fits)| **fits) {
            let arguments = self.rules.moves[self.rule].arguments(*legal);
            *fits = wanted.iter().all(|(index, value)| arguments[*index] == *value);
        }
        Ok(())
    }
}

/// The sorted nodes of a tree where a proposition holds.
pub(crate) struct Marked(pub Arc<[NodeId]>);

impl Marked {
    pub fn holds(nodes: &[NodeId], position: &[u64]) -> bool {
        nodes.binary_search(&(position[0] as NodeId)).is_ok()
    }
}

impl Proposition for Marked {
    fn words(&self) -> usize {
        1
    }

    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()> {
        states.chunks(1).zip(verdicts).for_each(|(state, verdict)| *verdict = Marked::holds(&self.0, state).into());
        Ok(())
    }

    fn fault(&self, _state: &[u64]) -> Error {
        no_fault()
    }
}

/// A proposition that the interpreter judges. The function has no parameters and asks nothing.
pub fn interpreted(rules: &Arc<Rules>, function: Function, limits: Limits) -> Arc<dyn Proposition> {
    Arc::new(Interpreted { rules: rules.clone(), function, limits })
}

struct Interpreted {
    rules: Arc<Rules>,
    function: Function,
    limits: Limits,
}

impl Interpreted {
    fn at(&self, state: &[u64]) -> Result<Value> {
        Context::at(&self.rules, &state[..self.words()], &self.limits).call(&self.function, &[])
    }
}

impl Proposition for Interpreted {
    fn words(&self) -> usize {
        self.rules.layout.words()
    }

    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()> {
        for (state, verdict) in states.chunks_exact(self.words()).zip(verdicts) {
            *verdict = match self.at(state) {
                Ok(truth) => truth.is_true().into(),
                Err(error) if error.is_fault() => Verdict::Fault,
                Err(error) => return Err(error),
            };
        }
        Ok(())
    }

    fn fault(&self, state: &[u64]) -> Error {
        self.at(state).err().unwrap_or_else(no_fault)
    }
}

fn no_fault() -> Error {
    Diagnostic::error("a proposition was said to fail where it does not").into()
}
