//! Runs the IR on all states at once.
//!
//! Both branches of a condition are run and their results are merged. Where a rule would fail, the states that reach
//! that point are recorded as faults, and the run goes on.

mod domains;
mod expressions;
mod legality;
mod places;
mod statements;

use std::collections::BTreeMap;
use std::rc::Rc;

use ludex_diagrams::{Diagram, Effect, Judged, declined};
use ludex_game::{Player, Result};
use ludex_ir::{Expr, Function, Local, MAX_CALL_DEPTH, Rules, Value, with_stack};

use crate::order::EncodedRules;
use crate::symbol::{Cases, Symbol};

/// Answers what a query cannot work out from the state alone, as [`ludex_ir::Host`] does at one position.
pub trait Host {
    /// The answer's values, and where it fails.
    fn ask(&self, question: &Expr, arguments: &[Value]) -> Result<(Cases, Diagram)>;
}

/// The players who may be on turn together, each group with where it is.
pub(crate) type TurnCases = Rc<[(Vec<Player>, Diagram)]>;

/// A value that `reveal` may show, as words, with where it does so for each player.
pub(crate) type Revelation = Vec<(Vec<u64>, Vec<Diagram>)>;

pub struct Evaluator<'a> {
    pub(crate) encoded: &'a EncodedRules,
    pub(crate) rules: &'a Rules,
    host: Option<&'a dyn Host>,
    /// By their addresses, the bits that are not just their variables before the step, and those that it has written.
    before: BTreeMap<usize, Diagram>,
    written: BTreeMap<usize, Diagram>,
    pub(crate) acting: Option<Player>,
    /// The conditions under which the present code is reached. They are joined only if something fails there.
    path: Vec<Diagram>,
    /// More of those: that no earlier element has decided a quantifier, and that no `require` has failed.
    undecided: Vec<Diagram>,
    faults: Diagram,
    /// Where the branches that lead to the present statement are taken.
    active: Diagram,
    /// Where a `require` has failed.
    refused: Diagram,
    again: Diagram,
    /// Present if percepts are wanted.
    pub(crate) revealed: Option<Vec<Revelation>>,
    locals: Vec<Symbol>,
    depth: usize,
    /// These two are worked out once, and come with where they fail.
    turns: Option<(TurnCases, Diagram)>,
    stuck: Option<(Diagram, Diagram)>,
}

impl<'a> Evaluator<'a> {
    /// The `rules` have the variables of the encoded ones, and `changes` says what events have made of those.
    pub fn new(encoded: &'a EncodedRules, rules: &'a Rules, changes: &[(u32, Diagram)]) -> Evaluator<'a> {
        Evaluator {
            encoded,
            rules,
            host: None,
            before: changes.iter().map(|(variable, value)| (encoded.address(*variable), value.clone())).collect(),
            written: BTreeMap::new(),
            acting: None,
            path: Vec::new(),
            undecided: Vec::new(),
            faults: Diagram::EMPTY,
            active: Diagram::FULL,
            refused: Diagram::EMPTY,
            again: Diagram::EMPTY,
            revealed: None,
            locals: Vec::new(),
            depth: 0,
            turns: None,
            stuck: None,
        }
    }

    pub fn with_host(self, host: &'a dyn Host) -> Evaluator<'a> {
        Evaluator { host: Some(host), ..self }
    }

    /// The value of an expression in a frame whose first locals hold these values, and where it fails.
    pub fn evaluate(&mut self, expr: &Expr, locals: &[Value]) -> Result<(Symbol, Diagram)> {
        self.locals = locals.iter().cloned().map(Symbol::Known).collect();
        self.apart(|this| this.value(expr))
    }

    pub fn judge(&mut self, expr: &Expr, locals: &[Value]) -> Result<Judged> {
        let (value, fails) = self.evaluate(expr, locals)?;
        Ok(Judged { holds: value.truth().without(&fails)?, fails })
    }

    /// Runs work as if it were always reached, and returns its faults without recording them.
    pub(crate) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Diagram)> {
        let faults = std::mem::replace(&mut self.faults, Diagram::EMPTY);
        let (path, undecided) = (std::mem::take(&mut self.path), std::mem::take(&mut self.undecided));
        let result = work(self)?;
        (self.path, self.undecided) = (path, undecided);
        Ok((result, std::mem::replace(&mut self.faults, faults)))
    }

    /// Runs work that is reached only under a condition.
    pub(crate) fn assuming<T>(&mut self, condition: &Diagram, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.path.push(condition.clone());
        let result = work(self);
        self.path.pop();
        result
    }

    /// Records that the present code fails under a condition.
    pub(crate) fn fail(&mut self, condition: &Diagram) -> Result<()> {
        let mut reached = condition.clone();
        for step in self.path.iter().rev().chain(self.undecided.iter().rev()) {
            if reached.is_empty() {
                return Ok(());
            }
            reached = reached.and(step)?;
        }
        self.faults.add(&reached)
    }

    /// Counts work that touches no diagram, so that budgets and limits stop that too.
    fn tick(&self) -> Result<()> {
        self.encoded.space.meter().spend(1)
    }

    fn local(&mut self, local: Local) -> &mut Symbol {
        if self.locals.len() <= local.0 {
            self.locals.resize(local.0 + 1, Symbol::nothing());
        }
        &mut self.locals[local.0]
    }

    pub(crate) fn call(&mut self, function: &Function, arguments: &[Value]) -> Result<Symbol> {
        self.enter(known(arguments), |this| this.value(&function.body))
    }

    /// Runs a function's body in a new frame.
    pub(crate) fn enter<T>(&mut self, arguments: Vec<Symbol>, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(declined("recursion whose depth depends on the state"));
        }
        let outer = std::mem::replace(&mut self.locals, arguments);
        self.depth += 1;
        let result = with_stack(|| run(self));
        self.depth -= 1;
        self.locals = outer;
        result
    }

    /// What the statements since the last call of this have changed.
    pub(crate) fn take_effect(&mut self) -> Effect {
        let written = std::mem::take(&mut self.written).into_iter().filter(|(address, new)| *new != self.bit(*address));
        let mut effect: Vec<_> =
            written.filter_map(|(address, new)| Some((self.encoded.variable(address)?, new))).collect();
        effect.sort_unstable_by_key(|(variable, _)| *variable);
        effect.into()
    }
}

pub(crate) fn known(values: &[Value]) -> Vec<Symbol> {
    values.iter().cloned().map(Symbol::Known).collect()
}
