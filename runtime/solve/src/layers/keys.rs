//! Keys, which are states as the tables hold them. Lists of them lie end to end, and are ordered word by word.
//!
//! A key is simply the state, except in a store made by a compiler that laid the variables out differently.

use crate::width::width;

#[inline(always)]
pub(crate) fn less<const WORDS: usize>(left: &[u64], right: &[u64]) -> bool {
    let pair = |key: &[u64]| u128::from(key[0]) << 64 | u128::from(key[1]);
    match WORDS {
        1 => left[0] < right[0],
        2 => pair(left) < pair(right),
        _ => left < right,
    }
}

pub(crate) fn sort(keys: &mut Vec<u64>, words: usize) {
    match words {
        1 => keys.sort_unstable(),
        2 => keys.as_chunks_mut::<2>().0.sort_unstable_by_key(|key| u128::from(key[0]) << 64 | u128::from(key[1])),
        _ => {
            let mut order: Vec<_> = keys.chunks_exact(words).collect();
            order.sort_unstable();
            *keys = order.concat();
        }
    }
}

/// The shard that holds a key. This is part of the format, so it shares nothing with the hash tables in memory.
#[inline(always)]
pub fn shard_of_key<const WORDS: usize>(key: &[u64], shards: usize) -> usize {
    let mut hash = 0u64;
    for word in &key[..width::<WORDS>(key.len())] {
        hash = (hash ^ word).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        hash = (hash ^ hash >> 32).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^= hash >> 32;
    }
    (((hash >> 32) * shards as u64) >> 32) as usize
}

/// The translations between a game's states and the keys.
pub struct KeyMapping {
    pub to_key: Translation,
    pub to_state: Translation,
}

impl KeyMapping {
    pub fn identity(words: usize) -> KeyMapping {
        KeyMapping { to_key: Translation::identity(words), to_state: Translation::identity(words) }
    }
}

/// How some bits get from one layout to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BitMove {
    pub from_word: usize,
    pub to_word: usize,
    pub rotation: u32,
}

/// Moves the bits of states from one layout to another.
pub struct Translation {
    from_words: usize,
    pub(super) to_words: usize,
    /// Each move with the mask of the bits that make it. `None` if nothing moves.
    moves: Option<Vec<(BitMove, u64)>>,
}

impl Translation {
    pub fn new(from_words: usize, to_words: usize, moves: Vec<(BitMove, u64)>) -> Translation {
        Translation { from_words, to_words, moves: Some(moves) }
    }

    pub fn identity(words: usize) -> Translation {
        Translation { from_words: words, to_words: words, moves: None }
    }

    pub(super) fn is_identity(&self) -> bool {
        self.moves.is_none()
    }

    pub(super) fn append(&self, states: &[u64], translated: &mut Vec<u64>) {
        let Some(moves) = &self.moves else { return translated.extend_from_slice(states) };
        for state in states.chunks_exact(self.from_words) {
            let start = translated.len();
            translated.resize(start + self.to_words, 0);
            for &(BitMove { from_word, to_word, rotation }, bits) in moves {
                translated[start + to_word] |= (state[from_word] & bits).rotate_left(rotation);
            }
        }
    }

    pub fn of(&self, states: &[u64]) -> Vec<u64> {
        let mut translated = Vec::new();
        self.append(states, &mut translated);
        translated
    }
}
