//! An observation is kept as the bits of a row of words, and spread into bytes only when it is handed out.

/// The bits of each byte, lowest first.
static SPREAD: [[bool; 8]; 256] = {
    let mut table = [[false; 8]; 256];
    let mut place = 0;
    while place < 256 * 8 {
        table[place / 8][place % 8] = (place / 8) >> (place % 8) & 1 == 1;
        place += 1;
    }
    table
};

#[inline]
pub(crate) fn set(row: &mut [u64], entry: usize) {
    row[entry / 64] |= 1 << (entry % 64);
}

/// The entries of rows that have `size` each.
pub(crate) fn spread(rows: &[u64], size: usize) -> Vec<bool> {
    // Once the rows lie end to end without gaps, one tight loop spreads them all.
    let words = size.div_ceil(64);
    let (mut joined, mut pending, mut filled) = (Vec::with_capacity(rows.len() + 1), 0u64, 0);
    for row in rows.chunks_exact(words) {
        for (index, word) in row.iter().enumerate() {
            pending |= word << filled;
            let reached = filled + (size - 64 * index).min(64) as u32;
            if reached >= 64 {
                joined.push(pending.to_le_bytes());
                pending = word.unbounded_shr(64 - filled);
            }
            filled = reached % 64;
        }
    }
    joined.push(pending.to_le_bytes());
    let mut entries =
        Vec::from_iter(joined.as_flattened().iter().map(|byte| SPREAD[usize::from(*byte)])).into_flattened();
    entries.truncate(rows.len() / words * size);
    entries
}
