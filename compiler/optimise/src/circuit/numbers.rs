//! Integers in a circuit, as sums of weighted terms, and comparisons of them.

use std::sync::Arc;

use ludex_ir::Arithmetic;

use super::{Bit, BitList, Circuit, Gate};

/// An integer: the index of a [`Sum`] in its circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Number(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    pub constant: i64,
    /// Sorted, each with a coefficient other than 0.
    pub terms: Arc<[(Term, i64)]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    /// 1 or 0. The bit is not negated.
    Bit(Bit),
    /// The first number if the bit is set, and otherwise the second.
    Choice(Bit, Number, Number),
    Operation(Operation, Number, Number),
}

/// The operations that are not linear. Division treats a divisor of 0 as 1, since that fault is recorded separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operation {
    Multiply,
    Quotient,
    Remainder,
    Xor,
}

impl Operation {
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let divisor = if b == 0 { 1 } else { b };
        match self {
            Operation::Multiply => a.checked_mul(b),
            Operation::Quotient => Arithmetic::Quotient.on_integers(a, divisor),
            Operation::Remainder => Arithmetic::Remainder.on_integers(a, divisor),
            Operation::Xor => Some(a ^ b),
        }
    }
}

/// Numbers stay below this, so that no difference or negation of them overflows.
const LARGEST: i128 = 1 << 61;

impl Circuit {
    pub fn sum(&self, number: Number) -> &Sum {
        &self.sums[number.0 as usize]
    }

    pub fn bounds(&self, number: Number) -> (i64, i64) {
        self.bounds[number.0 as usize]
    }

    pub fn value(&self, number: Number) -> Option<i64> {
        let sum = self.sum(number);
        sum.terms.is_empty().then_some(sum.constant)
    }

    pub fn constant(&mut self, value: i64) -> Number {
        self.intern_sum(value.into(), Vec::new())
    }

    /// A constant plus the weights of the bits that are set.
    pub fn weighted_sum(&mut self, constant: i64, bits: impl IntoIterator<Item = (Bit, i64)>) -> Number {
        let mut constant = i128::from(constant);
        let mut terms = Vec::new();
        for (bit, weight) in bits {
            let weight = i128::from(weight);
            if bit == Bit::TRUE || (bit != Bit::FALSE && bit.is_negated()) {
                constant += weight;
            }
            if bit.constant().is_none() {
                terms.push((Term::Bit(bit.positive()), if bit.is_negated() { -weight } else { weight }));
            }
        }
        self.intern_sum(constant, terms)
    }

    /// The sum of the numbers, each times its factor.
    pub fn linear_combination(&mut self, numbers: impl IntoIterator<Item = (Number, i64)>) -> Number {
        let mut constant = 0i128;
        let mut terms = Vec::new();
        for (number, factor) in numbers {
            let sum = self.sum(number);
            let factor = i128::from(factor);
            constant = constant.saturating_add(i128::from(sum.constant) * factor);
            terms.extend(sum.terms.iter().map(|(term, weight)| (*term, i128::from(*weight) * factor)));
        }
        self.intern_sum(constant, terms)
    }

    pub fn offset(&mut self, number: Number, by: i64) -> Number {
        let by = self.constant(by);
        self.linear_combination([(number, 1), (by, 1)])
    }

    fn intern_sum(&mut self, constant: i128, mut terms: Vec<(Term, i128)>) -> Number {
        self.work += terms.len() + 1;
        terms.sort_unstable();
        let merged = terms.chunk_by(|a, b| a.0 == b.0);
        let merged = merged.map(|same| (same[0].0, same.iter().fold(0i128, |sum, term| sum.saturating_add(term.1))));
        let terms: Vec<_> = merged.filter(|(_, weight)| *weight != 0).collect();
        let (mut low, mut high) = (constant, constant);
        for (term, weight) in &terms {
            let ends = self.term_bounds(*term).map(|end| end.saturating_mul(*weight));
            low = low.saturating_add(ends[0].min(ends[1]));
            high = high.saturating_add(ends[0].max(ends[1]));
        }
        let mut magnitudes = [low, high, constant].into_iter().chain(terms.iter().map(|term| term.1));
        if magnitudes.any(|magnitude| magnitude.saturating_abs() > LARGEST) {
            self.overflowed = true;
            return self.constant(0);
        }
        let terms = terms.into_iter().map(|(term, weight)| (term, weight as i64)).collect();
        let (index, new) = self.sums.insert_full(Sum { constant: constant as i64, terms });
        if new {
            self.bounds.push((low as i64, high as i64));
        }
        Number(index as u32)
    }

