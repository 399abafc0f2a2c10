//! The engine that keeps sets of positions as decision diagrams.
//!
//! It is a second representation of sets for the solver of equations in `global`, which `sets` supplies with `atoms`,
//! `arrows` and `fixed_points`. A [`frame::Frame`] is a game or model as diagrams, `updates` make one from another, and
//! `modalities` runs programs that have updates. `choice` decides when diagrams are used, `worlds` shows a frame to the
//! rest of the checker one position at a time, `witnesses` finds what explanations need, and `positions` serves scripts
//! whose current positions are too many to list.

mod arrows;
mod atoms;
mod choice;
mod fixed_points;
mod frame;
mod modalities;
mod positions;
mod sets;
mod steps;
mod updates;
mod witnesses;
mod worlds;

pub(crate) use choice::{Effort, Symbolic};
pub(crate) use modalities::updated_by_diagrams;
pub use positions::{PositionSet, symbolic_model};
pub(crate) use witnesses::{Sample, labels_between};
