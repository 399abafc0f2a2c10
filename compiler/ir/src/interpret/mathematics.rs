//! The functions that only the interpreter computes: powers, products, sorting, roots, exponentials and logarithms.
//!
//! No float is used, so the last three give the same fraction on every machine.

use dashu_int::ops::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Rational, Result};

use super::arithmetic::{MAX_FRACTION_BYTES, calculate, too_large};
use super::fault;
use crate::{Arithmetic, InterpretedFunction, Type, Value};

/// The significant decimal digits of a result that is not exact.
const DIGITS: usize = 14;
/// The significant bits that are kept on the way there.
const WORKING_BITS: isize = 100;
/// The greatest size of an argument of `exp`.
const MAX_EXPONENT: u32 = 100_000;

/// The value of a function, as the type that its expression has.
pub fn apply(function: InterpretedFunction, argument: &Value, ty: &Type, span: Span) -> Result<Value> {
    let number = match function {
        InterpretedFunction::Sorted => {
            let mut elements = argument.parts().to_vec();
            elements.sort();
            return Ok(elements.into_iter().collect());
        }
        InterpretedFunction::Product => {
            let multiply = |all: Value, factor| calculate(Arithmetic::Multiply, &all, factor, span);
            argument.parts().iter().try_fold(Rational::ONE.into(), multiply)?.rational()
        }
        InterpretedFunction::Power => power(&argument.parts()[0].rational(), argument.parts()[1].int(), span)?,
        InterpretedFunction::SquareRoot => square_root(&argument.rational(), span)?,
        InterpretedFunction::Exponential => exponential(&argument.rational(), span)?,
        InterpretedFunction::Logarithm => logarithm(&argument.rational(), span)?,
    };
    if *ty == Type::Rational {
        return Ok(number.into());
    }
    let overflow = || {
        let error = Diagnostic::error(format!("integer overflow in `{}`", function.name())).at(span);
        error.note("a fraction has no bound, so write `2.0` for `2`, or multiply by `1.0`").into()
    };
    i64::try_from(number.numerator()).map(Value::Int).map_err(|_| overflow())
}

fn power(base: &Rational, exponent: i64, span: Span) -> Result<Rational> {
    if base.is_zero() && exponent < 0 {
        return Err(fault(span, format!("division by zero in pow(0, {exponent})")));
    }
    let growth = (base.numerator().unsigned_abs() * base.denominator()).bit_len().saturating_sub(1) as u64;
    let times = match exponent.unsigned_abs() {
        // The powers of 0, 1 and -1 repeat.
        times @ 3.. if growth == 0 => 2 - times % 2,
        times if growth.saturating_mul(times) > 8 * MAX_FRACTION_BYTES as u64 => return Err(too_large(span)),
        times => times,
    };
    let raised = base.pow(times as _);
    Ok(if exponent < 0 { Rational::ONE / raised } else { raised })
}

/// It is exact if the root is a fraction.
fn square_root(x: &Rational, span: Span) -> Result<Rational> {
    if *x < Rational::ZERO {
        return Err(fault(span, format!("`sqrt` needs a number from 0 up, but this is {x}")));
    }
    // The root of p/q is that of pq, over q.
    let square = (x.numerator().unsigned_abs() * x.denominator()) << (2 * WORKING_BITS as usize);
    let root = square.sqrt();
    let is_exact = &root * &root == square;
    let root = Rational::from_parts(root.into(), x.denominator() << WORKING_BITS as usize);
    Ok(if is_exact { root } else { rounded(root) })
}

/// Halves the argument until Taylor's series is quick, and squares the sum as often.
fn exponential(x: &Rational, span: Span) -> Result<Rational> {
    if *x > Rational::from(MAX_EXPONENT) || -x > Rational::from(MAX_EXPONENT) {
        let message = format!("the argument of `exp` is larger than the limit of {MAX_EXPONENT}");
        return Err(Diagnostic::limit(message).at(span).into());
    }
    let halvings = (magnitude(x) + 4).max(0);
    let small = trimmed(x * two_to_the(-halvings));
    let next = |(term, count): &(Rational, u32)| Some((trimmed(term * &small / Rational::from(*count)), count + 1));
    let sum = series(std::iter::successors(Some((Rational::ONE, 1)), next).map(|(term, _)| term));
    Ok(rounded((0..halvings).fold(sum, |root, _| trimmed(&root * &root))))
}

