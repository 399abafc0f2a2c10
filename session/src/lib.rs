//! Internal to Ludex: runs statements and commands, by joining the compiler to the solvers and the model checker.
//!
//! A [`Session`] has text checked by its `workspace`, and runs the statements. They change the names that are known, and
//! the [`GameInUse`] with its current positions. Questions about that game are its own methods, which choose a method in
//! `solving` or `equilibria`. A call such as `solve()` in a query comes back from the evaluator to `built_ins`.

#![forbid(unsafe_code)]

mod bookmark;
mod built_ins;
mod constructions;
mod context;
mod datum;
mod drawing;
mod dynamics;
mod engine;
mod equilibria;
mod failure;
mod host;
mod in_use;
mod journal;
mod learning;
mod logic;
mod notation;
mod parity;
mod percepts;
mod playing;
mod queries;
mod refutation;
mod session;
mod solving;
mod sources;
mod statements;
mod stored;
mod sweep;
mod validity;
mod workspace;

pub use bookmark::Bookmark;
pub use built_ins::built_ins;
pub use datum::Datum;
pub use drawing::{DrawOptions, Drawn, View};
pub use engine::{Engine, Sets};
pub use equilibria::*;
pub use failure::{Failure, Outcome};
pub use host::{Files, Listener};
pub use in_use::history::abbreviate;
pub use in_use::summary::{Grid, LegalMoves, PositionSummary, ShownVariable};
pub use in_use::{GameInUse, GamePosition};
pub use ludex_equilibria::{Concept, Dominance, NashOptions};
pub use ludex_formats::pgsolver::ParityFile;
pub use ludex_formats::spreadsheet;
pub use ludex_pictures::{Curve, PictureFormat, Plot, PlotPanel};
pub use ludex_solve::{Extent, Ties};
pub use ludex_stdlib::names as module_names;
pub use notation::Notation;
pub use parity::SolvedParity;
pub use playing::{
    CONFIDENCE, Ending, Estimate, Hint, InteractivePlay, LONGEST_PLAY, MatchOptions, MatchResult, PlayerView,
};
pub use session::Session;
pub use solving::{Method, SolveOptions, Solved};
pub use sources::encoding::{Decoded, decode, encode_like};
pub use sources::lines::Lines;
pub use sources::origin::Origin;
pub use sources::{Location, Source, Sources};
pub use stored::Placement;
pub use sweep::{SweepAxis, SweepPlan};

/// Passes over a program recurse as deep as it nests, which is capped, but deeper than a thread's usual stack allows.
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    // WebAssembly keeps only large locals on this stack, and never gives memory back.
    const BYTES: usize = if cfg!(target_family = "wasm") { 16 << 20 } else { 256 << 20 };
    stacker::maybe_grow(BYTES / 2, BYTES, work)
}
