//! Calls that judge given strategies where no information is hidden, so that positions can merge and cycle.

use ludex_check::{Analysis, Place, Request};
use ludex_game::{Limits, Player, Result};
use ludex_ir::Value;
use ludex_logic::ModelChecker;

use super::{Reasons, strategy_value};
use crate::analyses::first_value;
use crate::equilibria::profiles::{given, with_stand_in};
use crate::equilibria::require_payoffs;

/// `expected`, `is_nash`, `is_subgame_perfect` or `exploitability`.
pub fn judge(request: &Request, (position, oracle): Place, reasons: &Reasons, limits: &Limits) -> Result<Value> {
    let checker = ModelChecker::behind(oracle);
    let profile = ludex_logic::bind_profile(checker, given(request))?;
    let deviation = match request.analysis {
        Analysis::IsNash => ludex_strategies::nash_deviation(checker, &profile, position)?,
        Analysis::IsSubgamePerfect => ludex_strategies::subgame_deviation(checker, &profile, position)?,
        Analysis::Exploitability => {
            require_payoffs(checker)?;
            return Ok(ludex_strategies::exploitability(checker, &profile, position)?.into());
        }
        _ => {
            return Ok(ludex_strategies::expected_payoffs(checker, &profile, position)?
                .into_iter()
                .map(Value::from)
                .collect());
        }
    };
    reasons.verdict(deviation.map(|deviation| move || deviation.describe(&*oracle.game(), position, limits)))
}

pub fn best_response(request: &Request, (position, oracle): Place) -> Result<Value> {
    let (checker, player) = (ModelChecker::behind(oracle), first_value(request).int() as Player);
    require_payoffs(checker)?;
    let strategies = with_stand_in(given(request), player);
    Ok(strategy_value(ludex_strategies::best_response(
        checker,
        &ludex_logic::bind_profile(checker, &strategies)?,
        player,
        position,
    )?))
}
