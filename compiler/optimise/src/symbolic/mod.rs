//! Runs rules on an unknown state, unrolling every loop, so that what they compute becomes a circuit.

mod comparisons;
mod domains;
mod expressions;
mod folds;
mod lists;
mod state;
mod statements;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use ludex_diagnostic::Span;
use ludex_game::Player;
use ludex_ir::{Function, Rules, Value, with_stack};
use rustc_hash::FxHashMap;

use crate::Refusal;
use crate::circuit::{Bit, Circuit, Facts, Number};

/// How much work the circuits of one game may take, which is a few tenths of a second.
pub const WORK_BUDGET: usize = 8_000_000;
pub const OVERFLOWS: &str = "its numbers may not fit in a machine word";
pub const OVER_BUDGET: &str = "unrolling its loops takes more than the budget";
/// A fault takes account of only so many earlier elements of a quantifier, and may be seen where there is none.
const RECENT_ELEMENTS: usize = 12;
const MAX_CALL_DEPTH: usize = 200;

/// A value that may depend on the state. Where the rules have failed it may be anything.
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
pub enum Stop {
    /// It fails whenever it is reached, and the fault is on record.
    Fails,
    Refused(Refusal),
}

pub type Outcome<T> = Result<T, Stop>;

/// One run of a move's body among those that differ in which places they write.
#[derive(Default)]
pub struct Splits {
    pub is_allowed: bool,
    /// Which case to take at each place that depends on the state. The run extends this with first cases.
    pub choices: Vec<usize>,
    /// How many cases each such place had.
    pub widths: Vec<usize>,
    /// The conditions of the cases taken.
    pub conditions: Vec<Bit>,
    /// For each such place, when the run fails before it has a case.
    pub failures: Vec<Bit>,
}

pub struct Evaluator<'a> {
    pub circuit: &'a mut Circuit,
    rules: &'a Rules,
    mover: Option<Player>,
    /// What `stuck` stands for.
    pub stuck: Bit,
    pub asked_if_stuck: bool,
    pub facts: Facts,
    /// The new value of each bit that statements have written.
    pub written: BTreeMap<usize, Bit>,
    /// When `again()` has been called.
    pub again: Bit,
    /// That each `require` so far was met or not reached.
    pub required: Vec<Bit>,
    pub splits: Splits,
    /// The conditions under which the present code is reached.
    path: Vec<Bit>,
    /// That no earlier element has decided a surrounding quantifier. Only faults depend on it.
    undecided: Vec<Bit>,
    faults: Vec<Bit>,
    locals: Vec<Symbol>,
    depth: usize,
    /// How many times the code in hand is being evaluated, for the cases of the values bound around it.
    repeats: usize,
    /// The results and faults of calls with known arguments, since the last write.
    calls: FxHashMap<(usize, Vec<Value>), (Option<Symbol>, Bit)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(circuit: &'a mut Circuit, rules: &'a Rules, mover: Option<Player>, facts: Facts) -> Evaluator<'a> {
        Evaluator {
            stuck: circuit.stuck(),
            asked_if_stuck: false,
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
            repeats: 1,
            calls: FxHashMap::default(),
        }
    }

    /// When the code run since the last call of this has failed.
    pub fn take_fault(&mut self) -> Bit {
        self.circuit.or(std::mem::take(&mut self.faults))
    }

    /// Works under a further condition. There is no result if that is never met, or if the work always fails.
    pub fn under<T>(&mut self, condition: Bit, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        if condition == Bit::FALSE {
            return Ok(None);
        }
        let depth = self.path.len();
        self.path.push(condition);
        let outcome = work(self);
        self.path.truncate(depth);
        match outcome {
            Err(Stop::Fails) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Does work whose faults are returned, as if it were always reached, and not recorded.
    fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<(Option<T>, Bit)> {
        use std::mem::take;
        let outer = (take(&mut self.path), take(&mut self.undecided), take(&mut self.required), take(&mut self.faults));
        let result = self.under(Bit::TRUE, work);
        let fault = self.take_fault();
        (self.path, self.undecided, self.required, self.faults) = outer;
        Ok((result?, fault))
    }

    /// Records that the rules fail here if the condition holds.
    pub fn fail_if(&mut self, condition: Bit) -> Outcome<()> {
        if condition != Bit::FALSE {
            let reached =
                self.path.iter().chain(self.undecided.iter().rev().take(RECENT_ELEMENTS)).chain(&self.required);
            self.faults.push(self.circuit.and(reached.copied().chain([condition])));
        }
        if condition == Bit::TRUE { Err(Stop::Fails) } else { Ok(()) }
    }

    fn fail<T>(&mut self) -> Outcome<T> {
        self.fail_if(Bit::TRUE).and(Err(Stop::Fails))
    }

    /// Runs a function's body in a new frame.
    pub fn enter<Body, T>(
        &mut self,
        function: &Function<Body>,
        mut arguments: Vec<Symbol>,
        run: impl FnOnce(&mut Self, &Body) -> Outcome<T>,
    ) -> Outcome<T> {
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

    pub fn call(&mut self, function: &Function, arguments: &[Value]) -> Outcome<Symbol> {
        self.enter(function, arguments.iter().cloned().map(Symbol::Known).collect(), Evaluator::symbol)
    }

    /// The value of a `bool` function, which counts as false where it always fails.
    pub fn judge(&mut self, function: &Function, arguments: &[Value]) -> Outcome<Bit> {
        let verdict = self.under(Bit::TRUE, |evaluator| evaluator.call(function, arguments))?;
        Ok(verdict.map_or(Bit::FALSE, |verdict| self.bit(&verdict)))
    }

    fn spend(&mut self, span: Span) -> Outcome<()> {
        self.circuit.work += 1;
        if self.circuit.overflowed {
            return refuse(span, OVERFLOWS);
        }
        if self.circuit.work > WORK_BUDGET {
            return refuse(span, OVER_BUDGET);
        }
        Ok(())
    }
}

pub fn refuse<T>(span: Span, reason: &'static str) -> Outcome<T> {
    Err(Stop::Refused(Refusal { span, rule: None, reason }))
}
