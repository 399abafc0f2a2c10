//! Divides a variant's actions into groups, and builds each.

use rustc_hash::FxHashSet;

use super::shared_effects::SharedEffect;
use super::{ActionGroup, PlanBuilder, VariantAnalysis, effects};
use crate::WordId;
use crate::circuit::{Bit, Circuit};
use crate::ground::{Action, GroundVariant};

/// For each mask, the lanes in use, each with the index of its action among the group's members.
pub(super) type LaneAssignment = Vec<Vec<(u32, usize)>>;

/// The actions that make up one group, before they are given lanes.
pub(super) struct GroupMembers {
    pub is_chance: bool,
    /// Their indices among all the actions of their actor.
    pub indices: Vec<usize>,
    guards: Vec<Bit>,
    fault: Bit,
}

/// Divides a variant's actions into groups, given the shortened guards of chance and of the player.
///
/// An action such as a pass, which is legal only when no other is, goes in a last group. Reaching that group shows that
/// no other is legal, so that part of its guard is dropped.
pub(super) fn partition(
    circuit: &mut Circuit,
    variant: &GroundVariant,
    [by_chance, by_player]: [Vec<Bit>; 2],
) -> Vec<GroupMembers> {
    let [chance_fault, fault] = [&variant.chance, &variant.moves].map(|group| circuit.or(group.faults.iter().copied()));
    let chance = GroupMembers {
        is_chance: true,
        indices: (0..by_chance.len()).collect(),
        guards: by_chance,
        fault: chance_fault,
    };
    let full: Vec<Bit> = variant.moves.actions.iter().map(|action| action.guard).collect();
    let is_long = |index: &usize| 2 * circuit.conjuncts(full[*index]).len() > full.len();
    let (long, short): (Vec<usize>, Vec<usize>) = (0..full.len()).partition(is_long);
    let none_legal = circuit.and(short.iter().map(|index| !full[*index]));
    let denials: FxHashSet<Bit> = circuit.conjuncts(none_legal).into_iter().collect();
    let mut last = GroupMembers { is_chance: false, indices: Vec::new(), guards: Vec::new(), fault: Bit::FALSE };
    for index in long.iter().copied() {
        let (denied, rest): (Vec<Bit>, Vec<Bit>) =
            circuit.conjuncts(full[index]).into_iter().partition(|bit| denials.contains(bit));
        if denied.len() == denials.len() {
            last.indices.push(index);
            last.guards.push(circuit.and(rest));
        }
    }
    let is_divided = last.indices == long && !short.is_empty();
    let indices = if is_divided { short } else { (0..full.len()).collect() };
    let first = GroupMembers {
        is_chance: false,
        guards: indices.iter().map(|index| by_player[*index]).collect(),
        indices,
        fault,
    };
    let partition = [chance, first].into_iter().chain(is_divided.then_some(last));
    partition.filter(|members| !members.indices.is_empty() || members.fault != Bit::FALSE).collect()
}

impl PlanBuilder<'_> {
    /// Builds a group, and adds the words that count the player's threats to `latent`.
    pub(super) fn group(
        &mut self,
        all: &[Action],
        members: &GroupMembers,
        shared: Option<&SharedEffect>,
        analysis: &VariantAnalysis,
        latent: &mut Vec<WordId>,
    ) -> ActionGroup {
        let actions: Vec<&Action> = members.indices.iter().map(|index| &all[*index]).collect();
        let (assignment, masks) = self.assign_lanes(&actions, &members.guards);
        let mut indices = vec![None; 64 * masks.len()];
        let mut row_of = vec![0; all.len()];
        for (mask, lanes) in assignment.iter().enumerate() {
            for (lane, action) in lanes {
                let row = 64 * mask + *lane as usize;
                let index = members.indices[*action];
                (indices[row], row_of[index]) = (Some(index), row as u64);
            }
        }
        let first_row = self.rows.len();
        self.rows.extend(indices.iter().map(|index| index.map(|index| (index, all[index].made))));
        let mut wins = Vec::new();
        if let Some(threats) = analysis.threats.as_ref().filter(|_| !members.is_chance) {
            let cells = self.masks(&assignment, |action| threats.latent[members.indices[action]]);
            latent.extend(cells.into_iter().filter(|mask| self.vectoriser.words.value(*mask).is_none()));
            wins = self.loose_masks(&assignment, |action| threats.wins[members.indices[action]]);
        }
        let mut ends = None;
        if let Some(((_, over), after)) = analysis.next.zip(analysis.ends.as_ref()).filter(|_| !members.is_chance) {
            let masks = self.loose_masks(&assignment, |action| after[members.indices[action]]);
            let over = self.vectoriser.witness(over);
            let words = &self.vectoriser.words;
            ends = (2 * words.cost(masks.iter().copied()) < words.cost([over])).then_some(masks);
        }
        let by_row: Vec<_> = indices.into_iter().map(|index| index.map(|index| &all[index])).collect();
        let (effects, predicates) = self.effects(&by_row, shared, &assignment);
        ActionGroup {
            is_chance: members.is_chance,
            masks,
            wins,
            fault: self.vectoriser.witness(members.fault),
            first_row,
            actions: actions.len(),
            row_of,
            choices: Vec::new(),
            has_equal_weights: actions
                .iter()
                .all(|action| action.weight.is_some() && action.weight == actions[0].weight),
            patches: effects::patches(&self.ground.circuit, &by_row, self.ground.used_bits.len()),
            effects,
            predicates,
            ends,
            epilogues: self.epilogues(&by_row),
        }
    }

    /// Masks whose unused lanes may hold anything, since those are never legal.
    pub(super) fn loose_masks(&mut self, assignment: &LaneAssignment, bit: impl Fn(usize) -> Bit) -> Vec<WordId> {
        assignment.iter().map(|lanes| self.vectoriser.pack(&bits(lanes, &bit))).collect()
    }

    pub(super) fn masks(&mut self, assignment: &LaneAssignment, bit: impl Fn(usize) -> Bit) -> Vec<WordId> {
        assignment.iter().map(|lanes| self.vectoriser.pack_exactly(&bits(lanes, &bit))).collect()
    }
}

fn bits(lanes: &[(u32, usize)], bit: impl Fn(usize) -> Bit) -> Vec<(u32, Bit)> {
    lanes.iter().map(|(lane, action)| (*lane, bit(*action))).collect()
}
