//! Decides in which order to try the moves at a position, and learns from each proof how to do better.

use ludex_game::{Game, Player};

use super::children::{Child, sort};
use super::history::HistoryHeuristic;
use super::network::{Network, UNIT};

/// The weight of a move's promise beside the history heuristic, which only breaks its ties.
const PROMISE_OVER_HISTORY: i64 = 1 << 44;
/// The weight of a move's promise beside the network's estimate.
const PROMISE_BESIDE_NETWORK: i64 = UNIT as i64 * 3 / 10;
/// One position teaches the network at most as much as so many of the least important.
const GREATEST_IMPORTANCE: f32 = 8.0;

/// The network orders the moves at depths where proofs are long enough to repay it, and the history heuristic the rest.
#[derive(Clone)]
pub(super) struct MoveOrder {
    pub history: HistoryHeuristic,
    network: Option<Network>,
}

impl MoveOrder {
    /// `actions` is a bound on [`Child::action`].
    pub fn new(game: &dyn Game, actions: usize) -> MoveOrder {
        let network = game.board().and_then(|board| Network::new(&board, game.info().words()));
        MoveOrder { history: HistoryHeuristic::new(actions), network }
    }

    pub fn has_network(&self) -> bool {
        self.network.is_some()
    }

    /// A child's priority without the network, where `before` is the action that led to its parent.
    #[inline(always)]
    pub fn quick_priority(&self, before: u32, child: &Child) -> i64 {
        i64::from(child.promise) * PROMISE_OVER_HISTORY + self.history.merit(before, child.action)
    }

    /// Sorts the children of a position at some depth. Their states, of so many words, lie in `arena`.
    #[inline(always)]
    pub fn arrange(&self, parent: &Child, children: &mut [Child], depth: usize, arena: &[u64], words: usize) {
        match self.network.as_ref().filter(|network| self.history.usual_work(depth) > network.cost()) {
            Some(network) => {
                for child in children.iter_mut() {
                    let gain = network.gain(parent.state(arena, words), child.state(arena, words), parent.mover());
                    child.priority = i64::from(child.promise) * PROMISE_BESIDE_NETWORK + i64::from(gain);
                }
            }
            None => children.iter_mut().for_each(|child| child.priority = self.quick_priority(parent.action, child)),
        }
        sort(children);
    }

    /// Learns from a position that `chooser` moved to from this depth, and whose victor took so much work to prove.
    #[inline(always)]
    pub fn learn_position(&mut self, state: &[u64], chooser: Player, depth: usize, victor: Player, work: u64) {
        let work_above = self.history.usual_work(depth);
        let Some(network) = self.network.as_mut().filter(|network| work_above > network.cost()) else { return };
        // Of two winning moves, the better is the one with the shorter proof.
        let usual = self.history.usual_work(depth + 1);
        let worth = if chooser == victor { usual / (usual + work as f32) } else { 0.0 };
        // Positions near the root are few, so each must teach more.
        let importance = (work_above / network.cost()).sqrt().sqrt().min(GREATEST_IMPORTANCE);
        network.learn(state, chooser, worth, importance);
    }
}
