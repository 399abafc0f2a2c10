//! Internal to Ludex: games as dynamic epistemic logic sees them.
//!
//! It makes the models `branching(G)` and `profiles(G)` and the game `knowledge_game(M)`, has the tests of rationality
//! that players announce as they deliberate, and says whether a tree could have grown by product update.

#![forbid(unsafe_code)]

mod branching;
mod dominance;
mod knowledge_game;
mod profiles;
mod representation;
mod stages;

pub use branching::branching;
pub use dominance::{is_dominated, is_most_plausible};
pub use knowledge_game::KnowledgeGame;
pub use profiles::{is_defensible, plays, profiles};
pub use representation::obstacle_to_updates;
