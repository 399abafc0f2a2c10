//! The built-ins that judge given strategies.
//!
//! Under perfect information they work on positions, which may merge and cycle. Otherwise they work on the tree of
//! plays, where a strategy can use only what its player knows.

use ludex_check::built_ins::parameters::{P, PROFILE, Takes, takes};
use ludex_check::built_ins::{FRACTION, PAYOFFS, TRUTH};
use ludex_check::types::STRATEGY;
use ludex_equilibria::{
    BranchProbabilities, Coverage, IndexedTree, Violation, bayesian_violation, has_absent_minded_player,
    nash_violation, regrets, subgame_violation,
};
use ludex_game::formula::{Behaviour, Conduct, Oracle, Program, Strategy};
use ludex_game::information::Tree;
use ludex_game::{Limits, Player, Rational, Result};
use ludex_ir::Value;
use ludex_logic::{ModelChecker, bind_profile};

use super::{Analysis, Call, Family, Here, numbers, opaque};
use crate::equilibria::{require_payoffs, strategy, subgame, subgame_with_payoffs};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Strategy profiles",
    analyses: &[
        Analysis::new("expected", &[PROFILE], PAYOFFS, expected, "The expected payoffs of a profile.").of_any_game(),
        Analysis::new("mean", &[takes("e", Takes::Quantity), PROFILE], FRACTION, mean,
            "The expected value of `e` at the end of play. Of a truth value, the probability.").of_any_game(),
        Analysis::new("best_response", &[P, PROFILE], |_| STRATEGY, best_response,
            "The best reply of `p` to the others' strategies.").of_any_game(),
        Analysis::new("exploitability", &[PROFILE], FRACTION, exploitability,
            "What a player gains on average by a best response.").of_any_game(),
        Analysis::new("is_nash", &[PROFILE], TRUTH, is_nash, "Whether the profile is a Nash equilibrium.")
            .of_any_game(),
        Analysis::new("is_subgame_perfect", &[PROFILE], TRUTH, is_subgame_perfect,
            "Whether the profile is an equilibrium of every subgame.").of_any_game(),
        Analysis::new("is_perfect_bayesian", &[PROFILE, takes("belief", Takes::Quantity).or(0)], TRUTH,
            is_perfect_bayesian, "Whether the profile and beliefs are a perfect Bayesian equilibrium.").of_any_game(),
    ],
    results: &[],
};

const UNPROVED: &str = "the best response of an absent-minded player comes from a local search, and is not proved best";

/// The others' strategies, and for the player one that is never followed, which completes the profile.
fn with_stand_in(strategies: &[Strategy], player: Player) -> Vec<Strategy> {
    let idle = Strategy { name: String::new(), player, conduct: Conduct::Written(Program::fail()) };
    strategies.iter().filter(|own| own.player != player).cloned().chain([idle]).collect()
}

/// The probability of each branch under a strategy for each player, or for each but the one who is `free`.
fn branch_probabilities(
    checker: &ModelChecker,
    tree: &Tree,
    strategies: &[Strategy],
    free: Option<Player>,
    coverage: Coverage,
    limits: &Limits,
) -> Result<BranchProbabilities> {
    let strategies = free.map_or_else(|| strategies.to_vec(), |player| with_stand_in(strategies, player));
    let followers = bind_profile(checker, &strategies)?;
    let follower = |player| followers.get(player).filter(|_| Some(player) != free).map(|own| own as &dyn Behaviour);
    BranchProbabilities::following(
        &*checker.game(),
        tree,
        &Vec::from_iter((0..tree.players().len()).map(follower)),
        coverage,
        limits,
    )
}

/// The tree of plays, and the probability of each branch under the profile that is the call's first argument.
fn tree_and_probabilities(call: &Call, here: &Here, coverage: Coverage) -> Result<(Tree, BranchProbabilities)> {
    let tree = subgame_with_payoffs(here.checker, here.position, call.limits)?;
    branch_probabilities(here.checker, &tree, call.strategies(0), None, coverage, call.limits)
        .map(|probabilities| (tree, probabilities))
}

fn expected(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    if here.has_perfect_information() {
        return Ok(numbers(&ludex_strategies::expected_payoffs(
            checker,
            &bind_profile(checker, call.strategies(0))?,
            position,
        )?));
    }
    let (tree, probabilities) = tree_and_probabilities(call, &here, Coverage::OnPath)?;
    Ok(numbers(&probabilities.expected(&tree)))
}

