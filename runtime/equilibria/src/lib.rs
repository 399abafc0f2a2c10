//! Internal to Ludex: equilibria, and games of hidden information.
//!
//! Nearly everything works on a [`ludex_game::information::Tree`], of which a matrix is a special case. A *profile* is a
//! probability for each of the tree's actions.

#![forbid(unsafe_code)]

mod absent_minded;
mod checks;
mod constant_sum;
mod correlated;
mod dominance;
mod field;
mod found;
mod linear;
mod naming;
mod nash;
mod normal_form;
mod odds;
mod plans;
mod polyhedra;
mod powers;
mod regret;
mod reply;
mod sequence_form;
mod stages;
mod subgames;

pub use absent_minded::has_absent_minded_player;
pub use checks::{Flaw, bayesian_flaw, nash_flaw, subgame_flaw};
pub use constant_sum::{approximate, solve};
pub use correlated::{Correlated, correlated};
pub use dominance::{Dominance, Removal, Undominated, undominated};
pub use found::IndexedTree;
pub use naming::{Description, describe_sets};
pub use nash::{Completeness, Equilibria, Equilibrium, NashOptions, nash};
pub use normal_form::NormalForm;
pub use odds::{Needed, Odds};
pub use powers::{Power, powers};
pub use regret::Approximation;
pub use reply::{Reply, best_response, regrets};
pub use stages::Stages;
