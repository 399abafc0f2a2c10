//! Turns what actions write into constant patches, and code for the rest.

use super::menus::Arrangement;
use super::readings::{Change, SharedEffect, change_of};
use super::{Builder, Effect, Effects, MAX_OPERATIONS, Operand, Patch};
use crate::circuit::Bit;
use crate::ground::{Action, Sequel};
use crate::vector::mask_of;
use crate::{Shared, Word};

/// About how many operations fit in the time that a jump to an unforeseen place takes.
const COST_OF_A_SWITCH: usize = 80;

impl Builder<'_> {
    /// What the rows write that depends on the state, and the masks of the readings that this needs.
    pub(super) fn effects(
        &mut self,
        rows: &[Option<&Action>],
        shared: Option<&SharedEffect>,
        arrangement: &Arrangement,
    ) -> (Effects, Vec<Vec<Word>>) {
        let apart = self.by_row(rows, change_of);
        let Some(SharedEffect { change, readings }) = shared.filter(|_| apart.distinct.len() > 1) else {
            return (apart, Vec::new());
        };
        let effect = self.effect(change.0, &change.1);
        let masks = (0..readings[0].len()).map(|place| self.loose_masks(arrangement, |action| readings[action][place]));
        let (masks, words): (Vec<_>, _) = (masks.collect(), &self.vectoriser.words);
        let total: usize = apart.distinct.iter().map(|it| words.cost(it.roots())).sum();
        let cost = words.cost(masks.concat().into_iter().chain(effect.roots()));
        let is_quicker = cost <= total / apart.distinct.len() + COST_OF_A_SWITCH;
        if !is_quicker && total < MAX_OPERATIONS / 4 {
            return (apart, Vec::new());
        }
        (Effects { distinct: vec![effect], of_row: vec![0; rows.len()] }, masks)
    }

    pub(super) fn sequels(&mut self, rows: &[Option<&Action>]) -> Effects {
        let of = |sequel: &Sequel| (sequel.fault, sequel.writes.clone());
        self.by_row(rows, |action| action.sequel.as_deref().map_or((Bit::FALSE, Vec::new()), of))
    }

    fn by_row(&mut self, rows: &[Option<&Action>], part: impl Fn(&Action) -> Change) -> Effects {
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
