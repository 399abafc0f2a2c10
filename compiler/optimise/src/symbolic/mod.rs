//! Symbolic execution: runs rules on an unknown state, unrolling every loop, so that what they compute becomes a
//! circuit.
//!
//! Both branches of a condition are run, each under its *path condition*, and their results are merged. Where a rule
//! would fail, the path condition is recorded as a fault and execution goes on.

mod comparisons;
mod domains;
mod expressions;
mod folds;
mod lists;
mod reach;
mod state;
mod statements;
mod unrolling;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use ludex_diagnostic::Span;
use ludex_game::Player;
use ludex_ir::{Function, Rules, Value, with_stack};
use rustc_hash::FxHashMap;
pub use unrolling::{Forecast, Unrolling, WORK_BUDGET, span_of};

use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts, Number};

pub const OVERFLOWS: &str = "its numbers may not fit in a machine word";
pub const OVER_BUDGET: &str = "unrolling its loops takes more than the budget";
/// A quantifier stops at its deciding element, so a fault in a later one does not count. Only this many earlier
/// elements are considered, which keeps faults small at the price of some false alarms.
const RECENT_ELEMENTS: usize = 12;
const MAX_CALL_DEPTH: usize = 200;

/// A symbolic value, which may depend on the state. In a state where the rules have failed, it may be anything.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Known(Value),
    Bit(Bit),
    /// An integer, a member of an enumeration, or a whole fraction.
    Number(Number),
    /// Distinct values, of which just one has its condition met.
    Cases(Rc<[(Bit, Value)]>),
    /// `none`, unless the bit is set.
    Maybe(Bit, Rc<Symbol>),
    /// A tuple, record, array or list.
    Parts(Rc<[Symbol]>),
    /// The list or set of those elements whose conditions are met. A set's elements are known, sorted and distinct.
    Guarded(Rc<[(Bit, Symbol)]>),
}

/// Why a piece of code has no value.
pub enum Abort {
    /// It fails whenever it is reached, and the fault has been recorded.
    Fails,
    Refused(Refusal),
}

pub type Evaluated<T> = Result<T, Abort>;

/// The case splits of one run of a move's body. Where the address of a write depends on the state, the body is run once
/// for each address, and each run becomes an action.
#[derive(Default)]
pub struct Splits {
    pub is_allowed: bool,
    /// Which case to take at each split. Past the end of this list, the run takes case 0 and appends it.
    pub choices: Vec<usize>,
    /// How many cases each split had.
    pub widths: Vec<usize>,
    /// The conditions of the cases taken.
    pub conditions: Vec<Bit>,
    /// For each split, the condition under which the body fails and none of the cases applies.
    pub failures: Vec<Bit>,
}

