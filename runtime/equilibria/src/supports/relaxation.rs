//! An exact test that no equilibrium has a given support, for supports on which floats cannot tell.
//!
//! That happens when the conditions have a singular root at the edge, where some probability is 0. The test treats each
//! product of probabilities as an unknown of its own, as a correlated equilibrium does, which makes the conditions
//! linear. If they then force a product to be 0, the support has no equilibrium (Sherali and Adams).

use std::collections::BTreeMap;

use ludex_game::{Limits, Rational, Result};

use super::conditions::SupportConditions;
use super::game::{degrees, monomials, times};
use crate::linear::Cone;

/// The most unknowns in a linear program.
const MAX_PRODUCTS: usize = 300;

pub fn is_empty(conditions: &SupportConditions, limits: &Limits) -> Result<bool> {
    let &SupportConditions { game, support, ref advantages, .. } = conditions;
    let least = degrees(advantages.iter().flat_map(|own| &own.terms).map(|(monomial, _)| *monomial), &game.owners);
    // Products of higher degrees make a stronger test.
    for extra in 0..2 {
        let wanted: Vec<_> = least.iter().map(|&degree| degree + extra * usize::from(degree > 0)).collect();
        let Some(products) = monomials(support, &wanted, MAX_PRODUCTS) else { break };
        let places: BTreeMap<_, _> = products.iter().zip(0..).collect();
        let mut cone = Cone::default();
        for advantage in advantages {
            let own = degrees(advantage.terms.iter().map(|(monomial, _)| *monomial), &game.owners);
            let missing: Vec<_> = wanted.iter().zip(own).map(|(wanted, own)| wanted - own).collect();
            for factor in monomials(support, &missing, MAX_PRODUCTS).into_iter().flatten() {
                let terms = advantage.terms.iter();
                let row =
                    terms.map(|(monomial, size)| (places[&times(monomial, &factor)], Rational::from(size.clone())));
                cone.require(row.collect(), advantage.is_equation);
            }
        }
        if !cone.has_positive_point(0..products.len(), limits)? {
            return Ok(true);
        }
    }
    Ok(false)
}
