//! Internal to Ludex: Markov chains, decision processes and stochastic games, which are all a [`Process`].
//!
//! | Module | Job |
//! |---|---|
//! | `exploration` | Makes a process of a game's graph |
//! | `objective` | Finds who plays together, and who against whom |
//! | `qualitative` | Finds where a visit has probability 0 or 1, by graph search |
//! | `floats` | Finds good strategies in floating point, and proves bounds on the values |
//! | `exact` | Strategy iteration in fractions, on the actions that those bounds leave open |
//! | `concurrent` | Bounds the value where opponents move at once on a cycle |
//! | `linear` | Solves the equations of one Markov chain |

#![forbid(unsafe_code)]

mod block;
mod concurrent;
mod exact;
mod exploration;
mod floats;
mod lasso;
mod linear;
mod objective;
mod process;
mod qualitative;
mod skeleton;
mod solution;
mod strategy;
mod visits;

pub use exploration::GameProcess;
pub use lasso::Lasso;
pub use objective::Objective;
pub use process::Process;
pub use skeleton::Node;
pub use solution::{DEFAULT_GAP, NotOpposed, Request, SaddleSolver, Solution, solve};
pub use visits::Visit;

/// Numbers its distinct members in the order of insertion.
type Table<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
