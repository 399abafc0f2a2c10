//! Internal to Ludex: the bit-parallel optimiser, which turns plain rules into the code that a bitboard programmer
//! would write.
//!
//! | Stage | Module | Result |
//! |---|---|---|
//! | Symbolic execution | `symbolic` | The rules, with every loop unrolled, as a `circuit` over the bits of the state |
//! | Grounding | `ground` | A [`GroundGame`]: a list of actions for each mover, and proofs about them |
//! | Vectorisation | `vector` | A [`WordGraph`], which computes up to 64 bits of the circuit with each operation |
//! | Planning | `plan` | A [`Plan`], which tells the back end what each of those words means |
//!
//! In tic-tac-toe, `move mark(c: Cell) when at[c] == none` is grounded to nine actions. The guard of each tests one
//! cell, so the nine guards are *translations* of each other: the same test, moved along the board. Each action gets
//! the lane of its cell, and `!(crosses | noughts)` computes all the guards at once.
//!
//! A term that cannot be unrolled is left to general code, if plays seldom reach it. Otherwise the game is compiled to
//! loops, and [`sweep`] then does the same for single terms. For random plays, `positional` gives all the ways to write a
//! game such as Hex or Connect Four one plan.
//!
//! The words that this crate uses:
//!
//! | Word | Meaning |
//! |---|---|
//! | address | The number of a bit of the state |
//! | cell | A bit of the state that lies in a bit plane, as those of a board do |
//! | action | A move with known arguments, which writes to known addresses |
//! | variant | The rules specialised to one player being the mover |
//! | lane | One of the 64 bit positions of a word |
//! | mask | A word with one action's truth value in each lane |
//! | witness | A word that stands for true by not being zero |
//! | fault | A condition under which a rule may fail. Compiled code then leaves the position to a slower tier, so a fault may hold too often, but never too seldom |
//! | flood | The flood fill that computes a `reach` |
//! | work | A count of elementary steps, which bounds every search and proof without a clock |

#![forbid(unsafe_code)]

mod circuit;
mod ground;
mod plan;
mod positional;
pub mod sweep;
mod symbolic;
mod vector;

use std::sync::Arc;

pub use ground::{GroundGame, Omission, PAYOFF_SCALE, constant_sum_of_payoffs};
use ludex_diagnostic::Span;
pub use plan::{ActionGroup, Effect, Effects, Ending, Patch, PatchBits, Plan, RuleReport, Variant};
pub use positional::{Planes, PositionalGame};
pub use vector::{FloodLoop, Operator, WordGraph, WordId, WordOperation};

/// Numbers its distinct members in the order of insertion.
type FxIndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
/// A map that keeps its order, so that the same rules always give the same code.
type FxIndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// Why the optimiser declines a game or a term, which is then compiled to loops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub span: Span,
    /// The rule in which the cause lies, such as "move drop".
    pub rule: Option<Arc<str>>,
    pub reason: &'static str,
}

impl Refusal {
    /// Whether the term has no loop over a board, and so lost nothing.
    pub fn has_no_board(&self) -> bool {
        self.reason == sweep::NO_BOARD
    }

    /// Whether finding this out took all the work that was allowed.
    pub fn is_over_budget(&self) -> bool {
        self.reason == symbolic::OVER_BUDGET
    }

    fn of_game(reason: &'static str) -> Refusal {
        Refusal { span: Span::NOWHERE, rule: None, reason }
    }
}
