//! Lends the solvers to the model checker, for the program `best`. It breaks ties as `solve()` does by default.

use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Result, Scoring};
use ludex_logic::BestMoveSolver;
use ludex_solve::{Solution, Ties};

use super::{Problem, long_run, referee};

pub(crate) struct BestMoves;

impl BestMoveSolver for BestMoves {
    fn best_moves(&self, game: &dyn Game, position: &[u64], limits: &Limits) -> Result<Vec<Move>> {
        Ok(Problem::new(game, position, limits).solve_in_turns()?.best)
    }

    fn best_edges(&self, game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<bool>> {
        if let Some(referee) = game.referee() {
            return referee::best_edges(referee, graph);
        }
        if game.info().scoring == Scoring::Earnings {
            return long_run::best_edges(game, graph, limits);
        }
        let solution = Solution::of(game, graph, Ties::default(), limits)?;
        Ok(graph.successors().pairs().map(|(from, to)| solution.is_best(graph, from, to)).collect())
    }
}
