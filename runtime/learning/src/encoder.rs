//! Turns packed features into the bits of one-hot arrays.
//!
//! Where a feature lies in bit planes, each of its channels is a conjunction of those planes, some of them negated.
//! That is computed for up to 64 cells at once, and shifted into place a row of the board at a time. Other features are
//! read as numbers, each of which sets one entry.

use std::iter::repeat;

use ludex_game::Result;

use crate::bits::set;
use crate::parts::Parts;
use crate::{Digits, Entry, Feature, Guard};

/// A number with at most so many values is always one-hot,
const FEW_VALUES: u64 = 16;
/// and a larger one only if its part then has at most so many entries. Otherwise its binary digits are shown.
const MAX_ONE_HOT: u64 = 1024;
/// Each operation runs over so many states in turn, so that its loop is tight and can use vector instructions.
const STATES_AT_ONCE: usize = 64;

#[derive(Default)]
pub(crate) struct Encoder {
    pub parts: Parts,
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

/// The entries under `mask` in one word of a row, each of which lies `lift` bits above its distance in the strip.
struct Run {
    word: usize,
    lift: isize,
    mask: u64,
}

/// Sets the entry at `offset` plus each code times its stride, if the guards hold.
struct Field {
    offset: usize,
    codes: Vec<(Digits, usize)>,
    /// This is taken off that sum. A sum that is less stands for `none`, and sets nothing.
    skipped: usize,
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
        let Feature { name, axes, values, is_optional, entries } = feature;
        let Some(first) = entries.first() else { return Ok(()) };
        let is_binary = matches!(values[..], [count]
            if count > FEW_VALUES && count.saturating_mul(entries.len() as u64) > MAX_ONE_HOT);
        let skipped = usize::from(*is_optional && !is_binary);
        let channels: Vec<usize> = if is_binary {
            vec![first.codes[0].count]
        } else {
            values.iter().map(|count| *count as usize - skipped).collect()
        };
        let (outer, board) = axes.split_at(axes.len().checked_sub(2).unwrap_or(axes.len()));
        let mut offset = self.parts.add(name.clone(), [outer, &channels, board].concat())?;
        let (cells, channel_count) = (board.iter().product::<usize>(), channels.iter().product::<usize>());
        let is_planar = first.guards.iter().all(|guard| guard.number.count == 1)
            && match first.codes[..] {
                [] => true,
                [code] => code.count <= 1 || cells > 1 && code.step > 1,
                _ => false,
            };
        for board in entries.chunks(cells) {
            if is_planar || is_binary {
                for (channel, (cell, entry)) in
                    (0..channel_count).flat_map(|it| repeat(it).zip(board.iter().enumerate()))
                {
                    self.add_channel(offset + channel * cells + cell, entry, channel + skipped, (is_planar, is_binary));
                }
            } else {
                let stride = |code: usize| cells * channels[code + 1..].iter().product::<usize>();
                self.fields.extend(board.iter().enumerate().map(|(cell, entry)| Field {
                    offset: offset + cell,
                    codes: entry.codes.iter().enumerate().map(|(code, digits)| (*digits, stride(code))).collect(),
                    skipped: skipped * cells,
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
            return self.fields.push(Field { offset, codes: Vec::new(), skipped: 0, guards });
        }
        let mut literals: Vec<_> =
            guards.iter().map(|guard| Literal { address: guard.number.first, value: true }).collect();
        if let (Some(code), false) = (entry.codes.first(), is_binary) {
            let literal = |digit| Literal { address: code.address(digit), value: channel >> digit & 1 == 1 };
            literals.extend((0..code.count).map(literal));
        }
        let known = self.strips.last().and_then(|strip| strip.distance_of(&literals));
        if known.is_none() {
            self.strips.push(Strip { literals, runs: Vec::new() });
        }
        let runs = &mut self.strips.last_mut().expect("there is a strip by now").runs;
        let (word, bit) = (offset / 64, offset % 64);
        let lift = bit as isize - known.unwrap_or(0) as isize;
        match runs.last_mut() {
            Some(run) if (run.word, run.lift) == (word, lift) => run.mask |= 1 << bit,
            _ => runs.push(Run { word, lift, mask: 1 << bit }),
        }
    }

    /// The entries that are set for one state.
    pub fn entries(&self, state: &[u64]) -> impl Iterator<Item = usize> {
        let words = self.parts.size.div_ceil(64).max(1);
        let mut row = vec![0; words];
        self.write(state, state.len(), &mut row, words);
        (0..self.parts.size).filter(move |entry| row[entry / 64] >> (entry % 64) & 1 == 1)
    }

    /// Sets the entries of each state in a row of its own. The rows lie `stride` words apart.
    pub fn write(&self, states: &[u64], words: usize, rows: &mut [u64], stride: usize) {
        let mut columns = Vec::new();
        for (states, rows) in states.chunks(words * STATES_AT_ONCE).zip(rows.chunks_mut(stride * STATES_AT_ONCE)) {
            let count = states.len() / words;
            columns.clear();
            (0..words).for_each(|word| columns.extend(states.chunks_exact(words).map(|state| state[word])));
            self.strips.iter().for_each(|strip| strip.write(&columns, count, rows, stride));
            for field in &self.fields {
                for (state, row) in states.chunks_exact(words).zip(rows.chunks_exact_mut(stride)) {
                    if field.guards.iter().all(|guard| guard.number.read(state) > guard.above) {
                        let moved = field.codes.iter().map(|(code, stride)| code.read(state) as usize * stride);
                        moved.sum::<usize>().checked_sub(field.skipped).inspect(|moved| set(row, field.offset + moved));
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

    /// `columns` has the first word of each of `count` states, then the second word of each, and so on.
    fn write(&self, columns: &[u64], count: usize, rows: &mut [u64], stride: usize) {
        let planes = &mut [u64::MAX; STATES_AT_ONCE][..count];
        for Literal { address, value } in &self.literals {
            let (word, shift, flip) = (address / 64, address % 64, if *value { 0 } else { u64::MAX });
            for (plane, bits) in planes.iter_mut().zip(&columns[word * count..]) {
                *plane &= (bits ^ flip) >> shift;
            }
        }
        for runs in self.runs.chunk_by(|one, other| one.word == other.word) {
            let gathered = &mut [0; STATES_AT_ONCE][..planes.len()];
            for &Run { lift, mask, .. } in runs {
                let (pairs, shift) = (gathered.iter_mut().zip(&*planes), lift.unsigned_abs());
                if lift < 0 {
                    pairs.for_each(|(bits, plane)| *bits |= plane >> shift & mask);
                } else {
                    pairs.for_each(|(bits, plane)| *bits |= plane << shift & mask);
                }
            }
            rows.chunks_exact_mut(stride).zip(gathered).for_each(|(row, bits)| row[runs[0].word] |= *bits);
        }
    }
}
