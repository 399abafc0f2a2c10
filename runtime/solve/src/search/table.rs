//! The transposition table, which all threads share and none waits for.
//!
//! A bucket is a header and then whole keys, so it cannot mistake one position for another. The header holds a note on
//! each key, and a version that works as a sequence lock: it is odd during a write. A reader that sees the version
//! change reports nothing, and a writer that finds it odd gives up.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::fence;

use ludex_game::graph::{Pages, hash_state};
use ludex_game::{Player, Result};

use crate::machine::{prefetch, share};

const LINE: usize = 8;
/// A note is 0 for a free place. Otherwise its lowest bit is the victor, and the rest the logarithm of the work of the proof.
const NOTE_BITS: usize = 6;
const NOTE: u64 = (1 << NOTE_BITS) - 1;
const VERSION: u64 = 1 << (NOTE_BITS * (LINE - 1));

/// The words in a bucket, which is whole cache lines with room for two keys or more.
#[inline(always)]
fn bucket_words(words: usize) -> usize {
    (1 + 2 * words).next_multiple_of(LINE)
}

#[inline(always)]
fn ways(words: usize) -> usize {
    (bucket_words(words) - 1) / words
}

/// The memory of a table.
pub(super) struct TableMemory {
    pages: Pages,
    buckets: usize,
    words: usize,
}

impl TableMemory {
    /// An empty table of about this size.
    pub fn new(bytes: usize, words: usize) -> Result<TableMemory> {
        let buckets = (bytes / size_of::<u64>() / bucket_words(words)).max(4);
        Ok(TableMemory { pages: Pages::zeroed(buckets * bucket_words(words))?, buckets, words })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pages)
    }

    /// How many positions fit.
    pub fn capacity(&self) -> usize {
        self.buckets * ways(self.words)
    }

    pub fn table(&mut self) -> TranspositionTable<'_> {
        TranspositionTable { memory: share(&mut self.pages), buckets: self.buckets }
    }

    /// A table of another size with the same positions.
    pub fn resized(&self, bytes: usize) -> Result<TableMemory> {
        let mut memory = TableMemory::new(bytes, self.words)?;
        let table = memory.table();
        for bucket in self.pages.chunks_exact(bucket_words(self.words)) {
            for (way, key) in bucket[1..].chunks_exact(self.words).enumerate() {
                if let note @ 1.. = note_on(bucket[0], way) {
                    table.write(hash_state(key), key, note);
                }
            }
        }
        Ok(memory)
    }
}

#[derive(Clone, Copy)]
pub(super) struct TranspositionTable<'a> {
    memory: &'a [AtomicU64],
    buckets: usize,
}

impl TranspositionTable<'_> {
    #[inline(always)]
    fn bucket(&self, hash: u64, words: usize) -> &[AtomicU64] {
        let number = ((u128::from(hash) * self.buckets as u128) >> 64) as usize;
        &self.memory[number * bucket_words(words)..][..bucket_words(words)]
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u64, words: usize) {
        prefetch(&self.bucket(hash, words)[0]);
    }

    /// The victor at a position, if it is known.
    #[inline(always)]
    pub fn get(&self, hash: u64, key: &[u64]) -> Option<Player> {
        let bucket = self.bucket(hash, key.len());
        let header = bucket[0].load(Acquire);
        let mut note = 0;
        for way in 0..ways(key.len()) {
            note |= note_on(header, way) * u64::from(holds(bucket, way, key));
        }
        fence(Acquire);
        (note != 0 && header & VERSION == 0 && bucket[0].load(Relaxed) == header).then_some((note & 1) as Player)
    }

    /// Records a victor, in the place of the position in its bucket that took the least work.
    #[inline(always)]
    pub fn put(&self, hash: u64, key: &[u64], victor: Player, work: u64) {
        self.write(hash, key, u64::from((work | 1).ilog2().min(30) + 1) << 1 | victor as u64);
    }

    #[inline(always)]
    fn write(&self, hash: u64, key: &[u64], note: u64) {
        let bucket = self.bucket(hash, key.len());
        let header = bucket[0].load(Relaxed);
        let mut least = u64::MAX;
        for way in 0..ways(key.len()) {
            let worth = note_on(header, way) * u64::from(!holds(bucket, way, key));
            least = least.min(worth * LINE as u64 + way as u64);
        }
        let way = least as usize % LINE;
        if header & VERSION != 0 || bucket[0].compare_exchange(header, header | VERSION, Acquire, Relaxed).is_err() {
            return;
        }
        fence(Release);
        for (place, word) in bucket[1 + way * key.len()..][..key.len()].iter().zip(key) {
            place.store(*word, Relaxed);
        }
        let notes = header & !(NOTE << (way * NOTE_BITS)) | note << (way * NOTE_BITS);
        bucket[0].store(notes.wrapping_add(2 * VERSION), Release);
    }
}

#[inline(always)]
fn note_on(header: u64, way: usize) -> u64 {
    header >> (way * NOTE_BITS) & NOTE
}

#[inline(always)]
fn holds(bucket: &[AtomicU64], way: usize, key: &[u64]) -> bool {
    let mut difference = 0;
    for (stored, word) in bucket[1 + way * key.len()..][..key.len()].iter().zip(key) {
        difference |= stored.load(Relaxed) ^ word;
    }
    difference == 0
}

#[cfg(test)]
mod tests {
    use ludex_game::Random;

    use super::*;

    #[test]
    fn a_crowded_table_never_gives_another_positions_victor() {
        for words in [1, 2, 3, 9] {
            let mut memory = TableMemory::new(0, words).unwrap();
            let table = memory.table();
            let hammer = |seed| {
                let mut random = Random(seed);
                let mut hits = 0;
                for _ in 0..10_000 {
                    let key: Vec<_> =
                        (0..words).map(|word| random.below(if word < 3 { 4 } else { 1 }) as u64).collect();
                    let victor = key.iter().sum::<u64>() as Player % 2;
                    let known = table.get(hash_state(&key), &key);
                    assert_ne!(known, Some(1 - victor), "seed {seed}");
                    hits += usize::from(known.is_some());
                    table.put(hash_state(&key), &key, victor, random.word() >> random.below(64));
                }
                assert!(hits > 0, "seed {seed}");
            };
            std::thread::scope(|scope| (0..3).for_each(|seed| drop(scope.spawn(move || hammer(seed)))));
        }
    }
}
