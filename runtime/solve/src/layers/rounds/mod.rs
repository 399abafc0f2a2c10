//! The two kinds of round that all the work consists of.
//!
//! Both expand a layer in waves, send each successor to the process that owns it, and split what arrives into ranges
//! of keys that fit in a core's cache. A forward round then removes the repeats from each range. A backward round looks
//! each key up, and sends the values back the way that the keys came.

pub(crate) mod backward;
pub(crate) mod forward;
mod key_table;
mod lookup;
mod scatter;
mod waves;

use std::sync::Arc;

use ludex_game::graph::Workers;
use ludex_game::{Game, Limits, Result, StepSummary, Steps, Turn};

use crate::layers::budget::MemoryPlan;
use crate::layers::keys::KeyMapping;
use crate::layers::peers::{Alarm, Peers};
use crate::layers::tables::File;
use crate::layers::tables::pool::PagePool;

/// What every thread of every round needs.
pub struct RoundContext<'a> {
    pub(super) game: &'a dyn Game,
    pub(super) mapping: KeyMapping,
    /// The length of a key.
    pub(super) words: usize,
    pub(super) limits: &'a Limits,
    pub(super) plan: MemoryPlan,
    pub(super) pool: Arc<PagePool>,
    alarm: Arc<Alarm>,
    workers: Workers,
}

impl<'a> RoundContext<'a> {
    /// Without a `scratch` file, everything stays in memory.
    pub fn new(
        game: &'a dyn Game,
        mapping: KeyMapping,
        peers: &Peers,
        plan: MemoryPlan,
        scratch: Option<Arc<dyn File>>,
        limits: &'a Limits,
    ) -> RoundContext<'a> {
        RoundContext {
            game,
            words: mapping.to_key.to_words,
            mapping,
            limits,
            plan,
            pool: Arc::new(PagePool::new(plan, scratch)),
            alarm: peers.alarm.clone(),
            workers: Workers::new(limits),
        }
    }

    fn check(&self) -> Result<()> {
        self.limits.check()?;
        self.alarm.check()
    }

    /// Appends the summaries and the successors of some keys, in the language's order if that is asked for.
    fn expand(
        &self,
        keys: &[u64],
        in_order: bool,
        summaries: &mut Vec<StepSummary>,
        successors: &mut Vec<u64>,
    ) -> Result<()> {
        self.check()?;
        let expand = |states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>| {
            if !in_order {
                return self.game.expand(states, summaries, successors);
            }
            let mut steps = Steps::default();
            for state in states.chunks_exact(self.game.info().words()) {
                self.game.steps(state, &mut steps)?;
                let chance = u32::from(steps.turn == Turn::Chance);
                let players = steps.turn.players().0;
                summaries.push(StepSummary { steps: steps.len() as u32, chance, players });
                successors.extend_from_slice(&steps.successors);
            }
            Ok(())
        };
        if self.mapping.to_key.is_identity() {
            return expand(keys, summaries, successors);
        }
        let mut states = Vec::new();
        expand(&self.mapping.to_state.of(keys), summaries, &mut states)?;
        self.mapping.to_key.append(&states, successors);
        Ok(())
    }

    /// Works on every part, each time with the buffers of some thread.
    fn each_part<P: Send, S: Default + Send>(
        &self,
        parts: &mut [P],
        work: impl Fn(usize, &mut P, &mut S) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut buffers: Vec<_> = (0..self.plan.lanes.min(parts.len())).map(|_| CacheAligned(S::default())).collect();
        let jobs = parts.iter_mut().enumerate();
        self.workers.share_out(jobs, &mut buffers, |(number, part), CacheAligned(buffers)| work(number, part, buffers))
    }
}

/// One thread's data, on cache lines of its own.
#[repr(align(128))]
struct CacheAligned<T>(T);
