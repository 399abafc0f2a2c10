//! Takes symbols apart, puts them together, and changes their form.

use std::collections::BTreeMap;
use std::rc::Rc;

use ludex_diagnostic::Span;
use ludex_ir::{Type, Value, convert};

use super::{Abort, Evaluated, Evaluator, Symbol, refuse};
use crate::circuit::{Bit, Number};

/// The most cases that one symbol is expanded into.
pub const MAX_CASES: usize = 4096;

pub type Cases = Vec<(Bit, Value)>;
pub type Items = Vec<(Bit, Symbol)>;

impl From<Bit> for Symbol {
    fn from(bit: Bit) -> Symbol {
        bit.constant().map_or(Symbol::Bit(bit), |truth| Symbol::Known(Value::Bool(truth)))
    }
}

impl Symbol {
    pub fn known(&self) -> Option<&Value> {
        if let Symbol::Known(value) = self { Some(value) } else { None }
    }

    /// The cases of a symbol that already has the form of a list of them.
    pub(super) fn listed(&self) -> Option<Cases> {
        match self {
            Symbol::Known(value) => Some(vec![(Bit::TRUE, value.clone())]),
            Symbol::Bit(bit) => Some(vec![(!*bit, Value::Bool(false)), (*bit, Value::Bool(true))]),
            Symbol::Cases(cases) => Some(cases.to_vec()),
            _ => None,
        }
    }

    pub(super) fn of_parts(parts: Vec<Symbol>) -> Symbol {
        if parts.iter().all(|part| part.known().is_some()) {
            return Symbol::Known(parts.iter().filter_map(Symbol::known).cloned().collect());
        }
        Symbol::Parts(parts.into())
    }

    pub(super) fn of_items(mut items: Items) -> Symbol {
        items.retain(|(condition, _)| *condition != Bit::FALSE);
        if items.iter().all(|(condition, item)| *condition == Bit::TRUE && item.known().is_some()) {
            return Symbol::of_parts(items.into_iter().map(|(_, item)| item).collect());
        }
        Symbol::Guarded(items.into())
    }

    pub(super) fn of_members(members: impl IntoIterator<Item = (Value, Bit)>) -> Symbol {
        Symbol::of_items(members.into_iter().map(|(member, bit)| (bit, Symbol::Known(member))).collect())
    }

