//! Builds, combines and searches sets, which are bits on a grid or else sorted lists.

use ludex_ir::{Comparison, Grid, SetOperation, Type};

use super::control::MutableWord;
use super::flat::lengths;
use super::lists::Buffer;
use super::operand::{BitsLocation, Bitset, Sequence, words_of};
use super::{Emitter, Label, Lowered, Operand, Visit, Word};
use crate::analysis::INLINE_LIMIT;

/// A set that is being built.
pub(super) enum SetBuilder {
    /// The word holds the bits if they fit in a word, and otherwise their address.
    Bits(Type, Grid, MutableWord),
    Sorted(Buffer),
}

impl<'a, 'f> Emitter<'a, 'f> {
    pub(super) fn word_of_set(&mut self, set: &Bitset, index: Word) -> Word {
        match set.source {
            BitsLocation::Register(bits) => bits,
            BitsLocation::Memory(address) => self.load(address, index),
            BitsLocation::State(first) => {
                let field = self.word_of_bits(first, set.grid.extent, index);
                self.read_field(field)
            }
        }
    }

    /// A set made word by word.
    pub(super) fn build_set(
        &mut self,
        element: &Type,
        grid: &Grid,
        word_at: &mut dyn FnMut(&mut Self, Word) -> Word,
    ) -> Lowered<Bitset> {
        let source = if words_of(grid) == 1 {
            BitsLocation::Register(word_at(self, Word::ZERO))
        } else {
            let address = self.allocate(words_of(grid).into(), 1)?;
            self.repeat_or_unroll(words_of(grid).into(), 30, &mut |emitter, index| {
                let word = word_at(emitter, index);
                emitter.store(address, index, word);
                Ok(())
            })?;
            BitsLocation::Memory(address)
        };
        Ok(Bitset { element: element.clone(), grid: grid.clone(), source })
    }

    pub(super) fn outside_state(&mut self, set: Bitset) -> Lowered<Bitset> {
        let BitsLocation::State(_) = set.source else { return Ok(set) };
        self.build_set(&set.element, &set.grid, &mut |emitter, index| emitter.word_of_set(&set, index))
    }

    /// The set with this flat form.
    pub(super) fn flat_set(&self, word: Word, element: &Type, grid: &Grid) -> Bitset {
        let source = if words_of(grid) == 1 { BitsLocation::Register(word) } else { BitsLocation::Memory(word) };
        Bitset { element: element.clone(), grid: grid.clone(), source }
    }

    /// The set of those elements of a domain that lie within the type.
    pub(super) fn as_bitset(&mut self, domain: Operand<'a>, element: &Type, grid: &Grid) -> Lowered<Bitset> {
        let word = match domain {
            Operand::Bitset(set) if set.element == *element && set.grid == *grid => return Ok(set),
            Operand::Constant(value, _) => self.pool.bits(&value, element, grid).into(),
            _ => {
                let bits = self.no_bits(grid)?;
                let set_builder = SetBuilder::Bits(element.clone(), grid.clone(), bits);
                self.each_of(domain, 20, &mut |emitter, member| {
                    emitter.skippable(|emitter, outside| emitter.add_member(&set_builder, member, outside).map(drop))
                })?;
                self.get(bits)
            }
        };
        Ok(self.flat_set(word, element, grid))
    }

    fn no_bits(&mut self, grid: &Grid) -> Lowered<MutableWord> {
        if words_of(grid) == 1 {
            return Ok(self.mutable_word(Word::ZERO));
        }
        let address = self.allocate(words_of(grid).into(), 1)?;
        self.zero(address, words_of(grid));
        Ok(self.mutable_word(address))
    }

    /// An empty set, which is a sorted list unless it has a grid.
    pub(super) fn set_builder(&mut self, element: &Type, grid: Option<Grid>) -> Lowered<SetBuilder> {
        Ok(match grid {
            Some(grid) => SetBuilder::Bits(element.clone(), grid.clone(), self.no_bits(&grid)?),
            None => SetBuilder::Sorted(self.buffer(element, lengths(&Type::Set(element.clone().into())).high)?),
        })
    }

    /// Adds a member and says whether it is new. A set on a grid jumps if the member is outside its type.
    pub(super) fn add_member(
        &mut self,
        set_builder: &SetBuilder,
        member: Operand<'a>,
        outside: Label,
    ) -> Lowered<Word> {
        let (element, grid, cell) = match set_builder {
            SetBuilder::Bits(element, grid, cell) => (element, grid, *cell),
            SetBuilder::Sorted(buffer) => {
                return self.decide(|emitter, found| {
                    let members = emitter.contents(buffer);
                    let index = emitter.search(&members, &member, found)?;
                    emitter.insert(buffer, index, member)
                });
            }
        };
        let offset = self.grid_offset(member, element, grid, outside)?;
        let word = self.get(cell);
        let index = self.shift_right(offset, 6i64);
        let old = if words_of(grid) == 1 { word } else { self.load(word, index) };
        let bit = self.shift_left(Word::ONE, offset);
        let new = self.or(old, bit);
        let present = self.and(old, bit);
        if words_of(grid) == 1 {
            self.set(cell, new)
        } else {
            self.store(word, index, new)
        }
        Ok(self.not(present))
    }

