//! One thread's depth-first search.

mod cooperation;
mod review;

use std::sync::atomic::Ordering::Relaxed;

use ludex_game::graph::hash_state;
use ludex_game::{Game, Player, Rational, Result};
use rustc_hash::FxHashSet;

use super::children::{Child, ChildGenerator};
use super::context::SearchContext;
use super::ordering::MoveOrder;
use super::path::{PathFrame, SearchPath};

use crate::width::{by_width, width};

/// How many positions are searched between looks at the whole path.
const ROUND: u64 = 256;
/// Deeper positions seldom meet their own images, and are too many to be worth the cost of finding them.
const SYMMETRIC_DEPTH: usize = 10;
/// Positions are minor at a depth where they usually take less work than this.
const MINOR_WORK: f32 = 40.0;
/// The length of path at which cycles are first looked for.
const FIRST_CYCLE_CHECK: usize = 64;
/// How much of its path a thread looks at between rounds.
const WATCHED_DEPTH: usize = 128;

/// How a run ended. Of several threads' outcomes, the least counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RunOutcome {
    Proved(Player),
    Cycle,
    Paused,
}

#[repr(align(128))]
pub(super) struct SearchThread<'a> {
    generator: ChildGenerator<'a>,
    order: MoveOrder,
    /// The work at a position after which a rater first reviews its moves.
    first_review: u64,
    words: usize,
    path: SearchPath,
    /// How many frames have been marked as busy.
    marked: usize,
    /// A search that goes round a cycle makes its path ever longer, so it is enough to look each time that it doubles.
    cycle_check: usize,
    searched: u64,
    /// The positions that raters have expanded, and those that they took off the path.
    overhead: u64,
    /// The state at which a rule failed.
    fault: Option<Vec<u64>>,
}

