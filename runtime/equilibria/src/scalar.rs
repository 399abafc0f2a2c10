//! Numbers for algorithms that run twice: in floats to find an answer, and in fractions to prove it.

use std::ops::{AddAssign, Neg, SubAssign};

use dashu_base::Gcd;
use dashu_int::{IBig, UBig};
use ludex_game::Rational;

/// A float or an exact fraction. The default is zero.
pub trait Scalar:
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

impl Scalar for f64 {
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

impl Scalar for Rational {
    const EXACT: bool = true;

    fn one() -> Rational {
        Rational::ONE
    }

    fn of(number: &Rational) -> Rational {
        number.clone()
    }

    /// Most probabilities in a game are 0 or 1, and multiplying by those needs no greatest common divisor.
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

pub fn ratio(part: usize, whole: usize) -> Rational {
    Rational::from_parts(part.into(), whole.into())
}

/// 1 if it happens, and otherwise 0.
pub fn indicator(happens: bool) -> Rational {
    u8::from(happens).into()
}

pub fn sum<'a, T: Scalar + 'a>(terms: impl IntoIterator<Item = &'a T>) -> T {
    let mut total = T::default();
    terms.into_iter().for_each(|term| total += term);
    total
}

/// The index of the first greatest value.
pub fn argmax<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, place| if values[place] > values[best] { place } else { best })
}

/// The greatest difference in one coordinate.
pub fn distance(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(one, other)| (one - other).abs()).fold(0.0, f64::max)
}

/// The least positive number whose product with each of these is whole.
pub fn common_denominator<'a>(numbers: impl IntoIterator<Item = &'a Rational>) -> UBig {
    numbers.into_iter().map(Rational::denominator).fold(UBig::ONE, |scale, own| own / (&scale).gcd(own) * scale)
}

/// The numbers times their common denominator.
pub fn as_integers(numbers: &[Rational]) -> Vec<IBig> {
    let scale = common_denominator(numbers);
    numbers.iter().map(|number| number.numerator() * (&scale / number.denominator())).collect()
}
