//! Internal to Ludex: sets of positions as binary decision diagrams.
//!
//! A [`Space`] has a variable for each bit of a state, and a [`Diagram`] is a set of assignments to them. The compiler
//! makes a [`Translation`] of a game into diagrams, and the model checker works on that. Every operation can be stopped
//! by the limits, or by the budget on the space's [`Meter`].

mod diagram;
mod engine;
mod exploration;
mod forcing;
mod kernel;
mod meter;
mod partition;
mod race;
mod solution;
mod space;
mod table;
mod transitions;
mod translation;

pub use diagram::{Diagram, Judged, Substitution, Variable};
pub use engine::SymbolicEngine;
pub use exploration::{Exploration, Layer};
pub use forcing::Forcing;
use ludex_diagnostic::{Diagnostic, Kind, Span};
use ludex_game::{Error, Result};
pub use meter::{Budget, Meter};
pub use partition::Partition;
pub use race::{Pace, Winner, race};
pub use solution::Solution;
pub use space::{Assignment, Space};
pub use table::Table;
pub use transitions::{Effect, Transitions};
pub use translation::{
    Action, Dynamics, Encoding, Leaf, Levels, Observed, Occurrence, SetOracle, Translation, Translator, WorldRules,
};

/// The error for something that the symbolic engine does not do, such as ``"`knows_how`"``.
pub fn declined(what: impl std::fmt::Display) -> Error {
    declined_at(what, Span::NOWHERE)
}

/// [`declined`], with the place where that thing is written.
pub fn declined_at(what: impl std::fmt::Display, span: Span) -> Error {
    let error = Diagnostic::new(Kind::Declined, format!("the symbolic engine cannot handle {what}"));
    let error = if span == Span::NOWHERE { error } else { error.at(span) };
    error.note("`--sets explicit` lists the positions instead").into()
}

/// `None` if the symbolic engine declined the work, or ran out of its budget.
pub fn unless_declined<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.diagnostic().kind == Kind::Declined => Ok(None),
        other => other.map(Some),
    }
}
