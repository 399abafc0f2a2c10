//! Compares operands of one shape, in the order of [`ludex_ir::Value`].

use ludex_ir::{Comparison, Interval};

use super::{Emitter, Label, Lowered, Operand, Word};
use crate::analysis::INLINE_LIMIT;
use crate::run::helpers;

const SIGNS: Interval = Interval { low: -1, high: 1 };

/// Words that compare as the operands do, if there are such.
fn comparable_words(a: &Operand, b: &Operand) -> Option<(Word, Word)> {
    match (a, b) {
        (Operand::Scalar(a), Operand::Scalar(b)) => Some((*a, *b)),
        (Operand::Coded(a, none), Operand::Coded(b, same)) if none == same => Some((*a, *b)),
        (Operand::Coded(a, none), Operand::Scalar(b)) if b.range.low > *none => Some((*a, *b)),
        (Operand::Coded(a, none), Operand::None) => Some((*a, Word::constant(*none))),
        (Operand::Scalar(_) | Operand::None, Operand::Coded(..)) => comparable_words(b, a).map(|(b, a)| (a, b)),
        _ => None,
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn compare_operands(&mut self, comparison: Comparison, a: Operand<'a>, b: Operand<'a>) -> Lowered<Word> {
        if let Some((a, b)) = comparable_words(&a, &b) {
            return Ok(self.compare(comparison, a, b));
        }
        match comparison {
            Comparison::Equal => self.equal(a, b),
            Comparison::NotEqual => self.equal(a, b).map(|equal| self.not(equal)),
            _ => self.order(a, b).map(|order| self.compare(comparison, order, Word::ZERO)),
        }
    }

    pub(super) fn equal(&mut self, a: Operand<'a>, b: Operand<'a>) -> Lowered<Word> {
        if let Some((a, b)) = comparable_words(&a, &b) {
            return Ok(self.compare(Comparison::Equal, a, b));
        }
        match (a, b) {
            (a, b) if a.is_optional() || b.is_optional() => {
                self.of_optionals([a, b], |emitter, a, b| emitter.compare(Comparison::Equal, a, b), Self::equal)
            }
            (a @ (Operand::Scalar(_) | Operand::Fraction(..)), b) => {
                let ([p, q], [r, s]) = (a.fraction(), b.fraction());
                let (numerators, denominators) =
                    (self.compare(Comparison::Equal, p, r), self.compare(Comparison::Equal, q, s));
                Ok(self.and(numerators, denominators))
            }
            (Operand::Parts(a), b) => a.into_iter().zip(b.into_parts()).try_fold(Word::TRUE, |all, (a, b)| {
                let equal = self.equal(a, b)?;
                Ok(self.and(all, equal))
            }),
            (a, b) => self.decide(|emitter, unequal| emitter.same_elements(a, b, unequal)),
        }
    }

    /// Applies `both` if neither operand is `none`, and otherwise `presence` to whether each is there.
    fn of_optionals(
        &mut self,
        operands: [Operand<'a>; 2],
        presence: fn(&mut Self, Word, Word) -> Word,
        both: fn(&mut Self, Operand<'a>, Operand<'a>) -> Lowered<Word>,
    ) -> Lowered<Word> {
        let [(a_present, a), (b_present, b)] = operands.map(|operand| self.split(operand));
        let otherwise = presence(self, a_present, b_present);
        let (Some(a), Some(b)) = (a, b) else { return Ok(otherwise) };
        let present = self.and(a_present, b_present);
        self.word_or(otherwise, |emitter, absent| {
            emitter.proceed_if(present, true, absent)?;
            both(emitter, a, b)
        })
    }

    fn same_elements(&mut self, a: Operand<'a>, b: Operand<'a>, unequal: Label) -> Lowered {
        for (one, other) in [(&a, &b), (&b, &a)] {
            if let Operand::Packed(slice) = one
                && let Some(flow) = self.matches_image(slice, other, unequal)
            {
                return flow;
            }
            let Operand::Bitset(set) = one else { continue };
            let within = match other {
                Operand::Bitset(other) => other.element == set.element,
                Operand::Constant(value, _) => value.parts().iter().all(|member| set.element.holds(member)),
                _ => false,
            };
            if within {
                let other = self.as_bitset(other.clone(), &set.element, &set.grid)?;
                return self.repeat_or_unroll(set.words().into(), 20, &mut |emitter, index| {
                    let (a, b) = (emitter.word_of_set(set, index), emitter.word_of_set(&other, index));
                    let same = emitter.compare(Comparison::Equal, a, b);
                    emitter.proceed_if(same, true, unequal)
                });
            }
        }
        let (length, other_length) = (self.length(&a)?, self.length(&b)?);
        let same = self.compare(Comparison::Equal, length, other_length);
        self.proceed_if(same, true, unequal)?;
        let (a, b) = (self.indexable(a, 30)?, self.indexable(b, 30)?);
        self.repeat_or_unroll(length.within(other_length.range), 30, &mut |emitter, index| {
            let (a, b) = (emitter.element(&a, index)?, emitter.element(&b, index)?);
            let same = emitter.equal(a, b)?;
            emitter.proceed_if(same, true, unequal)
        })
    }

    fn order_of_words(&mut self, a: Word, b: Word) -> Word {
        let (greater, less) = (self.compare(Comparison::Greater, a, b), self.compare(Comparison::Less, a, b));
        self.subtract(greater, less)
    }

    /// -1, 0 or 1, as the first operand is less than, equal to or greater than the second.
    pub(super) fn order(&mut self, a: Operand<'a>, b: Operand<'a>) -> Lowered<Word> {
        if let Some((a, b)) = comparable_words(&a, &b) {
            return Ok(self.order_of_words(a, b));
        }
        match (a, b) {
            (a, b) if a.is_optional() || b.is_optional() => {
                self.of_optionals([a, b], Self::order_of_words, Self::order)
            }
            (a @ (Operand::Scalar(_) | Operand::Fraction(..)), b) => {
                let words = [a.fraction(), b.fraction()].concat();
                Ok(self.call_host(helpers::order_fractions as *const (), &words).within(SIGNS))
            }
            (Operand::Parts(a), b) => a.into_iter().zip(b.into_parts()).try_fold(Word::ZERO, |earlier, (a, b)| {
                let order = self.order(a, b)?;
                Ok(self.select(earlier, earlier, order))
            }),
            (a, b) => self.order_of_elements(a, b),
        }
    }

    fn order_of_elements(&mut self, a: Operand<'a>, b: Operand<'a>) -> Lowered<Word> {
        let (a, b) = (self.indexable(a, INLINE_LIMIT)?, self.indexable(b, INLINE_LIMIT)?);
        let (a_length, b_length) = (self.length(&a)?, self.length(&b)?);
        let shared = self.min(a_length, b_length);
        let by_length = self.order_of_words(a_length, b_length);
        let mut decided = self.join_point();
        let flow = self.repeat(shared, |emitter, index| {
            let (a, b) = (emitter.element(&a, index)?, emitter.element(&b, index)?);
            let order = emitter.order(a, b)?;
            emitter.when(order, |emitter| Err(emitter.jump_with(&mut decided, &[order])))
        });
        if flow.is_ok() {
            self.jump_with(&mut decided, &[by_length]);
        }
        Ok(self.bind_join_point(decided)?[0])
    }
}
