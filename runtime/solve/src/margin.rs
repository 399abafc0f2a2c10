//! Tries work that may outgrow the memory, so that another method can take over if it does.

use std::sync::Arc;

use ludex_diagnostic::Kind;
use ludex_game::{Error, Limits, Progress, Result, Task};

/// The work stops this far short of the limit, since its memory is only sampled and so may overshoot.
const LEAST_MARGIN: usize = 32 << 20;
const GREATEST_MARGIN: usize = 512 << 20;

/// Does the work with less memory than `limits` allow. Returns `None` if that is too little, and then `limits` are as
/// they were.
pub fn with_memory_margin<T>(limits: &Limits, work: impl FnOnce(&Limits) -> Result<T>) -> Result<Option<T>> {
    let Some(left) = limits.memory_left() else { return work(limits).map(Some) };
    let Some(room) = left.checked_sub((left / 3).clamp(LEAST_MARGIN, GREATEST_MARGIN)) else { return Ok(None) };
    let tighter = limits.for_part();
    tighter.set_progress(Arc::new(ProgressOf(limits.clone())));
    tighter.set_memory(limits.machine().memory_in_use().saturating_add(room));
    match work(&tighter) {
        Err(error) if is_out_of_room(&error) => limits.check().map(|()| None),
        outcome => outcome.map(Some),
    }
}

/// Whether work reached a limit on its own size or time. A limit that belongs to a state is one on the rules.
pub fn is_out_of_room(error: &Error) -> bool {
    error.diagnostic().kind == Kind::Limit && error.state().is_none()
}

struct ProgressOf(Limits);

impl Progress for ProgressOf {
    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Box<dyn Task> {
        self.0.begin(activity, unit, total)
    }
}
