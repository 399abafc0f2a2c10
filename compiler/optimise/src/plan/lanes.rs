//! Gives each action a lane, so that the guards of a mask are translations of each other.

use super::PlanBuilder;
use super::groups::LaneAssignment;
use crate::circuit::Bit;
use crate::ground::Action;
use crate::{FxIndexMap, WordId};

/// About how many operations choosing among the actions of one more mask takes.
const COST_OF_A_MASK: usize = 8;
/// An assignment with no more operations than this for each mask is taken without trying others.
const GOOD_ENOUGH: usize = 16;

/// The cell whose lane an action prefers, and a pattern of offsets from that cell, which the action's translations
/// share.
type Preference = Option<(usize, Vec<(isize, Bit)>)>;

impl PlanBuilder<'_> {
    /// The cheapest of three assignments, with its masks of legal actions: by the cell that each action writes, by the
    /// cell that its guard reads, and in order.
    pub(super) fn assign_lanes(&mut self, actions: &[&Action], guards: &[Bit]) -> (LaneAssignment, Vec<WordId>) {
        let preferences = actions.iter().map(|action| self.preference_by_effect(action)).collect();
        let mut best = self.try_preferences(preferences, guards);
        if best.0 > (GOOD_ENOUGH + COST_OF_A_MASK) * best.2.len() {
            for preferences in
                [guards.iter().map(|guard| self.preference_by_guard(*guard)).collect(), vec![None; guards.len()]]
            {
                // Lanes by effect also serve the patches and the threats, so another way must be much better.
                let other = self.try_preferences(preferences, guards);
                if 2 * other.0 < best.0 {
                    best = other;
                }
            }
        }
        (best.1, best.2)
    }

    /// The assignment that follows these preferences, between its cost and its masks.
    fn try_preferences(
        &mut self,
        preferences: Vec<Preference>,
        guards: &[Bit],
    ) -> (usize, LaneAssignment, Vec<WordId>) {
        let assignment = fill_masks(preferences);
        let masks = self.masks(&assignment, |action| guards[action]);
        (self.vectoriser.words.cost(masks.iter().copied()) + COST_OF_A_MASK * masks.len(), assignment, masks)
    }

    fn preference_by_effect(&self, action: &Action) -> Preference {
        let on_board = |(address, value): &&(usize, Bit)| {
            value.constant().is_some() && self.ground.regions.plane(*address).is_some()
        };
        let writes: Vec<_> = action.writes.iter().filter(on_board).collect();
        // The longest plane is the board, rather than some counters beside it.
        let rank = |(address, value): &&&(usize, Bit)| {
            (self.ground.regions.plane(*address).map(|plane| !plane.len()), *value, *address)
        };
        let cell = writes.iter().min_by_key(rank)?.0;
        let size = |address: usize| self.ground.regions.plane(address).map(ExactSizeIterator::len);
        let pattern = writes.iter().filter(|write| size(write.0) == size(cell));
        let aligned = |address: usize| self.ground.regions.aligned(address);
        Some((
            aligned(cell),
            pattern.map(|(address, value)| (aligned(*address) as isize - aligned(cell) as isize, *value)).collect(),
        ))
    }

    fn preference_by_guard(&mut self, guard: Bit) -> Preference {
        let cell = self.vectoriser.anchor(guard)?;
        let mut pattern = Vec::new();
        for conjunct in self.ground.circuit.conjuncts(guard) {
            let offset = self.vectoriser.anchor(conjunct).map_or(0, |anchor| anchor as isize - cell as isize);
            pattern.push((offset, Bit::from(conjunct.is_negated())));
        }
        pattern.sort_unstable();
        Some((cell, pattern))
    }
}

/// Puts the actions of one pattern at their cells' lanes in one mask, which other patterns share where they fit.
fn fill_masks(preferences: Vec<Preference>) -> LaneAssignment {
    let mut families = FxIndexMap::<_, Vec<(u64, Vec<(u32, usize)>)>>::default();
    let mut indifferent = Vec::new();
    for (action, preference) in preferences.into_iter().enumerate() {
        match preference {
            Some((cell, pattern)) => {
                let lane = (cell % 64) as u32;
                first_fit(families.entry((cell / 64, pattern)).or_default(), 1 << lane, vec![(lane, action)]);
            }
            None => indifferent.push(action),
        }
    }
    let mut masks = Vec::new();
    families.into_values().flatten().for_each(|(taken, lanes)| first_fit(&mut masks, taken, lanes));
    for action in indifferent {
        let lane = masks.iter().find(|(taken, _)| *taken != u64::MAX).map_or(0, |(taken, _)| taken.trailing_ones());
        first_fit(&mut masks, 1 << lane, vec![(lane, action)]);
    }
    masks.into_iter().map(|(_, lanes)| lanes).collect()
}

fn first_fit(masks: &mut Vec<(u64, Vec<(u32, usize)>)>, wanted: u64, lanes: Vec<(u32, usize)>) {
    match masks.iter_mut().find(|(taken, _)| taken & wanted == 0) {
        Some((taken, others)) => {
            *taken |= wanted;
            others.extend(lanes);
        }
        None => masks.push((wanted, lanes)),
    }
}
