//! Lists the equilibria that trying every support finds.

use ludex_game::{Rational, Result};

use super::accuracy::{Judge, default_error};
use super::methods::NashProblem;
use super::{Ending, Equilibria, NashOptions};
use crate::supports::{Candidate, PolynomialGame, Proof, for_each_equilibrium};

/// Pure equilibria are left to the method before, which does not run if only one is wanted.
pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { options, limits, .. } = problem;
    let Some((game, numbers)) = PolynomialGame::of_tree(problem.form(), problem.wanted_symmetry()?, limits)? else {
        return Ok(Ending::TooLarge);
    };
    let mut is_missed = false;
    let proof = for_each_equilibrium(&game, limits, &mut |Candidate { profile, is_exact }| {
        if options.one || !is_pure(&profile) {
            let profile = numbers.iter().map(|&number| profile[number].clone()).collect();
            is_missed |= !list_candidate(problem, Candidate { profile, is_exact }, options, found)?;
        }
        Ok(())
    })?;
    Ok(ending(proof, is_missed))
}

pub fn is_pure(profile: &[Rational]) -> bool {
    profile.iter().all(|probability| probability.is_zero() || probability.is_one())
}

/// Returns false if the candidate is an equilibrium, but its error is more than is accepted.
pub fn list_candidate(
    judge: &dyn Judge,
    candidate: Candidate,
    options: NashOptions,
    found: &mut Equilibria,
) -> Result<bool> {
    let measured = judge.measure(candidate.profile)?;
    let range = judge.payoff_range();
    // No agent gains by deviating, but a player may by changing the moves of several.
    let rounding = if candidate.is_exact { Rational::ZERO } else { default_error(&range) };
    Ok(measured.error > rounding || found.list_if_accurate(&range, measured, options))
}

pub fn ending(proof: Proof, is_missed: bool) -> Ending {
    match proof {
        Proof::Unfinished => Ending::TooLarge,
        _ if is_missed => Ending::Missed,
        Proof::Degenerate => Ending::Degenerate,
        Proof::Complete => Ending::Exhausted,
    }
}
