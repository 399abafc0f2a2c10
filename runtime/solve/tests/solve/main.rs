//! The solvers against brute force and published numbers.

mod counting;
mod cycles;
mod games;
mod induction;
mod large;
mod stopping;

use ludex_game::{Game, Limits};
use ludex_solve::{Answer, Extent, Options, Ties};

const TIES: [Ties; 3] = [Ties::Pessimistic, Ties::Optimistic, Ties::First];

fn on_threads(threads: usize) -> Limits {
    let limits = Limits::default();
    limits.set_threads(threads);
    limits
}

fn answer(game: &dyn Game, ties: Ties, extent: Extent) -> Answer {
    ludex_solve::solve(game, game.start(), Options { ties, extent }, &on_threads(2)).unwrap()
}

fn written(answer: &Answer) -> Vec<String> {
    answer.value.iter().map(ToString::to_string).collect()
}