/// Takes out a power of 2 that leaves a number near 1.
fn logarithm(x: &Rational, span: Span) -> Result<Rational> {
    if *x <= Rational::ZERO {
        return Err(fault(span, format!("`log` needs a number above 0, but this is {x}")));
    }
    let is_near_one = |rest: Rational| (Rational::from(2)..=Rational::from(4)).contains(&(rest * Rational::from(3)));
    let twos = (magnitude(x) - 1..=magnitude(x) + 1).find(|twos| is_near_one(x * two_to_the(-twos))).unwrap_or(0);
    let of_rest = logarithm_near_one(&(x * two_to_the(-twos)));
    Ok(rounded(if twos == 0 { of_rest } else { of_rest + logarithm_near_one(&2.into()) * Rational::from(twos) }))
}

/// `log x = 2 (z + z³/3 + z⁵/5 + ...)`, where `z = (x - 1) / (x + 1)`.
fn logarithm_near_one(x: &Rational) -> Rational {
    let z = trimmed((x - Rational::ONE) / (x + Rational::ONE));
    let square = trimmed(&z * &z);
    let powers = std::iter::successors(Some(Rational::ONE), |power| Some(trimmed(power * &square)));
    series(powers.zip((1u32..).step_by(2)).map(|(power, odd)| power / Rational::from(odd))) * z * Rational::from(2)
}

/// The sum of terms that start at 1 and shrink quickly.
fn series(terms: impl Iterator<Item = Rational>) -> Rational {
    let counts = |term: &Rational| !term.is_zero() && magnitude(term) > -WORKING_BITS;
    terms.take_while(counts).fold(Rational::ZERO, |sum, term| trimmed(sum + term))
}

/// The binary logarithm of a number's size, to within 1.
fn magnitude(x: &Rational) -> isize {
    x.numerator().unsigned_abs().bit_len() as isize - x.denominator().bit_len() as isize
}

fn two_to_the(exponent: isize) -> Rational {
    let (up, down) = (exponent.max(0) as usize, (-exponent).max(0) as usize);
    Rational::from_parts(IBig::ONE << up, UBig::ONE << down)
}

fn trimmed(x: Rational) -> Rational {
    let scale = two_to_the(WORKING_BITS - magnitude(&x));
    Rational::from((x * &scale).round()) / scale
}

/// The nearest decimal with [`DIGITS`] significant digits.
fn rounded(x: Rational) -> Rational {
    let ten = Rational::from(10);
    // Since log 2 is a little over 0.30102, this is at most a few steps from the scale that is wanted.
    let guess = DIGITS as i64 - magnitude(&x) as i64 * 30_102 / 100_000 + 6;
    let raised = ten.pow(guess.unsigned_abs() as _);
    let mut scale = if guess < 0 { Rational::ONE / raised } else { raised };
    let bound = UBig::from(10u8).pow(DIGITS);
    while (&x * &scale).trunc().unsigned_abs() >= bound {
        scale /= &ten;
    }
    Rational::from((x * &scale).round()) / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_exponentials_and_logarithms_agree_with_floats() {
        type Both = (fn(&Rational, Span) -> Result<Rational>, fn(f64) -> f64);
        let functions: [Both; 3] = [(square_root, f64::sqrt), (exponential, f64::exp), (logarithm, f64::ln)];
        let near_one = [1.0, 1.0 + 1e-15, 1.0 - 1e-9, 0.6666, 0.6667, 1.3333, 1.3334];
        for x in (-40..=40).map(|step| 1.17f64.powi(step)).chain(near_one).chain([1e-300, 700.0]).flat_map(|x| [x, -x])
        {
            for (exact, float) in functions {
                match exact(&Rational::try_from(x).unwrap(), Span::NOWHERE) {
                    Ok(found) => assert!((found.to_f64().value() - float(x)).abs() <= 1e-13 * float(x).abs(), "{x}"),
                    Err(_) => assert!(float(x).is_nan(), "{x}"),
                }
            }
        }
    }
}
