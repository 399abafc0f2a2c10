//! Finds, reads and writes the parts of variables, bit by bit.

use std::collections::BTreeMap;

use ludex_diagrams::Diagram;
use ludex_game::Result;
use ludex_ir::{Bits, Expr, ExprKind, SetOperation, Slot, StateRef, Type, Value};

use super::Evaluator;
use super::expressions::combine_sets;
use crate::numbers::Word;
use crate::symbol::Symbol;

/// Where an expression's value is.
pub(super) enum Location<'a> {
    /// The parts of the state that it may be, each with where it is that one.
    State(Vec<(Diagram, StateRef<'a>)>),
    Computed(Symbol),
}

/// The ordinals that an index may have, each with where it does.
type Ordinals = Vec<(usize, Diagram)>;

impl<'a> Evaluator<'a> {
    pub(super) fn bit(&self, address: usize) -> Diagram {
        let changed = self.written.get(&address).or_else(|| self.before.get(&address));
        let variable = || self.encoded.variable(address).map(|variable| self.encoded.space.now(variable));
        changed.or_else(variable).cloned().unwrap_or(Diagram::EMPTY)
    }

    /// A scalar's code plus `low`.
    fn word(&self, bits: &Bits, lane: usize, low: i64, high: i64) -> Word {
        Word { low, high, digits: (0..bits.width).map(|digit| self.bit(bits.address(lane, digit))).collect() }
    }

    pub(super) fn locate(&mut self, expr: &Expr) -> Result<Location<'a>> {
        Ok(match &expr.kind {
            ExprKind::Variable(variable) => Location::State(vec![(Diagram::FULL, self.rules.locate(*variable))]),
            ExprKind::Part(whole, part) => match self.locate(whole)? {
                Location::State(ways) => {
                    Location::State(ways.into_iter().map(|(it, at)| (it, at.descend(*part))).collect())
                }
                Location::Computed(whole) => Location::Computed(whole.part(*part)?),
            },
            ExprKind::Index(whole, index) => match self.locate(whole)? {
                Location::State(ways) => {
                    let ordinals = self.ordinals(&whole.ty, index)?;
                    Location::State(self.descend(&ways, &ordinals)?)
                }
                Location::Computed(value) => {
                    let ordinals = self.ordinals(&whole.ty, index)?;
                    Location::Computed(self.element(&value, &whole.ty, &ordinals, &expr.ty)?)
                }
            },
            _ => Location::Computed(self.value(expr)?),
        })
    }

    /// Evaluates an index into an array or list. Whether a list is long enough is left to the caller.
    fn ordinals(&mut self, whole: &Type, index: &Expr) -> Result<Ordinals> {
        let mut ordinals = Vec::new();
        for (value, place) in self.value(index)?.cases()? {
            let ordinal =
                if let Type::Array(indices, _) = whole { indices.ordinal(&value) } else { value.int().try_into().ok() };
            match ordinal.and_then(|ordinal| usize::try_from(ordinal).ok()) {
                Some(ordinal) => ordinals.push((ordinal, place)),
                None => self.fail(&place)?,
            }
        }
        Ok(ordinals)
    }

    /// Where the list here has an element with this ordinal.
    fn has_item(&self, length: &Bits, list: StateRef, ordinal: usize) -> Result<Diagram> {
        Word::constant(ordinal as i64).is_below(&self.word(length, list.lane, 0, list.size() as i64))
    }

    fn descend(
        &mut self,
        ways: &[(Diagram, StateRef<'a>)],
        ordinals: &Ordinals,
    ) -> Result<Vec<(Diagram, StateRef<'a>)>> {
        let mut inner = Vec::new();
        for (outer, whole) in ways {
            for (ordinal, own) in ordinals {
                let place = outer.and(own)?;
                if let Slot::List(length, ..) = whole.slot {
                    self.fail(&place.without(&self.has_item(length, *whole, *ordinal)?)?)?;
                }
                inner.extend((*ordinal < whole.size() && !place.is_empty()).then(|| (place, whole.descend(*ordinal))));
            }
        }
        Ok(inner)
    }

    fn element(&mut self, whole: &Symbol, ty: &Type, ordinals: &Ordinals, element_type: &Type) -> Result<Symbol> {
        let items = if matches!(whole, Symbol::Known(_) | Symbol::Parts(_)) { None } else { Some(whole.indexed(ty)?) };
        ordinals.iter().try_rfold(Symbol::nothing(), |rest, (ordinal, place)| {
            let (present, item) = match &items {
                Some(items) => items.get(*ordinal).cloned().unwrap_or((Diagram::EMPTY, Symbol::nothing())),
                None => whole.part(*ordinal).map(|item| (Diagram::from(!item.is_nothing()), item))?,
            };
            self.fail(&place.without(&present)?)?;
            Symbol::choose(place, &item, &rest, element_type)
        })
    }

    pub(super) fn fetch(&self, location: Location<'a>, ty: &Type) -> Result<Symbol> {
        match location {
            Location::Computed(value) => Ok(value),
            Location::State(ways) => ways
                .iter()
                .try_rfold(Symbol::nothing(), |rest, (place, at)| Symbol::choose(place, &self.read(*at)?, &rest, ty)),
        }
    }

    pub(crate) fn read(&self, at: StateRef) -> Result<Symbol> {
        let parts = || (0..at.size()).map(|ordinal| self.read(at.descend(ordinal)));
        Ok(match (at.slot, at.ty) {
            (Slot::Scalar(bits), Type::Bool) => self.bit(bits.address(at.lane, 0)).into(),
            (Slot::Scalar(bits), ty) => self.read_scalar(bits, at.lane, ty)?,
            (Slot::Optional(present, slot), ty) => {
                let inner = self.read(StateRef { slot, ty: ty.required(), ..at })?;
                Symbol::maybe(self.bit(present.address(at.lane, 0)), inner)
            }
            (Slot::Parts(_) | Slot::Array(..), _) => Symbol::of_parts(parts().collect::<Result<_>>()?),
            (Slot::Set(grid, members), ty) => {
                let member = |(ordinal, ty): (usize, &Type)| {
                    (
                        self.bit(members.address(grid.lane(at.lane, ordinal), 0)),
                        Symbol::Known(ty.value_at(ordinal as u64)),
                    )
                };
                Symbol::list((0..grid.size()).zip(ty.types_of_parts()).map(member).collect())
            }
            (Slot::List(length, ..), _) => {
                let items = parts().enumerate().map(|(ordinal, item)| Ok((self.has_item(length, at, ordinal)?, item?)));
                Symbol::list(items.collect::<Result<_>>()?)
            }
        })
    }

    fn read_scalar(&self, bits: &Bits, lane: usize, ty: &Type) -> Result<Symbol> {
        let Some(range) = ty.interval().filter(|range| !range.is_empty()) else {
            // An optional scalar has the code 0 for `none`, and the others after it.
            let codes = self.word(bits, lane, 0, ty.known_count().saturating_sub(1) as i64).cases()?;
            return Symbol::one_of(codes.into_iter().map(|(code, place)| (ty.value_at(code.int() as u64), place)));
        };
        let word = self.word(bits, lane, range.low, range.high);
        let is_known = word.digits.iter().all(|digit| matches!(digit, Diagram::Constant(_)));
        if is_known { Symbol::one_of(word.cases()?) } else { Ok(Symbol::Word(word)) }
    }

    pub(super) fn has_member(&self, set: Location<'a>, wanted: &Symbol) -> Result<Diagram> {
        let mut ways = Vec::new();
        match set {
            Location::State(sets) => {
                for (value, place) in wanted.cases()? {
                    for (own, address) in sets.iter().filter_map(|(own, set)| Some((own, set.member(&value)?))) {
                        ways.push(self.bit(address).and(own)?.and(&place)?);
                    }
                }
            }
            Location::Computed(set) => {
                let members: BTreeMap<_, _> = set.members()?.into_iter().collect();
                for (value, place) in wanted.cases()? {
                    ways.extend(members.get(&value).map(|member| member.and(&place)).transpose()?);
                }
            }
        }
        Diagram::any(ways)
    }

    fn write_bit(&mut self, address: usize, value: &Diagram, condition: &Diagram) -> Result<()> {
        let new = condition.choose(value, &self.bit(address))?;
        self.written.insert(address, new);
        Ok(())
    }

    fn write_code(
        &mut self,
        bits: &Bits,
        lane: usize,
        code: &[Diagram],
        present: &Diagram,
        condition: &Diagram,
    ) -> Result<()> {
        let mut digits = code.iter().enumerate();
        digits.try_for_each(|(place, digit)| self.write_bit(bits.address(lane, place), &digit.and(present)?, condition))
    }

    /// Under a condition, stores a value where it is `present`, and elsewhere clears its slot.
    pub(crate) fn write(&mut self, at: StateRef, value: &Symbol, present: &Diagram, condition: &Diagram) -> Result<()> {
        self.tick()?;
        match at.slot {
            Slot::Scalar(bits) => {
                let code = match (at.ty, at.ty.interval()) {
                    (Type::Bool, _) => vec![value.truth()],
                    (_, Some(range)) => Word::of(value)?.digits_above(range.low, bits.width)?,
                    (ty, None) => {
                        let cases = value.cases()?;
                        Word::digits_of(
                            cases.iter().filter_map(|(it, place)| Some((ty.ordinal(it)?, place))),
                            bits.width,
                        )?
                    }
                };
                self.write_code(bits, at.lane, &code, present, condition)
            }
            Slot::Optional(flag, slot) => {
                let (own, inner) = value.required();
                let present = own.and(present)?;
                self.write_bit(flag.address(at.lane, 0), &present, condition)?;
                self.write(StateRef { slot, ty: at.ty.required(), ..at }, &inner, &present, condition)
            }
            Slot::Set(grid, bits) => {
                let members = value.members()?.into_iter();
                let members: BTreeMap<_, _> =
                    members.filter_map(|(it, place)| Some((at.member(&it)?, place))).collect();
                (0..grid.size()).map(|ordinal| bits.address(grid.lane(at.lane, ordinal), 0)).try_for_each(|address| {
                    self.write_bit(address, &members.get(&address).unwrap_or(&Diagram::EMPTY).and(present)?, condition)
                })
            }
            Slot::Parts(_) | Slot::Array(..) | Slot::List(..) => {
                let mut items = value.indexed(at.ty)?;
                items.resize(at.size(), (Diagram::EMPTY, Symbol::nothing()));
                if let Slot::List(length, ..) = at.slot {
                    let longer = items.iter().skip(1).map(|(own, _)| own).chain([&Diagram::EMPTY]);
                    let last = items.iter().zip(longer).map(|((own, _), longer)| own.without(longer));
                    let code = Word::digits_of((1..).zip(&last.collect::<Result<Vec<_>>>()?), length.width)?;
                    self.write_code(length, at.lane, &code, present, condition)?;
                }
                let mut items = items.iter().enumerate();
                items.try_for_each(|(ordinal, (own, item))| {
                    self.write(at.descend(ordinal), item, &own.and(present)?, condition)
                })
            }
        }
    }

    /// Stores a value in a place, wherever the present statement is reached.
    pub(super) fn assign(&mut self, place: &Expr, value: Symbol) -> Result<()> {
        if let ExprKind::Local(local) = place.kind {
            let old = self.local(local).clone();
            *self.local(local) = Symbol::choose(&self.active, &value, &old, &place.ty)?;
            return Ok(());
        }
        if let Location::State(ways) = self.locate(place)? {
            return ways
                .iter()
                .try_for_each(|(own, at)| self.write(*at, &value, &Diagram::FULL, &own.and(&self.active)?));
        }
        let (whole, ordinals) = match &place.kind {
            ExprKind::Part(whole, part) => (whole, vec![(*part, Diagram::FULL)]),
            ExprKind::Index(whole, index) => (whole, self.ordinals(&whole.ty, index)?),
            _ => unreachable!("only places are assigned to"),
        };
        let mut items = self.value(whole)?.indexed(&whole.ty)?;
        for (ordinal, own) in ordinals {
            if let Some((_, item)) = items.get_mut(ordinal) {
                *item = Symbol::choose(&own, &value, item, &place.ty)?;
            }
        }
        self.assign(whole, Symbol::list(items))
    }

    pub(super) fn set_membership(&mut self, place: &Expr, element: &Symbol, is_member: bool) -> Result<()> {
        let sets = match self.locate(place)? {
            Location::State(sets) => sets,
            Location::Computed(set) => {
                let operation = if is_member { SetOperation::Union } else { SetOperation::Difference };
                return self.assign(place, combine_sets(operation, &set, &Symbol::set(element.cases()?)?)?);
            }
        };
        for (value, own) in element.cases_in(&self.active)? {
            for (place, address) in sets.iter().filter_map(|(place, set)| Some((place, set.member(&value)?))) {
                self.write_bit(address, &is_member.into(), &own.and(place)?)?;
            }
        }
        Ok(())
    }

    /// Where the state holds some value of this type here, with no stray bit set.
    pub(crate) fn is_well_formed(&self, at: StateRef, present: &Diagram) -> Result<Diagram> {
        let is_code = |bits: &Bits, codes: u64| {
            let digits = self.word(bits, at.lane, 0, 0).digits;
            let is_set = |place: usize| Diagram::from(codes.saturating_sub(1) >> place & 1 == 1);
            let mut places = digits.iter().enumerate();
            let at_most =
                places.try_fold(Diagram::FULL, |lower, (place, it)| it.xor(&is_set(place))?.choose(&!it, &lower))?;
            present.choose(&at_most.and(&(codes > 0).into())?, &!Diagram::any(digits.iter().cloned())?)
        };
        let parts: Result<Vec<_>> = match at.slot {
            Slot::Scalar(bits) => return is_code(bits, at.ty.known_count()),
            Slot::Optional(flag, slot) => {
                let inner = StateRef { slot, ty: at.ty.required(), ..at };
                return is_code(flag, 2)?.and(&self.is_well_formed(inner, &self.bit(flag.address(at.lane, 0)))?);
            }
            Slot::Set(grid, bits) => {
                (0..grid.size()).map(|it| present.or(&!self.bit(bits.address(grid.lane(at.lane, it), 0)))).collect()
            }
            Slot::List(length, capacity, _) => {
                let item = |ordinal| self.is_well_formed(at.descend(ordinal), &self.has_item(length, at, ordinal)?);
                (0..*capacity).map(item).chain([is_code(length, *capacity as u64 + 1)]).collect()
            }
            _ => (0..at.size()).map(|ordinal| self.is_well_formed(at.descend(ordinal), present)).collect(),
        };
        Diagram::all(parts?)
    }

    /// Makes it a player's turn before the step, in a model, whose worlds have no turn.
    pub(crate) fn set_mover(&mut self, mover: usize) -> Result<()> {
        if !self.rules.players.members.is_empty() {
            let at = self.rules.locate(ludex_ir::VariableId(0));
            self.write(at, &Symbol::Known(Value::Int(mover as i64)), &Diagram::FULL, &Diagram::FULL)?;
        }
        self.before.append(&mut self.written);
        self.turns = None;
        Ok(())
    }
}
