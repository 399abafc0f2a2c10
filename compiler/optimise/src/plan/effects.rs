//! Turns what actions write into constant patches, and code for the rest.

use super::groups::LaneAssignment;
use super::shared_effects::{Change, SharedEffect, change_of};
use super::{Effect, Effects, MAX_OPERATIONS, Patch, PatchBits, PlanBuilder};
use crate::circuit::{Bit, Circuit, Gate};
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

/// What an action does to one word by clearing, or by setting.
#[derive(Clone, Copy)]
struct RowBits {
    needed: u64,
    /// The bits that its guard shows to have that value already.
    harmless: u64,
}

pub(super) fn patches(circuit: &Circuit, rows: &[Option<&Action>], words: usize) -> Vec<Patch> {
    let bits_of = |action: &Action| {
        let mut bits = vec![[RowBits { needed: 0, harmless: 0 }; 2]; words];
        for test in circuit.conjuncts(action.guard) {
            if let Gate::Input(address) = circuit.gate(test) {
                bits[address / 64][usize::from(!test.is_negated())].harmless |= 1 << (address % 64);
            }
        }
        for (address, value) in &action.writes {
            for (side, sets) in bits[address / 64].iter_mut().zip([Bit::FALSE, Bit::TRUE]) {
                side.harmless &= !(1 << (address % 64));
                side.needed |= u64::from(*value == sets) << (address % 64);
            }
        }
        bits
    };
    let all: Vec<_> = rows.iter().map(|row| row.filter(|action| action.fault != Bit::TRUE).map(bits_of)).collect();
    let mut patches = Vec::new();
    for (word, sets) in (0..words).flat_map(|word| [(word, false), (word, true)]) {
        let by_row: Vec<_> = all.iter().map(|bits| bits.as_ref().map(|bits| bits[word][usize::from(sets)])).collect();
        patches.extend(operands(&by_row).into_iter().map(|bits| Patch { word, sets, bits }));
    }
    patches
}

/// The cheapest patches that together change each row's bits.
fn operands(by_row: &[Option<RowBits>]) -> Vec<PatchBits> {
    let common = by_row.iter().flatten().map(|bits| bits.needed).reduce(|a, b| a & b).unwrap_or(0);
    let own = |(row, bits): (usize, &Option<RowBits>)| {
        bits.map(|bits| (row, RowBits { needed: bits.needed & !common, ..bits }))
    };
    let rows: Vec<(usize, RowBits)> = by_row.iter().enumerate().filter_map(own).collect();
    let mut operands = Vec::from_iter((common != 0).then_some(PatchBits::Constant(common)));
    if rows.iter().any(|(_, bits)| bits.needed != 0) {
        let Some(rotated) = rotation(&rows, by_row.len() / 64) else {
            return vec![PatchBits::ByRow(by_row.iter().map(|bits| bits.map_or(0, |bits| bits.needed)).collect())];
        };
        operands.push(rotated);
    }
    operands
}

/// The [`PatchBits::Rotated`] that gives each of these rows its bits, if there is one.
fn rotation(rows: &[(usize, RowBits)], masks: usize) -> Option<PatchBits> {
    let writing = || rows.iter().filter(|(_, bits)| bits.needed != 0);
    let distance_in = |mask: usize| {
        let (row, bits) = writing().find(|(row, _)| row / 64 == mask).or_else(|| writing().next())?;
        Some(((row + 64 - bits.needed.trailing_zeros() as usize) % 64) as u8)
    };
    let mut distances: Vec<u8> = (0..masks).map(distance_in).collect::<Option<_>>().filter(|_| masks <= 8)?;
    let rotated = |row: usize| (1u64 << (row % 64)).rotate_right(distances[row / 64].into());
    let kept = !rows.iter().fold(0, |dropped, (row, bits)| dropped | rotated(*row) & !(bits.needed | bits.harmless));
    rows.iter().all(|(row, bits)| bits.needed & !(rotated(*row) & kept) == 0).then_some(())?;
    if distances.iter().all(|distance| *distance == distances[0]) {
        distances.truncate(1);
    }
    Some(PatchBits::Rotated { distances, kept })
}
