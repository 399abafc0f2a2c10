//! Runs through domains, and reduces them to values.

use std::collections::BTreeMap;

use ludex_diagrams::{Diagram, declined};
use ludex_game::{Rational, Result};
use ludex_ir::{Arithmetic, Clause, Expr, ExprKind, Fold, Interval, Local, Type, Value, with_stack};

use super::Evaluator;
use super::expressions::is_below;
use crate::numbers::count;
use crate::symbol::{MOST_CASES, Symbol, too_many_cases};

/// The most elements of a range or type that a loop is unrolled over.
const MOST_ELEMENTS: u64 = 1 << 20;

/// Takes an element with where it is there, and says whether to stop.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, &Diagram, Symbol) -> Result<bool>;
/// Takes where a comprehension's clauses have made the present bindings, and says whether to stop.
type Bound<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, &Diagram) -> Result<bool>;

fn element_type(domain: &Expr) -> &Type {
    domain.ty.element().expect("a domain is a list, a set or an array")
}

fn require_few(elements: Option<u64>) -> Result<u64> {
    let refusal = || declined(format!("a loop over more than {MOST_ELEMENTS} values"));
    elements.filter(|elements| *elements <= MOST_ELEMENTS).ok_or_else(refusal)
}

/// The least and the greatest value of an integer.
fn bounds(number: &Symbol) -> Result<Interval> {
    if let Symbol::Word(word) = number {
        return Ok(Interval::new(word.low, word.high));
    }
    Ok(number.cases()?.iter().fold(Interval::new(0, -1), |all, (value, _)| all.hull(Interval::only(value.int()))))
}

fn is_between(low: &Symbol, value: &Symbol, high: &Symbol) -> Result<Diagram> {
    Ok(!is_below(value, low)?.or(&is_below(high, value)?)?)
}

impl<'a> Evaluator<'a> {
    /// Runs a search that stops at the first condition that decides it, and returns those conditions.
    pub(super) fn until_decided(
        &mut self,
        search: impl FnOnce(&mut Self, &mut Vec<Diagram>) -> Result<()>,
    ) -> Result<Vec<Diagram>> {
        let (outer, mut found) = (self.undecided.len(), Vec::new());
        search(self, &mut found)?;
        self.undecided.truncate(outer);
        Ok(found)
    }

    /// Notes a condition that decides the present search, and says whether it does so everywhere.
    pub(super) fn decide(&mut self, condition: Diagram, found: &mut Vec<Diagram>) -> bool {
        let is_everywhere = condition.is_full();
        if !condition.is_empty() {
            self.undecided.push(!&condition);
            found.push(condition);
        }
        is_everywhere
    }

