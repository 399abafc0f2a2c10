//! The seeded generator of test games.

use std::collections::BTreeMap;

use ludex_game::{Information, Player, PlayerSet, Random, Scoring};

use crate::{TestGame, TestNode};

/// How the nodes of a random game are connected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topology {
    /// A tree whose plays have at most `depth` steps, and at least two if `depth` allows.
    Tree { depth: usize },
    /// Exactly `nodes` nodes, all reachable. Every move leads to a later node.
    Acyclic { nodes: usize },
    /// Exactly `nodes` nodes, all reachable. A move may lead to any node.
    Cyclic { nodes: usize },
    /// Every move leads at most `reach` nodes ahead, so plays are long and a node lies at several depths. Play ends
    /// from node `nodes` on.
    Banded { nodes: usize, reach: usize },
    /// Every move leads from one layer of `width` nodes to the next, and the layer after `layers` moves is all ends.
    Layered { layers: usize, width: usize },
    /// Every move sets one more bit of the node's index, as when pieces are placed on a board.
    Subsets { bits: usize },
}

/// Which nodes of a tree may share an information set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hiding {
    Nothing,
    /// Nodes that the mover's own earlier choices do not tell apart.
    PerfectRecall,
    /// Any nodes of one player, even two on one play.
    ImperfectRecall,
}

/// What a random game may have. Start from [`GameSpec::of`], and change the fields that matter to the test.
#[derive(Clone, Copy, Debug)]
pub struct GameSpec {
    pub topology: Topology,
    pub players: usize,
    /// The fewest and the most moves at a node. Under [`Topology::Subsets`], the unset bits may allow fewer.
    pub moves: (usize, usize),
    /// About one node in this many ends the game before the topology requires it. With 0, none does.
    pub early_ends: usize,
    pub scoring: Scoring,
    /// How many different payoffs are drawn, all integers around 0. Few make many ties.
    pub payoffs: usize,
    /// Under [`Scoring::Payoffs`], every payoff and `sum` is divided by this.
    pub denominator: u64,
    /// What the payoffs add up to at every end. Under [`Scoring::Winners`] this is for two players, and must be 0.
    pub sum: Option<i64>,
    pub chance: bool,
    pub simultaneous: bool,
    /// Only a [`Topology::Tree`] can hide anything.
    pub hiding: Hiding,
}

impl GameSpec {
    /// Two players with perfect information and no chance, one to three moves at a node, and payoffs in `-3..=3`.
    pub const fn of(topology: Topology) -> GameSpec {
        GameSpec {
            topology,
            players: 2,
            moves: (1, 3),
            early_ends: 4,
            scoring: Scoring::Payoffs,
            payoffs: 7,
            denominator: 1,
            sum: None,
            chance: false,
            simultaneous: false,
            hiding: Hiding::Nothing,
        }
    }
}

impl TestGame {
    /// The same generator state and `spec` always give the same game.
    pub fn random(random: &mut Random, spec: GameSpec) -> TestGame {
        let is_tree = matches!(spec.topology, Topology::Tree { .. });
        assert!(is_tree || spec.hiding == Hiding::Nothing, "only trees have information sets");
        let mut generator = Generator { random, spec, depths: vec![0] };
        let mut nodes = Vec::new();
        while nodes.len() < generator.size() {
            nodes.push(generator.node(nodes.len()));
        }
        let mut game = TestGame::new(spec.players, spec.scoring, spec.sum, nodes);
        if spec.scoring == Scoring::Payoffs {
            game.denominator = spec.denominator;
        }
        if spec.hiding != Hiding::Nothing {
            game.information_sets = generator.information_sets(&game.nodes);
            game.info.information = Information::Viewed;
        }
        game
    }
}

struct Generator<'a> {
    random: &'a mut Random,
    spec: GameSpec,
    /// The depth of each node made so far, in the topologies that make a node when a move first leads to it.
    depths: Vec<usize>,
}

