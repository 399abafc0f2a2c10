//! Runs the threads of a search, and grows their table as it fills.

use std::sync::atomic::AtomicBool;

use ludex_game::graph::{Workers, play_through};
use ludex_game::{Error, Game, Limits, Player, Rational, Result, Task, Turn};

use super::Undecided;
use super::context::{BusyPositions, SearchContext};
use super::goal::Goal;
use super::symmetry::Symmetries;
use super::table::TableMemory;
use super::thread::{RunOutcome, SearchThread};

const FIRST_TABLE: usize = 1 << 14;
const LARGEST_TABLE: usize = 1 << 30;
const MINOR_TABLE: usize = 1 << 19;
const GROWTH: usize = 4;
/// A table past this size misses the cache and is slow to clear. So it grows only when the search has seen [`CROWDING`]
/// times as many positions as it holds. That loses little, since it drops the positions that took the least work.
const CACHED_TABLE: usize = 1 << 22;
const CROWDING: u64 = 12;
/// The positions that one thread searches before the others join it.
const SOLO: u64 = 1 << 14;

pub(super) struct Prover<'a> {
    game: &'a dyn Game,
    root: &'a [u64],
    limits: &'a Limits,
    task: Box<dyn Task>,
    symmetries: Symmetries,
    threads: Workers,
    workers: Vec<SearchThread<'a>>,
    /// The latest goal, with what is known about it.
    known: Option<(Goal, TableMemory)>,
    /// How many positions had been searched when the table was empty.
    searched_before: u64,
}

impl<'a> Prover<'a> {
    pub fn new(game: &'a dyn Game, root: &'a [u64], limits: &'a Limits) -> Prover<'a> {
        Prover {
            game,
            root,
            limits,
            task: limits.begin("searching", "positions", None),
            symmetries: Symmetries::new(game.symmetries(), root.len()),
            threads: Workers::new(limits),
            workers: vec![SearchThread::new(game)],
            known: None,
            searched_before: 0,
        }
    }

    /// Whether the goal's player can force it from the root, or else from a successor of the root.
    pub fn forces(&mut self, goal: &Goal, successor: Option<&[u64]>) -> Result<bool, Undecided> {
        let state = successor.unwrap_or(self.root);
        let victor = match self.game.turn(state) {
            Ok(Turn::Player(mover)) => self.search(goal, state, mover),
            Ok(_) => goal.victor(self.game, state, self.workers[0].payoffs()).map_err(Undecided::Failed),
            Err(error) => Err(Undecided::Failed(error)),
        };
        match victor {
            Err(Undecided::Failed(error)) => Err(Undecided::Failed(self.explain(error, state))),
            victor => Ok(victor? == goal.player),
        }
    }

    /// The payoffs of the goals' player at the ends met since the last call.
    pub fn take_payoffs(&mut self) -> impl Iterator<Item = Rational> {
        self.workers.iter_mut().flat_map(|worker| std::mem::take(worker.payoffs()))
    }

    fn searched(&self) -> u64 {
        self.workers.iter().map(SearchThread::searched).sum()
    }

    fn search(&mut self, goal: &Goal, state: &[u64], mover: Player) -> Result<Player, Undecided> {
        let mut memory = match self.known.take().filter(|(known, _)| known == goal) {
            Some((_, memory)) => memory,
            None => {
                self.searched_before = self.searched();
                TableMemory::new(FIRST_TABLE, state.len())?
            }
        };
        self.workers.iter_mut().for_each(|worker| worker.start(state, mover));
        let mut busy = BusyPositions::default();
        let mut minor_memories = Vec::new();
        loop {
            let room = self.make_room(&mut memory);
            if self.searched() >= SOLO && !busy.is_in_use() && self.threads.threads() > 1 {
                busy = BusyPositions::for_several_threads();
                while self.workers.len() < self.threads.threads() {
                    self.workers.push(self.workers[0].helper(self.game));
                }
            }
            while memory.bytes() >= CACHED_TABLE && minor_memories.len() < self.workers.len() {
                minor_memories.push(TableMemory::new(MINOR_TABLE, state.len())?);
            }
            match self.run(goal, &mut memory, &mut minor_memories, &busy, room)? {
                RunOutcome::Proved(victor) => {
                    self.known = Some((goal.clone(), memory));
                    return Ok(victor);
                }
                RunOutcome::Cycle => return Err(Undecided::Unsuited),
                RunOutcome::Paused => {}
            }
        }
    }

    /// Lets the workers search about `room` positions between them.
    fn run(
        &mut self,
        goal: &Goal,
        memory: &mut TableMemory,
        minor_memories: &mut [TableMemory],
        busy: &BusyPositions,
        room: u64,
    ) -> Result<RunOutcome> {
        let table = memory.table();
        let pause = &AtomicBool::new(false);
        let Prover { ref symmetries, limits, .. } = *self;
        let task = &*self.task;
        let allowance = room.div_ceil(self.workers.len() as u64);
        let mut minor_tables = minor_memories.iter_mut().map(TableMemory::table);
        let mut runs: Vec<_> =
            self.workers.iter_mut().map(|worker| (worker, minor_tables.next(), RunOutcome::Paused)).collect();
        self.threads.each(true, &mut runs, |(worker, minor_table, progress)| {
            let context =
                SearchContext { goal, table, minor_table: *minor_table, symmetries, busy, pause, limits, task };
            *progress = worker.run(&context, allowance)?;
            Ok(())
        })?;
        Ok(runs.into_iter().map(|(_, _, progress)| progress).min().unwrap_or(RunOutcome::Paused))
    }

    /// Grows the table when it is due, if memory allows. Returns how many positions to search before asking again.
    fn make_room(&self, memory: &mut TableMemory) -> u64 {
        let searched = self.searched() - self.searched_before;
        let due =
            |memory: &TableMemory| memory.capacity() as u64 * if memory.bytes() < CACHED_TABLE { 1 } else { CROWDING };
        if searched >= due(memory) {
            let affordable = self.limits.memory_left().map_or(usize::MAX, |left| left / 4 * 3);
            let bytes = memory.bytes().saturating_mul(GROWTH).min(LARGEST_TABLE).min(affordable);
            if bytes > memory.bytes() / 2 * 3
                && let Ok(larger) = memory.resized(bytes)
            {
                *memory = larger;
            }
        }
        due(memory).checked_sub(searched).filter(|room| *room > 0).unwrap_or(searched)
    }

    /// Gives a fault its play from the root, where the search was from `state`.
    fn explain(&self, error: Error, state: &[u64]) -> Error {
        let Some(failed) = error.state() else { return error };
        let mut path = vec![self.root, state];
        path.extend(self.workers.iter().find_map(|worker| worker.path_to_fault(failed)).into_iter().flatten());
        path.push(failed);
        path.dedup();
        match play_through(self.game, path) {
            Ok(play) => error.after(play),
            Err(_) => error,
        }
    }
}
