//! A player's distribution in a game with memory, found without listing the game.
//!
//! Only the plays that fit what the player remembers are followed from the start, and those are few even where the
//! game is vast.

use std::collections::BTreeMap;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Player, Rational, Result, Steps, Turn};

use crate::Checker;
use crate::checker::lock;

/// The longest play that is followed. Only a cycle of steps that the player does not perceive comes near it.
const MAX_STEPS: usize = 1 << 12;

impl Checker {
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
        if !lock(underway).insert(key.clone()) {
            let circle = Diagnostic::error("the assumed odds here depend on an expectation that depends on them");
            return Err(Error::from(circle).in_state(position, None));
        }
        let found = self.follow_memory(player, position, memory);
        lock(underway).remove(&key);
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
