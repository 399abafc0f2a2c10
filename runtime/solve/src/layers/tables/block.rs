//! Compresses a few thousand sorted keys with their values. docs/internals/store.md describes the bytes.

use rustc_hash::FxHashMap;

use crate::width::{by_width, width};

/// A decoder reads whole words, so this many bytes must follow a block in memory.
pub(crate) const PADDING: usize = 16;

/// Sorted keys, each with a value. In a table of records, the value is where one starts in `records`.
#[derive(Default)]
pub(crate) struct Entries {
    pub keys: Vec<u64>,
    pub values: Vec<u64>,
    pub records: Vec<u32>,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
        self.records.clear();
    }

    pub fn record(&self, value: u64) -> &[u32] {
        first_record(&self.records[value as usize..])
    }

    pub fn push(&mut self, key: &[u64], from: &Entries, value: u64) {
        self.keys.extend_from_slice(key);
        if from.records.is_empty() {
            self.values.push(value);
        } else {
            self.values.push(self.records.len() as u64);
            self.records.extend_from_slice(from.record(value));
        }
    }
}

/// A record in memory is its length in bytes, and then the bytes, padded with zeros.
pub(crate) fn push_record(bytes: &[u8], records: &mut Vec<u32>) {
    records.push(bytes.len() as u32);
    let start = records.len();
    records.resize(start + bytes.len().div_ceil(4), 0);
    bytemuck::cast_slice_mut(&mut records[start..])[..bytes.len()].copy_from_slice(bytes);
}

pub(crate) fn first_record(records: &[u32]) -> &[u32] {
    &records[..1 + records[0].div_ceil(4) as usize]
}

pub(crate) fn record_bytes(record: &[u32]) -> &[u8] {
    &bytemuck::cast_slice(&record[1..])[..record[0] as usize]
}

/// Seven bits a byte, lowest first, with the top bit set on all but the last.
pub(crate) fn push_varint(mut number: u64, bytes: &mut Vec<u8>) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(crate) fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// A block that is ready to be written.
pub(crate) struct Block {
    pub bytes: Vec<u8>,
    pub checksum: u32,
    pub entries: usize,
    /// Its first key and its last.
    pub bounds: Vec<u64>,
}

impl Block {
    /// There must be an entry.
    pub fn encode(keys: &[u64], values: &[u64], records: &[u32]) -> Block {
        let words = keys.len() / values.len();
        let mut bytes = Vec::new();
        by_width!(words, encode_keys(keys, words, &mut bytes));
        if records.is_empty() {
            encode_numbers(values, &mut bytes);
        } else {
            encode_records(values, records, &mut bytes);
        }
        bytes.shrink_to_fit();
        let bounds = [&keys[..words], &keys[keys.len() - words..]].concat();
        Block { checksum: crc32fast::hash(&bytes), bytes, entries: values.len(), bounds }
    }
}

/// Replaces `entries` with those of a block and its padding, unless the bytes are no block.
pub(crate) fn decode(padded: &[u8], count: usize, words: usize, entries: &mut Entries) -> Option<()> {
    let (lengths, rest) = padded.split_at_checked(count.checked_mul(words)?.div_ceil(2))?;
    entries.keys.resize(count * words, 0);
    let rest = by_width!(words, decode_keys(lengths, rest, words, &mut entries.keys))?;
    entries.values.resize(count, 0);
    let rest = decode_numbers(rest, &mut entries.values)?;
    entries.records.clear();
    let mut rest = &rest[..rest.len().checked_sub(PADDING)?];
    let mut starts = Vec::new();
    while !rest.is_empty() {
        let length = usize::try_from(take_varint(&mut rest)?).ok()?;
        starts.push(entries.records.len() as u64);
        push_record(rest.split_off(..length)?, &mut entries.records);
    }
    if !starts.is_empty() {
        entries
            .values
            .iter_mut()
            .try_for_each(|value| starts.get(usize::try_from(*value).ok()?).map(|start| *value = *start))?;
    }
    Some(())
}

fn encode_keys<const WORDS: usize>(keys: &[u64], words: usize, bytes: &mut Vec<u8>) {
    let words = width::<WORDS>(words);
    bytes.resize(keys.len().div_ceil(2) + 8 * keys.len(), 0);
    let (lengths, data) = bytes.split_at_mut(keys.len().div_ceil(2));
    let mut end = 0;
    for (index, word) in keys.iter().enumerate() {
        let change = word.wrapping_sub(if index < words { 0 } else { keys[index - words] });
        // Keys are sorted, so a first word never falls. The change in any other may be negative, and is zigzag-coded.
        let code = if index % words == 0 { change } else { change << 1 ^ (change as i64 >> 63) as u64 };
        let length = (71 - code.leading_zeros()) / 8;
        lengths[index / 2] |= (length as u8) << (index % 2 * 4);
        data[end..end + 8].copy_from_slice(&code.to_le_bytes());
        end += length as usize;
    }
    bytes.truncate(keys.len().div_ceil(2) + end);
}

