//! Keeps the reason why an analysis came out as it did, for a failed `assert` and for `:why`.

use std::sync::Arc;

use ludex_check::Query;
use ludex_check::types::STRATEGY;
use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_ir::Value;
use ludex_query::Evaluator;
use parking_lot::Mutex;

use crate::Session;
use crate::built_ins::Analyses;
use crate::in_use::CurrentPosition;

/// Wording a reason may take a search, so the default keeps none.
#[derive(Default)]
pub struct Reasons(Option<Mutex<Option<String>>>);

impl Reasons {
    pub fn are_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// The value of a call that is true unless there is an objection, which can be put into words.
    pub fn verdict(&self, objection: Option<impl FnOnce() -> Result<String>>) -> Result<Value> {
        self.because(objection.is_none(), objection)
    }

    /// The value of a call, with the reason for it if there is one.
    pub fn because(&self, holds: bool, reason: Option<impl FnOnce() -> Result<String>>) -> Result<Value> {
        if let Some(latest) = &self.0 {
            *latest.lock() = reason.map(|word| word()).transpose()?;
        }
        Ok(Value::Bool(holds))
    }
}

impl Session {
    /// Says why there is no strategy, where one was asked for and `none` is about to be shown.
    pub(crate) fn explain_missing_strategy(&self, value: &Value, query: &Query) {
        let is_missing = *value == Value::None && *query.ty() == STRATEGY.optional();
        if let Some(reason) = is_missing.then(|| self.last_objection(query, None)).flatten() {
            self.context.listener.warn(&Diagnostic::warning("there is no such strategy").at(query.span()).note(reason));
        }
    }

    /// Evaluates a query again, and gives the reason of the last analysis in it, if that gave one.
    pub(crate) fn last_objection(&self, query: &Query, current: Option<&CurrentPosition>) -> Option<String> {
        let mut analyses = Analyses::new(&self.context, self.sets);
        analyses.reasons = Reasons(Some(Mutex::default()));
        let analyses = Arc::new(analyses);
        let in_use = self.state.in_use.as_ref();
        in_use.inspect(|in_use| analyses.set_current(in_use));
        let evaluator =
            Evaluator::new(in_use.map(|in_use| in_use.instance.clone()), analyses.clone(), self.context.limits.clone());
        let place = in_use.map(|in_use| (&current.unwrap_or(&in_use.current[0]).position[..], &in_use.checker as _));
        evaluator.value(query, place).ok()?;
        analyses.reasons.0.as_ref()?.lock().take()
    }
}
