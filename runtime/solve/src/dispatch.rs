//! Solves a position by search if that suits its game, and otherwise on its graph.

use ludex_game::graph::Graph;
use ludex_game::{Game, Information, Limits, Result};

use crate::{Answer, Options, SolvedGraph, alpha_beta, needs_one_mover, solve_by_estimates};

pub fn solve(game: &dyn Game, from: &[u64], options: Options, limits: &Limits) -> Result<Answer> {
    let info = game.info();
    if info.information != Information::Perfect {
        return Err(needs_one_mover());
    }
    if !info.chance
        && !info.simultaneous
        && let Some(answer) = alpha_beta(game, from, options, limits)?
    {
        return Ok(answer);
    }
    let graph = Graph::explore(game, from, limits)?;
    match solve_by_estimates(game, &graph, limits)? {
        Some(answer) => Ok(answer),
        None => SolvedGraph::new(game, graph, options.ties, limits)?.answer(game),
    }
}
