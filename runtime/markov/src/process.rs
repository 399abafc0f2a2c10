//! A stochastic game with rewards, of which chains and decision processes are special cases.

use std::ops::Range;
use std::sync::Arc;

use ludex_game::markov::add_scaled;
use ludex_game::{PlayerSet, Rational, Result};
use rustc_hash::FxHashMap;

use crate::Table;
use crate::skeleton::{Edge, Node, Skeleton};

/// What an action pays.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reward {
    /// A column for each player.
    pub expected: Vec<Rational>,
    /// Whether anything is earned on the way, if only gains and losses that cancel on average.
    pub is_earned: bool,
}

/// The places of the weight 1 and of the reward of nothing in their tables.
pub(crate) const CERTAIN: u32 = 0;
pub(crate) const NOTHING: u32 = 0;

/// At each node its movers pick an action, which pays a reward and leads on to other nodes. An edge's *weight* is its
/// probability times the discount, if there is one. An end has one action, with no edges.
///
/// It is built node by node, with [`Process::add_action`] and [`Process::end_node`].
#[derive(Clone)]
pub struct Process {
    pub(crate) skeleton: Skeleton,
    pub(crate) movers: Vec<PlayerSet>,
    /// For each action, a place in `rewards`.
    pub(crate) paid: Vec<u32>,
    pub(crate) weights: Table<Rational>,
    /// The nearest float to each weight.
    pub(crate) floats: Vec<f64>,
    pub(crate) rewards: Table<Reward>,
    /// Where several players move, how many moves each has. Actions run through the last player's moves fastest.
    pub(crate) shapes: FxHashMap<Node, Arc<[usize]>>,
}

impl Process {
    /// A process with no nodes yet, whose rewards have so many columns.
    pub fn new(columns: usize) -> Process {
        Process {
            skeleton: Skeleton::default(),
            movers: Vec::new(),
            paid: Vec::new(),
            weights: Table::from_iter([Rational::ONE]),
            floats: vec![1.0],
            rewards: Table::from_iter([Reward { expected: vec![Rational::ZERO; columns], is_earned: false }]),
            shapes: FxHashMap::default(),
        }
    }

