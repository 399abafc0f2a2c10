//! Playing a game out: people, strategies, the solver and search against each other.
//!
//! | Module | Job |
//! |---|---|
//! | `seats` | Says who plays whom |
//! | `seated` | Makes the moves of chance and of the computer, with the `adviser` for best play |
//! | `followers` | Keeps the memories of automata |
//! | `interactive` | One play with people in it |
//! | `news` and `view` | Show each person only what they may know |
//! | `scene` | Adds what a board on a screen needs: labels, and the cells that a move changes |
//! | `matches` | Many plays, with confidence `intervals` |

mod adviser;
mod followers;
mod interactive;
mod intervals;
mod matches;
mod news;
mod scene;
mod seated;
mod seats;
#[cfg(test)]
mod tests;
mod view;

pub use interactive::{Ending, Hint, InteractivePlay};
pub use intervals::{CONFIDENCE, Estimate};
pub use matches::{MatchOptions, MatchResult};
pub(crate) use seated::written_rules;
pub use view::PlayerView;

/// After this many steps in which no person has moved, a play is taken to be endless.
pub const LONGEST_PLAY: u64 = 10_000;
