//! Enumeration and retrograde analysis of a game without cycles, one layer of positions at a time. No edges are kept.
//!
//! A [`LayerSolver`] goes through `phases`, each of which is made of `rounds` over sorted `tables`. It needs nothing
//! but memory. A caller may lend it more, through these traits:
//!
//! | Trait | Gives |
//! |---|---|
//! | [`File`] | Room for the pages that do not fit in memory |
//! | [`TableFolder`] and [`Checkpoints`] | Tables that outlast the process, and work that can be resumed |
//! | [`Network`] | Other processes, each of which owns a shard of the positions |

mod budget;
mod cycle;
mod keys;
mod peers;
mod phases;
mod progress;
mod rounds;
mod tables;
mod values;
mod verdict;

use std::sync::Arc;

pub use budget::MemoryPlan;
pub use cycle::is_cycle;
pub use keys::{BitMove, KeyMapping, Translation, shard_of_key};
use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Game, Information, Limits, Result, Scoring, Turn};
pub use peers::{Alarm, Network, Parcel, Peers};
pub use phases::{Checkpoints, LayerSolver, Storage};
pub use progress::{Phase, TableSets, ValueScheme, WorkDone};
pub use rounds::RoundContext;
pub use tables::{File, SortedTable, TableFolder, TableSummary};
pub use values::{Coding, PositionValue, answer_from};

use crate::{Answer, Ties, needs_one_mover};

/// How many words of positions are searched for a cycle before any work is done.
const FIRST_CYCLE_SEARCH: usize = 1 << 14;

/// The number of states that can be reached from `root`. The game may have cycles.
pub fn count(game: &dyn Game, root: &[u64], scratch: Option<Arc<dyn File>>, limits: &Limits) -> Result<u64> {
    in_one_process(game, root, None, scratch, limits, |solver| solver.count())
}

/// Solves every position that can be reached from `root`. If there is a cycle, the error passes [`is_cycle`].
pub fn solve(
    game: &dyn Game,
    root: &[u64],
    ties: Ties,
    scratch: Option<Arc<dyn File>>,
    limits: &Limits,
) -> Result<Answer> {
    require_solvable(game, root, limits)?;
    in_one_process(game, root, Some(ties), scratch, limits, |solver| solver.solve())
}

/// Whether [`solve_graded`] is worth a try: each value fits in one number, and the order of moves decides no tie.
pub fn has_short_values(game: &dyn Game, ties: Ties) -> bool {
    let info = game.info();
    let players = info.players.len();
    let order_matters = ties == Ties::First && players > 1 && (players > 2 || game.constant_sum().is_none());
    let is_certain = info.scoring == Scoring::Winners && !info.chance && !info.simultaneous;
    is_certain && players <= verdict::MOST_PLAYERS && !order_matters
}

/// [`solve`] for a game that [`has_short_values`]. It gives up unless grades prove that each position lies at one depth
/// only, since in other games a graph is quicker.
pub fn solve_graded(
    game: &dyn Game,
    root: &[u64],
    ties: Ties,
    scratch: Option<Arc<dyn File>>,
    limits: &Limits,
) -> Result<Option<Answer>> {
    let ties = if ties == Ties::First { Ties::Pessimistic } else { ties };
    in_one_process(game, root, Some(ties), scratch, limits, |solver| {
        solver.sweep()?.then(|| solver.solve()).transpose()
    })
}

/// Refuses a game that hides something, or that has a cycle near its root.
pub fn require_solvable(game: &dyn Game, root: &[u64], limits: &Limits) -> Result<()> {
    ludex_game::require_no_earnings(game, "solving by layers, for a store or a cluster,")?;
    if game.info().information != Information::Perfect || matches!(game.turn(root)?, Turn::Players(_)) {
        return Err(needs_one_mover());
    }
    cycle::refuse_within(game, root, FIRST_CYCLE_SEARCH, limits)
}

fn in_one_process<T>(
    game: &dyn Game,
    root: &[u64],
    ties: Option<Ties>,
    scratch: Option<Arc<dyn File>>,
    limits: &Limits,
    work: impl FnOnce(&mut LayerSolver) -> Result<T>,
) -> Result<T> {
    let mut peers = Peers::alone();
    let plan = MemoryPlan::within(limits, root.len(), peers.count())?;
    let context = RoundContext::new(game, KeyMapping::identity(root.len()), &peers, plan, scratch, limits);
    let saved = (WorkDone::none(game, root, limits)?, TableSets::default());
    work(&mut LayerSolver::resume(&context, &mut peers, root.to_vec(), ties, saved, None)?)
}

/// The error for tables that agree with their checksums, but not with the game.
pub fn inconsistent() -> Error {
    Diagnostic::error("the store does not fit the game: a position in it is missing or has no valid value")
        .note("delete the store and solve the game again")
        .into()
}
