//! One equilibrium of three or more players, whose probabilities may be irrational.
//!
//! The logit path, or in a large game regret minimisation, comes near an equilibrium, and Newton's method polishes the
//! result. If simple fractions nearby are an equilibrium too, the answer is exact.

use std::time::Duration;

use ludex_game::information::Tree;
use ludex_game::{Limits, Random, Rational, Result};

use super::accuracy::{Judge, MOST_DECIMALS, accepted_error};
use super::logit::LogitPath;
use super::methods::NashProblem;
use super::polishing::EquilibriumConditions;
use super::{Ending, Equilibria, Equilibrium};
use crate::regret::RegretMinimiser;
use crate::rounding::{decimal_distribution, exactly, simplest_distribution};
use crate::scalar::{Scalar, distance};
use crate::symmetry::PlayerSymmetry;

/// Beyond this many actions, or this many nodes times players, regret minimisation is tried before any path.
const MAX_SMALL_ACTIONS: usize = 250;
const MAX_SMALL_SIZE: usize = 1 << 24;

/// Beyond this many actions, the linear systems of path following and polishing are too large.
const MAX_NEWTON_ACTIONS: usize = 1000;

/// How many paths are followed in a small game, and in a large one.
const SMALL_PATHS: u64 = 16;
const LARGE_PATHS: u64 = 2;

/// How long regret minimisation runs, in visits to nodes; and its most iterations, if polishing can take over.
const REGRET_BUDGET: u64 = 1 << 29;
const ITERATIONS_BEFORE_POLISHING: u64 = 5000;

/// A regret below this share of a player's range of payoffs is as near to 0 as floats can tell.
const CONVERGED: f64 = 1e-13;

/// Polishing that moves a probability further than this may have left for an equilibrium that is not the path's own.
const NEAR_PATH: f64 = 0.01;

/// Finishing takes about as long as measuring a profile of two decimals so many times.
const MEASURES_TO_FINISH: u32 = 10;

/// How many decimals of a profile are kept beyond those of its regret.
const SPARE_DECIMALS: f64 = 6.0;

/// Profiles this close are taken to be one.
const SAME_PROFILE: f64 = 1e-9;

/// The best that the search has found so far.
struct NumericalSearch<'a> {
    tree: &'a Tree,
    limits: &'a Limits,
    /// Present if the players must play alike.
    symmetry: Option<&'a PlayerSymmetry>,
    conditions: EquilibriumConditions<'a>,
    profile: Vec<f64>,
    /// What a player gains by deviating from `profile`, as a share of their range of payoffs.
    regret: f64,
    exact: Option<Equilibrium>,
}

pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, finishing, .. } = problem;
    let uniform = tree.sets().iter().flat_map(|set| set.actions.clone().map(|_| 1.0 / set.actions.len() as f64));
    let mut search = NumericalSearch {
        tree,
        limits,
        symmetry: problem.wanted_symmetry()?,
        conditions: EquilibriumConditions::new(problem.form(), limits)?,
        profile: uniform.collect(),
        regret: f64::INFINITY,
        exact: None,
    };
    let range = problem.payoff_range();
    let enough = match options.gap {
        Some(_) if !range.is_zero() => f64::of(&(accepted_error(&range, options) / &range)).max(CONVERGED),
        _ => CONVERGED,
    };
    let late = match search.run(problem, enough) {
        Ok(is_late) => is_late.then_some(Ending::OutOfTime),
        Err(error) => Some(Ending::if_out_of_time(error, limits, finishing)?),
    };
    search.limits = finishing;
    Ok(match found.list_if_accurate(&range, search.finish()?, options) {
        true => Ending::at_one(options.one),
        false => late.unwrap_or(Ending::Missed),
    })
}