    fn term_bounds(&self, term: Term) -> [i128; 2] {
        let wide = |number| <[i64; 2]>::from(self.bounds(number)).map(i128::from);
        let (operation, a, b) = match term {
            Term::Bit(_) => return [0, 1],
            Term::Choice(_, a, b) => return [wide(a)[0].min(wide(b)[0]), wide(a)[1].max(wide(b)[1])],
            Term::Operation(operation, a, b) => (operation, wide(a), wide(b)),
        };
        let magnitude = |ends: [i128; 2]| ends[0].abs().max(ends[1].abs());
        let corners = |operate: fn(i128, i128) -> i128| {
            let corners = [operate(a[0], b[0]), operate(a[0], b[1]), operate(a[1], b[0]), operate(a[1], b[1])];
            corners.into_iter().fold([i128::MAX, i128::MIN], |[low, high], corner| [low.min(corner), high.max(corner)])
        };
        match operation {
            Operation::Multiply => corners(|a, b| a * b),
            Operation::Quotient if b[0] > 0 => corners(i128::div_euclid),
            Operation::Quotient => [-magnitude(a), magnitude(a)],
            Operation::Remainder => [(b[0] + 1).min(0), (b[1] - 1).max(0)],
            Operation::Xor => {
                let power = (magnitude(a).max(magnitude(b)) as u128 + 1).next_power_of_two() as i128;
                [if a[0] < 0 || b[0] < 0 { -power } else { 0 }, power - 1]
            }
        }
    }

    pub fn operate(&mut self, operation: Operation, a: Number, b: Number) -> Number {
        match (operation, self.value(a), self.value(b)) {
            (Operation::Multiply, Some(factor), _) => self.linear_combination([(b, factor)]),
            (Operation::Multiply, _, Some(factor)) => self.linear_combination([(a, factor)]),
            (_, Some(a), Some(b)) => self.constant(operation.apply(a, b).unwrap_or(0)),
            (Operation::Xor, Some(0), _) => b,
            (Operation::Multiply | Operation::Xor, ..) => self.term(Term::Operation(operation, a.min(b), a.max(b))),
            _ => self.term(Term::Operation(operation, a, b)),
        }
    }

    fn term(&mut self, term: Term) -> Number {
        self.intern_sum(0, vec![(term, 1)])
    }

    pub fn choose_number(&mut self, condition: Bit, then: Number, otherwise: Number) -> Number {
        let difference = self.linear_combination([(then, 1), (otherwise, -1)]);
        match (condition.constant(), self.value(difference)) {
            (Some(truth), _) => [otherwise, then][usize::from(truth)],
            (_, Some(difference)) => {
                let step = self.weighted_sum(0, [(condition, difference)]);
                self.linear_combination([(otherwise, 1), (step, 1)])
            }
            _ if condition.is_negated() => self.term(Term::Choice(!condition, otherwise, then)),
            _ => self.term(Term::Choice(condition, then, otherwise)),
        }
    }

    pub fn less(&mut self, a: Number, b: Number) -> Bit {
        let difference = self.linear_combination([(a, 1), (b, -1)]);
        self.within(difference, i64::MIN, -1)
    }

    pub fn equal(&mut self, a: Number, b: Number) -> Bit {
        let difference = self.linear_combination([(a, 1), (b, -1)]);
        self.within(difference, 0, 0)
    }

