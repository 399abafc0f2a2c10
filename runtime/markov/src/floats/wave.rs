//! Value iteration in a window that slides from a block's exits to its farthest nodes.
//!
//! Strategy iteration needs many rounds in a deep block, since each finds better actions only a little farther out. But
//! where play drifts towards the exits, a node's value hardly depends on nodes far behind it. So the nodes are let in
//! by *layers*, the most valuable first as in Dijkstra's algorithm, and each is swept only a few dozen times.

use std::collections::VecDeque;

use ludex_game::{Limits, Result};

use super::iteration::{Iteration, MANY_NODES, NOISE};
use crate::skeleton::Node;

/// The most layers that the window holds, and so the most sweeps of a node.
const WIDEST: usize = 256;
/// A layer does not leave the window before so many others have come in behind it.
const NARROWEST: usize = 6;
/// In a shallower block, the wave would be little more than plain value iteration.
pub(super) const LEAST_DEPTH: usize = 100;
/// A layer is slow if it must leave with a residual above this share of the largest that it has had.
const SLOW: f64 = 1e-4;
/// After so many slow layers, the rest get only a first guess at their values.
const MOST_SLOW: usize = 16;

/// Nodes that came in together, with the equations of their actions side by side.
#[derive(Default)]
struct Layer {
    nodes: Vec<Node>,
    rows: Vec<Row>,
    terms: Vec<(Node, f64)>,
    sweeps: usize,
    residual: f64,
    largest_residual: f64,
}

struct Row {
    node: Node,
    terms: u32,
    reward: f64,
    stop: f64,
    /// The reciprocal of the weight of all that leaves the node.
    scale: f64,
}

impl Layer {
    /// Solves each equation in turn for its own node.
    fn sweep(&mut self, values: &mut [f64]) {
        let (mut rest, mut residual) = (&self.terms[..], 0.0);
        for row in &self.rows {
            let (own, terms) = (values[row.node as usize], rest.split_off(..row.terms as usize).unwrap_or_default());
            let flows = terms.iter().map(|(target, weight)| weight * (values[*target as usize] - own));
            let advantage = flows.fold(row.reward - row.stop * own, |sum, flow| sum + flow);
            values[row.node as usize] = own + advantage * row.scale;
            let error = advantage.abs() - NOISE * own.abs();
            residual = if error > residual { error } else { residual };
        }
        (self.sweeps, self.residual) = (self.sweeps + 1, residual);
        self.largest_residual = self.largest_residual.max(residual);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Far,
    /// It can step into the window.
    Frontier,
    Entered,
}

impl Iteration<'_> {
    /// Improves the policy and finds its values, as far as that is quick. `leaves` marks the actions with exits.
    pub fn start_by_wave(&mut self, leaves: &[bool], tolerance: f64, limits: &Limits) -> Result<()> {
        let skeleton = self.skeleton;
        let task =
            (skeleton.len() > MANY_NODES).then(|| limits.begin("valuing", "positions", Some(skeleton.len() as u64)));
        let (before, sources) = (self.policy.clone(), skeleton.sources(|_| true));
        let mut frontier: Vec<_> =
            skeleton.nodes().filter(|at| leaves[skeleton.actions(*at)].contains(&true)).collect();
        let mut places = vec![Place::Far; skeleton.len()];
        frontier.iter().for_each(|node| places[*node as usize] = Place::Frontier);
        // Values are ranked as they look to the side that chooses most.
        let choosers = skeleton.nodes().filter(|node| skeleton.actions(*node).len() > 1);
        let sign = if choosers.map(|node| i64::from(self.signs[node as usize])).sum::<i64>() < 0 { -1.0 } else { 1.0 };
        let (mut window, mut slow) = (VecDeque::new(), 0);
        while !(frontier.is_empty() && window.is_empty()) {
            limits.check()?;
            let nodes = self.admit(&mut frontier, &mut places, sign);
            for (source, _) in nodes.iter().flat_map(|node| sources.of(*node)) {
                if places[source as usize] == Place::Far {
                    places[source as usize] = Place::Frontier;
                    frontier.push(source);
                }
            }
            task.iter().for_each(|task| task.advance(nodes.len() as u64));
            let is_last = nodes.is_empty();
            window.push_back(Layer { nodes, ..Layer::default() });
            for layer in &mut window {
                // Choosing costs far more than following a choice, and changes less and less.
                if layer.sweeps.isqrt().pow(2) == layer.sweeps {
                    self.choose(layer, tolerance);
                }
                layer.sweep(&mut self.values);
            }
            if window.len() > WIDEST {
                let oldest = window.pop_front().expect("the window is not empty");
                slow += usize::from(oldest.residual > tolerance.max(SLOW * oldest.largest_residual));
            }
            if slow > MOST_SLOW {
                window.drain(..window.len().saturating_sub(NARROWEST));
            }
            while is_last || window.len() > NARROWEST {
                let Some(oldest) = window.front_mut().filter(|it| it.residual <= tolerance / 16.0) else { break };
                let waits = oldest.terms.iter().any(|(target, _)| places[*target as usize] != Place::Entered);
                if waits && !is_last || self.choose(oldest, tolerance) {
                    break;
                }
                window.pop_front();
            }
        }
        self.find_recurrence(Some(&before), tolerance, limits)
    }

