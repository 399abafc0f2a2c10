//! Where the source's variables lie in a key, and the translation between two such layouts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub words: usize,
    /// Sorted by name.
    pub fields: Vec<Field>,
}

/// One scalar of a variable, in all the elements of the containers around it.
///
/// Bit `j` of the element with indices `i` is bit `offset + j * bit_step + sum(i[axis] * step[axis])` of the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// Such as `board[].owner`.
    pub name: String,
    /// How many values it has. It holds the number of one, from 0, in the language's order.
    pub values: u64,
    pub offset: usize,
    pub bit_step: usize,
    /// The size and the step of each index, outermost first.
    pub axes: Vec<(usize, usize)>,
}

impl Field {
    fn elements(&self) -> Option<usize> {
        self.axes.iter().try_fold(1usize, |count, (size, _)| count.checked_mul(*size))
    }

    fn bits(&self) -> usize {
        (64 - self.values.saturating_sub(1).leading_zeros()) as usize
    }

    fn address(&self, mut element: usize, bit: usize) -> Option<usize> {
        let mut address = self.offset.checked_add(bit.checked_mul(self.bit_step)?)?;
        for (size, step) in self.axes.iter().rev() {
            address = address.checked_add((element % size).checked_mul(*step)?)?;
            element /= size;
        }
        Some(address)
    }
}

/// A word to read, a word to write, and a rotation.
type Way = (usize, usize, u32);

/// Moves the bits of states from one layout to another.
pub(crate) struct Translation {
    from_words: usize,
    to_words: usize,
    /// The bits that go each way. `None` if nothing moves.
    moves: Option<Vec<(Way, u64)>>,
}

impl Translation {
    pub fn none(words: usize) -> Translation {
        Translation { from_words: words, to_words: words, moves: None }
    }

    /// Fails if the layouts are not of the same variables.
    pub fn between(from: &Layout, to: &Layout) -> Option<Translation> {
        if from == to {
            return Some(Translation::none(from.words));
        }
        let is_alike = |(one, another): (&Field, &Field)| {
            (&one.name, one.values, one.elements()) == (&another.name, another.values, another.elements())
        };
        if from.fields.len() != to.fields.len() || !from.fields.iter().zip(&to.fields).all(is_alike) {
            return None;
        }
        let mut moves = BTreeMap::new();
        for (source, target) in from.fields.iter().zip(&to.fields) {
            for bit in 0..source.bits() {
                for element in 0..source.elements()? {
                    let read = source.address(element, bit).filter(|read| read / 64 < from.words)?;
                    let write = target.address(element, bit).filter(|write| write / 64 < to.words)?;
                    let way = (read / 64, write / 64, (write.wrapping_sub(read) % 64) as u32);
                    *moves.entry(way).or_default() |= 1 << (read % 64);
                }
            }
        }
        Some(Translation { from_words: from.words, to_words: to.words, moves: Some(moves.into_iter().collect()) })
    }

    pub fn is_none(&self) -> bool {
        self.moves.is_none()
    }

    pub fn append(&self, states: &[u64], translated: &mut Vec<u64>) {
        let Some(moves) = &self.moves else { return translated.extend_from_slice(states) };
        for state in states.chunks_exact(self.from_words) {
            let start = translated.len();
            translated.resize(start + self.to_words, 0);
            for &((read, write, rotation), bits) in moves {
                translated[start + write] |= (state[read] & bits).rotate_left(rotation);
            }
        }
    }

    pub fn of(&self, states: &[u64]) -> Vec<u64> {
        let mut translated = Vec::new();
        self.append(states, &mut translated);
        translated
    }
}
