//! The tree of plays in flat arrays, with its information sets.

use std::ops::Range;

use super::interner::Interner;
use crate::{Game, Limits, Move, Play, Player, Rational, Result};

/// What happens at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeNode {
    /// Ends with equal payoffs share their outcome's number.
    End {
        outcome: u32,
    },
    Chance {
        lottery: u32,
    },
    Choice {
        set: u32,
    },
}

/// Nodes that their mover cannot tell apart.
#[derive(Clone, Debug)]
pub struct InformationSet {
    pub player: Player,
    /// Its moves' places among those of all the sets.
    pub actions: Range<usize>,
    pub first_node: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TreeEntry {
    pub node: TreeNode,
    pub parent: u32,
    /// Which of its parent's children this is.
    pub branch: u32,
    pub first_child: u32,
    pub position: u32,
    /// How many players have already chosen their part of a simultaneous step.
    pub stage: u8,
}

/// Nodes are numbered in preorder from the root, 0, and information sets in the order of their first nodes. Players who
/// move at once choose in order, without seeing each other. Every node of a set has its children in the same order.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub(super) players: Vec<String>,
    pub(super) entries: Vec<TreeEntry>,
    pub(super) children: Vec<u32>,
    pub(super) sets: Vec<InformationSet>,
    pub(super) actions: Vec<Move>,
    pub(super) lotteries: Vec<(Vec<Move>, Vec<Rational>)>,
    pub(super) outcomes: Vec<Vec<Rational>>,
    pub(super) states: Interner,
}

impl Tree {
    /// Fails if a position can recur, or if the nodes of a set offer different moves.
    pub fn new(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<Tree> {
        super::unfolding::unfold(game, from, limits)
    }

    pub fn players(&self) -> &[String] {
        &self.players
    }

    pub fn nodes(&self) -> Range<usize> {
        0..self.entries.len()
    }

    pub fn node(&self, node: usize) -> TreeNode {
        self.entries[node].node
    }

    /// The node's parent, and which of its children the node is.
    pub fn origin(&self, node: usize) -> Option<(usize, usize)> {
        let entry = &self.entries[node];
        (node != 0).then_some((entry.parent as usize, entry.branch as usize))
    }

    pub fn child(&self, node: usize, branch: usize) -> usize {
        self.children[self.entries[node].first_child as usize + branch] as usize
    }

    pub fn children(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        (0..self.moves(node).len()).map(move |branch| self.child(node, branch))
    }

    /// The move to each child.
    pub fn moves(&self, node: usize) -> &[Move] {
        match self.node(node) {
            TreeNode::End { .. } => &[],
            TreeNode::Chance { lottery } => &self.lotteries[lottery as usize].0,
            TreeNode::Choice { set } => &self.actions[self.sets[set as usize].actions.clone()],
        }
    }

    /// The number of the node's information set, if a player moves there.
    pub fn set_at(&self, node: usize) -> Option<usize> {
        match self.node(node) {
            TreeNode::Choice { set } => Some(set as usize),
            TreeNode::End { .. } | TreeNode::Chance { .. } => None,
        }
    }

    pub fn mover(&self, node: usize) -> Option<Player> {
        self.set_at(node).map(|set| self.sets[set].player)
    }

    pub fn sets(&self) -> &[InformationSet] {
        &self.sets
    }

    /// The numbers of the player's information sets.
    pub fn sets_of(&self, player: Player) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.sets.len()).filter(move |&set| self.sets[set].player == player)
    }

    /// The nodes of each information set.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members: Vec<_> = self.sets.iter().map(|set| Vec::with_capacity(set.size)).collect();
        self.nodes()
            .filter_map(|node| Some((self.set_at(node)?, node)))
            .for_each(|(set, node)| members[set].push(node));
        members
    }

    /// The moves of all the information sets, end to end.
    pub fn actions(&self) -> &[Move] {
        &self.actions
    }

    pub fn probabilities(&self, lottery: u32) -> &[Rational] {
        &self.lotteries[lottery as usize].1
    }

    /// The payoffs of each outcome.
    pub fn outcomes(&self) -> &[Vec<Rational>] {
        &self.outcomes
    }

    /// The state at the node, which the nodes of one simultaneous step share.
    pub fn state(&self, node: usize) -> &[u64] {
        self.states.get(self.entries[node].position)
    }

    /// Whether the node stands for a position, as opposed to the middle of a simultaneous step.
    pub fn begins_step(&self, node: usize) -> bool {
        self.entries[node].stage == 0
    }

    /// The whole steps from the root to the node.
    pub fn play_to(&self, node: usize) -> Play {
        let mut path: Vec<_> = std::iter::successors(self.origin(node), |&(parent, _)| self.origin(parent)).collect();
        path.drain(..usize::from(self.entries[node].stage));
        let mut steps: Vec<Vec<Move>> = Vec::new();
        for &(parent, branch) in path.iter().rev() {
            match steps.last_mut() {
                Some(step) if !self.begins_step(parent) => step.push(self.moves(parent)[branch]),
                _ => steps.push(vec![self.moves(parent)[branch]]),
            }
        }
        Play(steps)
    }

    /// Whether each player makes one choice, in order and knowing nothing, with no chance: the shape of a matrix.
    pub fn is_matrix(&self) -> bool {
        let mut nodes = 1;
        let layered = self.sets.iter().enumerate().all(|(player, set)| {
            set.player == player && set.size == std::mem::replace(&mut nodes, set.size * set.actions.len())
        });
        let in_order =
            |node| self.origin(node).map_or(0, |(parent, _)| self.mover(parent).map_or(0, |mover| mover + 1));
        layered
            && self.sets.len() == self.players.len()
            && self.lotteries.is_empty()
            && self.nodes().all(|node| self.mover(node).unwrap_or(self.players.len()) == in_order(node))
    }

    /// What the payoffs add up to at every end, if that is one number.
    pub fn constant_sum(&self) -> Option<Rational> {
        let mut sums = self.outcomes.iter().map(|payoffs| payoffs.iter().fold(Rational::ZERO, |sum, own| sum + own));
        sums.next().filter(|first| sums.all(|sum| sum == *first))
    }
}
