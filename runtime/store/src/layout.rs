//! Where the source's variables lie in a key, and the translation between two such layouts.

use std::collections::BTreeMap;

use ludex_solve::layers::{BitMove, Translation};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyLayout {
    pub words: usize,
    /// Sorted by name.
    pub fields: Vec<KeyField>,
}

/// One scalar of a variable, in all the elements of the containers around it.
///
/// Bit `j` of the element with indices `i` is bit `offset + j * bit_step + sum(i[axis] * step[axis])` of the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyField {
    /// Such as `board[].owner`.
    pub name: String,
    /// How many values it has. It holds the number of one, from 0, in the language's order.
    pub values: u64,
    pub offset: usize,
    pub bit_step: usize,
    /// The size and the step of each index, outermost first.
    pub axes: Vec<(usize, usize)>,
}

impl KeyField {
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

impl KeyLayout {
    /// What moves the bits of states from this layout to another, unless the two have different variables.
    pub(crate) fn translation_to(&self, to: &KeyLayout) -> Option<Translation> {
        let from = self;
        if from == to {
            return Some(Translation::identity(from.words));
        }
        let is_alike = |(one, another): (&KeyField, &KeyField)| {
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
                    let rotation = (write.wrapping_sub(read) % 64) as u32;
                    let way = BitMove { from_word: read / 64, to_word: write / 64, rotation };
                    *moves.entry(way).or_default() |= 1 << (read % 64);
                }
            }
        }
        Some(Translation::new(from.words, to.words, moves.into_iter().collect()))
    }
}
