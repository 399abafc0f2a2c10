//! Calls that judge given strategies by what their players can know.

use ludex_check::{Analysis, Argument, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{IndexedTree, Needed, Odds, bayesian_flaw, nash_flaw, regrets, subgame_flaw};
use ludex_game::formula::{Behaviour, Conduct, Oracle, Program, Strategy};
use ludex_game::information::Tree;
use ludex_game::{Limits, Player, Rational, Result};
use ludex_ir::Value;
use ludex_logic::ModelChecker;

use super::{strategy, subgame, subgame_with_payoffs};
use crate::logic::strategy_value;

pub fn given(request: &Request) -> &[Strategy] {
    let mut arguments = request.arguments.iter();
    let strategies = arguments.find_map(|own| if let Argument::Strategies(list) = own { Some(list) } else { None });
    strategies.expect("its signature says so")
}

/// The others' strategies, and for the player one that is never followed, which completes the profile.
pub fn with_stand_in(strategies: &[Strategy], player: Player) -> Vec<Strategy> {
    let idle = Strategy { name: String::new(), player, conduct: Conduct::Written(Program::fail()) };
    strategies.iter().filter(|own| own.player != player).cloned().chain([idle]).collect()
}

/// The odds under a strategy for each player, or for each but the one who is `free`.
fn odds(
    checker: &ModelChecker,
    tree: &Tree,
    strategies: &[Strategy],
    free: Option<Player>,
    needed: Needed,
    limits: &Limits,
) -> Result<Odds> {
    let strategies = free.map_or_else(|| strategies.to_vec(), |player| with_stand_in(strategies, player));
    let followers = ludex_logic::bind_profile(checker, &strategies)?;
    let follower = |player| followers.get(player).filter(|_| Some(player) != free).map(|own| own as &dyn Behaviour);
    Odds::following(&*checker.game(), tree, &Vec::from_iter((0..tree.players().len()).map(follower)), needed, limits)
}

fn unproved(request: &Request) -> Diagnostic {
    Diagnostic::warning(
        "the best response of an absent-minded player comes from a local search, and is not proved best",
    )
    .at(request.span)
}

pub fn best_response(
    request: &Request,
    (position, oracle): Place,
    warn: &dyn Fn(Diagnostic),
    limits: &Limits,
) -> Result<Value> {
    let (checker, player) = (ModelChecker::behind(oracle), crate::analyses::first_value(request).int() as Player);
    let tree = subgame_with_payoffs(checker, position, limits)?;
    let odds = odds(checker, &tree, given(request), Some(player), Needed::OnPath, limits)?;
    let reply = ludex_equilibria::best_response(&tree, &odds, player, limits)?;
    if !reply.proved {
        warn(unproved(request));
    }
    Ok(strategy_value(strategy(&IndexedTree::new(tree), &reply.profile.into(), player, "response")))
}

pub fn exploitability(
    request: &Request,
    (position, oracle): Place,
    warn: &dyn Fn(Diagnostic),
    limits: &Limits,
) -> Result<Value> {
    let checker = ModelChecker::behind(oracle);
    let tree = subgame_with_payoffs(checker, position, limits)?;
    let (gains, proved) =
        regrets(&tree, &odds(checker, &tree, given(request), None, Needed::AfterDeviation, limits)?, limits)?;
    if !proved {
        warn(unproved(request));
    }
    Ok((gains.iter().fold(Rational::ZERO, |total, gain| total + gain) / Rational::from(gains.len())).into())
}

pub fn expected(request: &Request, (position, oracle): Place, limits: &Limits) -> Result<Value> {
    let checker = ModelChecker::behind(oracle);
    let tree = subgame_with_payoffs(checker, position, limits)?;
    Ok(odds(checker, &tree, given(request), None, Needed::OnPath, limits)?
        .expected(&tree)
        .into_iter()
        .map(Value::from)
        .collect())
}

/// Why the profile fails `is_nash`, `is_subgame_perfect` or `is_perfect_bayesian`, if it does.
pub fn flaw(request: &Request, (position, oracle): Place, limits: &Limits) -> Result<Option<String>> {
    let (checker, game) = (ModelChecker::behind(oracle), &*oracle.game());
    let tree = &subgame_with_payoffs(checker, position, limits)?;
    let odds = |needed| odds(checker, tree, given(request), None, needed, limits);
    let flaw = match (request.analysis, request.arguments.last()) {
        (Analysis::IsNash, _) => nash_flaw(tree, &odds(Needed::AfterDeviation)?, limits)?,
        (Analysis::IsPerfectBayesian, Some(Argument::Deferred(belief))) => {
            let weigh = |node| {
                let weight = tree.mover(node).map(|_| belief.at((tree.state(node), oracle))).transpose()?;
                Some(weight.map_or(Rational::ZERO, |weight| weight.rational()))
                    .filter(|weight| *weight >= Rational::ZERO)
                    .ok_or_else(|| {
                        let play = tree.play_to(node).write(game, position);
                        Diagnostic::error(format!("the belief is negative after `{play}`")).at(request.span).into()
                    })
            };
            let weights = tree.nodes().map(weigh).collect::<Result<Vec<_>>>()?;
            bayesian_flaw(game, tree, &odds(Needed::Everywhere)?, &weights, limits)?
        }
        _ => subgame_flaw(tree, &odds(Needed::Everywhere)?, limits)?,
    };
    Ok(flaw.map(|flaw| flaw.explain(game, tree)))
}

/// The minimal sets of outcomes that the player can force by a uniform strategy, sorted.
pub fn powers(checker: &ModelChecker, player: Player, position: &[u64], limits: &Limits) -> Result<Vec<Vec<String>>> {
    let tree = subgame(&*checker.game(), position, limits)?;
    let mut numbers = std::collections::BTreeMap::new();
    let number = |end| {
        let fresh = numbers.len();
        Ok(*numbers.entry(ludex_equivalence::outcome_name(checker, tree.state(end))?).or_insert(fresh))
    };
    let powers = ludex_equilibria::powers(&tree, player, number, limits)?;
    let named = powers
        .iter()
        .map(|power| numbers.iter().filter(|(_, own)| power.contains(own)).map(|(name, _)| name.clone()).collect());
    let mut named: Vec<Vec<_>> = named.collect();
    named.sort();
    Ok(named)
}
