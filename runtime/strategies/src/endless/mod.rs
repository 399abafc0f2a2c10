//! Finds strategies for path formulas.
//!
//! The solution of a [`PathGame`] is a `plan` whose memory is the state of the formula's automaton. A search for a
//! `positional` strategy comes first, and if there is none, `merging` leaves the plan as few memories as it can.
//! `wins` solves a game whose `win` rules are path formulas.

mod merging;
mod plan;
mod positional;
mod wins;

use ludex_game::formula::{Formula, Strategy};
use ludex_game::{Information, Player, PlayerSet, Result};
use ludex_logic::{Control, ModelChecker, PathGame, indistinguishable_from};
use plan::Plan;
use positional::{Found, PositionalSearch};
pub use wins::{PathSolution, opportunist, winners_of_play};

use crate::synthesis::{SYNTHESISED, uniform_strategy};

/// A strategy that ensures a path formula.
pub struct Synthesised {
    pub strategy: Strategy,
    /// It has a memory, and the search for a strategy without one gave up.
    pub may_need_no_memory: bool,
}

/// Under hidden information the strategy is uniform, and serves wherever the player may think they are.
pub fn synthesise_for_path(
    checker: &ModelChecker,
    player: Player,
    path: &Formula,
    position: &[u64],
) -> Result<Option<Synthesised>> {
    let is_perfect = checker.rules().info().information == Information::Perfect;
    let roots = indistinguishable_from(checker, player, position)?.concat();
    let game = PathGame::new(checker, Control::Coalition(PlayerSet::only(player)), path, &roots)?;
    if !game.is_forced() {
        return Ok(None);
    }
    if is_perfect {
        let (plan, may_need_no_memory) = smallest_plan(checker, &game)?;
        return Ok(Some(Synthesised { strategy: plan.strategy(SYNTHESISED, player), may_need_no_memory }));
    }
    let Some(choices) = PositionalSearch::uniform(&game, player, checker.limits())?.uniform_moves(player)? else {
        return Ok(None);
    };
    Ok(Some(Synthesised { strategy: uniform_strategy(checker, player, &choices)?, may_need_no_memory: false }))
}

/// A plan for a game that is won from its one root, and whether its memory may be needless.
fn smallest_plan(checker: &ModelChecker, game: &PathGame) -> Result<(Plan, bool)> {
    let found = PositionalSearch::new(game, checker.limits()).run()?;
    let memories = match &found {
        Found::Edges(edges) => vec![plan::Memory::positional(edges)],
        Found::Nothing | Found::GaveUp => merging::merge(plan::winning_memories(game), checker.limits())?,
    };
    let may_be_needless = matches!(found, Found::GaveUp) && memories.len() > 1;
    Ok((Plan::new(game, memories), may_be_needless))
}
