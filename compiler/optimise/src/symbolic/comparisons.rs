//! Compares symbols.

use std::cmp::Ordering;

use ludex_diagnostic::Span;
use ludex_ir::{Comparison, Interval, Type, Value};

use super::{Evaluated, Evaluator, Symbol, refuse};
use crate::circuit::Bit;

impl Evaluator<'_> {
    /// Each operand comes with its type, since those of one shape may still differ in their bounds.
    pub fn compare(&mut self, comparison: Comparison, a: Typed, b: Typed, span: Span) -> Evaluated<Bit> {
        Ok(match comparison {
            Comparison::Equal => self.is(Ordering::Equal, a, b, span)?,
            Comparison::NotEqual => !self.is(Ordering::Equal, a, b, span)?,
            Comparison::Less => self.is(Ordering::Less, a, b, span)?,
            Comparison::AtLeast => !self.is(Ordering::Less, a, b, span)?,
            Comparison::Greater => self.is(Ordering::Less, b, a, span)?,
            Comparison::AtMost => !self.is(Ordering::Less, b, a, span)?,
        })
    }

    /// Whether `a` is equal to `b`, or less than it.
    pub(super) fn is(&mut self, wanted: Ordering, a: Typed, b: Typed, span: Span) -> Evaluated<Bit> {
        if let (Symbol::Known(a), Symbol::Known(b)) = (a.0, b.0) {
            return Ok(Bit::from(a.cmp(b) == wanted));
        }
        // A field's bits could hold more than its type allows.
        if let Some((x, y)) = bounds(a).zip(bounds(b)) {
            if x.high < y.low || y.high < x.low {
                return Ok(Bit::from(x.low.cmp(&y.low) == wanted));
            }
            if wanted == Ordering::Less && y.high <= x.low {
                return Ok(Bit::FALSE);
            }
        }
        if let (Symbol::Cases(cases), Symbol::Known(value), Ordering::Equal) = (a.0, b.0, wanted) {
            return Ok(cases.iter().find(|case| case.1 == *value).map_or(Bit::FALSE, |case| case.0));
        }
        if a.0.listed().is_some() && b.0.listed().is_some() {
            return self.compare_cases(wanted, a, b, span);
        }
        let ((a_present, a_value), (b_present, b_value)) = (self.unwrap(a.0)?, self.unwrap(b.0)?);
        let values = match (a_value, b_value) {
            (Some(x), Some(y)) => self.compare_values(wanted, (&x, a.1.required()), (&y, b.1.required()), span)?,
            _ => Bit::FALSE,
        };
        let both = self.circuit.and([a_present, b_present, values]);
        let by_absence = self.circuit.and([!a_present, b_present.negated_if(wanted == Ordering::Equal)]);
        Ok(self.circuit.or([both, by_absence]))
    }

    fn compare_cases(&mut self, wanted: Ordering, a: Typed, b: Typed, span: Span) -> Evaluated<Bit> {
        let (a, b) = (self.cases(a.0, a.1, span)?, self.cases(b.0, b.1, span)?);
        let mut ways = Vec::new();
        for (condition, value) in a {
            self.circuit.work += b.len();
            let partner = self.circuit.or(b.iter().filter(|(_, other)| value.cmp(other) == wanted).map(|case| case.0));
            ways.push(self.circuit.and([condition, partner]));
        }
        Ok(self.circuit.or(ways))
    }

    fn compare_values(&mut self, wanted: Ordering, a: Typed, b: Typed, span: Span) -> Evaluated<Bit> {
        let equality = wanted == Ordering::Equal;
        let is_whole = |symbol: &Symbol| !matches!(symbol, Symbol::Guarded(_) | Symbol::Cases(_));
        match a.1 {
            Type::Tuple(_) | Type::Record(_) | Type::Array(..) => self.compare_parts(wanted, a, b, span),
            Type::List(..) if is_whole(a.0) && is_whole(b.0) => self.compare_parts(wanted, a, b, span),
            Type::Set(_) if equality => {
                let differences = self.zip_sets(a.0, b.0, a.1, span, |circuit, a, b| !circuit.same(a, b))?;
                let differences = self.items(&differences, a.1)?;
                Ok(!self.circuit.or(differences.into_iter().map(|(differs, _)| differs)))
            }
            Type::List(..) if equality => {
                let (x, y) = (self.items(a.0, a.1)?, self.items(b.0, b.1)?);
                let (x_length, y_length) = (self.count(&x), self.count(&y));
                let mut agreements = vec![self.circuit.equal(x_length, y_length)];
                let types = [a.1, b.1].map(super::values::element_type);
                for index in 0..x.len().min(y.len()) as i64 {
                    let (x, y) = (self.item_at(&x, index, types[0], span)?, self.item_at(&y, index, types[1], span)?);
                    let same = self.is(wanted, (&x, types[0]), (&y, types[1]), span)?;
                    let past_the_end = self.circuit.within(x_length, 0, index);
                    agreements.push(self.circuit.or([past_the_end, same]));
                }
                Ok(self.circuit.and(agreements))
            }
            Type::Set(_) | Type::List(..) => refuse(span, "it orders lists or sets that depend on the state"),
            _ => match (self.number(a.0), self.number(b.0)) {
                (Some(a), Some(b)) if equality => Ok(self.circuit.equal(a, b)),
                (Some(a), Some(b)) => Ok(self.circuit.less(a, b)),
                _ => self.compare_cases(wanted, a, b, span),
            },
        }
    }

    fn compare_parts(&mut self, wanted: Ordering, a: Typed, b: Typed, span: Span) -> Evaluated<Bit> {
        let (x, y) = (self.parts(a.0)?, self.parts(b.0)?);
        let mut same_so_far = Vec::new();
        let mut ways = Vec::new();
        for (x, y) in x.iter().zip(a.1.types_of_parts()).zip(y.iter().zip(b.1.types_of_parts())) {
            if wanted == Ordering::Less {
                let less = self.is(wanted, x, y, span)?;
                ways.push(self.circuit.and(same_so_far.iter().copied().chain([less])));
            }
            same_so_far.push(self.is(Ordering::Equal, x, y, span)?);
        }
        if x.len().cmp(&y.len()) == wanted {
            ways.push(self.circuit.and(same_so_far));
        }
        Ok(self.circuit.or(ways))
    }

    /// Whether a value lies within a type's bounds.
    pub(super) fn is_of_type(&mut self, value: Typed, ty: &Type, span: Span) -> Evaluated<Bit> {
        match (value.0, ty.interval(), ty.parts()) {
            (Symbol::Known(value), ..) => Ok(Bit::from(ty.holds(value))),
            (Symbol::Number(number), Some(interval), _) => {
                Ok(self.circuit.within(*number, interval.low, interval.high))
            }
            (Symbol::Parts(parts), _, Some(types)) => {
                let parts = parts.iter().zip(value.1.required().types_of_parts()).zip(types);
                let inside = parts.map(|(part, ty)| self.is_of_type(part, ty, span)).collect::<Evaluated<Vec<_>>>()?;
                Ok(self.circuit.and(inside))
            }
            _ => {
                let cases = self.cases(value.0, value.1, span)?;
                Ok(self
                    .circuit
                    .or(cases.into_iter().filter(|(_, case)| ty.holds(case)).map(|(condition, _)| condition)))
            }
        }
    }
}

fn bounds((symbol, ty): Typed) -> Option<Interval> {
    match (symbol, ty) {
        (Symbol::Known(Value::Int(value)), _) => Some(Interval::only(*value)),
        (_, Type::Int(interval)) if !interval.is_empty() => Some(*interval),
        _ => None,
    }
}

pub type Typed<'s> = (&'s Symbol, &'s Type);
