//! The logit quantal response at one precision, on the branch that starts from uniform play.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Rational, Result};

use super::accuracy::{Judge, rounded_payoffs};
use super::logit::LogitPath;
use super::methods::NashProblem;
use super::{Concept, Ending, Equilibria, Equilibrium};
use crate::branches::BranchProbabilities;
use crate::rounding::{decimal_distribution, exactly, power_of_ten};
use crate::scalar::{Scalar, ratio};

const DECIMALS: isize = 12;

/// The greatest precision times the range of the payoffs. Beyond it, floats cannot hold the equations well enough.
const MAX_PRECISION: f64 = 1e6;

/// The most moves in all, since each step of the path solves a linear system of that size.
const MAX_ACTIONS: usize = 4096;

/// The error is here the most by which a probability differs from its logit response.
pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let Concept::Logit(precision) = options.concept else { unreachable!("the table runs this only for a precision") };
    let range = problem.payoff_range();
    let scaled = f64::of(&(exactly(precision) * &range));
    if scaled > MAX_PRECISION {
        let message = format!("the precision times the range of the payoffs is more than the limit of {MAX_PRECISION}");
        return Err(Diagnostic::limit(message).note("so precise a response is close to a Nash equilibrium").into());
    }
    if tree.actions().len() > MAX_ACTIONS {
        let message =
            format!("the game has {} moves in all, and the limit for `logit` is {MAX_ACTIONS}", tree.actions().len());
        return Err(Diagnostic::limit(message).into());
    }
    let (profile, error) = if scaled == 0.0 || tree.actions().is_empty() {
        (
            tree.sets().iter().flat_map(|set| vec![ratio(1, set.actions.len()); set.actions.len()]).collect(),
            Rational::ZERO,
        )
    } else {
        let (profile, error) = LogitPath::principal(tree, limits).response_at(scaled)?.map_err(|reached| {
            let reached = precision * reached / scaled;
            Diagnostic::limit(format!("the branch of logit responses was lost at the precision {reached:.4}"))
        })?;
        let profile: Vec<_> = profile.into_iter().map(exactly).collect();
        let rounded = tree.sets().iter().flat_map(|set| decimal_distribution(&profile[set.actions.clone()], DECIMALS));
        (Vec::from_iter(rounded), exactly(error) + power_of_ten(-DECIMALS))
    };
    let mut payoffs = BranchProbabilities::of(tree, &profile).expected(tree);
    if !error.is_zero() {
        payoffs = rounded_payoffs(&payoffs, &range, DECIMALS - 1);
    }
    found.list.push(Equilibrium { error, ..Equilibrium::exact(profile, payoffs) });
    Ok(Ending::Exhausted)
}
