//! Internal to Ludex: runs statements and commands, by joining the compiler to the solvers and the model checker.
//!
//! A [`Session`] reads sources through `loader`, has them checked, and runs their statements in `statements`. The game
//! in use and its current positions are a `Stage`. A call such as `solve()` comes back from the evaluator to
//! `built_ins`, and the commands' questions are in `questions`.

#![forbid(unsafe_code)]

mod built_ins;
mod constructions;
mod datum;
mod drawing;
mod dynamics;
mod editing;
mod embedding;
mod encoding;
mod engine;
mod equilibria;
mod failure;
mod faults;
mod host;
mod journal;
mod lines;
mod loader;
mod logic;
mod omissions;
mod origin;
mod parity;
mod picture;
mod playing;
mod questions;
mod refutation;
mod session;
mod solving;
mod sources;
mod stage;
mod statements;
mod stored;
mod stuck;
mod trail;

pub use built_ins::built_ins;
pub use datum::Datum;
pub use drawing::{DrawOptions, Drawn, View};
pub use embedding::Place;
pub use encoding::{Decoded, decode, encode_like};
pub use engine::Engine;
pub use equilibria::*;
pub use failure::{Failure, Outcome};
pub use host::{Files, Listener};
pub use lines::Lines;
pub use ludex_equilibria::{Dominance, NashOptions};
pub use ludex_formats::pgsolver::ParityFile;
pub use ludex_pictures::Format as PictureFormat;
pub use ludex_solve::{Extent, Ties};
pub use ludex_stdlib::names as module_names;

pub use origin::Origin;
pub use parity::SolvedParity;
pub use picture::{Grid, Offer, Picture, ShownVariable};
pub use playing::{
    CONFIDENCE, Ending, Estimate, Hint, InteractivePlay, LONGEST_PLAY, MatchOptions, MatchResult, PlayerView,
};
pub use session::Session;
pub use solving::{Method, SolveOptions, Solved};
pub use sources::{Location, Source, Sources};
pub use stored::Placement;
pub use trail::abbreviate;

/// Passes over a program recurse as deep as it nests, which is capped, but deeper than a thread's usual stack allows.
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    // WebAssembly keeps only large locals on this stack, and never gives memory back.
    const BYTES: usize = if cfg!(target_family = "wasm") { 16 << 20 } else { 256 << 20 };
    stacker::maybe_grow(BYTES / 2, BYTES, work)
}
