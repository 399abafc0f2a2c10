//! Logic games and operations on games, on random formulas and games, each against an independent method.

mod algebra;
mod equivalences;
mod errors;
mod knowledge;
mod laws;
mod models;
mod propositional;

use ludex_game::Random;

use crate::support::piped;

/// Runs the script of each seed, and names the seed and the script if one fails.
fn for_seeds(seeds: u64, script: impl Fn(&mut Random) -> String) {
    for seed in 0..seeds {
        run(seed, &script(&mut Random::stream(seed, 0)));
    }
}

fn run(seed: u64, script: &str) -> String {
    let run = piped("run - --timeout 60", script);
    assert_eq!(run.code, 0, "seed {seed}:\n{script}\n{}", run.errors);
    run.out
}

fn repeat(count: usize, mut line: impl FnMut() -> String) -> String {
    (0..count).map(|_| line() + "\n").collect()
}
