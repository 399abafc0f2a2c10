//! Finds what a policy is worth in one block, by whichever way of solving its equations has been working.

use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};

use super::iteration::Iteration;
use crate::linear::{Effort, Factors, Krylov, Preconditioner, System};
use crate::skeleton::{Edge, Node, Skeleton};

/// A block with no more nodes than this is solved by elimination, and so is one whose nodes lie along a line.
const FEW_NODES: usize = 24;
/// The operations for each term, and the most in all, that elimination may take where iteration has failed.
const ELIMINATION_WORK: usize = 1000;
const MOST_ELIMINATION_WORK: usize = 1 << 27;
/// Any other block with more nodes than this would spend all that work, and much memory, in vain.
const LARGE_BLOCK: usize = 1 << 17;
/// The order of the rows follows the edges that have at least this share of their action's greatest weight.
const LIKELY: f64 = 0.3;
/// The rows are ordered again when one node in so many has switched, and less often if it was in vain.
const STALE: [usize; 2] = [50, 8];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    /// While the policy is still changing.
    Rough,
    Fine,
}

impl Precision {
    /// By how much the residual is cut.
    fn share(self) -> f64 {
        [0.1, 1e-6][self as usize]
    }
}

/// What one evaluation leaves for the next.
pub(super) struct Evaluator {
    /// The least and the most that any policy can be worth.
    range: (f64, f64),
    /// The node of each row. Play mostly steps to earlier rows, so one pass over them carries a value a long way.
    order: Vec<Node>,
    /// How many actions have been switched since that order was found, and for how many it will do.
    pub switches: usize,
    order_lasts: usize,
    preconditioner: Preconditioner,
    /// How many rough evaluations in a row have fallen short, and how many may before the next tries every way.
    shortfalls: usize,
    patience: usize,
    eliminates: bool,
    /// False if elimination has run out of work, or would.
    may_eliminate: bool,
}

impl Evaluator {
    pub fn new(skeleton: &Skeleton, rewards: &[f64]) -> Evaluator {
        let paying = rewards.iter().zip(&skeleton.stops).filter(|(reward, _)| **reward != 0.0);
        let range = paying
            .fold((0.0, 0.0), |(least, most), (own, stop)| (f64::min(least, own / stop), f64::max(most, own / stop)));
        let is_banded = skeleton.is_banded();
        Evaluator {
            range,
            order: Vec::new(),
            switches: 0,
            order_lasts: 0,
            preconditioner: Preconditioner::default(),
            shortfalls: 0,
            patience: 3,
            eliminates: skeleton.len() <= FEW_NODES || is_banded,
            may_eliminate: skeleton.len() <= LARGE_BLOCK || is_banded,
        }
    }
}

