//! A mixed equilibrium of any number of players, approached along the path of logit quantal responses.
//!
//! At precision 0 everyone plays uniformly. As the precision grows, each move's probability is proportional to
//! `exp(precision * its payoff at its information set)`, and the path tends to a sequential equilibrium (McKelvey and
//! Palfrey; Turocy). A point on it is the logarithm of each action's probability, and then the precision.

use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Limits, Rational, Result};

use crate::linear::{LuFactors, Sparse};
use crate::scalar::Scalar;

const MAX_STEPS: usize = 5000;
const MAX_PRECISION: f64 = 1e9;

/// Beyond this precision, a path that has not doubled it within so many steps is stuck in rounding errors.
const HIGH_PRECISION: f64 = 1e4;
const PATIENCE: usize = 60;

/// The step of the central differences that give the slopes.
const NUDGE: f64 = 1e-5;

struct Path<'a> {
    tree: &'a Tree,
    members: Vec<Vec<usize>>,
    /// Each outcome's payoffs, scaled to a range of 1.
    payoffs: Vec<Vec<f64>>,
    /// For each node, its parent, and the action or the logarithm of the chance that leads to it.
    ways: Vec<(usize, Result<usize, f64>)>,
    limits: &'a Limits,
}

/// The probability of each action at the furthest point that could be reached.
pub fn trace(tree: &Tree, limits: &Limits) -> Result<Vec<f64>> {
    let path = Path::new(tree, limits);
    let uniform = tree.sets().iter().flat_map(|set| set.actions.clone().map(|_| -(set.actions.len() as f64).ln()));
    let mut point: Vec<_> = uniform.chain([0.0]).collect();
    let actions = point.len() - 1;
    let mut tangent: Vec<_> = (0..=actions).map(|place| f64::from(place == actions)).collect();
    let task = limits.begin("following a path to an equilibrium", "steps", None);
    let (mut length, mut milestone) = (0.0, (0, 0.0));
    for step in 0..MAX_STEPS {
        task.advance(1);
        match path.step(&point, &tangent, length)? {
            Some(next) => {
                (point, tangent, length) = (next.0, next.1, (length * 1.4).max(0.03 * f64::from(length == 0.0)))
            }
            None => length /= 2.0,
        }
        let precision = point[actions];
        if precision < HIGH_PRECISION || precision > 2.0 * milestone.1 {
            milestone = (step, precision);
        }
        if precision > MAX_PRECISION || length < 1e-8 * (1.0 + precision) || step > milestone.0 + PATIENCE {
            break;
        }
    }
    Ok(point[..actions].iter().map(|logarithm| logarithm.exp()).collect())
}

