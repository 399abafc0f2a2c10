//! Enumeration and retrograde analysis by layers of equal depth, each split into shards by hash. No edges are kept.

mod backward;
mod forward;
pub(crate) mod grade;
mod table;
pub mod verdict;

use ludex_game::graph::Workers;
use ludex_game::{Game, Limits, Outline, Result};
use parking_lot::Mutex;

pub(crate) use backward::solve;
use forward::{Memory, Sweep};

/// The number of states reachable from `from`.
pub fn count_positions(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<u64> {
    let context = Context::new(game, from, limits);
    let mut positions = 0;
    for memory in [Memory::OneLayer, Memory::AllLayers] {
        positions = 0;
        let count = |layer: &mut Layer| positions += (layer.words() / from.len()) as u64;
        if Sweep::new(&context, memory).run(count)? {
            break;
        }
    }
    Ok(positions)
}

/// The positions at one depth.
struct Layer {
    /// Each shard's states, end to end.
    shards: Vec<Vec<u64>>,
    /// About how many states have [`BATCH_WORDS`] of successors.
    batch: usize,
}

impl Layer {
    fn words(&self) -> usize {
        self.shards.iter().map(Vec::len).sum()
    }

    fn is_large(&self, words: usize) -> bool {
        self.words() > 4 * self.batch * words
    }
}

/// The words of successors that a batch aims at, so that they stay in a core's cache.
const BATCH_WORDS: usize = 1 << 13;

/// What every pass over the layers of one game needs.
struct Context<'a> {
    game: &'a dyn Game,
    root: &'a [u64],
    limits: &'a Limits,
    workers: Workers,
    /// A power of two.
    shards: usize,
}

impl<'a> Context<'a> {
    fn new(game: &'a dyn Game, root: &'a [u64], limits: &'a Limits) -> Context<'a> {
        let workers = Workers::new(limits);
        // Spare shards keep threads from waiting for each other.
        let shards = (4 * workers.threads() - 3).next_power_of_two().min(256);
        Context { game, root, limits, workers, shards }
    }

    fn expand(&self, states: &[u64], expansion: &mut Expansion) -> Result<()> {
        self.limits.check()?;
        expansion.outlines.clear();
        expansion.successors.clear();
        self.game.expand(states, &mut expansion.outlines, &mut expansion.successors)
    }

    /// Hands out batches to as many threads as have a `scratch`, or to the first alone.
    fn share_out<B, S: Send>(
        &self,
        parallel: bool,
        batches: impl Iterator<Item = B> + Send,
        scratch: &mut [S],
        work: impl Fn(B, &mut S) -> Result<()> + Sync,
    ) -> Result<()> {
        let queue = Mutex::new(Some(batches));
        let take = || queue.lock().as_mut()?.next();
        let threads = if parallel { scratch.len() } else { 1 };
        self.workers.each(parallel, &mut scratch[..threads], |scratch| {
            std::iter::from_fn(take).try_for_each(|batch| work(batch, scratch)).inspect_err(|_| *queue.lock() = None)
        })
    }
}

/// The results of [`Game::expand`]. Each thread has one, on cache lines of its own.
#[derive(Clone, Default)]
#[repr(align(128))]
struct Expansion {
    outlines: Vec<Outline>,
    successors: Vec<u64>,
}

#[inline(always)]
fn shard_of(hash: u64, shards: usize) -> usize {
    hash as usize & (shards - 1)
}
