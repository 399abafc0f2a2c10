//! Internal to Ludex: translates rules to decision diagrams.
//!
//! An [`Evaluator`] runs the IR on all states at once. It follows the interpreter step by step, so that it finds just
//! the states at which that would fail. `order` chooses the order of the variables, `dynamics` makes a game's moves
//! into actions, and `models` translates what a model adds.

#![forbid(unsafe_code)]

mod dynamics;
mod evaluate;
mod models;
mod numbers;
mod order;
mod symbol;

pub use evaluate::{Evaluator, Host};
pub use models::ModelSource;
pub use order::{EncodedRules, TranslatedRules};
pub use symbol::{Cases, Symbol, combinations};
