//! Reads symbols from the bits of the state, and writes them back.

use ludex_diagnostic::Span;
use ludex_ir::{Bits, Expr, ExprKind, Slot, StateRef, Type, Value};

use super::values::{Cases, Items, MAX_CASES, element_type};
use super::{Abort, Evaluated, Evaluator, Symbol, refuse};
use crate::circuit::Bit;

/// Where an expression's value is.
pub(super) enum Location<'a> {
    /// In the state, at the one of these places whose condition holds.
    State(Vec<(Bit, StateRef<'a>)>),
    Computed(Symbol),
}

/// A scalar's bits, its lane and its type.
pub(super) type Scalar<'s> = (&'s Bits, usize, &'s Type);

/// Optional integers with more codes than this are numbers rather than cases.
const MAX_LISTED_CODES: u64 = 16;

impl<'a> Evaluator<'a> {
    pub(super) fn locate(&mut self, expr: &Expr) -> Evaluated<Location<'a>> {
        Ok(match &expr.kind {
            ExprKind::Variable(id) => Location::State(vec![(Bit::TRUE, self.rules.locate(*id))]),
            ExprKind::Part(whole, part) => match self.locate(whole)? {
                Location::State(places) => Location::State(self.descend(&places, &[(Bit::TRUE, *part)])),
                Location::Computed(Symbol::Known(whole)) => {
                    Location::Computed(Symbol::Known(whole.parts()[*part].clone()))
                }
                Location::Computed(whole) => Location::Computed(self.parts(&whole)?.swap_remove(*part)),
            },
            ExprKind::Index(whole, index) => match self.locate(whole)? {
                Location::State(places) => {
                    let ordinals = self.ordinals(&whole.ty, index, places[0].1.size())?;
                    for (outer, list) in places.iter().filter(|(_, place)| matches!(place.slot, Slot::List(..))) {
                        for (inner, ordinal) in &ordinals {
                            let length = self.length_at(*list);
                            let past_the_end = [*outer, *inner, self.circuit.within(length, 0, *ordinal as i64)];
                            let past_the_end = self.circuit.and(past_the_end);
                            self.fail_if(past_the_end)?;
                        }
                    }
                    Location::State(self.descend(&places, &ordinals))
                }
                Location::Computed(symbol) => Location::Computed(self.index(&symbol, &whole.ty, index)?),
            },
            _ => Location::Computed(self.symbol(expr)?),
        })
    }

    fn descend(&mut self, places: &[(Bit, StateRef<'a>)], ordinals: &[(Bit, usize)]) -> Vec<(Bit, StateRef<'a>)> {
        let pairs = places.iter().flat_map(|place| ordinals.iter().map(move |ordinal| (place, ordinal)));
        pairs
            .map(|((outer, place), (inner, ordinal))| (self.circuit.and([*outer, *inner]), place.descend(*ordinal)))
            .collect()
    }

    /// The ordinals that an index may have in an array, or in a list of this length. Any other value is a fault.
    pub(super) fn ordinals(&mut self, whole: &Type, index: &Expr, length: usize) -> Evaluated<Vec<(Bit, usize)>> {
        let symbol = self.symbol(index)?;
        let mut ordinals = Vec::new();
        for (condition, value) in self.cases(&symbol, &index.ty, index.span)? {
            let ordinal = match whole {
                Type::Array(indices, _) => indices.ordinal(&value).map(|ordinal| ordinal as usize),
                _ => usize::try_from(value.int()).ok().filter(|ordinal| *ordinal < length),
            };
            match ordinal {
                Some(ordinal) => ordinals.push((condition, ordinal)),
                None => self.fail_if(condition)?,
            }
        }
        if ordinals.is_empty() { self.fail() } else { Ok(ordinals) }
    }

    fn index(&mut self, whole: &Symbol, ty: &Type, index: &Expr) -> Evaluated<Symbol> {
        let element = element_type(ty);
        let options = if let Symbol::Known(whole) = whole {
            let ordinals = self.ordinals(ty, index, whole.parts().len())?;
            ordinals.into_iter().map(|(bit, ordinal)| (bit, Symbol::Known(whole.parts()[ordinal].clone()))).collect()
        } else {
            let items = self.items(whole, ty)?;
            let length = self.count(&items);
            let mut options = Items::new();
            let is_full = self.circuit.value(length).is_some_and(|length| length as usize == items.len());
            for (condition, ordinal) in self.ordinals(ty, index, items.len())? {
                let past_the_end = [condition, self.circuit.within(length, 0, ordinal as i64)];
                let past_the_end = self.circuit.and(past_the_end);
                self.fail_if(past_the_end)?;
                let item = match is_full {
                    true => items[ordinal].1.clone(),
                    false => self.item_at(&items, ordinal as i64, element, index.span)?,
                };
                options.push((condition, item));
            }
            options
        };
        self.select(options, element, index.span)
    }

    pub(super) fn read(&mut self, expr: &Expr) -> Evaluated<Symbol> {
        match self.locate(expr)? {
            Location::Computed(symbol) => Ok(symbol),
            Location::State(places) if places.len() == 1 => self.load(places[0].1, expr.span),
            Location::State(places) => {
                let options = places.into_iter().map(|(bit, place)| Ok((bit, self.load(place, expr.span)?)));
                let options = options.collect::<Evaluated<_>>()?;
                self.select(options, &expr.ty, expr.span)
            }
        }
    }

    pub(super) fn is_member(&mut self, cases: &Cases, set: &Expr) -> Evaluated<Bit> {
        let mut ways = Vec::new();
        match self.locate(set)? {
            Location::State(places) => {
                for ((outer, place), (condition, value)) in
                    places.iter().flat_map(|a| cases.iter().map(move |b| (a, b)))
                {
                    let member = place.member(value).map_or(Bit::FALSE, |address| self.stored(address));
                    ways.push(self.circuit.and([*outer, *condition, member]));
                }
            }
            Location::Computed(symbol) => {
                let members = self.items(&symbol, &set.ty)?;
                for (condition, value) in cases {
                    if let Ok(place) = members.binary_search_by(|(_, member)| member.known().cmp(&Some(value))) {
                        ways.push(self.circuit.and([*condition, members[place].0]));
                    }
                }
            }
        }
        Ok(self.circuit.or(ways))
    }

    /// The present value of one bit of the state.
    fn stored(&mut self, address: usize) -> Bit {
        self.written.get(&address).copied().unwrap_or_else(|| self.facts.look_up(self.circuit.input(address)))
    }

    pub(super) fn digits(&mut self, bits: &Bits, lane: usize) -> Vec<Bit> {
        (0..bits.width).map(|place| self.stored(bits.address(lane, place))).collect()
    }

    pub(super) fn load(&mut self, place: StateRef<'a>, span: Span) -> Evaluated<Symbol> {
        self.charge(span)?;
        let StateRef { slot, ty, lane } = place;
        Ok(match slot {
            Slot::Scalar(bits) => {
                let digits = self.digits(bits, lane);
                self.decode(&digits, ty, span)?
            }
            Slot::Optional(present, slot) => {
                let value = self.load(StateRef { slot, ty: ty.required(), lane }, span)?;
                Symbol::maybe(self.stored(present.address(lane, 0)), value)
            }
            Slot::Set(grid, members) => Symbol::of_members((0..grid.size()).map(|ordinal| {
                (element_type(ty).value_at(ordinal as u64), self.stored(members.address(grid.lane(lane, ordinal), 0)))
            })),
            Slot::List(..) => self.load_list(place, span)?,
            _ => {
                let parts = (0..place.size()).map(|ordinal| self.load(place.descend(ordinal), span));
                Symbol::of_parts(parts.collect::<Evaluated<_>>()?)
            }
        })
    }

    fn decode(&mut self, digits: &[Bit], ty: &Type, span: Span) -> Evaluated<Symbol> {
        let codes = ty.count().unwrap_or(u64::MAX);
        match (ty, ty.required()) {
            (Type::Bool, _) => Ok(digits[0].into()),
            (Type::Int(interval), _) => {
                let code = self.circuit.join_digits(digits);
                let number = self.circuit.offset(code, interval.low);
                Ok(self.of_number(number, ty))
            }
            (_, Type::Int(interval)) if codes > MAX_LISTED_CODES => {
                let code = self.circuit.join_digits(digits);
                let number = self.circuit.offset(code, interval.low.saturating_sub(1));
                Ok(Symbol::maybe(!self.circuit.within(code, 0, 0), self.of_number(number, ty)))
            }
            _ if codes > MAX_CASES as u64 => refuse(span, "an enumeration is too large to unroll"),
            _ => {
                let cases = (0..codes).map(|code| {
                    // A zero digit needs no test if setting it would make a code that does not exist.
                    let tested = digits.iter().enumerate().filter(|(place, _)| (code | 1 << place) < codes);
                    let tests = tested.map(|(place, digit)| digit.negated_if(code >> place & 1 == 0));
                    (self.circuit.and(tests), ty.value_at(code))
                });
                let cases = cases.collect();
                self.of_cases(cases)
            }
        }
    }

    /// Changes one bit of the state if the condition holds.
    pub(super) fn overwrite(&mut self, address: usize, condition: Bit, value: Bit) {
        let old = self.stored(address);
        self.written.insert(address, self.circuit.choose(condition, value, old));
        self.calls.clear();
    }

    /// Stores a value if the condition holds. Without a value, clears the place.
    pub(super) fn store(
        &mut self,
        place: StateRef<'a>,
        condition: Bit,
        value: Option<&Symbol>,
        span: Span,
    ) -> Evaluated<()> {
        self.charge(span)?;
        let StateRef { slot, ty, lane } = place;
        match slot {
            Slot::Scalar(bits) => self.store_scalar((bits, lane, ty), condition, value, span)?,
            Slot::Optional(flag, slot) => {
                let (present, value) = value.map_or(Ok((Bit::FALSE, None)), |value| self.unwrap(value))?;
                self.overwrite(flag.address(lane, 0), condition, present);
                self.store_either(
                    StateRef { slot, ty: ty.required(), lane },
                    condition,
                    present,
                    value.as_ref(),
                    span,
                )?;
            }
            Slot::Set(grid, bits) => {
                let members = value.map(|value| self.members(value, ty, span)).transpose()?.unwrap_or_default();
                for ordinal in 0..grid.size() {
                    let member = members.get(&element_type(ty).value_at(ordinal as u64)).copied();
                    self.overwrite(bits.address(grid.lane(lane, ordinal), 0), condition, member.unwrap_or(Bit::FALSE));
                }
            }
            Slot::List(..) => self.store_list(place, condition, value, span)?,
            _ => {
                let parts = value.map(|value| self.parts(value)).transpose()?.unwrap_or_default();
                for ordinal in 0..place.size() {
                    self.store(place.descend(ordinal), condition, parts.get(ordinal), span)?;
                }
            }
        }
        Ok(())
    }

    /// Stores a value where it is present, and clears the place where it is not.
    pub(super) fn store_either(
        &mut self,
        place: StateRef<'a>,
        condition: Bit,
        present: Bit,
        value: Option<&Symbol>,
        span: Span,
    ) -> Evaluated<()> {
        for (case, value) in [(present, value), (!present, None)] {
            match self.circuit.and([condition, case]) {
                Bit::FALSE => {}
                condition => self.store(place, condition, value, span)?,
            }
        }
        Ok(())
    }

    pub(super) fn store_scalar(
        &mut self,
        scalar: Scalar,
        condition: Bit,
        value: Option<&Symbol>,
        span: Span,
    ) -> Evaluated<()> {
        let (digits, condition) = self.encode(scalar, condition, value, span)?;
        for (digit, value) in digits.into_iter().enumerate() {
            self.overwrite(scalar.0.address(scalar.1, digit), condition, value);
        }
        Ok(())
    }

    /// The binary digits of a scalar's code, and the condition under which to store them. For a number the condition is
    /// folded into the digits, so that a counter stays one sum.
    fn encode(
        &mut self,
        (bits, lane, ty): Scalar,
        condition: Bit,
        value: Option<&Symbol>,
        span: Span,
    ) -> Evaluated<(Vec<Bit>, Bit)> {
        let Some(value) = value else { return Ok((vec![Bit::FALSE; bits.width], condition)) };
        let is_counter = !bits.is_planar() && matches!(ty.required(), Type::Int(_)) && condition != Bit::TRUE;
        if bits.is_planar() || (value.listed().is_some() && !is_counter) {
            let cases = self.cases(value, ty, span)?;
            let has = |digit: usize, value: &Value| ty.ordinal(value).is_some_and(|code| code >> digit & 1 == 1);
            let digit = |digit| self.circuit.or(cases.iter().filter(|case| has(digit, &case.1)).map(|case| case.0));
            return Ok(((0..bits.width).map(digit).collect(), condition));
        }
        let (present, value) = self.unwrap(value)?;
        let zero = self.circuit.constant(0);
        let low = ty.required().interval().ok_or(Abort::Fails)?.low;
        let shift = i64::from(matches!(ty, Type::Optional(_))).saturating_sub(low);
        let number = value.and_then(|value| self.number(&value));
        self.circuit.overflowed |= number.is_none() && present != Bit::FALSE;
        let code = number.map_or(zero, |number| self.circuit.offset(number, shift));
        let code = self.circuit.choose_number(present, code, zero);
        let old = self.digits(bits, lane);
        let old = self.circuit.join_digits(&old);
        let code = self.circuit.choose_number(condition, code, old);
        Ok(((0..bits.width).map(|digit| self.circuit.digit(code, digit)).collect(), Bit::TRUE))
    }
}
