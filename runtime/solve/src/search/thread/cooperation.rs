//! Keeps the threads of a search from doing the same work twice.
//!
//! All threads search from the same position, and mark their long-running positions as busy. Where the first move may
//! still succeed, one proof is enough, so they all follow the first thread's *favourite* move. Where it has failed,
//! every move must probably be refuted, so they put busy moves off until last, and spread out.

use ludex_game::Player;

use super::{SearchThread, WATCHED_DEPTH};
use crate::search::context::{BusyPositions, SearchContext};

impl SearchThread<'_> {
    /// Marks the path as busy, and leaves any part of it that is not worth searching now, as when another thread has
    /// solved it. Returns the victor at the start, if that is now known.
    pub(super) fn cooperate(&mut self, context: &SearchContext) -> Option<Player> {
        if !context.busy.is_in_use() {
            return None;
        }
        for depth in self.marked.saturating_sub(WATCHED_DEPTH)..self.path.frames.len() {
            let has_joined = depth == self.marked && self.mark_next(context.busy);
            if let Some(place @ 1..) = self.best_child(depth, has_joined, context.busy) {
                self.switch_to(depth, place, context);
                break;
            }
        }
        let frames = &self.path.frames;
        let mut watched = frames.len().saturating_sub(WATCHED_DEPTH)..frames.len();
        let look_up = |node: usize| context.table.get(self.path.children[node].hash, self.path.key(node, self.words));
        let (depth, victor) = watched.find_map(|depth| Some((depth, look_up(frames[depth].node)?)))?;
        self.unwind(depth, context);
        self.back_up(victor, context, self.words).then_some(victor)
    }

    /// Marks one more position of the path as busy. Returns whether another thread was there first.
    fn mark_next(&mut self, busy: &BusyPositions) -> bool {
        let frame = &self.path.frames[self.marked];
        let hash = self.path.children[frame.node].hash;
        let was_busy = busy.contains(hash);
        if !was_busy && frame.next == frame.first {
            busy.set_favourite(hash, self.path.children[frame.next].hash);
        }
        busy.set(hash, true);
        self.marked += 1;
        was_busy
    }

    /// The place among a position's open children of its favourite or else, for a thread that has just joined another
    /// there, of the first that is not busy.
    fn best_child(&self, depth: usize, has_joined: bool, busy: &BusyPositions) -> Option<usize> {
        let frame = &self.path.frames[depth];
        let hashes = || self.path.children[frame.open()].iter().map(|child| child.hash);
        let favourite = busy.favourite(self.path.children[frame.node].hash);
        let idle = || hashes().position(|hash| !busy.contains(hash)).filter(|_| has_joined);
        hashes().position(|hash| Some(hash) == favourite).or_else(idle)
    }

    /// Leaves the child being searched at some depth for another of the open ones.
    fn switch_to(&mut self, depth: usize, place: usize, context: &SearchContext) {
        self.unwind(depth + 1, context);
        let frame = &mut self.path.frames[depth];
        let open = &mut self.path.children[frame.open()];
        open[0].spent += (self.searched - std::mem::replace(&mut frame.since, self.searched)) as f32;
        open[..=place].rotate_right(1);
    }
}
