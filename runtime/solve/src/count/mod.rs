//! Counts positions, plays and the nodes of the tree of plays.

mod plays;
mod positions;
mod seen;
mod tree;

use std::sync::Arc;

use ludex_game::{Game, Information, Limits, Result};
pub use plays::count_plays;
pub use tree::count_tree;
pub(crate) use tree::write_endless;

use crate::layers::{self, File};
use crate::with_memory_margin;

/// The number of states that can be reached from `root`.
///
/// They are counted in a hash table, which takes two thirds of the time that [`layers`] does, since it sorts nothing.
/// If that outgrows the memory and there is a `scratch` file, [`layers`] starts again.
pub fn count_positions(game: &dyn Game, root: &[u64], scratch: Option<Arc<dyn File>>, limits: &Limits) -> Result<u64> {
    // What players remember stays in memory, wherever the positions are.
    if scratch.is_none() || game.info().information != Information::Perfect {
        return positions::count(game, root, limits);
    }
    match with_memory_margin(limits, |limits| positions::count(game, root, limits))? {
        Some(positions) => Ok(positions),
        None => layers::count(game, root, scratch, limits),
    }
}