impl Generator<'_> {
    /// How many nodes there are so far.
    fn size(&self) -> usize {
        match self.spec.topology {
            Topology::Tree { .. } | Topology::Acyclic { .. } | Topology::Cyclic { .. } => self.depths.len(),
            Topology::Banded { nodes, reach } => nodes + reach,
            Topology::Layered { layers, width } => (layers + 1) * width,
            Topology::Subsets { bits } => 1 << bits,
        }
    }

    fn one_in(&mut self, odds: usize) -> bool {
        odds > 0 && self.random.below(odds) == 0
    }

    fn node(&mut self, node: usize) -> TestNode {
        let GameSpec { players, moves: (fewest, most), .. } = self.spec;
        if self.is_end(node) {
            return TestNode::End(self.payoffs());
        }
        if self.spec.simultaneous && players > 1 && self.one_in(6) {
            return TestNode::Simultaneous((0..1 << players).map(|_| self.successor(node)).collect());
        }
        let count = fewest + self.random.below(most - fewest + 1);
        let successors: Vec<_> = match self.spec.topology {
            Topology::Subsets { bits } => {
                let mut supersets = supersets(node, bits);
                while supersets.len() > count {
                    supersets.remove(self.random.below(supersets.len()));
                }
                supersets
            }
            _ => (0..count).map(|_| self.successor(node)).collect(),
        };
        if self.spec.chance && self.one_in(4) {
            TestNode::Chance(successors.into_iter().map(|next| (next, 1 + self.random.below(3) as u64)).collect())
        } else {
            TestNode::Choice(self.random.below(players), successors)
        }
    }

    fn is_end(&mut self, node: usize) -> bool {
        let early = self.one_in(self.spec.early_ends);
        let is_last = node + 1 == self.size();
        match self.spec.topology {
            Topology::Tree { depth } => self.depths[node] == depth || early && self.depths[node] > 1,
            // Nodes are missing, and no other node is left to lead to them.
            Topology::Acyclic { nodes } | Topology::Cyclic { nodes } if is_last && self.size() < nodes => false,
            Topology::Acyclic { .. } => early || is_last,
            Topology::Cyclic { .. } => early,
            Topology::Banded { nodes, .. } => early && node > 0 || node >= nodes,
            Topology::Layered { layers, width } => early && node > 0 || node >= layers * width,
            Topology::Subsets { .. } => early && node > 0 || is_last,
        }
    }

    fn successor(&mut self, node: usize) -> usize {
        let size = self.size();
        let grows = node + 1 == size || !self.one_in(3);
        match self.spec.topology {
            Topology::Tree { .. } => self.new_child(node),
            Topology::Acyclic { nodes } | Topology::Cyclic { nodes } if size < nodes && grows => self.new_child(node),
            Topology::Acyclic { .. } => node + 1 + self.random.below(size - node - 1),
            Topology::Cyclic { .. } => self.random.below(size),
            Topology::Banded { reach, .. } => node + 1 + self.random.below(reach),
            Topology::Layered { width, .. } => (node / width + 1) * width + self.random.below(width),
            Topology::Subsets { bits } => *self.random.pick(&supersets(node, bits)),
        }
    }

    fn new_child(&mut self, parent: usize) -> usize {
        self.depths.push(self.depths[parent] + 1);
        self.depths.len() - 1
    }

    fn payoffs(&mut self) -> Vec<i64> {
        let GameSpec { players, payoffs: different, sum, .. } = self.spec;
        if self.spec.scoring == Scoring::Winners {
            // A win that all share is the last subset, and the one that does not add up to 0.
            let winners = PlayerSet(self.random.below((1 << players) - usize::from(sum.is_some())) as u64);
            return (0..players).map(|player| winners.payoff(player).into()).collect();
        }
        let least = -((different as i64 - 1) / 2);
        let mut payoffs: Vec<_> = (0..players).map(|_| least + self.random.below(different) as i64).collect();
        payoffs[0] += sum.map_or(0, |sum| sum - payoffs.iter().sum::<i64>());
        payoffs
    }

    /// Nodes of a tree share a set if they agree on the mover, the number of moves, a random signal and, under perfect
    /// recall, the mover's own earlier choices.
    fn information_sets(&mut self, nodes: &[TestNode]) -> Vec<Option<usize>> {
        /// Who chose, in which set, and which branch. A simultaneous node is in no set, and stands for itself.
        type Choice = (Player, Result<usize, usize>, usize);
        let mut histories: Vec<Vec<Choice>> = vec![Vec::new(); nodes.len()];
        let mut known_sets = BTreeMap::new();
        let mut sets = vec![None; nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            let history = std::mem::take(&mut histories[index]);
            if let TestNode::Choice(mover, successors) = node {
                let recalls = self.spec.hiding == Hiding::PerfectRecall;
                let latest = history.iter().rfind(|choice| recalls && choice.0 == *mover).copied();
                let fresh = known_sets.len();
                sets[index] =
                    Some(*known_sets.entry((*mover, successors.len(), self.one_in(3), latest)).or_insert(fresh));
            }
            let choosers = match node {
                TestNode::Choice(mover, _) => *mover..mover + 1,
                TestNode::Simultaneous(_) => 0..self.spec.players,
                _ => 0..0,
            };
            for (branch, child) in node.successors().into_iter().enumerate() {
                let choices = choosers.clone().map(|player| (player, sets[index].ok_or(index), branch));
                histories[child] = history.iter().copied().chain(choices).collect();
            }
        }
        sets
    }
}

/// `set` with one more of its lowest `bits` bits set, in every way.
fn supersets(set: usize, bits: usize) -> Vec<usize> {
    (0..bits).map(|bit| set | 1 << bit).filter(|larger| *larger != set).collect()
}
