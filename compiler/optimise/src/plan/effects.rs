//! Turns what actions write into constant patches, and code for the rest.

use super::{Builder, Effect, Effects, Operand, Patch};
use crate::Shared;
use crate::circuit::Bit;
use crate::ground::{Action, Sequel};
use crate::vector::mask_of;

impl Builder<'_> {
    /// What the rows write that depends on the state.
    pub(super) fn effects(&mut self, rows: &[Option<&Action>]) -> Effects {
        self.by_row(rows, |action| {
            (action.fault, action.writes.iter().copied().filter(|(_, value)| value.constant().is_none()).collect())
        })
    }

    pub(super) fn sequels(&mut self, rows: &[Option<&Action>]) -> Effects {
        let of = |sequel: &Sequel| (sequel.fault, sequel.writes.clone());
        self.by_row(rows, |action| action.sequel.as_deref().map_or((Bit::FALSE, Vec::new()), of))
    }

    fn by_row(&mut self, rows: &[Option<&Action>], part: impl Fn(&Action) -> (Bit, Vec<(usize, Bit)>)) -> Effects {
        let mut distinct = Shared::default();
        let of_row =
            rows.iter().map(|row| row.map_or(0, |action| distinct.insert_full(part(action)).0 as u32)).collect();
        if distinct.is_empty() {
            distinct.insert((Bit::FALSE, Vec::new()));
        }
        Effects { distinct: distinct.into_iter().map(|(fault, writes)| self.effect(fault, &writes)).collect(), of_row }
    }

    fn effect(&mut self, fault: Bit, writes: &[(usize, Bit)]) -> Effect {
        let by_word = writes.chunk_by(|a, b| a.0 / 64 == b.0 / 64).map(|writes| {
            let lanes: Vec<_> = writes.iter().map(|(address, value)| ((address % 64) as u32, *value)).collect();
            (writes[0].0 / 64, mask_of(&lanes), self.vectoriser.pack_exactly(&lanes))
        });
        Effect { writes: by_word.collect(), fault: self.vectoriser.witness(fault) }
    }
}

pub(super) fn patches(rows: &[Option<&Action>], words: usize) -> Vec<Patch> {
    let mut patches = Vec::new();
    for (word, sets) in (0..words).flat_map(|word| [(word, false), (word, true)]) {
        let bits_of = |action: &Action| {
            let writes =
                action.writes.iter().filter(|(address, value)| address / 64 == word && *value == Bit::from(sets));
            writes.fold(0u64, |bits, (address, _)| bits | 1 << (address % 64))
        };
        let by_row: Vec<Option<u64>> =
            rows.iter().map(|row| row.filter(|action| action.fault != Bit::TRUE).map(bits_of)).collect();
        patches.extend(operands(&by_row).into_iter().map(|bits| Patch { word, sets, bits }));
    }
    patches
}

/// The cheapest operands whose union has each row's bits.
fn operands(by_row: &[Option<u64>]) -> Vec<Operand> {
    let common = by_row.iter().flatten().copied().reduce(|a, b| a & b).unwrap_or(0);
    let own = || by_row.iter().zip(0..).filter_map(|(bits, row)| Some((row, (*bits)? & !common)));
    let mut operands = Vec::from_iter((common != 0).then_some(Operand::Constant(common)));
    let Some((first_row, first_bits)) = own().find(|(_, bits)| *bits != 0) else { return operands };
    let distance = first_row - first_bits.trailing_zeros() as i32;
    let follows = |(row, bits): (i32, u64)| bits.is_power_of_two() && row - bits.trailing_zeros() as i32 == distance;
    if by_row.len() == 64 && own().all(follows) {
        operands.push(Operand::Shifted(distance));
        return operands;
    }
    vec![Operand::ByRow(by_row.iter().map(|bits| bits.unwrap_or(0)).collect())]
}
