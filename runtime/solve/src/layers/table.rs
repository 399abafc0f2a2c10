//! The hash table of one shard.

use ludex_game::graph::{Pages, hash_state, same_state};
use ludex_game::{Limits, Result};

use crate::machine::prefetch;
use crate::width::width;

/// How many slots are fetched ahead of their use.
pub(super) const LOOKAHEAD: usize = 32;

/// Linear probing over records that start with a whole state. The root's state marks a free slot, so the root counts as
/// present from the start.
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
    pub fn insert<const WORDS: usize>(
        &mut self,
        states: &[u64],
        root: &[u64],
        fresh: &mut Vec<u64>,
        limits: &Limits,
    ) -> Result<()> {
        let words = width::<WORDS>(root.len());
        let needed = self.len + states.len() / words;
        if 4 * needed >= 3 * self.slots {
            self.grow(needed, root, limits)?;
        }
        // Every state is written to its slot and to `fresh`, which saves a branch that cannot be predicted.
        let start = fresh.len();
        fresh.resize(start + states.len(), 0);
        let (added, mut end) = (&mut fresh[start..], 0);
        let (slots, records, root) = (self.slots, &mut *self.pages, &root[..words]);
        for (index, state) in states.chunks_exact(words).enumerate() {
            fetch_ahead(records, slots, states, index, words, words);
            let place = probe(records, slots, state, root, words);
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
            let place = probe(&self.pages, self.slots, state, root, root.len());
            self.pages[place..][..root.len()].copy_from_slice(state);
        }
        Ok(())
    }

    /// Stores a value beside each state, in a table with room for them.
    pub fn fill<const WORDS: usize>(&mut self, states: &[u64], values: &[u32], root: &[u64]) {
        let words = width::<WORDS>(root.len());
        let (slots, records, root) = (self.slots, &mut *self.pages, &root[..words]);
        for (index, state) in states.chunks_exact(words).enumerate() {
            fetch_ahead(records, slots, states, index, words, words + 1);
            let place = probe(records, slots, state, root, words + 1);
            records[place..][..words].copy_from_slice(state);
            records[place + words] = u64::from(values[index]);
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
    pub fn prefetch(&self, state: &[u64]) {
        prefetch(&self.records[home(state, self.slots) * (state.len() + 1)]);
    }

    /// The value of a state, or that of a free slot.
    #[inline(always)]
    pub fn get(&self, state: &[u64], root: &[u64]) -> u32 {
        self.records[probe(self.records, self.slots, state, root, root.len() + 1) + root.len()] as u32
    }
}

#[inline(always)]
fn home(state: &[u64], slots: usize) -> usize {
    ((u128::from(hash_state(state)) * slots as u128) >> 64) as usize
}

/// Fetches the slots of the states that soon follow the one at `index`, unless an earlier call has.
#[inline(always)]
fn fetch_ahead(records: &[u64], slots: usize, states: &[u64], index: usize, words: usize, stride: usize) {
    let start = if index == 0 { 0 } else { index + LOOKAHEAD };
    for later in start..(index + LOOKAHEAD + 1).min(states.len() / words) {
        prefetch(&records[home(&states[later * words..][..words], slots) * stride]);
    }
}

/// Zero just if the record is that of the state.
#[inline(always)]
fn difference(record: &[u64], state: &[u64]) -> u64 {
    let mut difference = 0;
    for (stored, word) in record.iter().zip(state) {
        difference |= stored ^ word;
    }
    difference
}

/// Where the record of `state` starts, or else the free slot where it belongs.
#[inline(always)]
fn probe(records: &[u64], slots: usize, state: &[u64], root: &[u64], stride: usize) -> usize {
    let mut slot = home(state, slots);
    loop {
        let record = &records[slot * stride..][..root.len()];
        // This is one test where `||` is two, and which of them holds cannot be predicted.
        if difference(record, state).min(difference(record, root)) == 0 {
            return slot * stride;
        }
        slot = if slot + 1 == slots { 0 } else { slot + 1 };
    }
}
