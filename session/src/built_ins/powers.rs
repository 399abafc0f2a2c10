//! The built-ins about what players can force, and those that compare two games.

use std::sync::Arc;

use ludex_check::Instance;
use ludex_check::built_ins::TRUTH;
use ludex_check::built_ins::parameters::{F, G, H, P};
use ludex_check::types::{STRATEGY, list_of};
use ludex_equivalence::{Power, bisimulation_difference, counterparts, power_difference, trace_difference};
use ludex_game::formula::Oracle;
use ludex_game::{Error, Information, Limits, Player, Result};
use ludex_ir::{Type, Value};
use ludex_logic::ModelChecker;

use super::{Analysis, Call, Family, Here, opaque};
use crate::equilibria::subgame;
use crate::stage::Stage;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Powers and equivalences",
    analyses: &[
        Analysis::new("synthesise", &[P, F], |_| STRATEGY.optional(), synthesise,
            "A strategy for `p` that ensures `f`, or `none`."),
        Analysis::new("powers", &[P], |_| list_of(list_of(Type::Opaque("outcome"))), list_powers,
            "The minimal sets of outcomes that `p` can force."),
        Analysis::new("bisimilar", &[G, H], TRUTH, |call| compare(call, bisimulation_difference),
            "Whether two games match step by step."),
        Analysis::new("trace_equivalent", &[G, H], TRUTH, |call| compare(call, trace_difference),
            "Whether two games have the same complete plays."),
        Analysis::new("power_equivalent", &[G, H], TRUTH,
            |call| compare(call, |first, second| difference_in_powers(first, second, call.limits)),
            "Whether the players have the same powers in two games."),
    ],
    results: &[],
};

/// A game, with what a reason calls it.
type Named<'a> = (&'a ModelChecker, &'a str);

fn synthesise(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    Ok(ludex_strategies::synthesise(checker, call.player(0), call.formula(1), position)?.map_or(Value::None, opaque))
}

fn list_powers(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.playable()?;
    let outcomes = |power: Power| power.into_iter().map(|outcome| Value::Text(outcome.into())).collect::<Value>();
    Ok(powers(checker, call.player(0), position, call.limits)?.into_iter().map(outcomes).collect())
}

fn powers(checker: &ModelChecker, player: Player, position: &[u64], limits: &Limits) -> Result<Vec<Power>> {
    if checker.game().info().information != Information::Perfect {
        return uniform_powers(checker, player, position, limits);
    }
    ludex_equivalence::powers(checker, player, position)
}

/// The minimal sets of outcomes that the player can force by a uniform strategy, sorted.
fn uniform_powers(checker: &ModelChecker, player: Player, position: &[u64], limits: &Limits) -> Result<Vec<Power>> {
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

fn compare(call: &Call, differ: impl FnOnce(Named, Named) -> Result<Option<String>>) -> Result<Value> {
    let [first, second] = [0, 1].map(|index| call.game(index));
    let open = |instance: &Arc<Instance>| match Stage::new(instance.clone(), call.analyses.engine, call.limits) {
        Ok(stage) => Ok(stage.checker),
        Err(failure) => Err(Error::from(failure.cause().clone())),
    };
    let names: [&str; 2] =
        if first.name == second.name { ["the first", "the second"] } else { [&first.name, &second.name] };
    let difference = differ((&open(first)?, names[0]), (&open(second)?, names[1]));
    // A fault's state belongs to one of these games, and must not be looked for in the game in use.
    let difference = difference.map_err(|error| Error::from(error.into_diagnostic()))?;
    call.verdict(difference, Ok)
}

fn difference_in_powers(first: Named, second: Named, limits: &Limits) -> Result<Option<String>> {
    let games = [first.0.game(), second.0.game()];
    let [players, others] = games.each_ref().map(|game| &game.info().players);
    if players.len() != others.len() {
        return Ok(Some(format!("{} and {} have different numbers of players", first.1, second.1)));
    }
    for (player, counterpart) in counterparts(&*games[0], &*games[1]).into_iter().enumerate() {
        let (own, other) = (
            powers(first.0, player, games[0].start(), limits)?,
            powers(second.0, counterpart, games[1].start(), limits)?,
        );
        if let Some(difference) = power_difference(&players[player], (&own, first.1), (&other, second.1)) {
            return Ok(Some(difference));
        }
    }
    Ok(None)
}
