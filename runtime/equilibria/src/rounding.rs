//! Rounds probabilities in floats to fractions that add up to exactly 1.

use ludex_game::Rational;

use crate::scalar::{Scalar, argmax, sum};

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
    let largest = argmax(&probabilities);
    let total = sum(&probabilities);
    let adjusted = &probabilities[largest] + Rational::ONE - &total;
    if adjusted.falls_short(0.0) {
        probabilities.iter_mut().for_each(|probability| *probability /= &total);
    } else {
        probabilities[largest] = adjusted;
    }
    probabilities
}
