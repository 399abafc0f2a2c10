//! What names mean, and where they mean it.

mod habits;
mod mentions;
mod namespace;
mod resolution;
mod scope;

pub(crate) use mentions::Mentions;
pub use namespace::MoveName;
pub(crate) use namespace::{
    Constants, Declaration, Entry, GameSummary, Import, MoveParameters, Namespace, SpelledMoves, defined_twice,
};
pub(crate) use resolution::{Resolution, circular};
pub(crate) use scope::{Binding, Found, Lambda, Routine, Scope};