impl NumericalSearch<'_> {
    /// Searches until the regret is `enough`, or all ways have been tried. Returns whether it stopped for lack of time.
    fn run(&mut self, problem: &NashProblem, enough: f64) -> Result<bool> {
        let &NashProblem { tree, options, limits, finishing, .. } = problem;
        let actions = tree.actions().len();
        let size = tree.nodes().len().saturating_mul(tree.players().len());
        let is_small = actions <= MAX_SMALL_ACTIONS && size <= MAX_SMALL_SIZE;
        if !is_small {
            let most_iterations = if actions <= MAX_NEWTON_ACTIONS { ITERATIONS_BEFORE_POLISHING } else { u64::MAX };
            // A user who sets both a gap and a time limit has said how long to try.
            let is_timed = options.gap.is_some() && limits.time_left().is_some();
            let iterations = most_iterations.min(if is_timed { u64::MAX } else { REGRET_BUDGET / size as u64 });
            let reserve = self.time_to_finish(problem)?;
            let is_late = || finishing.time_left().is_some_and(|left| left < reserve);
            let mut minimiser = RegretMinimiser::new(problem.form());
            // Rounding adds a little to the error.
            let gap = 0.95 * options.gap.unwrap_or(0.0);
            let learnt = minimiser.learn_until(|regret| regret <= gap || is_late(), iterations, limits);
            let profile = minimiser.average_profile();
            self.consider(&profile);
            learnt?;
            if is_late() {
                return Ok(true);
            }
            if self.regret > enough && actions <= MAX_NEWTON_ACTIONS {
                self.consider(&self.conditions.polish(&profile)?);
            }
        }
        let paths = if is_small { SMALL_PATHS } else { LARGE_PATHS };
        for attempt in (0..paths).filter(|_| actions <= MAX_NEWTON_ACTIONS) {
            if self.regret > enough {
                self.follow(attempt)?;
            }
        }
        Ok(false)
    }

    /// The time to keep for measuring, rounding and showing a profile, judged by how long measuring one takes.
    fn time_to_finish(&self, problem: &NashProblem) -> Result<Duration> {
        if !problem.options.keeps_partial || self.limits.time_left().is_none() {
            return Ok(Duration::ZERO);
        }
        let start = self.limits.now();
        Equilibrium::measured(self.tree, self.in_decimals(2), self.limits)?;
        Ok(MEASURES_TO_FINISH * self.limits.now().saturating_sub(start))
    }

    fn in_decimals(&self, decimals: isize) -> Vec<Rational> {
        let round = |near: &[f64]| decimal_distribution(&Vec::from_iter(near.iter().copied().map(exactly)), decimals);
        set_by_set(self.tree, &self.profile, round)
    }

    fn consider(&mut self, profile: &[f64]) -> f64 {
        let profile = &self.symmetry.map_or_else(|| profile.to_vec(), |symmetry| symmetry.copied(profile));
        let regret = self.conditions.regret(profile);
        if regret <= self.regret.max(CONVERGED) {
            self.profile = profile.to_vec();
            self.regret = regret;
        }
        regret
    }

    /// Follows a path, and polishes its points until they have settled on an equilibrium.
    ///
    /// The first path starts from uniform play, so it keeps the game's symmetries. Those can also make it branch, and
    /// it may be lost there. Later paths start from random priors, from which a path almost surely never branches.
    fn follow(&mut self, attempt: u64) -> Result<()> {
        let &Self { tree, limits, .. } = &*self;
        let mut path = match attempt {
            0 => LogitPath::principal(tree, limits),
            _ => LogitPath::from_random_prior(tree, &mut Random::stream(attempt, 0), limits),
        };
        let mut previous = None;
        while let Some(point) = path.next_milestone()? {
            self.consider(&point);
            let polished = self.conditions.polish(&point)?;
            if self.consider(&polished) <= CONVERGED && distance(&point, &polished) <= NEAR_PATH {
                self.exact = self.in_fractions()?;
                let has_settled = previous.is_some_and(|last: Vec<f64>| distance(&last, &polished) <= SAME_PROFILE);
                if self.exact.is_some() || has_settled {
                    break;
                }
            }
            previous = Some(polished);
        }
        Ok(())
    }

    /// An exact equilibrium in simple fractions near the best profile, if there is one.
    fn in_fractions(&self) -> Result<Option<Equilibrium>> {
        let &Self { tree, limits, .. } = self;
        for tolerance in [1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12] {
            let simple = set_by_set(tree, &self.profile, |near| simplest_distribution(near, tolerance));
            let simple = self.symmetry.map_or(simple.clone(), |symmetry| symmetry.copied(&simple));
            // Floats rule out most candidates far sooner than fractions would.
            if self.conditions.regret(&Vec::from_iter(simple.iter().map(f64::of))) <= CONVERGED {
                let measured = Equilibrium::measured(tree, simple, limits)?;
                if measured.error.is_zero() {
                    return Ok(Some(measured));
                }
            }
        }
        Ok(None)
    }

    fn finish(mut self) -> Result<Equilibrium> {
        if let Some(exact) = self.exact.take().map_or_else(|| self.in_fractions(), |exact| Ok(Some(exact)))? {
            return Ok(exact);
        }
        // Digits far beyond the regret would only make measuring slow.
        let decimals = (SPARE_DECIMALS - self.regret.log10()).clamp(SPARE_DECIMALS, MOST_DECIMALS as f64);
        Equilibrium::measured(self.tree, self.in_decimals(decimals as isize), self.limits)
    }
}

fn set_by_set(tree: &Tree, profile: &[f64], round: impl Fn(&[f64]) -> Vec<Rational>) -> Vec<Rational> {
    tree.sets().iter().flat_map(|set| round(&profile[set.actions.clone()])).collect()
}
