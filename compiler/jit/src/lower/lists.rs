//! Indexes, builds, joins and slices lists and arrays.

use ludex_ir::{Comparison, Interval, Type};

use super::control::MutableWord;
use super::operand::Sequence;
use super::packed::StateSlice;
use super::{Emitter, Lowered, Operand, Word};
use crate::analysis::is_pointer_free;

/// A buffer that is sure to need no more words than this gets them all at once.
const MAX_FIXED_WORDS: i64 = 512;
const FIRST_CAPACITY: i64 = 16;

/// A list that grows in the arena.
pub(super) struct Buffer {
    address: MutableWord,
    length: MutableWord,
    /// `None` if it has all the room that it can need.
    capacity: Option<MutableWord>,
    most: i64,
    pub element: Type,
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn length(&mut self, domain: &Operand<'a>) -> Lowered<Word> {
        Ok(match domain {
            Operand::Constant(value, _) => value.parts().len().into(),
            Operand::Items(items, _) => items.len().into(),
            Operand::Every(ty) => i64::try_from(ty.size()).map_err(|_| self.bail_out())?.into(),
            Operand::Run(_, length)
            | Operand::Sequence(Sequence { length, .. })
            | Operand::Packed(StateSlice { length, .. }) => *length,
            Operand::Bitset(set) => self.count_members(set)?,
            _ => unreachable!("a domain is a list, a set or an array"),
        })
    }

