//! Runs statements on symbols.
//!
//! A write to the state takes effect under its path condition. Locals are instead copied for each branch and merged
//! after it. A loop that walks along a board thus sees a known cell in every round.

use std::ops::Range;

use ludex_diagnostic::Span;
use ludex_ir::{
    Block, Expr, ExprKind, Procedure, SetOperation, Statement, StatementKind, Type, Value, VariableId, with_stack,
};

use super::state::Location;
use super::values::element_type;
use super::{Abort, Evaluated, Evaluator, Symbol, refuse, span_of};
use crate::circuit::Bit;

/// How many rounds of a `while` loop are unrolled.
const MAX_ROUNDS: usize = 256;
/// How many actions one move may be split into.
const MAX_SPLIT: usize = 256;

/// The locals of a procedure that change after they are bound, with their types.
type MutableLocals<'p> = [(usize, &'p Type)];

impl<'a> Evaluator<'a> {
    pub fn run(&mut self, procedure: &Procedure, arguments: Vec<Symbol>) -> Evaluated<()> {
        self.run_part(procedure, arguments, 0..procedure.body.len())
    }

    /// Runs some of the statements at the top of a procedure.
    pub fn run_part(&mut self, procedure: &Procedure, arguments: Vec<Symbol>, part: Range<usize>) -> Evaluated<()> {
        let mutable = procedure.mutable_locals().into_iter().map(|local| (local.0, &procedure.locals[local.0]));
        let mutable: Vec<_> = mutable.collect();
        self.enter(procedure, arguments, |evaluator, body| evaluator.block(&body[part], &mutable))
    }

    /// Stores a known value in a variable if the condition holds.
    pub fn set_variable(&mut self, variable: VariableId, condition: Bit, value: Value) -> Evaluated<()> {
        self.store(self.rules.locate(variable), condition, Some(&Symbol::Known(value)), Span::NOWHERE)
    }

    pub fn variable(&mut self, variable: VariableId) -> Evaluated<Symbol> {
        let ty = self.rules.variables[variable.0].ty.clone();
        self.read(&Expr { kind: ExprKind::Variable(variable), ty, span: Span::NOWHERE })
    }

    fn block(&mut self, block: &[Statement], mutable: &MutableLocals) -> Evaluated<()> {
        block.iter().try_for_each(|statement| with_stack(|| self.statement(statement, mutable)))
    }

    fn path_condition(&mut self) -> Bit {
        self.circuit.and(self.path.iter().copied())
    }

