//! The bit-parallel tier: compiles a [`Plan`] into loops that keep the state in registers and legal moves in masks.

mod actions;
mod emitter;
mod expand;
mod explain;
mod game;
mod lookahead;
mod placement;
mod playout;
mod plays;
mod positional;
mod positions;
mod select;
mod stepper;

use cranelift_codegen::ir::Value;
use emitter::MaskEmitter;
pub use explain::explain;
pub use game::MaskedGame;
use ludex_game::Result;
use ludex_optimise::Plan;
pub(crate) use select::selector;
pub use stepper::bulk_steps;

use crate::module::{Capture, Entry, Module};
use crate::stack::with_room_to_compile;

/// Compiles one function that takes so many words and returns one.
///
/// # Safety
///
/// `F` must be an `extern "C"` function pointer with those words.
unsafe fn compile<F: Copy>(
    plan: &Plan,
    name: &str,
    parameters: usize,
    capture: Capture,
    emit: impl FnOnce(&mut MaskEmitter, &[Value]),
) -> Result<Entry<F>> {
    with_room_to_compile(|| {
        let mut module = Module::new(capture)?;
        let function = module.declare(parameters, 1);
        module.define(function, name, |builder, linker, parameters| {
            emit(&mut MaskEmitter::new(builder, linker, plan), parameters)
        })?;
        // SAFETY: the caller's promise.
        Ok(unsafe { module.finish()?.entry(function) })
    })
}
