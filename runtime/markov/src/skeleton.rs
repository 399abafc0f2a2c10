//! Nodes, their actions and the actions' edges, and the searches that need no numbers.

use std::ops::Range;

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};

use crate::linear::NARROW_BAND;

/// The number of a node.
pub type Node = u32;

/// Stands for no node.
pub(crate) const NONE: Node = Node::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub target: Node,
    /// A place in the process's table of weights.
    pub weight: u32,
}

/// Actions are numbered through all the nodes.
#[derive(Clone)]
pub(crate) struct Skeleton {
    first_actions: Vec<u32>,
    first_edges: Vec<u32>,
    pub edges: Vec<Edge>,
    /// What each action's weights lack of 1. It is 0 only if they lack nothing, and then the action is *closed*.
    pub stops: Vec<f64>,
}

impl Default for Skeleton {
    fn default() -> Skeleton {
        Skeleton { first_actions: vec![0], first_edges: vec![0], edges: Vec::new(), stops: Vec::new() }
    }
}

impl Skeleton {
    /// Makes an action of the edges that were pushed since the last one.
    #[inline]
    pub fn end_action(&mut self, stop: f64) {
        self.first_edges.push(self.edges.len() as u32);
        self.stops.push(stop);
    }

    /// Makes a node of the actions since the last one.
    #[inline]
    pub fn end_node(&mut self) -> Result<()> {
        if self.edges.len().max(self.stops.len()) >= NONE as usize {
            return Err(Diagnostic::limit(format!("the game has more than the limit of {NONE} steps")).into());
        }
        self.first_actions.push(self.stops.len() as u32);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.first_actions.len() - 1
    }

    pub fn nodes(&self) -> Range<Node> {
        0..self.len() as Node
    }

    #[inline]
    pub fn actions(&self, node: Node) -> Range<usize> {
        self.first_actions[node as usize] as usize..self.first_actions[node as usize + 1] as usize
    }

    #[inline]
    pub fn edge_range(&self, action: usize) -> Range<usize> {
        self.first_edges[action] as usize..self.first_edges[action + 1] as usize
    }

    #[inline]
    pub fn edges(&self, action: usize) -> &[Edge] {
        &self.edges[self.edge_range(action)]
    }

    #[inline]
    pub fn targets(&self, action: usize) -> impl Iterator<Item = Node> {
        self.edges(action).iter().map(|edge| edge.target)
    }

    #[inline]
    pub fn is_closed(&self, action: usize) -> bool {
        self.stops[action] == 0.0
    }

    /// Whether the nodes lie along a line: every edge joins two whose numbers are close.
    pub fn is_banded(&self) -> bool {
        let targets = |node| self.actions(node).flat_map(|action| self.targets(action));
        self.nodes().all(|node| targets(node).all(|target| target.abs_diff(node) <= NARROW_BAND))
    }

    /// The components of the graph that some actions of each node make. Each comes after those that it leads to.
    pub fn components<A: IntoIterator<Item = usize>>(
        &self,
        limits: &Limits,
        actions: impl Fn(Node) -> A,
    ) -> Result<Components> {
        let mut graph = Adjacency::default();
        // A node's actions mostly share their targets, and each is listed once.
        let mut last_source = vec![NONE; self.len()];
        for node in self.nodes() {
            let targets = actions(node).into_iter().flat_map(|action| self.targets(action));
            graph.push(targets.filter(|to| std::mem::replace(&mut last_source[*to as usize], node) != node))?;
        }
        Components::of(&graph, limits)
    }

    /// Whether a component of the graph that `actions` make is more than a node that play cannot return to.
    pub fn is_cycle(&self, members: &[Node], actions: impl IntoIterator<Item = usize>) -> bool {
        members.len() > 1 || actions.into_iter().any(|action| self.targets(action).any(|to| to == members[0]))
    }

