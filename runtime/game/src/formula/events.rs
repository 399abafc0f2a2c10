//! The events of a model, as product update and the knowledge game take them.

use super::Oracle;
use crate::{Info, Move, Player, PlayerSet, Rational, Result, Step};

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

/// The rules by which players make a model's events as the moves of a game. The oracle is that of the world's model.
pub trait EventRules: Send + Sync {
    /// Its states are the variables of a world.
    fn info(&self) -> &Info;

    /// The chance move that picks a world.
    fn deal(&self, world: &[u64]) -> Move;

    /// Whether `end when` or `win` ends the game.
    fn is_over(&self, world: &[u64], oracle: &dyn Oracle) -> Result<bool>;

    /// The winners and the payoffs, where the game has ended.
    fn outcome(&self, world: &[u64], oracle: &dyn Oracle) -> Result<(PlayerSet, Vec<Rational>)>;

    fn on_turn(&self, world: &[u64]) -> Result<PlayerSet>;

    /// Each way for the players on turn to make one event each, in order.
    fn steps(&self, world: &[u64], oracle: &dyn Oracle) -> Result<Vec<Step>>;

    /// What comes of one of those steps, which product update is to know as `event`.
    fn happen(&self, world: &[u64], step: &[Move], event: Move, oracle: &dyn Oracle) -> Result<Happening>;

    fn write_move(&self, written: Move) -> String;
}
