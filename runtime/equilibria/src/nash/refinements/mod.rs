//! The kinds of equilibrium that ask more than Nash does, or something else.

pub mod commitment;
pub mod perfect;
mod replies;
pub mod stable;
pub mod trembling;

use ludex_game::Rational;
use ludex_game::information::Tree;

use super::spaces::Infinitesimal;
use crate::pure_strategies::PureStrategy;
use crate::scalar::indicator;

/// Writes a player's mixture of reduced strategies into a profile. Where it never leads, the first move is made.
fn write_mixture(tree: &Tree, strategies: &[PureStrategy], mixture: &[Infinitesimal], profile: &mut [Rational]) {
    let mut weights = vec![Vec::new(); profile.len()];
    for (strategy, weight) in strategies.iter().zip(mixture) {
        strategy
            .iter()
            .for_each(|&(set, branch)| weights[tree.sets()[set].actions.start + branch].push(weight.clone()));
    }
    let own = tree.sets().iter().filter(|set| !weights[set.actions.start].is_empty());
    for actions in own.map(|set| set.actions.clone()) {
        let totals: Vec<Infinitesimal> = weights[actions.clone()].iter().map(|own| own.iter().cloned().sum()).collect();
        let shares = match totals.iter().all(|total| total.size.is_zero()) {
            true => (0..totals.len()).map(|branch| indicator(branch == 0)).collect(),
            false => Infinitesimal::shares(&totals),
        };
        profile[actions].clone_from_slice(&shares);
    }
}
