//! The built-ins about what players can force, and those that compare two games.

use std::sync::Arc;

use ludex_check::Instance;
use ludex_check::built_ins::TRUTH;
use ludex_check::built_ins::parameters::{F, G, H, P, Takes, takes};
use ludex_check::code::value_of;
use ludex_check::types::{STRATEGY, list_of};
use ludex_equivalence::{
    Compared, Outcomes, Power, bisimulation_difference, counterparts, power_difference, trace_difference,
};

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Information, Limits, PlayerSet, Result};
use ludex_ir::{Expr, Type, Value};
use ludex_query::opened;

use super::{Analysis, Call, Family, Here};
use crate::constructions::pointed_model;
use crate::equilibria::subgame;
use crate::in_use::GameInUse;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Powers and equivalences",
    analyses: &[
        Analysis::new("synthesise", &[P, F], |_| STRATEGY.optional(), super::synthesis::synthesise,
            "A strategy for `p` that ensures `f`, which may be a path formula, or `none`."),
        Analysis::new("powers", &[takes("p", Takes::Group)], |_| list_of(list_of(Type::Opaque("outcome"))), list_powers,
            "The minimal sets of outcomes that `p`, a player or a list of players, can force.").of_any_game(),
        Analysis::new("bisimilar", &[G, H], TRUTH, |call| compare(call, bisimulation_difference),
            "Whether two games match step by step.").linted(|games| warn_of_unshared(games, IGNORED)),
        Analysis::new("trace_equivalent", &[G, H], TRUTH, |call| compare(call, trace_difference),
            "Whether two games have the same complete plays.").linted(|games| warn_of_unshared(games, IGNORED)),
        Analysis::new("power_equivalent", &[G, H], TRUTH,
            |call| compare(call, |sides| difference_in_powers(sides, call.limits)),
            "Whether the players have the same powers in two games.").linted(|games| warn_of_unshared(games, KEPT)),
    ],
    results: &[],
};

/// What a comparison does with a proposition that only one side has.
const IGNORED: &str = "a proposition that only one side has is not compared";
const KEPT: &str = "an outcome at which such a proposition holds matches no outcome of the other game";

fn list_powers(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.playable()?;
    let outcomes = |power: Power| power.into_iter().map(|outcome| Value::Text(outcome.into())).collect::<Value>();
    Ok(powers(&Outcomes::of(checker), call.value(0).players(), position, call.limits)?
        .into_iter()
        .map(outcomes)
        .collect())
}

fn powers(outcomes: &Outcomes, coalition: PlayerSet, position: &[u64], limits: &Limits) -> Result<Vec<Power>> {
    if outcomes.checker.rules().info().information != Information::Perfect {
        return uniform_powers(outcomes, coalition, position, limits);
    }
    ludex_equivalence::powers(outcomes, coalition, position)
}

/// The minimal sets of outcomes that the members can force by uniform strategies, sorted.
fn uniform_powers(outcomes: &Outcomes, coalition: PlayerSet, position: &[u64], limits: &Limits) -> Result<Vec<Power>> {
    let tree = subgame(outcomes.checker.rules(), position, limits)?;
    let mut numbers = std::collections::BTreeMap::new();
    let number = |end| {
        let fresh = numbers.len();
        Ok(*numbers.entry(outcomes.name(tree.state(end))?).or_insert(fresh))
    };
    let powers = ludex_equilibria::powers(&tree, coalition, number, limits)?;
    let named = powers
        .iter()
        .map(|power| numbers.iter().filter(|(_, own)| power.contains(own)).map(|(name, _)| name.clone()).collect());
    let mut named: Vec<Vec<_>> = named.collect();
    named.sort();
    Ok(named)
}

fn warn_of_unshared(games: &[Expr], treatment: &str) -> Option<Diagnostic> {
    let instance = |index: usize| opened::<Instance>(value_of(&games[index])?);
    Some(Diagnostic::warning(instance(0)?.unshared_propositions(&*instance(1)?, true)?).note(treatment))
}

/// `differ` gives the reason why the two games differ, if they do.
fn compare(call: &Call, differ: impl FnOnce([Compared; 2]) -> Result<Option<String>>) -> Result<Value> {
    let [first, second] = [0, 1].map(|index| call.game(index));

    // No equivalence reads the past of a repeated game.
    let forgetful = |instance: &Arc<Instance>| instance.remembering(0).unwrap_or_else(|| instance.clone());
    let open = |instance: &Arc<Instance>| match GameInUse::new(forgetful(instance), &call.analyses.context) {
        Ok(in_use) => Ok(pointed_model(&in_use)),
        Err(failure) => Err(Error::from(failure.cause().clone())),
    };
    let models = [open(first)?, open(second)?];
    let names: [&str; 2] =
        if first.name == second.name { ["the first", "the second"] } else { [&first.name, &second.name] };
    let difference = differ([0, 1].map(|side| Compared { model: &models[side], name: names[side] }));
    // A fault's state belongs to one of these games, and must not be looked for in the game in use.
    let difference = difference.map_err(|error| Error::from(error.into_diagnostic()))?;
    call.verdict(difference, Ok)
}

fn difference_in_powers([first, second]: [Compared; 2], limits: &Limits) -> Result<Option<String>> {
    let players = &first.checker().rules().info().players;
    if players.len() != second.checker().players().len() {
        return Ok(Some(format!("{} and {} have different numbers of players", first.name, second.name)));
    }
    let counterparts = counterparts(first.checker().rules(), second.checker().rules());
    let first_outcomes = Outcomes::of(first.checker());
    let second_outcomes = Outcomes::with_players(second.checker(), players.iter().zip(counterparts.iter().copied()));
    for (player, counterpart) in counterparts.into_iter().enumerate() {
        let own = powers(&first_outcomes, PlayerSet::only(player), first.start()?, limits)?;
        let other = powers(&second_outcomes, PlayerSet::only(counterpart), second.start()?, limits)?;
        if let Some(difference) = power_difference(&players[player], (&own, first.name), (&other, second.name)) {
            return Ok(Some(difference));
        }
    }
    Ok(None)
}
