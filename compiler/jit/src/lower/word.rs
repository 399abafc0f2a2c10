//! Machine words with the ranges that they are known to lie in, and the operations on them that cannot fail.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value};
use ludex_ir::{Comparison, Interval};

use super::Emitter;
use crate::analysis::corner_range;

/// A truth value is the word 0 or 1.
#[derive(Clone, Copy)]
pub(super) struct Word {
    /// A constant needs none.
    value: Option<Value>,
    pub range: Interval,
}

const TRUTH: Interval = Interval { low: 0, high: 1 };

impl Word {
    pub const ZERO: Word = Word::constant(0);
    pub const FALSE: Word = Word::ZERO;
    pub const ONE: Word = Word::constant(1);
    pub const TRUE: Word = Word::ONE;

    pub const fn constant(constant: i64) -> Word {
        Word { value: None, range: Interval { low: constant, high: constant } }
    }

    pub fn any(value: Value) -> Word {
        Word { value: Some(value), range: Interval::ALL }
    }

    pub fn known(self) -> Option<i64> {
        (self.range.low == self.range.high).then_some(self.range.low)
    }

    /// The same word, at a point where it is known to lie in this interval.
    pub fn within(self, interval: Interval) -> Word {
        let range = Interval::new(self.range.low.max(interval.low), self.range.high.min(interval.high));
        if range.is_empty() { self } else { Word { range, ..self } }
    }

    /// The same word, at a point where it is known to be one of `0..count`.
    pub fn below(self, count: u64) -> Word {
        i64::try_from(count).map_or(self, |count| self.within(Interval::new(0, count - 1)))
    }

    pub fn is_natural(self) -> bool {
        self.range.low >= 0
    }
}

impl From<i64> for Word {
    fn from(constant: i64) -> Word {
        Word::constant(constant)
    }
}

impl From<u64> for Word {
    fn from(constant: u64) -> Word {
        Word::constant(constant as i64)
    }
}

impl From<usize> for Word {
    fn from(constant: usize) -> Word {
        Word::constant(constant as i64)
    }
}

impl From<bool> for Word {
    fn from(truth: bool) -> Word {
        Word::constant(truth.into())
    }
}

/// The numbers with no higher bit than those of these words.
fn bit_range(a: Word, b: Word) -> Option<Interval> {
    let highest = (a.range.high | b.range.high) as u64 | 1;
    (a.is_natural() && b.is_natural()).then(|| Interval::new(0, (u64::MAX >> highest.leading_zeros()) as i64))
}

impl Emitter<'_, '_> {
    pub(super) fn ssa(&mut self, word: Word) -> Value {
        match word.value {
            Some(value) if word.known().is_none() => value,
            _ => self.builder.ins().iconst(I64, word.range.low),
        }
    }