impl<'a> Path<'a> {
    fn new(tree: &'a Tree, limits: &'a Limits) -> Path<'a> {
        let all = tree.outcomes().iter().flatten();
        let least = all.clone().min().cloned().unwrap_or_default();
        let range = all.max().map(|most| most - &least).filter(|range| !range.is_zero()).unwrap_or(Rational::ONE);
        let scaled = |payoffs: &Vec<_>| payoffs.iter().map(|payoff| f64::of(&((payoff - &least) / &range))).collect();
        let ways = tree.nodes().map(|node| {
            let (parent, branch) = tree.origin(node).unwrap_or_default();
            let way = match tree.node(parent) {
                TreeNode::Choice { set } => Ok(tree.sets()[set as usize].actions.start + branch),
                TreeNode::Chance { lottery } => Err(f64::of(&tree.probabilities(lottery)[branch]).max(1e-300).ln()),
                TreeNode::End { .. } => Err(0.0),
            };
            (parent, way)
        });
        let payoffs = tree.outcomes().iter().map(scaled).collect();
        Path { tree, members: tree.members(), payoffs, ways: ways.collect(), limits }
    }

    /// What each action pays its player, given that play reaches its set. Beliefs are worked out in logarithms, since
    /// the probabilities off the path are far too small for floats.
    fn action_values(&self, point: &[f64]) -> Vec<f64> {
        let (tree, players) = (self.tree, self.tree.players().len());
        let logarithm = |node: usize| self.ways[node].1.map_or_else(|chance| chance, |action| point[action]);
        let odds: Vec<_> = point.iter().map(|logarithm| logarithm.exp()).collect();
        let (mut reach, mut values) = (vec![0.0; self.ways.len()], vec![0.0; self.ways.len() * players]);
        tree.nodes().skip(1).for_each(|node| reach[node] = reach[self.ways[node].0] + logarithm(node));
        for node in tree.nodes().skip(1).rev() {
            if let TreeNode::End { outcome } = tree.node(node) {
                values[node * players..][..players].copy_from_slice(&self.payoffs[outcome as usize]);
            }
            let (parent, probability) =
                (self.ways[node].0, self.ways[node].1.map_or_else(f64::exp, |action| odds[action]));
            (0..players).for_each(|own| values[parent * players + own] += probability * values[node * players + own]);
        }
        let mut action_values = vec![0.0; point.len() - 1];
        for (set, nodes) in tree.sets().iter().zip(&self.members) {
            let likeliest = nodes.iter().map(|&node| reach[node]).fold(f64::MIN, f64::max);
            let total: f64 = nodes.iter().map(|&node| (reach[node] - likeliest).exp()).sum();
            for &node in nodes {
                let belief = (reach[node] - likeliest).exp() / total;
                for (action, child) in set.actions.clone().zip(tree.children(node)) {
                    action_values[action] += belief * values[child * players + set.player];
                }
            }
        }
        action_values
    }

    /// How far a point is from satisfying each action's equation: each set's logarithms must be the normalised multiples
    /// of its values.
    fn residuals(&self, point: &[f64]) -> Vec<f64> {
        let (values, precision) = (self.action_values(point), point[point.len() - 1]);
        let mut residuals = Vec::with_capacity(point.len());
        for actions in self.tree.sets().iter().map(|set| set.actions.clone()) {
            let first = actions.start;
            residuals.push(point[actions.clone()].iter().map(|logarithm| logarithm.exp()).sum::<f64>() - 1.0);
            let gap = |action: usize| point[action] - point[first] - precision * (values[action] - values[first]);
            residuals.extend(actions.skip(1).map(gap));
        }
        residuals
    }

    /// The factored slopes of the equations, with the tangent as a last row.
    fn slopes(&self, point: &[f64], tangent: &[f64]) -> Result<Option<LuFactors<f64>>> {
        let (actions, precision) = (point.len() - 1, point[point.len() - 1]);
        let firsts: Vec<_> =
            self.tree.sets().iter().flat_map(|set| set.actions.clone().map(|_| set.actions.start)).collect();
        let mut columns = Vec::<Sparse<f64>>::new();
        let mut nudged = point.to_vec();
        for variable in 0..=actions {
            self.limits.check()?;
            let [below, above] = [-NUDGE, NUDGE].map(|nudge| {
                nudged[variable] = point[variable] + nudge;
                self.action_values(&nudged)
            });
            nudged[variable] = point[variable];
            let slope = |(action, &first): (usize, &usize)| match (action == first, variable == actions) {
                (true, false) if firsts[variable] == first => point[variable].exp(),
                (true, _) => 0.0,
                (false, true) => above[first] - above[action],
                (false, false) => {
                    let change = (above[action] - below[action] - above[first] + below[first]) / (2.0 * NUDGE);
                    f64::from(variable == action) - f64::from(variable == first) - precision * change
                }
            };
            let column = firsts.iter().enumerate().map(slope).chain([tangent[variable]]);
            columns.push(column.enumerate().filter(|(_, slope)| !slope.vanishes()).collect());
        }
        LuFactors::of(&columns.iter().collect::<Vec<_>>(), self.limits)
    }

    /// Goes along the tangent and back to the path by Newton's method. Returns the new point and tangent, unless the
    /// step was too long to trust.
    fn step(&self, from: &[f64], tangent: &[f64], length: f64) -> Result<Option<(Vec<f64>, Vec<f64>)>> {
        let mut point: Vec<_> = from.iter().zip(tangent).map(|(from, slope)| from + length * slope).collect();
        let Some(slopes) = self.slopes(&point, tangent)? else { return Ok(None) };
        let mut allowed = 0.2;
        for _ in 0..20 {
            let correction = slopes.solve(self.residuals(&point).into_iter().chain([0.0]).collect());
            let sizes = correction.iter().zip(&point).map(|(change, at)| change.abs() / (1.0 + at.abs()));
            let size: f64 = sizes.sum();
            if size.is_nan() || size > allowed {
                return Ok(None);
            }
            point.iter_mut().zip(&correction).for_each(|(at, change)| *at -= change);
            if size < 1e-10 + 1e-14 * point[point.len() - 1] {
                let onward = slopes.solve((1..=point.len()).map(|row| f64::from(row == point.len())).collect());
                let norm = onward.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
                // The norm is 1 over the cosine of the turn that the tangent has made.
                let is_smooth = length == 0.0 || (norm < 1.05 && point[point.len() - 1] > 0.0);
                return Ok(is_smooth.then(|| (point, onward.iter().map(|slope| slope / norm).collect())));
            }
            allowed = size / 2.0;
        }
        Ok(None)
    }
}
