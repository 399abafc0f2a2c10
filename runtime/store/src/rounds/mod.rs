//! The two kinds of round that all the work consists of.
//!
//! Both expand a layer in waves, send each successor to the process that owns it, and split what arrives into ranges
//! of keys that fit in a core's cache. A forward round then removes the repeats from each range. A backward round looks
//! each key up, and sends the values back the way that the keys came.

pub(crate) mod backward;
pub(crate) mod forward;
mod hashed;
mod lookup;
mod scatter;
mod waves;

use std::sync::Arc;

use ludex_game::graph::Workers;
use ludex_game::{Game, Limits, Outline, Result, Steps, Turn};
use parking_lot::Mutex;

use crate::budget::Budget;
use crate::cluster::Alarm;
use crate::disk::spool::Spool;
use crate::identity::Keying;

/// What every thread of every round needs.
pub(crate) struct Context<'a> {
    pub game: &'a dyn Game,
    pub keying: Keying,
    /// Of a key.
    pub words: usize,
    pub limits: &'a Limits,
    pub alarm: Arc<Alarm>,
    pub budget: Budget,
    pub spool: Arc<Spool>,
    pub workers: Workers,
}

impl Context<'_> {
    fn check(&self) -> Result<()> {
        self.limits.check()?;
        self.alarm.check()
    }

    /// Appends the outlines and the successors of some keys, in the language's order if that is asked for.
    fn expand(
        &self,
        keys: &[u64],
        in_order: bool,
        outlines: &mut Vec<Outline>,
        successors: &mut Vec<u64>,
    ) -> Result<()> {
        self.check()?;
        let expand = |states: &[u64], outlines: &mut Vec<Outline>, successors: &mut Vec<u64>| {
            if !in_order {
                return self.game.expand(states, outlines, successors);
            }
            let mut steps = Steps::default();
            for state in states.chunks_exact(self.game.info().words()) {
                self.game.steps(state, &mut steps)?;
                let (chance, players) = (u32::from(steps.turn == Turn::Chance), steps.turn.players().0);
                outlines.push(Outline { steps: steps.len() as u32, chance, players });
                successors.extend_from_slice(&steps.successors);
            }
            Ok(())
        };
        if self.keying.to_key.is_none() {
            return expand(keys, outlines, successors);
        }
        let mut states = Vec::new();
        expand(&self.keying.to_state.of(keys), outlines, &mut states)?;
        self.keying.to_key.append(&states, successors);
        Ok(())
    }

    /// Works on every part, each time with the scratch of some thread.
    fn each_part<P: Send, S: Default + Send>(
        &self,
        parts: &mut [P],
        work: impl Fn(usize, &mut P, &mut S) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut scratch: Vec<_> = (0..self.budget.lanes.min(parts.len())).map(|_| Apart(S::default())).collect();
        let waiting = Mutex::new(Some(parts.iter_mut().enumerate()));
        let lock = || waiting.lock();
        self.workers.each(true, &mut scratch, |Apart(scratch)| {
            let mut taken = std::iter::from_fn(|| lock().as_mut()?.next());
            taken.try_for_each(|(number, part)| work(number, part, scratch)).inspect_err(|_| *lock() = None)
        })
    }
}

/// One thread's data, on cache lines of its own.
#[repr(align(128))]
struct Apart<T>(T);
