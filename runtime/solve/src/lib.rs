//! Internal to Ludex: counting, search and retrograde analysis. The session's table of solvers chooses between them.
//!
//! | Method | Suits |
//! |---|---|
//! | [`alpha_beta`] | Two players with opposed interests, no chance and no cycle |
//! | [`layers`] | Every position of a large game without cycles |
//! | [`SolvedGraph`] | Every position of any game of perfect information whose graph fits in memory |
//! | [`monte_carlo`] | Playing a game that is too large to solve |

mod answer;
mod count;

mod grade;
mod grundy;
pub mod layers;
mod machine;
mod margin;
pub mod monte_carlo;
mod playout;
mod search;
mod solution;
mod ties;
mod width;

pub use answer::{Answer, Extent, Method, Options, needs_one_mover};
pub use count::{count_plays, count_positions, count_tree};

pub use grundy::{GrundyNumbers, ImpartialGame};
pub use margin::{is_out_of_room, with_memory_margin};
pub use playout::play_out;
pub use search::alpha_beta;
pub use solution::{Solution, SolvedGraph};
pub use ties::{Ties, payoffs_of};
