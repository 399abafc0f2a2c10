//! Internal to Ludex: equilibria, and games of hidden information.
//!
//! Nearly everything works on a [`ludex_game::information::Tree`], of which a matrix is a special case. A
//! *profile* is a probability for each of the tree's actions.

#![forbid(unsafe_code)]

mod absent_minded;
mod bayesian;
mod branches;
mod checks;
mod constant_sum;
mod correlated;
mod dominance;
mod indexed;
mod linear;
mod naming;
mod nash;
mod normal_form;
mod polyhedra;
mod powers;
mod pure_strategies;
mod rationalisable;
mod regret;
mod replicator;
mod response;
mod rounding;
mod saddle;
mod scalar;
mod sequence_form;
mod stage_games;
mod stationary;
mod subgames;
mod supports;
mod symmetry;

pub use absent_minded::has_absent_minded_player;
pub use bayesian::{TypeForm, TypeRemoval, UndominatedMoves, undominated_by_type};
pub use branches::{BranchProbabilities, Coverage};
pub use checks::{Violation, bayesian_violation, nash_violation, subgame_violation};
pub use constant_sum::{approximate, require_opposed, solve};
pub use correlated::{CorrelatedEquilibrium, correlated};
pub use dominance::{Dominance, Removal, Undominated, undominated};
pub use indexed::IndexedTree;
pub use naming::{SetDescription, SetName, describe_sets, name_sets};
pub use nash::{Concept, Ending, Equilibria, Equilibrium, NashMethod, NashOptions, OneShotGame, SearchRecord, nash};
pub use normal_form::NormalForm;
pub use powers::{OutcomeSet, powers};
pub use rationalisable::rationalisable;
pub use regret::ApproximateSolution;
pub use replicator::{Replicator, Shares};
pub use response::{BestResponse, best_response, regrets};
pub use saddle::{mixed_saddle, pure_saddle};
pub use stage_games::{PositionalChoice, StageGames};
