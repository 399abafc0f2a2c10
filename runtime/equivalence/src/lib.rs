//! Internal to Ludex: when two games are the same, move by move, in their complete plays, or in what players can force.

#![forbid(unsafe_code)]

mod bisimilarity;
mod powers;

use ludex_game::{Game, Player};

pub use bisimilarity::{bisimulation_difference, trace_difference};
pub use powers::{Power, outcome_name, power_difference, powers};

/// The second game's player for each of the first's: the namesake if both have the same players, or else by place.
pub fn counterparts(first: &dyn Game, second: &dyn Game) -> Vec<Player> {
    let (first, second) = (&first.info().players, &second.info().players);
    let namesakes: Option<Vec<_>> = first.iter().map(|name| second.iter().position(|other| other == name)).collect();
    namesakes.unwrap_or_else(|| (0..first.len()).collect())
}
