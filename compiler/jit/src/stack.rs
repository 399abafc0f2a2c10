//! Keeps compiled code, and the compiler itself, within the thread's stack.
//!
//! A compiled function touches its whole frame before its first instruction can check anything, and a frame may be as
//! large as the values that a rule handles. So the room for a frame is always checked by its caller, or further up.

/// The stack that compiled code leaves free for the host's helpers, and for a small frame.
const RESERVE: usize = 128 << 10;

/// A frame of up to this many bytes needs no check of its own, like that of any Rust function.
pub const SMALL_FRAME: usize = 4 << 10;

/// Runs the optimiser or cranelift, on a new stack if this one is short.
pub fn with_room_to_compile<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}

/// Runs one compiled function with a frame of this size, on a new stack if this one is short.
#[inline]
pub fn with_room_for<T>(frame: usize, call: impl FnOnce() -> T) -> T {
    if frame <= SMALL_FRAME { call() } else { stacker::maybe_grow(RESERVE + frame, 2 * (RESERVE + frame), call) }
}

/// The lowest address from which compiled code may make a call, if no frame is larger than `frame`. `None` if a
/// function that is called from here could already lie below that address.
#[inline]
pub fn floor(frame: usize) -> Option<usize> {
    let usable = stacker::remaining_stack()?.checked_sub(RESERVE + frame).filter(|usable| *usable >= frame)?;
    Some(&raw const usable as usize - usable)
}
