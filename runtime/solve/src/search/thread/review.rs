//! Has a rater reconsider the order of the moves at a position that is taking long to prove.

use super::{SearchThread, WATCHED_DEPTH};
use crate::search::children::sort;
use crate::search::context::SearchContext;
use crate::search::ordering::MoveOrder;
use crate::search::path::PathFrame;
use crate::search::rater::MoveRater;

/// The most positions that one rater expands.
const LARGEST_REVIEW: u64 = 1 << 22;

/// The work at a position after which its moves are first reviewed. Only a large rater judges better than a network.
pub(super) fn first_review(order: &MoveOrder) -> u64 {
    if order.has_network() { 500_000 } else { 30_000 }
}

impl SearchThread<'_> {
    /// Reviews the first position with a choice of moves whose work has reached its next review.
    pub(super) fn review_if_due(&mut self, context: &SearchContext) {
        let is_due =
            |frame: &PathFrame| self.searched - frame.searched_before >= frame.review && frame.open().len() > 1;
        let due = self.path.frames.iter().take(WATCHED_DEPTH).position(is_due);
        // Raters may not take more than a part of the time, whatever the game.
        if let Some(depth) = due.filter(|_| 4 * self.overhead < self.searched) {
            self.review(depth, context);
        }
    }

    /// Lets a rater reorder the open moves of a position, with an effort that grows more slowly than the work there.
    fn review(&mut self, depth: usize, context: &SearchContext) {
        let frame = self.path.frames[depth];
        let words = self.words;
        let work = self.searched - frame.searched_before;
        self.path.frames[depth] = PathFrame { review: 3 * work, since: self.searched, ..frame };
        self.path.children[frame.next].spent += (self.searched - frame.since) as f32;
        let budget = ((work as f64).powf(0.75) as u64).min(LARGEST_REVIEW);
        self.overhead += budget;
        let state = self.path.state(frame.node, words);
        let mover = self.path.mover(frame.node);
        let mut rater = MoveRater::new(state, mover, &mut self.generator, &self.order, context);
        frame.open().for_each(|node| rater.add_option(self.path.state(node, words), self.path.mover(node)));
        // Its errors can be dropped: the proof may avoid a fault that it meets, and the next round notices a limit.
        let Ok(ratings) = rater.rate(budget) else { return };
        let open = &mut self.path.children[frame.open()];
        for (child, rating) in open.iter_mut().zip(ratings) {
            // A good move tends to be proved quickly, so the work already spent on a move counts against it.
            child.priority = (1024.0 * rating / (1.0 + child.spent / work as f32)) as i64;
        }
        if open.iter().any(|child| child.priority > open[0].priority) {
            self.overhead += (self.path.frames.len() - depth) as u64;
            self.unwind(depth + 1, context);
        }
        sort(&mut self.path.children[frame.open()]);
        context.busy.set_favourite(self.path.children[frame.node].hash, self.path.children[frame.next].hash);
    }
}
