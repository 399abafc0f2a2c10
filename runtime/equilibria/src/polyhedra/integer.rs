//! Integers for pivoting without fractions: a few machine words while those suffice, and then unbounded ones.
//!
//! Pivoting computes `(a * b - c * d) / e`, where the division is exact. An exact quotient can be had by multiplying
//! with the inverse of the divisor's odd part, modulo a power of two, so only the quotient has to fit in the words and
//! the products may wrap.

use std::cmp::Ordering;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::IBig;

pub trait Integer: Clone {
    /// A positive divisor, made ready for many divisions.
    type Divisor;

    /// There is none if the number does not fit.
    fn narrow(number: &IBig) -> Option<Self>;

    fn widen(&self) -> IBig;

    fn sign(&self) -> Ordering;

    fn negated(&self) -> Self;

    fn divisor(&self) -> Self::Divisor;

    /// Makes this ready to be a second factor in [`Integer::cross`].
    fn prepared(&self, divisor: &Self::Divisor) -> Self;

    /// `(a * b - c * d) / divisor`, where `b` and `d` are prepared.
    fn cross(a: &Self, b: &Self, c: &Self, d: &Self, divisor: &Self::Divisor) -> Self;

    /// Whether [`Integer::cross`] of any of these numbers fits.
    fn can_cross(numbers: &[Self], divisor: &Self) -> bool;
}

impl Integer for IBig {
    type Divisor = IBig;

    fn narrow(number: &IBig) -> Option<IBig> {
        Some(number.clone())
    }

    fn widen(&self) -> IBig {
        self.clone()
    }

    fn sign(&self) -> Ordering {
        self.cmp(&IBig::ZERO)
    }

    fn negated(&self) -> IBig {
        -self
    }

    fn divisor(&self) -> IBig {
        self.clone()
    }

    fn prepared(&self, _divisor: &IBig) -> IBig {
        self.clone()
    }

    fn cross(a: &IBig, b: &IBig, c: &IBig, d: &IBig, divisor: &IBig) -> IBig {
        (a * b - c * d) / divisor
    }

    fn can_cross(_numbers: &[IBig], _divisor: &IBig) -> bool {
        true
    }
}

/// A number in two's complement, with the least word first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WideInteger<const N: usize>([u64; N]);

/// A divisor, as its factors of two and the modular inverse of the rest.
pub struct Inverse<const N: usize> {
    of_odd_part: WideInteger<N>,
    twos: u32,
}

impl<const N: usize> WideInteger<N> {
    fn small(word: u64) -> Self {
        WideInteger(std::array::from_fn(|place| if place == 0 { word } else { 0 }))
    }

    /// All ones if the number is negative, and otherwise zero.
    fn extension(&self) -> u64 {
        ((self.0[N - 1] as i64) >> 63) as u64
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        let mut product = [0; N];
        for first in 0..N {
            let mut carry = 0;
            for second in 0..N - first {
                let term = u128::from(self.0[first]) * u128::from(other.0[second]);
                let total = term + u128::from(product[first + second]) + carry;
                (product[first + second], carry) = (total as u64, total >> 64);
            }
        }
        WideInteger(product)
    }

    #[inline]
    fn minus(&self, other: &Self) -> Self {
        let mut borrow = false;
        WideInteger(std::array::from_fn(|place| {
            let difference;
            (difference, borrow) = self.0[place].borrowing_sub(other.0[place], borrow);
            difference
        }))
    }

    #[inline]
    fn halved(mut self, mut times: u32) -> Self {
        let shifted = |words: Self, bits: u32| {
            WideInteger(std::array::from_fn(|place| {
                let above = if place + 1 < N { words.0[place + 1] } else { words.extension() };
                ((u128::from(above) << 64 | u128::from(words.0[place])) >> bits) as u64
            }))
        };
        while times >= 64 {
            (self, times) = (shifted(self, 64), times - 64);
        }
        shifted(self, times)
    }

    fn twos(&self) -> u32 {
        let place = self.0.iter().position(|&word| word != 0).unwrap_or(0);
        64 * place as u32 + self.0[place].trailing_zeros()
    }

