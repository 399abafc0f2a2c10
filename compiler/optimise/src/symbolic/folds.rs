//! Reduces unrolled domains to symbols.

use std::cmp::Ordering;

use ludex_game::Rational;
use ludex_ir::{Arithmetic, Expr, Fold, Type, Value};

use super::values::{Items, element_type};
use super::{Evaluated, Evaluator, OVERFLOWS, Symbol, refuse};
use crate::circuit::{Bit, Number, Operation};

impl Evaluator<'_> {
    pub(super) fn fold(&mut self, expr: &Expr, fold: Fold, domain: &Expr) -> Evaluated<Symbol> {
        match fold {
            Fold::Any => Ok(self.some(domain, |evaluator, _, item| Ok(evaluator.bit(&item)))?.into()),
            Fold::All => Ok((!self.some(domain, |evaluator, _, item| Ok(!evaluator.bit(&item)))?).into()),
            Fold::First => {
                let mut items = Items::new();
                self.some(domain, |_, condition, item| {
                    items.push((condition, item));
                    Ok(Bit::TRUE)
                })?;
                self.first(items, expr)
            }
            Fold::Min | Fold::Max => self.extreme(expr, fold == Fold::Max, domain),
            Fold::Length => {
                if let Some(length) = self.stored_length(domain)? {
                    return Ok(length);
                }
                let items = self.elements(domain)?;
                let length = self.count(&items);
                Ok(self.of_number(length, &expr.ty))
            }
            Fold::Sum => self.sum(expr, domain),
            Fold::Xor => self.xor(expr, domain),
            Fold::Distinct => self.distinct(domain).map(Symbol::from),
        }
    }

    fn first(&mut self, items: Items, expr: &Expr) -> Evaluated<Symbol> {
        let mut absent = Vec::new();
        let mut options = Items::new();
        for (condition, item) in items {
            options.push((self.circuit.and(absent.iter().copied().chain([condition])), item));
            absent.push(!condition);
        }
        let empty = self.circuit.and(absent);
        self.fail_if(empty)?;
        options.retain(|(condition, _)| *condition != Bit::FALSE);
        self.select(options, &expr.ty, expr.span)
    }

    fn extreme(&mut self, expr: &Expr, greatest: bool, domain: &Expr) -> Evaluated<Symbol> {
        let mut items = self.elements(domain)?;
        if items.iter().all(|(_, item)| item.known().is_some()) {
            items.sort_by(|a, b| a.1.known().cmp(&b.1.known()));
            if greatest {
                items.reverse();
            }
            return self.first(items, expr);
        }
        let ty = element_type(&domain.ty);
        let (mut found, mut best) = items[0].clone();
        for (condition, item) in items.into_iter().skip(1) {
            let (a, b) = if greatest { (&best, &item) } else { (&item, &best) };
            let improves = [!found, self.is(Ordering::Less, (a, ty), (b, ty), expr.span)?];
            let replaces = [condition, self.circuit.or(improves)];
            let replaces = self.circuit.and(replaces);
            best = self.merge(replaces, item, best, ty, expr.span)?;
            found = self.circuit.or([found, condition]);
        }
        self.fail_if(!found).map(|()| best)
    }

    /// Each element as a number, or 0 where it is not there. `None` if some may not be whole.
    fn numbers(&mut self, items: &Items) -> Option<Vec<Number>> {
        let zero = self.circuit.constant(0);
        let number = |(condition, item): &(Bit, Symbol)| {
            self.number(item).map(|number| self.circuit.choose_number(*condition, number, zero))
        };
        items.iter().map(number).collect()
    }

    fn sum(&mut self, expr: &Expr, domain: &Expr) -> Evaluated<Symbol> {
        let items = self.elements(domain)?;
        if let Some(numbers) = self.numbers(&items) {
            // Terms that cancel could otherwise hide an overflow on the way.
            let magnitude =
                |number: &Number| self.circuit.bounds(*number).0.abs().max(self.circuit.bounds(*number).1.abs());
            self.circuit.overflowed |= numbers.iter().map(magnitude).try_fold(0, i64::checked_add).is_none();
            let total = self.circuit.linear_combination(numbers.into_iter().map(|number| (number, 1)));
            return Ok(self.of_number(total, &expr.ty));
        }
        let ty = &Type::Rational;
        items.into_iter().try_fold(Symbol::Known(Value::from(Rational::ZERO)), |total, (condition, item)| {
            let more = self.calculate(Arithmetic::Add, (&total, ty), (&item, ty), ty, expr.span)?;
            self.charge(expr.span)?;
            self.merge(condition, more, total, ty, expr.span)
        })
    }

    fn xor(&mut self, expr: &Expr, domain: &Expr) -> Evaluated<Symbol> {
        let items = self.elements(domain)?;
        let Some(numbers) = self.numbers(&items) else {
            return refuse(expr.span, OVERFLOWS);
        };
        if expr.ty == Type::Bool {
            let count = self.circuit.linear_combination(numbers.into_iter().map(|number| (number, 1)));
            return Ok(self.circuit.digit(count, 0).into());
        }
        let zero = self.circuit.constant(0);
        let total = numbers.into_iter().fold(zero, |total, number| self.circuit.operate(Operation::Xor, total, number));
        Ok(self.of_number(total, &expr.ty))
    }

    fn distinct(&mut self, domain: &Expr) -> Evaluated<Bit> {
        let items = self.elements(domain)?;
        let ty = element_type(&domain.ty);
        let mut clashes = Vec::new();
        for (before, (condition, item)) in items.iter().enumerate() {
            for (other_condition, other) in &items[..before] {
                self.charge(domain.span)?;
                let same = self.is(Ordering::Equal, (item, ty), (other, ty), domain.span)?;
                clashes.push(self.circuit.and([*condition, *other_condition, same]));
            }
        }
        Ok(!self.circuit.or(clashes))
    }
}
