//! One thread's depth-first search, on a stack of its own.
//!
//! All threads search from the same position. A thread marks its long-running positions as busy, and the others put
//! those off until last, so they spread out wherever every move must be refuted.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use ludex_game::graph::{StateSet, hash_state};
use ludex_game::{Game, Limits, Player, Rational, Result, Task};
use rustc_hash::FxHashSet;

use super::children::{Child, Generator};
use super::goal::Goal;
use super::symmetry::Symmetries;
use super::table::Table;
use crate::machine::with_width;

pub(super) const BUSY_SLOTS: usize = 1 << 12;
/// How many positions are searched between looks at what the other threads have done.
const ROUND: u64 = 256;
/// Deeper positions seldom meet their own images, and are too many to be worth the cost of finding them.
const SYMMETRIC_DEPTH: usize = 10;
/// The length of path at which cycles are first looked for.
const FIRST_CYCLE_CHECK: usize = 64;
/// How far back along its path a thread looks for positions that others have solved.
const WATCHED_DEPTH: usize = 128;

/// What all threads of a search share.
pub(super) struct Shared<'a> {
    pub goal: &'a Goal,
    pub table: Table<'a>,
    pub symmetries: &'a Symmetries,
    /// The hashes of positions that some thread is searching. Empty while there is one thread.
    pub busy: &'a [AtomicU64],
    pub pause: &'a AtomicBool,
    pub limits: &'a Limits,
    pub task: &'a dyn Task,
}

impl Shared<'_> {
    #[inline(always)]
    fn busy_slot(&self, child: &Child) -> Option<&AtomicU64> {
        self.busy.get(child.hash as usize % BUSY_SLOTS)
    }
}

/// How a run ended, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    Proved(Player),
    Cycle,
    Paused,
}

/// A position on the path. All but the last two fields are places in the stack of children.
#[derive(Clone, Copy)]
struct Frame {
    node: usize,
    first: usize,
    /// The child being searched.
    next: usize,
    /// Where the children that were put off start.
    deferred: usize,
    end: usize,
    arena: usize,
    searched_before: u64,
}

#[repr(align(128))]
pub(super) struct Worker<'a> {
    generator: Generator<'a>,
    words: usize,
    path: Vec<Frame>,
    /// The position that the search is from, and then the children of each frame.
    children: Vec<Child>,
    arena: Vec<u64>,
    /// How many frames have been marked as busy.
    marked: usize,
    cycle_check: usize,
    searched: u64,
    /// The state at which a rule failed.
    fault: Option<Vec<u64>>,
}

