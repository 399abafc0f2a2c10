//! The two ways to keep how often each key has occurred: for good, and for one random play.

use ludex_game::Result;
use ludex_game::information::Interner;

use super::multisets::Multisets;

/// Numbers records. Two have the same number just if each key occurs equally often in both. The empty one is 0.
#[derive(Default)]
pub(super) struct RecordTable {
    keys: Interner,
    /// Of the numbers of keys.
    multisets: Multisets,
}

impl RecordTable {
    pub fn count(&self, record: u64, key: &[u64]) -> u32 {
        self.keys.find(key).map_or(0, |key| self.multisets.count(record as u32, key))
    }

    /// The record in which a key has occurred so many times more.
    pub fn add(&mut self, record: u64, key: &[u64], times: u32) -> Result<u64> {
        self.multisets.add(record as u32, self.keys.intern(key), times).map(u64::from)
    }

    /// A copy of a record, for plays to start from.
    pub fn open(&self, record: u64) -> PlayRecord {
        let mut play = PlayRecord::default();
        for (key, count) in self.multisets.members(record as u32) {
            play.keys.intern(self.keys.get(key));
            play.at_start.push(count);
        }
        play.counts.clone_from(&play.at_start);
        play
    }

    pub fn keep(&mut self, play: &PlayRecord) -> Result<u64> {
        (0..).zip(&play.counts).try_fold(0, |record, (key, count)| self.add(record, play.keys.get(key), *count))
    }
}

/// The record of the random play that is being made.
#[derive(Clone, Default)]
pub(super) struct PlayRecord {
    keys: Interner,
    /// By the numbers of the keys.
    counts: Vec<u32>,
    at_start: Vec<u32>,
}

impl PlayRecord {
    #[inline]
    pub fn count(&self, key: &[u64]) -> u32 {
        self.keys.find(key).map_or(0, |key| self.counts[key as usize])
    }

    #[inline]
    pub fn add(&mut self, key: &[u64]) {
        match self.counts.get_mut(self.keys.intern(key) as usize) {
            Some(count) => *count += 1,
            None => self.counts.push(1),
        }
    }

    /// Forgets the play so far.
    pub fn restart(&mut self) {
        self.keys.truncate(self.at_start.len());
        self.counts.clone_from(&self.at_start);
    }
}
