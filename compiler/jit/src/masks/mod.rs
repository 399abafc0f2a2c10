//! The bit-parallel tier: compiles a [`Plan`] into loops that keep the state in registers and legal moves in masks.

mod actions;
mod emitter;
mod expand;
mod explain;
mod game;
mod placing;
mod playout;
mod positions;
mod select;
mod survey;

use cranelift_codegen::ir::Value;
use cranelift_module::FuncId;
use emitter::Emitter;
pub use explain::explain;
pub use game::MaskedGame;
use ludex_game::Result;
use ludex_optimise::Plan;

use crate::module::{Capture, Code, Module};

/// Compiles one function that takes so many words and returns one.
fn compile(
    plan: &Plan,
    name: &str,
    parameters: usize,
    capture: Capture,
    emit: impl FnOnce(&mut Emitter, &[Value]),
) -> Result<(Code, FuncId)> {
    let mut module = Module::new(capture)?;
    let function = module.declare(parameters, 1);
    module.define(function, name, |builder, linker, parameters| {
        emit(&mut Emitter::new(builder, linker, plan), parameters)
    })?;
    Ok((module.finish()?, function))
}
