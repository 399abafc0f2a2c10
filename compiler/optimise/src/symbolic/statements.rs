//! Runs statements on symbols.
//!
//! A write to the state takes effect under the conditions of its path. Locals are instead kept apart in each branch
//! and merged after it, so that a walk along a board stays a known cell for as long as it goes on.

use std::ops::Range;

use ludex_diagnostic::Span;
use ludex_ir::{
    Block, Expr, ExprKind, Procedure, SetOperation, Statement, StatementKind, Type, Value, VariableId, with_stack,
};

use super::state::Found;
use super::values::element_type;
use super::{Evaluator, Outcome, Stop, Symbol, refuse};
use crate::circuit::Bit;

/// How many rounds of a `while` loop are unrolled.
const MAX_ROUNDS: usize = 256;
/// How many actions one move may be split into.
const MAX_SPLIT: usize = 256;

/// The locals of a procedure that change after they are bound, with their types.
type Changing<'p> = [(usize, &'p Type)];

impl<'a> Evaluator<'a> {
    pub fn run(&mut self, procedure: &Procedure, arguments: Vec<Symbol>) -> Outcome<()> {
        self.run_part(procedure, arguments, 0..procedure.body.len())
    }

    /// Runs some of the statements at the top of a procedure.
    pub fn run_part(&mut self, procedure: &Procedure, arguments: Vec<Symbol>, part: Range<usize>) -> Outcome<()> {
        let changing = procedure.mutable_locals().into_iter().map(|local| (local.0, &procedure.locals[local.0]));
        let changing: Vec<_> = changing.collect();
        self.enter(procedure, arguments, |evaluator, body| evaluator.block(&body[part], &changing))
    }

    /// Stores a known value in a variable if the condition holds.
    pub fn set_variable(&mut self, variable: VariableId, condition: Bit, value: Value) -> Outcome<()> {
        self.store(self.rules.locate(variable), condition, Some(&Symbol::Known(value)), Span::NOWHERE)
    }

    pub fn variable(&mut self, variable: VariableId) -> Outcome<Symbol> {
        let ty = self.rules.variables[variable.0].ty.clone();
        self.read(&Expr { kind: ExprKind::Variable(variable), ty, span: Span::NOWHERE })
    }

    fn block(&mut self, block: &[Statement], changing: &Changing) -> Outcome<()> {
        block.iter().try_for_each(|statement| with_stack(|| self.statement(statement, changing)))
    }

    fn reached(&mut self) -> Bit {
        self.circuit.and(self.path.iter().copied())
    }

    fn statement(&mut self, statement: &Statement, changing: &Changing) -> Outcome<()> {
        let span = statement.span;
        self.spend(span)?;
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
                let branch =
                    |evaluator: &mut Self, taken| evaluator.block(if taken { then } else { otherwise }, changing);
                self.branch(condition, changing, span, branch)?;
            }
            StatementKind::For(local, domain, body) => {
                for (condition, item) in self.elements(domain)? {
                    self.bind(*local, item);
                    self.branch(condition, changing, span, |evaluator, taken| match taken {
                        true => evaluator.block(body, changing),
                        false => Ok(()),
                    })?;
                }
            }
            StatementKind::While(condition, body) => self.repeat(condition, body, changing, MAX_ROUNDS)?,
            StatementKind::Reveal(value, to) => {
                [value].into_iter().chain(to).try_for_each(|expr| self.symbol(expr).map(drop))?;
            }
            StatementKind::Require(condition) => {
                let met = [self.truth(condition)?, !self.reached()];
                self.required.push(self.circuit.or(met));
            }
            StatementKind::Again => {
                let ways = [self.again, self.reached()];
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
        changing: &Changing,
        span: Span,
        mut run: impl FnMut(&mut Self, bool) -> Outcome<()>,
    ) -> Outcome<()> {
        if let Some(taken) = condition.constant() {
            return run(self, taken);
        }
        self.circuit.work += self.locals.len() / 4;
        let before = self.locals.clone();
        let then = self.under(condition, |evaluator| run(evaluator, true))?;
        let then = then.and(Some(std::mem::replace(&mut self.locals, before)));
        let otherwise = self.under(!condition, |evaluator| run(evaluator, false))?;
        match (then, otherwise) {
            (None, otherwise) => otherwise.ok_or(Stop::Fails),
            (Some(then), None) => {
                self.locals = then;
                Ok(())
            }
            (Some(then), Some(())) => {
                for &(local, ty) in changing {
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

    fn repeat(&mut self, condition: &Expr, body: &Block, changing: &Changing, rounds: usize) -> Outcome<()> {
        let goes_on = self.truth(condition)?;
        let reached = [self.reached(), goes_on];
        let reached = self.circuit.and(reached);
        // Most loops stop at the edge of a board, so a proof is sought only now and then.
        if reached == Bit::FALSE || (rounds % 16 == 1 && self.circuit.is_impossible(reached)) {
            return Ok(());
        }
        if rounds == 0 {
            return refuse(condition.span, "no constant bounds this loop");
        }
        self.branch(goes_on, changing, condition.span, |evaluator, taken| {
            if !taken {
                return Ok(());
            }
            evaluator.block(body, changing)?;
            with_stack(|| evaluator.repeat(condition, body, changing, rounds - 1))
        })
    }

    /// Of alternatives that exclude each other, keeps the one that this run of the body is for. That turns a write
    /// whose place depends on the state into several actions with fixed effects.
    pub(super) fn split<T>(&mut self, mut alternatives: Vec<(Bit, T)>) -> Vec<(Bit, T)> {
        let actions = self.splits.widths.iter().product::<usize>() * alternatives.len();
        if !self.splits.is_allowed
            || alternatives.len() < 2
            || actions > MAX_SPLIT
            || self.reached() != Bit::TRUE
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

    fn assign(&mut self, place: &Expr, value: Symbol) -> Outcome<()> {
        if let ExprKind::Local(local) = place.kind {
            self.bind(local, value);
            return Ok(());
        }
        let (whole, ordinals) = match (self.locate(place)?, &place.kind) {
            (Found::Stored(places), _) => {
                let places = self.split(places);
                let reached = self.reached();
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

    fn set_membership(&mut self, place: &Expr, element: &Expr, operation: SetOperation) -> Outcome<()> {
        let (symbol, member) = (self.symbol(element)?, operation == SetOperation::Union);
        let cases = self.cases(&symbol, &element.ty, element.span)?;
        let places = match self.locate(place)? {
            Found::Stored(places) => self.split(places),
            Found::Loose(set) => {
                let ty = element_type(&place.ty);
                let single = Symbol::of_members(
                    cases.into_iter().filter(|case| ty.holds(&case.1)).map(|(bit, value)| (value, bit)),
                );
                let changed = self.pair_members(&set, &single, &place.ty, place.span, |circuit, old, named| {
                    circuit.choose(named, Bit::from(member), old)
                })?;
                return self.assign(place, changed);
            }
        };
        let (cases, reached) = (self.split(cases), self.reached());
        for ((outer, set), (inner, value)) in places.iter().flat_map(|set| cases.iter().map(move |case| (set, case))) {
            let condition = self.circuit.and([reached, *outer, *inner]);
            set.member(value).into_iter().for_each(|address| self.overwrite(address, condition, Bit::from(member)));
        }
        Ok(())
    }
}