fn mean(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    let at_end = |end: &[u64]| {
        let value = call.deferred(0).at((end, checker)).map_err(|error| error.in_state(end, None))?;
        Ok(value.rational())
    };
    if here.has_perfect_information() {
        let profile = bind_profile(checker, call.strategies(1))?;
        return Ok(ludex_strategies::mean_at_end(checker, &profile, position, &at_end)?.into());
    }
    let tree = subgame(&*here.game, position, call.limits)?;
    let probabilities = branch_probabilities(checker, &tree, call.strategies(1), None, Coverage::OnPath, call.limits)?;
    let add = |sum, (end, chance): (usize, Rational)| {
        call.limits.check().and_then(|()| Ok(sum + chance * at_end(tree.state(end))?))
    };
    Ok(probabilities.ends(&tree, vec![(0, Rational::ONE)]).try_fold(Rational::ZERO, add)?.into())
}

fn best_response(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    let player = call.player(0);
    if here.has_perfect_information() {
        require_payoffs(checker)?;
        let strategies = with_stand_in(call.strategies(1), player);
        return ludex_strategies::best_response(checker, &bind_profile(checker, &strategies)?, player, position)
            .map(opaque);
    }
    let tree = subgame_with_payoffs(checker, position, call.limits)?;
    let probabilities =
        branch_probabilities(checker, &tree, call.strategies(1), Some(player), Coverage::OnPath, call.limits)?;
    let response = ludex_equilibria::best_response(&tree, &probabilities, player, call.limits)?;
    if !response.proved {
        call.warn(UNPROVED);
    }
    Ok(opaque(strategy(&IndexedTree::new(tree), &response.profile.into(), player, "response")))
}

fn exploitability(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    if here.has_perfect_information() {
        let profile = bind_profile(checker, call.strategies(0))?;
        require_payoffs(checker)?;
        return Ok(ludex_strategies::exploitability(checker, &profile, position)?.into());
    }
    let (tree, probabilities) = tree_and_probabilities(call, &here, Coverage::AfterDeviation)?;
    let (gains, proved) = regrets(&tree, &probabilities, call.limits)?;
    if !proved {
        call.warn(UNPROVED);
    }
    Ok((gains.iter().fold(Rational::ZERO, |total, gain| total + gain) / Rational::from(gains.len())).into())
}

/// A deviation that was found is real. That none was found is no proof if a player is absent-minded.
fn verdict_on_tree(call: &Call, here: &Here, tree: &Tree, violation: Option<Violation>) -> Result<Value> {
    if violation.is_none() && has_absent_minded_player(tree) {
        call.warn(UNPROVED);
    }
    call.verdict(violation, |violation| Ok(violation.explain(&*here.game, tree)))
}

fn is_nash(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    if here.has_perfect_information() {
        let profile = bind_profile(checker, call.strategies(0))?;
        let deviation = ludex_strategies::nash_deviation(checker, &profile, position)?;
        return call.verdict(deviation, |deviation| deviation.describe(&*here.game, position, call.limits));
    }
    let (tree, probabilities) = tree_and_probabilities(call, &here, Coverage::AfterDeviation)?;
    verdict_on_tree(call, &here, &tree, nash_violation(&tree, &probabilities, call.limits)?)
}

fn is_subgame_perfect(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    if here.has_perfect_information() {
        let profile = bind_profile(checker, call.strategies(0))?;
        let deviation = ludex_strategies::subgame_deviation(checker, &profile, position)?;
        return call.verdict(deviation, |deviation| deviation.describe(&*here.game, position, call.limits));
    }
    let (tree, probabilities) = tree_and_probabilities(call, &here, Coverage::Everywhere)?;
    verdict_on_tree(call, &here, &tree, subgame_violation(&tree, &probabilities, call.limits)?)
}

fn is_perfect_bayesian(call: &Call) -> Result<Value> {
    let here @ Here { checker, position, .. } = call.playable()?;
    let game = &*here.game;
    let tree = &subgame_with_payoffs(checker, position, call.limits)?;
    let weigh = |node| {
        let weight = call.deferred(1).at((tree.state(node), checker))?.rational();
        if weight < Rational::ZERO {
            let play = tree.play_to(node).write(game, position);
            return Err(call.error(format!("the belief is negative after `{play}`")).into());
        }
        Ok(weight)
    };
    let probabilities =
        branch_probabilities(checker, tree, call.strategies(0), None, Coverage::Everywhere, call.limits)?;
    verdict_on_tree(call, &here, tree, bayesian_violation(game, tree, &probabilities, weigh, call.limits)?)
}
