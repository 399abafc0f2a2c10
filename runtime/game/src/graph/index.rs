//! Hash tables from states to their numbers.

use ludex_diagnostic::Diagnostic;

use super::{Pages, Position};
use crate::Result;

/// A hash in which every bit depends on the whole state.
#[inline]
pub fn hash_state(state: &[u64]) -> u64 {
    let fold = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    let hash = state.iter().fold(0x2d35_8dcc_aa6c_78a5, fold).wrapping_mul(0xd6e8_feb8_6659_fd93);
    hash ^ hash >> 32
}

/// Equality for states of one game. It is quicker than `==`, which calls `memcmp` for a word or two.
#[inline]
pub fn same_state(left: &[u64], right: &[u64]) -> bool {
    left.iter().zip(right).all(|(left, right)| left == right)
}

/// Which of a power of two of shards holds a hash.
#[inline]
pub(super) fn shard_of(hash: u64, shards: usize) -> usize {
    hash as usize & (shards - 1)
}

pub(super) fn check_positions(positions: usize) -> Result<Position> {
    const MOST: usize = 3 << 30;
    if positions > MOST {
        return Err(Diagnostic::limit(format!("the game's graph has more than the limit of {MOST} positions")).into());
    }
    Ok(positions as Position)
}

const NUMBER: u64 = u32::MAX as u64;

/// A hash table, by linear probing, of the numbers of states that the caller keeps. A free slot is 0. Any other has the
/// top half of a state's hash in its top half, and the state's number plus 1 in the bottom. Slots are in the order of
/// their hashes, so growing is a sequential copy.
#[derive(Default)]
pub(super) struct StateIndex {
    slots: Pages,
    len: usize,
}

#[inline]
fn home(hash: u64, slots: usize) -> usize {
    (((hash >> 32) * slots as u64) >> 32) as usize
}

/// The number that `matches`, or else the free slot where it belongs.
#[inline]
fn probe(slots: &[u64], hash: u64, matches: impl Fn(Position) -> bool) -> Result<Position, usize> {
    let mut place = home(hash, slots.len());
    loop {
        let slot = slots[place];
        if slot == 0 {
            return Err(place);
        }
        if (slot ^ hash) <= NUMBER && matches(slot as Position - 1) {
            return Ok(slot as Position - 1);
        }
        place = (place + 1) & (slots.len() - 1);
    }
}

impl StateIndex {
    /// Makes room, so that no slot moves during this many insertions.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let needed = (self.len + more) * 4 / 3 + 1;
        if needed > self.slots.len() {
            let mut grown = Pages::zeroed(needed.next_power_of_two().max(16))?;
            let slots = &mut *grown;
            for &slot in self.slots.iter().filter(|slot| **slot != 0) {
                if let Err(free) = probe(slots, slot, |_| false) {
                    slots[free] = slot;
                }
            }
            self.slots = grown;
        }
        Ok(())
    }

    #[inline]
    pub fn find(&self, hash: u64, matches: impl Fn(Position) -> bool) -> Option<Position> {
        if self.len == 0 { None } else { probe(&self.slots, hash, matches).ok() }
    }

    /// The number that `matches`, or else the slot where `number` is now stored. Room must have been reserved.
    #[inline]
    pub fn insert(
        &mut self,
        hash: u64,
        number: Position,
        matches: impl Fn(Position) -> bool,
    ) -> Result<Position, usize> {
        let slots = &mut *self.slots;
        probe(slots, hash, matches).inspect_err(|&free| {
            slots[free] = hash & !NUMBER | u64::from(number + 1);
            self.len += 1;
        })
    }

    #[inline]
    pub fn renumber(&mut self, slot: usize, number: Position) {
        let slot = &mut self.slots[slot];
        *slot = *slot & !NUMBER | u64::from(number + 1);
    }

    /// Reads the slots of some hashes with no branch between them, so that their cache misses overlap.
    #[inline]
    pub fn warm(&self, hashes: impl Iterator<Item = u64>) {
        let slots = &*self.slots;
        std::hint::black_box(hashes.fold(0, |sum, hash| sum ^ slots[home(hash, slots.len())]));
    }
}

/// Distinct states, numbered as they are inserted.
pub struct StateSet {
    words: usize,
    states: Vec<u64>,
    index: StateIndex,
}

impl StateSet {
    pub fn new(words: usize) -> StateSet {
        StateSet { words, states: Vec::new(), index: StateIndex::default() }
    }

    pub fn len(&self) -> usize {
        self.index.len
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    #[inline]
    pub fn state(&self, number: Position) -> &[u64] {
        &self.states[number as usize * self.words..][..self.words]
    }

    /// All the states, end to end.
    pub fn states(&self) -> &[u64] {
        &self.states
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<Position> {
        self.index.find(hash_state(state), |number| same_state(self.state(number), state))
    }

    pub(super) fn into_parts(self) -> (usize, Vec<u64>, StateIndex) {
        (self.words, self.states, self.index)
    }

    /// The state's number, and whether it is new.
    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> Result<(Position, bool)> {
        let next = check_positions(self.len())?;
        self.index.reserve(1)?;
        let matches = |number| same_state(&self.states[number as usize * self.words..], state);
        let known = self.index.insert(hash_state(state), next, matches);
        if known.is_err() {
            self.states.extend_from_slice(state);
        }
        Ok((known.unwrap_or(next), known.is_err()))
    }
}
