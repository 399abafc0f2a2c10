//! Relations between the positions of a graph.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use ludex_game::graph::{Adjacency, Graph, Position};
use ludex_game::{Limits, Result};
use rustc_hash::FxHashSet;

use crate::checker::get_or_try_init;

/// A relation, as a graph over the positions and then some *hubs*. One position is related to another if a path joins
/// them that passes only hubs. So an equivalence or an order takes linear space, where its pairs would take the square.
/// An edge between hubs goes to the later one.
pub struct Arrows {
    positions: usize,
    shape: ArrowStorage,
    /// The nodes where a diamond needs all targets and a box needs only one, because the opponents of a coalition
    /// choose there.
    reversed_roles: Option<FixedBitSet>,
}

enum ArrowStorage {
    Steps(Arc<Graph>),
    Listed {
        forward: Adjacency,
        backward: OnceLock<Adjacency>,
    },
    /// An equivalence, with a hub for each class. Its edges are listed only for those who ask for them.
    Classes {
        classes: Arc<[u32]>,
        count: usize,
        listed: OnceLock<Box<Arrows>>,
    },
}

impl Arrows {
    pub fn steps(graph: &Arc<Graph>) -> Arrows {
        Arrows { positions: graph.len(), shape: ArrowStorage::Steps(graph.clone()), reversed_roles: None }
    }

    pub fn listed(positions: usize, forward: Adjacency) -> Arrows {
        Arrows { positions, shape: ArrowStorage::Listed { forward, backward: OnceLock::new() }, reversed_roles: None }
    }

    /// Relates the positions that share a number. The numbers count up from 0.
    pub fn partition(classes: Arc<[u32]>) -> Arrows {
        let positions = classes.len();
        let count = classes.iter().max().map_or(0, |last| *last as usize + 1);
        Arrows {
            positions,
            shape: ArrowStorage::Classes { classes, count, listed: OnceLock::new() },
            reversed_roles: None,
        }
    }

    /// Each position's class and the number of classes, if this is a partition.
    pub fn classes(&self) -> Option<(&Arc<[u32]>, usize)> {
        if let ArrowStorage::Classes { classes, count, .. } = &self.shape { Some((classes, *count)) } else { None }
    }

    /// Relates each position to the members of a group and of all the groups that it leads to, which must be later
    /// ones. `source_group` gives a position's group as a source, and `target_group` as a target.
    pub fn grouped(
        positions: usize,
        later_groups: &[Vec<u32>],
        source_group: impl Fn(usize) -> Option<u32>,
        target_group: impl Fn(usize) -> Option<u32>,
    ) -> Result<Arrows> {
        let hub = |group: u32| positions as u32 + group;
        let mut members: Vec<_> =
            (0..positions).filter_map(|member| Some((target_group(member)?, member as u32))).collect();
        members.sort_unstable();
        let mut forward = Adjacency::default();
        let mut members = members.into_iter().peekable();
        for position in 0..positions {
            forward.push(source_group(position).map(hub))?;
        }
        for (group, later) in later_groups.iter().enumerate() {
            let own = std::iter::from_fn(|| members.next_if(|(target_group, _)| *target_group as usize == group));
            forward.push(own.map(|(_, member)| member).chain(later.iter().copied().map(hub)))?;
        }
        Ok(Arrows::listed(positions, forward))
    }

    pub fn with_reversed_roles(self, reversed_roles: FixedBitSet) -> Arrows {
        Arrows { reversed_roles: Some(reversed_roles), ..self }
    }

    pub fn ever_reverses_roles(&self) -> bool {
        self.reversed_roles.is_some()
    }

    #[inline]
    pub fn has_reversed_roles(&self, node: usize) -> bool {
        self.reversed_roles.as_ref().is_some_and(|reversed_roles| reversed_roles[node])
    }

    /// The number of positions and hubs.
    pub fn nodes(&self) -> usize {
        match &self.shape {
            ArrowStorage::Steps(_) => self.positions,
            ArrowStorage::Listed { forward, .. } => forward.len(),
            ArrowStorage::Classes { count, .. } => self.positions + count,
        }
    }

    pub fn edges(&self, backward: bool, limits: &Limits) -> Result<&Adjacency> {
        match (&self.shape, backward) {
            (ArrowStorage::Steps(graph), false) => Ok(graph.successors()),
            (ArrowStorage::Steps(graph), true) => graph.predecessors(limits),
            (ArrowStorage::Listed { forward, .. }, false) => Ok(forward),
            (ArrowStorage::Listed { forward, backward }, true) => {
                get_or_try_init(backward, || forward.reversed(limits))
            }
            (ArrowStorage::Classes { classes, count, listed }, _) => {
                let class = |position: usize| Some(classes[position]);
                let list = || Arrows::grouped(self.positions, &vec![Vec::new(); *count], class, class).map(Box::new);
                get_or_try_init(listed, list)?.edges(backward, limits)
            }
        }
    }

    /// The positions that one is related to, in order.
    pub fn targets(&self, source: Position, backward: bool, limits: &Limits) -> Result<Vec<Position>> {
        let edges = self.edges(backward, limits)?;
        let mut targets = Vec::new();
        let mut passed = FxHashSet::default();
        let mut pending = vec![source];
        while let Some(node) = pending.pop() {
            for &next in edges.of(node) {
                if (next as usize) < self.positions {
                    targets.push(next);
                } else if passed.insert(next) {
                    pending.push(next);
                }
            }
        }
        targets.sort_unstable();
        targets.dedup();
        Ok(targets)
    }
}
