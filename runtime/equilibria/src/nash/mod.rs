//! Nash equilibria: what can be asked for, and what comes back.
//!
//! `methods` chooses how to search, and `record` says what follows from the methods that ran.

mod accuracy;
mod extreme;
mod isolated;
mod lemke;
mod logit;
mod methods;
mod numerical;
mod one_shot;
mod options;
mod polishing;
mod pure;
mod quantal;
mod record;
mod refinements;
mod spaces;
mod subgame_perfect;
mod two_players;

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Error, Limits, Rational, Result};
use rustc_hash::FxHashMap;

use crate::branches::BranchProbabilities;
use crate::normal_form::NormalForm;
use crate::response::{best_response_from, greatest_regret};
use crate::scalar::{Scalar, distance, indicator};
use crate::sequence_form::SequenceForm;
use methods::NashProblem;
pub use one_shot::OneShotGame;
pub use options::{Concept, NashOptions};
pub use record::{Ending, NashMethod, SearchRecord};

/// The share of the time that a search may take, if what it has found must still be checked and shown.
const SEARCH_SHARE: f64 = 0.85;

/// Two approximate equilibria are taken to be one if no probability differs by more than this.
const SAME_EQUILIBRIUM: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibrium {
    /// The probability of each of the tree's actions.
    pub profile: Vec<Rational>,
    pub payoffs: Vec<Rational>,
    /// The most that any player gains by deviating from `profile`. If it is not 0, the equilibrium is approximate, and
    /// its probabilities and payoffs are decimals.
    pub error: Rational,
    /// Where all extreme equilibria are listed, those with one number span a connected set. Numbers count from 0.
    pub component: Option<usize>,
    /// In a sequential equilibrium, for each information set, how likely its player finds each of its nodes.
    pub beliefs: Option<Vec<Vec<Rational>>>,
}

#[derive(Clone, Debug, Default)]
pub struct Equilibria {
    /// Sorted by their profiles.
    pub list: Vec<Equilibrium>,
    /// If the list is empty because a numerical search fell short, the best profile that it found.
    pub near_miss: Option<Equilibrium>,
    pub record: SearchRecord,
    /// Without perfect recall, players mix whole pure strategies. A profile then gives a probability to each strategy
    /// of this form, player by player.
    pub over_plans: Option<NormalForm>,
}

pub fn nash(tree: &Tree, options: NashOptions, limits: &Limits) -> Result<Equilibria> {
    options.check(tree.players().len())?;
    solve(&NashProblem::within(tree, options, &search_limits(options, limits), limits))
}

fn solve(problem: &NashProblem) -> Result<Equilibria> {
    let options = problem.options;
    let mut found = methods::search(problem)?;
    // Equilibria over plans come from a call of this function on the normal form, and are rounded already.
    if found.over_plans.is_none() && options.concept == Concept::Nash {
        for equilibrium in found.list.iter_mut().chain(&mut found.near_miss) {
            accuracy::round_to_right_digits(problem, equilibrium, options)?;
        }
    }
    found.finish(options);
    Ok(found)
}

/// The limits of the search itself, which run out before the given ones if a partial list is wanted.
fn search_limits(options: NashOptions, limits: &Limits) -> Limits {
    let Some(left) = limits.time_left().filter(|_| options.keeps_partial) else { return limits.clone() };
    let part = limits.for_part();
    part.set_timeout(left.mul_f64(SEARCH_SHARE));
    part
}

impl Equilibria {
    /// Sorts the list, drops repeats and what was not asked for, and numbers the components in order.
    fn finish(&mut self, options: NashOptions) {
        if !self.list.is_empty() {
            self.near_miss = None;
        }
        if options.one && self.list.len() > 1 {
            self.list.truncate(1);
            self.record = SearchRecord::default();
            self.record.add(NashMethod::Filter, Ending::OneWanted);
        }
        self.list.sort_by(|first, second| first.profile.cmp(&second.profile));
        self.list.dedup();
        let mut numbers = FxHashMap::default();
        for component in self.list.iter_mut().filter_map(|equilibrium| equilibrium.component.as_mut()) {
            let fresh = numbers.len();
            *component = *numbers.entry(*component).or_insert(fresh);
        }
    }

    /// Lists the profile if its error is small enough, and otherwise keeps it as a near miss. Returns which.
    fn list_if_accurate(&mut self, range: &Rational, candidate: Equilibrium, options: NashOptions) -> bool {
        let is_accurate = candidate.error.is_zero() || candidate.error <= accuracy::accepted_error(range, options);
        if is_accurate {
            let floats = |own: &Equilibrium| Vec::from_iter(own.profile.iter().map(f64::of));
            let is_same = |known: &Equilibrium| distance(&floats(known), &floats(&candidate)) < SAME_EQUILIBRIUM;
            if candidate.error.is_zero() || !self.list.iter().any(is_same) {
                self.list.push(candidate);
            }
        } else if self.near_miss.as_ref().is_none_or(|known| candidate.error < known.error) {
            self.near_miss = Some(candidate);
        }
        is_accurate
    }
}

impl Equilibrium {
    fn exact(profile: Vec<Rational>, payoffs: Vec<Rational>) -> Equilibrium {
        Equilibrium { profile, payoffs, error: Rational::ZERO, component: None, beliefs: None }
    }

    /// Measures a profile against every player's best response.
    fn measured(tree: &Tree, profile: Vec<Rational>, limits: &Limits) -> Result<Equilibrium> {
        let probabilities = BranchProbabilities::of(tree, &profile);
        let error = greatest_regret(tree, &probabilities, limits)?;
        Ok(Equilibrium { error, ..Equilibrium::exact(profile, probabilities.expected(tree)) })
    }

    pub(crate) fn verified(tree: &Tree, profile: Vec<Rational>, limits: &Limits) -> Result<Equilibrium> {
        Some(Equilibrium::measured(tree, profile, limits)?).filter(|found| found.error.is_zero()).ok_or_else(unverified)
    }

    /// The equilibrium with these realisations. Where a player's own moves never lead, they play a best response.
    pub(crate) fn realised(form: &SequenceForm, realisations: &[&[Rational]], limits: &Limits) -> Result<Equilibrium> {
        let tree = form.tree;
        let mut profile = form.profile(realisations);
        for (player, (own, realisation)) in form.players.iter().zip(realisations).enumerate().rev() {
            let is_avoided = |set: usize| realisation[own.at[tree.sets()[set].first_node] as usize].is_zero();
            if tree.sets_of(player).any(is_avoided) {
                let probabilities = BranchProbabilities::of(tree, &profile);
                let (_, choices) = best_response_from(tree, &probabilities, player, vec![(0, Rational::ONE)], limits)?;
                for (set, branch) in choices.into_iter().filter(|(set, _)| is_avoided(*set)) {
                    let probabilities = profile[tree.sets()[set].actions.clone()].iter_mut().enumerate();
                    probabilities.for_each(|(own, probability)| *probability = indicator(own == branch));
                }
            }
        }
        Equilibrium::verified(tree, profile, limits)
    }
}

/// The most equilibria that are listed, so that their probabilities fit in memory. Each has so many.
fn most_listed(probabilities: usize) -> usize {
    ((1 << 22) / probabilities.max(1)).clamp(1, 100_000)
}

pub(crate) fn unverified() -> Error {
    Diagnostic::error("an equilibrium that was found failed its check").note("this is a fault in Ludex").into()
}
