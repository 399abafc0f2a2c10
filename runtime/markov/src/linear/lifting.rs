//! Exact solutions by long division of a vector by a matrix, after Wan.
//!
//! Floats guess some 40 binary digits of the solution at a time, and the remainder is kept exactly, in machine integers.
//! Enough digits of one sum of the unknowns give away their denominator. Dividing again, with the right side multiplied
//! by that, gives the numerators, and a remainder of 0 proves them right.

use dashu_base::{BitTest, Gcd, Signed, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use ludex_game::{Error, Limits, Random, Rational};

use super::{Effort, Factors, Krylov, Preconditioner, System};

/// The most bits in the common denominator of a row, so that a remainder and a digit fit in 128 together.
const ROW_BITS: usize = 62;
/// With fewer bits to a digit, floats have told next to nothing.
const LEAST_DIGIT: usize = 6;
/// The operations that elimination in floats may take, for each term of a system that is not too large. It
/// pays to be generous, since the factors serve for thousands of digits.
const ELIMINATION_WORK: usize = 8000;
const MOST_ELIMINATION_WORK: usize = 1 << 29;
const LARGE_SYSTEM: usize = 1 << 18;
/// The operations and the bytes that an exact solution may be expected to take.
const MOST_WORK: u64 = 1 << 36;
const MOST_BYTES: usize = 1 << 31;
/// The operations that are spent on a larger one, in case its fractions are far shorter than they might be.
const TRIAL_WORK: usize = 1 << 30;
/// The bits of the random factors in the sum that finds the denominator.
const FACTOR_BITS: usize = 16;

pub(crate) enum Failure {
    /// Floats are too coarse for this system.
    Unsuited,
    /// The solution may have so many decimal digits, which would take too long.
    TooLong(usize),
    Stopped(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Stopped(error)
    }
}

enum Guesser {
    Direct(Factors<f64>),
    Iterative(Krylov),
}

pub(crate) struct Lifting<'a> {
    /// Each row times its common denominator, which is its scale.
    integers: System<i64>,
    scales: Vec<i64>,
    guesser: Guesser,
    /// The bits of a digit.
    digit: usize,
    /// How many bits larger than the right side a solution can be.
    growth: usize,
    /// The operations that a digit takes.
    work: usize,
    limits: &'a Limits,
}

