//! What an analysis is given: its arguments by their index, the position of the call, and ways to explain itself.
//!
//! The checker has matched the arguments to the entry's parameters, so asking for another kind is a bug in the entry.

use std::any::Any;
use std::sync::Arc;

use ludex_check::Instance;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, Oracle, Strategy};
use ludex_game::{Game, Information, Limits, Player, Rational, Result};
use ludex_ir::{Opaque, Value};
use ludex_logic::ModelChecker;
use ludex_query::{Analyst, Argument, Deferred, EvaluationPoint, Request, opened};

use super::Analyses;

const MISMATCH: &str = "the entry's parameter takes another kind of argument";

pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub point: Option<EvaluationPoint<'a>>,
    pub analyses: &'a Analyses,
    pub limits: &'a Limits,
}

/// The position of a call, in the game as the updates around the call have left it.
pub(super) struct Here<'a> {
    pub position: &'a [u64],
    pub game: Arc<dyn Game>,
    pub checker: &'a ModelChecker,
}

impl Here<'_> {
    pub fn has_perfect_information(&self) -> bool {
        self.game.info().information == Information::Perfect
    }
}

impl<'a> Call<'a> {
    pub fn here(&self) -> Result<Here<'a>> {
        let (position, oracle) = self.point.ok_or_else(|| self.error("there is no game in use"))?;
        let checker = ModelChecker::behind(oracle);
        Ok(Here { position, game: checker.game(), checker })
    }

    /// Like [`Call::here`], for an analysis that plays the game on, and so needs a move wherever one is due.
    pub fn playable(&self) -> Result<Here<'a>> {
        let here = self.here()?;
        here.checker.require_playable(here.position).map(|()| here)
    }

    pub fn value(&self, index: usize) -> &'a Value {
        let Argument::Value(value) = &self.request.arguments[index] else { unreachable!("{MISMATCH}") };
        value
    }

    pub fn player(&self, index: usize) -> Player {
        self.value(index).int() as Player
    }

    pub fn flag(&self, index: usize) -> bool {
        self.value(index).is_true()
    }

    /// A program, a strategy or the result of another analysis.
    pub fn opened<T: Any + Send + Sync>(&self, index: usize) -> Result<Arc<T>> {
        Ok(opened(self.value(index)).ok_or_else(|| self.error("`none` is used as a value"))?)
    }

    pub fn formula(&self, index: usize) -> &'a Formula {
        let Argument::Formula(formula) = &self.request.arguments[index] else { unreachable!("{MISMATCH}") };
        formula
    }

    pub fn strategies(&self, index: usize) -> &'a [Strategy] {
        let Argument::Strategies(strategies) = &self.request.arguments[index] else { unreachable!("{MISMATCH}") };
        strategies
    }

    /// An expression that can be evaluated at any position.
    pub fn deferred(&self, index: usize) -> &'a Deferred {
        let Argument::Deferred(deferred) = &self.request.arguments[index] else { unreachable!("{MISMATCH}") };
        deferred
    }

    pub fn game(&self, index: usize) -> &'a Arc<Instance> {
        let Argument::Game(game) = &self.request.arguments[index] else { unreachable!("{MISMATCH}") };
        game
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.request.span)
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.analyses.warn(Diagnostic::warning(message).at(self.request.span));
    }

    /// True unless there is an objection. That is put into words only if a failed `assert` or `:why` wants it.
    pub fn verdict<T>(&self, objection: Option<T>, word: impl FnOnce(T) -> Result<String>) -> Result<Value> {
        self.analyses.reasons.verdict(objection.map(|objection| || word(objection)))
    }
}

/// A strategy, or a value of some [`ResultType`](super::ResultType).
pub(super) fn opaque(inner: impl Any + Send + Sync) -> Value {
    Value::Opaque(Opaque(Arc::new(inner)))
}

pub(super) fn numbers(numbers: &[Rational]) -> Value {
    numbers.iter().cloned().map(Value::from).collect()
}
