//! Joins the model checker to the solvers.

pub(crate) mod preferred;

mod reasons;

use std::sync::Arc;

use ludex_game::formula::{Strategy, Vocabulary};

use ludex_game::{Game, Limits, Result};
use ludex_logic::ModelChecker;

pub(crate) use reasons::Reasons;

use crate::solving::BestMoves;
use crate::stage::Stage;

pub fn checker(game: Arc<dyn Game>, vocabulary: Vocabulary, limits: Limits) -> ModelChecker {
    ModelChecker::new(game, vocabulary, limits, Arc::new(BestMoves))
}

/// The strategy as source, for the plays from the current positions.
pub fn write_strategy(strategy: &Strategy, stage: &Stage) -> Result<String> {
    if let Some(program) = crate::equilibria::programs::write(&stage.checker, strategy, &stage.limits)? {
        return Ok(program);
    }
    let positions: Vec<_> = stage.current.iter().map(|current| &current.position[..]).collect();
    ludex_strategies::write_strategy(&stage.checker, strategy, &positions)
}
