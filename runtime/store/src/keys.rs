//! Keys, which are states in a store's layout. Lists of them lie end to end, and are ordered word by word.

use ludex_solve::width;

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
pub(crate) fn owner<const WORDS: usize>(key: &[u64], shards: usize) -> usize {
    let mut hash = 0u64;
    for word in &key[..width::<WORDS>(key.len())] {
        hash = (hash ^ word).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        hash = (hash ^ hash >> 32).wrapping_mul(0x94d0_49bb_1331_11eb);
        hash ^= hash >> 32;
    }
    (((hash >> 32) * shards as u64) >> 32) as usize
}
