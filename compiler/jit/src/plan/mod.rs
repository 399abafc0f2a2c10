//! What is worked out about rules before any code is emitted.

mod family;
mod roster;
mod shapes;
mod sizes;
mod skeleton;

pub use family::{Families, Family};
pub use roster::Roster;
pub use shapes::{
    conjuncts, corners, fits, is_inhabited, is_plain, is_quick, is_same_place, lies_in_state, mentions, results,
    widened,
};
pub use sizes::{LARGE, Sizes};
