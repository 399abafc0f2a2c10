//! The states of one shard that have been seen, as a hash set that takes them in batches.

use ludex_game::graph::{Pages, hash_state, same_state};
use ludex_game::{Limits, Result};

use crate::machine::prefetch;
use crate::width::width;

/// How many slots are fetched ahead of their use.
const LOOKAHEAD: usize = 32;

/// Linear probing over whole states. The root's state marks a free slot, so the root counts as seen from the start.
#[derive(Default)]
pub(super) struct SeenStates {
    pages: Pages,
    slots: usize,
    len: usize,
}

impl SeenStates {
    /// Empties the set, with room for `records` states.
    pub fn reset(&mut self, records: usize, slots_per_record: f64, root: &[u64], limits: &Limits) -> Result<()> {
        let slots = (records as f64 * slots_per_record) as usize + 8;
        // If a limit stops this, other threads may still use the set, and must find it to have no room.
        (self.slots, self.len) = (0, 0);
        let words = slots.saturating_mul(root.len());
        if words > self.pages.len() {
            self.pages = Pages::default();
            if words > 1 << 16 {
                limits.allow(words.saturating_mul(size_of::<u64>()))?;
            }
            // Pages take no memory until they are touched, and the spare ones save later layers from starting afresh.
            self.pages = Pages::zeroed(words.saturating_mul(2))?;
        }
        self.slots = slots;
        match root {
            [word, rest @ ..] if rest.iter().all(|other| other == word) => self.pages[..words].fill(*word),
            _ => self.pages[..words].chunks_exact_mut(root.len()).for_each(|slot| slot.copy_from_slice(root)),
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
        let added = &mut fresh[start..];
        let slots = self.slots;
        let records = &mut *self.pages;
        let root = &root[..words];
        let mut end = 0;
        for (index, state) in states.chunks_exact(words).enumerate() {
            fetch_ahead(records, slots, states, index, words);
            let place = probe(records, slots, state, root);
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
            let place = probe(&self.pages, self.slots, state, root);
            self.pages[place..][..root.len()].copy_from_slice(state);
        }
        Ok(())
    }
}

#[inline(always)]
fn home(state: &[u64], slots: usize) -> usize {
    ((u128::from(hash_state(state)) * slots as u128) >> 64) as usize
}

/// Fetches the slots of the states that soon follow the one at `index`, unless an earlier call has.
#[inline(always)]
fn fetch_ahead(records: &[u64], slots: usize, states: &[u64], index: usize, words: usize) {
    let start = if index == 0 { 0 } else { index + LOOKAHEAD };
    for later in start..(index + LOOKAHEAD + 1).min(states.len() / words) {
        prefetch(&records[home(&states[later * words..][..words], slots) * words]);
    }
}

/// Zero if and only if the record is that of the state.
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
fn probe(records: &[u64], slots: usize, state: &[u64], root: &[u64]) -> usize {
    let mut slot = home(state, slots);
    loop {
        let record = &records[slot * root.len()..][..root.len()];
        // `min` makes one branch of "found or free", where `||` would make two that cannot be predicted.
        if difference(record, state).min(difference(record, root)) == 0 {
            return slot * root.len();
        }
        slot = if slot + 1 == slots { 0 } else { slot + 1 };
    }
}
