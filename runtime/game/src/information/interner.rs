//! Numbers for lists of words.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Numbers lists from 0 as they are first seen.
#[derive(Clone, Debug, Default)]
pub(super) struct Interner {
    words: Vec<u64>,
    ends: Vec<usize>,
    /// Each list's number with its hash, so that growing the table reads no list.
    table: HashTable<(u32, u32)>,
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: u32) -> &[u64] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.words[start..self.ends[number as usize]]
    }

    pub fn intern(&mut self, list: &[u64]) -> u32 {
        let hash = FxBuildHasher.hash_one(list) as u32;
        let same = |&(number, known): &(u32, u32)| known == hash && self.get(number) == list;
        if let Some(&(number, _)) = self.table.find(widen(hash), same) {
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
