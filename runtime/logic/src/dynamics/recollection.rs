//! What a player knows and expects in a game with memory, found without listing the game.
//!
//! Only the plays that fit what the player remembers are followed from the start, and those are few even where the
//! game is vast.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Position, StateSet};
use ludex_game::{Error, Player, PlayerSet, Rational, Result, Steps, Turn};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::checker::remember;
use crate::hops::Leg;

/// The longest play that is followed. Only a cycle of steps that the player does not perceive comes near it.
const MAX_STEPS: usize = 1 << 12;

/// A game with no more positions than this is listed, which serves all later questions.
const MOST_LISTED: usize = 1 << 13;

/// The states that a player confuses, laid end to end.
type Class = Arc<[u64]>;

#[derive(Default)]
pub struct Recollections {
    is_used: OnceLock<bool>,
    classes: Mutex<FxHashMap<(Player, Vec<u64>), Class>>,
}

/// The positions that fit some memories, nearest first, each but the start with the way to it.
struct Pasts {
    states: StateSet,
    arrivals: Vec<(Position, Leg)>,
}

impl ModelChecker {
    /// Whether knowledge comes from following memories. It never changes, so that classes keep their order.
    pub(crate) fn recollects(&self) -> Result<bool> {
        let (game, start) = (self.rules(), self.rules().start());
        let decide = || Ok(game.remembers(0, start, start).is_some() && self.graph_within(MOST_LISTED)?.is_none());
        remember(&self.model.dynamics.recollections.is_used, decide).copied()
    }

    /// The positions that the player confuses with this one, if [`ModelChecker::recollects`].
    pub(crate) fn recollected_class(&self, player: Player, position: &[u64]) -> Result<Option<Class>> {
        let memory = if self.recollects()? { self.memory_of(player, position)? } else { None };
        let (Some(key), classes) = (memory.map(|it| (player, it)), &self.model.dynamics.recollections.classes) else {
            return Ok(None);
        };
        if let Some(known) = classes.lock().get(&key) {
            return Ok(Some(known.clone()));
        }
        let mut class = Vec::new();
        for state in self.pasts(PlayerSet::only(player), position)?.states.states().chunks_exact(position.len()) {
            if self.memory_of(player, state)?.as_ref() == Some(&key.1) {
                class.extend_from_slice(state);
            }
        }
        Ok(Some(classes.lock().entry(key).or_insert(class.into()).clone()))
    }

    /// A shortest play to the position, in a game with memory.
    pub(crate) fn recollected_legs(&self, position: &[u64]) -> Result<Vec<Leg>> {
        let Pasts { states, arrivals } = self.pasts(self.players().collect(), position)?;
        let arrival = |at: Position| arrivals.get((at as usize).checked_sub(1)?);
        let way = std::iter::successors(states.find(position).and_then(arrival), |(earlier, _)| arrival(*earlier));
        Ok(Vec::from_iter(way).into_iter().rev().map(|(_, leg)| leg.clone()).collect())
    }

    fn pasts(&self, players: PlayerSet, position: &[u64]) -> Result<Pasts> {
        let (game, mut steps) = (self.rules(), Steps::default());
        let fits = |earlier: &[u64]| players.iter().all(|p| game.remembers(p, position, earlier) == Some(true));
        let (mut pasts, mut next) = (Pasts { states: StateSet::new(position.len()), arrivals: Vec::new() }, 0);
        pasts.states.insert(game.start())?;
        while (next as usize) < pasts.states.len() {
            self.limits().check()?;
            game.steps(pasts.states.state(next), &mut steps)?;
            for (step, successor) in steps.iter().filter(|(_, successor)| fits(successor)) {
                if pasts.states.insert(successor)?.1 {
                    pasts.arrivals.push((next, Leg::Step(steps.turn, step.to_vec())));
                }
            }
            next += 1;
        }
        Ok(pasts)
    }

    /// Words that are equal just where the player confuses positions, if the game can be followed by memory alone.
    pub(super) fn memory_of(&self, player: Player, position: &[u64]) -> Result<Option<Vec<u64>>> {
        let (game, setting) = (self.rules(), self.setting());
        if game.remembers(player, position, position).is_none() || setting.minds.weights(player).is_some() {
            return Ok(None);
        }
        let turn = game.turn(position)?;
        let mut memory = vec![turn.players().contains(player).into(), (turn == Turn::End).into()];
        game.view(position, player, &mut memory).map(|()| Some(memory))
    }

    /// The positions that the player confuses with this one, each with the chance of reaching it if that is not 0.
    pub(super) fn recollect(
        &self,
        player: Player,
        position: &[u64],
        memory: &[u64],
    ) -> Result<Vec<(Vec<u64>, Rational)>> {
        let (underway, key) = (&self.model.dynamics.chances.underway, (player, memory.to_vec()));
        if !underway.lock().insert(key.clone()) {
            let circle = Diagnostic::error("the assumed odds here depend on an expectation that depends on them");
            return Err(Error::from(circle).in_state(position, None));
        }
        let found = self.follow_memory(player, position, memory);
        underway.lock().remove(&key);
        found
    }

    fn follow_memory(&self, player: Player, position: &[u64], memory: &[u64]) -> Result<Vec<(Vec<u64>, Rational)>> {
        let (game, mut steps, mut found) = (self.rules(), Steps::default(), Vec::new());
        let fits = |earlier: &[u64]| game.remembers(player, position, earlier) == Some(true);
        let mut layer = BTreeMap::from([(game.start().to_vec(), Rational::ONE)]);
        for _ in 0..MAX_STEPS {
            for (state, reach) in std::mem::take(&mut layer) {
                self.limits().check()?;
                game.steps(&state, &mut steps)?;
                // The odds of a step that lies ahead may depend on this very expectation.
                if steps.iter().any(|(_, successor)| fits(successor)) {
                    for (chance, (_, successor)) in
                        self.chances(&state, &steps, &self.setting().assumed)?.iter().zip(steps.iter())
                    {
                        if !chance.is_zero() && fits(successor) {
                            *layer.entry(successor.to_vec()).or_default() += chance * &reach;
                        }
                    }
                }
                if self.memory_of(player, &state)?.as_deref() == Some(memory) {
                    found.push((state, reach));
                }
            }
            if layer.is_empty() {
                return Ok(found);
            }
        }
        Err(Diagnostic::limit(format!(
            "plays of more than the limit of {MAX_STEPS} steps fit what the player remembers"
        ))
        .into())
    }
}
