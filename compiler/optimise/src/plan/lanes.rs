//! Gives each action a lane, so that the guards of a mask are translations of each other.

use indexmap::IndexMap;

use super::{Arrangement, Builder};
use crate::Word;
use crate::circuit::Bit;
use crate::ground::Action;

/// About how many operations choosing among the actions of one more mask takes.
const COST_OF_A_MASK: usize = 8;
/// An arrangement with no more operations than this for each mask is taken without trying others.
const GOOD_ENOUGH: usize = 16;

/// The cell that an action is about, and the pattern that it shares with its translations.
type Home = Option<(usize, Vec<(isize, Bit)>)>;

impl Builder<'_> {
    /// The cheapest of a few arrangements, with its masks of legal actions.
    pub(super) fn arrange(&mut self, actions: &[Action]) -> (Arrangement, Vec<Word>) {
        let homes: [fn(&mut Self, &Action) -> Home; 3] = [Self::home_by_effect, Self::home_by_guard, |_, _| None];
        let mut best: Option<(usize, Arrangement, Vec<Word>)> = None;
        for home in homes {
            let arrangement = arrangement(actions.iter().map(|action| home(self, action)).collect());
            let masks = self.masks(&arrangement, |action| actions[action].guard);
            let cost = self.vectoriser.words.cost(masks.iter().copied()) + COST_OF_A_MASK * masks.len();
            let is_good = cost <= (GOOD_ENOUGH + COST_OF_A_MASK) * masks.len() || 4 * cost < self.literals(actions);
            if best.as_ref().is_none_or(|(least, ..)| 4 * cost < 3 * least) {
                best = Some((cost, arrangement, masks));
            }
            if is_good && cost <= 2 * actions.len().max(GOOD_ENOUGH + COST_OF_A_MASK) {
                break;
            }
        }
        best.map(|(_, arrangement, masks)| (arrangement, masks)).unwrap_or_default()
    }

    /// How many conjuncts the guards have between them.
    fn literals(&self, actions: &[Action]) -> usize {
        actions.iter().map(|action| self.ground.circuit.conjuncts(action.guard).len()).sum()
    }

    fn home_by_effect(&mut self, action: &Action) -> Home {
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
        Some((cell, pattern.map(|(address, value)| (*address as isize - cell as isize, *value)).collect()))
    }

    fn home_by_guard(&mut self, action: &Action) -> Home {
        let cell = self.vectoriser.anchor(action.guard)?;
        let mut pattern = Vec::new();
        for conjunct in self.ground.circuit.conjuncts(action.guard) {
            let offset = self.vectoriser.anchor(conjunct).map_or(0, |anchor| anchor as isize - cell as isize);
            pattern.push((offset, Bit::from(conjunct.is_negated())));
        }
        pattern.sort_unstable();
        Some((cell, pattern))
    }
}

/// Puts the actions of one pattern at their cells' lanes in one mask, which other patterns share where they fit.
fn arrangement(homes: Vec<Home>) -> Arrangement {
    let mut families = IndexMap::<_, Vec<(u64, Vec<(u32, usize)>)>>::new();
    let mut homeless = Vec::new();
    for (action, home) in homes.into_iter().enumerate() {
        match home {
            Some((cell, pattern)) => {
                let lane = (cell % 64) as u32;
                first_fit(families.entry((cell / 64, pattern)).or_default(), 1 << lane, vec![(lane, action)]);
            }
            None => homeless.push(action),
        }
    }
    let mut masks = Vec::new();
    families.into_values().flatten().for_each(|(taken, lanes)| first_fit(&mut masks, taken, lanes));
    for action in homeless {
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