    /// Whether `low <= number <= high`.
    pub fn within(&mut self, number: Number, low: i64, high: i64) -> Bit {
        let (least, most) = self.bounds(number);
        let most = most - self.bound_excess(number);
        let (low, high) = (low.max(least), high.min(most));
        if low > high || (low, high) == (least, most) {
            return Bit::from(low <= high);
        }
        if high == most && low < high {
            // A test and its opposite then share their gates.
            return !self.within(number, least, low - 1);
        }
        if let Some(known) = self.ranges.get(&(number, low, high)) {
            return *known;
        }
        let bit =
            self.within_by_logic(number, low, high).unwrap_or_else(|| self.within_by_comparison(number, low, high));
        self.ranges.insert((number, low, high), bit);
        bit
    }

    /// By how much a number's upper bound is too high, because some of its bits exclude each other.
    fn bound_excess(&self, number: Number) -> i64 {
        let terms = &self.sum(number).terms;
        let lesser = |(term, weight): &(Term, i64)| {
            let Term::Bit(bit) = term else { return None };
            let rival = Term::Bit(self.excluded_by(*bit).filter(|rival| rival > bit)?);
            Some(terms[terms.binary_search_by_key(&rival, |term| term.0).ok()?].1.min(*weight).max(0))
        };
        terms.iter().filter_map(lesser).sum()
    }

    /// [`Circuit::within`] for a sum of bits, built from `And` gates alone, if that stays small. Those can be
    /// vectorised across a board, and comparisons cannot.
    fn within_by_logic(&mut self, number: Number, low: i64, high: i64) -> Option<Bit> {
        let mut bits = self.weighted_bits(number)?;
        let (least, most) = self.bounds(number);
        let (lightest, heaviest) = (bits[0].1, bits[bits.len() - 1].1);
        let all = |sign: bool| bits.iter().map(move |(bit, _)| bit.negated_if(!sign));
        match (low == least, high == most) {
            (true, _) if high < least + lightest => return Some(self.and(all(false))),
            (_, true) if low > most - lightest => return Some(self.and(all(true))),
            (true, _) if high >= most - lightest => return Some(!self.and(all(true))),
            (_, true) if low <= least + lightest => return Some(!self.and(all(false))),
            _ => {}
        }
        let is_near_the_top =
            self.bound_excess(number) > 0 && bits.len() <= 16 && high + 1 >= most - self.bound_excess(number);
        let binary = bits.windows(2).all(|pair| pair[1].1 >= 2 * pair[0].1);
        if !(bits.len() <= 4 || is_near_the_top || (bits.len() <= 9 && lightest == heaviest) || (binary && low == high))
        {
            return None;
        }
        let (top, weight) = bits.pop()?;
        let compatible: Vec<_> = bits.iter().copied().filter(|(bit, _)| self.excluded_by(top) != Some(*bit)).collect();
        let (beside, rest) = (self.weighted_sum(least, compatible), self.weighted_sum(least, bits));
        let (then, otherwise) = (self.within(beside, low - weight, high - weight), self.within(rest, low, high));
        Some(self.choose(top, then, otherwise))
    }

    /// If the number is a sum of bits alone: each bit with what it adds to the least value, lightest first.
    fn weighted_bits(&self, number: Number) -> Option<Vec<(Bit, i64)>> {
        let weighted = self.sum(number).terms.iter().map(|(term, weight)| match term {
            Term::Bit(bit) => Some((bit.negated_if(*weight < 0), weight.abs())),
            _ => None,
        });
        let mut bits = weighted.collect::<Option<Vec<_>>>()?;
        bits.sort_by_key(|(_, weight)| *weight);
        Some(bits)
    }

    /// Compares the sum without its constant and with its first weight positive, so that related tests share it.
    fn within_by_comparison(&mut self, number: Number, low: i64, high: i64) -> Bit {
        let Sum { constant, terms } = self.sum(number).clone();
        let sign = terms[0].1.signum();
        let bare = self.intern_sum(0, terms.iter().map(|(term, weight)| (*term, i128::from(weight * sign))).collect());
        let ends = [low, high].map(|end| (end - constant) * sign);
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let (least, most) = self.bounds(bare);
        if low == high && low != least && high != most {
            return self.intern(Gate::Equal(bare, low));
        }
        let above = if low == least { Bit::TRUE } else { !self.intern(Gate::Below(bare, low)) };
        let below = if high == most { Bit::TRUE } else { self.intern(Gate::Below(bare, high + 1)) };
        self.and([above, below])
    }

