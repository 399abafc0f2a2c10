//! How the memory that is left is shared out. None of it changes what is stored.

use ludex_game::{Limits, Result};

pub(crate) const MOST_PARTS: usize = 1024;
/// What is assumed where memory has no limit.
const UNLIMITED: usize = 4 << 30;
/// The least that a thread can work with.
const LEAST: usize = 4 << 20;
/// Work that keeps no store may take this much of the temporary folder, or four times its memory.
const LEAST_ALLOWANCE: u64 = 2 << 30;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// The threads that work at once.
    pub lanes: usize,
    pub page_words: usize,
    /// How many pages of queues stay in memory.
    pub pages: usize,
    /// The most parts that successors are split into, a power of two.
    pub parts: usize,
    /// The words of successors that a part aims at, so that its hash table stays in a core's cache.
    pub part_words: usize,
    /// The bytes that a lane may spend on one part.
    pub lane_bytes: usize,
    /// The words of successors that a lane makes between two exchanges.
    pub wave_words: usize,
    /// The words of keys in a block of a table.
    pub block_words: usize,
    pub temporary_bytes: u64,
}

impl Budget {
    pub fn within(limits: &Limits, words: usize, processes: usize) -> Result<Budget> {
        // Each connection has buffers of its own.
        let reserved = (processes - 1) * LEAST;
        limits.allow(LEAST + reserved)?;
        let left = limits.memory_left().unwrap_or(UNLIMITED).saturating_sub(reserved).max(LEAST);
        let lanes = limits.threads().min(left / (2 * LEAST + 1024 * words)).max(1);
        // Pages get half, and a quarter of that may go to those that are being filled or read, one for each lane and part.
        let open_words = left / 2 / 4 / lanes / size_of::<u64>();
        let parts = 1 << (open_words / 2048).clamp(16, MOST_PARTS).ilog2();
        let page_words = 1 << (open_words / parts).clamp(512, 8192).ilog2();
        Ok(Budget {
            lanes,
            page_words,
            pages: (left / 2 / size_of::<u64>() / page_words).saturating_sub(lanes * parts),
            parts,
            part_words: 1 << 15,
            lane_bytes: left / 8 / lanes,
            wave_words: (left / 64 / lanes / size_of::<u64>()).min(if processes > 1 { 1 << 17 } else { 1 << 18 }),
            block_words: 2048,
            temporary_bytes: LEAST_ALLOWANCE.max(4 * left as u64),
        })
    }

    /// How many keys a lane can hash and sort at once, if each comes with so many other bytes.
    pub fn lane_keys(&self, words: usize, extra_bytes: usize) -> usize {
        (self.lane_bytes / (40 * words + 32 + 2 * extra_bytes)).max(2)
    }
}
