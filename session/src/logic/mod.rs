//! Joins the model checker to the solvers .

pub(crate) mod optimal;
pub(crate) mod preferred;

mod reasons;

use std::sync::Arc;

use ludex_game::formula::{Strategy, Vocabulary};
use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Result};

use ludex_logic::{BestMoveSolver, ModelChecker};
use ludex_solve::{Options, Solution, Ties};

pub(crate) use reasons::Reasons;

use crate::constructions::refereed;
use crate::stage::Stage;

pub fn checker(game: Arc<dyn Game>, vocabulary: Vocabulary, limits: Limits) -> ModelChecker {
    ModelChecker::new(game, vocabulary, limits, Arc::new(BackwardInduction))
}

/// The strategy as source, for the plays from the current positions.
pub fn write_strategy(strategy: &Strategy, stage: &Stage) -> Result<String> {
    if let Some(program) = crate::equilibria::programs::write(&stage.checker, strategy, &stage.limits)? {
        return Ok(program);
    }
    let positions: Vec<_> = stage.current.iter().map(|current| &current.position[..]).collect();
    ludex_strategies::write_strategy(&stage.checker, strategy, &positions)
}

/// The program `best` breaks ties as `solve()` does by default.
struct BackwardInduction;

impl BestMoveSolver for BackwardInduction {
    fn best_moves(&self, game: &dyn Game, position: &[u64], limits: &Limits) -> Result<Vec<Move>> {
        if let Some(referee) = game.referee() {
            return refereed::best_moves(game, referee, position);
        }
        Ok(ludex_solve::solve(game, position, Options::default(), limits)?.best)
    }

    fn best_edges(&self, game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<bool>> {
        if let Some(referee) = game.referee() {
            return refereed::best_edges(referee, graph);
        }
        let solution = Solution::of(game, graph, Ties::default(), limits)?;
        let edges = graph.positions().flat_map(|from| graph.successors().of(from).iter().map(move |to| (from, *to)));
        Ok(edges.map(|(from, to)| solution.is_best(graph, from, to)).collect())
    }
}
