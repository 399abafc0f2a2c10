//! What players can tell apart, and the tree of plays that follows from it.
//!
//! [`with_memory`] turns what players perceive into views, so all else here knows only two kinds of game: those of
//! perfect information, and those in which a player confuses positions with equal views.

mod classes;
mod explored;
mod interner;
mod knowing_how;
mod memory;
mod perceptions;
mod properties;
mod size;
mod tree;
mod unfolding;

pub use classes::{Classes, Confusion};
pub use interner::Interner;
pub use knowing_how::{Choices, knows_how};
pub use memory::with_memory;
pub use properties::{Offers, check_moves, no_miracles, non_uniform, perfect_recall, require_subgame};
pub use size::{TreeSize, tree_size, tree_size_and_recall};
pub use tree::{InformationSet, Tree, TreeNode};