    /// Emits an instruction, unless both operands or the range decide its result.
    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        (a, b): (Word, Word),
        range: Option<Interval>,
        fold: fn(i64, i64) -> i64,
    ) -> Word {
        let range = range.unwrap_or(Interval::ALL);
        match (a.known(), b.known()) {
            (Some(a), Some(b)) => fold(a, b).into(),
            _ if range.low == range.high => range.low.into(),
            _ => {
                let (a, b) = (self.ssa(a), self.ssa(b));
                let (instruction, graph) = self.builder.ins().Binary(opcode, I64, a, b);
                Word::any(graph.first_result(instruction)).within(range)
            }
        }
    }

    /// Wraps around, as do `subtract` and `multiply`.
    pub(super) fn add(&mut self, a: Word, b: impl Into<Word>) -> Word {
        let b = b.into();
        match (a.known(), b.known()) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.binary(Opcode::Iadd, (a, b), corner_range(a.range, b.range, i64::checked_add), i64::wrapping_add),
        }
    }

    pub(super) fn subtract(&mut self, a: Word, b: impl Into<Word>) -> Word {
        let b = b.into();
        match b.known() {
            Some(0) => a,
            _ => self.binary(Opcode::Isub, (a, b), corner_range(a.range, b.range, i64::checked_sub), i64::wrapping_sub),
        }
    }

    pub(super) fn multiply(&mut self, a: Word, b: impl Into<Word>) -> Word {
        let b = b.into();
        match (a.known(), b.known()) {
            (Some(1), _) => b,
            (_, Some(1)) => a,
            _ => self.binary(Opcode::Imul, (a, b), corner_range(a.range, b.range, i64::checked_mul), i64::wrapping_mul),
        }
    }

    /// `a * factor + b`.
    pub(super) fn multiply_add(&mut self, a: Word, factor: impl Into<Word>, b: impl Into<Word>) -> Word {
        let product = self.multiply(a, factor);
        self.add(product, b)
    }

    /// The quotient and remainder of words without sign. The divisor is not 0.
    pub(super) fn divide(&mut self, a: Word, b: impl Into<Word>) -> (Word, Word) {
        let b = b.into();
        let range =
            if a.is_natural() && b.range.low > 0 { corner_range(a.range, b.range, i64::checked_div) } else { None };
        let quotient = match b.known() {
            Some(power) if power.count_ones() == 1 => self.shift_right(a, i64::from(power.trailing_zeros())),
            _ => self.binary(Opcode::Udiv, (a, b), range, |a, b| (a as u64).checked_div(b as u64).unwrap_or(0) as i64),
        };
        let multiple = self.multiply(quotient, b);
        let remainder = self.subtract(a, multiple);
        (quotient, if b.is_natural() { remainder.below(b.range.high as u64) } else { remainder })
    }

    pub(super) fn min(&mut self, a: Word, b: Word) -> Word {
        self.binary(Opcode::Smin, (a, b), corner_range(a.range, b.range, |a, b| Some(a.min(b))), i64::min)
    }

    pub(super) fn max(&mut self, a: Word, b: Word) -> Word {
        self.binary(Opcode::Smax, (a, b), corner_range(a.range, b.range, |a, b| Some(a.max(b))), i64::max)
    }

    pub(super) fn and(&mut self, a: Word, b: impl Into<Word>) -> Word {
        let b = b.into();
        let keeps = |mask: Word, other: Word| {
            let bits = bit_range(other, other).map_or(-1, |range| range.high);
            mask.known().is_some_and(|mask| mask & bits == bits)
        };
        let highest = [a, b].into_iter().filter(|word| word.is_natural()).map(|word| word.range.high).min();
        match () {
            () if keeps(a, b) => b,
            () if keeps(b, a) => a,
            () => self.binary(Opcode::Band, (a, b), highest.map(|high| Interval::new(0, high)), |a, b| a & b),
        }
    }

    /// The bits of `a` that are not in `b`.
    pub(super) fn and_not(&mut self, a: Word, b: Word) -> Word {
        let others = self.xor(b, -1i64);
        self.and(a, others)
    }

    pub(super) fn or(&mut self, a: Word, b: Word) -> Word {
        match (a.known(), b.known()) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.binary(Opcode::Bor, (a, b), bit_range(a, b), |a, b| a | b),
        }
    }

    pub(super) fn xor(&mut self, a: Word, b: impl Into<Word>) -> Word {
        let b = b.into();
        self.binary(Opcode::Bxor, (a, b), bit_range(a, b), |a, b| a ^ b)
    }

    pub(super) fn not(&mut self, truth: Word) -> Word {
        self.compare(Comparison::Equal, truth, Word::FALSE)
    }

    /// Only the low six bits of the distance count, as in `shift_right`.
    pub(super) fn shift_left(&mut self, a: Word, distance: impl Into<Word>) -> Word {
        let distance = distance.into();
        match distance.known() {
            Some(distance) => self.multiply(a, 1i64.wrapping_shl(distance as u32)),
            None if a.known() == Some(0) => a,
            None => self.binary(Opcode::Ishl, (a, distance), None, |a, b| a.wrapping_shl(b as u32)),
        }
    }

    pub(super) fn shift_right(&mut self, a: Word, distance: impl Into<Word>) -> Word {
        let distance = distance.into();
        let range = match distance.known().map(|distance| distance & 63) {
            Some(0) => return a,
            Some(distance) if a.is_natural() => Some(Interval::new(a.range.low >> distance, a.range.high >> distance)),
            Some(distance) => Some(Interval::new(0, (u64::MAX >> distance) as i64)),
            None => a.is_natural().then(|| Interval::new(0, a.range.high)),
        };
        self.binary(Opcode::Ushr, (a, distance), range, |a, b| (a as u64).wrapping_shr(b as u32) as i64)
    }

    pub(super) fn count_ones(&mut self, bits: Word) -> Word {
        let bits = self.ssa(bits);
        Word::any(self.builder.ins().popcnt(bits)).below(65)
    }

    /// The index of the lowest bit of a word that is not 0.
    pub(super) fn lowest_bit(&mut self, bits: Word) -> Word {
        let bits = self.ssa(bits);
        Word::any(self.builder.ins().ctz(bits)).below(64)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: Word, b: impl Into<Word>) -> Word {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let b = b.into();
        let (x, y) = (a.range, b.range);
        let possible = [(Less, x.low < y.high), (Equal, x.low <= y.high && y.low <= x.high), (Greater, x.high > y.low)];
        let may_be = |truth| possible.iter().any(|(order, may)| *may && comparison.accepts(*order) == truth);
        if !may_be(true) || !may_be(false) {
            return may_be(true).into();
        }
        let condition = match comparison {
            Comparison::Equal => IntCC::Equal,
            Comparison::NotEqual => IntCC::NotEqual,
            Comparison::Less => IntCC::SignedLessThan,
            Comparison::AtMost => IntCC::SignedLessThanOrEqual,
            Comparison::Greater => IntCC::SignedGreaterThan,
            Comparison::AtLeast => IntCC::SignedGreaterThanOrEqual,
        };
        self.test(condition, a, b)
    }

    /// Whether `a < b` as words without sign.
    pub(super) fn is_below(&mut self, a: Word, b: Word) -> Word {
        match () {
            () if a.is_natural() && b.is_natural() => self.compare(Comparison::Less, a, b),
            () if b.known() == Some(0) || (a.range.high < 0 && b.is_natural()) => Word::FALSE,
            () => self.test(IntCC::UnsignedLessThan, a, b),
        }
    }

    pub(super) fn is_within(&mut self, word: Word, interval: Interval) -> Word {
        if interval.covers(word.range) {
            return Word::TRUE;
        }
        if interval.is_empty() || word.range.high < interval.low || interval.high < word.range.low {
            return Word::FALSE;
        }
        let distance = self.subtract(word, interval.low);
        self.test(IntCC::UnsignedLessThanOrEqual, distance, interval.high.abs_diff(interval.low).into())
    }

    fn test(&mut self, condition: IntCC, a: Word, b: Word) -> Word {
        let (a, b) = (self.ssa(a), self.ssa(b));
        let flag = self.builder.ins().icmp(condition, a, b);
        self.truth_of_flag(flag)
    }

    pub(super) fn truth_of_flag(&mut self, flag: Value) -> Word {
        Word::any(self.builder.ins().uextend(I64, flag)).within(TRUTH)
    }

    pub(super) fn select(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        if let Some(truth) = condition.known() {
            return if truth == 0 { otherwise } else { then };
        }
        let [condition, a, b] = [condition, then, otherwise].map(|word| self.ssa(word));
        Word::any(self.builder.ins().select(condition, a, b)).within(then.range.hull(otherwise.range))
    }
}
