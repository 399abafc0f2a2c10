//! Internal to Ludex: the typed IR that rules are specialised to, the layout of states, and the interpreter that
//! defines what the IR means.

#![forbid(unsafe_code)]

mod board;
mod code;
mod interpret;
mod layout;
mod ordinal;
mod packing;
mod properties;
mod repetitions;
mod rules;
mod types;
mod value;
mod walk;

pub use board::ScalarAxes;
pub use code::{
    Arithmetic, Block, Callee, Clause, Comparison, Expr, ExprKind, Fold, Function, InterpretedFunction, Local,
    Procedure, SetOperation, Statement, StatementKind, VariableId,
};
pub use interpret::{
    Context, Host, Interpreter, MAX_CALL_DEPTH, MAX_ITERATIONS, MAX_LIST_LENGTH, MAX_WHILE_ROUNDS, REVEALED, apply,
    calculate, convert,
};
pub use layout::{Axis, Bits, Grid, Layout, MAX_STATE_BITS, Slot};
pub use packing::{StateRef, read_bit};
pub use properties::{conjuncts, enumerated_type, fits, free_locals};
pub use repetitions::{RecordedTerm, Repetitions};
pub use rules::{Coding, Listing, MoveRule, Parameter, Rules, Secrecy, Turns, Variable};
pub use types::{Enumeration, Interval, Record, Type};
pub use value::{Opaque, Value};
pub use walk::Fragment;

/// Runs `work` on a larger stack if this one is nearly full. Every pass that recurses over the IR goes through it.
#[inline]
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}
