//! Internal to Ludex: the bit-parallel optimiser.
//!
//! [`Ground`] unrolls a game into *actions*, which are moves with known arguments and known places to write, whose
//! guards and effects are a circuit over the state's bits. [`Plan`] then gives each action a lane of a machine word,
//! and finds the parts of the circuit that are translations of each other, so that one shift and mask serves them all.
//! The circuit also yields proofs about the game: its symmetries, and that its payoffs have a constant sum.

#![forbid(unsafe_code)]

mod circuit;
mod ground;
mod plan;
mod symbolic;
mod vector;

use std::sync::Arc;

pub use ground::{Ground, PAYOFF_SCALE, constant_sum_of_payoffs};
use ludex_diagnostic::Span;
pub use plan::{Effect, Effects, Ending, Menu, Operand, Patch, Phase, Plan, RuleReport};
pub use vector::{Flood, Operator, Word, WordOperation, Words};

/// Numbers its distinct members as they come.
type Shared<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
/// A map that keeps its order, so that the same rules always give the same code.
type Groups<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// Why a game is left to general code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub span: Span,
    /// The rule in which the cause lies, such as "move drop".
    pub rule: Option<Arc<str>>,
    pub reason: &'static str,
}

impl Refusal {
    fn of_game(reason: &'static str) -> Refusal {
        Refusal { span: Span::NOWHERE, rule: None, reason }
    }
}
