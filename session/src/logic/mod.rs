//! Joins the model checker to the solvers.

mod reasons;

use std::sync::Arc;

use ludex_game::formula::{Strategy, Vocabulary};

use ludex_game::{Game, Limits, Result};
use ludex_logic::ModelChecker;

pub(crate) use reasons::Reasons;

use crate::in_use::GameInUse;
use crate::solving::BestMoves;

pub fn checker(game: Arc<dyn Game>, vocabulary: Vocabulary, limits: Limits) -> ModelChecker {
    ModelChecker::new(game, vocabulary, limits, Arc::new(BestMoves))
}

/// The strategy as source, for the plays from the current positions.
pub fn write_strategy(strategy: &Strategy, in_use: &GameInUse) -> Result<String> {
    if let Some(program) = crate::equilibria::programs::write(&in_use.checker, strategy, &in_use.context.limits)? {
        return Ok(program);
    }
    let current = in_use.all_current()?;
    let positions: Vec<_> = current.iter().map(|current| &current.position[..]).collect();
    ludex_strategies::write_strategy(&in_use.checker, strategy, &positions)
}
