//! Makes one frame from another: by an announcement, a change of belief, or product update.
//!
//! After events, the variables still hold a world's first values, and some spare ones say which events happened. So
//! whatever was true of a world is, as a diagram, true of all that come from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use ludex_diagrams::{Diagram, Effect, Occurrence, Variable, declined};
use ludex_game::{Player, PlayerSet, Result};

use super::frame::{Frame, History, Memo};
use super::sets::SymbolicSets;

/// An update, with the set that its formula came to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Change {
    Restrict(Diagram),
    /// For these players.
    Upgrade(Diagram, PlayerSet),
    Suggest(Diagram, PlayerSet),
    Product,
}

impl SymbolicSets<'_> {
    pub(super) fn changed(&self, change: Change) -> Result<Arc<Frame>> {
        let frame = &self.frame;
        if matches!(&change, Change::Restrict(kept) if *kept == frame.domain) {
            return Ok(frame.clone());
        }
        let make = || match &change {
            Change::Restrict(kept) => frame.with_domain(kept.clone()).map(|mut left| {
                left.is_restricted = true;
                left
            }),
            Change::Upgrade(favoured, who) => reranked(frame, *who, |_, levels| upgraded(levels, favoured)),
            Change::Suggest(favoured, who) => {
                reranked(frame, *who, |player, it| suggested(frame, player, it, favoured))
            }
            Change::Product => self.product(),
        };
        frame.updated.get(change.clone(), || make().map(Arc::new))
    }

    fn product(&self) -> Result<Frame> {
        let (frame, old) = (&self.frame, &self.frame.history);
        let events = self.possible_events()?;
        let (variables, selectors) = self.selectors(&events)?;
        let happened =
            events.iter().zip(&selectors).map(|(event, own)| Ok((event.event, own.and(&event.precondition)?)));
        let happened: Arc<[_]> = happened.collect::<Result<_>>()?;
        let domain = Diagram::any(happened.iter().map(|(_, worlds)| worlds.clone()))?;
        let selected: Vec<_> = events.iter().zip(&selectors).collect();

        let percepts = |player: Player| {
            let ways =
                selected.iter().flat_map(|(event, own)| event.percepts[player].iter().map(move |way| (way, own)));
            let ways = grouped(ways.map(|((words, place), own)| Ok((words, place.and(own)?))))?;
            let mut features = old.percepts.get(player).cloned().unwrap_or_default();
            for digit in 0..ways.len().next_power_of_two().trailing_zeros() {
                let set = ways.iter().enumerate().filter(|(number, _)| number >> digit & 1 == 1);
                let feature = Diagram::any(set.map(|(_, place)| place.clone()))?;
                features.extend((!features.contains(&feature)).then_some(feature));
            }
            Ok(features)
        };
        let history = History {
            rounds: old.rounds.iter().cloned().chain([happened]).collect(),
            variables,
            changes: self.changes_after(&selected)?,
            percepts: self.checker.players().map(percepts).collect::<Result<_>>()?,
            classes: Memo::default(),
        };

        // The event's plausibility counts for more than the world's.
        let weights = selected.iter().flat_map(|(event, own)| event.plausibility.iter().map(move |level| (level, own)));
        let weights = grouped(weights.map(|((weight, place), own)| Ok((weight, place.and(own)?))))?;
        let ranks = frame.ranks.iter().map(|levels| {
            let pairs = weights.iter().flat_map(|weight| or_one_level(levels).iter().map(|level| level.and(weight)));
            pairs.collect()
        });
        let mut product = frame.with(domain, ranks)?;
        product.live = frame.translation().dynamics().transitions.preimage(&product.domain)?;
        product.history = history.into();
        Ok(product)
    }

    /// The events that can happen somewhere, with their preconditions cut to the domain.
    fn possible_events(&self) -> Result<Vec<Occurrence>> {
        let frame = &self.frame;
        let (mut events, faults) = frame.translation().events(self)?;
        if let Some(world) = frame.first_position(&faults)? {
            return Err(declined("an event that fails at some world").in_state(&world, None));
        }
        events
            .iter_mut()
            .try_for_each(|event| event.precondition.and(&frame.domain).map(|it| event.precondition = it))?;
        events.retain(|event| !event.precondition.is_empty());
        Ok(events)
    }

    /// For each event, a condition that tells it from the others, and how many spare variables are then in use.
    fn selectors(&self, events: &[Occurrence]) -> Result<(Variable, Vec<Diagram>)> {
        let (translation, first) = (self.frame.translation(), self.frame.history.variables);
        // A move relates only worlds that the same event has made, so it needs the event to be recorded.
        let mut needs_record = !translation.dynamics().actions.is_empty();
        let mut covered = Diagram::EMPTY;
        for event in events {
            needs_record = needs_record || covered.meets(&event.precondition)?;
            covered.add(if needs_record { &Diagram::EMPTY } else { &event.precondition })?;
        }
        if !needs_record && events.len() > 1 {
            return Ok((first, events.iter().map(|event| event.precondition.clone()).collect()));
        }
        let (width, spare) = (events.len().next_power_of_two().trailing_zeros(), translation.encoding().spare.end);
        if first + width > spare {
            return Err(declined(format!("events that take more than {spare} bits to record")));
        }
        let digit = |number: usize, digit| translation.space().now(first + digit).negated_if(number >> digit & 1 == 0);
        let selectors = (0..events.len()).map(|number| Diagram::all((0..width).map(|place| digit(number, place))));
        Ok((first + width, selectors.collect::<Result<_>>()?))
    }

    fn changes_after(&self, selected: &[(&Occurrence, &Diagram)]) -> Result<Effect> {
        let space = self.frame.space();
        let mut changes: BTreeMap<_, _> = self.frame.history.changes.iter().cloned().collect();
        for (event, selector) in selected {
            for (variable, value) in event.effect.iter() {
                let changed = changes.entry(*variable).or_insert_with(|| space.now(*variable).clone());
                *changed = selector.choose(value, changed)?;
            }
        }
        Ok(changes.into_iter().filter(|(variable, value)| value != space.now(*variable)).collect())
    }
}