impl<'a> Worker<'a> {
    pub fn new(game: &'a dyn Game) -> Worker<'a> {
        Worker::with(Generator::new(game), game.info().words())
    }

    fn with(generator: Generator<'a>, words: usize) -> Worker<'a> {
        let (path, children, arena) = Default::default();
        Worker {
            generator,
            words,
            path,
            children,
            arena,
            marked: 0,
            cycle_check: FIRST_CYCLE_CHECK,
            searched: 0,
            fault: None,
        }
    }

    /// Another worker, who starts with what this one has learned.
    pub fn helper(&self, state: &[u64], mover: Player) -> Worker<'a> {
        let mut helper = Worker::with(self.generator.clone(), self.words);
        helper.start(state, mover);
        helper
    }

    pub fn start(&mut self, state: &[u64], mover: Player) {
        self.path.clear();
        self.children = vec![Child { hash: hash_state(state), mover: mover as u32, ..Child::default() }];
        self.arena = state.to_vec();
        self.marked = 0;
    }

    pub fn searched(&self) -> u64 {
        self.searched
    }

    pub fn payoffs(&mut self) -> &mut FxHashSet<Rational> {
        &mut self.generator.payoffs
    }

    /// The states up to the one being expanded, if this worker met a fault in `failed`, which is that or a successor.
    pub fn path_to_fault(&self, failed: &[u64]) -> Option<impl Iterator<Item = &[u64]>> {
        let nodes = std::iter::once(0).chain(self.path.iter().map(|frame| frame.next));
        (self.fault.as_deref() == Some(failed)).then(|| nodes.map(|node| self.state(node)))
    }

    fn state(&self, node: usize) -> &[u64] {
        &self.arena[self.children[node].state..][..self.words]
    }

    /// Searches on until about `allowance` more positions have been seen, or any thread stops.
    pub fn run(&mut self, shared: &Shared, allowance: u64) -> Result<Progress> {
        let progress = self.run_rounds(shared, self.searched.saturating_add(allowance));
        shared.pause.store(true, Relaxed);
        progress.inspect_err(|error| self.fault = error.state().map(<[u64]>::to_vec))
    }

    fn run_rounds(&mut self, shared: &Shared, last: u64) -> Result<Progress> {
        while self.searched < last && !shared.pause.load(Relaxed) {
            let victor = with_width(
                self.words,
                #[inline(always)]
                |words| self.run_round(shared, words),
            )?;
            shared.task.advance(ROUND);
            if let Some(victor) = victor.or_else(|| self.cooperate(shared)) {
                return Ok(Progress::Proved(victor));
            }
            if self.path.len() >= self.cycle_check && self.has_cycle()? {
                return Ok(Progress::Cycle);
            }
        }
        Ok(Progress::Paused)
    }

    /// Returns the victor at the start, once it is known.
    #[inline(always)]
    fn run_round(&mut self, shared: &Shared, words: usize) -> Result<Option<Player>> {
        for _ in 0..ROUND {
            shared.limits.check()?;
            let (node, is_fresh) = self.select(shared);
            let child = &self.children[node];
            let known = if is_fresh { None } else { shared.table.get(child.hash, &self.arena[child.key..][..words]) };
            let victor = if known.is_some() { known } else { self.open(node, shared, words)? };
            if let Some(victor) = victor.and_then(|victor| self.back_up(victor, shared, words)) {
                return Ok(Some(victor));
            }
        }
        Ok(None)
    }

    /// The child to search next, and whether it has just been looked up.
    #[inline(always)]
    fn select(&mut self, shared: &Shared) -> (usize, bool) {
        let Some(frame) = self.path.last_mut() else { return (0, false) };
        let is_busy = |child: &Child| shared.busy_slot(child).is_some_and(|slot| slot.load(Relaxed) == child.hash);
        while frame.first < frame.next && frame.next < frame.deferred && is_busy(&self.children[frame.next]) {
            self.children[frame.next..frame.end].rotate_left(1);
            frame.deferred -= 1;
        }
        (frame.next, frame.next == frame.first)
    }

    /// Returns the victor at a position if its children make that plain, and otherwise puts it on the path.
    #[inline(always)]
    fn open(&mut self, node: usize, shared: &Shared, words: usize) -> Result<Option<Player>> {
        self.searched += 1;
        let (state, mover) = (self.children[node].state, self.children[node].mover as Player);
        let count = match self.generator.generate(&self.arena[state..][..words], mover, shared.goal)? {
            None => return Ok(Some(mover)),
            Some(0) => return Ok(Some(1 - mover)),
            Some(count) => count,
        };
        let (first, arena) = (self.children.len(), self.arena.len());
        let is_symmetric = self.path.len() < SYMMETRIC_DEPTH && !shared.symmetries.is_empty();
        for index in 0..count {
            let (mut child, state) = self.generator.child(index, mover, words);
            (child.state, child.key) = (self.arena.len(), self.arena.len());
            self.arena.extend_from_slice(state);
            if is_symmetric {
                child.key = self.arena.len();
                shared.symmetries.append_least(&mut self.arena, child.state);
            }
            child.hash = hash_state(&self.arena[child.key..][..words]);
            shared.table.prefetch(child.hash, words);
            self.children.push(child);
        }
        self.children[first..].sort_by_key(|child| std::cmp::Reverse(child.priority));
        let victor = if count > 1 { self.drop_known(first, mover, shared, words) } else { None };
        let end = self.children.len();
        self.path.push(Frame {
            node,
            first,
            next: first,
            deferred: end,
            end,
            arena,
            searched_before: self.searched - 1,
        });
        if let Some(victor) = victor {
            self.close(victor, shared, words);
        }
        Ok(victor)
    }

    /// Removes the children from `first` on that the table shows to be lost. Returns the victor if that is now known.
    #[inline(always)]
    fn drop_known(&mut self, first: usize, mover: Player, shared: &Shared, words: usize) -> Option<Player> {
        let mut end = first;
        for index in first..self.children.len() {
            let child = self.children[index];
            let known = shared.table.get(child.hash, &self.arena[child.key..][..words]);
            if known == Some(mover) {
                return known;
            }
            self.children[end] = child;
            end += usize::from(known.is_none());
        }
        self.children.truncate(end);
        (end == first).then_some(1 - mover)
    }

    /// Takes the victor at the child being searched up the path. Returns it if it reaches the start.
    #[inline(always)]
    fn back_up(&mut self, victor: Player, shared: &Shared, words: usize) -> Option<Player> {
        while let Some(frame) = self.path.last_mut() {
            frame.next += 1;
            if victor == self.children[frame.node].mover as Player {
                self.generator.reward(&self.children[frame.first..frame.next]);
            } else if frame.next < frame.end {
                return None;
            }
            self.close(victor, shared, words);
        }
        Some(victor)
    }

    /// Records the victor at the last position of the path, and leaves it.
    #[inline(always)]
    fn close(&mut self, victor: Player, shared: &Shared, words: usize) {
        if let Some(frame) = self.path.last() {
            let node = &self.children[frame.node];
            shared.table.put(
                node.hash,
                &self.arena[node.key..][..words],
                victor,
                self.searched - frame.searched_before,
            );
        }
        self.leave(shared);
    }

    #[inline(always)]
    fn leave(&mut self, shared: &Shared) {
        let Some(frame) = self.path.pop() else { return };
        if self.path.len() < self.marked {
            self.marked = self.path.len();
            shared.busy_slot(&self.children[frame.node]).inspect(|slot| slot.store(0, Relaxed));
        }
        self.children.truncate(frame.first);
        self.arena.truncate(frame.arena);
    }

    /// Marks the path as busy, and leaves any part of it that another thread has solved.
    fn cooperate(&mut self, shared: &Shared) -> Option<Player> {
        if shared.busy.is_empty() {
            return None;
        }
        let nodes = self.path.iter().map(|frame| &self.children[frame.node]).enumerate();
        for (_, node) in nodes.clone().skip(self.marked) {
            shared.busy_slot(node)?.store(node.hash, Relaxed);
        }
        self.marked = self.path.len();
        let mut watched = nodes.skip(self.path.len().saturating_sub(WATCHED_DEPTH));
        let (depth, victor) = watched.find_map(|(depth, node)| {
            Some((depth, shared.table.get(node.hash, &self.arena[node.key..][..self.words])?))
        })?;
        while self.path.len() > depth {
            self.leave(shared);
        }
        self.back_up(victor, shared, self.words)
    }

    /// Looks for a repeated position on the path. A search that goes round a cycle makes its path ever longer, so it is
    /// enough to look each time that the length doubles.
    fn has_cycle(&mut self) -> Result<bool> {
        self.cycle_check = 2 * self.path.len();
        let mut states = StateSet::new(self.words);
        for frame in &self.path {
            states.insert(self.state(frame.node))?;
        }
        Ok(states.len() < self.path.len())
    }
}
