//! Monte Carlo tree search, for games too large to solve.
//!
//! The search never receives the true state of a game with hidden information. An [`Observer`] reduces a play to what
//! one player has perceived, a [`Belief`] finds states that fit that, and [`Searcher`] starts from those.

mod belief;
mod observer;
mod sampler;
mod search;
mod tree;

pub use belief::{Belief, Guess, Guesses, InformationSets};
pub use observer::Observer;
pub use search::{RatedMove, SearchBudget, Searcher};

use ludex_game::Random;

/// The place of a weight that is drawn with a chance in proportion to its size. There must be one.
pub fn draw(weights: impl Iterator<Item = f64> + Clone, random: &mut Random) -> usize {
    let mut left = random.fraction() * weights.clone().sum::<f64>();
    let mut last = 0;
    for (place, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        (left, last) = (left - weight, place);
        if left < 0.0 {
            break;
        }
    }
    last
}

/// A hash of `words` that goes on from an earlier one. No words leave it as it is.
fn chain(hash: u64, words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(hash, |hash, word| Random::stream(hash, word).0)
}
