//! The host's side of compiled code: what it is given, what it may call, and the operations made of its routines.

pub mod helpers;
mod machine;
mod playout;
mod program;
mod workspace;

pub use machine::{MAX_MOVES_AT_ONCE, Machine};
pub use playout::{Playout, rational};
pub use program::{Lazy, Program};
pub use workspace::{MAX_ARENA_WORDS, Register};

/// What a routine returns instead of a result. A result that happens to equal it costs only a needless bail.
pub const BAILED: i64 = -1;

/// A compiled [`crate::lower::Routine`].
pub type Native = unsafe extern "C" fn(*mut workspace::Registers, *const u64, usize, usize, usize, usize) -> i64;
