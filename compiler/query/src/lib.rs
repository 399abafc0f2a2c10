//! Internal to Ludex: evaluates checked queries.
//!
//! A query is IR in which whatever looks beyond the state is a quoted term. The [`Evaluator`] runs that IR, and lowers
//! the terms to the formulas and programs of the model checker. The operators with names, such as `alike(p)`, are in
//! [`built_ins`]. Analyses of a whole game, such as `solve()`, are left to an [`Analyst`].

#![forbid(unsafe_code)]

mod automata;
mod built_ins;
mod constructed;
mod evaluator;
mod events;
mod footprint;
mod formulas;
mod leaves;
mod letters;
mod lowering;
mod paths;
mod programs;
mod request;
mod sampling;
mod translation;
mod vocabulary;
mod worlds;

pub use built_ins::built_ins;
pub use evaluator::{Evaluator, opened};
pub use leaves::{Deferred, interpreted};
pub use letters::failure_of;
use ludex_game::formula::Oracle;
pub use request::{Analyst, Argument, EvaluateAtStart, LetterQuestion, Request};
pub use worlds::view_mask;

/// A position, with the model checker of the model that it lies in.
pub type EvaluationPoint<'a> = (&'a [u64], &'a dyn Oracle);