impl Iteration<'_> {
    /// Brings the values nearer to the policy's.
    pub fn evaluate(&mut self, precision: Precision, tolerance: f64, limits: &Limits) -> Result<()> {
        if !self.evaluator.eliminates && self.iterate(precision, tolerance, limits)? || !self.evaluator.may_eliminate {
            return Ok(());
        }
        let system = self.system(self.skeleton.nodes(), |node| node);
        let budget = system.size().saturating_mul(ELIMINATION_WORK).min(MOST_ELIMINATION_WORK);
        let factors = Factors::new(&system, budget, limits)?;
        (self.evaluator.eliminates, self.evaluator.may_eliminate) = (factors.is_some(), factors.is_some());
        if let Some(factors) = factors {
            for node in self.skeleton.nodes() {
                if !self.recurs(node) {
                    self.values[node as usize] = self.rewards[self.policy[node as usize] as usize];
                }
            }
            factors.solve(&mut self.values);
        }
        Ok(())
    }

    /// Corrects the values by a Krylov method. Returns whether that will do for now.
    fn iterate(&mut self, precision: Precision, tolerance: f64, limits: &Limits) -> Result<bool> {
        let residual = |node: Node| {
            let own = if self.recurs(node) { 0.0 } else { self.advantage(node, self.policy[node as usize] as usize) };
            if own.abs() > self.noise(node) / 2.0 { own } else { 0.0 }
        };
        let residuals: Vec<_> = self.skeleton.nodes().map(residual).collect();
        let largest = residuals.iter().fold(0.0, |most: f64, own| most.max(own.abs()));
        if largest <= tolerance {
            return Ok(true);
        }
        if self.evaluator.switches >= self.evaluator.order_lasts {
            self.reorder(limits)?;
        }
        let mut rows = vec![0; self.skeleton.len()];
        (0..).zip(&self.evaluator.order).for_each(|(row, node)| rows[*node as usize] = row);
        let system = self.system(self.evaluator.order.iter().copied(), |node| rows[node as usize]);
        let evaluator = &mut self.evaluator;
        let mut change: Vec<_> = evaluator.order.iter().map(|node| residuals[*node as usize]).collect();
        drop((rows, residuals));

        // A policy that is still changing may linger absurdly long somewhere. The next sweep mends that sooner than any
        // method could solve its equations.
        let effort = match precision {
            Precision::Rough if evaluator.shortfalls < evaluator.patience => Effort::Slight,
            Precision::Fine if !evaluator.may_eliminate => Effort::Utmost,
            _ => Effort::Fair,
        };
        let share = precision.share();
        let mut krylov = Krylov::new(system, evaluator.preconditioner, limits)?;
        let mut is_sound = krylov.solve(&mut change, (share * largest).max(tolerance / 2.0), effort, limits)?;
        evaluator.preconditioner = if is_sound { krylov.preconditioner } else { Preconditioner::Local };
        evaluator.shortfalls = if is_sound || effort != Effort::Slight { 0 } else { evaluator.shortfalls + 1 };
        evaluator.patience += if is_sound || effort == Effort::Slight { 0 } else { evaluator.patience.min(100) };
        let (least, most) = evaluator.range;
        for (node, change) in evaluator.order.iter().zip(change) {
            let value = &mut self.values[*node as usize];
            // Where play can linger for very long, a small residual may go with an absurd value.
            is_sound &= (2.0 * least - most..=2.0 * most - least).contains(&(*value + change));
            *value = (*value + change).clamp(least, most);
        }
        Ok(is_sound || effort == Effort::Slight)
    }

    /// The policy's equations, for some nodes in turn. Those of a recurrent node just keep its value.
    fn system(&self, nodes: impl Iterator<Item = Node>, row_of: impl Fn(Node) -> u32) -> System<f64> {
        let mut system = System::new();
        for node in nodes {
            let action = self.policy[node as usize] as usize;
            if self.recurs(node) {
                system.add_row(1.0, []);
            } else {
                let edges = self.skeleton.edges(action).iter();
                let terms = edges.map(|edge| (row_of(edge.target), self.weights[edge.weight as usize]));
                system.add_row(self.skeleton.stops[action], terms);
            }
        }
        system
    }

    /// Puts each node after those that the policy is likely to lead it to. If those edges tie most nodes into one
    /// component, that is not possible, and the nodes keep their own order, in which neighbours are close.
    fn reorder(&mut self, limits: &Limits) -> Result<()> {
        let mut likely = Adjacency::default();
        for action in &self.policy {
            let edges = self.skeleton.edges(*action as usize).iter();
            let weight = |edge: &Edge| self.weights[edge.weight as usize];
            let least = LIKELY * edges.clone().map(weight).fold(0.0, f64::max);
            likely.push(edges.filter(|edge| weight(edge) >= least).map(|edge| edge.target))?;
        }
        let (components, size) = (Components::of(&likely, limits)?, likely.len());
        let is_tangled = components.iter().any(|members| 2 * members.len() > size);
        self.evaluator.order =
            if is_tangled { self.skeleton.nodes().collect() } else { components.iter().flatten().copied().collect() };
        (self.evaluator.switches, self.evaluator.order_lasts) = (0, 1 + size / STALE[usize::from(is_tangled)]);
        Ok(())
    }
}
