//! How close to an equilibrium a listed profile must be, and how many of its digits are shown.

use ludex_game::information::Tree;
use ludex_game::{Limits, Rational, Result};

use super::{Equilibrium, NashOptions};
use crate::branches::BranchProbabilities;
use crate::checks::greatest_regret_in_subgames;
use crate::response::greatest_regret;
use crate::rounding::{decimal_distribution, exactly, power_of_ten, rounded_to};
use crate::scalar::Scalar;

/// The decimals that are taken from a float.
pub const MOST_DECIMALS: isize = 15;

/// The fewest decimals of a profile within the default error, and of one that is further off.
const FEWEST_IF_CLOSE: isize = 6;
const FEWEST_IF_FAR: isize = 2;

/// The greatest payoff of any player at any end, less the least.
pub fn payoff_range(tree: &Tree) -> Rational {
    let payoffs = tree.outcomes().iter().flatten();
    payoffs.clone().max().zip(payoffs.min()).map_or(Rational::ZERO, |(most, least)| most - least)
}

fn default_error(tree: &Tree) -> Rational {
    payoff_range(tree) * power_of_ten(-9)
}

pub fn accepted_error(tree: &Tree, options: NashOptions) -> Rational {
    // The largest float stands for an infinite gap.
    options.gap.map_or_else(|| default_error(tree), |gap| exactly(gap.clamp(0.0, f64::MAX)))
}

/// The most that a player gains by deviating, in the whole game or, if they are asked about, in a subgame.
pub fn error_of(tree: &Tree, profile: &[Rational], options: NashOptions, limits: &Limits) -> Result<Rational> {
    let probabilities = BranchProbabilities::of(tree, profile);
    let error = greatest_regret(tree, &probabilities, limits)?;
    match options.subgame_perfect {
        true => Ok(error.max(greatest_regret_in_subgames(tree, &probabilities, limits)?)),
        false => Ok(error),
    }
}

/// Rounds an approximate equilibrium to about the fewest decimals that keep its error small enough, and measures the
/// error of the result. A digit that the error does not depend on is one that the search could not determine.
pub fn round_to_right_digits(
    tree: &Tree,
    equilibrium: &mut Equilibrium,
    options: NashOptions,
    limits: &Limits,
) -> Result<()> {
    if equilibrium.error.is_zero() {
        return Ok(());
    }
    let accepted = accepted_error(tree, options);
    let close = default_error(tree).min(accepted.clone());
    let mut decimals = if equilibrium.error <= close { FEWEST_IF_CLOSE } else { FEWEST_IF_FAR };
    let twice = &equilibrium.error * Rational::from(2);
    let allowed = [close, accepted].into_iter().find(|bound| equilibrium.error <= *bound).unwrap_or(twice);
    while decimals <= 3 * MOST_DECIMALS {
        let rounded =
            tree.sets().iter().map(|set| decimal_distribution(&equilibrium.profile[set.actions.clone()], decimals));
        let profile: Vec<_> = rounded.flatten().collect();
        let error = error_of(tree, &profile, options, limits)?;
        if error.is_zero() {
            let payoffs = BranchProbabilities::of(tree, &profile).expected(tree);
            *equilibrium = Equilibrium::exact(profile, payoffs);
            return Ok(());
        }
        if error <= allowed {
            let unit = power_of_ten(order_of_magnitude(&payoff_range(tree)) - decimals);
            let payoffs = equilibrium.payoffs.iter().map(|payoff| rounded_to(payoff, &unit)).collect();
            *equilibrium = Equilibrium { profile, payoffs, error, component: None };
            return Ok(());
        }
        // Each further decimal divides the error by about 10.
        decimals += (f64::of(&(error / &allowed)).log10() as isize).clamp(1, MOST_DECIMALS);
    }
    Ok(())
}

/// The exponent of the least power of ten that is at least the given positive number.
fn order_of_magnitude(number: &Rational) -> isize {
    let digits = |part: String| part.len() as isize;
    let estimate = digits(number.numerator().to_string()) - digits(number.denominator().to_string());
    estimate + isize::from(power_of_ten(estimate) < *number)
}
