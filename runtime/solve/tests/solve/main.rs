//! The solvers against brute force and published numbers.

mod counting;
mod cycles;
mod games;
mod induction;
mod large;
mod stopping;

use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Random, Result};
use ludex_solve::{Answer, Extent, Options, SolvedGraph, Ties, alpha_beta, layers};
use ludex_test_games::{GameSpec, TestGame};

const TIES: [Ties; 3] = [Ties::Pessimistic, Ties::Optimistic, Ties::First];

fn on_threads(threads: usize) -> Limits {
    let limits = Limits::default();
    limits.set_threads(threads);
    limits
}

fn random_game(spec: GameSpec, seed: u64) -> TestGame {
    TestGame::random(&mut Random::stream(seed, 0), spec)
}

/// The answer of the most specialised method that takes the game, so that each gets its share of the tests.
fn solve(game: &dyn Game, from: &[u64], options: Options, limits: &Limits) -> Result<Answer> {
    let wants_all = options.extent == Extent::AllPositions;
    let is_certain = !game.info().chance && !game.info().simultaneous;
    if is_certain
        && !wants_all
        && let Some(answer) = alpha_beta(game, from, options, limits)?
    {
        return Ok(answer);
    }
    if layers::has_short_values(game, options.ties)
        && let Some(answer) = layers::solve_graded(game, from, options.ties, None, limits)?
    {
        return Ok(answer);
    }
    let graph = Graph::explore(game, from, limits)?;
    SolvedGraph::new(game, graph, options.ties, limits)?.answer(game)
}

fn answer(game: &dyn Game, ties: Ties, extent: Extent) -> Answer {
    crate::solve(game, game.start(), Options { ties, extent }, &on_threads(2)).unwrap()
}

fn written(answer: &Answer) -> Vec<String> {
    answer.value.iter().map(ToString::to_string).collect()
}
