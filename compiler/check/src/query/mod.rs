//! Queries: IR in which whatever looks beyond the state is a quoted term, and the evaluator that gives those meaning.

mod constructed;
mod evaluator;
mod events;
mod footprint;
mod formulas;
mod leaves;
mod lowering;
mod programs;
mod quote;
mod request;
mod sampling;
mod vocabulary;
mod worlds;

use std::sync::{Arc, OnceLock};

pub(crate) use constructed::Shape;
pub use evaluator::Evaluator;
pub(crate) use evaluator::letter_as_value;
pub use leaves::{Deferred, interpreted};
pub(crate) use lowering::sketch;
use ludex_diagnostic::Span;
use ludex_game::formula::Oracle;
use ludex_ir::{Callee, Type, Value};
pub(crate) use quote::{
    AT_POSITION, ONCE, Operator, Quote, cannot_be_followed, has_letters, quotes_the_mover, tosses_a_coin,
};
pub use request::{Analysis, Analyst, Argument, Request};

/// A position, with the model checker of the model that it lies in.
pub type Place<'a> = (&'a [u64], &'a dyn Oracle);

/// A checked expression of a script.
#[derive(Clone)]
pub struct Query {
    /// It has no parameters.
    pub(crate) callee: Callee,
    pub(crate) needs_position: bool,
}

impl Query {
    pub fn ty(&self) -> &Type {
        &self.callee.function().body.ty
    }

    pub fn span(&self) -> Span {
        self.callee.function().span
    }

    /// Whether its value may differ from one position to another.
    pub fn needs_position(&self) -> bool {
        self.needs_position
    }
}

/// Where the value of a script's `let` goes once it is known.
#[derive(Clone, Default)]
pub struct Slot(Arc<OnceLock<Value>>);

impl Slot {
    /// Only the first value counts.
    pub fn fill(&self, value: Value) {
        self.0.get_or_init(|| value);
    }
}
