//! Nash equilibria, by the method that suits the game.

mod extreme;
mod lemke;
mod logit;
mod pure;
mod subgame_perfect;

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::information::Tree;
use ludex_game::{Error, Game, Limits, Rational, Result};

use crate::branches::BranchProbabilities;
use crate::constant_sum::optimal_realisations;
use crate::normal_form::NormalForm;
use crate::regret::RegretMinimiser;
use crate::response::{best_response_from, regrets};
use crate::rounding::{decimal_distribution, simplest_distribution};
use crate::scalar::indicator;
use crate::sequence_form::SequenceForm;

/// The most actions for which the logit path is traced, and the most actions times nodes.
const MAX_TRACED_ACTIONS: usize = 250;
const MAX_TRACED_SIZE: usize = 1 << 21;

/// How long regret minimisation runs on larger games of three or more, in visits to nodes.
const LEARNING_BUDGET: u64 = 1 << 29;

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug, Default)]
pub struct NashOptions {
    pub pure: bool,
    pub one: bool,
    pub subgame_perfect: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Equilibrium {
    /// The probability of each of the tree's actions.
    pub profile: Vec<Rational>,
    pub payoffs: Vec<Rational>,
    /// The most that any player gains by deviating. It is 0 unless the equilibrium is only approximate.
    pub error: Rational,
    /// Where all extreme equilibria are listed, those with one number span a connected set. Numbers count from 0.
    pub component: Option<usize>,
}

/// Whether a list has all that was asked for, and why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    Complete,
    OneWanted,
    /// Of three or more players, the pure equilibria are listed if the game is small, with one that may be mixed.
    ManyPlayers,
    /// The game is too large to enumerate, so one equilibrium stands for all.
    TooLarge,
    TooMany,
}

#[derive(Clone, Debug)]
pub struct Equilibria {
    /// Sorted by their profiles.
    pub list: Vec<Equilibrium>,
    pub completeness: Completeness,
    /// Without perfect recall, players mix whole plans. A profile then gives a probability to each strategy of this
    /// form, player by player.
    pub over_plans: Option<NormalForm>,
}

pub fn nash(tree: &Tree, search: NashOptions, limits: &Limits) -> Result<Equilibria> {
    let players = tree.players().len();
    // The extreme equilibria of one player are pure.
    let search = NashOptions { pure: search.pure || players < 2, ..search };
    if search.subgame_perfect {
        return subgame_perfect::perfect_equilibria(tree, search, limits);
    }
    if search.pure {
        let mut found = pure::pure_equilibria(tree, if search.one { 1 } else { usize::MAX }, limits)?;
        if search.one && found.completeness == Completeness::TooMany {
            found.completeness = Completeness::OneWanted;
        }
        return Ok(found);
    }
    let Ok(form) = SequenceForm::new(tree) else {
        let plans = NormalForm::reduced(tree, limits)?;
        let numbers = |player| (0..plans.strategies(player).len()).map(|plan| plan.to_string()).collect();
        let table = plans.to_table(tree.players(), numbers);
        let found = nash(&Tree::new(&table, table.start(), limits)?, search, limits)?;
        return Ok(Equilibria { over_plans: Some(plans), ..found });
    };
    if players == 2 { of_two(&form, search.one, limits) } else { of_many(&form, search.one, limits) }
}

fn of_two(form: &SequenceForm, one: bool, limits: &Limits) -> Result<Equilibria> {
    let realised = |[first, second]: &extreme::RealisationPair| Equilibrium::realised(form, &[first, second], limits);
    if !one && let Some(pairs) = extreme::extreme_pairs(form, limits)? {
        let pairs = Vec::from_iter(pairs);
        let list = pairs.iter().zip(extreme::components(&pairs));
        let list = list.map(|(pair, component)| Ok(Equilibrium { component: Some(component), ..realised(pair)? }));
        return Ok(Equilibria::new(list.collect::<Result<_>>()?, Completeness::Complete));
    }
    let is_constant_sum = form.tree.constant_sum().is_some();
    let pair = if is_constant_sum { optimal_realisations(form, limits)? } else { lemke::one_pair(form, limits)? };
    Ok(Equilibria::new(vec![realised(&pair)?], if one { Completeness::OneWanted } else { Completeness::TooLarge }))
}

