//! Learns which actions tend to succeed, in general and in reply to each other.

use super::children::Child;

/// The most pairs of actions that are told apart.
const MOST_PAIRS: usize = 1 << 16;
/// Deeper positions share the last depth's record.
const DEPTHS: usize = 128;
/// `usual` is a moving average over about this many proofs.
const MEMORY: f32 = 32.0;
/// `work` is a moving average over about this many proofs.
const LONG_MEMORY: f32 = 1024.0;
/// Until a proof has been finished at a depth, those there are taken to be long.
const UNSEEN_WORK: f32 = 1e6;

#[derive(Clone)]
pub(super) struct HistoryHeuristic {
    actions: Vec<i64>,
    /// A power of two of them.
    replies: Vec<i64>,
    /// At each depth, the usual weight of a proof whose first move succeeds.
    usual: [f32; DEPTHS],
    /// At each depth, the usual work of any proof.
    work: [f32; DEPTHS],
    /// At each depth, how many proofs that is the average of.
    proofs: [f32; DEPTHS],
}

impl HistoryHeuristic {
    pub fn new(actions: usize) -> HistoryHeuristic {
        let pairs = actions.saturating_mul(actions).min(MOST_PAIRS).next_power_of_two();
        HistoryHeuristic {
            actions: vec![0; actions],
            replies: vec![0; pairs],
            usual: [0.0; DEPTHS],
            work: [UNSEEN_WORK; DEPTHS],
            proofs: [0.0; DEPTHS],
        }
    }

    /// Notes the work that a position at some depth took.
    #[inline(always)]
    pub fn note_work(&mut self, work: u64, depth: usize) {
        let usual = &mut self.work[depth.min(DEPTHS - 1)];
        let proofs = &mut self.proofs[depth.min(DEPTHS - 1)];
        *proofs = LONG_MEMORY.min(*proofs + 1.0);
        *usual += (work as f32 - *usual) / *proofs;
    }

    #[inline(always)]
    pub fn usual_work(&self, depth: usize) -> f32 {
        self.work[depth.min(DEPTHS - 1)]
    }

    /// How well an action has done, where `before` is the one that it follows.
    #[inline(always)]
    pub fn merit(&self, before: u32, action: u32) -> i64 {
        2 * self.actions[action as usize] + self.replies[self.reply(before, action)]
    }

    /// Learns that the last of the moves `tried` met the mover's goal. If others failed first, they lose merit and it
    /// gains as much. If it was the first, it gains merit only if its proof took less `work` than is usual at this depth.
    #[inline(always)]
    pub fn learn(&mut self, before: u32, tried: &[Child], work: u64, depth: usize) {
        let [failed @ .., best] = tried else { return };
        // In proportion to the work, a few large proofs would drown all the rest.
        let weight = 16.0 * (work as f32).sqrt();
        if failed.is_empty() {
            let usual = &mut self.usual[depth.min(DEPTHS - 1)];
            let saving = *usual - weight;
            *usual -= saving / MEMORY;
            return self.credit(before, best.action, saving as i64 / 2);
        }
        self.credit(before, best.action, weight as i64 * failed.len() as i64);
        for child in failed {
            self.credit(before, child.action, -weight as i64);
        }
    }

    #[inline(always)]
    fn credit(&mut self, before: u32, action: u32, amount: i64) {
        let reply = self.reply(before, action);
        self.actions[action as usize] += amount;
        self.replies[reply] += amount;
    }

    #[inline(always)]
    fn reply(&self, before: u32, action: u32) -> usize {
        // An odd stride keeps pairs apart when they are folded into the table.
        (before as usize).wrapping_mul(self.actions.len() | 1).wrapping_add(action as usize) & (self.replies.len() - 1)
    }
}
