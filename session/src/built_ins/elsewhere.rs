//! Runs an analysis at the start of a game that is not in use, and keeps its results with that game.

use std::sync::Arc;

use ludex_check::Instance;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Strategy;
use ludex_game::{Error, Game, Result};
use ludex_ir::{Opaque, Type, Value};
use ludex_query::{Analyst, Argument, EvaluateAtStart, Request, opened};

use super::{Analyses, Call, Evaluate, opaque};
use crate::Failure;
use crate::in_use::GameInUse;

/// A strategy or a result of another game, which alone can print it or work out its fields.
pub(crate) struct Foreign {
    home: GameInUse,
    inner: Opaque,
}

impl Foreign {
    pub fn is_strategy(&self) -> bool {
        self.inner.0.is::<Strategy>()
    }

    pub(super) fn write(&self, ty: &Type) -> Result<String> {
        super::write(&self.inner, ty, Some(&self.home)).map_err(|error| explained(&self.home, error))
    }
}

impl Analyses {
    pub(super) fn at_start_of(&self, game: &Arc<Instance>, evaluate: EvaluateAtStart) -> Result<Value> {
        let known = self.latest_other.lock().take().filter(|latest| Arc::ptr_eq(&latest.instance, game));
        let home =
            known.map_or_else(|| GameInUse::with_sets(game.clone(), &self.context, self.sets), Ok).map_err(cause)?;
        home.stuck_warning().into_iter().for_each(|warning| self.warn(warning));
        let start = &home.only_position().map_err(cause)?.position;
        let value = evaluate(home.evaluator(), (start, &home.checker));
        home.take_warnings().into_iter().for_each(|warning| self.warn(warning));
        let value = value.map(|value| exported(&value, &home)).map_err(|error| explained(&home, error));
        *self.latest_other.lock() = Some(home);
        value
    }
}

/// The value of a call that reads a field of another game's result. Any other call has none.
pub(super) fn field(call: &Call, evaluate: Evaluate) -> Option<Result<Value>> {
    let [Argument::Value(whole)] = &call.request.arguments[..] else { return None };
    let Foreign { home, inner } = &*opened(whole)?;
    let request = &Request { arguments: vec![Argument::Value(Value::Opaque(inner.clone()))], ..call.request.clone() };
    let value = evaluate(&Call { request, point: None, ..*call });
    Some(value.map(|value| exported(&value, home)).map_err(|error| explained(home, error)))
}

/// The same list, with each move as its text.
pub(super) fn written(value: &Value, game: &dyn Game) -> Value {
    match value {
        Value::Move(made) => Value::Text(game.write_move(*made).into()),
        Value::Parts(parts) => parts.iter().map(|part| written(part, game)).collect(),
        plain => plain.clone(),
    }
}

fn exported(value: &Value, home: &GameInUse) -> Value {
    match value {
        Value::Opaque(inner) => opaque(Foreign { home: home.clone(), inner: inner.clone() }),
        Value::Parts(parts) => parts.iter().map(|part| exported(part, home)).collect(),
        plain => written(plain, &*home.bare),
    }
}

/// The error's state is one of the other game, so only that game can give the play to it.
fn explained(home: &GameInUse, error: Error) -> Error {
    cause(home.explain(error, &home.current[0]))
}

fn cause(failure: Failure) -> Error {
    Diagnostic::clone(failure.cause()).into()
}
