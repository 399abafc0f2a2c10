//! Internal to Ludex: the textbook semantics of formulas, and random formulas on small games, for tests to compare
//! with.

#![forbid(unsafe_code)]

mod formulas;
mod games;
mod naive;

pub use formulas::FormulaGenerator;
pub use games::{Features, SmallGame, checker, proposition};
pub use naive::{FALSE, FAULT, Naive, TRUE, Truth, truth};
