//! Playing a game out: people, strategies, the solver and search against each other.
//!
//! `seats` says who plays whom, and a `contest` makes the moves of those who are not people. A `sitting` is one play
//! with people in it, of which `news` and `scene` show each only what they may know. `matches` plays many times.

mod contest;
mod intervals;
mod matches;
mod news;
mod parity;
mod scene;
mod seats;
mod sitting;
mod solver;

pub use intervals::{CONFIDENCE, Estimate};
pub use matches::{MatchOptions, MatchResult};
pub use scene::Scene;
pub use sitting::{Ending, Hint, Sitting};

/// After this many steps in which no person has moved, a play is taken to be endless.
pub const LONGEST_PLAY: u64 = 10_000;
