//! Counts plays over merged positions, without walking each one.

use dashu_int::UBig;
use ludex_game::graph::StateSet;
use ludex_game::{Game, Limits, Result};

/// How many positions are expanded in one call.
const BATCH: usize = 256;

/// The number of plays of exactly `steps` steps.
pub fn count_plays(game: &dyn Game, from: &[u64], steps: u64, limits: &Limits) -> Result<UBig> {
    let task = limits.begin("counting", "steps", Some(steps));
    let words = from.len();
    // The positions after so many steps, and how many plays lead to each.
    let (mut layer, mut plays) = (StateSet::new(words), vec![UBig::ONE]);
    layer.insert(from)?;
    let (mut summaries, mut successors) = (Vec::new(), Vec::new());
    for steps_left in (0..steps).rev() {
        let (mut next_layer, mut next_plays) = (StateSet::new(words), Vec::new());
        for (states, plays) in layer.states().chunks(BATCH * words).zip(plays.chunks(BATCH)) {
            limits.check()?;
            summaries.clear();
            if steps_left == 0 {
                // Where the last step leads does not matter.
                game.summaries(states, &mut summaries)?;
                next_plays.push(summaries.iter().zip(plays).map(|(summary, plays)| plays * summary.steps).sum());
                continue;
            }
            successors.clear();
            game.expand(states, &mut summaries, &mut successors)?;
            let sources = summaries.iter().zip(plays);
            let arrivals = sources.flat_map(|(summary, plays)| std::iter::repeat_n(plays, summary.steps as usize));
            for (successor, plays) in successors.chunks_exact(words).zip(arrivals) {
                match next_layer.insert(successor)? {
                    (_, true) => next_plays.push(plays.clone()),
                    (known, false) => next_plays[known as usize] += plays,
                }
            }
        }
        (layer, plays) = (next_layer, next_plays);
        task.advance(1);
        if layer.is_empty() {
            break;
        }
    }
    Ok(plays.into_iter().sum())
}