    /// Visits a domain's elements, making each only when it is wanted. Says whether the visitor stopped.
    fn each(&mut self, domain: &Expr, visit: Visit<'_, 'a>) -> Result<bool> {
        let elements = match &domain.kind {
            ExprKind::Comprehension(clauses, element) => {
                return self.comprehend(clauses, &Diagram::FULL, &mut |this, guard| {
                    this.value(element).and_then(|element| visit(this, guard, element))
                });
            }
            ExprKind::Range(low, high) => {
                let (low, high) = (self.value(low)?, self.value(high)?);
                let range = Interval::new(bounds(&low)?.low, bounds(&high)?.high);
                require_few(range.count())?;
                let values = (range.low..=range.high).map(|value| Symbol::Known(Value::Int(value)));
                values.map(|value| Ok((is_between(&low, &value, &high)?, value))).collect::<Result<_>>()?
            }
            ExprKind::Every => {
                let ty = element_type(domain);
                (0..require_few(ty.count())?).map(|at| (Diagram::FULL, Symbol::Known(ty.value_at(at)))).collect()
            }
            _ => self.value(domain)?.elements()?,
        };
        for (guard, element) in elements.into_iter().filter(|(guard, _)| !guard.is_empty()) {
            self.tick()?;
            if self.assuming(&guard, |this| visit(this, &guard, element))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn comprehend(&mut self, clauses: &[Clause], guard: &Diagram, visit: Bound<'_, 'a>) -> Result<bool> {
        let Some((clause, rest)) = clauses.split_first().filter(|_| !guard.is_empty()) else {
            return if guard.is_empty() { Ok(false) } else { visit(self, guard) };
        };
        with_stack(|| match clause {
            Clause::If(condition) => {
                let condition = self.truth(condition)?;
                self.assuming(&condition, |this| this.comprehend(rest, &guard.and(&condition)?, visit))
            }
            Clause::Let(local, value) => {
                *self.local(*local) = self.value(value)?;
                self.comprehend(rest, guard, visit)
            }
            Clause::For(local, domain) => self.each(domain, &mut |this, own, element| {
                *this.local(*local) = element;
                this.comprehend(rest, &guard.and(own)?, visit)
            }),
        })
    }

    pub(crate) fn elements(&mut self, domain: &Expr) -> Result<Vec<(Diagram, Symbol)>> {
        let mut elements = Vec::new();
        self.each(domain, &mut |_, guard, element| {
            elements.push((guard.clone(), element));
            Ok(false)
        })?;
        Ok(elements)
    }

    /// Where some element passes a test, which later elements are not evaluated for.
    fn some_element(&mut self, domain: &Expr, test: impl Fn(&Symbol) -> Result<Diagram>) -> Result<Diagram> {
        Diagram::any(self.until_decided(|this, found| {
            this.each(domain, &mut |this, guard, element| Ok(this.decide(guard.and(&test(&element)?)?, found)))
                .map(drop)
        })?)
    }

    /// Appends conditions whose union is where a truth value holds within `guard`. The faults that this records may
    /// include some that an earlier alternative would have forestalled.
    pub(crate) fn alternatives(&mut self, expr: &Expr, guard: &Diagram, found: &mut Vec<Diagram>) -> Result<()> {
        with_stack(|| match &expr.kind {
            ExprKind::Or(operands) => operands.iter().try_for_each(|operand| self.alternatives(operand, guard, found)),
            ExprKind::And(operands) if let Some((last, first)) = operands.split_last() => {
                let mut guard = guard.clone();
                for operand in first {
                    guard = self.assuming(&guard, |this| this.truth(operand))?.and(&guard)?;
                    if guard.is_empty() {
                        return Ok(());
                    }
                }
                self.assuming(&guard, |this| this.alternatives(last, &guard, found))
            }
            ExprKind::Let(local, value, body) => {
                *self.local(*local) = self.value(value)?;
                self.alternatives(body, guard, found)
            }
            ExprKind::Call(callee, arguments) => {
                let arguments = self.values(arguments)?;
                self.enter(arguments, |this| this.alternatives(&callee.function().body, guard, found))
            }
            ExprKind::Fold(Fold::Any, list) if let ExprKind::Comprehension(clauses, element) = &list.kind => {
                let visit =
                    &mut |this: &mut Self, guard: &Diagram| this.alternatives(element, guard, found).map(|()| false);
                self.comprehend(clauses, guard, visit).map(drop)
            }
            _ => self.truth(expr)?.and(guard).map(|holds| found.extend((!holds.is_empty()).then_some(holds))),
        })
    }

    pub(super) fn contains(&mut self, element: &Expr, domain: &Expr) -> Result<Diagram> {
        let wanted = self.value(element)?;
        let ty = element_type(domain);
        match (&domain.kind, &domain.ty) {
            (ExprKind::Every, _) => Ok(self.lift(&[&wanted], |it| Ok(Some(Value::Bool(ty.holds(&it[0])))))?.truth()),
            (ExprKind::Range(low, high), _) => {
                let (present, wanted) = wanted.required();
                present.and(&is_between(&self.value(low)?, &wanted, &self.value(high)?)?)
            }
            (_, Type::Set(_)) => self.locate(domain).and_then(|set| self.has_member(set, &wanted)),
            _ => self
                .some_element(domain, |own| own.equals(&wanted, if own.known().is_some() { &element.ty } else { ty })),
        }
    }

    pub(super) fn fold(&mut self, expr: &Expr, fold: Fold, domain: &Expr) -> Result<Symbol> {
        match fold {
            Fold::Any => Ok(self.some_element(domain, |element| Ok(element.truth()))?.into()),
            Fold::All => Ok((!self.some_element(domain, |element| Ok(!element.truth()))?).into()),
            Fold::First | Fold::Min | Fold::Max => self.select(&expr.ty, fold, domain),
            Fold::Length => self.length(domain, usize::MAX),
            Fold::Xor if expr.ty == Type::Bool => {
                let truths = self.elements(domain)?.into_iter().map(|(guard, element)| guard.and(&element.truth()));
                let truths = Diagram::deepest_first(truths.collect::<Result<Vec<_>>>()?);
                Ok(truths.iter().try_fold(Diagram::EMPTY, |odd, truth| truth.xor(&odd))?.into())
            }
            Fold::Sum | Fold::Xor => self.total(expr, fold, domain),
            Fold::Distinct => {
                let elements = self.elements(domain)?;
                let mut distinct = Diagram::FULL;
                for (place, (guard, element)) in elements.iter().enumerate().rev() {
                    for (other_guard, other) in &elements[place + 1..] {
                        self.tick()?;
                        distinct = distinct
                            .without(&element.equals(other, element_type(domain))?.and(guard)?.and(other_guard)?)?;
                    }
                }
                Ok(distinct.into())
            }
        }
    }

    /// The number of elements, or `most` if that is less.
    pub(super) fn length(&mut self, domain: &Expr, most: usize) -> Result<Symbol> {
        let guards = self.elements(domain)?.into_iter().map(|(guard, _)| guard);
        let (certain, guards): (Vec<_>, Vec<_>) = guards.partition(Diagram::is_full);
        let most = most.saturating_sub(certain.len());
        let mut guards = Diagram::deepest_first(guards).into_iter();
        let exactly = guards.try_fold(vec![Diagram::FULL], |exactly, guard| count(exactly, &guard, most))?;
        Symbol::one_of((certain.len() as i64..).map(Value::Int).zip(exactly))
    }

    fn total(&mut self, expr: &Expr, fold: Fold, domain: &Expr) -> Result<Symbol> {
        let zero = Symbol::Known(if expr.ty == Type::Rational { Rational::ZERO.into() } else { Value::Int(0) });
        let mut elements = self.elements(domain)?;
        // Later elements tend to lie deeper in the diagrams. The order matters only to a sum that may overflow.
        if expr.ty != Type::INT {
            elements.reverse();
        }
        elements.iter().try_fold(zero.clone(), |total, (guard, element)| {
            let element = Symbol::choose(guard, element, &zero, &expr.ty)?;
            match fold {
                Fold::Sum => self.calculate(Arithmetic::Add, &total, &element, expr),
                _ => self.lift(&[&total, &element], |pair| Ok(Some(Value::Int(pair[0].int() ^ pair[1].int())))),
            }
        })
    }

    fn select(&mut self, ty: &Type, fold: Fold, domain: &Expr) -> Result<Symbol> {
        let (mut chosen, mut any) = (Symbol::nothing(), Diagram::EMPTY);
        self.until_decided(|this, found| {
            let visit = &mut |this: &mut Self, guard: &Diagram, element: Symbol| {
                let is_better = match fold {
                    Fold::Min => is_below(&element, &chosen)?,
                    Fold::Max => is_below(&chosen, &element)?,
                    _ => Diagram::EMPTY,
                };
                chosen = Symbol::choose(&guard.and(&is_better.or(&!&any)?)?, &element, &chosen, ty)?;
                any.add(guard)?;
                Ok(fold == Fold::First && this.decide(guard.clone(), found))
            };
            this.each(domain, visit).map(drop)
        })?;
        self.fail(&!any).map(|()| chosen)
    }

    pub(super) fn reach(&mut self, start: &Expr, local: Local, successors: &Expr) -> Result<Symbol> {
        let mut reached: BTreeMap<_, _> = Symbol::list(self.elements(start)?).members()?.into_iter().collect();
        let mut pending: std::collections::BTreeSet<_> = reached.keys().cloned().collect();
        let mut edges = BTreeMap::new();
        while let Some(member) = pending.pop_first() {
            if !edges.contains_key(&member) {
                *self.local(local) = Symbol::Known(member.clone());
                edges.insert(member.clone(), self.apart(|this| Symbol::list(this.elements(successors)?).members())?);
            }
            let source = reached[&member].clone();
            for (target, is_open) in &edges[&member].0 {
                let old = reached.get(target).unwrap_or(&Diagram::EMPTY);
                let new = old.or(&source.and(is_open)?)?;
                if new != *old {
                    reached.insert(target.clone(), new);
                    pending.insert(target.clone());
                }
            }
            if reached.len() > MOST_CASES {
                return Err(too_many_cases());
            }
        }
        edges.iter().try_for_each(|(member, (_, fails))| self.fail(&reached[member].and(fails)?))?;
        Symbol::set(reached)
    }
}
