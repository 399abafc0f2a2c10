//! Turns what actions write into constant patches, and code for the rest.

use super::groups::LaneAssignment;
use super::shared_effects::{Change, SharedEffect, change_of};
use super::{Effect, Effects, MAX_OPERATIONS, Patch, PatchBits, PlanBuilder};
use crate::circuit::Bit;
use crate::ground::{Action, Epilogue};
use crate::vector::mask_of;
use crate::{FxIndexSet, WordId};

/// About how many operations a mispredicted jump costs.
const COST_OF_A_SWITCH: usize = 80;

impl PlanBuilder<'_> {
    /// The rows' effects, and the masks of their predicates. One shared effect is used where it beats a jump to each
    /// row's own, or where those would take too much code.
    pub(super) fn effects(
        &mut self,
        rows: &[Option<&Action>],
        shared: Option<&SharedEffect>,
        assignment: &LaneAssignment,
    ) -> (Effects, Vec<Vec<WordId>>) {
        let apart = self.by_row(rows, change_of);
        let Some(SharedEffect { change, predicates }) = shared.filter(|_| apart.distinct.len() > 1) else {
            return (apart, Vec::new());
        };
        let effect = self.effect(change.0, &change.1);
        let masks =
            (0..predicates[0].len()).map(|index| self.loose_masks(assignment, |action| predicates[action][index]));
        let masks: Vec<_> = masks.collect();
        let words = &self.vectoriser.words;
        let total: usize = apart.distinct.iter().map(|it| words.cost(it.roots())).sum();
        let cost = words.cost(masks.concat().into_iter().chain(effect.roots()));
        let is_quicker = cost <= total / apart.distinct.len() + COST_OF_A_SWITCH;
        if !is_quicker && total < MAX_OPERATIONS / 4 {
            return (apart, Vec::new());
        }
        (Effects { distinct: vec![effect], of_row: vec![0; rows.len()] }, masks)
    }

    pub(super) fn epilogues(&mut self, rows: &[Option<&Action>]) -> Effects {
        let of = |epilogue: &Epilogue| (epilogue.fault, epilogue.writes.clone());
        self.by_row(rows, |action| action.epilogue.as_deref().map_or((Bit::FALSE, Vec::new()), of))
    }

    fn by_row(&mut self, rows: &[Option<&Action>], part: impl Fn(&Action) -> Change) -> Effects {
        let mut distinct = FxIndexSet::default();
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

/// The cheapest patches that together change each row's bits.
fn operands(by_row: &[Option<u64>]) -> Vec<PatchBits> {
    let common = by_row.iter().flatten().copied().reduce(|a, b| a & b).unwrap_or(0);
    let own = || by_row.iter().zip(0..).filter_map(|(bits, row)| Some((row, (*bits)? & !common)));
    let mut operands = Vec::from_iter((common != 0).then_some(PatchBits::Constant(common)));
    let Some((first_row, first_bits)) = own().find(|(_, bits)| *bits != 0) else { return operands };
    let distance = first_row - first_bits.trailing_zeros() as i32;
    let follows = |(row, bits): (i32, u64)| bits.is_power_of_two() && row - bits.trailing_zeros() as i32 == distance;
    if by_row.len() == 64 && own().all(follows) {
        operands.push(PatchBits::Shifted(distance));
        return operands;
    }
    vec![PatchBits::ByRow(by_row.iter().map(|bits| bits.unwrap_or(0)).collect())]
}
