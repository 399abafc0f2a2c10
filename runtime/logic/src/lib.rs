//! Internal to Ludex: the model checker, and the analyses that go with it.
//!
//! A formula is compiled to a `system` of fixed-point equations. The `local` engine solves it from one position, the
//! `global` one at all positions, and `query` races the two. Everything else asks them through a [`ModelChecker`].

#![forbid(unsafe_code)]

mod admit;
mod atoms;
mod checker;
mod dynamics;
mod equivalence;
mod explain;
pub mod games;
mod global;
mod hops;
mod knowledge;
mod local;
pub mod operations;
mod parity;
mod preference;
mod query;
mod runs;
mod strategy;
mod system;
#[cfg(test)]
mod tests;
mod unfold;

pub use checker::{ModelChecker, Solver};
pub use dynamics::{Minds, Naming, Scene, Standing, Worlds, ranks_of};
pub use equivalence::{Power, bisimulation_difference, counterparts, power_difference, trace_difference};
pub use parity::ParitySolution;
pub use runs::{Arrival, Played, Route};
pub use strategy::{Deviation, Follower, PerfectEquilibrium};
pub use unfold::Unfolded;
