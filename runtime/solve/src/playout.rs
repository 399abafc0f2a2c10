//! Random plays on all cores.

use ludex_game::graph::Workers;
use ludex_game::{Game, Limits, Random, Result, Tally};

/// The plays that share one stream of random numbers.
const BLOCK: u64 = 256;
/// The blocks whose tallies are held at once.
const ROUND: u64 = 4096;

/// Sums over `count` random plays. A seed gives the same sums on any number of threads.
pub fn play_out(game: &dyn Game, from: &[u64], count: u64, seed: u64, limits: &Limits) -> Result<Tally> {
    let task = limits.begin("playing", "plays", Some(count));
    let workers = Workers::new(limits);
    let blocks = count.div_ceil(BLOCK);
    let players = game.info().players.len();
    let mut total = Tally::new(players);
    for first in (0..blocks).step_by(ROUND as usize) {
        let mut round: Vec<_> = (first..blocks.min(first + ROUND)).map(|block| (block, Tally::new(players))).collect();
        workers.each(true, &mut round, |(block, tally)| {
            limits.check()?;
            let plays = BLOCK.min(count - *block * BLOCK);
            // Neighbouring tallies share cache lines, so each thread counts in one of its own.
            let mut own = Tally::new(players);
            game.play_out(from, plays, &mut Random::stream(seed, *block), &mut own, limits)?;
            *tally = own;
            task.advance(plays);
            Ok(())
        })?;
        for (_, tally) in round {
            total.steps += tally.steps;
            total.cut_short += tally.cut_short;
            total.payoffs.iter_mut().zip(tally.payoffs).for_each(|(sum, payoff)| *sum += payoff);
        }
    }
    Ok(total)
}