impl<'a> Lifting<'a> {
    pub fn new(system: &System<Rational>, limits: &'a Limits) -> Result<Lifting<'a>, Failure> {
        let scale = |row: usize| {
            let mut numbers = system.row(row).iter().map(|(_, weight)| weight).chain([&system.stops[row]]);
            let common = numbers.try_fold(UBig::ONE, |common, number| {
                Some(number.denominator() / (&common).gcd(number.denominator()) * common)
                    .filter(|it| it.bit_len() <= ROW_BITS)
            });
            common.and_then(|common| i64::try_from(common).ok()).ok_or(Failure::Unsuited)
        };
        let scales = (0..system.len()).map(scale).collect::<Result<Vec<_>, _>>()?;
        let integers = system.map(|row, number| {
            i64::try_from(number.numerator() * scales[row] / number.denominator()).expect("a weight is at most 1")
        });
        let floats = integers.map(|row, number| *number as f64 / scales[row] as f64);
        let budget = floats.size().saturating_mul(ELIMINATION_WORK).min(MOST_ELIMINATION_WORK);
        let factors = if floats.size() <= LARGE_SYSTEM { Factors::new(&floats, budget, limits)? } else { None };
        let guesser = match factors {
            Some(factors) => Guesser::Direct(factors),
            None => Guesser::Iterative(Krylov::new(floats, Preconditioner::Local, limits)?),
        };
        let mut lifting = Lifting { integers, scales, guesser, digit: 10, growth: 0, work: 0, limits };
        // The expected number of steps says how many of a float's digits are lost.
        let mut steps = vec![1.0; system.len()];
        lifting.guess(&mut steps, 0.01)?;
        let most_steps =
            steps.iter().fold(1.0, |most: f64, own| if own.is_finite() { most.max(*own) } else { f64::MAX });
        lifting.growth = most_steps.log2().ceil() as usize + 1;
        let (mantissa, work) = match &lifting.guesser {
            Guesser::Direct(factors) => (48_usize, factors.size()),
            Guesser::Iterative(krylov) => (42, 3 * krylov.work),
        };
        lifting.digit =
            mantissa.checked_sub(lifting.growth).filter(|it| *it >= LEAST_DIGIT).ok_or(Failure::Unsuited)?;
        lifting.work = work + 4 * system.size();
        Ok(lifting)
    }

    fn guess(&mut self, vector: &mut [f64], tolerance: f64) -> Result<(), Failure> {
        match &mut self.guesser {
            Guesser::Direct(factors) => factors.solve(vector),
            Guesser::Iterative(krylov) => drop(krylov.solve(vector, tolerance, Effort::Utmost, self.limits)?),
        }
        Ok(self.limits.check()?)
    }

    /// The number by which a row's right side must be multiplied for [`Lifting::solve`] and [`Lifting::quotient`].
    pub fn scale(&self, row: usize) -> i64 {
        self.scales[row]
    }

    /// A bound on the bits of the determinant, which is at most the product of the diagonal.
    fn determinant_bits(&self) -> usize {
        let diagonal = |row| self.integers.stops[row] + self.integers.row(row).iter().map(|it| it.1).sum::<i64>();
        (0..self.integers.len()).map(|row| (diagonal(row) as f64).log2()).sum::<f64>() as usize + 1
    }

    /// Whether an exact solution can be had, however long its fractions turn out.
    pub fn is_affordable(&self) -> bool {
        let bits = self.determinant_bits();
        ((3 * bits / self.digit) as u64).saturating_mul(self.work as u64) <= MOST_WORK
            && bits / 8 <= MOST_BYTES / self.integers.len()
    }

    /// Takes the nearest integers to the solution for `remainders` out of them, and adds them to `digits`.
    fn take_digits(&mut self, remainders: &mut [i128], digits: &mut [i64]) -> Result<(), Failure> {
        let mut guess: Vec<_> =
            remainders.iter().zip(&self.scales).map(|(own, scale)| float(*own) / *scale as f64).collect();
        self.guess(&mut guess, 0.25)?;
        let taken: Vec<_> = guess.iter().map(|own| (own + 0.5_f64.copysign(*own)).clamp(-1e18, 1e18) as i64).collect();
        for (row, (remainder, own)) in remainders.iter_mut().zip(&taken).enumerate() {
            let flow = |(to, weight): &(u32, i64)| i128::from(*weight) * i128::from(own - taken[*to as usize]);
            *remainder -= i128::from(self.integers.stops[row]) * i128::from(*own);
            *remainder -= self.integers.row(row).iter().map(flow).sum::<i128>();
            digits[row] = digits[row].checked_add(*own).ok_or(Failure::Unsuited)?;
        }
        Ok(())
    }

    /// Finds the next digit of each unknown, after the remainders have been shifted to make room for it.
    fn next_digits(&mut self, remainders: &mut [i128], digits: &mut [i64]) -> Result<(), Failure> {
        // A poor guess leaves a large remainder, which another guess may yet bring down.
        for _ in 0..4 {
            self.take_digits(remainders, digits)?;
            if remainders.iter().zip(&self.scales).all(|(own, scale)| own.abs() <= 4 * i128::from(*scale)) {
                return Ok(());
            }
        }
        Err(Failure::Unsuited)
    }

    /// Integers near the solution, and what they leave of the right side.
    pub fn quotient(&mut self, right: &[IBig]) -> Result<(Vec<IBig>, Vec<i128>), Failure> {
        let (size, digit) = (right.len(), self.digit);
        let length = right.iter().map(|own| own.unsigned_abs().bit_len()).max().unwrap_or(0).div_ceil(digit).max(1);
        self.limits.allow(length.saturating_mul(size).saturating_mul(2 * size_of::<i64>()))?;
        // Place by place from the lowest: first the digits of the right side, and then those of the quotient.
        let mut places = vec![0; length * size];
        for (row, own) in right.iter().enumerate() {
            split(own, digit).take(length).enumerate().for_each(|(place, part)| places[place * size + row] = part);
        }
        let mut remainders = vec![0; size];
        for digits in places.chunks_exact_mut(size).rev() {
            for (remainder, next) in remainders.iter_mut().zip(digits.iter_mut()) {
                *remainder = (*remainder << digit) + i128::from(std::mem::take(next));
            }
            self.next_digits(&mut remainders, digits)?;
        }
        // The last digits may be off by a smooth error that leaves only a small remainder.
        for _ in 0..2 {
            self.take_digits(&mut remainders, &mut places[..size])?;
        }
        Ok(((0..size).map(|row| join(places[row..].iter().step_by(size).copied(), digit)).collect(), remainders))
    }

    /// The numerators of the solution, and their common denominator.
    pub fn solve(&mut self, right: &[IBig]) -> Result<(Vec<IBig>, UBig), Failure> {
        let (mut numerators, mut remainders) = self.quotient(right)?;
        let mut denominator = UBig::ONE;
        // A sum may happen to cancel a small factor of the denominator, which the next round then finds.
        for round in 0..12 {
            if remainders.iter().all(|remainder| *remainder == 0) {
                return Ok((numerators, denominator));
            }
            let factor = self.denominator(remainders.clone(), Random(round))?;
            let rest;
            (rest, remainders) =
                self.quotient(&Vec::from_iter(remainders.iter().map(|own| IBig::from(*own) * &factor)))?;
            numerators.iter_mut().zip(rest).for_each(|(numerator, rest)| *numerator = &*numerator * &factor + rest);
            denominator *= factor;
        }
        Err(Failure::Unsuited)
    }

    /// The denominator of a random sum of the solution for small remainders.
    fn denominator(&mut self, mut remainders: Vec<i128>, mut random: Random) -> Result<UBig, Failure> {
        let size = remainders.len();
        let factors: Vec<_> = (0..size).map(|_| 1 + random.below(1 << FACTOR_BITS) as i128).collect();
        // The sum is off by less than 2 to this power in its last place.
        let error = FACTOR_BITS + size.bit_len() + self.growth + 4;
        let enough = 2 * self.determinant_bits() + error + 128;
        let most = if self.is_affordable() { enough } else { enough.min(TRIAL_WORK / self.work * self.digit) };
        let task = (size > 1000).then(|| self.limits.begin("finding fractions", "bits", Some(most as u64)));
        let (mut sum, mut bits, mut next_try) = (IBig::ZERO, 0, 2 * error + 64);
        let mut digits = vec![0; size];
        while bits < most {
            remainders.iter_mut().for_each(|remainder| *remainder <<= self.digit);
            digits.fill(0);
            self.next_digits(&mut remainders, &mut digits)?;
            sum =
                (sum << self.digit) + digits.iter().zip(&factors).map(|(own, by)| i128::from(*own) * by).sum::<i128>();
            bits += self.digit;
            task.iter().for_each(|task| task.advance(self.digit as u64));
            if bits >= next_try.min(most) {
                next_try = bits + bits / 2;
                let [low, high] = [-IBig::ONE, IBig::ONE].map(|side| &sum + (side << error));
                let [low, high] = [low, high].map(|end| Rational::from_parts(end, UBig::ONE << bits));
                // A fraction that is far simpler than so narrow an interval would hold by chance is the true one.
                let (_, found) = Rational::simplest_in(low, high).into_parts();
                if 2 * found.bit_len() + error + 48 < bits {
                    return Ok(found);
                }
            }
        }
        Err(if most < enough { Failure::TooLong(self.determinant_bits() * 3 / 10) } else { Failure::Unsuited })
    }
}

#[inline]
fn float(number: i128) -> f64 {
    // The general conversion is a slow library call.
    i64::try_from(number).map_or_else(|_| number as f64, |short| short as f64)
}

/// The digits of a number from the lowest, each with its sign, and then zeros for ever.
fn split(number: &IBig, digit: usize) -> impl Iterator<Item = i64> + use<> {
    let sign = if number.is_negative() { -1 } else { 1 };
    let mut bytes = number.unsigned_abs().to_le_bytes().into_vec().into_iter();
    let (mut buffer, mut held) = (0_u64, 0);
    std::iter::repeat_with(move || {
        while held < digit {
            buffer |= u64::from(bytes.next().unwrap_or(0)) << held;
            held += 8;
        }
        let lowest = buffer & ((1 << digit) - 1);
        (buffer, held) = (buffer >> digit, held - digit);
        sign * lowest as i64
    })
}

/// The number with these digits from the lowest, which may have any sign and size.
fn join(digits: impl Iterator<Item = i64>, digit: usize) -> IBig {
    let (mut bytes, mut carry, mut held) = (Vec::new(), 0_i128, 0);
    for next in digits {
        carry += i128::from(next) << held;
        held += digit;
        while held >= 8 {
            bytes.push(carry as u8);
            (carry, held) = (carry >> 8, held - 8);
        }
    }
    IBig::from_parts(Sign::Positive, UBig::from_le_bytes(&bytes)) + (IBig::from(carry) << (8 * bytes.len()))
}
