//! Joins the model checker to the solvers and to the calls that need it.

use std::sync::Arc;

use ludex_game::formula::Vocabulary;
use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Result};
use ludex_logic::{Checker, Solver};
use ludex_solve::{Options, Solution, Ties};

pub fn checker(game: Arc<dyn Game>, vocabulary: Vocabulary, limits: Limits) -> Checker {
    Checker::new(game, vocabulary, limits, Arc::new(BackwardInduction))
}

/// The program `best` breaks ties as `solve()` does by default.
struct BackwardInduction;

impl Solver for BackwardInduction {
    fn best_moves(&self, game: &dyn Game, position: &[u64], limits: &Limits) -> Result<Vec<Move>> {
        Ok(ludex_solve::solve(game, position, Options::default(), limits)?.best)
    }

    fn best_edges(&self, game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<bool>> {
        let solution = Solution::of(game, graph, Ties::default(), limits)?;
        let edges = graph.positions().flat_map(|from| graph.successors().of(from).iter().map(move |to| (from, *to)));
        Ok(edges.map(|(from, to)| solution.is_best(graph, from, to)).collect())
    }
}
