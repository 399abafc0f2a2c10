//! The hash table of one range of keys.

use ludex_game::graph::hash_state;

use crate::machine::prefetch;
use crate::width::width;

/// How many slots are fetched ahead of their use.
const LOOKAHEAD: usize = 16;

/// Linear probing over a key and a value, which is 0 in a free slot.
#[derive(Default)]
pub(super) struct KeyTable {
    records: Vec<u64>,
    slots: usize,
    words: usize,
    homes: Vec<usize>,
}

impl KeyTable {
    /// Empties the table, with this many slots and one that always stays free.
    pub fn reset(&mut self, slots: usize, words: usize) {
        (self.slots, self.words) = (slots + 1, words);
        self.records.clear();
        self.records.reserve_exact(self.slots * (words + 1));
        self.records.resize(self.slots * (words + 1), 0);
    }

    /// Counts each key, and appends to `fresh` those that were not there.
    pub fn count<const WORDS: usize>(&mut self, keys: &[u64], fresh: &mut Vec<u64>) {
        // Every key is written to `fresh`, which saves a branch that cannot be predicted.
        let words = width::<WORDS>(self.words);
        let mut end = fresh.len();
        fresh.resize(end + keys.len(), 0);
        let fresh_keys = &mut fresh[..];
        self.visit::<WORDS>(keys, |_, key, record| {
            fresh_keys[end..][..words].copy_from_slice(key);
            end += words * usize::from(record[words] == 0);
            record[..words].copy_from_slice(key);
            record[words] += 1;
        });
        fresh.truncate(end);
    }

    /// Stores with each key a value above 0.
    pub fn fill<const WORDS: usize>(&mut self, keys: &[u64], value: impl Fn(usize) -> u64) {
        let words = width::<WORDS>(self.words);
        self.visit::<WORDS>(keys, |index, key, record| {
            record[..words].copy_from_slice(key);
            record[words] = value(index);
        });
    }

    /// Replaces `values` with those of the keys, or 0 for one that is absent.
    pub fn get<const WORDS: usize>(&mut self, keys: &[u64], values: &mut Vec<u64>) {
        let words = width::<WORDS>(self.words);
        values.resize(keys.len() / words, 0);
        let values = &mut values[..];
        self.visit::<WORDS>(keys, |index, _, record| values[index] = record[words]);
    }

    /// Calls `visit` with each key's index, the key, and its record, or else the free slot where it belongs.
    #[inline(always)]
    fn visit<const WORDS: usize>(&mut self, keys: &[u64], mut visit: impl FnMut(usize, &[u64], &mut [u64])) {
        let words = width::<WORDS>(self.words);
        let slots = self.slots;
        let records = &mut self.records[..];
        let home = |key| ((u128::from(hash_state(key)) * slots as u128) >> 64) as usize * (words + 1);
        self.homes.clear();
        self.homes.extend(keys.chunks_exact(words).map(home));
        self.homes.extend([0; LOOKAHEAD]);
        for (index, (key, homes)) in keys.chunks_exact(words).zip(self.homes.windows(LOOKAHEAD + 1)).enumerate() {
            prefetch(&records[homes[LOOKAHEAD]]);
            let mut place = homes[0];
            loop {
                let record = &mut records[place..place + words + 1];
                let difference = key.iter().zip(&*record).fold(0, |bits, (word, stored)| bits | word ^ stored);
                // `min` makes one branch of "found or free", where `||` would make two that cannot be predicted.
                if difference.min(record[words]) == 0 {
                    visit(index, key, record);
                    break;
                }
                place = if place + words + 1 == records.len() { 0 } else { place + words + 1 };
            }
        }
    }
}
