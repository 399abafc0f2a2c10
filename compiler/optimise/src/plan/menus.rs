//! Divides a phase's actions into menus, and builds each.

use rustc_hash::FxHashSet;

use super::readings::SharedEffect;
use super::{Builder, Menu, Outlook, effects};
use crate::Word;
use crate::circuit::{Bit, Circuit};
use crate::ground::{Action, Phase};

/// For each mask, the lanes in use with the place of their action in a listing.
pub(super) type Arrangement = Vec<Vec<(u32, usize)>>;

/// Some actions of one actor.
pub(super) struct Listing {
    pub is_chance: bool,
    /// Their places among all of the actor's.
    pub places: Vec<usize>,
    guards: Vec<Bit>,
    fault: Bit,
}

/// `guards` are those of chance's actions and of the player's. An action such as a pass, which is legal only when no
/// other is, goes in a later menu, so that the rest of its guard is seldom computed.
pub(super) fn listings(circuit: &mut Circuit, phase: &Phase, [by_chance, by_player]: [Vec<Bit>; 2]) -> Vec<Listing> {
    let [chance_fault, fault] = [&phase.chance, &phase.moves].map(|menu| circuit.or(menu.faults.iter().copied()));
    let chance =
        Listing { is_chance: true, places: (0..by_chance.len()).collect(), guards: by_chance, fault: chance_fault };
    let full: Vec<Bit> = phase.moves.actions.iter().map(|action| action.guard).collect();
    let is_long = |place: &usize| 2 * circuit.conjuncts(full[*place]).len() > full.len();
    let (long, short): (Vec<usize>, Vec<usize>) = (0..full.len()).partition(is_long);
    let none_legal = circuit.and(short.iter().map(|place| !full[*place]));
    let denials: FxHashSet<Bit> = circuit.conjuncts(none_legal).into_iter().collect();
    let mut last = Listing { is_chance: false, places: Vec::new(), guards: Vec::new(), fault: Bit::FALSE };
    for place in long.iter().copied() {
        let (denied, rest): (Vec<Bit>, Vec<Bit>) =
            circuit.conjuncts(full[place]).into_iter().partition(|bit| denials.contains(bit));
        if denied.len() == denials.len() {
            last.places.push(place);
            last.guards.push(circuit.and(rest));
        }
    }
    let is_divided = last.places == long && !short.is_empty();
    let places = if is_divided { short } else { (0..full.len()).collect() };
    let first =
        Listing { is_chance: false, guards: places.iter().map(|place| by_player[*place]).collect(), places, fault };
    let listings = [chance, first].into_iter().chain(is_divided.then_some(last));
    listings.filter(|listing| !listing.places.is_empty() || listing.fault != Bit::FALSE).collect()
}

impl Builder<'_> {
    /// Adds the words that count the player's threats to `waiting`.
    pub(super) fn menu(
        &mut self,
        all: &[Action],
        listing: &Listing,
        shared: Option<&SharedEffect>,
        outlook: &Outlook,
        waiting: &mut Vec<Word>,
    ) -> Menu {
        let actions: Vec<&Action> = listing.places.iter().map(|place| &all[*place]).collect();
        let (arrangement, masks) = self.arrange(&actions, &listing.guards);
        let (mut places, mut row_of) = (vec![None; 64 * masks.len()], vec![0; all.len()]);
        for (mask, lanes) in arrangement.iter().enumerate() {
            for (lane, action) in lanes {
                let (row, place) = (64 * mask + *lane as usize, listing.places[*action]);
                (places[row], row_of[place]) = (Some(place), row as u64);
            }
        }
        let first_row = self.rows.len();
        self.rows.extend(places.iter().map(|place| place.map(|place| (place, all[place].made))));
        let mut wins = Vec::new();
        if let Some(threats) = outlook.threats.as_ref().filter(|_| !listing.is_chance) {
            let cells = self.masks(&arrangement, |action| threats.waiting[listing.places[action]]);
            waiting.extend(cells.into_iter().filter(|mask| self.vectoriser.words.value(*mask).is_none()));
            wins = self.loose_masks(&arrangement, |action| threats.wins[listing.places[action]]);
        }
        let mut ends = None;
        if let Some(((_, over), after)) = outlook.next.zip(outlook.ends.as_ref()).filter(|_| !listing.is_chance) {
            let masks = self.loose_masks(&arrangement, |action| after[listing.places[action]]);
            let (over, words) = (self.vectoriser.witness(over), &self.vectoriser.words);
            ends = (2 * words.cost(masks.iter().copied()) < words.cost([over])).then_some(masks);
        }
        let by_row: Vec<_> = places.into_iter().map(|place| place.map(|place| &all[place])).collect();
        let (effects, readings) = self.effects(&by_row, shared, &arrangement);
        Menu {
            is_chance: listing.is_chance,
            masks,
            wins,
            fault: self.vectoriser.witness(listing.fault),
            first_row,
            actions: actions.len(),
            row_of,
            is_even: actions.iter().all(|action| action.weight.is_some() && action.weight == actions[0].weight),
            patches: effects::patches(&by_row, self.ground.rules.layout.words()),
            effects,
            readings,
            ends,
            sequels: self.sequels(&by_row),
        }
    }

    /// Masks whose unused lanes may hold anything, since those are never legal.
    pub(super) fn loose_masks(&mut self, arrangement: &Arrangement, bit: impl Fn(usize) -> Bit) -> Vec<Word> {
        arrangement.iter().map(|lanes| self.vectoriser.pack(&bits(lanes, &bit))).collect()
    }

    pub(super) fn masks(&mut self, arrangement: &Arrangement, bit: impl Fn(usize) -> Bit) -> Vec<Word> {
        arrangement.iter().map(|lanes| self.vectoriser.pack_exactly(&bits(lanes, &bit))).collect()
    }
}

fn bits(lanes: &[(u32, usize)], bit: impl Fn(usize) -> Bit) -> Vec<(u32, Bit)> {
    lanes.iter().map(|(lane, action)| (*lane, bit(*action))).collect()
}