pub struct Evaluator<'a> {
    pub circuit: &'a mut Circuit,
    rules: &'a Rules,
    mover: Option<Player>,
    /// What `stuck` stands for.
    pub stuck: Bit,
    pub reads_stuck: bool,
    pub facts: Facts,
    /// The new value of each bit that statements have written.
    pub written: BTreeMap<usize, Bit>,
    /// When `again()` has been called.
    pub again: Bit,
    /// That each `require` so far was met or not reached.
    pub required: Vec<Bit>,
    pub splits: Splits,
    /// The path condition: the conjuncts under which the present code is reached.
    path: Vec<Bit>,
    /// That no earlier element has decided a surrounding quantifier. Only faults depend on it.
    undecided: Vec<Bit>,
    faults: Vec<Bit>,
    locals: Vec<Symbol>,
    depth: usize,
    /// Whether the code that runs is a passing copy of a term of the rules.
    is_in_copy: bool,
    /// How many copies of the present code the enclosing `let`s make, by trying each case of their values.
    repeats: usize,
    /// The results and faults of calls with known arguments, since the last write.
    calls: FxHashMap<(usize, Vec<Value>), (Option<Symbol>, Bit)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(circuit: &'a mut Circuit, rules: &'a Rules, mover: Option<Player>, facts: Facts) -> Evaluator<'a> {
        Evaluator {
            stuck: circuit.stuck(),
            reads_stuck: false,
            circuit,
            rules,
            mover,
            facts,
            written: BTreeMap::new(),
            again: Bit::FALSE,
            required: Vec::new(),
            splits: Splits::default(),
            path: Vec::new(),
            undecided: Vec::new(),
            faults: Vec::new(),
            locals: Vec::new(),
            depth: 0,
            is_in_copy: false,
            repeats: 1,
            calls: FxHashMap::default(),
        }
    }

    /// The condition under which the code that has run since the last call of this fails.
    pub fn take_fault(&mut self) -> Bit {
        self.circuit.or(std::mem::take(&mut self.faults))
    }

    /// Runs `work` with a condition added to the path. There is no result if the condition is false, or if the work
    /// always fails.
    pub fn assuming<T>(
        &mut self,
        condition: Bit,
        work: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Evaluated<Option<T>> {
        if condition == Bit::FALSE {
            return Ok(None);
        }
        let depth = self.path.len();
        self.path.push(condition);
        let outcome = work(self);
        self.path.truncate(depth);
        match outcome {
            Err(Abort::Fails) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Runs `work` with an empty path condition, and returns its fault without recording it. The result can then be
    /// reused on other paths.
    fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<(Option<T>, Bit)> {
        use std::mem::take;
        let outer = (take(&mut self.path), take(&mut self.undecided), take(&mut self.required), take(&mut self.faults));
        let result = self.assuming(Bit::TRUE, work);
        let fault = self.take_fault();
        (self.path, self.undecided, self.required, self.faults) = outer;
        Ok((result?, fault))
    }

    /// Records that the rules fail here if the condition holds.
    pub fn fail_if(&mut self, condition: Bit) -> Evaluated<()> {
        if condition != Bit::FALSE {
            let reached =
                self.path.iter().chain(self.undecided.iter().rev().take(RECENT_ELEMENTS)).chain(&self.required);
            self.faults.push(self.circuit.and(reached.copied().chain([condition])));
        }
        if condition == Bit::TRUE { Err(Abort::Fails) } else { Ok(()) }
    }

    fn fail<T>(&mut self) -> Evaluated<T> {
        self.fail_if(Bit::TRUE).and(Err(Abort::Fails))
    }

    /// Runs a function's body in a new frame.
    pub fn enter<Body, T>(
        &mut self,
        function: &Function<Body>,
        mut arguments: Vec<Symbol>,
        run: impl FnOnce(&mut Self, &Body) -> Evaluated<T>,
    ) -> Evaluated<T> {
        if self.depth == MAX_CALL_DEPTH {
            return refuse(function.span, "the depth of its recursion depends on the state");
        }
        arguments.resize(function.locals.len().max(arguments.len()), Symbol::Known(Value::None));
        let outer = std::mem::replace(&mut self.locals, arguments);
        self.depth += 1;
        let outcome = with_stack(|| run(self, &function.body));
        self.depth -= 1;
        self.locals = outer;
        outcome
    }

    pub fn call(&mut self, function: &Function, arguments: &[Value]) -> Evaluated<Symbol> {
        self.enter(function, arguments.iter().cloned().map(Symbol::Known).collect(), Evaluator::symbol)
    }

    /// The value of a `bool` function, which counts as false where it always fails.
    pub fn call_condition(&mut self, function: &Function, arguments: &[Value]) -> Evaluated<Bit> {
        let verdict = self.assuming(Bit::TRUE, |evaluator| evaluator.call(function, arguments))?;
        Ok(verdict.map_or(Bit::FALSE, |verdict| self.bit(&verdict)))
    }

    /// Counts one step of work, and refuses the game if the budget is spent or a number has overflowed.
    fn charge(&mut self, span: Span) -> Evaluated<()> {
        self.circuit.work += 1;
        if self.circuit.overflowed {
            return refuse(span, OVERFLOWS);
        }
        if self.circuit.work > self.circuit.unrolling.deadline {
            return refuse(span, OVER_BUDGET);
        }
        Ok(())
    }
}

pub fn refuse<T>(span: Span, reason: &'static str) -> Evaluated<T> {
    Err(Abort::Refused(Refusal { span, rule: None, reason }))
}
