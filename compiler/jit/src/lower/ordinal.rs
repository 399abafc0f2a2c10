//! Numbers values as [`Type::ordinal`] and [`Grid::offset`] do, and finds the values with given numbers.

use ludex_ir::{Comparison, Grid, Type};

use super::flat::{lengths, none_code};
use super::{Emitter, Label, Lowered, Operand, Word};
use crate::analysis::INLINE_LIMIT;

impl<'a> Emitter<'a, '_> {
    /// The operand's number in a type with a count, after a jump if it is outside the type.
    pub(super) fn ordinal(&mut self, operand: Operand<'a>, ty: &Type, outside: Label) -> Lowered<Word> {
        if ty.known_count() == 0 {
            return Err(self.jump(outside));
        }
        if let Type::Optional(inner) = ty {
            return Ok(self.optional_ordinal(operand, inner, outside)?.below(ty.known_count()));
        }
        let operand = self.required(operand, outside)?;
        let ordinal = match ty {
            _ if let Some(interval) = ty.interval() => {
                let word = self.check_range(operand.word(), interval, outside)?;
                self.subtract(word, interval.low)
            }
            _ if let Some(types) = ty.parts() => {
                operand.into_parts().into_iter().zip(types).try_fold(Word::ZERO, |ordinal, (part, ty)| {
                    let digit = self.ordinal(part, ty, outside)?;
                    Ok(self.multiply_add(ordinal, ty.known_count(), digit))
                })?
            }
            _ => self.container_ordinal(operand, ty, outside)?,
        };
        Ok(ordinal.below(ty.known_count()))
    }

    fn optional_ordinal(&mut self, operand: Operand<'a>, inner: &Type, outside: Label) -> Lowered<Word> {
        if let Operand::Coded(word, none) = operand
            && none_code(inner) == Some(none)
        {
            let code = self.subtract(word, none);
            let inside = self.is_below(code, (inner.known_count() + 1).into());
            self.proceed_if(inside, true, outside)?;
            return Ok(code);
        }
        self.word_or(Word::ZERO, |emitter, absent| {
            let value = emitter.required(operand, absent)?;
            let ordinal = emitter.ordinal(value, inner, outside)?;
            Ok(emitter.add(ordinal, Word::ONE))
        })
    }

    fn container_ordinal(&mut self, operand: Operand<'a>, ty: &Type, outside: Label) -> Lowered<Word> {
        let element = ty.element().unwrap_or(ty);
        let length = self.length(&operand)?;
        self.check_range(length, lengths(ty), outside)?;
        // This counts the sets that may follow from the members so far, or the lists that start with the items so far.
        let (total, following) = (self.mutable_word(Word::ZERO), self.mutable_word(ty.known_count().into()));
        self.each_of(operand, INLINE_LIMIT, &mut |emitter, item| {
            let digit = emitter.ordinal(item, element, outside)?;
            let before = emitter.get(total);
            let rest = emitter.get(following);
            let ordinal = match ty {
                Type::Array(..) => emitter.multiply_add(before, element.known_count(), digit),
                Type::Set(_) => {
                    let from_here = emitter.shift_right(ty.known_count().into(), digit);
                    let skipped = emitter.subtract(rest, from_here);
                    emitter.update(following, |emitter, _| emitter.shift_right(from_here, Word::ONE));
                    let passed = emitter.add(before, skipped);
                    emitter.add(passed, Word::ONE)
                }
                _ => {
                    let tails = emitter.update(following, |emitter, rest| emitter.tails(rest, element));
                    let passed = emitter.multiply_add(digit, tails, before);
                    emitter.add(passed, Word::ONE)
                }
            };
            emitter.set(total, ordinal);
            Ok(())
        })?;
        Ok(self.get(total))
    }

    /// How many of these lists start with any one element.
    fn tails(&mut self, lists: Word, element: &Type) -> Word {
        let nonempty = self.subtract(lists, Word::ONE);
        self.divide(nonempty, element.known_count().max(1)).0
    }

    /// The value with this number, which is below the type's count.
    pub(super) fn value_at(&mut self, ordinal: Word, ty: &Type) -> Lowered<Operand<'a>> {
        if ty.known_count() == 0 {
            return Err(self.bail_out());
        }
        let ordinal = ordinal.below(ty.known_count());
        Ok(match ty {
            _ if let Some(interval) = ty.interval() => {
                Operand::Scalar(self.add(ordinal, interval.low).within(interval))
            }
            _ if let Some(known) = ordinal.known() => self.constant(&ty.value_at(known as u64), ty)?,
            Type::Optional(inner) if let Some(none) = none_code(inner) => Operand::Coded(self.add(ordinal, none), none),
            Type::Optional(inner) => {
                let present = |emitter: &mut Self, absent| {
                    emitter.proceed_if(ordinal, true, absent)?;
                    let ordinal = emitter.subtract(ordinal, Word::ONE);
                    emitter.value_at(ordinal, inner)
                };
                self.choose(ty, present, |_| Ok(Operand::None))?
            }
            _ if let Some(types) = ty.parts() => {
                let mut parts = Vec::new();
                let mut rest = ordinal;
                for ty in types.iter().rev() {
                    let (quotient, digit) = self.divide(rest, ty.known_count());
                    parts.insert(0, self.value_at(digit, ty)?);
                    rest = quotient;
                }
                Operand::Parts(parts)
            }
            Type::Array(index, element) => self.array_at(ordinal, index.size(), element)?,
            Type::Set(element) => self.set_at(ordinal, element)?,
            _ => self.list_at(ordinal, ty)?,
        })
    }

    fn array_at(&mut self, ordinal: Word, size: usize, element: &Type) -> Lowered<Operand<'a>> {
        let array = self.new_sequence(size.into(), element)?;
        let rest = self.mutable_word(ordinal);
        self.repeat_or_unroll(size.into(), 12, &mut |emitter, from_end| {
            let digits = emitter.get(rest);
            let (quotient, digit) = emitter.divide(digits, element.known_count());
            emitter.set(rest, quotient);
            let index = emitter.subtract((size - 1).into(), from_end);
            let item = emitter.value_at(digit, element)?;
            emitter.put(&array, index, item)
        })?;
        Ok(Operand::Sequence(array))
    }

    fn set_at(&mut self, ordinal: Word, element: &Type) -> Lowered<Operand<'a>> {
        let members = self.set_builder(element, self.pool.grid(element))?;
        let rest = self.mutable_word(ordinal);
        self.repeat(element.known_count().into(), |emitter, offset| {
            let starting_here = emitter.shift_right((1u64 << element.known_count().saturating_sub(1)).into(), offset);
            let left = emitter.get(rest);
            emitter.when(left, |emitter| {
                let passed = emitter.is_below(starting_here, left);
                let step = emitter.select(passed, starting_here, Word::ONE);
                emitter.update(rest, |emitter, left| emitter.subtract(left, step));
                let is_member = emitter.not(passed);
                emitter.when(is_member, |emitter| {
                    let member = emitter.value_at(offset, element)?;
                    emitter.add_member(&members, member, emitter.bail).map(drop)
                })
            })
        })?;
        Ok(self.finish_set(members))
    }

    fn list_at(&mut self, ordinal: Word, ty: &Type) -> Lowered<Operand<'a>> {
        let element = ty.element().unwrap_or(ty);
        let items = self.buffer(element, lengths(ty).high)?;
        let (rest, following) = (self.mutable_word(ordinal), self.mutable_word(ty.known_count().into()));
        self.when(ordinal, |emitter| {
            emitter.emit_loop(lengths(ty).high as u64, |emitter| {
                let tails = emitter.update(following, |emitter, lists| emitter.tails(lists, element));
                let after_empty = emitter.update(rest, |emitter, left| emitter.subtract(left, Word::ONE));
                emitter.ensure_that(tails, Comparison::NotEqual, Word::ZERO)?;
                let (digit, left) = emitter.divide(after_empty, tails);
                emitter.set(rest, left);
                let item = emitter.value_at(digit, element)?;
                emitter.push(&items, item).map(|()| left)
            })
        })?;
        Ok(Operand::Sequence(self.contents(&items)))
    }

    /// The offset of an index in its type's grid, after a jump if it is outside the type.
    pub(super) fn grid_offset(&mut self, index: Operand<'a>, ty: &Type, grid: &Grid, outside: Label) -> Lowered<Word> {
        let Some(types) = ty.parts().filter(|_| grid.axes.len() > 1) else { return self.ordinal(index, ty, outside) };
        let parts = self.required(index, outside)?.into_parts();
        parts.into_iter().zip(types).zip(&grid.axes).try_fold(Word::ZERO, |offset, ((part, ty), axis)| {
            let step = self.ordinal(part, ty, outside)?;
            Ok(self.multiply_add(step, axis.stride, offset))
        })
    }

    /// The index at an offset that is not padding.
    pub(super) fn index_at(&mut self, offset: Word, ty: &Type, grid: &Grid) -> Lowered<Operand<'a>> {
        let Some(types) = ty.parts().filter(|_| grid.axes.len() > 1) else { return self.value_at(offset, ty) };
        let mut parts = Vec::new();
        let mut rest = offset.below(grid.extent as u64);
        for (ty, axis) in types.iter().zip(&grid.axes) {
            let (step, remainder) = self.divide(rest, axis.stride);
            parts.push(self.value_at(step, ty)?);
            rest = remainder;
        }
        Ok(Operand::Parts(parts))
    }

    /// The offset of the index with this ordinal.
    pub(super) fn offset_of_ordinal(&mut self, ordinal: Word, grid: &Grid) -> Word {
        if grid.extent == grid.size() {
            return ordinal;
        }
        let (offset, _) = grid.axes.iter().rev().fold((Word::ZERO, ordinal), |(offset, rest), axis| {
            let (quotient, step) = self.divide(rest, axis.size);
            (self.multiply_add(step, axis.stride, offset), quotient)
        });
        offset.below(grid.extent as u64)
    }
}
