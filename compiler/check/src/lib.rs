//! Internal to Ludex: names, types and specialisation.
//!
//! Checking and specialising are one pass, because types depend on constants. It turns the syntax tree into the IR,
//! folding constants as it goes and making one function for each way that a `def` is called. A query is IR too: what
//! looks beyond the state stays in it as a [`quote`], for `ludex-query` to evaluate. The crate does no I/O: imports
//! come through a [`Loader`].

#![forbid(unsafe_code)]

mod bounds;
mod builder;
pub mod built_ins;
pub mod code;
mod compiler;
pub mod effects;
mod elaborate;
mod environment;
mod file;
mod games;
mod imports;
mod move_pattern;
mod names;
mod observed;
pub mod quote;
mod report;
mod script;
pub mod types;

pub use compiler::Compiler;
pub use environment::Environment;
pub use games::{
    ChoiceOf, Claim, ClaimId, ClaimKind, ClaimLeaf, Claims, Construction, Dependency, EvaluationFormula, GameFacts,
    GameSource, Instance, Model, PreferenceOrder, Recurrence, has_actor,
};
pub use imports::{ALWAYS_LOADED, Loader};
pub use move_pattern::MovePattern;
pub use script::{LetValue, LoadMode, OpenLoop, Query, Round, Script, Statement, StatementKind};
