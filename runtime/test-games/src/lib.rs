//! Internal to Ludex: explicit games for tests. A [`TestGame`] is a plain list of nodes, so a test can check a solver
//! by brute force on the list. It is written out with [`TestGame::new`], or generated with [`TestGame::random`].
//!
//! ```
//! use ludex_game::Random;
//! use ludex_test_games::{GameSpec, TestGame, Topology};
//!
//! let spec = GameSpec { chance: true, sum: Some(0), ..GameSpec::of(Topology::Cyclic { nodes: 8 }) };
//! assert_eq!(TestGame::random(&mut Random::stream(1, 0), spec).nodes.len(), 8);
//! ```

#![forbid(unsafe_code)]

mod game;
mod generate;
mod source;
#[cfg(test)]
mod tests;

pub use game::{TestGame, TestNode};
pub use generate::{GameSpec, Hiding, Topology};

/// The seeds that the variable `LUDEX_SEEDS` asks for, or else these.
#[allow(clippy::disallowed_methods, reason = "only tests call it")]
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(chosen) = std::env::var("LUDEX_SEEDS") else { return usual };
    let bounds = chosen.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.expect("LUDEX_SEEDS is a range such as 0..1000")
}
