//! Runs the threads of a search, and grows their table as it fills.

use std::sync::atomic::AtomicBool;

use ludex_game::graph::{Workers, play_through};
use ludex_game::{Error, Game, Limits, Player, Rational, Result, Task, Turn};

use super::Stop;
use super::goal::Goal;
use super::shared::{Busy, Shared};
use super::symmetry::Symmetries;
use super::table::Store;
use super::worker::{Progress, Worker};

const FIRST_TABLE: usize = 1 << 14;
const LARGEST_TABLE: usize = 1 << 30;
const MINOR_TABLE: usize = 1 << 19;
const GROWTH: usize = 4;
/// A table past this size misses the cache, and each page is dear to clear. It grows only when the search has seen
/// [`CROWDING`] times as many positions as it holds, since the ones that it loses took the least work.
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
    workers: Vec<Worker<'a>>,
    /// The latest goal, with what is known about it.
    known: Option<(Goal, Store)>,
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
            workers: vec![Worker::new(game)],
            known: None,
            searched_before: 0,
        }
    }

    /// Whether the goal's player can force it from the root, or else from a successor of the root.
    pub fn forces(&mut self, goal: &Goal, successor: Option<&[u64]>) -> Result<bool, Stop> {
        let state = successor.unwrap_or(self.root);
        let victor = match self.game.turn(state) {
            Ok(Turn::Player(mover)) => self.search(goal, state, mover),
            Ok(_) => goal.victor(self.game, state, self.workers[0].payoffs()).map_err(Stop::Failed),
            Err(error) => Err(Stop::Failed(error)),
        };
        match victor {
            Err(Stop::Failed(error)) => Err(Stop::Failed(self.explain(error, state))),
            victor => Ok(victor? == goal.player),
        }
    }

    /// The payoffs of the goals' player at the ends met since the last call.
    pub fn take_payoffs(&mut self) -> impl Iterator<Item = Rational> {
        self.workers.iter_mut().flat_map(|worker| std::mem::take(worker.payoffs()))
    }

    fn searched(&self) -> u64 {
        self.workers.iter().map(Worker::searched).sum()
    }

    fn search(&mut self, goal: &Goal, state: &[u64], mover: Player) -> Result<Player, Stop> {
        let mut store = match self.known.take().filter(|(known, _)| known == goal) {
            Some((_, store)) => store,
            None => {
                self.searched_before = self.searched();
                Store::new(FIRST_TABLE, state.len())?
            }
        };
        self.workers.iter_mut().for_each(|worker| worker.start(state, mover));
        let (mut busy, mut minor_stores) = (Busy::default(), Vec::new());
        loop {
            let room = self.make_room(&mut store);
            if self.searched() >= SOLO && !busy.is_in_use() && self.threads.threads() > 1 {
                busy = Busy::for_several_threads();
                while self.workers.len() < self.threads.threads() {
                    self.workers.push(self.workers[0].helper(self.game));
                }
            }
            while store.bytes() >= CACHED_TABLE && minor_stores.len() < self.workers.len() {
                minor_stores.push(Store::new(MINOR_TABLE, state.len())?);
            }
            match self.run(goal, &mut store, &mut minor_stores, &busy, room)? {
                Progress::Proved(victor) => {
                    self.known = Some((goal.clone(), store));
                    return Ok(victor);
                }
                Progress::Cycle => return Err(Stop::Unsuited),
                Progress::Paused => {}
            }
        }
    }

    /// Lets the workers search about `room` positions between them.
    fn run(
        &mut self,
        goal: &Goal,
        store: &mut Store,
        minor_stores: &mut [Store],
        busy: &Busy,
        room: u64,
    ) -> Result<Progress> {
        let (table, pause) = (store.table(), &AtomicBool::new(false));
        let (symmetries, limits, task) = (&self.symmetries, self.limits, &*self.task);
        let allowance = room.div_ceil(self.workers.len() as u64);
        let mut minor_tables = minor_stores.iter_mut().map(Store::table);
        let mut runs: Vec<_> =
            self.workers.iter_mut().map(|worker| (worker, minor_tables.next(), Progress::Paused)).collect();
        self.threads.each(true, &mut runs, |(worker, minor_table, progress)| {
            let shared = Shared { goal, table, minor_table: *minor_table, symmetries, busy, pause, limits, task };
            *progress = worker.run(&shared, allowance)?;
            Ok(())
        })?;
        Ok(runs.into_iter().map(|(_, _, progress)| progress).min().unwrap_or(Progress::Paused))
    }

    /// Grows the table when it is due, if memory allows. Returns how many positions to search before asking again.
    fn make_room(&self, store: &mut Store) -> u64 {
        let searched = self.searched() - self.searched_before;
        let due = |store: &Store| store.capacity() as u64 * if store.bytes() < CACHED_TABLE { 1 } else { CROWDING };
        if searched >= due(store) {
            let affordable = self.limits.memory_left().map_or(usize::MAX, |left| left / 4 * 3);
            let bytes = (store.bytes() * GROWTH).min(LARGEST_TABLE).min(affordable);
            if bytes > store.bytes() / 2 * 3
                && let Ok(larger) = store.resized(bytes)
            {
                *store = larger;
            }
        }
        due(store).checked_sub(searched).filter(|room| *room > 0).unwrap_or(searched)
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
