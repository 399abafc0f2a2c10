//! Internal to Ludex: the model checker, with the models that it checks and the updates that change them.
//!
//! A formula is compiled to a `system` of fixed-point equations. The `local` engine solves that from one position and
//! the `global` engine at all positions, and the [`ModelChecker`] races the two. `programs` runs programs, `models` has
//! what players know and prefer, `updates` makes new models from old ones, and `explain` says why a formula holds.
//! `endless` decides path formulas, and `memory` runs automata.

#![forbid(unsafe_code)]

mod checker;
mod endless;
mod explain;
mod global;
mod local;
mod memory;
mod models;
mod programs;
mod symbolic;
mod system;
mod updates;

pub use checker::{BestMoveSolver, ModelChecker, get_or_try_init, unless_faulty};
pub use endless::{Arena, Control, PathGame, holds_of_play, require_judged_ends};
pub use explain::{Quotation, explain};
pub use global::coalition_choices;
pub use local::{Continuation, EquationClaim, EvaluationProof, LocalSolver, SearchOrder};
pub use memory::Memories;
pub use models::attitudes::{Attitude, Attitudes, attitudes_at, classes_of, ranks_of};
pub use models::builder::{ModelBuilder, Naming, PointedModel};
pub use models::knowledge::{indistinguishable_from, information_partition, uniform_choices};
pub use models::preferences::{Preferences, Utility, standing};
pub use models::probability::assuming;
pub use models::structure::{bottom_up, name_of, numbered_steps, require_tree};
pub use programs::route::{Route, TransitionLabel, write_labels};
pub use programs::runs::{Arrival, Played, nearest_arrivals, play, shortest_route_to_end};
pub use programs::strategies::{BoundStrategy, bind_profile};
pub use symbolic::{PositionSet, symbolic_model};
pub use updates::histories::histories;
pub use updates::product::product_of;
pub use updates::rationalisation::rationalising_belief;
pub use updates::running::play_updates;
pub use updates::submodels::{connected_parts, submodel};
