//! One play of an environment.

use std::fmt;

use ludex_game::Actor;

use super::Environment;
use crate::{Error, Result, Turn};

/// One play, from [`Environment::start`]. It displays as the steps so far and the variables, secrets included.
///
/// A call that fails leaves it as it was.
#[derive(Clone)]
pub struct Episode {
    inner: ludex_learning::Episode,
    environment: Environment,
}

impl Environment {
    /// A play at the start, where it may be chance's turn.
    pub fn start(&self) -> Result<Episode> {
        let inner = ludex_learning::Episode::new(self.inner.clone()).map_err(|error| self.explain(error))?;
        Ok(Episode { inner, environment: self.clone() })
    }
}

impl Episode {
    /// Who moves next. It is [`Turn::End`] also where the play has been cut off.
    pub fn turn(&self) -> Turn {
        Turn::of(self.inner.turn())
    }

    /// Whether the [horizon](Environment::horizon) has cut the play off before its end.
    pub fn is_truncated(&self) -> bool {
        self.inner.is_truncated()
    }

    /// The players on turn, in order.
    pub fn movers(&self) -> impl Iterator<Item = usize> + use<> {
        self.inner.turn().players().iter()
    }

    /// A player's legal actions, in increasing order. There are none unless the player is on turn.
    pub fn legal(&self, player: usize) -> &[usize] {
        self.inner.legal(Actor::Player(player))
    }

    /// At chance's turn, its possible [outcomes](Environment::outcomes) in increasing order, with their probabilities.
    pub fn outcomes(&self) -> Vec<(usize, f64)> {
        self.inner.legal(Actor::Chance).iter().copied().zip(self.inner.odds().iter().copied()).collect()
    }

    /// Makes a step, given an action for each player on turn in their order, or one outcome of chance.
    pub fn play(&mut self, step: &[usize]) -> Result<()> {
        self.inner.play(step).map_err(|error| self.environment.explain(error))
    }

    /// What each player has been paid in the players' latest step and in the moves of chance since, with no discount.
    pub fn rewards(&self) -> &[f64] {
        self.inner.rewards()
    }

    /// What the play so far is worth to each player, with the [discount](Environment::discount).
    pub fn returns(&self) -> Vec<f64> {
        self.inner.returns()
    }

    /// What a player is shown, as the [parts](Environment::parts) end to end. It is the same wherever the player cannot
    /// tell the difference.
    pub fn observation(&self, player: usize) -> Result<Vec<bool>> {
        self.ask(player, ludex_learning::Episode::observation)
    }

    /// Text that two plays share, at the player's turns, just if they lie in one information set.
    pub fn information_state(&self, player: usize) -> Result<String> {
        self.ask(player, ludex_learning::Episode::information_state)
    }

    /// The variables in words if they are all that there is to see, and otherwise the information state.
    pub fn observation_text(&self, player: usize) -> Result<String> {
        self.ask(player, ludex_learning::Episode::observation_text)
    }

    fn ask<T>(
        &self,
        player: usize,
        question: fn(&ludex_learning::Episode, usize) -> ludex_game::Result<T>,
    ) -> Result<T> {
        Error::require_player(player, self.environment.players().len())?;
        question(&self.inner, player).map_err(|error| self.environment.explain(error))
    }
}

impl fmt::Display for Episode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.inner.describe())
    }
}

impl fmt::Debug for Episode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Episode").field(&self.inner.describe()).finish()
    }
}
