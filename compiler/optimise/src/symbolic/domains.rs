//! Unrolls domains into elements, each under the condition that it is there.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use ludex_diagnostic::Span;
use ludex_ir::{Clause, Expr, ExprKind, Type, Value, with_stack};

use super::values::{Items, element_type};
use super::{Evaluated, Evaluator, Symbol, refuse};
use crate::circuit::Bit;

/// The longest domain that is unrolled.
const MAX_ELEMENTS: usize = 1 << 15;

/// Takes an element with its condition, which is already on the path, and says whether to stop.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, Bit, Symbol) -> Evaluated<bool>;

impl<'a> Evaluator<'a> {
    /// Says whether the visitor stopped.
    pub(super) fn each(&mut self, domain: &Expr, visit: Visit<'_, 'a>) -> Evaluated<bool> {
        let too_long = || refuse(domain.span, "a domain is too large to unroll");
        let items = match &domain.kind {
            ExprKind::Comprehension(clauses, element) => return self.comprehend(clauses, element, Bit::TRUE, visit),
            ExprKind::Range(low, high) => {
                let Some(range) = self.range(low, high)? else { return too_long() };
                range
            }
            ExprKind::Every => {
                let ty = element_type(&domain.ty);
                let Some(count) = ty.count().filter(|count| *count <= MAX_ELEMENTS as u64) else { return too_long() };
                (0..count).map(|ordinal| (Bit::TRUE, Symbol::Known(ty.value_at(ordinal)))).collect()
            }
            _ => match self.symbol(domain)? {
                Symbol::Known(whole) if whole.parts().len() > MAX_ELEMENTS => return too_long(),
                whole => self.items(&whole, &domain.ty)?,
            },
        };
        self.circuit.work += items.len();
        for (condition, item) in items {
            if self.assuming(condition, |evaluator| visit(evaluator, condition, item))? == Some(true) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `None` if the range may be too long.
    fn range(&mut self, low: &Expr, high: &Expr) -> Evaluated<Option<Items>> {
        let ends = [self.symbol(low)?, self.symbol(high)?];
        let extremes = |end: &Symbol, ty: &Type| match end {
            Symbol::Number(number) => {
                let bounds = self.circuit.bounds(*number);
                let interval = ty.interval()?;
                Some((bounds.0.max(interval.low), bounds.1.min(interval.high)))
            }
            _ => end.listed().map(|cases| (cases[0].1.int(), cases[cases.len() - 1].1.int())),
        };
        let Some(((least, _), (_, most))) = extremes(&ends[0], &low.ty).zip(extremes(&ends[1], &high.ty)) else {
            return Ok(None);
        };
        if most.saturating_sub(least) >= MAX_ELEMENTS as i64 {
            return Ok(None);
        }
        let item = |value| {
            let value = Symbol::Known(Value::Int(value));
            let inside = self.between((&value, &Type::INT), [(&ends[0], &low.ty), (&ends[1], &high.ty)], low.span)?;
            Ok((inside, value))
        };
        (least..=most).map(item).collect::<Evaluated<_>>().map(Some)
    }

    fn between(&mut self, value: (&Symbol, &Type), [low, high]: [(&Symbol, &Type); 2], span: Span) -> Evaluated<Bit> {
        let outside = [self.is(Ordering::Less, value, low, span)?, self.is(Ordering::Less, high, value, span)?];
        Ok(!self.circuit.or(outside))
    }

    fn comprehend(&mut self, clauses: &[Clause], element: &Expr, so_far: Bit, visit: Visit<'_, 'a>) -> Evaluated<bool> {
        let Some((clause, rest)) = clauses.split_first() else {
            let element = self.symbol(element)?;
            return visit(self, so_far, element);
        };
        let mut go_on = |evaluator: &mut Evaluator<'a>, condition| match evaluator.circuit.and([so_far, condition]) {
            Bit::FALSE => Ok(false),
            so_far => with_stack(|| evaluator.comprehend(rest, element, so_far, visit)),
        };
        match clause {
            Clause::If(condition) => {
                let condition = self.truth(condition)?;
                Ok(self.assuming(condition, |evaluator| go_on(evaluator, condition))? == Some(true))
            }
            Clause::Let(local, value) => {
                let value = self.symbol(value)?;
                self.bind(*local, value);
                go_on(self, Bit::TRUE)
            }
            Clause::For(local, domain) => self.each(domain, &mut |evaluator, condition, item| {
                evaluator.bind(*local, item);
                go_on(evaluator, condition)
            }),
        }
    }

    pub(super) fn elements(&mut self, domain: &Expr) -> Evaluated<Items> {
        let mut items = Items::new();
        self.each(domain, &mut |_, condition, item| {
            items.push((condition, item));
            Ok(false)
        })?;
        Ok(items)
    }

    /// The values of a domain in its order, each under the condition that it stands there and not earlier.
    pub fn distinct_values(&mut self, domain: &Expr) -> Evaluated<Vec<(Bit, Value)>> {
        let mut values = Vec::new();
        let mut earlier = BTreeMap::<Value, Vec<Bit>>::new();
        for (condition, item) in self.elements(domain)? {
            let cases = self.cases(&item, element_type(&domain.ty), domain.span)?;
            for (here, value) in self.restrict(condition, cases) {
                let before = earlier.entry(value.clone()).or_default();
                values.push((self.circuit.and(before.iter().map(|bit| !*bit).chain([here])), value));
                before.push(here);
            }
        }
        Ok(values)
    }

    /// Whether some element passes a test. Elements after the first that does are not reached.
    pub(super) fn some(
        &mut self,
        domain: &Expr,
        mut test: impl FnMut(&mut Evaluator<'a>, Bit, Symbol) -> Evaluated<Bit>,
    ) -> Evaluated<Bit> {
        let outer = self.undecided.len();
        let mut passes = Vec::new();
        let outcome = self.each(domain, &mut |evaluator, condition, item| {
            let verdict = test(evaluator, condition, item)?;
            let passed = evaluator.circuit.and([condition, verdict]);
            if passed != Bit::FALSE {
                passes.push(passed);
                evaluator.undecided.push(!passed);
            }
            Ok(passed == Bit::TRUE)
        });
        self.undecided.truncate(outer);
        outcome.map(|_| self.circuit.or(passes))
    }

    pub(super) fn contains(&mut self, element: &Expr, domain: &Expr) -> Evaluated<Bit> {
        let wanted = self.symbol(element)?;
        let ty = element_type(&domain.ty);
        let span = element.span;
        match (&domain.kind, &domain.ty) {
            (ExprKind::Every, _) => self.is_of_type((&wanted, &element.ty), ty, span),
            (ExprKind::Range(low, high), _) => {
                let ends = [self.symbol(low)?, self.symbol(high)?];
                self.between((&wanted, &element.ty), [(&ends[0], &low.ty), (&ends[1], &high.ty)], span)
            }
            (_, Type::Set(_)) => {
                let cases = self.cases(&wanted, &element.ty, span)?;
                self.is_member(&cases, domain)
            }
            _ => self.some(domain, |evaluator, _, item| {
                evaluator.is(Ordering::Equal, (&item, ty), (&wanted, &element.ty), span)
            }),
        }
    }

    /// The element at an index of a list, if the list is that long.
    pub(super) fn item_at(&mut self, items: &[(Bit, Symbol)], index: i64, ty: &Type, span: Span) -> Evaluated<Symbol> {
        let mut options = Items::new();
        for (before, (condition, item)) in items.iter().enumerate().skip(index as usize) {
            let count = self.count(&items[..before]);
            let stands_there = [*condition, self.circuit.within(count, index, index)];
            options.push((self.circuit.and(stands_there), item.clone()));
        }
        options.retain(|(condition, _)| *condition != Bit::FALSE);
        if options.is_empty() { Ok(items[0].1.clone()) } else { self.select(options, ty, span) }
    }
}
