//! A strongly connected component of a process, as a small process of its own.

use ludex_game::Result;

use crate::process::Process;
use crate::skeleton::{Edge, NONE, Node, Skeleton};

/// Its nodes are numbered as `members` lists them. An edge that leaves it counts as a part of its action's stop.
pub(crate) struct Block {
    pub skeleton: Skeleton,
    /// In ascending order, which keeps neighbours close.
    pub members: Vec<Node>,
    /// For each action, the process's number for it.
    pub origins: Vec<u32>,
    /// Whether each action has an edge that leaves the block.
    pub leaves: Vec<bool>,
}

/// A policy that leaves a block.
pub(crate) struct WayOut {
    pub policy: Vec<u32>,
    /// The steps that it takes from the farthest node, with luck. This is 0 if no node has a choice.
    pub depth: usize,
}

impl Block {
    /// Takes some actions of each member, and shows each edge that leaves to `on_exit`, with the number of its action
    /// in the block. `places` has [`NONE`] for every node of the process, and is left so.
    pub fn new<A: IntoIterator<Item = usize>>(
        process: &Process,
        members: &[Node],
        places: &mut [Node],
        actions: impl Fn(Node) -> A,
        mut on_exit: impl FnMut(usize, Edge),
    ) -> Result<Block> {
        let mut members = members.to_vec();
        members.sort_unstable();
        (0..).zip(&members).for_each(|(place, member)| places[*member as usize] = place);
        let (mut skeleton, mut origins, mut leaves) = (Skeleton::default(), Vec::new(), Vec::new());
        let all_actions = members.iter().flat_map(|member| actions(*member));
        skeleton.edges.reserve(all_actions.map(|action| process.skeleton.edges(action).len()).sum());
        for &member in &members {
            for action in actions(member) {
                let (mut stop, mut has_exit) = (process.skeleton.stops[action], false);
                for &edge in process.skeleton.edges(action) {
                    if places[edge.target as usize] == NONE {
                        stop += process.floats[edge.weight as usize].max(f64::MIN_POSITIVE);
                        has_exit = true;
                        on_exit(origins.len(), edge);
                    } else {
                        skeleton.edges.push(Edge { target: places[edge.target as usize], ..edge });
                    }
                }
                skeleton.end_action(stop);
                origins.push(action as u32);
                leaves.push(has_exit);
            }
            skeleton.end_node()?;
        }
        members.iter().for_each(|member| places[*member as usize] = NONE);
        Ok(Block { skeleton, members, origins, leaves })
    }

    /// An action for each node under which play leaves or is discounted wherever it can be, and soon. Where it can, it
    /// does so whatever is chosen at the nodes that are `hostile`.
    pub fn way_out(&self, weights: &[f64], hostile: impl Fn(Node) -> bool) -> WayOut {
        let skeleton = &self.skeleton;
        let mut policy: Vec<_> = skeleton.nodes().map(|node| skeleton.actions(node).start as u32).collect();
        if skeleton.stops.len() == skeleton.len() {
            return WayOut { policy, depth: 0 };
        }
        let sources = std::cell::LazyCell::new(|| skeleton.sources(|_| true));
        // A node is drawn in once enough of its actions lead out, or to a node that was drawn in before it.
        let wanted = |node| if hostile(node) { skeleton.actions(node).len() as u32 } else { 1 };
        let mut missing: Vec<_> = skeleton.nodes().map(wanted).collect();
        let mut leads_out = vec![false; skeleton.stops.len()];
        let mut is_settled = vec![false; skeleton.len()];
        let (mut next, mut depth, mut far) = (Vec::new(), 0, skeleton.len());
        for pass in 0..3 {
            let mut count = |node: Node, action: usize, is_forced: bool, next: &mut Vec<_>| {
                let missing = &mut missing[node as usize];
                let is_news = !std::mem::replace(&mut leads_out[action], true);
                if *missing > 0 && (is_news || is_forced) {
                    *missing = if is_forced { 0 } else { *missing - 1 };
                    next.extend((*missing == 0).then_some(node));
                }
            };
            // First the true exits count, then the discount too, and at last the hostile nodes are taken to help.
            for node in skeleton.nodes().filter(|node| !is_settled[*node as usize]) {
                let is_seed = |action: &usize| match pass {
                    0 => self.leaves[*action],
                    1 => !skeleton.is_closed(*action),
                    _ => !skeleton.is_closed(*action) || skeleton.targets(*action).any(|to| is_settled[to as usize]),
                };
                skeleton.actions(node).filter(is_seed).for_each(|action| count(node, action, pass == 2, &mut next));
            }
            while !next.is_empty() {
                (depth, far) = (depth + 1, far - next.len());
                for node in std::mem::take(&mut next) {
                    let progress = |action: usize| {
                        let inward = skeleton.edges(action).iter().filter(|edge| is_settled[edge.target as usize]);
                        inward.map(|edge| weights[edge.weight as usize].max(f64::MIN_POSITIVE)).sum::<f64>()
                            + skeleton.stops[action]
                    };
                    let rated = skeleton.actions(node).rev().map(|action| (action as u32, progress(action)));
                    policy[node as usize] = rated.max_by(|a, b| a.1.total_cmp(&b.1)).expect("it has an action").0;
                    is_settled[node as usize] = true;
                    if far > 0 {
                        sources.of(node).for_each(|(source, action)| count(source, action, pass == 2, &mut next));
                    }
                }
            }
        }
        WayOut { policy, depth }
    }
}
