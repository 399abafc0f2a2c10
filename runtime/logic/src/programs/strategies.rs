//! Strategies as solvers take them, whether they were found or written as programs.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Behaviour, Strategy};
use ludex_game::{Move, Player, Rational, Result};

use super::steps::strategy_offers;
use crate::ModelChecker;

/// A strategy with the checker that runs it.
#[derive(Clone, Copy)]
pub struct BoundStrategy<'a> {
    pub checker: &'a ModelChecker,
    pub strategy: &'a Strategy,
}

impl Behaviour for BoundStrategy<'_> {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        strategy_offers(self.checker, self.strategy, position, offers)
    }
}

/// The strategies in player order. There must be one for each player.
pub fn bind_profile<'a>(checker: &'a ModelChecker, strategies: &'a [Strategy]) -> Result<Vec<BoundStrategy<'a>>> {
    crate::require_judged_ends(checker, "a profile")?;
    let bound = |(player, name): (Player, &String)| {
        let mut own = strategies.iter().filter(|strategy| strategy.player == player);
        match (own.next(), own.next()) {
            (Some(strategy), None) => Ok(BoundStrategy { checker, strategy }),
            (None, _) => Err(format!("the profile has no strategy for {name}")),
            (Some(first), Some(second)) => {
                Err(format!("the profile has two strategies for {name}: `{}` and `{}`", first.name, second.name))
            }
        }
    };
    let profile = checker.rules().info().players.iter().enumerate().map(bound).collect::<Result<_, _>>();
    Ok(profile.map_err(Diagnostic::error)?)
}
