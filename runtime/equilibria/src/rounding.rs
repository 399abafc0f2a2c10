//! Rounds numbers to decimals or simple fractions, and probabilities so that they add up to exactly 1.

use std::cmp::Reverse;

use ludex_game::Rational;

use crate::scalar::{Scalar, argmax, sum};

pub fn power_of_ten(exponent: isize) -> Rational {
    Rational::from(10).pow(exponent)
}

/// The nearest multiple of the unit.
pub fn rounded_to(number: &Rational, unit: &Rational) -> Rational {
    Rational::from((number / unit).round()) * unit
}

/// The value of a float, or 0 if it is not finite.
pub fn exactly(number: f64) -> Rational {
    Rational::try_from(number).unwrap_or_default()
}

/// The estimate, rounded to the fewest significant digits that keep it between the bounds.
pub fn shortest_decimal(estimate: f64, least: f64, most: f64) -> f64 {
    let rounded = (0..17).filter_map(|digits| format!("{estimate:.digits$e}").parse().ok());
    std::iter::once(0.0).chain(rounded).find(|short| (least..=most).contains(short)).unwrap_or(estimate)
}

/// Probabilities near the given ones that are as simple as the tolerance allows.
pub fn simplest_distribution(probabilities: &[f64], tolerance: f64) -> Vec<Rational> {
    let simplest = |&near: &f64| match near > tolerance {
        true => Rational::simplest_in(exactly(near - tolerance), exactly(near + tolerance)),
        false => Rational::ZERO,
    };
    let mut simple: Vec<_> = probabilities.iter().map(simplest).collect();
    // The largest makes up the sum if it can, and otherwise all are scaled.
    let largest = argmax(&simple);
    let total = sum(&simple);
    let adjusted = &simple[largest] + Rational::ONE - &total;
    if adjusted.falls_short(0.0) {
        simple.iter_mut().for_each(|probability| *probability /= &total);
    } else {
        simple[largest] = adjusted;
    }
    simple
}

/// Probabilities in proportion to the weights, each off by less than one in its last decimal. All are rounded down, and
/// then those with the largest remainders up.
pub fn decimal_distribution(weights: &[Rational], decimals: isize) -> Vec<Rational> {
    let parts = power_of_ten(decimals);
    let scale = &parts / sum(weights);
    let scaled: Vec<_> = weights.iter().map(|weight| weight * &scale).collect();
    let mut rounded: Vec<Rational> = scaled.iter().map(|share| share.floor().into()).collect();
    let mut missing = &parts - sum(&rounded);
    let mut order = Vec::from_iter(0..weights.len());
    order.sort_by_cached_key(|&place| Reverse(scaled[place].fract()));
    for place in order {
        if !missing.is_zero() {
            rounded[place] += Rational::ONE;
            missing -= Rational::ONE;
        }
    }
    rounded.into_iter().map(|share| share / &parts).collect()
}
