//! The players' parts of a profile as strategies, which can be asked for their moves at any position.

use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::information::Tree;
use ludex_game::{Move, Player, Rational, Result};
use rustc_hash::FxHashMap;

/// A tree in which positions can be looked up. All the profiles of a game share one.
pub struct IndexedTree {
    pub tree: Tree,
    /// The information sets at each state. Under perfect information each play to a position has its own.
    sets: OnceLock<FxHashMap<Vec<u64>, Vec<usize>>>,
}

impl IndexedTree {
    pub fn new(tree: Tree) -> Arc<IndexedTree> {
        Arc::new(IndexedTree { tree, sets: OnceLock::new() })
    }

    pub fn behaviour(self: &Arc<Self>, profile: Arc<[Rational]>, player: Player) -> Arc<dyn Behaviour + Send + Sync> {
        Arc::new(ProfileStrategy { indexed: self.clone(), profile, player })
    }

    fn sets_at(&self, state: &[u64]) -> &[usize] {
        let sets = self.sets.get_or_init(|| {
            let mut sets = FxHashMap::<_, Vec<_>>::default();
            for (node, set) in self.tree.nodes().filter_map(|node| Some((node, self.tree.set_at(node)?))) {
                sets.entry(self.tree.state(node).to_vec()).or_default().push(set);
            }
            for known in sets.values_mut() {
                known.sort_unstable();
                known.dedup();
            }
            sets
        });
        sets.get(state).map_or(&[], Vec::as_slice)
    }
}

struct ProfileStrategy {
    indexed: Arc<IndexedTree>,
    profile: Arc<[Rational]>,
    player: Player,
}

impl Behaviour for ProfileStrategy {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let tree = &self.indexed.tree;
        let sets = self.indexed.sets_at(position).iter().map(|&set| &tree.sets()[set]);
        let mut own = sets.filter(|set| set.player == self.player).map(|set| set.actions.clone());
        let Some(actions) = own.next() else { return Ok(()) };
        if own.any(|other| self.profile[other] != self.profile[actions.clone()]) {
            let error =
                Diagnostic::error("this strategy depends on which play led to a position, and plays merge here");
            return Err(error.note("use `unfold(G)`, in which each play has its own position").into());
        }
        let likely = actions.filter(|&action| !self.profile[action].is_zero());
        offers.extend(likely.map(|action| (tree.actions()[action], self.profile[action].clone())));
        Ok(())
    }
}
