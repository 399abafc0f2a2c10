//! Games as environments for learners: numbered actions, observations as arrays of bits, and rewards.
//!
//! [`Session::environment`] makes an [`Environment`] of the game in use. A [`Batch`] steps many plays of it at once,
//! and makes the moves of chance itself. An [`Episode`] is one play, whose caller makes those too.
//!
//! ```
//! use ludex::learning::{Options, Restart};
//!
//! let environment = ludex::Session::open("std:connect_four")?.environment(&Options::default())?;
//! assert_eq!(environment.parts()[1].name, "disc");
//! assert_eq!(environment.parts()[1].shape, [2, 7, 6]);
//!
//! let mut batch = environment.batch(2, 1, Restart::SameStep)?;
//! for actions in [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2], [1, 2], [0, 4]] {
//!     batch.step(&actions)?;
//! }
//! assert_eq!(batch.terminated(), [true, false]);
//! assert_eq!(batch.rewards(), [1.0, -1.0, 0.0, 0.0]);
//! # Ok::<(), ludex::Error>(())
//! ```

mod batch;
mod episode;

use std::fmt;
use std::sync::Arc;

pub use batch::{Batch, Restart};
pub use episode::Episode;
use ludex_game::Information;
use ludex_learning::Numbering;
use ludex_session::{Sources, with_large_stack};

use crate::{Error, Result, Session};

/// How [`Session::environment`] bounds plays and observations.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A play is cut off once the players have made so many steps. By default it is the longest play if the game is
    /// small enough to list and has no cycle, and otherwise 1000.
    pub horizon: Option<usize>,
    /// How many of the latest steps an observation shows, where it shows any. By default it is the longest play if that
    /// is known, and otherwise 100, but no more than fit into 2^18 entries.
    pub recall: Option<usize>,
}

/// A named stretch of an observation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Such as `disc`, `at.kind` or `history.action`.
    pub name: String,
    /// The sizes of its axes. The last varies fastest.
    pub shape: Vec<usize>,
    /// Where it starts.
    pub offset: usize,
}

/// What all plays of a game share. It needs no session, is cheap to clone, and may be sent to another thread.
#[derive(Clone)]
pub struct Environment {
    inner: Arc<ludex_learning::Environment>,
    sources: Sources,
}

impl Session {
    /// The game in use as an environment, whose plays start at the current position.
    ///
    /// It fails for a model, for a game without payoffs or without moves, and for one that is past the limits on
    /// actions and observations.
    pub fn environment(&mut self, options: &Options) -> Result<Environment> {
        let inner = self.call(|inner| inner.in_use()?.environment(options.horizon, options.recall))?;
        Ok(Environment { inner: Arc::new(inner), sources: self.sources.clone() })
    }
}

impl Environment {
    /// The names of the players, in order.
    pub fn players(&self) -> &[String] {
        &self.inner.game().info().players
    }

    /// The players' moves as they are written in source. An action is an index into this list.
    pub fn actions(&self) -> Vec<String> {
        self.write(self.inner.actions())
    }

    /// The same for the moves of chance.
    pub fn outcomes(&self) -> Vec<String> {
        self.write(self.inner.outcomes())
    }

    /// The parts of an observation, which lie end to end.
    pub fn parts(&self) -> Vec<Part> {
        let part = |ludex_learning::Part { name, shape, offset }| Part { name, shape, offset };
        self.inner.parts().iter().cloned().map(part).collect()
    }

    /// The most steps that the players make in a play.
    pub fn horizon(&self) -> usize {
        self.inner.horizon
    }

    /// No play has more moves of chance than this.
    pub fn chance_horizon(&self) -> usize {
        self.inner.most_draws()
    }

    /// How many of the latest steps an observation shows, if it shows any.
    pub fn recall(&self) -> Option<usize> {
        self.inner.recall()
    }

    /// Whether several players may be on turn together.
    pub fn is_simultaneous(&self) -> bool {
        self.inner.game().info().simultaneous
    }

    /// Whether anything is hidden, apart from the moves of one simultaneous step from each other.
    pub fn hides_information(&self) -> bool {
        self.inner.game().info().information != Information::Perfect
    }

    /// Whether there may be rewards before the end, or a discount.
    pub fn has_earnings(&self) -> bool {
        self.inner.game().earnings().is_some()
    }

    /// The reward of the players' step `k`, counted from 0, is worth this to the power `k`.
    pub fn discount(&self) -> f64 {
        self.inner.discount
    }

    /// No play is worth less than the first to any player, or more than the second. They may be infinite.
    pub fn bounds(&self) -> [f64; 2] {
        self.inner.bounds
    }

    /// What every play is worth to all the players together, if that is proved to be one number.
    pub fn constant_sum(&self) -> Option<f64> {
        with_large_stack(|| self.inner.constant_sum())
    }

    fn write(&self, numbering: &Numbering) -> Vec<String> {
        numbering.moves.iter().map(|made| self.inner.game().write_move(*made)).collect()
    }

    fn explain(&self, error: ludex_game::Error) -> Error {
        Error::resolve(error, &self.sources)
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Environment").field("game", &self.inner.name()).finish_non_exhaustive()
    }
}
