//! Looks for a play that returns to a position, to show in an error.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::play_through;
use ludex_game::{Error, Game, Limits, Result};
use rustc_hash::FxHashMap;

const MESSAGE: &str = "this game has a cycle: play can return to a position";

/// Whether the layered solver refused a game for having a cycle.
pub fn is_cycle(error: &Error) -> bool {
    error.diagnostic().message == MESSAGE
}

pub(crate) fn error() -> Diagnostic {
    Diagnostic::error(MESSAGE).note(
        "only games without cycles are solved on disk or by several processes; a move counter and `end when` remove them",
    )
}

/// Fails if a depth-first search meets a cycle among about so many words of positions.
pub(crate) fn refuse_within(game: &dyn Game, root: &[u64], mut effort: usize, limits: &Limits) -> Result<()> {
    let words = root.len();
    // For each position that has been entered, whether it is still on the path.
    let mut entered: FxHashMap<Vec<u64>, bool> = FxHashMap::default();
    // Each position of the path with its successors that are still to be tried.
    let mut path = vec![(Vec::new(), root.to_vec())];
    while let Some((position, untried)) = path.last_mut().filter(|_| effort > 0) {
        limits.check()?;
        let Some(start) = untried.len().checked_sub(words) else {
            entered.insert(std::mem::take(position), false);
            path.pop();
            continue;
        };
        let next = untried.split_off(start);
        match entered.get(&next) {
            Some(false) => {}
            Some(true) => {
                let states: Vec<&[u64]> = path[1..].iter().map(|(it, _)| &it[..]).chain([&next[..]]).collect();
                let entry = states.iter().position(|state| *state == next).unwrap_or(0);
                let way = play_through(game, states[..=entry].iter().copied())?.write_steps(game, root);
                let round = play_through(game, states[entry..].iter().copied())?.write_steps(game, &next);
                return Err(error().note(crate::count::write_endless(way, round)).into());
            }
            None => {
                let mut successors = Vec::new();
                game.expand(&next, &mut Vec::new(), &mut successors)?;
                effort = effort.saturating_sub(successors.len() + words + 16);
                entered.insert(next.clone(), true);
                path.push((next, successors));
            }
        }
    }
    Ok(())
}