    /// The same elements in a form that a loop with a body of this size can index.
    pub(super) fn indexable(&mut self, domain: Operand<'a>, size: usize) -> Lowered<Operand<'a>> {
        let element = match &domain {
            Operand::Bitset(set) => set.element.clone(),
            Operand::Items(items, element) if !self.unrolls(items.len(), size) => element.clone(),
            _ => return Ok(domain),
        };
        self.as_sequence(domain, &element).map(Operand::Sequence)
    }

    /// The element at an index that is below the length.
    pub(super) fn element(&mut self, list: &Operand<'a>, index: Word) -> Lowered<Operand<'a>> {
        match list {
            Operand::Constant(value, ty) => {
                let element = ty.element().unwrap_or(ty);
                if let Some(index) = index.known() {
                    let value = value.parts().get(index as usize).ok_or_else(|| self.bail_out())?;
                    return self.constant(value, element);
                }
                let table = self.as_sequence(list.clone(), element)?;
                self.element(&Operand::Sequence(table), index)
            }
            Operand::Items(items, _) if let Some(index) = index.known() => {
                items.get(index as usize).cloned().ok_or_else(|| self.bail_out())
            }
            Operand::Items(_, element) => {
                let stored = self.as_sequence(list.clone(), element)?;
                self.element(&Operand::Sequence(stored), index)
            }
            Operand::Run(first, _) => Ok(Operand::Scalar(self.add(*first, index))),
            Operand::Every(ty) => self.value_at(index, ty),
            Operand::Sequence(sequence) => {
                let address = self.address_of(sequence, index);
                self.load_flat(address, &sequence.element)
            }
            Operand::Packed(slice) => {
                let place = self.nth(slice, index);
                self.read(place)
            }
            _ => unreachable!("a set is made a list before it is indexed"),
        }
    }

    fn address_of(&mut self, sequence: &Sequence, index: Word) -> Word {
        self.multiply_add(index, 8 * self.pool.width(&sequence.element), sequence.address)
    }

    /// Room for elements, which [`Emitter::put`] must fill before any is read.
    pub(super) fn new_sequence(&mut self, length: Word, element: &Type) -> Lowered<Sequence> {
        Ok(Sequence { address: self.allocate(length, self.pool.width(element))?, length, element: element.clone() })
    }

    pub(super) fn put(&mut self, sequence: &Sequence, index: Word, element: Operand<'a>) -> Lowered {
        self.escapes |= !is_pointer_free(&sequence.element);
        let words = self.flatten(element, &sequence.element)?;
        let address = self.address_of(sequence, index);
        self.store_all(address, &words);
        Ok(())
    }

    /// The elements of a domain in their flat form for a type that they lie within.
    pub(super) fn as_sequence(&mut self, domain: Operand<'a>, element: &Type) -> Lowered<Sequence> {
        match domain {
            Operand::Sequence(sequence) if self.pool.same_form(&sequence.element, element) => Ok(sequence),
            Operand::Constant(value, _) => {
                let address = self.pool.elements(&value, element).ok_or_else(|| self.bail_out())?;
                Ok(Sequence { address: address.into(), length: value.parts().len().into(), element: element.clone() })
            }
            _ => self.concatenate(vec![domain], element),
        }
    }

    /// A fresh copy of the elements of some domains, which lie within the type.
    pub(super) fn concatenate(&mut self, domains: Vec<Operand<'a>>, element: &Type) -> Lowered<Sequence> {
        let lengths = domains.iter().map(|domain| self.length(domain)).collect::<Lowered<Vec<_>>>()?;
        let total = lengths.iter().fold(Word::ZERO, |total, length| self.add(total, *length));
        let sequence = self.new_sequence(total, element)?;
        let mut start = Word::ZERO;
        for (domain, length) in domains.into_iter().zip(lengths) {
            self.put_all(&sequence, start, domain)?;
            start = self.add(start, length);
        }
        Ok(sequence)
    }

    fn put_all(&mut self, sequence: &Sequence, start: Word, domain: Operand<'a>) -> Lowered {
        match domain {
            Operand::Sequence(source) if self.pool.same_form(&source.element, &sequence.element) => {
                let words = self.multiply(source.length, self.pool.width(&source.element));
                let target = self.address_of(sequence, start);
                self.copy(target, source.address, words);
                Ok(())
            }
            Operand::Items(items, _) => items.into_iter().enumerate().try_for_each(|(offset, item)| {
                let index = self.add(start, offset);
                self.put(sequence, index, item)
            }),
            _ => {
                let next = self.mutable_word(start);
                self.each_of(domain, 16, &mut |emitter, element| {
                    let index = emitter.get(next);
                    emitter.update(next, |emitter, index| emitter.add(index, Word::ONE));
                    emitter.put(sequence, index, element)
                })
            }
        }
    }

    /// The same index, unless it is outside a list of this length.
    pub(super) fn check_index(&mut self, index: Operand<'a>, length: Word) -> Lowered<Word> {
        let index = self.required(index, self.bail)?.word();
        let inside = self.is_below(index, length);
        self.ensure(inside)?;
        Ok(index.below(length.range.high as u64))
    }

    pub(super) fn slice(&mut self, list: Operand<'a>, element: &Type, start: Word, end: Word) -> Lowered<Operand<'a>> {
        let whole = self.length(&list)?;
        self.ensure_that(start, Comparison::AtLeast, Word::ZERO)?;
        self.ensure_that(start, Comparison::AtMost, end)?;
        self.ensure_that(end, Comparison::AtMost, whole)?;
        let bounds = Interval::new(0, whole.range.high);
        let (start, end) = (start.within(bounds), end.within(bounds));
        let length = self.subtract(end, start).within(bounds);
        if let Operand::Packed(StateSlice { first, grid: None, .. }) = list {
            return Ok(Operand::Packed(StateSlice {
                first: self.beyond(first, start),
                length,
                grid: None,
                whole: None,
            }));
        }
        let sequence = self.as_sequence(list, element)?;
        Ok(Operand::Sequence(Sequence { address: self.address_of(&sequence, start), length, ..sequence }))
    }

    /// An empty buffer, which will get at most so many elements.
    pub(super) fn buffer(&mut self, element: &Type, most: i64) -> Lowered<Buffer> {
        let width = self.pool.width(element);
        let fixed = most.saturating_mul(width.max(1) as i64) <= MAX_FIXED_WORDS;
        let address = self.allocate(if fixed { most } else { FIRST_CAPACITY }.into(), width)?;
        let capacity = (!fixed).then(|| self.mutable_word(FIRST_CAPACITY.into()));
        Ok(Buffer {
            address: self.mutable_word(address),
            length: self.mutable_word(Word::ZERO),
            capacity,
            most,
            element: element.clone(),
        })
    }

    /// What the buffer holds so far.
    pub(super) fn contents(&mut self, buffer: &Buffer) -> Sequence {
        let length = self.get(buffer.length).within(Interval::new(0, buffer.most));
        Sequence { address: self.get(buffer.address), length, element: buffer.element.clone() }
    }

    pub(super) fn push(&mut self, buffer: &Buffer, element: Operand<'a>) -> Lowered {
        let index = self.lengthen(buffer)?;
        let contents = self.contents(buffer);
        self.put(&contents, index, element)
    }

    /// Puts an element at an index, and moves the later ones up.
    pub(super) fn insert(&mut self, buffer: &Buffer, index: Word, element: Operand<'a>) -> Lowered {
        let old_length = self.lengthen(buffer)?;
        let width = self.pool.width(&buffer.element);
        let contents = self.contents(buffer);
        let later = self.subtract(old_length, index);
        self.when(later, |emitter| {
            let from = emitter.address_of(&contents, index);
            let words = emitter.multiply(later, width);
            let to = emitter.advance(from, width);
            emitter.copy(to, from, words);
            Ok(())
        })?;
        self.put(&contents, index, element)
    }

    /// Makes the buffer longer by one, and gives its old length.
    fn lengthen(&mut self, buffer: &Buffer) -> Lowered<Word> {
        let old = self.contents(buffer);
        if let Some(capacity) = buffer.capacity {
            self.escapes = true;
            let room = self.get(capacity);
            let is_full = self.compare(Comparison::Equal, old.length, room);
            self.when(is_full, |emitter| {
                let room = emitter.update(capacity, |emitter, room| emitter.add(room, room));
                let larger = emitter.new_sequence(room, &buffer.element)?;
                emitter.set(buffer.address, larger.address);
                emitter.put_all(&larger, Word::ZERO, Operand::Sequence(old.clone()))
            })?;
        } else {
            self.ensure_that(old.length, Comparison::Less, buffer.most)?;
        }
        self.update(buffer.length, |emitter, length| emitter.add(length, Word::ONE));
        Ok(old.length)
    }
}
