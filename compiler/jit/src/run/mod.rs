//! The host's side of the general tier: the memory that compiled code is given, the helpers that it calls, and the
//! operations of a game built from its routines.

mod drawing;
mod earning;
pub mod helpers;
mod playout;
mod routines;
mod runner;
mod spelling;
mod workspace;

pub use drawing::{DrawField, Drawing, Drawn};
pub use playout::{PlayoutBuffers, rational};
pub use routines::{LazyCode, Routines};
pub use runner::{MAX_MOVES_AT_ONCE, Runner};
pub use workspace::{MAX_ARENA_WORDS, Register};

/// What a routine returns instead of a result. A result that happens to equal it costs only a needless bail.
pub const BAILED: i64 = -1;

/// A compiled [`crate::lower::Routine`].
pub type Native = unsafe extern "C" fn(*mut workspace::Registers, *const u64, usize, usize, usize, usize) -> i64;
