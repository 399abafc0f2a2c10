//! How close to an equilibrium a listed profile must be, and how many of its digits are shown.

use std::ops::Range;

use ludex_game::{Rational, Result};

use super::methods::NashProblem;
use super::{Equilibrium, NashOptions};
use crate::branches::BranchProbabilities;
use crate::checks::greatest_regret_in_subgames;
use crate::rounding::{decimal_distribution, exactly, power_of_ten, rounded_to};
use crate::scalar::Scalar;

/// The decimals that are taken from a float.
pub const MOST_DECIMALS: isize = 15;

/// The fewest decimals of a profile within the default error, and of one that is further off.
const FEWEST_IF_CLOSE: isize = 6;
const FEWEST_IF_FAR: isize = 2;

/// A game in which profiles can be measured exactly.
pub trait Judge {
    /// The parts of a profile that each add up to 1.
    fn choices(&self) -> Vec<Range<usize>>;

    /// The greatest payoff of any player at any end, less the least.
    fn payoff_range(&self) -> Rational;

    /// The profile with its payoffs and its error.
    fn measure(&self, profile: Vec<Rational>) -> Result<Equilibrium>;
}

impl Judge for NashProblem<'_> {
    fn choices(&self) -> Vec<Range<usize>> {
        self.tree.sets().iter().map(|set| set.actions.clone()).collect()
    }

    fn payoff_range(&self) -> Rational {
        let payoffs = self.tree.outcomes().iter().flatten();
        payoffs.clone().max().zip(payoffs.min()).map_or(Rational::ZERO, |(most, least)| most - least)
    }

    /// The error covers the subgames too, if they are asked about.
    fn measure(&self, profile: Vec<Rational>) -> Result<Equilibrium> {
        let mut measured = Equilibrium::measured(self.tree, profile, self.finishing)?;
        if self.options.subgame_perfect {
            let probabilities = BranchProbabilities::of(self.tree, &measured.profile);
            measured.error =
                measured.error.max(greatest_regret_in_subgames(self.tree, &probabilities, self.finishing)?);
        }
        Ok(measured)
    }
}

pub fn default_error(range: &Rational) -> Rational {
    range * power_of_ten(-9)
}

pub fn accepted_error(range: &Rational, options: NashOptions) -> Rational {
    // The largest float stands for an infinite gap.
    options.gap.map_or_else(|| default_error(range), |gap| exactly(gap.clamp(0.0, f64::MAX)))
}

/// Rounds an approximate equilibrium to about the fewest decimals that keep its error small enough, and measures the
/// error of the result. A digit that the error does not depend on is one that the search could not determine.
pub fn round_to_right_digits(judge: &dyn Judge, equilibrium: &mut Equilibrium, options: NashOptions) -> Result<()> {
    if equilibrium.error.is_zero() {
        return Ok(());
    }
    let range = judge.payoff_range();
    let accepted = accepted_error(&range, options);
    let close = default_error(&range).min(accepted.clone());
    let is_close = equilibrium.error <= close;
    let mut decimals = if is_close { FEWEST_IF_CLOSE } else { FEWEST_IF_FAR };
    let twice = &equilibrium.error * Rational::from(2);
    let allowed = [close, accepted].into_iter().find(|bound| equilibrium.error <= *bound).unwrap_or(twice);
    while decimals <= 3 * MOST_DECIMALS {
        let choices = judge.choices().into_iter();
        let rounded = judge
            .measure(choices.flat_map(|own| decimal_distribution(&equilibrium.profile[own], decimals)).collect())?;
        if rounded.error.is_zero() {
            *equilibrium = rounded;
            break;
        }
        if rounded.error <= allowed {
            // Far from an equilibrium, the payoffs are those of the profile as shown, to a digit beyond its error.
            let payoffs = match is_close {
                true => rounded_payoffs(&equilibrium.payoffs, &range, decimals),
                false => rounded_payoffs(&rounded.payoffs, &rounded.error, 2),
            };
            *equilibrium = Equilibrium { payoffs, ..rounded };
            break;
        }
        // Each further decimal divides the error by about 10.
        decimals += (f64::of(&(rounded.error / &allowed)).log10() as isize).clamp(1, MOST_DECIMALS);
    }
    Ok(())
}

/// The payoffs to as many digits as probabilities with so many decimals determine.
pub fn rounded_payoffs(payoffs: &[Rational], range: &Rational, decimals: isize) -> Vec<Rational> {
    let unit = power_of_ten(order_of_magnitude(range) - decimals);
    payoffs.iter().map(|payoff| rounded_to(payoff, &unit)).collect()
}

/// The exponent of the least power of ten that is at least the given positive number.
fn order_of_magnitude(number: &Rational) -> isize {
    let digits = |part: String| part.len() as isize;
    let estimate = digits(number.numerator().to_string()) - digits(number.denominator().to_string());
    estimate + isize::from(power_of_ten(estimate) < *number)
}
