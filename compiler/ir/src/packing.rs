//! Reads values from packed states, and writes them back.

use crate::{Bits, Grid, Slot, Type, Value};

#[inline]
pub fn read_bit(state: &[u64], address: usize) -> bool {
    state[address / 64] >> (address % 64) & 1 == 1
}

pub(crate) fn write_bit(state: &mut [u64], address: usize, value: bool) {
    let word = &mut state[address / 64];
    *word = *word & !(1 << (address % 64)) | u64::from(value) << (address % 64);
}

impl Bits {
    pub fn read(&self, state: &[u64], lane: usize) -> u64 {
        (0..self.width).fold(0, |code, digit| code | u64::from(read_bit(state, self.address(lane, digit))) << digit)
    }

    pub fn write(&self, state: &mut [u64], lane: usize, code: u64) {
        (0..self.width).for_each(|digit| write_bit(state, self.address(lane, digit), code >> digit & 1 == 1));
    }
}

impl Grid {
    /// The lane of the element with this ordinal, in a container at `lane`.
    pub fn lane(&self, lane: usize, ordinal: usize) -> usize {
        lane * self.extent + self.offset(ordinal)
    }
}

/// A variable, or a part of one, where it lies in the state.
#[derive(Clone, Copy)]
pub struct StateRef<'a> {
    pub slot: &'a Slot,
    pub ty: &'a Type,
    pub lane: usize,
}

impl<'a> StateRef<'a> {
    /// The part or element with this ordinal.
    pub fn descend(self, ordinal: usize) -> StateRef<'a> {
        match (self.slot, self.ty.element(), self.ty.parts()) {
            (Slot::Parts(slots), _, Some(types)) => StateRef { slot: &slots[ordinal], ty: &types[ordinal], ..self },
            (Slot::Array(grid, slot), Some(ty), _) => StateRef { slot, ty, lane: grid.lane(self.lane, ordinal) },
            (Slot::List(_, capacity, slot), Some(ty), _) => StateRef { slot, ty, lane: self.lane * capacity + ordinal },
            _ => unreachable!("only tuples, records, arrays and lists have parts"),
        }
    }

    /// How many parts, elements or possible members there is room for.
    pub fn size(self) -> usize {
        match self.slot {
            Slot::Parts(slots) => slots.len(),
            Slot::Array(grid, _) | Slot::Set(grid, _) => grid.size(),
            Slot::List(_, capacity, _) => *capacity,
            _ => 1,
        }
    }

    /// The address of the bit that says whether a value is in the set here, unless the set cannot hold the value.
    pub fn member(self, value: &Value) -> Option<usize> {
        let Slot::Set(grid, members) = self.slot else { return None };
        let ordinal = self.ty.element()?.ordinal(value)?;
        Some(members.address(grid.lane(self.lane, ordinal as usize), 0))
    }
}

impl Slot {
    /// The value in this slot, whose type is `ty`. The lane of a whole variable is 0.
    pub fn read(&self, ty: &Type, state: &[u64], lane: usize) -> Value {
        let element = ty.element().unwrap_or(ty);
        match self {
            Slot::Scalar(bits) => ty.value_at(bits.read(state, lane)),
            Slot::Optional(present, _) if present.read(state, lane) == 0 => Value::None,
            Slot::Optional(_, inner) => inner.read(ty.required(), state, lane),
            Slot::Parts(parts) => {
                parts.iter().zip(ty.types_of_parts()).map(|(part, ty)| part.read(ty, state, lane)).collect()
            }
            Slot::Array(grid, slot) => {
                (0..grid.size()).map(|at| slot.read(element, state, grid.lane(lane, at))).collect()
            }
            Slot::Set(grid, members) => (0..grid.size())
                .filter(|at| members.read(state, grid.lane(lane, *at)) == 1)
                .map(|at| element.value_at(at as u64))
                .collect(),
            Slot::List(length, capacity, slot) => (0..length.read(state, lane) as usize)
                .map(|at| slot.read(element, state, lane * capacity + at))
                .collect(),
        }
    }

    /// Stores a value that lies within `ty`.
    pub fn write(&self, ty: &Type, state: &mut [u64], lane: usize, value: &Value) {
        self.fill(ty, state, lane, Some(value));
    }