    /// Marks the nodes that some actions of each node lead to from `roots`.
    pub fn reached<A: IntoIterator<Item = usize>>(&self, roots: &[Node], actions: impl Fn(Node) -> A) -> Vec<bool> {
        let mut reached = vec![false; self.len()];
        let mut open = roots.to_vec();
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node as usize], true) {
                open.extend(actions(node).into_iter().flat_map(|action| self.targets(action)));
            }
        }
        reached
    }

    /// The edges of the actions that are `wanted`, backwards.
    pub fn sources(&self, wanted: impl Fn(usize) -> bool) -> Sources {
        let edges = || (0..self.stops.len()).filter(|action| wanted(*action)).map(|it| (it, self.edges(it)));
        let mut starts = vec![0; self.len() + 1];
        edges().flat_map(|(_, edges)| edges).for_each(|edge| starts[edge.target as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each list fills from its end, which leaves its cursor at its start.
        let mut actions = vec![0; total as usize];
        for (action, edges) in edges() {
            for edge in edges {
                let cursor = &mut starts[edge.target as usize];
                *cursor -= 1;
                actions[*cursor as usize] = action as u32;
            }
        }
        let owners = self.nodes().flat_map(|node| self.actions(node).map(move |_| node)).collect();
        Sources { starts, actions, owners }
    }

    /// Narrows `usable`, which marks closed actions, to those by which play can be kept going for ever. A node that is
    /// `hostile` is lost as soon as one of its usable actions is. Returns whether any is left.
    pub fn keep_trap(&self, usable: &mut [bool], hostile: impl Fn(Node) -> bool) -> bool {
        if !usable.contains(&true) {
            return false;
        }
        let sources = self.sources(|action| usable[action]);
        let count = |node| self.actions(node).filter(|action| usable[*action]).count() as u32;
        let mut left: Vec<_> = self.nodes().map(count).collect();
        let mut lost: Vec<_> = self.nodes().filter(|node| left[*node as usize] == 0).collect();
        while let Some(target) = lost.pop() {
            for (node, action) in sources.of(target) {
                if std::mem::take(&mut usable[action]) {
                    left[node as usize] -= 1;
                    if hostile(node) || left[node as usize] == 0 {
                        usable[self.actions(node)].fill(false);
                        lost.push(node);
                    }
                }
            }
        }
        usable.contains(&true)
    }

    /// Whether some way of playing neither ends nor is discounted.
    pub fn has_end_component(&self) -> bool {
        self.keep_trap(&mut Vec::from_iter(self.stops.iter().map(|stop| *stop == 0.0)), |_| false)
    }

    /// Narrows `usable`, which marks closed actions, to those of the maximal end components: the largest sets of nodes
    /// in which play can stay for ever and visit each. Gives each node the least node of its component, or itself.
    pub fn end_components(&self, usable: &mut [bool], limits: &Limits) -> Result<Vec<Node>> {
        let mut leaders: Vec<_> = self.nodes().collect();
        while self.keep_trap(usable, |_| false) {
            for members in self.components(limits, |node| self.actions(node).filter(|it| usable[*it]))?.iter() {
                let least = members.iter().copied().fold(NONE, Node::min);
                members.iter().for_each(|member| leaders[*member as usize] = least);
            }
            let mut is_stable = true;
            for (node, action) in self.nodes().flat_map(|node| self.actions(node).map(move |action| (node, action))) {
                if usable[action] && self.targets(action).any(|to| leaders[to as usize] != leaders[node as usize]) {
                    (usable[action], is_stable) = (false, false);
                }
            }
            if is_stable {
                return Ok(leaders);
            }
        }
        Ok(self.nodes().collect())
    }
}

/// For each node, the actions that lead to it.
pub(crate) struct Sources {
    starts: Vec<u32>,
    actions: Vec<u32>,
    owners: Vec<Node>,
}

impl Sources {
    /// Each action with its node, once for each of its edges to `target`.
    #[inline]
    pub fn of(&self, target: Node) -> impl Iterator<Item = (Node, usize)> {
        let actions = &self.actions[self.starts[target as usize] as usize..self.starts[target as usize + 1] as usize];
        actions.iter().map(|action| (self.owners[*action as usize], *action as usize))
    }
}
