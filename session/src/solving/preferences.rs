//! The solver for a game with `prefers`, whose payoffs do not say what is best.

use ludex_game::formula::{Conduct, Oracle, ProgramKind};
use ludex_game::{Result, Turn};
use ludex_logic::{ModelChecker, bind_profile};
use ludex_solve::Extent;
use ludex_strategies::expected_payoffs;

use super::{Finding, Method, Problem, name_strategies};

/// Whether some player goes by `prefers`. The update `reward` may have replaced all such orders.
pub(crate) fn has_preferences(checker: &ModelChecker) -> bool {
    checker.vocabulary().preferences.iter().any(|order| !order.classes.is_empty())
}

/// The moves of the program `best`, and what the ends pay when each player picks among those at random.
pub(super) fn solve(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { game, position, preferences: Some(checker), options, .. } = *problem else { return Ok(None) };
    if !problem.is_perfect() {
        crate::equilibria::require_payoffs(checker)?;
    }
    let strategies = name_strategies(game, |_| Conduct::Written(ProgramKind::Best.into()));
    let mut offers = Vec::new();
    if let Turn::Player(mover) = game.turn(position)?
        && options.extent != Extent::Value
    {
        checker.offers(&strategies[mover], position, &mut offers)?;
    }
    let value = expected_payoffs(checker, &bind_profile(checker, &strategies)?, position)?;
    Ok(Some(Finding {
        best: offers.into_iter().map(|(made, _)| made).collect(),
        strategies: Some(strategies),
        ..Finding::exact(Method::Preferences, value)
    }))
}
