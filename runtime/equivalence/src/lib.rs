//! Internal to Ludex: when two games are the same, step by step, in their complete plays, or in what players can force.
//!
//! Each test returns a *difference*: `None` if the games are equivalent, and otherwise the reason in words.

#![forbid(unsafe_code)]

mod correspondence;
mod lockstep;
mod powers;
mod refinement;

use ludex_game::{Information, Result};

use correspondence::Correspondence;
pub use correspondence::{Compared, counterparts};
pub use lockstep::trace_difference;
pub use powers::{Outcomes, Power, outcome_name, power_difference, powers};

/// Why two games or models are not bisimilar, if they are not: a formula that is true of one and false of the other.
///
/// Bisimilar positions agree on `end`, turns, winners and shared propositions, and match each other's steps and
/// `alike`.
pub fn bisimulation_difference(sides: [Compared; 2]) -> Result<Option<String>> {
    let correspondence = Correspondence::new(sides);
    if sides.iter().all(|side| !side.checker().is_model()) {
        // Playing the games in lockstep may find a difference in games that are too large to list.
        let difference = lockstep::step_difference(&correspondence)?;
        let is_perfect = |side: &Compared| side.checker().rules().info().information == Information::Perfect;
        if difference.is_some() || sides.iter().all(is_perfect) {
            return Ok(difference);
        }
    }
    refinement::difference(&correspondence)
}
