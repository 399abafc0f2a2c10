//! Where a coalition can force the next position into a set.

use std::collections::BTreeMap;

use ludex_game::{PlayerSet, Result};

use crate::{Action, Diagram, Transitions, Translation};

/// A game's steps, sorted by what say a coalition has in them.
pub struct Forcing {
    /// The steps that its members make alone.
    own: Transitions,
    /// Where no member is on turn, with the steps from there.
    no_say: Diagram,
    others: Transitions,
    /// For each of its choices in a simultaneous step, the steps that the other players can make of it.
    choices: Vec<Transitions>,
}

impl Forcing {
    pub fn new(translation: &dyn Translation, coalition: PlayerSet) -> Result<Forcing> {
        let dynamics = translation.dynamics();
        // Nobody owns the moves of a model.
        let is_member = |player| translation.worlds().is_none() && coalition.contains(player);
        let (mut own, mut others, mut choices) = (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for action in &dynamics.actions {
            let chosen = action.players.iter().zip(&action.moves).filter(|(player, _)| is_member(**player));
            match chosen.map(|(_, made)| *made).collect::<Vec<_>>() {
                chosen if chosen.is_empty() => others.push(action),
                chosen if chosen.len() == action.players.len() => own.push(action),
                chosen => choices.entry((&action.players, chosen)).or_default().push(action),
            }
        }
        let steps = |actions: Vec<&Action>| {
            Transitions::of(translation.space(), actions.iter().map(|action| (action.guard.clone(), &action.effect)))
        };
        Ok(Forcing {
            own: steps(own)?,
            no_say: !dynamics.on_turn(is_member)?,
            others: steps(others)?,
            choices: choices.into_values().map(steps).collect::<Result<_>>()?,
        })
    }

    /// The members of `live` from which it can force a step into `goal`. Only steps into `targets` exist.
    pub fn can_step(&self, live: &Diagram, targets: &Diagram, goal: &Diagram) -> Result<Diagram> {
        let (inside, outside) = (targets.and(goal)?, targets.without(goal)?);
        let mut forced = live.and(&self.own.preimage(&inside)?)?;
        let waiting = live.and(&self.no_say)?;
        if !waiting.is_empty() {
            forced.add(&waiting.without(&self.others.preimage(&outside)?)?)?;
        }
        for choice in &self.choices {
            forced.add(&live.and(&choice.preimage(&inside)?)?.without(&choice.preimage(&outside)?)?)?;
        }
        Ok(forced)
    }
}