    /// Takes the better half out of the frontier, and gives those nodes their first actions and values. A smaller share
    /// would let thin fingers of hopeful guesses run far ahead.
    fn admit(&mut self, frontier: &mut Vec<Node>, places: &mut [Place], sign: f64) -> Vec<Node> {
        if frontier.is_empty() {
            return Vec::new();
        }
        let mut guesses: Vec<_> = frontier.drain(..).map(|node| (node, self.guess(node, places))).collect();
        let by_worth = |a: &(Node, (usize, f64)), b: &(Node, (usize, f64))| (sign * b.1.1).total_cmp(&(sign * a.1.1));
        let middle = (guesses.len() - 1) / 2;
        let cut = *guesses.select_nth_unstable_by(middle, by_worth).1;
        let (mut admitted, waiting): (Vec<_>, _) = guesses.into_iter().partition(|it| by_worth(it, &cut).is_le());
        frontier.extend(waiting.into_iter().map(|(node, _)| node));
        admitted.sort_unstable_by_key(|(node, _)| *node);
        admitted.iter().for_each(|(node, _)| places[*node as usize] = Place::Entered);
        for &(node, (action, value)) in &admitted {
            (self.policy[node as usize], self.values[node as usize]) = (action as u32, value);
            // Until the nodes beyond come in, they are taken to be like their neighbours.
            let targets = self.skeleton.actions(node).flat_map(|action| self.skeleton.targets(action));
            targets.filter(|to| places[*to as usize] != Place::Entered).for_each(|to| self.values[to as usize] = value);
        }
        admitted.into_iter().map(|(node, _)| node).collect()
    }

    /// The best action at a node of the frontier and its worth, if a step that misses the window just stayed put.
    fn guess(&self, node: Node, places: &[Place]) -> (usize, f64) {
        let rate = |action: usize| {
            let (mut worth, mut outflow) = (self.rewards[action], self.skeleton.stops[action]);
            for edge in self.skeleton.edges(action).iter().filter(|it| places[it.target as usize] == Place::Entered) {
                worth += self.weights[edge.weight as usize] * self.values[edge.target as usize];
                outflow += self.weights[edge.weight as usize];
            }
            (outflow > 0.0).then(|| (action, worth / outflow))
        };
        let sign = f64::from(self.signs[node as usize]);
        let rated = self.skeleton.actions(node).filter_map(rate);
        rated.max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1))).expect("an action leaves, or steps into the window")
    }

    /// Takes the best action at each node of a layer, and writes their equations. Returns whether any has changed.
    fn choose(&mut self, layer: &mut Layer, tolerance: f64) -> bool {
        let mut has_changed = layer.sweeps == 0;
        for &node in layer.nodes.iter().filter(|node| layer.sweeps > 0 && self.skeleton.actions(**node).len() > 1) {
            let best = self.best_action(node, tolerance / 2.0, true).0 as u32;
            has_changed |= std::mem::replace(&mut self.policy[node as usize], best) != best;
        }
        if has_changed {
            layer.rows.clear();
            layer.terms.clear();
            for &node in &layer.nodes {
                let action = self.policy[node as usize] as usize;
                let (edges, stop) = (self.skeleton.edges(action), self.skeleton.stops[action]);
                let terms = edges.iter().map(|edge| (edge.target, self.weights[edge.weight as usize]));
                let outflow = terms.clone().filter(|term| term.0 != node).fold(stop, |sum, term| sum + term.1);
                let scale = if outflow > 0.0 { outflow.recip() } else { 0.0 };
                layer.rows.push(Row { node, terms: edges.len() as u32, reward: self.rewards[action], stop, scale });
                layer.terms.extend(terms);
            }
        }
        has_changed
    }
}
