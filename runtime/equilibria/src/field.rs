//! Numbers for algorithms that run twice: in floats to find an answer, and in fractions to prove it.

use std::ops::{AddAssign, Neg, SubAssign};

use ludex_game::Rational;

/// The default is zero.
pub trait Field:
    Clone + Default + PartialOrd + Neg<Output = Self> + for<'a> AddAssign<&'a Self> + for<'a> SubAssign<&'a Self>
{
    const EXACT: bool;

    fn one() -> Self;

    fn of(number: &Rational) -> Self;

    fn times(&self, other: &Self) -> Self;

    fn over(&self, other: &Self) -> Self;

    fn approximate(&self) -> f64;

    /// Whether this is zero, or what rounding leaves of a zero.
    fn vanishes(&self) -> bool;

    /// Whether this is positive, and for a float by more than the margin.
    fn exceeds(&self, margin: f64) -> bool;

    /// Whether this is negative, and for a float by more than the margin.
    fn falls_short(&self, margin: f64) -> bool;
}

impl Field for f64 {
    const EXACT: bool = false;

    fn one() -> f64 {
        1.0
    }

    fn of(number: &Rational) -> f64 {
        number.approximate()
    }

    fn times(&self, other: &f64) -> f64 {
        self * other
    }

    fn over(&self, other: &f64) -> f64 {
        self / other
    }

    fn approximate(&self) -> f64 {
        *self
    }

    fn vanishes(&self) -> bool {
        self.abs() < 1e-14
    }

    fn exceeds(&self, margin: f64) -> bool {
        *self > margin
    }

    fn falls_short(&self, margin: f64) -> bool {
        *self < -margin
    }
}

impl Field for Rational {
    const EXACT: bool = true;

    fn one() -> Rational {
        Rational::ONE
    }

    fn of(number: &Rational) -> Rational {
        number.clone()
    }

    /// Most odds in a game are 0 or 1, and those need no common divisors.
    fn times(&self, other: &Rational) -> Rational {
        if other.is_one() || self.is_zero() {
            self.clone()
        } else if self.is_one() || other.is_zero() {
            other.clone()
        } else {
            self * other
        }
    }

    fn over(&self, other: &Rational) -> Rational {
        self / other
    }

    fn approximate(&self) -> f64 {
        self.to_f64().value()
    }

    fn vanishes(&self) -> bool {
        self.is_zero()
    }

    fn exceeds(&self, _margin: f64) -> bool {
        self.numerator().signum().is_one()
    }

    fn falls_short(&self, margin: f64) -> bool {
        !self.is_zero() && !self.exceeds(margin)
    }
}

pub fn share(part: usize, whole: usize) -> Rational {
    Rational::from_parts(part.into(), whole.into())
}

/// The probability of something that is sure to happen or sure not to.
pub fn certainty(happens: bool) -> Rational {
    u8::from(happens).into()
}

pub fn sum<'a, T: Field + 'a>(terms: impl IntoIterator<Item = &'a T>) -> T {
    let mut total = T::default();
    terms.into_iter().for_each(|term| total += term);
    total
}

/// The place of the first greatest value.
pub fn first_best<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, place| if values[place] > values[best] { place } else { best })
}

/// Probabilities near the given ones that are as simple as the tolerance allows, and add up to exactly 1.
pub fn simplest_distribution(probabilities: &[f64], tolerance: f64) -> Vec<Rational> {
    let exact = |number: f64| Rational::try_from(number).unwrap_or_default();
    let simplest = |&near: &f64| match near > tolerance {
        true => Rational::simplest_in(exact(near - tolerance), exact(near + tolerance)),
        false => Rational::ZERO,
    };
    balanced(probabilities.iter().map(simplest).collect())
}

/// Probabilities with nine decimals that add up to exactly 1.
pub fn decimal_distribution(probabilities: &[f64]) -> Vec<Rational> {
    const PARTS: u32 = 1_000_000_000;
    let decimal = |near: &f64| Rational::from_parts(((near * f64::from(PARTS)).round() as u64).into(), PARTS.into());
    balanced(probabilities.iter().map(decimal).collect())
}

/// Lets the largest probability make up the sum, or else scales them all.
fn balanced(mut probabilities: Vec<Rational>) -> Vec<Rational> {
    let (largest, total) = (first_best(&probabilities), sum(&probabilities));
    let adjusted = &probabilities[largest] + Rational::ONE - &total;
    if adjusted.falls_short(0.0) {
        probabilities.iter_mut().for_each(|probability| *probability /= &total);
    } else {
        probabilities[largest] = adjusted;
    }
    probabilities
}
