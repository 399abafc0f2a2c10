//! Internal to Ludex: finds strategies, judges profiles of them, and writes them as source.
//!
//! Players are taken to see the position, except in [`synthesise`]. Games with hidden information are judged by
//! `ludex-equilibria`.

#![forbid(unsafe_code)]

mod automaton_source;
mod endless;
mod process;
mod profile;
mod source;
mod subgame_perfect;
mod synthesis;

pub use endless::{PathSolution, Synthesised, opportunist, synthesise_for_path, winners_of_play};
pub use profile::{
    Deviation, best_response, expected_payoffs, exploitability, mean_at_end, nash_deviation, subgame_deviation,
};
pub use source::write_strategy;
pub use subgame_perfect::{PerfectEquilibrium, subgame_perfect_equilibria};
pub use synthesis::synthesise;
