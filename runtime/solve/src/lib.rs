//! Internal to Ludex: counting, search and retrograde analysis.

mod answer;
mod count;
mod dispatch;
mod layers;
mod machine;
pub mod monte_carlo;
mod playout;
mod search;
mod solution;
mod ties;
mod width;

pub use answer::{Answer, Extent, Method, Options, Unsolved};
pub use count::{TreeSize, count_plays, count_tree, write_endless};
pub use dispatch::solve;
pub use layers::grade::Grade;
pub use layers::{count_positions, verdict};
pub use machine::prefetch;
pub use playout::play_out;
pub use solution::Solution;
pub use ties::{Ties, payoffs_of};
pub use width::width;