fn decode_keys<'b, const WORDS: usize>(
    lengths: &[u8],
    data: &'b [u8],
    words: usize,
    keys: &mut [u64],
) -> Option<&'b [u8]> {
    const MASKS: [u64; 16] = {
        let mut masks = [u64::MAX; 16];
        let mut length = 0;
        while length < 8 {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    let words = width::<WORDS>(words);
    let mut end = 0;
    let mut first = 0u64;
    for index in 0..keys.len() {
        let length = usize::from(lengths[index / 2] >> (index % 2 * 4) & 15);
        let code = u64::from_le_bytes(*data.get(end..end + 8)?.first_chunk()?) & MASKS[length];
        end += length;
        keys[index] = if index % words == 0 {
            first = first.wrapping_add(code);
            first
        } else {
            (code >> 1 ^ (code & 1).wrapping_neg()).wrapping_add(if index < words { 0 } else { keys[index - words] })
        };
    }
    data.get(end..)
}

/// The least number, and how far each lies above it, all in the same number of bits.
fn encode_numbers(numbers: &[u64], bytes: &mut Vec<u8>) {
    let (least, most) = numbers.iter().fold((u64::MAX, 0), |(least, most), &it| (least.min(it), most.max(it)));
    let bits = 64 - (most - least).leading_zeros();
    push_varint(least, bytes);
    bytes.push(bits as u8);
    let (mut pending, mut pending_bits) = (0u128, 0);
    for number in numbers.iter().take(if bits == 0 { 0 } else { usize::MAX }) {
        pending |= u128::from(number - least) << pending_bits;
        pending_bits += bits;
        if pending_bits >= 64 {
            bytes.extend_from_slice(&(pending as u64).to_le_bytes());
            (pending, pending_bits) = (pending >> 64, pending_bits - 64);
        }
    }
    bytes.extend_from_slice(&pending.to_le_bytes()[..pending_bits.div_ceil(8) as usize]);
}

fn decode_numbers<'b>(mut bytes: &'b [u8], numbers: &mut [u64]) -> Option<&'b [u8]> {
    let least = take_varint(&mut bytes)?;
    let bits = usize::from(*bytes.split_off_first().filter(|bits| **bits <= 64)?);
    if bits == 0 {
        numbers.fill(least);
        return Some(bytes);
    }
    for (index, number) in numbers.iter_mut().enumerate() {
        let around = u128::from_le_bytes(*bytes.get(index * bits / 8..)?.first_chunk()?);
        *number = least.wrapping_add((around >> (index * bits % 8)) as u64 & u64::MAX >> (64 - bits));
    }
    bytes.get((numbers.len() * bits).div_ceil(8)..)
}

/// Each distinct record is written once, and entries give its number.
fn encode_records(starts: &[u64], records: &[u32], bytes: &mut Vec<u8>) {
    let mut known = FxHashMap::default();
    let mut distinct = Vec::new();
    let number = |start: &u64| {
        let record = record_bytes(&records[*start as usize..]);
        let next = known.len() as u64;
        *known.entry(record).or_insert_with(|| {
            push_varint(record.len() as u64, &mut distinct);
            distinct.extend_from_slice(record);
            next
        })
    };
    encode_numbers(&starts.iter().map(number).collect::<Vec<_>>(), bytes);
    bytes.append(&mut distinct);
}

#[cfg(test)]
mod tests {
    use ludex_game::Random;
    use pretty_assertions::assert_eq;

    use super::{Block, Entries, PADDING, decode, push_record};

    #[test]
    fn blocks_give_back_their_entries_and_survive_any_bytes() {
        for seed in 0..300 {
            let mut random = Random::stream(seed, 0);
            let words = 1 + random.below(4);
            let count = 1 + random.below(20);
            let shift = random.below(64);
            let mut entries = Entries::default();
            entries.keys.extend((0..count * words).map(|_| random.word() >> random.below(64)));
            crate::layers::keys::sort(&mut entries.keys, words);
            for _ in 0..count {
                entries.values.push(if seed % 2 == 0 { random.word() >> shift } else { entries.records.len() as u64 });
                if seed % 2 == 1 {
                    push_record(&vec![random.below(2) as u8; 70 * random.below(3)], &mut entries.records);
                }
            }
            let mut bytes = Block::encode(&entries.keys, &entries.values, &entries.records).bytes;
            bytes.extend([0; PADDING]);
            let mut decoded = Entries::default();
            decode(&bytes, count, words, &mut decoded).unwrap();
            let meanings = |entries: &Entries| -> Vec<Vec<u64>> {
                let record = |value: u64| entries.record(value).iter().map(|part| u64::from(*part)).collect();
                entries.values.iter().map(|&value| if seed % 2 == 0 { vec![value] } else { record(value) }).collect()
            };
            assert_eq!((&decoded.keys, meanings(&decoded)), (&entries.keys, meanings(&entries)), "seed {seed}");
            let place = random.below(bytes.len());
            bytes[place] = random.word() as u8;
            assert!(decode(&bytes, count, words, &mut decoded).is_none() || decoded.len() == count);
        }
    }
}
