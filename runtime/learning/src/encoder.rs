//! Turns packed features into one-hot arrays.
//!
//! Where a feature lies in bit planes, each of its channels is a conjunction of those planes, some of them negated. That
//! is computed for up to 64 cells at once, and a table spreads the result over the array, eight cells at a time. Other
//! features are read as numbers, each of which sets one entry.

use std::iter::repeat;

use ludex_game::Result;

use crate::parts::Parts;
use crate::{Digits, Entry, Feature, Guard};

/// A number with at most so many values is always one-hot,
const FEW_VALUES: u64 = 16;
/// and a larger one only if its part then has at most so many entries. Otherwise its binary digits are shown.
const MAX_ONE_HOT: u64 = 1024;
/// Each operation runs over so many states in turn, which keeps its loop tight and their rows in the cache.
const STATES_AT_ONCE: usize = 64;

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

#[derive(Default)]
pub(crate) struct Encoder {
    pub parts: Parts,
    /// In the order of their entries, since a run may write zeros past its end.
    strips: Vec<Strip>,
    fields: Vec<Field>,
}

/// That the bit at an address has a value.
#[derive(Clone, Copy)]
struct Literal {
    address: usize,
    value: bool,
}

/// Entries whose literals are those of the first, each moved up within its word by the same distance.
struct Strip {
    literals: Vec<Literal>,
    runs: Vec<Run>,
}

/// Up to eight neighbouring entries, at neighbouring distances.
struct Run {
    offset: usize,
    distance: usize,
    length: usize,
}

/// Sets the entry at `offset` plus each code times its stride, if the guards hold.
struct Field {
    offset: usize,
    codes: Vec<(Digits, usize)>,
    guards: Vec<Guard>,
}

impl Encoder {
    pub fn new(features: &[Feature]) -> Result<Encoder> {
        let mut encoder = Encoder::default();
        features.iter().try_for_each(|feature| encoder.add(feature))?;
        Ok(encoder)
    }

    /// The channels come before the two axes of a board, and otherwise last.
    fn add(&mut self, feature: &Feature) -> Result<()> {
        let Feature { name, axes, values, entries } = feature;
        let Some(first) = entries.first() else { return Ok(()) };
        let is_binary = matches!(values[..], [count]
            if count > FEW_VALUES && count.saturating_mul(entries.len() as u64) > MAX_ONE_HOT);
        let channels: Vec<usize> =
            if is_binary { vec![first.codes[0].count] } else { values.iter().map(|count| *count as usize).collect() };
        let (outer, board) = axes.split_at(axes.len().checked_sub(2).unwrap_or(axes.len()));
        let mut offset = self.parts.add(name.clone(), [outer, &channels, board].concat())?;
        let (cells, channel_count) = (board.iter().product::<usize>(), channels.iter().product::<usize>());
        let is_planar = first.guards.iter().all(|guard| guard.number.count == 1)
            && match first.codes[..] {
                [] => true,
                [code] => cells > 1 && (code.count <= 1 || code.step > 1),
                _ => false,
            };
        for board in entries.chunks(cells) {
            if is_planar || is_binary {
                for (channel, (cell, entry)) in
                    (0..channel_count).flat_map(|it| repeat(it).zip(board.iter().enumerate()))
                {
                    self.add_channel(offset + channel * cells + cell, entry, channel, (is_planar, is_binary));
                }
            } else {
                let stride = |code: usize| cells * channels[code + 1..].iter().product::<usize>();
                self.fields.extend(board.iter().enumerate().map(|(cell, entry)| Field {
                    offset: offset + cell,
                    codes: entry.codes.iter().enumerate().map(|(code, digits)| (*digits, stride(code))).collect(),
                    guards: entry.guards.clone(),
                }));
            }
            offset += channel_count * cells;
        }
        Ok(())
    }

    fn add_channel(&mut self, offset: usize, entry: &Entry, channel: usize, (is_planar, is_binary): (bool, bool)) {
        let mut guards = entry.guards.clone();
        guards.extend(is_binary.then(|| Guard::bit(entry.codes[0].address(channel))));
        if !is_planar {
            return self.fields.push(Field { offset, codes: Vec::new(), guards });
        }
        let mut literals: Vec<_> =
            guards.iter().map(|guard| Literal { address: guard.number.first, value: true }).collect();
        if let (Some(code), false) = (entry.codes.first(), is_binary) {
            let literal = |digit| Literal { address: code.address(digit), value: channel >> digit & 1 == 1 };
            literals.extend((0..code.count).map(literal));
        }
        match self.strips.last_mut().and_then(|strip| Some((strip.distance_of(&literals)?, &mut strip.runs))) {
            Some((distance, runs)) => match runs.last_mut() {
                Some(run)
                    if run.length < 8 && (run.offset + run.length, run.distance + run.length) == (offset, distance) =>
                {
                    run.length += 1;
                }
                _ => runs.push(Run { offset, distance, length: 1 }),
            },
            None => self.strips.push(Strip { literals, runs: vec![Run { offset, distance: 0, length: 1 }] }),
        }
    }

    /// Fills a row that is all false.
    pub fn write_one(&self, state: &[u64], row: &mut [bool]) {
        let stride = row.len().max(1);
        self.write(state, state.len(), row, stride);
    }

    /// Fills the start of a row for each state. The rows are all false, and lie `stride` apart.
    pub fn write(&self, states: &[u64], words: usize, rows: &mut [bool], stride: usize) {
        for (states, rows) in states.chunks(words * STATES_AT_ONCE).zip(rows.chunks_mut(stride * STATES_AT_ONCE)) {
            self.strips.iter().for_each(|strip| strip.write(states, words, rows, stride));
            for field in &self.fields {
                for (state, row) in states.chunks_exact(words).zip(rows.chunks_exact_mut(stride)) {
                    if field.guards.iter().all(|guard| guard.number.read(state) > guard.above) {
                        let moved = field.codes.iter().map(|(code, stride)| code.read(state) as usize * stride);
                        row[field.offset + moved.sum::<usize>()] = true;
                    }
                }
            }
        }
    }
}

impl Strip {
    fn distance_of(&self, literals: &[Literal]) -> Option<usize> {
        let distance = literals.first()?.address.checked_sub(self.literals.first()?.address)?;
        let is_moved = |(own, other): (&Literal, &Literal)| {
            own.address % 64 + distance < 64 && own.address + distance == other.address && own.value == other.value
        };
        (literals.len() == self.literals.len() && self.literals.iter().zip(literals).all(is_moved)).then_some(distance)
    }

    fn write(&self, states: &[u64], words: usize, rows: &mut [bool], stride: usize) {
        let mut planes = [u64::MAX; STATES_AT_ONCE];
        for Literal { address, value } in &self.literals {
            let (word, shift, flip) = (address / 64, address % 64, if *value { 0 } else { u64::MAX });
            for (plane, state) in planes.iter_mut().zip(states.chunks_exact(words)) {
                *plane &= (state[word] ^ flip) >> shift;
            }
        }
        for &Run { offset, distance, length } in &self.runs {
            let mask = u8::MAX >> (8 - length);
            let spread = planes.iter().map(|plane| &SPREAD[usize::from((plane >> distance) as u8 & mask)]);
            let pairs = rows.chunks_exact_mut(stride).zip(spread);
            if offset + 8 <= stride {
                pairs.for_each(|(row, cells)| row[offset..offset + 8].copy_from_slice(cells));
            } else {
                pairs.for_each(|(row, cells)| row[offset..offset + length].copy_from_slice(&cells[..length]));
            }
        }
    }
}
