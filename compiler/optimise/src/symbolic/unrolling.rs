//! The budget for unrolling a game, and the terms that are left out to stay within it.
//!
//! A term that runs only under some condition can be *left out*. Reaching it then counts as a fault, so compiled code
//! hands just those positions to general code.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_ir::Statement;
use rustc_hash::FxHashMap;

use super::reach::{Closure, ClosureKey};
use super::{Abort, Evaluated, Evaluator, OVER_BUDGET, refuse};
use crate::circuit::Circuit;

/// How much work the circuits of one game may take, which is a few tenths of a second.
pub const WORK_BUDGET: usize = 8_000_000;
/// A term that takes less work than this is not counted among a rule's costs.
const MIN_COST: usize = 40;

/// What lasts from one [`Evaluator`] to the next.
pub struct Unrolling {
    /// The [`Circuit::work`] past which evaluation is refused.
    pub deadline: usize,
    /// The terms that are left out, by their spans.
    pub left_out: Vec<Span>,
    /// The work that each term that could be left out has taken, in all its instances.
    costs: FxHashMap<Span, usize>,
    /// The innermost such term around the cause of a refusal.
    refused: Option<Span>,
    /// `None` for a closure that could not be unrolled.
    pub(super) closures: FxHashMap<ClosureKey, Option<Arc<Closure>>>,
}

impl Default for Unrolling {
    fn default() -> Unrolling {
        let (left_out, costs, refused, closures) = Default::default();
        Unrolling { deadline: WORK_BUDGET, left_out, costs, refused, closures }
    }
}

impl Unrolling {
    /// Starts counting the costs of another rule.
    pub fn begin_rule(&mut self) {
        self.costs.clear();
        self.refused = None;
    }

    /// The smallest term without which a rule that was refused may be unrolled. `spent` is the rule's work, if it was
    /// refused for that.
    pub fn culprit(&self, spent: Option<usize>) -> Option<Span> {
        let Some(spent) = spent else { return self.refused };
        let heavy = self.costs.iter().filter(|(_, cost)| 3 * **cost > 2 * spent);
        heavy.min_by_key(|(span, cost)| (**cost, span.bytes().len(), span.bytes().start)).map(|(span, _)| *span)
    }
}

impl Circuit {
    /// Runs a job that may take no more than so much work.
    pub fn with_allowance<T>(&mut self, allowance: usize, job: impl FnOnce(&mut Circuit) -> T) -> T {
        let deadline = self.unrolling.deadline;
        self.unrolling.deadline = deadline.min(self.work + allowance);
        let result = job(self);
        self.unrolling.deadline = deadline;
        result
    }
}

impl Evaluator<'_> {
    /// Evaluates a term. If its span is given, it is reached only under a condition, and so it may be left out.
    pub fn unless_left_out<T>(
        &mut self,
        term: Option<Span>,
        work: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let Some(term) = term.filter(|term| *term != Span::NOWHERE) else { return work(self) };
        if self.circuit.unrolling.left_out.contains(&term) {
            return self.fail();
        }
        let before = self.circuit.work;
        let outcome = work(self);
        let spent = self.circuit.work - before;
        let unrolling = &mut self.circuit.unrolling;
        if spent >= MIN_COST {
            *unrolling.costs.entry(term).or_default() += spent;
        }
        if let Err(Abort::Refused(_)) = outcome {
            unrolling.refused.get_or_insert(term);
        }
        outcome
    }
}

pub fn span_of(block: &[Statement]) -> Option<Span> {
    let (first, last) = (block.first()?.span, block.last()?.span);
    Some(if first.file == last.file && first.start <= last.start { first.to(last) } else { first })
}

/// Predicts the work of a number of like tasks from the first few, so that a hopeless job is given up early.
pub struct Forecast {
    start: usize,
    tasks: usize,
    done: usize,
}

impl Forecast {
    /// No prediction is made from less work than this.
    const SAMPLE: usize = 100_000;

    pub fn new(circuit: &Circuit, tasks: usize) -> Forecast {
        Forecast { start: circuit.work, tasks, done: 0 }
    }

    /// Counts one more task as done, and refuses if the others will pass the deadline.
    pub fn advance(&mut self, circuit: &Circuit, span: Span) -> Evaluated<()> {
        self.done += 1;
        let spent = circuit.work - self.start;
        let is_hopeless =
            spent > Self::SAMPLE && self.start + spent / self.done * self.tasks > circuit.unrolling.deadline;
        if is_hopeless { refuse(span, OVER_BUDGET) } else { Ok(()) }
    }
}
