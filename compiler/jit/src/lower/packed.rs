//! Reads and writes values where they lie in the state.

use std::sync::Arc;

use ludex_ir::{Bits, Comparison, Grid, Slot, Type, Value, VariableId};

use super::operand::{BitsLocation, Bitset, words_of};
use super::{Emitter, Label, Lowered, Operand, Word};
use crate::analysis::is_inhabited;

/// A slot of the state at some lane.
#[derive(Clone, Copy)]
pub(super) struct StateRef<'a> {
    pub slot: &'a Slot,
    pub ty: &'a Type,
    pub lane: Word,
}

/// The elements of an array in the state, or successive ones of a list there.
#[derive(Clone)]
pub(super) struct StateSlice<'a> {
    pub first: StateRef<'a>,
    pub length: Word,
    /// Only an array has one.
    pub grid: Option<&'a Grid>,
    /// The array or list, if these are all its elements.
    pub whole: Option<StateRef<'a>>,
}

/// Up to 64 successive bits of the state.
#[derive(Clone, Copy)]
pub(super) struct BitField {
    first: Word,
    last: Word,
    mask: Word,
    /// Whether it is known to lie in one word.
    contained: bool,
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn variable(&self, variable: VariableId) -> StateRef<'a> {
        StateRef { slot: self.rules.layout.slot(variable), ty: &self.rules.variables[variable.0].ty, lane: Word::ZERO }
    }

    fn field(&mut self, first: Word, width: usize, aligned: bool) -> BitField {
        let last = self.add(first, width - 1);
        let contained = aligned || first.range.low >> 6 == last.range.high >> 6;
        BitField { first, last, mask: (u64::MAX >> (64 - width)).into(), contained }
    }

    /// The word with this index of a run of bits, which is not empty.
    pub(super) fn word_of_bits(&mut self, first: Word, extent: usize, index: Word) -> BitField {
        let aligned = first.known().is_some_and(|first| first % 64 == 0);
        let start = self.multiply_add(index, 64i64, first);
        let before_last = self.compare(Comparison::Less, index, (extent - 1) / 64);
        let width = (extent - 1) % 64 + 1;
        if let Some(full) = before_last.known() {
            return self.field(start, if full == 1 { 64 } else { width }, aligned);
        }
        let mask = self.select(before_last, u64::MAX.into(), (u64::MAX >> (64 - width)).into());
        let reach = self.select(before_last, 63i64.into(), (width - 1).into());
        BitField { first: start, last: self.add(start, reach), mask, contained: aligned }
    }

    pub(super) fn read_field(&mut self, field: BitField) -> Word {
        let index = self.shift_right(field.first, 6i64);
        let word = self.state_word(index);
        let mut bits = self.shift_right(word, field.first);
        if !field.contained {
            // Two shifts, since the distance may be 64.
            let index = self.shift_right(field.last, 6i64);
            let next = self.state_word(index);
            let distance = self.xor(field.first, 63i64);
            let doubled = self.shift_left(next, Word::ONE);
            let rest = self.shift_left(doubled, distance);
            bits = self.or(bits, rest);
        }
        self.and(bits, field.mask)
    }

    /// Stores bits that lie within the field's mask.
    fn write_field(&mut self, field: BitField, bits: Word) {
        let low = [field.mask, bits].map(|word| self.shift_left(word, field.first));
        let index = self.shift_right(field.first, 6i64);
        self.replace_bits(index, low);
        if !field.contained {
            let distance = self.xor(field.first, 63i64);
            let high = [field.mask, bits].map(|word| {
                let halved = self.shift_right(word, Word::ONE);
                self.shift_right(halved, distance)
            });
            let index = self.shift_right(field.last, 6i64);
            self.replace_bits(index, high);
        }
    }

    fn replace_bits(&mut self, index: Word, [mask, bits]: [Word; 2]) {
        let old = self.state_word(index);
        let kept = self.and_not(old, mask);
        let new = self.or(kept, bits);
        self.store(self.state.address, index, new);
    }

    pub(super) fn read_bit(&mut self, address: Word) -> Word {
        let field = self.field(address, 1, true);
        self.read_field(field)
    }

    pub(super) fn write_bit(&mut self, address: Word, truth: Word) {
        let field = self.field(address, 1, true);
        self.write_field(field, truth);
    }

    /// The fields that hold a scalar's code, each with the shift of its bits within the code.
    fn fields(&mut self, bits: Bits, lane: Word) -> Vec<(BitField, usize)> {
        let first = self.multiply_add(lane, bits.lane_step, bits.offset);
        if bits.width > 1 && bits.bit_step == 1 {
            let aligned = 64 % bits.width == 0 && bits.offset.is_multiple_of(bits.width);
            return vec![(self.field(first, bits.width, aligned), 0)];
        }
        let planes = (0..bits.width).map(|plane| {
            let address = self.add(first, plane * bits.bit_step);
            (self.field(address, 1, true), plane)
        });
        planes.collect()
    }

    fn read_code(&mut self, bits: Bits, lane: Word) -> Word {
        self.fields(bits, lane).into_iter().fold(Word::ZERO, |code, (field, place)| {
            let part = self.read_field(field);
            let part = self.shift_left(part, place);
            self.or(code, part)
        })
    }

    fn write_code(&mut self, bits: Bits, lane: Word, code: Word) {
        for (field, place) in self.fields(bits, lane) {
            let part = self.shift_right(code, place);
            let part = self.and(part, field.mask);
            self.write_field(field, part);
        }
    }

    pub(super) fn read(&mut self, place: StateRef<'a>) -> Lowered<Operand<'a>> {
        let StateRef { slot, ty, lane } = place;
        Ok(match slot {
            Slot::Scalar(bits) => {
                let code = self.read_code(*bits, lane);
                self.value_at(code, ty)?
            }
            Slot::Optional(..) if !is_inhabited(ty.required()) => Operand::None,
            Slot::Optional(present, slot) => Operand::Maybe(
                self.read_code(*present, lane),
                self.read(StateRef { slot, ty: ty.required(), lane })?.into(),
            ),
            Slot::Parts(slots) => {
                Operand::Parts((0..slots.len()).map(|part| self.read(place.part(part))).collect::<Lowered<_>>()?)
            }
            Slot::Array(..) | Slot::List(..) => Operand::Packed(self.state_slice(place)),
            Slot::Set(grid, members) => {
                let first = self.multiply_add(lane, grid.extent, members.offset);
                Operand::Bitset(self.bits_in_state(first, ty.element().unwrap_or(ty), grid))
            }
        })
    }

    /// The set whose bits start here.
    pub(super) fn bits_in_state(&mut self, first: Word, element: &Type, grid: &Grid) -> Bitset {
        let source = match grid.extent {
            0 => BitsLocation::Register(Word::ZERO),
            1..=64 => {
                let field = self.word_of_bits(first, grid.extent, Word::ZERO);
                BitsLocation::Register(self.read_field(field))
            }
            _ => BitsLocation::State(first),
        };
        Bitset { element: element.clone(), grid: grid.clone(), source }
    }

    /// The elements of the array or list at a place.
    pub(super) fn state_slice(&mut self, place: StateRef<'a>) -> StateSlice<'a> {
        let (slot, extent, length, grid) = match place.slot {
            Slot::Array(grid, slot) => (slot, grid.extent, grid.size().into(), Some(grid)),
            Slot::List(length, capacity, slot) => {
                (slot, *capacity, self.read_code(*length, place.lane).below(*capacity as u64 + 1), None)
            }
            _ => unreachable!("only arrays and lists are indexed"),
        };
        let first =
            StateRef { slot, ty: place.ty.element().unwrap_or(place.ty), lane: self.multiply(place.lane, extent) };
        StateSlice { first, length, grid, whole: Some(place) }
    }

    /// The place so many lanes further on.
    pub(super) fn beyond(&mut self, place: StateRef<'a>, lanes: Word) -> StateRef<'a> {
        StateRef { lane: self.add(place.lane, lanes), ..place }
    }

    /// The place of the element with this ordinal.
    pub(super) fn nth(&mut self, slice: &StateSlice<'a>, ordinal: Word) -> StateRef<'a> {
        let lanes = slice.grid.map_or(ordinal, |grid| self.offset_of_ordinal(ordinal, grid));
        self.beyond(slice.first, lanes)
    }

    /// Stores an operand that lies within the place's type.
    pub(super) fn write(&mut self, place: StateRef<'a>, operand: Operand<'a>) -> Lowered {
        let StateRef { slot, ty, lane } = place;
        if let Some(image) = self.image(place, &operand) {
            return self.each_of(image, 10, &mut |emitter, word| {
                let word = word.into_parts();
                emitter.replace_bits(word[0].word(), [word[1].word(), word[2].word()]);
                Ok(())
            });
        }
        match slot {
            Slot::Scalar(bits) => self.ordinal(operand, ty, self.bail).map(|code| self.write_code(*bits, lane, code)),
            Slot::Optional(present, slot) => {
                let write = |emitter: &mut Self, absent| {
                    let value = emitter.required(operand, absent)?;
                    emitter.write_code(*present, lane, Word::TRUE);
                    emitter.write(StateRef { slot, ty: ty.required(), lane }, value).map(|()| Vec::new())
                };
                self.either(write, |emitter| emitter.clear(place).map(|()| Vec::new())).map(drop)
            }
            Slot::Parts(_) => {
                (0..).zip(operand.into_parts()).try_for_each(|(part, operand)| self.write(place.part(part), operand))
            }
            Slot::Array(..) | Slot::List(..) => self.write_elements(place, operand),
            Slot::Set(grid, members) => {
                let set = self.as_bitset(operand, ty.element().unwrap_or(ty), grid)?;
                self.write_members(grid, *members, lane, &mut |emitter, index| emitter.word_of_set(&set, index))
            }
        }
    }

    fn write_elements(&mut self, place: StateRef<'a>, operand: Operand<'a>) -> Lowered {
        let slice = self.state_slice(place);
        let operand = self.indexable(operand, 24)?;
        let most = if let Slot::List(_, capacity, _) = place.slot { (*capacity).into() } else { slice.length };
        let length = self.length(&operand)?;
        self.ensure_that(length, Comparison::AtMost, most)?;
        let length = length.below(most.range.high as u64 + 1);
        let kept = self.shared_prefix(&slice, &operand);
        let changed = self.subtract(length, kept);
        self.repeat_or_unroll(changed, 24, &mut |emitter, step| {
            let index = emitter.add(kept, step).below(most.range.high as u64);
            let target = emitter.nth(&slice, index);
            let element = emitter.element(&operand, index)?;
            emitter.write(target, element)
        })?;
        let Slot::List(bits, ..) = place.slot else { return Ok(()) };
        self.write_code(*bits, place.lane, length);
        self.clear_elements(&slice, length)
    }

    /// How many of the first elements are known to be in place already, as when a list loses its last.
    fn shared_prefix(&mut self, target: &StateSlice<'a>, operand: &Operand<'a>) -> Word {
        match operand {
            Operand::Packed(source) if std::ptr::eq(source.first.slot, target.first.slot) => {
                let same = self.compare(Comparison::Equal, source.first.lane, target.first.lane);
                self.select(same, source.length, Word::ZERO)
            }
            _ => Word::ZERO,
        }
    }

    /// Adds elements to the end of the list at a place, or bails out if they do not fit.
    pub(super) fn append(&mut self, place: StateRef<'a>, tail: Operand<'a>) -> Lowered {
        let (Slot::List(bits, capacity, _), slice) = (place.slot, self.state_slice(place)) else {
            unreachable!("only lists are appended to")
        };
        let length = self.mutable_word(slice.length);
        self.each_of(tail, 30, &mut |emitter, element| {
            let index = emitter.get(length);
            emitter.ensure_that(index, Comparison::Less, *capacity)?;
            emitter.update(length, |emitter, index| emitter.add(index, Word::ONE));
            let target = emitter.nth(&slice, index.below(*capacity as u64));
            let element = emitter.convert(element, target.ty)?;
            emitter.write(target, element)
        })?;
        let length = self.get(length).below(*capacity as u64 + 1);
        self.write_code(*bits, place.lane, length);
        Ok(())
    }

    fn write_members(
        &mut self,
        grid: &Grid,
        members: Bits,
        lane: Word,
        word_at: &mut dyn FnMut(&mut Self, Word) -> Word,
    ) -> Lowered {
        let first = self.multiply_add(lane, grid.extent, members.offset);
        let words = if grid.extent == 0 { 0 } else { words_of(grid) };
        self.repeat_or_unroll(words.into(), 20, &mut |emitter, index| {
            let bits = word_at(emitter, index);
            let field = emitter.word_of_bits(first, grid.extent, index);
            emitter.write_field(field, bits);
            Ok(())
        })
    }

    /// Sets the bits of a place to 0, as they must be where they hold nothing.
    fn clear(&mut self, place: StateRef<'a>) -> Lowered {
        let StateRef { slot, ty, lane } = place;
        let slice = matches!(slot, Slot::Array(..) | Slot::List(..)).then(|| self.state_slice(place));
        if let Slot::Scalar(bits) | Slot::Optional(bits, _) | Slot::List(bits, ..) = slot {
            self.write_code(*bits, lane, Word::ZERO);
        }
        match slot {
            Slot::Optional(_, slot) => self.clear(StateRef { slot, ty: ty.required(), lane }),
            Slot::Parts(slots) => (0..slots.len()).try_for_each(|part| self.clear(place.part(part))),
            Slot::Set(grid, members) => self.write_members(grid, *members, lane, &mut |_, _| Word::ZERO),
            _ => slice.map_or(Ok(()), |slice| self.clear_elements(&slice, Word::ZERO)),
        }
    }

    fn clear_elements(&mut self, slice: &StateSlice<'a>, from: Word) -> Lowered {
        let count = self.subtract(slice.length, from);
        self.repeat(count, |emitter, step| {
            let index = emitter.add(from, step).below(slice.length.range.high as u64);
            let place = emitter.nth(slice, index);
            emitter.clear(place)
        })
    }

    /// The image of a constant at a fixed place: for each word of the state that holds part of it, the word's index, a
    /// mask, and the bits under that mask.
    fn image(&self, place: StateRef<'a>, operand: &Operand<'a>) -> Option<Operand<'a>> {
        let (Operand::Constant(value, _), Some(lane)) = (operand, place.lane.known()) else { return None };
        if !place.ty.holds(value) {
            return None;
        }
        let [zeros, ones] = [0, u64::MAX].map(|background| {
            let mut state = vec![background; self.words()];
            place.slot.write(place.ty, &mut state, lane as usize, value);
            state
        });
        let words = (0..self.words()).map(|index| [index as u64, !(zeros[index] ^ ones[index]), zeros[index]]);
        let words = words.filter(|[_, mask, _]| *mask != 0).map(|word| word.map(|part| Value::Int(part as i64)));
        let ty = Type::list(Type::Tuple(Arc::new([Type::INT; 3])), None);
        Some(Operand::Constant(words.map(Value::from_iter).collect(), ty))
    }

    /// Jumps unless the whole of an array or list equals a constant. `None` if that cannot be tested word by word.
    pub(super) fn matches_image(
        &mut self,
        slice: &StateSlice<'a>,
        constant: &Operand<'a>,
        unequal: Label,
    ) -> Option<Lowered> {
        let image = self.image(slice.whole?, constant)?;
        Some(self.each_of(image, 10, &mut |emitter, word| {
            let word = word.into_parts();
            let found = emitter.state_word(word[0].word());
            let found = emitter.and(found, word[1].word());
            let same = emitter.compare(Comparison::Equal, found, word[2].word());
            emitter.proceed_if(same, true, unequal)
        }))
    }
}

impl<'a> StateRef<'a> {
    /// A part of the tuple or record here.
    pub fn part(self, part: usize) -> StateRef<'a> {
        match (self.slot, self.ty.parts()) {
            (Slot::Parts(slots), Some(types)) => StateRef { slot: &slots[part], ty: &types[part], lane: self.lane },
            _ => unreachable!("only tuples and records have parts"),
        }
    }
}