    /// The length in bits of a number that is not negative.
    fn length(&self) -> u32 {
        self.0.iter().rposition(|&word| word != 0).map_or(0, |place| 64 * place as u32 + self.0[place].ilog2() + 1)
    }
}

impl<const N: usize> Integer for WideInteger<N> {
    type Divisor = Inverse<N>;

    fn narrow(number: &IBig) -> Option<Self> {
        if number.bit_len() + 2 >= 64 * N {
            return None;
        }
        // The library's own words have 32 bits on some machines.
        let mut words = [0; N];
        for (place, &byte) in number.unsigned_abs().to_le_bytes().iter().enumerate() {
            words[place / 8] |= u64::from(byte) << (8 * (place % 8));
        }
        Some(if *number < IBig::ZERO { WideInteger(words).negated() } else { WideInteger(words) })
    }

    fn widen(&self) -> IBig {
        self.0.iter().rev().fold(IBig::from(self.extension() as i64), |high, &word| (high << 64) + word)
    }

    #[inline]
    fn sign(&self) -> Ordering {
        (self.0[N - 1] as i64).cmp(&0).then_with(|| self.0.iter().any(|&word| word != 0).cmp(&false))
    }

    #[inline]
    fn negated(&self) -> Self {
        WideInteger([0; N]).minus(self)
    }

    /// Newton's method doubles the number of right bits, from the three that an odd number has as its own inverse.
    fn divisor(&self) -> Inverse<N> {
        let odd = self.halved(self.twos());
        let refine = |near: u64, _| near.wrapping_mul(2u64.wrapping_sub(odd.0[0].wrapping_mul(near)));
        let mut inverse = WideInteger::small((0..5).fold(odd.0[0], refine));
        for _ in 0..N.next_power_of_two().ilog2() {
            inverse = inverse.times(&WideInteger::small(2).minus(&odd.times(&inverse)));
        }
        Inverse { of_odd_part: inverse, twos: self.twos() }
    }

    #[inline]
    fn prepared(&self, divisor: &Inverse<N>) -> Self {
        self.times(&divisor.of_odd_part)
    }

    #[inline]
    fn cross(a: &Self, b: &Self, c: &Self, d: &Self, divisor: &Inverse<N>) -> Self {
        a.times(b).minus(&c.times(d)).halved(divisor.twos)
    }

    fn can_cross(numbers: &[Self], divisor: &Self) -> bool {
        let mut all = *divisor;
        for number in numbers {
            all.0.iter_mut().zip(&number.0).for_each(|(all, word)| *all |= word ^ number.extension());
        }
        2 * all.length() + 4 + divisor.twos() <= 64 * N as u32 + divisor.length()
    }
}

#[cfg(test)]
mod tests {
    use super::{IBig, Integer, WideInteger};
    use ludex_game::Random;
    use pretty_assertions::assert_eq;

    #[test]
    fn words_agree_with_unbounded_integers_whenever_they_say_that_they_fit() {
        let mut fitted = 0;
        for seed in 0..2000 {
            let random = &mut Random::stream(seed, 0);
            let mut number = || (IBig::from(random.word() as i64) >> random.below(64)) << random.below(40);
            let divisor = (number().pow(2) + IBig::ONE) << (seed as usize % 70);
            let [a, b, c, d] = [number() * &divisor, number(), number(), number() * &divisor];
            let Some(words) =
                [&a, &b, &c, &d, &divisor].map(WideInteger::<5>::narrow).into_iter().collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            if WideInteger::can_cross(&words, &words[4]) {
                let inverse = &words[4].divisor();
                let (second, fourth) = (words[1].prepared(inverse), words[3].prepared(inverse));
                let crossed = WideInteger::cross(&words[0], &second, &words[2], &fourth, inverse);
                assert_eq!(crossed.widen(), IBig::cross(&a, &b, &c, &d, &divisor), "seed {seed}");
                assert_eq!(crossed.sign(), Integer::sign(&crossed.widen()), "seed {seed}");
                fitted += 1;
            }
        }
        assert!((500..2000).contains(&fitted), "{fitted} cases fit");
    }
}
