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
pub(super) struct BusyPositions(Vec<AtomicU64>);

impl BusyPositions {
    pub fn for_several_threads() -> BusyPositions {
        BusyPositions((0..BUSY_SLOTS).map(|_| AtomicU64::default()).collect())
    }

    pub fn is_in_use(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline(always)]
    pub fn contains(&self, hash: u64) -> bool {
        matches!(self.0.get(hash as usize % BUSY_SLOTS), Some(slot) if slot.load(Relaxed) == hash)
    }

    pub fn set(&self, hash: u64, is_busy: bool) {
        if let Some(slot) = self.0.get(hash as usize % BUSY_SLOTS) {
            slot.store(if is_busy { hash } else { 0 }, Relaxed);
        }
    }
}
