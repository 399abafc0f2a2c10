//! Expected payoffs. Whole Markov chains are solved by `ludex-markov`.

use crate::Rational;

/// Adds `factor` times `terms` to `sum`, place by place.
pub fn add_scaled(sum: &mut [Rational], factor: &Rational, terms: &[Rational]) {
    for (sum, term) in sum.iter_mut().zip(terms).filter(|(_, term)| !term.is_zero()) {
        if factor.is_one() { *sum += term } else { *sum += factor * term }
    }
}