    pub(super) fn maybe(present: Bit, value: Symbol) -> Symbol {
        match present.constant() {
            Some(true) => value,
            Some(false) => Symbol::Known(Value::None),
            None => Symbol::Maybe(present, Rc::new(value)),
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn bit(&mut self, symbol: &Symbol) -> Bit {
        match symbol {
            Symbol::Bit(bit) => *bit,
            Symbol::Known(value) => Bit::from(value.is_true()),
            _ => unreachable!("a truth value is known or a bit"),
        }
    }

    /// The symbol as a number, unless it may be a fraction that is not whole.
    pub fn number(&mut self, symbol: &Symbol) -> Option<Number> {
        let whole = |value: &Value| match value {
            Value::Rational(fraction) if fraction.denominator().is_one() => fraction.numerator().try_into().ok(),
            Value::Rational(_) => None,
            _ => Some(value.int()),
        };
        if let Symbol::Number(number) = symbol {
            return Some(*number);
        }
        let cases = symbol.listed()?;
        let base = whole(&cases[0].1)?;
        let steps = cases[1..].iter().map(|(condition, value)| Some((*condition, whole(value)?.checked_sub(base)?)));
        Some(self.circuit.weighted_sum(base, steps.collect::<Option<Vec<_>>>()?))
    }

    pub(super) fn of_number(&self, number: Number, ty: &Type) -> Symbol {
        self.circuit.value(number).map_or(Symbol::Number(number), |value| Symbol::Known(typed(value, ty)))
    }

    /// Maps each distinct value to the disjunction of its conditions.
    pub(super) fn group_by_value(&mut self, cases: Cases) -> BTreeMap<Value, Bit> {
        let mut conditions = BTreeMap::<Value, Vec<Bit>>::new();
        for (condition, value) in cases.into_iter().filter(|(condition, _)| *condition != Bit::FALSE) {
            conditions.entry(value).or_default().push(condition);
        }
        conditions.into_iter().map(|(value, conditions)| (value, self.circuit.or(conditions))).collect()
    }

    /// The symbol with these cases. Their conditions must exclude each other, and cover every state without a recorded
    /// fault.
    pub(super) fn of_cases(&mut self, mut cases: Cases) -> Evaluated<Symbol> {
        cases.retain(|(condition, _)| *condition != Bit::FALSE);
        if !cases.is_sorted_by(|a, b| a.1 < b.1) {
            cases = self.group_by_value(cases).into_iter().map(|(value, condition)| (condition, value)).collect();
        }
        Ok(match &cases[..] {
            [] => return Err(Abort::Fails),
            [(_, only)] => Symbol::Known(only.clone()),
            [(_, Value::Bool(false)), (condition, Value::Bool(true))] => Symbol::from(*condition),
            _ => Symbol::Cases(cases.into()),
        })
    }

    /// Expands a symbol into its possible values, each with its condition.
    pub fn cases(&mut self, symbol: &Symbol, ty: &Type, span: Span) -> Evaluated<Cases> {
        let too_many = || refuse(span, "a value that depends on the state has too many cases to tell apart");
        let mut cases = match symbol {
            Symbol::Known(_) | Symbol::Bit(_) | Symbol::Cases(_) => symbol.listed().unwrap_or_default(),
            Symbol::Number(number) => {
                let (mut low, mut high) = self.circuit.bounds(*number);
                if let Some(interval) = ty.required().interval() {
                    (low, high) = (low.max(interval.low), high.min(interval.high));
                }
                if high.saturating_sub(low) >= MAX_CASES as i64 {
                    return too_many();
                }
                (low..=high).map(|value| (self.circuit.within(*number, value, value), typed(value, ty))).collect()
            }
            Symbol::Maybe(present, value) => {
                let inner = self.cases(value, ty.required(), span)?;
                [(!*present, Value::None)].into_iter().chain(self.restrict(*present, inner)).collect()
            }
            Symbol::Parts(parts) => {
                let mut wholes = vec![(Bit::TRUE, Vec::new())];
                for (part, ty) in parts.iter().zip(ty.required().types_of_parts()) {
                    let cases = self.cases(part, ty, span)?;
                    if wholes.len() * cases.len() > MAX_CASES {
                        return too_many();
                    }
                    let pairs = wholes.iter().flat_map(|whole| cases.iter().map(move |case| (whole, case)));
                    let longer = pairs.map(|((before, parts), (condition, value))| {
                        (self.circuit.and([*before, *condition]), parts.iter().chain([value]).cloned().collect())
                    });
                    wholes = longer.filter(|(condition, _)| *condition != Bit::FALSE).collect();
                }
                wholes.into_iter().map(|(condition, parts)| (condition, Value::from_iter(parts))).collect()
            }
            Symbol::Guarded(_) => return too_many(),
        };
        cases.retain(|(condition, _)| *condition != Bit::FALSE);
        Ok(cases)
    }

    pub(super) fn restrict<T>(&mut self, to: Bit, guarded: Vec<(Bit, T)>) -> Vec<(Bit, T)> {
        guarded.into_iter().map(|(condition, item)| (self.circuit.and([to, condition]), item)).collect()
    }

    /// Whether an optional value is there, and the value if it ever is.
    pub(super) fn unwrap(&mut self, symbol: &Symbol) -> Evaluated<(Bit, Option<Symbol>)> {
        Ok(match symbol {
            Symbol::Known(Value::None) => (Bit::FALSE, None),
            Symbol::Maybe(present, value) => (*present, Some(Symbol::clone(value))),
            Symbol::Cases(cases) if cases[0].1 == Value::None => {
                (!cases[0].0, Some(self.of_cases(cases[1..].to_vec())?))
            }
            _ => (Bit::TRUE, Some(symbol.clone())),
        })
    }

    /// The parts of a tuple, record or array.
    pub(super) fn parts(&mut self, symbol: &Symbol) -> Evaluated<Vec<Symbol>> {
        match symbol {
            Symbol::Parts(parts) => Ok(parts.to_vec()),
            Symbol::Known(whole) => Ok(whole.parts().iter().cloned().map(Symbol::Known).collect()),
            Symbol::Cases(cases) => (0..cases[0].1.parts().len())
                .map(|at| self.of_cases(cases.iter().map(|(bit, whole)| (*bit, whole.parts()[at].clone())).collect()))
                .collect(),
            _ => unreachable!("tuples, records and arrays have all their parts"),
        }
    }

    /// The elements of a list, set or array, each with the condition that it is there.
    pub(super) fn items(&mut self, symbol: &Symbol, ty: &Type) -> Evaluated<Items> {
        let cases = match (symbol, ty.required()) {
            (Symbol::Guarded(items), _) => return Ok(items.to_vec()),
            (Symbol::Cases(cases), Type::List(..) | Type::Set(_)) => cases,
            _ => return Ok(self.parts(symbol)?.into_iter().map(|part| (Bit::TRUE, part)).collect()),
        };
        let elements = cases.iter().flat_map(|(bit, whole)| whole.parts().iter().map(|part| (*bit, part.clone())));
        let mut elements: Cases = elements.collect();
        if let Type::Set(_) = ty.required() {
            elements = self.group_by_value(elements).into_iter().map(|(member, bit)| (bit, member)).collect();
        }
        Ok(elements.into_iter().map(|(bit, element)| (bit, Symbol::Known(element))).collect())
    }

    /// The values that occur in a list, set or array, each with the condition that it does.
    pub(super) fn members(&mut self, symbol: &Symbol, ty: &Type, span: Span) -> Evaluated<BTreeMap<Value, Bit>> {
        let mut members = Vec::new();
        for (condition, item) in self.items(symbol, ty)? {
            let cases = self.cases(&item, element_type(ty), span)?;
            members.extend(self.restrict(condition, cases));
        }
        Ok(self.group_by_value(members))
    }

    /// `if condition then a else b`.
    pub(super) fn merge(&mut self, condition: Bit, a: Symbol, b: Symbol, ty: &Type, span: Span) -> Evaluated<Symbol> {
        if a == b || condition.constant().is_some() {
            return Ok(if condition == Bit::FALSE { b } else { a });
        }
        // A count that grows under many conditions stays small only as a number.
        let counts = matches!(ty, Type::Int(_)) && a.known().is_none() && b.known().is_none();
        if let (Some(a), Some(b), false) = (a.listed(), b.listed(), counts || *ty == Type::Bool) {
            let cases = [self.restrict(condition, a), self.restrict(!condition, b)].concat();
            return self.of_cases(cases);
        }
        Ok(match ty {
            Type::Bool => {
                let (a, b) = (self.bit(&a), self.bit(&b));
                self.circuit.choose(condition, a, b).into()
            }
            Type::Optional(inner) => {
                let ((a_present, a), (b_present, b)) = (self.unwrap(&a)?, self.unwrap(&b)?);
                let value = match (a, b) {
                    (Some(a), Some(b)) => self.merge(condition, a, b, inner, span)?,
                    (a, b) => a.or(b).unwrap_or(Symbol::Known(Value::None)),
                };
                Symbol::maybe(self.circuit.choose(condition, a_present, b_present), value)
            }
            Type::Tuple(_) | Type::Record(_) | Type::Array(..) => {
                let pairs = self.parts(&a)?.into_iter().zip(self.parts(&b)?).zip(ty.types_of_parts());
                let parts = pairs.map(|((a, b), ty)| self.merge(condition, a, b, ty, span));
                Symbol::of_parts(parts.collect::<Evaluated<_>>()?)
            }
            Type::Set(_) => self.zip_sets(&a, &b, ty, span, |circuit, a, b| circuit.choose(condition, a, b))?,
            Type::List(..) => {
                let (a, b) = (self.items(&a, ty)?, self.items(&b, ty)?);
                Symbol::of_items([self.restrict(condition, a), self.restrict(!condition, b)].concat())
            }
            _ => match (self.number(&a), self.number(&b)) {
                (Some(a), Some(b)) => {
                    let number = self.circuit.choose_number(condition, a, b);
                    self.of_number(number, ty)
                }
                _ => {
                    let (a, b) = (self.cases(&a, ty, span)?, self.cases(&b, ty, span)?);
                    let cases = [self.restrict(condition, a), self.restrict(!condition, b)].concat();
                    self.of_cases(cases)?
                }
            },
        })
    }

    /// The option whose condition holds, of options that exclude each other.
    pub(super) fn select(&mut self, options: Items, ty: &Type, span: Span) -> Evaluated<Symbol> {
        if options.len() > 1 && options.iter().all(|(_, option)| option.listed().is_some()) {
            let cases =
                options.iter().flat_map(|(bit, option)| self.restrict(*bit, option.listed().unwrap_or_default()));
            let cases = cases.collect();
            return self.of_cases(cases);
        }
        let mut options = options.into_iter().rev();
        let (_, last) = options.next().ok_or(Abort::Fails)?;
        options.try_fold(last, |rest, (condition, option)| self.merge(condition, option, rest, ty, span))
    }

    /// Combines two sets member by member: `join` takes whether a value is in each, and gives whether it is in the
    /// result.
    pub(super) fn zip_sets(
        &mut self,
        a: &Symbol,
        b: &Symbol,
        ty: &Type,
        span: Span,
        join: impl Fn(&mut crate::circuit::Circuit, Bit, Bit) -> Bit,
    ) -> Evaluated<Symbol> {
        let mut pairs = BTreeMap::<Value, [Bit; 2]>::new();
        for (side, set) in [a, b].into_iter().enumerate() {
            for (member, bit) in self.members(set, ty, span)? {
                pairs.entry(member).or_insert([Bit::FALSE; 2])[side] = bit;
            }
        }
        Ok(Symbol::of_members(pairs.into_iter().map(|(member, [a, b])| (member, join(self.circuit, a, b)))))
    }

    /// Applies an operation to each case, and records a fault for those on which it fails.
    pub(super) fn map_cases<T>(&mut self, cases: Vec<(Bit, T)>, map: impl Fn(T) -> Option<Value>) -> Evaluated<Symbol> {
        let mut results = Vec::new();
        for (condition, case) in cases {
            match map(case) {
                Some(result) => results.push((condition, result)),
                None => self.fail_if(condition)?,
            }
        }
        self.of_cases(results)
    }

    /// Does what [`ludex_ir::convert`] does.
    pub(super) fn convert(&mut self, symbol: Symbol, from: &Type, to: &Type, span: Span) -> Evaluated<Symbol> {
        if let Symbol::Known(value) = &symbol {
            return convert(value, from, to).map(Symbol::Known).or_else(|_| self.fail());
        }
        if let Some(cases) = symbol.listed() {
            return self.map_cases(cases, |value| convert(&value, from, to).ok());
        }
        if let Symbol::Maybe(present, value) = &symbol {
            if !matches!(to, Type::Optional(_)) {
                self.fail_if(!*present)?;
                return self.convert(Symbol::clone(value), from.required(), to, span);
            }
            let inner = |evaluator: &mut Self| evaluator.convert(Symbol::clone(value), from.required(), to, span);
            return Ok(self
                .assuming(*present, inner)?
                .map_or(Symbol::Known(Value::None), |value| Symbol::maybe(*present, value)));
        }
        let from = from.required();
        let to = to.required();
        if let Symbol::Number(number) = symbol {
            let proved = |to| from.interval().is_some_and(|from| ludex_ir::Interval::covers(to, from));
            if let Some(interval) = to.interval().filter(|to| !proved(*to)) {
                let inside = self.circuit.within(number, interval.low, interval.high);
                self.fail_if(!inside)?;
            }
            return Ok(symbol);
        }
        self.convert_elements(&symbol, from, to, span)
    }

    fn convert_elements(&mut self, symbol: &Symbol, from: &Type, to: &Type, span: Span) -> Evaluated<Symbol> {
        let mut items = Items::new();
        let types = from.types_of_parts().zip(to.types_of_parts());
        for ((condition, item), (from, to)) in self.items(symbol, from)?.into_iter().zip(types) {
            match self.assuming(condition, |evaluator| evaluator.convert(item, from, to, span))? {
                Some(converted) => items.push((condition, converted)),
                None if condition == Bit::TRUE => return Err(Abort::Fails),
                None => {}
            }
        }
        match to {
            Type::Set(_) => Ok(Symbol::of_members(self.members(&Symbol::Guarded(items.into()), to, span)?)),
            Type::List(_, capacity) => {
                let length = self.count(&items);
                let fits = self.circuit.within(length, 0, capacity.map_or(i64::MAX, |capacity| capacity as i64));
                self.fail_if(!fits).map(|()| Symbol::of_items(items))
            }
            _ if items.iter().any(|(condition, _)| *condition != Bit::TRUE) => {
                refuse(span, "a list whose length depends on the state becomes an array")
            }
            Type::Array(index, _) if index.size() != items.len() => self.fail(),
            _ => Ok(Symbol::of_parts(items.into_iter().map(|(_, item)| item).collect())),
        }
    }

    pub(super) fn count(&mut self, items: &[(Bit, Symbol)]) -> Number {
        self.circuit.weighted_sum(0, items.iter().map(|(condition, _)| (*condition, 1)))
    }
}

pub(super) fn element_type(domain: &Type) -> &Type {
    domain.required().element().unwrap_or(&Type::Never)
}

fn typed(whole: i64, ty: &Type) -> Value {
    if *ty.required() == Type::Rational { ludex_game::Rational::from(whole).into() } else { Value::Int(whole) }
}
