//! Solves the equations of one strongly connected chain in fractions, by the method that suits their size.

use std::sync::Arc;

use dashu_int::{IBig, UBig};
use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Limits, Rational, Result};

use super::fraction::{Fraction, Sum, over_one_denominator};
use crate::linear::{Factors, Failure, Lifting, System};

/// A system with no more rows than this is solved by elimination.
const FEW_ROWS: usize = 32;
/// So is one with this many, if its right side is long and only a few unknowns are needed.
const SEVERAL_ROWS: usize = 400;
const FEW_NEEDED: usize = 8;
/// The operations on fractions that elimination may take where floats are no help.
const MOST_WORK: usize = 1 << 26;

pub(crate) const TOO_LONG: &str = "the exact values of this game are too long to work out";

/// Whether the error says that fractions grow too long, though bounds may well be had.
pub(crate) fn is_too_long(error: &Error) -> bool {
    error.diagnostic().message == TOO_LONG
}

fn too_long(rows: usize, digits: Option<usize>) -> Error {
    let length = digits.map_or(String::new(), |digits| format!(", and each may have {digits} digits"));
    Diagnostic::limit(TOO_LONG).note(format!("{rows} of them depend on each other{length}")).into()
}

/// A system, with what has been prepared to solve it for one right side after another.
pub(crate) struct Equations<'a> {
    system: System<Rational>,
    factors: Option<Factors<Rational>>,
    lifting: Option<Lifting<'a>>,
    /// False once floats have failed.
    may_lift: bool,
    limits: &'a Limits,
}

impl<'a> Equations<'a> {
    pub fn new(system: System<Rational>, limits: &'a Limits) -> Equations<'a> {
        Equations { may_lift: system.len() > FEW_ROWS, system, factors: None, lifting: None, limits }
    }

    /// The solution. Unknowns that are not `needed` may be left 0. If `bits` are given, a large system is solved only to
    /// about so many binary places.
    pub fn solve(
        &mut self,
        right: Vec<Sum>,
        needed: impl Fn(usize) -> bool,
        bits: Option<usize>,
    ) -> Result<Vec<Fraction>> {
        let size = self.system.len();
        let is_short = right.iter().all(Sum::is_short);
        if is_short && right.iter().all(|sum| sum.short.is_zero()) {
            return Ok(vec![Fraction::ZERO; size]);
        }
        if !is_short && size <= SEVERAL_ROWS && (0..size).filter(|row| needed(*row)).count() <= FEW_NEEDED {
            let factors = self.factors()?;
            let value = |row| if needed(row) { by_counting(factors, &right, row) } else { Fraction::ZERO };
            return Ok((0..size).map(value).collect());
        }
        if self.may_lift {
            match self.lift(&right, bits) {
                Ok(solution) => return Ok(solution),
                Err(Failure::Unsuited) => self.may_lift = false,
                Err(Failure::TooLong(digits)) => return Err(too_long(size, Some(digits))),
                Err(Failure::Stopped(error)) => return Err(error),
            }
        }
        if is_short {
            let mut vector: Vec<_> = right.into_iter().map(|sum| sum.short).collect();
            self.factors()?.solve(&mut vector);
            return Ok(vector.into_iter().map(Fraction::from).collect());
        }
        // Over one denominator, the long numbers are whole, and reducing them by short denominators is quick.
        let right: Vec<_> = right.into_iter().map(Sum::total).collect();
        let (numerators, common) = over_one_denominator(right.iter().map(Fraction::parts));
        let mut vector: Vec<_> = numerators.into_iter().map(Rational::from).collect();
        self.factors()?.solve(&mut vector);
        let (numerators, short) = over_one_denominator(vector.iter().map(|own| (own.numerator(), own.denominator())));
        Ok(sharing(numerators, common * short))
    }

    fn factors(&mut self) -> Result<&Factors<Rational>> {
        if self.factors.is_none() {
            self.factors = Factors::new(&self.system, MOST_WORK, self.limits)?;
        }
        self.factors.as_ref().ok_or_else(|| too_long(self.system.len(), None))
    }

    fn lift(&mut self, right: &[Sum], bits: Option<usize>) -> Result<Vec<Fraction>, Failure> {
        let lifting = match &mut self.lifting {
            Some(lifting) => lifting,
            none => none.insert(Lifting::new(&self.system, self.limits)?),
        };
        let scaled = |(row, sum): (usize, &Sum)| {
            let mut scaled = Sum::default();
            scaled.add_sum(&lifting.scale(row).into(), sum);
            scaled.total()
        };
        let right: Vec<_> = right.iter().enumerate().map(scaled).collect();
        if let Some(bits) = bits.filter(|_| lifting.is_affordable()) {
            let rounded =
                right.iter().map(Fraction::parts).map(|(numerator, denominator)| (numerator << bits) / denominator);
            return Ok(sharing(lifting.quotient(&Vec::from_iter(rounded))?.0, UBig::ONE << bits));
        }
        let (numerators, common) = over_one_denominator(right.iter().map(Fraction::parts));
        let (numerators, denominator) = lifting.solve(&numerators)?;
        Ok(sharing(numerators, common * denominator))
    }
}

/// One unknown, from how often play meets each row. Those counts are short, so long numbers are touched only once.
fn by_counting(factors: &Factors<Rational>, right: &[Sum], row: usize) -> Fraction {
    let mut counts = vec![Rational::ZERO; right.len()];
    counts[row] = Rational::ONE;
    factors.solve_transposed(&mut counts);
    let mut sum = Sum::default();
    counts.iter().zip(right).for_each(|(count, own)| sum.add_sum(count, own));
    sum.total()
}

fn sharing(numerators: Vec<IBig>, denominator: UBig) -> Vec<Fraction> {
    let denominator = Arc::new(denominator);
    numerators.into_iter().map(|numerator| Fraction::new(numerator, denominator.clone())).collect()
}
