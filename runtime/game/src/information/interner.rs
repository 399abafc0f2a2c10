//! Numbers for lists of words.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Numbers lists from 0 as they are first seen.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    words: Vec<u64>,
    ends: Vec<usize>,
    /// Each list's number with its hash, so that growing the table reads no list.
    table: HashTable<(u32, u32)>,
}

impl Interner {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: u32) -> &[u64] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.words[start..self.ends[number as usize]]
    }

    #[inline]
    pub fn find(&self, list: &[u64]) -> Option<u32> {
        self.find_by_hash(list, FxBuildHasher.hash_one(list) as u32)
    }

    #[inline]
    fn find_by_hash(&self, list: &[u64], hash: u32) -> Option<u32> {
        let same = |&(number, known): &(u32, u32)| known == hash && self.get(number) == list;
        self.table.find(widen(hash), same).map(|(number, _)| *number)
    }

    /// Forgets all but the first so many lists.
    pub fn truncate(&mut self, len: usize) {
        if len < self.len() {
            self.ends.truncate(len);
            self.words.truncate(self.ends.last().copied().unwrap_or(0));
            self.table.retain(|(number, _)| (*number as usize) < len);
        }
    }

    #[inline]
    pub fn intern(&mut self, list: &[u64]) -> u32 {
        let hash = FxBuildHasher.hash_one(list) as u32;
        if let Some(number) = self.find_by_hash(list, hash) {
            return number;
        }
        let number = self.ends.len() as u32;
        self.words.extend_from_slice(list);
        self.ends.push(self.words.len());
        self.table.insert_unique(widen(hash), (number, hash), |&(_, hash)| widen(hash));
        number
    }
}

/// The table takes the bucket from a hash's low bits and the tag from its high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
