//! Counts the work done on diagrams, so that it can be raced against listing positions.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ludex_diagnostic::Kind;
use ludex_game::{Error, Limits, Result};
use parking_lot::Mutex;

use crate::{Diagram, declined, unless_declined};

/// Enough for an operation to recurse through every level of the largest space.
const STACK_BYTES: usize = 64 << 20;

/// How many steps a job may take. A *step* visits one node.
#[derive(Clone, Copy)]
pub struct Budget {
    /// How much work another method has done on the job.
    pub effort: f64,
    /// The steps, from that effort and from how many positions the job has shown that there are.
    pub steps: fn(f64, f64) -> f64,
    /// The steps for each unit of effort, if that is more, once the job has found every position.
    pub once_explored: f64,
    /// The job also stops once it has shown that there are more positions than this.
    pub most_positions: f64,
}

impl Budget {
    pub const UNBOUNDED: Budget = Budget::fixed(u64::MAX);

    pub const fn fixed(steps: u64) -> Budget {
        Budget { effort: steps as f64, steps: |steps, _| steps, once_explored: 0.0, most_positions: f64::INFINITY }
    }
}

pub struct Meter {
    limits: Limits,
    steps: AtomicU64,
    /// The count of steps at which the work is given up.
    deadline: AtomicU64,
    /// How many positions the latest job has shown that there are.
    positions: AtomicU64,
    /// The outermost budget, and the count at which it began.
    job: Mutex<Option<(Budget, u64)>>,
}

impl Meter {
    pub fn new(limits: Limits) -> Meter {
        let (steps, deadline, positions) = (0.into(), u64::MAX.into(), 0.into());
        Meter { limits, steps, deadline, positions, job: Mutex::new(None) }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(crate) fn positions(&self) -> u64 {
        self.positions.load(Relaxed)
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
            let allowed =
                if positions > budget.most_positions { 0.0 } else { (budget.steps)(budget.effort, positions) };
            self.deadline.store(began.saturating_add(allowed as u64), Relaxed);
            self.positions.store(positions as u64, Relaxed);
        }
    }

    /// Tells the present job that it has found every position.
    pub(crate) fn credit_exploration(&self) {
        if let Some((budget, began)) = *self.job.lock() {
            self.deadline.fetch_max(began.saturating_add((budget.once_explored * budget.effort) as u64), Relaxed);
        }
    }

    /// Fewer sets with the same union. Neighbours are merged wherever that takes no more than so many steps.
    pub fn merged(&self, sets: impl IntoIterator<Item = Diagram>, steps: u64) -> Result<Vec<Diagram>> {
        let mut merged: Vec<Diagram> = Vec::new();
        for set in sets {
            match merged.last().map(|last| self.within(steps, || last.or(&set))).transpose()?.flatten() {
                Some(both) => *merged.last_mut().expect("there was one to merge with") = both,
                None => merged.push(set),
            }
        }
        Ok(merged)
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
