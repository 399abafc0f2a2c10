//! Runs through domains, and reduces them to values.

use std::collections::BTreeSet;

use ludex_game::{Rational, Result};

use super::arithmetic::calculate;
use super::places::Location;
use super::{Evaluation, MAX_LIST_LENGTH, check_length, fault};
use crate::{Arithmetic, Clause, Expr, ExprKind, Fold, Local, Type, Value, read_bit, with_stack};

/// Takes an element, and says whether to stop.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluation<'a>, Value) -> Result<bool>;

impl<'a> Evaluation<'a> {
    /// Visits a domain's elements, making each only when it is wanted. Says whether the visitor stopped.
    pub(super) fn each(&mut self, domain: &Expr, visit: Visit<'_, 'a>) -> Result<bool> {
        match &domain.kind {
            ExprKind::Range(low, high) => {
                let range = self.value(low)?.int()..=self.value(high)?.int();
                self.each_of(domain, range.map(Value::Int), visit)
            }
            ExprKind::Every => {
                let ty = element_type(domain);
                self.each_of(domain, (0..ty.known_count()).map(|ordinal| ty.value_at(ordinal)), visit)
            }
            ExprKind::Comprehension(clauses, element) => self.comprehend(clauses, element, visit),
            _ => {
                let elements = self.value(domain)?;
                self.each_of(domain, elements.parts().iter().cloned(), visit)
            }
        }
    }

    fn each_of(&mut self, domain: &Expr, elements: impl Iterator<Item = Value>, visit: Visit<'_, 'a>) -> Result<bool> {
        for element in elements {
            self.count_iteration(domain.span)?;
            if visit(self, element)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn comprehend(&mut self, clauses: &[Clause], element: &Expr, visit: Visit<'_, 'a>) -> Result<bool> {
        for (index, clause) in clauses.iter().enumerate() {
            match clause {
                Clause::If(condition) if self.truth(condition)? => {}
                Clause::If(_) => return Ok(false),
                Clause::Let(local, value) => *self.local(*local) = self.value(value)?,
                Clause::For(local, domain) => {
                    let rest = &mut |evaluation: &mut Evaluation<'a>, value| {
                        *evaluation.local(*local) = value;
                        evaluation.comprehend(&clauses[index + 1..], element, visit)
                    };
                    return with_stack(|| self.each(domain, rest));
                }
            }
        }
        let element = self.value(element)?;
        visit(self, element)
    }

    pub(super) fn elements(&mut self, domain: &Expr) -> Result<Vec<Value>> {
        // A range or type that is too long is refused before the memory is filled with it.
        if let (ExprKind::Range(..) | ExprKind::Every, Type::List(_, most)) = (&domain.kind, &domain.ty)
            && most.is_none_or(|most| most > MAX_LIST_LENGTH)
        {
            check_length(self.length(domain)?.int().try_into().unwrap_or(usize::MAX), domain.span)?;
        }
        let mut elements = Vec::new();
        self.each(domain, &mut |_, element| {
            elements.push(element);
            check_length(elements.len(), domain.span).map(|()| false)
        })?;
        Ok(elements)
    }

    pub(super) fn contains(&mut self, element: &Expr, domain: &Expr) -> Result<bool> {
        let wanted = self.value(element)?;
        match (&domain.kind, &domain.ty) {
            (ExprKind::Every, _) => Ok(element_type(domain).holds(&wanted)),
            (ExprKind::Range(low, high), _) => Ok((self.value(low)?..=self.value(high)?).contains(&wanted)),
            (_, Type::Set(_)) => Ok(match self.locate(domain)? {
                Location::State(set) => set.member(&wanted).is_some_and(|address| read_bit(&self.state, address)),
                location => self.fetch(location).parts().binary_search(&wanted).is_ok(),
            }),
            _ => self.each(domain, &mut |_, element| Ok(element == wanted)),
        }
    }

    pub(super) fn fold(&mut self, expr: &Expr, fold: Fold, domain: &Expr) -> Result<Value> {
        let zero = Value::Int(0);
        let sum = |a: Value, b: Value| calculate(Arithmetic::Add, &a, &b, expr.span);
        match fold {
            Fold::Any => self.each(domain, &mut |_, element| Ok(element.is_true())).map(Value::Bool),
            Fold::All => Ok(Value::Bool(!self.each(domain, &mut |_, element| Ok(!element.is_true()))?)),
            Fold::First | Fold::Min | Fold::Max => self.select(expr, fold, domain),
            Fold::Length => self.length(domain),
            Fold::Sum if expr.ty == Type::Rational => self.reduce(domain, Rational::ZERO.into(), sum),
            Fold::Sum => self.reduce(domain, zero, sum),
            Fold::Xor => {
                let bits = self.reduce(domain, zero, |a, b| Ok(Value::Int(a.int() ^ b.int())))?;
                Ok(if expr.ty == Type::Bool { Value::Bool(bits.int() == 1) } else { bits })
            }
            Fold::Distinct => {
                let elements = self.elements(domain)?;
                Ok(Value::Bool(elements.len() == Value::set(elements).parts().len()))
            }
        }
    }

    fn length(&mut self, domain: &Expr) -> Result<Value> {
        let length = match &domain.kind {
            ExprKind::Every => element_type(domain).known_count().into(),
            ExprKind::Range(low, high) => {
                let (low, high) = (self.value(low)?.int(), self.value(high)?.int());
                (i128::from(high) - i128::from(low) + 1).max(0)
            }
            ExprKind::Comprehension(..) => {
                return self.reduce(domain, Value::Int(0), |count, _| Ok(Value::Int(count.int() + 1)));
            }
            _ => self.value(domain)?.parts().len() as i128,
        };
        let overflow = |_| fault(domain.span, format!("integer overflow: the length is {length}"));
        length.try_into().map(Value::Int).map_err(overflow)
    }

    fn reduce(&mut self, domain: &Expr, start: Value, step: impl Fn(Value, Value) -> Result<Value>) -> Result<Value> {
        let mut total = start;
        self.each(domain, &mut |_, element| {
            total = step(std::mem::take(&mut total), element)?;
            Ok(false)
        })?;
        Ok(total)
    }

    fn select(&mut self, expr: &Expr, fold: Fold, domain: &Expr) -> Result<Value> {
        let mut chosen: Option<Value> = None;
        self.each(domain, &mut |_, element| {
            if chosen.as_ref().is_none_or(|best| if fold == Fold::Min { element < *best } else { element > *best }) {
                chosen = Some(element);
            }
            Ok(fold == Fold::First)
        })?;
        chosen.ok_or_else(|| fault(expr.span, format!("`{}` of an empty domain", format!("{fold:?}").to_lowercase())))
    }

    pub(super) fn reach(&mut self, expr: &Expr, start: &Expr, local: Local, successors: &Expr) -> Result<Value> {
        let mut pending = self.elements(start)?;
        let mut reached = BTreeSet::new();
        while let Some(member) = pending.pop() {
            if reached.insert(member.clone()) {
                check_length(reached.len(), expr.span)?;
                *self.local(local) = member;
                pending.extend(self.elements(successors)?);
            }
        }
        Ok(reached.into_iter().collect())
    }
}

fn element_type(domain: &Expr) -> &Type {
    domain.ty.element().expect("a domain is a list, a set or an array")
}
