//! Keeps the reason why an analysis came out as it did, for a failed `assert` and for `:why`.

use std::sync::Arc;

use ludex_check::Query;
use ludex_game::Result;
use ludex_ir::Value;
use ludex_query::Evaluator;
use parking_lot::Mutex;

use crate::Session;
use crate::built_ins::Analyses;
use crate::stage::Current;

/// Wording a reason may take a search, so the default keeps none.
#[derive(Default)]
pub struct Reasons(Option<Mutex<Option<String>>>);

impl Reasons {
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
    /// Evaluates a query again, and gives the reason of the last analysis in it, if that gave one.
    pub(crate) fn last_objection(&self, query: &Query, current: Option<&Current>) -> Option<String> {
        let mut analyses = Analyses::new(self.engine, self.limits.clone());
        analyses.reasons = Reasons(Some(Mutex::default()));
        let (analyses, stage) = (Arc::new(analyses), self.state.stage.as_ref());
        stage.inspect(|stage| analyses.set_current(stage.current.clone()));
        let evaluator =
            Evaluator::new(stage.map(|stage| stage.instance.clone()), analyses.clone(), self.limits.clone());
        let place = stage.map(|stage| (&current.unwrap_or(&stage.current[0]).position[..], &stage.checker as _));
        evaluator.value(query, place).ok()?;
        analyses.reasons.0.as_ref()?.lock().take()
    }
}
