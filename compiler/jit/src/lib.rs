//! Internal to Ludex: the cranelift back end.
//!
//! It has two tiers. The *general* tier ([`CompiledGame`]) compiles any rules to loops: `analysis` inspects them,
//! `lower` emits their code, and `run` calls it. Where the optimiser can sweep a loop over a board, `lower` emits that
//! instead. The [`masks`] tier compiles the optimiser's plan for the games that
//! have one.
//!
//! Compiled code never reports an error. It *bails out*, and the tier below does that operation again: first general
//! code, and then the interpreter. So bailing out is always safe.

#![expect(unsafe_code, reason = "this crate calls the machine code that it makes")]

mod analysis;
mod game;
mod lower;
pub mod masks;
pub mod module;
mod proposition;
mod report;
mod run;
mod stack;

use std::sync::Arc;

pub use game::CompiledGame;
use ludex_game::{Game, Limits, Result};
use ludex_ir::Rules;
pub use proposition::CompiledProposition;
pub use report::explain_loops;

/// The rules as a game on the fastest tier that takes them. Fails if there is no code generator for this machine.
pub fn compile(rules: Arc<Rules>, limits: Limits) -> Result<Arc<dyn Game>> {
    if rules.discount.is_some() {
        return Ok(Arc::new(CompiledGame::new(rules, limits)?));
    }
    Ok(Arc::new(masks::MaskedGame::new(rules, limits)?.patient()))
}

/// The general tier's code for the rules, in the texts that `capture` asks for.
pub fn listing(rules: &Arc<Rules>, capture: module::Capture) -> Result<String> {
    stack::with_room_to_compile(|| run::Routines::new(Arc::clone(rules), Limits::default()).listing(capture))
        .map(|(text, _)| text)
}