    /// The number that a comparison tests, and the values that pass, if those are an interval.
    fn accepted(&self, comparison: Bit) -> Option<(Number, i64, i64)> {
        match (self.gate(comparison), comparison.is_negated()) {
            (Gate::Below(number, bound), false) => Some((*number, i64::MIN, bound - 1)),
            (Gate::Below(number, bound), true) => Some((*number, *bound, i64::MAX)),
            (Gate::Equal(number, value), false) => Some((*number, *value, *value)),
            _ => None,
        }
    }

    /// The truth of a comparison, if it follows from another comparison of the same number among `others`.
    pub(super) fn decided_by_bounds(&self, comparison: Bit, others: &[Bit]) -> Option<bool> {
        let (number, low, high) = self.accepted(comparison.positive())?;
        let others = others.iter().filter(|other| **other != comparison).filter_map(|other| self.accepted(*other));
        let verdicts = others.filter(|other| other.0 == number).filter_map(|(_, from, to)| {
            let inside = low <= from && to <= high;
            (inside || to < low || high < from).then_some(inside != comparison.is_negated())
        });
        verdicts.min()
    }

    /// A binary digit of a number that is not negative.
    pub fn digit(&mut self, number: Number, place: usize) -> Bit {
        let (least, most) = self.bounds(number);
        if least >= 0 && least >> place == most >> place {
            return Bit::from(least >> place & 1 == 1);
        }
        let Some(bits) = self.weighted_bits(number) else { return self.intern(Gate::Digit(number, place)) };
        let disjoint_digits = bits.iter().try_fold(least, |used, (_, weight)| {
            (used >= 0 && weight.count_ones() == 1 && used & weight == 0).then_some(used | weight)
        });
        match bits.iter().find(|(_, weight)| *weight == 1 << place) {
            _ if disjoint_digits.is_none() => self.intern(Gate::Digit(number, place)),
            Some((bit, _)) => *bit,
            None => Bit::from(least >> place & 1 == 1),
        }
    }

    /// The number with these binary digits, lowest first. Digits taken from one number give that number back.
    pub fn join_digits(&mut self, digits: &[Bit]) -> Number {
        let source = |place: usize| match self.gate(digits[place]) {
            Gate::Digit(number, own) if *own == place && !digits[place].is_negated() => Some(*number),
            _ => None,
        };
        let whole = (0..digits.len()).map(source).reduce(|a, b| a.filter(|_| a == b)).flatten();
        self.overflowed |= digits.len() > 60;
        whole.unwrap_or_else(|| {
            self.weighted_sum(0, digits.iter().zip(0..60).map(|(digit, place)| (*digit, 1 << place)))
        })
    }

    /// The bits that a number reads directly.
    pub fn bits_in(&self, number: Number) -> BitList {
        let mut bits = BitList::new();
        let mut numbers = vec![number];
        let mut done = 0;
        while let Some(next) = numbers.get(done).copied() {
            done += 1;
            for (term, _) in self.sum(next).terms.iter() {
                if let Term::Bit(bit) | Term::Choice(bit, ..) = term {
                    bits.push(*bit);
                }
                if let Term::Choice(_, a, b) | Term::Operation(_, a, b) = term {
                    let fresh: Vec<_> = [*a, *b].into_iter().filter(|inner| !numbers.contains(inner)).collect();
                    numbers.extend(fresh);
                }
            }
        }
        bits
    }

    pub(super) fn evaluate_number(&self, number: Number, input: &impl Fn(usize) -> bool) -> i64 {
        let inner = |number: &Number| self.evaluate_number(*number, input);
        let value = |term: &Term| match term {
            Term::Bit(bit) => i64::from(self.evaluate(*bit, input)),
            Term::Choice(bit, then, otherwise) => inner(if self.evaluate(*bit, input) { then } else { otherwise }),
            Term::Operation(operation, a, b) => operation.apply(inner(a), inner(b)).unwrap_or(0),
        };
        let sum = self.sum(number);
        sum.terms.iter().fold(sum.constant, |total, (term, weight)| total.wrapping_add(value(term) * weight))
    }
}