impl<'a> SearchThread<'a> {
    pub fn new(game: &'a dyn Game) -> SearchThread<'a> {
        let generator = ChildGenerator::new(game);
        let order = MoveOrder::new(game, generator.actions());
        SearchThread {
            first_review: review::first_review(&order),
            order,
            generator,
            words: game.info().words(),
            path: SearchPath::default(),
            marked: 0,
            cycle_check: FIRST_CYCLE_CHECK,
            searched: 0,
            overhead: 0,
            fault: None,
        }
    }

    /// Another worker on the same search, who starts with what this one has learned.
    pub fn helper(&self, game: &'a dyn Game) -> SearchThread<'a> {
        let path = SearchPath::new(self.path.state(0, self.words), self.path.mover(0));
        SearchThread { order: self.order.clone(), path, ..SearchThread::new(game) }
    }

    pub fn start(&mut self, state: &[u64], mover: Player) {
        (self.path, self.marked) = (SearchPath::new(state, mover), 0);
    }

    pub fn searched(&self) -> u64 {
        self.searched
    }

    pub fn payoffs(&mut self) -> &mut FxHashSet<Rational> {
        &mut self.generator.payoffs
    }

    /// The states up to the one being expanded, if this worker met a fault in `failed`, which is that or a successor.
    pub fn path_to_fault(&self, failed: &[u64]) -> Option<impl Iterator<Item = &[u64]>> {
        (self.fault.as_deref() == Some(failed)).then(|| self.path.states(self.words))
    }

    /// Searches on until about `allowance` more positions have been seen, or any thread stops.
    pub fn run(&mut self, context: &SearchContext, allowance: u64) -> Result<RunOutcome> {
        let progress = self.run_rounds(context, self.searched.saturating_add(allowance));
        context.pause.store(true, Relaxed);
        progress.inspect_err(|error| self.fault = error.state().map(<[u64]>::to_vec))
    }

    fn run_rounds(&mut self, context: &SearchContext, last: u64) -> Result<RunOutcome> {
        while self.searched < last && !context.pause.load(Relaxed) {
            let victor = by_width!(self.words, Self::run_round(self, context))?;
            context.task.advance(ROUND);
            if let Some(victor) = victor.or_else(|| self.cooperate(context)) {
                return Ok(RunOutcome::Proved(victor));
            }
            if self.path.frames.len() >= self.cycle_check {
                self.cycle_check = 2 * self.path.frames.len();
                if self.path.has_cycle(self.words)? {
                    return Ok(RunOutcome::Cycle);
                }
            }
            self.review_if_due(context);
        }
        Ok(RunOutcome::Paused)
    }

    /// Returns the victor at the start, once it is known.
    fn run_round<const WORDS: usize>(&mut self, context: &SearchContext) -> Result<Option<Player>> {
        let words = width::<WORDS>(self.words);
        for _ in 0..ROUND {
            context.limits.check()?;
            let (node, is_fresh) = self.select(context);
            let known = if is_fresh { None } else { self.look_up(node, context, words) };
            let victor = if known.is_some() { known } else { self.open(node, context, words)? };
            if let Some(victor) = victor
                && self.back_up(victor, context, words)
            {
                return Ok(Some(victor));
            }
        }
        Ok(None)
    }

    /// The child to search next, and whether it has just been looked up.
    #[inline(always)]
    fn select(&mut self, context: &SearchContext) -> (usize, bool) {
        let SearchPath { frames, children, .. } = &mut self.path;
        let Some(frame) = frames.last_mut() else { return (0, false) };
        while frame.first < frame.next
            && frame.next < frame.deferred
            && context.busy.contains(children[frame.next].hash)
        {
            children[frame.next..frame.end].rotate_left(1);
            frame.deferred -= 1;
        }
        (frame.next, frame.next == frame.first)
    }

    #[inline(always)]
    fn look_up(&self, node: usize, context: &SearchContext, words: usize) -> Option<Player> {
        let child = &self.path.children[node];
        context.table_for(child).get(child.hash, self.path.key(node, words))
    }

    /// Returns the victor at a position if its children make that plain, and otherwise puts it on the path.
    #[inline(always)]
    fn open(&mut self, node: usize, context: &SearchContext, words: usize) -> Result<Option<Player>> {
        let mover = self.path.mover(node);
        let searched_before = self.searched;
        self.searched += 1;
        let count = match self.generator.generate(self.path.state(node, words), mover, context.goal)? {
            None => return Ok(Some(mover)),
            Some(0) => return Ok(Some(1 - mover)),
            Some(count) => count,
        };
        let first = self.path.children.len();
        let arena = self.path.arena.len();
        self.add_children(mover, count, context, words);
        // Searching a forced move is cheaper than waiting for the table.
        let victor = if count > 1 { self.drop_known(first, mover, context, words) } else { None };
        let end = self.path.children.len();
        if victor.is_none() && end - first > 1 {
            let (earlier, children) = self.path.children.split_at_mut(first);
            self.order.arrange(&earlier[node], children, self.path.frames.len(), &self.path.arena, words);
        }
        self.path.frames.push(PathFrame {
            node,
            first,
            next: first,
            deferred: end,
            end,
            arena,
            searched_before,
            since: searched_before,
            review: self.first_review,
        });
        if let Some(victor) = victor {
            self.close(victor, context, words);
        }
        Ok(victor)
    }

    /// Stacks the children just generated, and starts to fetch their buckets.
    #[inline(always)]
    fn add_children(&mut self, mover: Player, count: usize, context: &SearchContext, words: usize) {
        let SearchPath { frames, children, arena } = &mut self.path;
        let is_minor = context.minor_table.is_some() && self.order.history.usual_work(frames.len() + 1) < MINOR_WORK;
        let is_symmetric = frames.len() < SYMMETRIC_DEPTH && !context.symmetries.is_empty();
        children.extend((0..count).map(|index| {
            let (child, successor) = self.generator.child(index, mover, words);
            let state = arena.len();
            arena.extend_from_slice(successor);
            let (key, hash) = if is_symmetric {
                context.symmetries.append_least(arena, state);
                (state + words, hash_state(&arena[state + words..]))
            } else {
                (state, hash_state(successor))
            };
            let child = Child { state, key, hash, is_minor, ..child };
            context.table_for(&child).prefetch(hash, words);
            child
        }));
    }

    /// Removes the children from `first` on that the table shows to be lost. Returns the victor if that is now known.
    #[inline(always)]
    fn drop_known(&mut self, first: usize, mover: Player, context: &SearchContext, words: usize) -> Option<Player> {
        let mut end = first;
        for node in first..self.path.children.len() {
            let known = self.look_up(node, context, words);
            if known == Some(mover) {
                return known;
            }
            self.path.children[end] = self.path.children[node];
            end += usize::from(known.is_none());
        }
        self.path.children.truncate(end);
        (end == first).then_some(1 - mover)
    }

    /// Takes the victor at the child being searched up the path. Returns whether it reaches the start.
    #[inline(always)]
    fn back_up(&mut self, victor: Player, context: &SearchContext, words: usize) -> bool {
        while let [earlier @ .., frame] = &mut self.path.frames[..] {
            (frame.next, frame.since) = (frame.next + 1, self.searched);
            let node = &self.path.children[frame.node];
            let is_won = victor == node.mover();
            if !is_won && frame.next < frame.end {
                return false;
            }
            if is_won && frame.end - frame.first > 1 {
                let tried = &self.path.children[frame.first..frame.next];
                self.order.history.learn(node.action, tried, self.searched - frame.searched_before, earlier.len());
            }
            self.close(victor, context, words);
        }
        true
    }

    /// Records the victor at the last position of the path, and leaves it.
    #[inline(always)]
    fn close(&mut self, victor: Player, context: &SearchContext, words: usize) {
        if let Some(&PathFrame { node, searched_before, .. }) = self.path.frames.last() {
            let child = &self.path.children[node];
            let work = self.searched - searched_before;

            context.table_for(child).put(child.hash, self.path.key(node, words), victor, work);
            if child.is_minor && work >= ROUND {
                context.table.put(child.hash, self.path.key(node, words), victor, work);
            }
            let depth = self.path.frames.len() - 1;
            self.order.history.note_work(work, depth);
            if let [.., parent, _] = &self.path.frames[..] {
                let chooser = self.path.mover(parent.node);
                self.order.learn_position(self.path.state(node, words), chooser, depth - 1, victor, work);
            }
            self.unwind(depth, context);
        }
    }

    /// Shortens the path to `depth` positions.
    #[inline(always)]
    fn unwind(&mut self, depth: usize, context: &SearchContext) {
        let SearchPath { frames, children, arena } = &mut self.path;
        while self.marked > depth {
            self.marked -= 1;
            context.busy.set(children[frames[self.marked].node].hash, false);
        }
        if let Some(frame) = frames.get(depth) {
            children.truncate(frame.first);
            arena.truncate(frame.arena);
        }
        frames.truncate(depth);
    }
}
