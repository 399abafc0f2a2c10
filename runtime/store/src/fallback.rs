//! Tries the quicker algorithms in memory, and goes on in temporary files when memory will not do.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use ludex_diagnostic::Kind;
use ludex_game::{Error, Game, Information, Limits, Progress, Result, Task};
use ludex_solve::{Answer, Extent, Options, Ties, Unsolved};

use crate::{Job, cycle};

/// The attempt in memory stops this far short of the limit, since it is watched and may overshoot.
const LEAST_MARGIN: usize = 32 << 20;
const GREATEST_MARGIN: usize = 512 << 20;
const POLL: Duration = Duration::from_millis(5);

pub fn count_positions(game: &dyn Game, root: &[u64], limits: &Limits) -> Result<u64> {
    let count = |limits: &Limits| ludex_solve::count_positions(game, root, limits);
    // What players remember lies in memory wherever the positions do.
    if game.info().information != Information::Perfect {
        return count(limits);
    }
    match with_margin(limits, count) {
        Some(Err(error)) if !is_for_want_of_room(&error, limits)? => Err(error),
        Some(Ok(positions)) => Ok(positions),
        _ => Job::new(game, root, limits).count(),
    }
}

pub fn solve_all(game: &dyn Game, root: &[u64], ties: Ties, limits: &Limits) -> Result<Answer, Unsolved> {
    let solve =
        |limits: &Limits| ludex_solve::solve(game, root, Options { ties, extent: Extent::AllPositions }, limits);
    if game.info().information != Information::Perfect || game.info().simultaneous {
        return solve(limits);
    }
    match with_margin(limits, solve) {
        Some(Err(Unsolved::Failed(error))) if is_for_want_of_room(&error, limits)? => {}
        Some(outcome) => return outcome,
        None => {}
    }
    match Job::new(game, root, limits).solve(ties) {
        // A game with cycles has nowhere else to go, so it may have the margin too.
        Err(cycle) if cycle::is_cycle(&cycle) => solve(limits).map_err(|unsolved| match unsolved {
            Unsolved::Failed(error) if error.diagnostic().kind == Kind::Limit && error.state().is_none() => {
                let cycle = cycle.into_diagnostic();
                let notes = [cycle.message].into_iter().chain(cycle.notes);
                Error::from(notes.fold(error.into_diagnostic(), |error, note| error.note(note))).into()
            }
            unsolved => unsolved,
        }),
        outcome => Ok(outcome?),
    }
}

/// Fails if the real limits have been reached. A limit that belongs to a state is one on the rules.
fn is_for_want_of_room(error: &Error, limits: &Limits) -> Result<bool> {
    limits.check()?;
    Ok(error.diagnostic().kind == Kind::Limit && error.state().is_none())
}

/// Does work under limits of its own, so that to run out of memory there leaves the real ones as they were. There may
/// be too little memory to try.
fn with_margin<T>(limits: &Limits, work: impl FnOnce(&Limits) -> T) -> Option<T> {
    let Some((left, used)) = limits.memory_left().zip(memory_stats::memory_stats()) else { return Some(work(limits)) };
    let inner = Limits::default();
    inner.set_threads(limits.threads());
    inner.set_progress(Arc::new(Relayed(limits.clone())));
    inner.set_memory(used.physical_mem + left.checked_sub((left / 3).clamp(LEAST_MARGIN, GREATEST_MARGIN))?);
    let (finished, finishing) = mpsc::channel::<()>();
    let (outer, watched) = (limits.clone(), inner.clone());
    let watch = move || {
        while finishing.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            if outer.check().is_err() {
                watched.interrupt();
            }
        }
    };
    let is_watched = std::thread::Builder::new().spawn(watch).is_ok();
    let outcome = work(if is_watched { &inner } else { limits });
    drop(finished);
    Some(outcome)
}

struct Relayed(Limits);

impl Progress for Relayed {
    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Box<dyn Task> {
        self.0.begin(activity, unit, total)
    }
}
