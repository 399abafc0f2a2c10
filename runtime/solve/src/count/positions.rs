//! Counts positions in memory, one depth at a time, in hash sets that are split into shards for the threads.

use ludex_game::graph::{Workers, hash_state};
use ludex_game::{Game, Limits, Result, StepSummary};
use parking_lot::Mutex;

use super::seen::SeenStates;
use crate::grade::{GradeRange, Grader};
use crate::width::{by_width, width};

/// How many words of successors a batch aims at, so that they stay in a core's cache.
const BATCH_WORDS: usize = 1 << 13;

pub(super) fn count(game: &dyn Game, root: &[u64], limits: &Limits) -> Result<u64> {
    let workers = Workers::new(limits);
    let run = |grader| Enumeration::new(game, root, grader, &workers, limits).run();
    match run(Some(Grader::guess(game, root)))? {
        Some(positions) => Ok(positions),
        None => Ok(run(None)?.expect("only grades can fail")),
    }
}

struct Enumeration<'a> {
    game: &'a dyn Game,
    root: &'a [u64],
    /// With this, only one layer is remembered, which is enough while grades prove that no position has two depths.
    grader: Option<Grader>,
    /// A power of two of them.
    shards: Vec<Mutex<Shard>>,
    workers: &'a Workers,
    limits: &'a Limits,
}

#[derive(Default)]
#[repr(align(128))]
struct Shard {
    seen: SeenStates,
    /// Its part of the next layer.
    fresh: Vec<u64>,
}

/// One thread's buffers and sums, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct ThreadState {
    summaries: Vec<StepSummary>,
    successors: Vec<u64>,
    /// The successors that belong to each shard.
    outboxes: Vec<Vec<u64>>,
    /// Threads visit the shards from different starts, so that they seldom wait for each other.
    first_shard: usize,
    successor_words: u64,
    grades: GradeRange,
}

impl<'a> Enumeration<'a> {
    fn new(
        game: &'a dyn Game,
        root: &'a [u64],
        grader: Option<Grader>,
        workers: &'a Workers,
        limits: &'a Limits,
    ) -> Enumeration<'a> {
        let count = (4 * workers.threads() - 3).next_power_of_two().min(256);
        let shards = std::iter::repeat_with(Mutex::default).take(count).collect();
        Enumeration { game, root, grader, shards, workers, limits }
    }

    /// The number of positions, or `None` if the grades of two layers overlap.
    fn run(mut self) -> Result<Option<u64>> {
        let task = self.limits.begin("enumerating", "positions", None);
        let words = self.root.len();
        let mut threads = self.thread_states();
        // Each shard's states at one depth, end to end.
        let mut layer = vec![Vec::new(); self.shards.len()];
        layer[shard_of(self.root, self.shards.len())].extend_from_slice(self.root);
        let mut positions = 0;
        let mut size = 1;
        let mut batch_size = 1;
        let mut growth = 1.0;
        let mut least_unused_grade = 0;
        while size > 0 {
            if self.grader.is_some() {
                self.forget((size as f64 * growth) as usize)?;
            }
            let batches = layer.iter().flat_map(|states| states.chunks(batch_size * words));
            let busy_threads = if size > 4 * batch_size { threads.len() } else { 1 };
            self.workers.share_out(batches, &mut threads[..busy_threads], |states, thread| {
                task.advance((states.len() / words) as u64);
                self.expand(states, thread)
            })?;
            let grades = threads.iter_mut().map(|it| std::mem::take(&mut it.grades)).sum::<GradeRange>();
            if self.grader.is_some() && grades.least < std::mem::replace(&mut least_unused_grade, grades.most + 1) {
                return Ok(None);
            }
            for (states, shard) in layer.iter_mut().zip(&mut self.shards) {
                states.clear();
                std::mem::swap(states, &mut shard.get_mut().fresh);
            }
            let successor_words: u64 = threads.iter_mut().map(|it| std::mem::take(&mut it.successor_words)).sum();
            batch_size = (BATCH_WORDS / ((successor_words / size as u64) as usize + words)).max(1);
            let next_size = layer.iter().map(Vec::len).sum::<usize>() / words;
            growth = (next_size as f64 / size as f64).min(4.0);
            positions += std::mem::replace(&mut size, next_size) as u64;
        }
        Ok(Some(positions))
    }

    fn thread_states(&self) -> Vec<ThreadState> {
        let threads = self.workers.threads();
        let shards = self.shards.len();
        let state = |thread| ThreadState {
            outboxes: vec![Vec::new(); shards],
            first_shard: thread * shards / threads,
            ..ThreadState::default()
        };
        (0..threads).map(state).collect()
    }

    /// Empties the hash sets, with room for the number of positions that the next layer is expected to have.
    fn forget(&mut self, expected: usize) -> Result<()> {
        let share = expected / self.shards.len();
        let reset = |shard: &mut Mutex<Shard>| shard.get_mut().seen.reset(share, 2.5, self.root, self.limits);
        self.workers.each(expected > BATCH_WORDS, &mut self.shards, reset)
    }

    fn expand(&self, states: &[u64], thread: &mut ThreadState) -> Result<()> {
        self.limits.check()?;
        thread.summaries.clear();
        thread.successors.clear();
        self.game.expand(states, &mut thread.summaries, &mut thread.successors)?;
        thread.successor_words += thread.successors.len() as u64;
        if let Some(grader) = &self.grader {
            thread.grades = by_width!(self.root.len(), Grader::widen(grader, thread.grades, states));
        }
        by_width!(self.root.len(), Self::deliver(self, thread))
    }

    /// Puts each successor into its shard.
    fn deliver<const WORDS: usize>(&self, thread: &mut ThreadState) -> Result<()> {
        let root = &self.root[..width::<WORDS>(self.root.len())];
        if let [only] = &mut thread.outboxes[..] {
            std::mem::swap(only, &mut thread.successors);
        } else {
            for successor in thread.successors.chunks_exact(root.len()) {
                thread.outboxes[shard_of(successor, self.shards.len())].extend_from_slice(successor);
            }
        }
        for number in (thread.first_shard..self.shards.len()).chain(0..thread.first_shard) {
            let outbox = &mut thread.outboxes[number];
            if !outbox.is_empty() {
                let Shard { seen, fresh } = &mut *self.shards[number].lock();
                seen.insert::<WORDS>(outbox, root, fresh, self.limits)?;
                outbox.clear();
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn shard_of(state: &[u64], shards: usize) -> usize {
    hash_state(state) as usize & (shards - 1)
}
