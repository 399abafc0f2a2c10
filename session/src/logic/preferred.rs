//! `solve` in a game with `prefers`, whose payoffs do not say what is best.

use ludex_game::formula::{Conduct, Oracle, ProgramKind, Strategy};
use ludex_game::{Information, Limits, Result, Turn};
use ludex_logic::ModelChecker;
use ludex_solve::Extent;

use crate::solving::Finding;

/// Whether some player goes by `prefers`. The update `reward` may have replaced all such orders.
pub fn has_preferences(checker: &ModelChecker) -> bool {
    checker.vocabulary().preferences.iter().any(|order| !order.classes.is_empty())
}

/// The moves of the program `best`, and what the ends pay when each player picks among those at random.
pub fn solve(checker: &ModelChecker, position: &[u64], extent: Extent, limits: &Limits) -> Result<Finding> {
    let game = checker.game();
    if game.info().information != Information::Perfect {
        crate::equilibria::require_payoffs(checker)?;
    }
    let strategy = |(player, name): (usize, &String)| Strategy {
        name: super::optimal::strategy_name(name),
        player,
        conduct: Conduct::Written(ProgramKind::Best.into()),
    };
    let (strategies, mut offers): (Vec<_>, _) =
        (game.info().players.iter().enumerate().map(strategy).collect(), vec![]);
    if let (Turn::Player(mover), true) = (game.turn(position)?, extent != Extent::Value) {
        checker.offers(&strategies[mover], position, &mut offers)?;
    }
    let count = || ludex_solve::count_positions(&*game, position, limits);
    let value =
        ludex_strategies::expected_payoffs(checker, &ludex_logic::bind_profile(checker, &strategies)?, position)?;
    Ok(Finding {
        value,
        is_exact: true,
        best: offers.into_iter().map(|(made, _)| made).collect(),
        method: "backward induction on preferences".to_owned(),
        positions: (extent == Extent::AllPositions).then(count).transpose()?,
        distance: None,
        exploitability: None,
        strategies: Some(strategies),
    })
}