    /// Adds an action to the next node. Each outcome is a node, a probability above 0, and what is earned on the way.
    pub fn add_action<'a>(&mut self, outcomes: impl IntoIterator<Item = (Node, &'a Rational, &'a [Rational])>) {
        let mut reward = self.rewards[NOTHING as usize].clone();
        for (target, probability, earned) in outcomes {
            let weight = self.weight_number(probability);
            self.skeleton.edges.push(Edge { target, weight });
            add_scaled(&mut reward.expected, probability, earned);
            reward.is_earned |= earned.iter().any(|amount| !amount.is_zero());
        }
        let reward = self.reward_number(reward);
        self.end_action(reward, 0.0);
    }

    /// Makes a node of the actions that were added since the last one. At chance's turn there are no movers.
    pub fn end_node(&mut self, movers: PlayerSet) -> Result<()> {
        self.movers.push(movers);
        self.skeleton.end_node()
    }

    /// Adds a node at which play ends.
    pub fn add_end(&mut self, payoffs: Vec<Rational>) -> Result<()> {
        let reward = self.reward_number(Reward { expected: payoffs, is_earned: false });
        self.end_action(reward, 1.0);
        self.end_node(PlayerSet::default())
    }

    #[inline]
    pub(crate) fn end_action(&mut self, reward: u32, stop: f64) {
        self.paid.push(reward);
        self.skeleton.end_action(stop);
    }

    pub(crate) fn weight_number(&mut self, weight: &Rational) -> u32 {
        self.weights.get_index_of(weight).unwrap_or_else(|| {
            self.floats.push(weight.to_f64().value());
            self.weights.insert_full(weight.clone()).0
        }) as u32
    }

    pub(crate) fn reward_number(&mut self, reward: Reward) -> u32 {
        self.rewards.insert_full(reward).0 as u32
    }

    pub fn nodes(&self) -> Range<Node> {
        self.skeleton.nodes()
    }

    /// How many actions a node has.
    pub fn choices(&self, node: Node) -> usize {
        self.skeleton.actions(node).len()
    }

    /// Where an action leads, which is given by its index among its node's.
    pub fn targets(&self, node: Node, choice: usize) -> impl Iterator<Item = Node> {
        self.skeleton.targets(self.skeleton.actions(node).start + choice)
    }

    pub(crate) fn columns(&self) -> usize {
        self.rewards[0].expected.len()
    }

    #[inline]
    pub(crate) fn reward(&self, action: usize) -> &Reward {
        &self.rewards[self.paid[action] as usize]
    }

    /// The targets of an action, with their weights.
    #[inline]
    pub(crate) fn outcomes(&self, action: usize) -> impl Iterator<Item = (Node, &Rational)> {
        self.skeleton.edges(action).iter().map(|edge| (edge.target, &self.weights[edge.weight as usize]))
    }

    /// What the weights of an action lack of 1.
    pub(crate) fn stop(&self, action: usize) -> Rational {
        match self.skeleton.is_closed(action) {
            true => Rational::ZERO,
            false => self.outcomes(action).fold(Rational::ONE, |rest, (_, weight)| rest - weight),
        }
    }

    /// Applies the discount on each edge that leads to the players' turn, in a process that has had none.
    ///
    /// What chance does before the first step counts in full. So each of `roots` that is chance's is replaced by a copy
    /// whose way to that step is not discounted. The copies come last, and their originals are returned.
    pub fn discount(&mut self, discount: &Rational, roots: &mut [Node]) -> Result<Vec<Node>> {
        if discount.is_one() {
            return Ok(Vec::new());
        }
        let actions = self.paid.len();
        let originals = self.copy_openings(roots)?;
        let lost = (Rational::ONE - discount).to_f64().value();
        let mut discounted = vec![None; self.weights.len()];
        for action in 0..actions {
            for edge in self.skeleton.edge_range(action) {
                let Edge { target, weight } = self.skeleton.edges[edge];
                if !self.movers[target as usize].is_empty() {
                    let weight = weight as usize;
                    self.skeleton.stops[action] += (lost * self.floats[weight]).max(f64::MIN_POSITIVE);
                    let scale = || self.weight_number(&(&self.weights[weight] * discount));
                    self.skeleton.edges[edge].weight = *discounted[weight].get_or_insert_with(scale);
                }
            }
        }
        Ok(originals)
    }

    /// Copies the nodes that chance alone leads to from `roots`, and points the roots at the copies.
    fn copy_openings(&mut self, roots: &mut [Node]) -> Result<Vec<Node>> {
        let first_copy = self.skeleton.len();
        let mut originals = Table::default();
        let copy_of = |process: &Process, originals: &mut Table<Node>, node: Node| {
            let is_chance = process.movers[node as usize].is_empty() && process.targets(node, 0).next().is_some();
            if is_chance { (first_copy + originals.insert_full(node).0) as Node } else { node }
        };
        roots.iter_mut().for_each(|root| *root = copy_of(self, &mut originals, *root));
        while let Some(&original) = originals.get_index(self.skeleton.len() - first_copy) {
            let action = self.skeleton.actions(original).start;
            for edge in self.skeleton.edge_range(action) {
                let edge = self.skeleton.edges[edge];
                let target = copy_of(self, &mut originals, edge.target);
                self.skeleton.edges.push(Edge { target, ..edge });
            }
            self.end_action(self.paid[action], 0.0);
            self.end_node(PlayerSet::default())?;
        }
        Ok(originals.into_iter().collect())
    }

    /// Adds an action that is a lottery over actions of another process.
    pub(crate) fn add_mixture<'a>(&mut self, of: &Process, mixture: impl Iterator<Item = (usize, &'a Rational)>) {
        let mut reward = self.rewards[NOTHING as usize].clone();
        let mut stop = 0.0;
        for (action, probability) in mixture.filter(|(_, probability)| !probability.is_zero()) {
            for (target, weight) in of.outcomes(action) {
                let weight = self.weight_number(&(weight * probability));
                self.skeleton.edges.push(Edge { target, weight });
            }
            add_scaled(&mut reward.expected, probability, &of.reward(action).expected);
            reward.is_earned |= of.reward(action).is_earned;
            if !of.skeleton.is_closed(action) {
                stop += (of.skeleton.stops[action] * probability.to_f64().value()).max(f64::MIN_POSITIVE);
            }
        }
        let reward = self.reward_number(reward);
        self.end_action(reward, stop);
    }

    /// The move of each mover in an action, which is given by its index among its node's.
    pub fn moves_in(&self, node: Node, mut choice: usize) -> Vec<usize> {
        let Some(shape) = self.shapes.get(&node) else { return vec![choice] };
        let mut moves = vec![0; shape.len()];
        for (made, size) in moves.iter_mut().zip(shape.iter()).rev() {
            (*made, choice) = (choice % size, choice / size);
        }
        moves
    }

    /// The actions of a node as a matrix, in which the movers in `rows` pick the row and the others the column.
    pub(crate) fn matrix(&self, node: Node, rows: PlayerSet) -> Matrix {
        let (movers, actions) = (self.movers[node as usize], self.skeleton.actions(node));
        let Some(shape) = self.shapes.get(&node) else {
            let width = if movers.meets(rows) { 1 } else { actions.len() };
            return Matrix { actions: actions.collect(), width };
        };
        // The offsets of one side's joint moves from the node's first action.
        let offsets = |picks_row: bool| {
            let (mut offsets, mut stride) = (vec![0], actions.len());
            for (mover, size) in movers.iter().zip(shape.iter()) {
                stride /= size;
                if rows.contains(mover) == picks_row {
                    offsets = offsets.iter().flat_map(|at| (0..*size).map(move |made| at + made * stride)).collect();
                }
            }
            offsets
        };
        let (columns, first) = (offsets(false), actions.start);
        let cells = offsets(true).into_iter().flat_map(|row| columns.iter().map(move |column| first + row + column));
        Matrix { actions: cells.collect(), width: columns.len() }
    }
}

/// Actions, row by row.
pub(crate) struct Matrix {
    pub actions: Vec<usize>,
    pub width: usize,
}

/// The probabilities of the rows of a [`Matrix`], and those of its columns.
pub(crate) type Mixtures = [Vec<Rational>; 2];

impl Matrix {
    pub fn height(&self) -> usize {
        self.actions.len() / self.width
    }

    /// The actions of a row if `axis` is 0, and else of a column.
    pub fn line(&self, axis: usize, index: usize) -> impl Iterator<Item = usize> {
        let (first, step, count) = [(index * self.width, 1, self.width), (index, self.width, self.height())][axis];
        self.actions[first..].iter().copied().step_by(step).take(count)
    }

    /// The actions that are played when both sides mix, each with its probability.
    pub fn played(&self, [rows, columns]: &Mixtures) -> Vec<(usize, Rational)> {
        let probabilities = rows.iter().flat_map(|row| columns.iter().map(move |column| row * column));
        self.actions.iter().copied().zip(probabilities).filter(|(_, probability)| !probability.is_zero()).collect()
    }
}
