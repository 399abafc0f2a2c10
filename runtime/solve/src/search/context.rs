//! What the threads of one search share.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use ludex_game::{Limits, Task};

use super::children::Child;
use super::goal::Goal;
use super::symmetry::Symmetries;
use super::table::TranspositionTable;

const BUSY_SLOTS: usize = 1 << 12;

pub(super) struct SearchContext<'a> {
    pub goal: &'a Goal,
    pub table: TranspositionTable<'a>,
    /// A table of the thread's own that fits its cache, for positions that are quicker to solve again than to fetch.
    pub minor_table: Option<TranspositionTable<'a>>,
    pub symmetries: &'a Symmetries,
    pub busy: &'a BusyPositions,
    /// Set by the first thread to stop.
    pub pause: &'a AtomicBool,
    pub limits: &'a Limits,
    pub task: &'a dyn Task,
}

impl<'a> SearchContext<'a> {
    #[inline(always)]
    pub fn table_for(&self, child: &Child) -> &TranspositionTable<'a> {
        match &self.minor_table {
            Some(table) if child.is_minor => table,
            _ => &self.table,
        }
    }
}

/// The hashes of positions that some thread has long been searching. A mistake here costs only time. The default
/// value, for a single thread, records nothing.
#[derive(Default)]
pub(super) struct BusyPositions(Vec<BusySlot>);

#[derive(Default)]
struct BusySlot {
    position: AtomicU64,
    /// The child that every thread should search there, while it is unsolved.
    favourite: AtomicU64,
}

impl BusyPositions {
    pub fn for_several_threads() -> BusyPositions {
        BusyPositions((0..BUSY_SLOTS).map(|_| BusySlot::default()).collect())
    }

    pub fn is_in_use(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> Option<&BusySlot> {
        self.0.get(hash as usize % BUSY_SLOTS)
    }

    #[inline(always)]
    pub fn contains(&self, hash: u64) -> bool {
        self.slot(hash).is_some_and(|slot| slot.position.load(Relaxed) == hash)
    }

    pub fn favourite(&self, hash: u64) -> Option<u64> {
        self.slot(hash).map(|slot| slot.favourite.load(Relaxed))
    }

    pub fn set_favourite(&self, hash: u64, child: u64) {
        self.slot(hash).inspect(|slot| slot.favourite.store(child, Relaxed));
    }

    pub fn set(&self, hash: u64, is_busy: bool) {
        self.slot(hash).inspect(|slot| slot.position.store(if is_busy { hash } else { 0 }, Relaxed));
    }
}