/// The union of the sets that have each key, in the order of the keys.
fn grouped<Key: Ord>(sets: impl Iterator<Item = Result<(Key, Diagram)>>) -> Result<Vec<Diagram>> {
    let mut groups = BTreeMap::new();
    for keyed in sets {
        let (key, set) = keyed?;
        groups.entry(key).or_insert(Diagram::EMPTY).add(&set)?;
    }
    Ok(groups.into_values().collect())
}

fn or_one_level(levels: &[Diagram]) -> &[Diagram] {
    static ALL: [Diagram; 1] = [Diagram::FULL];
    if levels.is_empty() { &ALL } else { levels }
}

fn reranked(
    frame: &Frame,
    who: PlayerSet,
    rerank: impl Fn(Player, &[Diagram]) -> Result<Vec<Diagram>>,
) -> Result<Frame> {
    let ranks = frame.ranks.iter().enumerate().map(|(player, levels)| match who.contains(player) {
        true => rerank(player, or_one_level(levels)),
        false => Ok(levels.to_vec()),
    });
    frame.with(frame.domain.clone(), ranks)
}

fn upgraded(levels: &[Diagram], favoured: &Diagram) -> Result<Vec<Diagram>> {
    levels.iter().map(|level| level.without(favoured)).chain(levels.iter().map(|level| level.and(favoured))).collect()
}

fn suggested(frame: &Frame, player: Player, levels: &[Diagram], favoured: &Diagram) -> Result<Vec<Diagram>> {
    let classes = frame.classes(player)?;
    let (mut raised, mut served) = (Diagram::EMPTY, Diagram::EMPTY);
    for level in levels.iter().rev() {
        let best = level.and(favoured)?.without(&served)?;
        served.add(&classes.closure(frame, &best)?)?;
        raised.add(&best)?;
    }
    levels.iter().map(|level| level.without(&raised)).chain([Ok(raised.clone())]).collect()
}
