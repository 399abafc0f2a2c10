//! Counts the work done on diagrams, so that it can be raced against listing positions.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ludex_diagnostic::Kind;
use ludex_game::{Error, Limits, Result};
use parking_lot::Mutex;

use crate::{declined, unless_declined};

/// Enough for an operation to recurse through every level of the largest space.
const STACK_BYTES: usize = 64 << 20;

/// How many steps a job may take. A *step* visits one node, in about the time that listing takes for one position.
#[derive(Clone, Copy)]
pub struct Budget {
    pub steps: u64,
    /// The further steps that the job earns by showing that there are so many positions, which listing would have to
    /// pay for.
    pub earned: fn(f64) -> f64,
}

impl Budget {
    pub const UNBOUNDED: Budget = Budget::fixed(u64::MAX);

    pub const fn fixed(steps: u64) -> Budget {
        Budget { steps, earned: |_| 0.0 }
    }
}

pub struct Meter {
    limits: Limits,
    steps: AtomicU64,
    /// The count of steps at which the work is given up.
    deadline: AtomicU64,
    /// The outermost budget, and the count at which it began.
    job: Mutex<Option<(Budget, u64)>>,
}

impl Meter {
    pub fn new(limits: Limits) -> Meter {
        Meter { limits, steps: AtomicU64::new(0), deadline: AtomicU64::new(u64::MAX), job: Mutex::new(None) }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    /// A count that two threads make at once may be lost, which does no harm and is quicker than an atomic sum.
    #[inline]
    pub(crate) fn count(&self, steps: u64) -> u64 {
        let total = self.steps() + steps;
        self.steps.store(total, Relaxed);
        total
    }

    /// Counts some steps, and fails if a limit is reached or the budget is spent.
    pub fn spend(&self, steps: u64) -> Result<()> {
        self.limits.check()?;
        if self.count(steps) > self.deadline.load(Relaxed) { Err(declined("this within its budget")) } else { Ok(()) }
    }

    /// The result of a job, unless it overruns its budget. A job inside another shares the outer one's budget.
    pub fn job<T>(&self, budget: Budget, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.job_since(self.steps(), budget, work)
    }

    /// [`Meter::job`], for one that goes on from earlier attempts, which began at this count of steps.
    pub(crate) fn job_since<T>(
        &self,
        began: u64,
        budget: Budget,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        if self.job.lock().is_some() {
            return work().map(Some);
        }
        *self.job.lock() = Some((budget, began));
        self.credit(0.0);
        let result = stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, work);
        *self.job.lock() = None;
        if self.steps() > self.deadline.swap(u64::MAX, Relaxed) { unless_declined(result) } else { result.map(Some) }
    }

    /// Whether an error says that the work cannot be done, and not that it needs a larger budget.
    pub fn is_refusal(&self, error: &Error) -> bool {
        error.diagnostic().kind == Kind::Declined && self.steps() <= self.deadline.load(Relaxed)
    }

    /// Tells the present job that there are at least so many positions.
    pub fn credit(&self, positions: f64) {
        if let Some((budget, began)) = *self.job.lock() {
            let allowed = budget.steps.saturating_add((budget.earned)(positions) as u64);
            self.deadline.store(began.saturating_add(allowed), Relaxed);
        }
    }

    /// The result of a part of a job, unless it takes more than so many steps.
    pub fn within<T>(&self, steps: u64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let own = self.steps().saturating_add(steps);
        let outer = self.deadline.fetch_min(own, Relaxed);
        let result = work();
        self.deadline.store(outer, Relaxed);
        if own < outer && self.steps() > own { unless_declined(result) } else { result.map(Some) }
    }
}
