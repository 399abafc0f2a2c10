//! The solver for a game whose `win` rules are path formulas, where the others would see no winner at all.

use std::sync::Arc;

use ludex_game::Result;
use ludex_logic::ModelChecker;
use ludex_solve::payoffs_of;
use ludex_strategies::PathSolution;

use super::{Finding, Method, Problem};

/// Whether some `win` rule judges whole plays.
pub(crate) fn has_path_wins(checker: &ModelChecker) -> bool {
    !checker.vocabulary().path_wins.is_empty()
}

pub(super) fn solve(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { position, path_wins: Some(checker), .. } = *problem else { return Ok(None) };
    let solution = PathSolution::of(checker, position)?;
    let (value, best) = (payoffs_of(solution.winners, checker.players().len()), solution.best_moves(position)?);
    Ok(Some(Finding { best, paths: Some(Arc::new(solution)), ..Finding::exact(Method::PathWins, value) }))
}
