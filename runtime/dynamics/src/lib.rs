//! Internal to Ludex: games as dynamic epistemic logic sees them.
//!
//! It makes the models `branching(G)` and `profiles(G)`, has the tests of rationality that players announce as they
//! deliberate, and says whether a tree could have grown by product update.

#![forbid(unsafe_code)]

mod branching;
mod dominance;
mod profiles;
mod representation;

pub use branching::branching;
pub use dominance::{is_dominated, is_most_plausible};
pub use profiles::{is_defensible, plays, profiles};
pub use representation::obstacle_to_updates;
