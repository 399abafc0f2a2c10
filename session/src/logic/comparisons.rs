//! `powers`, and the calls that compare two games.

use std::sync::Arc;

use ludex_check::{Analysis, Argument, Instance, Place, Request};
use ludex_equivalence::{Power, bisimulation_difference, counterparts, power_difference, trace_difference};
use ludex_game::formula::Oracle;
use ludex_game::{Error, Information, Limits, Player, Result};
use ludex_ir::Value;
use ludex_logic::ModelChecker;

use super::Reasons;
use crate::Engine;
use crate::stage::Stage;

pub fn list_powers(player: Player, (position, oracle): Place, limits: &Limits) -> Result<Value> {
    let outcomes = |power: Power| power.into_iter().map(|outcome| Value::Text(outcome.into())).collect::<Value>();
    Ok(powers(ModelChecker::behind(oracle), player, position, limits)?.into_iter().map(outcomes).collect())
}

fn powers(checker: &ModelChecker, player: Player, position: &[u64], limits: &Limits) -> Result<Vec<Power>> {
    if checker.game().info().information != Information::Perfect {
        return crate::equilibria::profiles::powers(checker, player, position, limits);
    }
    ludex_equivalence::powers(checker, player, position)
}

pub fn compare(request: &Request, engine: Engine, reasons: &Reasons, limits: &Limits) -> Result<Value> {
    let [Argument::Game(first), Argument::Game(second)] = &request.arguments[..] else {
        unreachable!("its signature says so")
    };
    let open = |instance: &Arc<Instance>| match Stage::new(instance.clone(), engine, limits) {
        Ok(stage) => Ok(stage.checker),
        Err(failure) => Err(Error::from(failure.cause().clone())),
    };
    let names: [&str; 2] =
        if first.name == second.name { ["the first", "the second"] } else { [&first.name, &second.name] };
    let (first, second) = ((&open(first)?, names[0]), (&open(second)?, names[1]));
    let difference = match request.analysis {
        Analysis::Bisimilar => bisimulation_difference(first, second),
        Analysis::TraceEquivalent => trace_difference(first, second),
        _ => difference_in_powers(first, second, limits),
    };
    // A fault's state belongs to one of these games, and must not be looked for in the game in use.
    let difference = difference.map_err(|error| Error::from(error.into_diagnostic()))?;
    reasons.verdict(difference.map(|reason| || Ok(reason)))
}

fn difference_in_powers(
    first: (&ModelChecker, &str),
    second: (&ModelChecker, &str),
    limits: &Limits,
) -> Result<Option<String>> {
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
