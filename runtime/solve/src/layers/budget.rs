//! How the memory that is left is shared out. None of it changes what is stored.

use ludex_game::{Limits, Result};

pub(crate) const MOST_PARTS: usize = 1024;
/// The bytes that are assumed to be free where memory has no limit.
const UNLIMITED: usize = (if usize::BITS > 32 { 4 } else { 1 }) << 30;
/// The least that a thread can work with.
const LEAST: usize = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct MemoryPlan {
    /// How many threads work at once. A lane is one thread's share of a round.
    pub lanes: usize,
    pub page_words: usize,
    /// How many pages stay in memory, if there is a scratch file for the rest.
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
}

impl MemoryPlan {
    /// The plan for keys of `words` words, in one of so many processes.
    pub fn within(limits: &Limits, words: usize, processes: usize) -> Result<MemoryPlan> {
        // Each connection has buffers of its own.
        let reserved = (processes - 1) * LEAST;
        limits.allow(LEAST + reserved)?;
        let left = limits.memory_left().unwrap_or(UNLIMITED).saturating_sub(reserved).max(LEAST);
        let lanes = limits.threads().min(left / (2 * LEAST + 1024 * words)).max(1);
        // Pages get half, and a quarter of that may go to those that are being filled or read, one for each lane and part.
        let open_words = left / 2 / 4 / lanes / size_of::<u64>();
        let parts = 1 << (open_words / 2048).clamp(16, MOST_PARTS).ilog2();
        let page_words = 1 << (open_words / parts).clamp(512, 8192).ilog2();
        Ok(MemoryPlan {
            lanes,
            page_words,
            pages: (left / 2 / size_of::<u64>() / page_words).saturating_sub(lanes * parts),
            parts,
            part_words: 1 << 15,
            lane_bytes: left / 8 / lanes,
            wave_words: (left / 64 / lanes / size_of::<u64>()).min(if processes > 1 { 1 << 17 } else { 1 << 18 }),
            block_words: 2048,
        })
    }

    /// How many keys a lane can hash and sort at once, if each comes with so many other bytes.
    pub(super) fn lane_keys(&self, words: usize, extra_bytes: usize) -> usize {
        (self.lane_bytes / (40 * words + 32 + 2 * extra_bytes)).max(2)
    }
}