    /// Without a value, clears the slot.
    fn fill(&self, ty: &Type, state: &mut [u64], lane: usize, value: Option<&Value>) {
        let element = ty.element().unwrap_or(ty);
        let parts = value.map(Value::parts).unwrap_or_default();
        let code =
            |ty: &Type, value| ty.ordinal(value).expect("a value is converted to its place's type before it is stored");
        match self {
            Slot::Scalar(bits) => bits.write(state, lane, value.map_or(0, |value| code(ty, value))),
            Slot::Optional(present, inner) => {
                let value = value.filter(|value| **value != Value::None);
                present.write(state, lane, u64::from(value.is_some()));
                inner.fill(ty.required(), state, lane, value);
            }
            Slot::Parts(slots) => {
                for (at, (slot, ty)) in slots.iter().zip(ty.types_of_parts()).enumerate() {
                    slot.fill(ty, state, lane, parts.get(at));
                }
            }
            Slot::Array(grid, slot) => {
                (0..grid.size()).for_each(|at| slot.fill(element, state, grid.lane(lane, at), parts.get(at)));
            }
            Slot::Set(grid, members) => {
                (0..grid.size()).for_each(|at| members.write(state, grid.lane(lane, at), 0));
                for member in parts {
                    members.write(state, grid.lane(lane, code(element, member) as usize), 1);
                }
            }
            Slot::List(length, capacity, slot) => {
                length.write(state, lane, parts.len() as u64);
                (0..*capacity).for_each(|at| slot.fill(element, state, lane * capacity + at, parts.get(at)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use ludex_diagnostic::Span;
    use ludex_game::Random;
    use pretty_assertions::assert_eq;

    use crate::{Layout, Type, Value, Variable, VariableId};

    fn random_type(random: &mut Random, depth: usize) -> Type {
        let size = |random: &mut Random| Type::int(-1, random.below(9) as i64 - 1);
        let index = |random: &mut Random| match random.below(2) {
            0 => size(random),
            _ => Type::Tuple([size(random), size(random)].into()),
        };
        match random.below(if depth == 0 { 3 } else { 8 }) {
            0 => Type::Bool,
            1 => size(random),
            2 => Type::int(0, 1 << random.below(40)),
            3 => random_type(random, depth - 1).optional(),
            4 => Type::Tuple([random_type(random, depth - 1), random_type(random, depth - 1)].into()),
            5 => Type::Array(Arc::new(index(random)), Arc::new(random_type(random, depth - 1))),
            6 => Type::Set(Arc::new(index(random))),
            _ => Type::list(random_type(random, depth - 1), Some(random.below(4))),
        }
    }

    fn random_value(random: &mut Random, ty: &Type) -> Value {
        match ty {
            Type::Optional(_) if random.below(3) == 0 => Value::None,
            Type::Optional(inner) => random_value(random, inner),
            Type::Tuple(parts) => parts.iter().map(|part| random_value(random, part)).collect(),
            Type::Array(index, element) => (0..index.size()).map(|_| random_value(random, element)).collect(),
            Type::Set(element) => Value::set((0..random.below(6)).map(|_| random_value(random, element)).collect()),
            Type::List(element, Some(most)) => {
                (0..random.below(most + 1)).map(|_| random_value(random, element)).collect()
            }
            _ => ty.value_at(random.below(ty.size()) as u64),
        }
    }

    #[test]
    fn states_hold_what_was_last_written_and_nothing_else() {
        for seed in 0..300 {
            let random = &mut Random::stream(seed, 0);
            let variable = |_| Variable { name: "x".into(), ty: random_type(random, 2), span: Span::NOWHERE };
            let variables: Vec<_> = (0..4).map(variable).collect();
            let layout = Layout::new(&variables).unwrap();
            let places =
                || variables.iter().enumerate().map(|(id, variable)| (layout.slot(VariableId(id)), &variable.ty));
            let mut used = vec![0; layout.words()];
            let mut fresh = vec![0; layout.words()];
            places().for_each(|(slot, ty)| slot.write(ty, &mut used, 0, &random_value(random, ty)));
            let values: Vec<_> = places().map(|(_, ty)| random_value(random, ty)).collect();
            for ((slot, ty), value) in places().zip(&values) {
                slot.write(ty, &mut used, 0, value);
                slot.write(ty, &mut fresh, 0, value);
            }
            assert_eq!(used, fresh, "seed {seed}");
            assert_eq!(places().map(|(slot, ty)| slot.read(ty, &used, 0)).collect::<Vec<_>>(), values, "seed {seed}");
            assert!(used.iter().zip(layout.used_bits()).all(|(word, mask)| word & !mask == 0), "seed {seed}");
        }
    }
}
