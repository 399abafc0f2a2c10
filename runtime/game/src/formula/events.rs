//! The events of a model, as product update takes them.

use super::Oracle;
use crate::{Move, Player, Rational, Result};

/// An event happening in one world.
pub struct Happening {
    /// The number tells apart events that differ in name, arguments or actor.
    pub event: Move,
    pub actor: Option<Player>,
    /// The variables after the event's effects.
    pub state: Vec<u64>,
    /// For each player, words that are equal just where the player confuses two happenings.
    pub percepts: Vec<Vec<u64>>,
    pub plausibility: Rational,
}

pub trait Events: Send + Sync {
    /// The events whose preconditions hold in a world, in the order of their numbers.
    fn happenings(&self, world: &[u64], oracle: &dyn Oracle) -> Result<Vec<Happening>>;

    /// The event as it is written in source.
    fn write(&self, event: Move) -> String;
}
