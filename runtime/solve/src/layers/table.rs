//! The hash table of one shard.

use ludex_game::graph::{Pages, hash_state, same_state};
use ludex_game::{Limits, Result};

use crate::machine::prefetch;

/// How many slots are fetched ahead of their use.
pub(super) const LOOKAHEAD: usize = 24;

/// Linear probing over records that start with a whole state. The root's state marks a free slot, so the root counts as
/// present from the start. Methods take the widths of a state and a record, which callers make constant.
#[derive(Default)]
pub(super) struct Table {
    pages: Pages,
    slots: usize,
    len: usize,
}

impl Table {
    /// Empties the table, with room for `records` copies of `blank`, which is the record of a free slot.
    pub fn reset(&mut self, records: usize, slots_per_record: f64, blank: &[u64], limits: &Limits) -> Result<()> {
        (self.slots, self.len) = ((records as f64 * slots_per_record) as usize + 8, 0);
        let words = self.slots * blank.len();
        if words > self.pages.len() {
            self.pages = Pages::default();
            if words > 1 << 16 {
                limits.allow(words * size_of::<u64>())?;
            }
            // Pages take no memory until they are touched, and the spare ones save later layers from starting afresh.
            self.pages = Pages::zeroed(2 * words)?;
        }
        match blank {
            [word, rest @ ..] if rest.iter().all(|other| other == word) => self.pages[..words].fill(*word),
            _ => self.pages[..words].chunks_exact_mut(blank.len()).for_each(|slot| slot.copy_from_slice(blank)),
        }
        Ok(())
    }

    /// Adds states, and appends to `fresh` those that were not there.
    #[inline(always)]
    pub fn insert(&mut self, states: &[u64], root: &[u64], fresh: &mut Vec<u64>, limits: &Limits) -> Result<()> {
        let words = root.len();
        let needed = self.len + states.len() / words;
        if 4 * needed >= 3 * self.slots {
            self.grow(needed, root, limits)?;
        }
        let (slots, records) = (self.slots, &mut *self.pages);
        let mut ahead = states.chunks_exact(words).map(|state| home(hash_state(state), slots) * words);
        ahead.by_ref().take(LOOKAHEAD).for_each(|place| prefetch(&records[place]));
        // Every state is written to its slot and to `fresh`, which saves a branch that cannot be predicted.
        let start = fresh.len();
        fresh.resize(start + states.len(), 0);
        let (added, mut end) = (&mut fresh[start..], 0);
        for state in states.chunks_exact(words) {
            if let Some(place) = ahead.next() {
                prefetch(&records[place]);
            }
            let place = probe(records, slots, hash_state(state), state, root, words);
            let slot = &mut records[place..][..words];
            added[end..][..words].copy_from_slice(state);
            end += words * usize::from(difference(slot, state) != 0);
            slot.copy_from_slice(state);
        }
        fresh.truncate(start + end);
        self.len += end / words;
        Ok(())
    }

    #[cold]
    fn grow(&mut self, records: usize, root: &[u64], limits: &Limits) -> Result<()> {
        let old = std::mem::take(self);
        self.reset(records, 2.25, root, limits)?;
        self.len = old.len;
        for state in old.pages.chunks_exact(root.len()).take(old.slots).filter(|state| !same_state(state, root)) {
            let place = probe(&self.pages, self.slots, hash_state(state), state, root, root.len());
            self.pages[place..][..root.len()].copy_from_slice(state);
        }
        Ok(())
    }

    /// Stores a value beside each state, in a table with room for them.
    #[inline(always)]
    pub fn fill(&mut self, states: &[u64], values: &[u32], root: &[u64]) {
        let (words, slots, records) = (root.len(), self.slots, &mut *self.pages);
        let mut ahead = states.chunks_exact(words).skip(LOOKAHEAD);
        for (state, value) in states.chunks_exact(words).zip(values) {
            if let Some(later) = ahead.next() {
                prefetch(&records[home(hash_state(later), slots) * (words + 1)]);
            }
            let place = probe(records, slots, hash_state(state), state, root, words + 1);
            records[place..][..words].copy_from_slice(state);
            records[place + words] = u64::from(*value);
        }
    }

    pub fn values(&self) -> Values<'_> {
        Values { records: &self.pages, slots: self.slots }
    }
}

/// A filled table, for reading.
pub(super) struct Values<'a> {
    records: &'a [u64],
    slots: usize,
}

impl Values<'_> {
    #[inline(always)]
    pub fn prefetch(&self, hash: u64, words: usize) {
        prefetch(&self.records[home(hash, self.slots) * (words + 1)]);
    }

    /// The value of a state, or that of a free slot.
    #[inline(always)]
    pub fn get(&self, hash: u64, state: &[u64], root: &[u64]) -> u32 {
        self.records[probe(self.records, self.slots, hash, state, root, root.len() + 1) + root.len()] as u32
    }
}

#[inline(always)]
fn home(hash: u64, slots: usize) -> usize {
    ((u128::from(hash) * slots as u128) >> 64) as usize
}

#[inline(always)]
fn difference(record: &[u64], state: &[u64]) -> u64 {
    record.iter().zip(state).fold(0, |difference, (left, right)| difference | left ^ right)
}

/// Where the record of `state` starts, or else the free slot where it belongs.
#[inline(always)]
fn probe(records: &[u64], slots: usize, hash: u64, state: &[u64], root: &[u64], stride: usize) -> usize {
    let mut slot = home(hash, slots);
    loop {
        let record = &records[slot * stride..][..root.len()];
        // A product is one test where `||` is two, and which of them holds cannot be predicted.
        if u128::from(difference(record, state)) * u128::from(difference(record, root)) == 0 {
            return slot * stride;
        }
        slot = if slot + 1 == slots { 0 } else { slot + 1 };
    }
}