    fn statement(&mut self, statement: &Statement, mutable: &MutableLocals) -> Evaluated<()> {
        let span = statement.span;
        self.charge(span)?;
        match &statement.kind {
            StatementKind::Assign(place, value) => {
                self.split_by_length(place)?;
                let value = self.symbol(value)?;
                self.assign(place, value)?;
            }
            StatementKind::Insert(place, element) => self.set_membership(place, element, SetOperation::Union)?,
            StatementKind::Remove(place, element) => self.set_membership(place, element, SetOperation::Difference)?,
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.truth(condition)?;
                let branch = |evaluator: &mut Self, taken| {
                    let block = if taken { then } else { otherwise };
                    let term = span_of(block).filter(|_| condition.constant().is_none());
                    evaluator.unless_left_out(term, |evaluator| evaluator.block(block, mutable))
                };
                self.branch(condition, mutable, span, branch)?;
            }
            StatementKind::For(local, domain, body) => {
                for (condition, item) in self.elements(domain)? {
                    self.bind(*local, item);
                    self.branch(condition, mutable, span, |evaluator, taken| match taken {
                        true => evaluator.block(body, mutable),
                        false => Ok(()),
                    })?;
                }
            }
            StatementKind::While(condition, body) => self.repeat(condition, body, mutable, MAX_ROUNDS)?,
            StatementKind::Reveal(value, to) => {
                [value].into_iter().chain(to).try_for_each(|expr| self.symbol(expr).map(drop))?;
            }
            StatementKind::Earn(player, amount) => {
                [player, amount].into_iter().try_for_each(|expr| self.symbol(expr).map(drop))?;
            }
            StatementKind::Require(condition) => {
                let met = [self.truth(condition)?, !self.path_condition()];
                self.required.push(self.circuit.or(met));
            }
            StatementKind::Again => {
                let ways = [self.again, self.path_condition()];
                self.again = self.circuit.or(ways);
            }
            StatementKind::Run(callee, arguments) => {
                let arguments = self.symbols(arguments)?;
                self.run(callee.function(), arguments)?;
            }
        }
        Ok(())
    }

    /// Runs both ways of a choice, and merges the locals that the statements in them assigned.
    fn branch(
        &mut self,
        condition: Bit,
        mutable: &MutableLocals,
        span: Span,
        mut run: impl FnMut(&mut Self, bool) -> Evaluated<()>,
    ) -> Evaluated<()> {
        if let Some(taken) = condition.constant() {
            return run(self, taken);
        }
        self.circuit.work += self.locals.len() / 4;
        let before = self.locals.clone();
        let then = self.assuming(condition, |evaluator| run(evaluator, true))?;
        let then = then.and(Some(std::mem::replace(&mut self.locals, before)));
        let otherwise = self.assuming(!condition, |evaluator| run(evaluator, false))?;
        match (then, otherwise) {
            (None, otherwise) => otherwise.ok_or(Abort::Fails),
            (Some(then), None) => {
                self.locals = then;
                Ok(())
            }
            (Some(then), Some(())) => {
                for &(local, ty) in mutable {
                    let (a, b) = (then[local].clone(), self.locals[local].clone());
                    // A local that one way never bound is out of scope after it.
                    let unbound = |symbol: &Symbol| symbol.known() == Some(&Value::None) && ty.required() == ty;
                    if !unbound(&a) && !unbound(&b) {
                        self.locals[local] = self.merge(condition, a, b, ty, span)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn repeat(&mut self, condition: &Expr, body: &Block, mutable: &MutableLocals, rounds: usize) -> Evaluated<()> {
        let goes_on = self.truth(condition)?;
        let reached = [self.path_condition(), goes_on];
        let reached = self.circuit.and(reached);
        // Most loops stop at the edge of a board, so a proof is sought only now and then.
        if reached == Bit::FALSE || (rounds % 16 == 1 && self.circuit.is_impossible(reached)) {
            return Ok(());
        }
        if rounds == 0 {
            return refuse(condition.span, "no constant bounds this loop");
        }
        self.branch(goes_on, mutable, condition.span, |evaluator, taken| {
            if !taken {
                return Ok(());
            }
            evaluator.block(body, mutable)?;
            with_stack(|| evaluator.repeat(condition, body, mutable, rounds - 1))
        })
    }

    /// Makes a case split: of alternatives that exclude each other, keeps the one that this run of the body is for. A
    /// write whose address depends on the state thus becomes several actions with fixed addresses. Where no split is
    /// allowed, all alternatives are kept.
    pub(super) fn split<T>(&mut self, mut alternatives: Vec<(Bit, T)>) -> Vec<(Bit, T)> {
        let actions = self.splits.widths.iter().product::<usize>() * alternatives.len();
        if !self.splits.is_allowed
            || alternatives.len() < 2
            || actions > MAX_SPLIT
            || self.path_condition() != Bit::TRUE
            || !self.required.is_empty()
        {
            return alternatives;
        }
        let depth = self.splits.widths.len();
        self.splits.choices.resize(self.splits.choices.len().max(depth + 1), 0);
        self.splits.widths.push(alternatives.len());
        let faults = self.circuit.or(self.faults.iter().copied());
        let uncovered = alternatives.iter().map(|(condition, _)| !*condition);
        self.splits.failures.push(match faults {
            Bit::FALSE => Bit::FALSE,
            _ => self.circuit.and(uncovered.chain([faults]).chain(self.splits.conditions.iter().copied())),
        });
        let (condition, chosen) = alternatives.swap_remove(self.splits.choices[depth]);
        self.splits.conditions.push(condition);
        self.facts.assume(self.circuit, condition);
        self.calls.clear();
        vec![(Bit::TRUE, chosen)]
    }

    fn assign(&mut self, place: &Expr, value: Symbol) -> Evaluated<()> {
        if let ExprKind::Local(local) = place.kind {
            self.bind(local, value);
            return Ok(());
        }
        let (whole, ordinals) = match (self.locate(place)?, &place.kind) {
            (Location::State(places), _) => {
                let places = self.split(places);
                let reached = self.path_condition();
                let places = self.restrict(reached, places);
                return places
                    .into_iter()
                    .try_for_each(|(condition, at)| self.store(at, condition, Some(&value), place.span));
            }
            (_, ExprKind::Part(whole, part)) => (whole, vec![(Bit::TRUE, *part)]),
            (_, ExprKind::Index(whole, index)) if matches!(whole.ty, Type::Array(..)) => {
                (whole, self.ordinals(&whole.ty, index, 0)?)
            }
            _ => return refuse(place.span, "it assigns to an element of a list"),
        };
        let symbol = self.symbol(whole)?;
        let mut parts = self.parts(&symbol)?;
        self.circuit.work += parts.len();
        for (condition, ordinal) in ordinals {
            parts[ordinal] = self.merge(condition, value.clone(), parts[ordinal].clone(), &place.ty, place.span)?;
        }
        self.assign(whole, Symbol::of_parts(parts))
    }

    fn set_membership(&mut self, place: &Expr, element: &Expr, operation: SetOperation) -> Evaluated<()> {
        let symbol = self.symbol(element)?;
        let member = operation == SetOperation::Union;
        let cases = self.cases(&symbol, &element.ty, element.span)?;
        let places = match self.locate(place)? {
            Location::State(places) => self.split(places),
            Location::Computed(set) => {
                let ty = element_type(&place.ty);
                let single = Symbol::of_members(
                    cases.into_iter().filter(|case| ty.holds(&case.1)).map(|(bit, value)| (value, bit)),
                );
                let changed = self.zip_sets(&set, &single, &place.ty, place.span, |circuit, old, named| {
                    circuit.choose(named, Bit::from(member), old)
                })?;
                return self.assign(place, changed);
            }
        };
        let cases = self.split(cases);
        let reached = self.path_condition();
        for ((outer, set), (inner, value)) in places.iter().flat_map(|set| cases.iter().map(move |case| (set, case))) {
            let condition = self.circuit.and([reached, *outer, *inner]);
            set.member(value).into_iter().for_each(|address| self.overwrite(address, condition, Bit::from(member)));
        }
        Ok(())
    }
}