fn of_many(form: &SequenceForm, one: bool, limits: &Limits) -> Result<Equilibria> {
    let tree = form.tree;
    let mut list = Vec::new();
    // Where only one player has a choice, as in a subgame of perfect information, the pure equilibria span all.
    let is_decision = tree.sets().iter().all(|set| set.player == tree.sets()[0].player);
    if !one || is_decision {
        match pure::pure_equilibria(tree, if one { 1 } else { usize::MAX }, limits) {
            Ok(found) if is_decision => return Ok(found),
            Ok(found) => list = found.list,
            Err(error) if error.diagnostic().kind == Kind::Limit => limits.check()?,
            Err(error) => return Err(error),
        }
    }
    let (actions, nodes) = (tree.actions().len(), tree.nodes().len());
    let near = if actions <= MAX_TRACED_ACTIONS && actions * nodes <= MAX_TRACED_SIZE {
        logit::trace(tree, limits)?
    } else {
        RegretMinimiser::new(form).learn(0.0, LEARNING_BUDGET / (nodes * form.players.len()) as u64, limits)?.profile
    };
    let mixed = Equilibrium::near(tree, &near, limits)?;
    if !list.contains(&mixed) {
        list.push(mixed);
    }
    Ok(Equilibria::new(list, if one { Completeness::OneWanted } else { Completeness::ManyPlayers }))
}

impl Equilibria {
    /// Sorts the list, and numbers the components in that order.
    fn new(mut list: Vec<Equilibrium>, completeness: Completeness) -> Equilibria {
        list.sort_by(|first, second| first.profile.cmp(&second.profile));
        let mut numbers = rustc_hash::FxHashMap::default();
        for component in list.iter_mut().filter_map(|equilibrium| equilibrium.component.as_mut()) {
            let fresh = numbers.len();
            *component = *numbers.entry(*component).or_insert(fresh);
        }
        Equilibria { list, completeness, over_plans: None }
    }
}

impl Equilibrium {
    fn exact(profile: Vec<Rational>, payoffs: Vec<Rational>) -> Equilibrium {
        Equilibrium { profile, payoffs, error: Rational::ZERO, component: None }
    }

    /// Measures a profile against every player's best response.
    fn measured(tree: &Tree, profile: Vec<Rational>, limits: &Limits) -> Result<Equilibrium> {
        let odds = BranchProbabilities::of(tree, &profile);
        let error = regrets(tree, &odds, limits)?.0.into_iter().max().unwrap_or_default();
        Ok(Equilibrium { error, ..Equilibrium::exact(profile, odds.expected(tree)) })
    }

    pub(crate) fn verified(tree: &Tree, profile: Vec<Rational>, limits: &Limits) -> Result<Equilibrium> {
        Some(Equilibrium::measured(tree, profile, limits)?).filter(|found| found.error.is_zero()).ok_or_else(unverified)
    }

    /// The equilibrium with these realisations. Where a player's own moves never lead, they play a best reply.
    pub(crate) fn realised(form: &SequenceForm, realisations: &[&[Rational]], limits: &Limits) -> Result<Equilibrium> {
        let tree = form.tree;
        let mut profile = form.profile(realisations);
        for (player, (own, realisation)) in form.players.iter().zip(realisations).enumerate().rev() {
            let is_avoided = |set: usize| realisation[own.at[tree.sets()[set].first_node] as usize].is_zero();
            if tree.sets_of(player).any(is_avoided) {
                let (_, choices) = best_response_from(
                    tree,
                    &BranchProbabilities::of(tree, &profile),
                    player,
                    vec![(0, Rational::ONE)],
                    limits,
                )?;
                for (set, branch) in choices.into_iter().filter(|(set, _)| is_avoided(*set)) {
                    let probabilities = profile[tree.sets()[set].actions.clone()].iter_mut().enumerate();
                    probabilities.for_each(|(own, probability)| *probability = indicator(own == branch));
                }
            }
        }
        Equilibrium::verified(tree, profile, limits)
    }

    /// An exact equilibrium in simple fractions near the given profile, or else that profile in decimals.
    fn near(tree: &Tree, profile: &[f64], limits: &Limits) -> Result<Equilibrium> {
        let round = |distribution: &dyn Fn(&[f64]) -> Vec<Rational>| {
            let rounded = tree.sets().iter().flat_map(|set| distribution(&profile[set.actions.clone()]));
            Equilibrium::measured(tree, rounded.collect(), limits)
        };
        for tolerance in [1e-2, 1e-3, 1e-4, 1e-6, 1e-8] {
            let simple = round(&|near| simplest_distribution(near, tolerance))?;
            if simple.error.is_zero() {
                return Ok(simple);
            }
        }
        round(&decimal_distribution)
    }
}

/// The most equilibria that are listed, so that their probabilities fit in memory.
fn most_listed(tree: &Tree) -> usize {
    ((1 << 22) / tree.actions().len().max(1)).clamp(1, 100_000)
}

pub(crate) fn unverified() -> Error {
    Diagnostic::error("an equilibrium that was found failed its check").note("this is a fault in Ludex").into()
}
