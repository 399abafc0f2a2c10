//! Internal to Ludex: names, types and specialisation.
//!
//! Checking and specialising are one pass, because types depend on constants. It turns the syntax tree into the IR,
//! folding constants as it goes and making one function for each way that a `def` is called. A query is IR too: what
//! looks beyond the state stays in it as a quoted term, which an [`Evaluator`] later lowers for the model checker.
//! The crate does no I/O: imports come through a [`Loader`], and analyses are left to an [`Analyst`].

#![forbid(unsafe_code)]

mod bounds;
mod built_ins;
mod checker;
mod code;
mod effects;
mod elaborate;
mod environment;
mod file;
mod games;
mod imports;
mod names;
mod observed;
mod query;
mod script;
mod shapes;
mod signatures;

pub use built_ins::{BuiltIn, built_ins};
pub use checker::Compiler;
pub use environment::{Description, Environment};
pub use games::{
    Among, Claim, ClaimId, Claims, Construction, Evaluation, Form, Ground, Instance, Leaf, Model, Recurrence, Source,
};
pub use imports::{ALWAYS_LOADED, Loader};
pub use query::{Analysis, Analyst, Argument, Deferred, Evaluator, Place, Query, Request, Slot, interpreted};
pub use script::{Extent, Script, Statement, StatementKind};
