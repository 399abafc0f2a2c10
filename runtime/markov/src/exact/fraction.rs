//! Fractions that are not reduced once they are long, since that would take most of the time and save little.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use ludex_game::Rational;

/// A fraction with a longer denominator is left as it comes.
const REDUCED_BITS: usize = 192;

/// A numerator, and a denominator that other fractions may share.
type LongFraction = Arc<(IBig, Arc<UBig>)>;

#[derive(Clone)]
pub(crate) enum Fraction {
    Short(Rational),
    Long(LongFraction),
}

impl Fraction {
    pub const ZERO: Fraction = Fraction::Short(Rational::ZERO);

    pub fn new(numerator: IBig, denominator: Arc<UBig>) -> Fraction {
        if denominator.bit_len() <= REDUCED_BITS || numerator.is_zero() {
            return Fraction::Short(Rational::from_parts(numerator, UBig::clone(&denominator)));
        }
        Fraction::Long(Arc::new((numerator, denominator)))
    }

    pub fn parts(&self) -> (&IBig, &UBig) {
        match self {
            Fraction::Short(short) => (short.numerator(), short.denominator()),
            Fraction::Long(long) => (&long.0, &long.1),
        }
    }

    pub fn reduced(&self) -> Rational {
        match self {
            Fraction::Short(short) => short.clone(),
            Fraction::Long(long) => Rational::from_parts(long.0.clone(), UBig::clone(&long.1)),
        }
    }

    /// How it compares with 0.
    pub fn sign(&self) -> Ordering {
        self.parts().0.cmp(&IBig::ZERO)
    }

    /// Whether it is below about 2 to the power `-bits` in size.
    pub fn is_below(&self, bits: usize) -> bool {
        let (numerator, denominator) = self.parts();
        numerator.unsigned_abs().bit_len() + bits < denominator.bit_len()
    }

    pub fn compare(&self, other: &Fraction) -> Ordering {
        if let (Fraction::Short(left), Fraction::Short(right)) = (self, other) {
            return left.cmp(right);
        }
        self.sign().cmp(&other.sign()).then_with(|| {
            let mut difference = Sum::default();
            difference.add(&Rational::ONE, self);
            difference.add(&Rational::NEG_ONE, other);
            difference.total().sign()
        })
    }
}

impl From<Rational> for Fraction {
    fn from(number: Rational) -> Fraction {
        if number.denominator().bit_len() <= REDUCED_BITS {
            return Fraction::Short(number);
        }
        let (numerator, denominator) = number.into_parts();
        Fraction::new(numerator, Arc::new(denominator))
    }
}

/// A sum of fractions times short factors, in which the long ones are brought over one denominator only at the end.
#[derive(Clone, Default)]
pub(crate) struct Sum {
    pub short: Rational,
    long: Vec<(Rational, LongFraction)>,
}

impl Sum {
    pub fn is_short(&self) -> bool {
        self.long.is_empty()
    }

    pub fn add(&mut self, factor: &Rational, term: &Fraction) {
        match term {
            Fraction::Short(short) if short.is_zero() => {}
            Fraction::Short(short) if factor.is_one() => self.short += short,
            Fraction::Short(short) => self.short += factor * short,
            Fraction::Long(long) => self.long.push((factor.clone(), long.clone())),
        }
    }

    pub fn add_sum(&mut self, factor: &Rational, sum: &Sum) {
        if !sum.short.is_zero() {
            self.short += factor * &sum.short;
        }
        self.long.extend(sum.long.iter().map(|(own, long)| (factor * own, long.clone())));
    }

    pub fn total(mut self) -> Fraction {
        self.long.sort_unstable_by_key(|(_, long)| Arc::as_ptr(long));
        self.long.dedup_by(|next, kept| Arc::ptr_eq(&next.1, &kept.1).then(|| kept.0 += &next.0).is_some());
        match &self.long[..] {
            [] => return self.short.into(),
            [(factor, long)] if factor.is_one() && self.short.is_zero() => return Fraction::Long(long.clone()),
            _ => {}
        }
        let (numerators, common) = over_one_denominator(self.long.iter().map(|(_, long)| (&long.0, &*long.1)));
        let factors = self.long.iter().map(|(factor, _)| factor).chain([&self.short]);
        let (factors, small) = over_one_denominator(factors.map(|factor| (factor.numerator(), factor.denominator())));
        let whole = IBig::from(common.clone());
        let numerator: IBig = factors.iter().zip(numerators.iter().chain([&whole])).map(|(by, own)| by * own).sum();
        // The short denominator is cheap to cancel, and would else pile up step after step.
        let shared = (&numerator).unsigned_abs().gcd(&small);
        Fraction::new(numerator / &shared, Arc::new(common * (small / shared)))
    }
}

/// The numerators of some fractions over their least common denominator, and that.
pub(crate) fn over_one_denominator<'a>(
    fractions: impl Iterator<Item = (&'a IBig, &'a UBig)> + Clone,
) -> (Vec<IBig>, UBig) {
    let mut common = UBig::ONE;
    for (_, denominator) in fractions.clone() {
        if *denominator != common {
            common = denominator / (&common).gcd(denominator) * common;
        }
    }
    let over = |(numerator, denominator): (&IBig, &UBig)| match *denominator == common || numerator.is_zero() {
        true => numerator.clone(),
        false => numerator * (&common / denominator),
    };
    (fractions.map(over).collect(), common)
}