    pub(super) fn finish_set(&mut self, set_builder: SetBuilder) -> Operand<'a> {
        match set_builder {
            SetBuilder::Bits(element, grid, cell) => {
                let word = self.get(cell);
                Operand::Bitset(self.flat_set(word, &element, &grid))
            }
            SetBuilder::Sorted(buffer) => Operand::Sequence(self.contents(&buffer)),
        }
    }

    /// Jumps if a sorted list has the value, and otherwise gives the index at which it belongs.
    fn search(&mut self, sorted: &Sequence, wanted: &Operand<'a>, found: Label) -> Lowered<Word> {
        let (start, end) = (self.mutable_word(Word::ZERO), self.mutable_word(sorted.length));
        self.when(sorted.length, |emitter| {
            emitter.emit_loop(32, |emitter| {
                let (low, high) = (emitter.get(start), emitter.get(end));
                let sum = emitter.add(low, high);
                let middle = emitter.shift_right(sum, Word::ONE);
                let candidate = emitter.element(&Operand::Sequence(sorted.clone()), middle)?;
                let order = emitter.order(candidate, wanted.clone())?;
                emitter.proceed_if(order, true, found)?;
                let after = emitter.add(middle, Word::ONE);
                let is_less = emitter.compare(Comparison::Less, order, Word::ZERO);
                let low = emitter.update(start, |emitter, low| emitter.select(is_less, after, low));
                let high = emitter.update(end, |emitter, high| emitter.select(is_less, high, middle));
                Ok(emitter.compare(Comparison::Less, low, high))
            })
        })?;
        Ok(self.get(start))
    }

    /// Jumps unless a set has the value.
    pub(super) fn has_member(&mut self, set: Operand<'a>, wanted: Operand<'a>, absent: Label) -> Lowered {
        match set {
            Operand::Bitset(set) => {
                let offset = self.grid_offset(wanted, &set.element, &set.grid, absent)?;
                let present = self.bit_of_set(&set, offset);
                self.proceed_if(present, true, absent)
            }
            Operand::Sequence(sorted) => {
                self.unless(absent, |emitter, found| emitter.search(&sorted, &wanted, found).map(drop))
            }
            _ => self.has_element(set, wanted, absent),
        }
    }

    fn bit_of_set(&mut self, set: &Bitset, offset: Word) -> Word {
        if let BitsLocation::State(first) = set.source {
            let address = self.add(first, offset);
            return self.read_bit(address);
        }
        let index = self.shift_right(offset, 6i64);
        let word = self.word_of_set(set, index);
        let shifted = self.shift_right(word, offset);
        self.and(shifted, Word::ONE)
    }

    pub(super) fn count_members(&mut self, set: &Bitset) -> Lowered<Word> {
        let total = self.mutable_word(Word::ZERO);
        self.repeat_or_unroll(set.words().into(), 20, &mut |emitter, index| {
            let word = emitter.word_of_set(set, index);
            let count = emitter.count_ones(word);
            emitter.update(total, |emitter, total| emitter.add(total, count));
            Ok(())
        })?;
        Ok(self.get(total).below(set.grid.size() as u64 + 1))
    }

    pub(super) fn each_member(&mut self, set: &Bitset, visit: Visit<'_, 'a, 'f>) -> Lowered {
        self.repeat(set.words().into(), |emitter, index| {
            let word = emitter.word_of_set(set, index);
            emitter.each_bit(word, set.grid.size(), |emitter, bit| {
                let offset = emitter.multiply_add(index, 64i64, bit);
                let member = emitter.index_at(offset, &set.element, &set.grid)?;
                visit(emitter, member)
            })
        })
    }

    /// Visits the index of each bit of a word, which has at most so many.
    pub(super) fn each_bit(
        &mut self,
        word: Word,
        most: usize,
        visit: impl FnOnce(&mut Self, Word) -> Lowered,
    ) -> Lowered {
        self.when(word, |emitter| {
            let rest = emitter.mutable_word(word);
            emitter.emit_loop(most.min(64) as u64, |emitter| {
                let bits = emitter.get(rest);
                let bit = emitter.lowest_bit(bits);
                let below = emitter.subtract(bits, Word::ONE);
                let later = emitter.update(rest, |emitter, bits| emitter.and(bits, below));
                visit(emitter, bit).map(|()| later)
            })
        })
    }

    /// The result has members within the type. The second operand may also be a list.
    pub(super) fn combine(
        &mut self,
        operation: SetOperation,
        [a, b]: [Operand<'a>; 2],
        element: &Type,
    ) -> Lowered<Operand<'a>> {
        let Some(grid) = self.pool.grid(element) else { return self.combine_sorted(operation, [a, b], element) };
        let (a, b) = (self.as_bitset(a, element, &grid)?, self.as_bitset(b, element, &grid)?);
        let combined = self.build_set(element, &grid, &mut |emitter, index| {
            let (a, b) = (emitter.word_of_set(&a, index), emitter.word_of_set(&b, index));
            match operation {
                SetOperation::Union => emitter.or(a, b),
                SetOperation::Difference => emitter.and_not(a, b),
                SetOperation::Intersection => emitter.and(a, b),
            }
        });
        combined.map(Operand::Bitset)
    }

    fn combine_sorted(
        &mut self,
        operation: SetOperation,
        [a, b]: [Operand<'a>; 2],
        element: &Type,
    ) -> Lowered<Operand<'a>> {
        let result = self.set_builder(element, None)?;
        self.each_of(a, INLINE_LIMIT, &mut |emitter, member| {
            emitter.skippable(|emitter, dropped| {
                let in_other = |emitter: &mut Self, absent| emitter.has_member(b.clone(), member.clone(), absent);
                match operation {
                    SetOperation::Union => {}
                    SetOperation::Difference => emitter.unless(dropped, in_other)?,
                    SetOperation::Intersection => in_other(emitter, dropped)?,
                }
                let member = emitter.convert(member, element)?;
                emitter.add_member(&result, member, emitter.bail).map(drop)
            })
        })?;
        if operation == SetOperation::Union {
            self.each_of(b, INLINE_LIMIT, &mut |emitter, member| {
                emitter.add_member(&result, member, emitter.bail).map(drop)
            })?;
        }
        Ok(self.finish_set(result))
    }
}
