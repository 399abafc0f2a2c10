//! Proves a bound on what one side can get against the other's part of a policy.
//!
//! That leaves a decision process, in which the side maximises. Numbers bound its values from above if no action is
//! worth more by them than its node's number, and each closed action is worth strictly less: then play cannot go on for
//! ever without losing. A cycle that earns nothing cannot pass that test, so each end component of such actions is first
//! made one node, with the option of staying, which is worth 0.
//!
//! The numbers are the estimates plus a *margin*. Finding margins is a decision process again, in which each action pays
//! its own error and a little more. The test allows for every rounding in it, and in the weights and rewards.

use ludex_game::Result;

use super::FloatGame;
use super::iteration::{Iteration, NOISE};
use crate::block::Block;
use crate::skeleton::{Edge, NONE, Node, Skeleton};

/// Covers results that are too small for floats to keep their precision.
const TINY: f64 = 1e-290;
/// Margins that need no solving are good enough if they are below so many times the errors.
const MOST_SIMPLE_MARGIN: f64 = 4e3;
/// How many sweeps may raise margins that nearly pass the test.
const MOST_REPAIRS: usize = 4;

/// A bound on the relative error of a sum of so many products of rounded numbers.
fn rounding(terms: usize) -> f64 {
    (terms + 6) as f64 * f64::EPSILON
}

/// One block of the decision process.
struct Decisions<'a> {
    skeleton: Skeleton,
    weights: &'a [f64],
    /// At least what each action pays, with its exits.
    rewards: Vec<f64>,
    /// The relative error of the stops, and of the sums over an action.
    rounding: f64,
}

impl FloatGame<'_> {
    /// At least `sign` times what an action is worth, given that much for each node.
    #[inline]
    pub(super) fn worth_at_most(&self, sign: f64, action: usize, bound: impl Fn(Node) -> f64) -> f64 {
        let edges = self.process.skeleton.edges(action);
        let terms = edges.iter().map(|edge| self.process.floats[edge.weight as usize] * bound(edge.target));
        let reward = sign * self.reward(action);
        let (sum, size) = terms.fold((reward, reward.abs()), |(sum, size), term| (sum + term, size + term.abs()));
        let is_zero = size == 0.0 && edges.iter().all(|edge| bound(edge.target) == 0.0);
        if is_zero { 0.0 } else { sum + rounding(edges.len()) * size + TINY }
    }

    /// For each node, at least `side` times the most that the side with that sign can make of the total.
    pub(super) fn bound(&self, side: i8, policy: &[u32], values: &[f64], tolerance: f64) -> Result<Vec<f64>> {
        let (process, skeleton, sign) = (self.process, &self.process.skeleton, f64::from(side));
        let actions = |node: Node| match self.signs[node as usize] == side {
            true => skeleton.actions(node),
            false => policy[node as usize] as usize..policy[node as usize] as usize + 1,
        };
        let is_whole = skeleton.nodes().all(|node| actions(node).len() == skeleton.actions(node).len());
        let narrowed = if is_whole { None } else { Some(skeleton.components(self.limits, actions)?) };
        // If nothing is gained along the way, no play is worth more than the best end.
        let best_end = |most: f64, action: usize| match sign * self.reward(action) {
            reward if reward <= 0.0 => Some(most),
            reward => skeleton.edges(action).is_empty().then(|| most.max(reward.next_up())),
        };
        let ceiling = (0..skeleton.stops.len()).try_fold(0.0, best_end).unwrap_or(f64::INFINITY);
        let mut bounds = vec![0.0; skeleton.len()];
        let mut places = vec![NONE; skeleton.len()];
        for members in narrowed.as_ref().unwrap_or(&self.components).iter() {
            self.limits.check()?;
            if !skeleton.is_cycle(members, actions(members[0])) {
                let worths =
                    actions(members[0]).map(|action| self.worth_at_most(sign, action, |to| bounds[to as usize]));
                bounds[members[0] as usize] = worths.fold(f64::NEG_INFINITY, f64::max).min(ceiling);
                continue;
            }
            let Block { skeleton: inner, members, origins, .. } =
                Block::new(process, members, &mut places, actions, |_, _| ())?;
            // The members' bounds are still 0, so this counts just the exits.
            let reward = |action: &u32| self.worth_at_most(sign, *action as usize, |to| bounds[to as usize]);
            let longest = origins.iter().map(|action| skeleton.edges(*action as usize).len()).max().unwrap_or(0);
            let rewards = origins.iter().map(reward).collect();
            drop(origins);
            let mut decisions =
                Decisions { skeleton: inner, weights: &process.floats, rewards, rounding: rounding(2 * longest) };
            let nodes = decisions.merge_idle_cycles(self)?;
            let mut estimates = vec![f64::NEG_INFINITY; decisions.skeleton.len()];
            for (member, node) in members.iter().zip(&nodes) {
                estimates[*node as usize] = estimates[*node as usize].max(sign * values[*member as usize]);
            }
            let margins = decisions.margins(&estimates, tolerance, self)?;
            for (member, node) in members.iter().zip(nodes) {
                let bound = |margins: &Vec<f64>| match (estimates[node as usize], margins[node as usize]) {
                    (estimate, 0.0) => estimate,
                    (estimate, margin) => (estimate + margin).next_up(),
                };
                bounds[*member as usize] = margins.as_ref().map_or(ceiling, bound).min(ceiling);
            }
        }
        Ok(bounds)
    }
}

impl Decisions<'_> {
    /// Makes one node of each end component that earns nothing. Returns what has become of each node.
    fn merge_idle_cycles(&mut self, game: &FloatGame) -> Result<Vec<Node>> {
        let old = &self.skeleton;
        let mut is_idle: Vec<_> = old.stops.iter().zip(&self.rewards).map(|pair| pair == (&0.0, &0.0)).collect();
        let leaders = old.end_components(&mut is_idle, game.limits)?;
        if !is_idle.contains(&true) {
            return Ok(leaders);
        }
        let mut order: Vec<_> = old.nodes().collect();
        order.sort_by_key(|node| leaders[*node as usize]);
        let groups = || order.chunk_by(|left, right| leaders[*left as usize] == leaders[*right as usize]);
        let mut nodes = vec![0; old.len()];
        (0..).zip(groups()).for_each(|(node, group)| group.iter().for_each(|member| nodes[*member as usize] = node));
        let (mut merged, mut rewards) = (Skeleton::default(), Vec::new());
        for group in groups() {
            let actions = || group.iter().flat_map(|member| old.actions(*member));
            for action in actions().filter(|action| !is_idle[*action]) {
                merged
                    .edges
                    .extend(old.edges(action).iter().map(|edge| Edge { target: nodes[edge.target as usize], ..*edge }));
                merged.end_action(old.stops[action]);
                rewards.push(self.rewards[action]);
            }
            if actions().any(|action| is_idle[action]) {
                merged.end_action(1.0);
                rewards.push(0.0);
            }
            merged.end_node()?;
        }
        (self.skeleton, self.rewards) = (merged, rewards);
        Ok(nodes)
    }

    /// At least the amount by which an action that pays `reward` is worth more than its node, by some numbers.
    #[inline]
    fn excess(&self, (node, action): (Node, usize), reward: f64, numbers: &[f64]) -> f64 {
        let own = numbers[node as usize];
        let stopped = self.skeleton.stops[action] * own;
        let (mut sum, mut size) = (reward - stopped, reward.abs() + stopped.abs());
        let mut is_zero = reward == 0.0 && own == 0.0;
        for edge in self.skeleton.edges(action) {
            let difference = numbers[edge.target as usize] - own;
            let term = self.weights[edge.weight as usize] * difference;
            (sum, size, is_zero) = (sum + term, size + term.abs(), is_zero && difference == 0.0);
        }
        if is_zero { 0.0 } else { sum + self.rounding * size + TINY }
    }

    fn pairs(&self) -> impl Iterator<Item = (Node, usize)> {
        self.skeleton.nodes().flat_map(|node| self.skeleton.actions(node).map(move |action| (node, action)))
    }

    /// Whether an action fails the test, by its excess.
    #[inline]
    fn fails(&self, action: usize, excess: f64) -> bool {
        !(excess < 0.0 || excess == 0.0 && !self.skeleton.is_closed(action))
    }

    /// Raises margins where the estimates plus them fail the test, given each action's excess by the estimates. They
    /// are returned only once they pass it everywhere.
    fn repaired(&self, errors: &[f64], mut margins: Vec<f64>, spare: f64) -> Option<Vec<f64>> {
        for _ in 0..MOST_REPAIRS {
            let mut passes = true;
            for (node, action) in self.pairs() {
                let excess = self.excess((node, action), errors[action], &margins);
                if self.fails(action, excess) {
                    margins[node as usize] += excess + spare;
                    passes = false;
                }
            }
            if passes {
                return Some(margins);
            }
        }
        None
    }

    /// The one margin for all nodes that covers the errors of the actions that may stop, and `extra` more for each.
    fn even_margin(&self, errors: &[f64], extra: f64) -> f64 {
        let open =
            errors.iter().zip(&self.skeleton.stops).filter(|(error, stop)| **stop > 0.0 && **error + extra > 0.0);
        let need = |(error, stop): (&f64, &f64)| (error + extra + 2.0 * TINY) / stop * (1.0 + 8.0 * self.rounding);
        open.map(need).fold(0.0, f64::max)
    }

    /// Margins that need no solving, if they are narrow enough. Under a discount, one serves for all nodes. Where steps
    /// cost, or else pay, the estimates tell how long play goes on, and a small multiple of them is added. Each way
    /// leaves room for a few steps in a row of the other kind, each with an error of `step`.
    fn simple_margins(&self, estimates: &[f64], errors: &[f64], step: f64, tolerance: f64) -> Option<Vec<f64>> {
        let closed = || (0..errors.len()).filter(|action| self.skeleton.is_closed(*action));
        let room = 2.0 * MOST_REPAIRS as f64 * step;
        let even = self.even_margin(errors, room);
        let is_narrow = even <= MOST_SIMPLE_MARGIN * errors.iter().copied().fold(tolerance, f64::max);
        let repaired = |margins| self.repaired(errors, margins, step / 2.0);
        let proportional = || {
            let paid = || closed().map(|action| self.rewards[action].abs());
            let least = paid().filter(|paid| *paid > 0.0).reduce(f64::min)?;
            let share = if paid().any(|paid| paid == 0.0) { room } else { 1.01 * step } / least;
            let fits = |estimate: &f64| share * estimate.abs() <= MOST_SIMPLE_MARGIN * step.max(tolerance);
            let margins = || estimates.iter().map(|estimate| even + share * estimate.abs()).collect();
            estimates.iter().all(fits).then(|| repaired(margins()))?
        };
        let uniform = || repaired(vec![even; estimates.len()]);
        match is_narrow {
            true if 2 * closed().count() > errors.len() => proportional().or_else(uniform),
            true => uniform().or_else(proportional),
            false => None,
        }
    }

    /// What must be added to the estimates to make them bounds, if that can be found.
    fn margins(&self, estimates: &[f64], tolerance: f64, game: &FloatGame) -> Result<Option<Vec<f64>>> {
        let errors: Vec<_> = self.pairs().map(|at| self.excess(at, self.rewards[at.1], estimates)).collect();
        if !errors.iter().all(|error| error.is_finite()) {
            return Ok(None);
        }
        let skeleton = &self.skeleton;
        // The errors of the other actions hold the margins of their exits, which are not met again at every step.
        let closed = errors.iter().zip(&skeleton.stops).filter(|(_, stop)| **stop == 0.0);
        let step = closed.map(|(error, _)| error.max(0.0) + TINY).fold(0.0, f64::max);
        if let Some(margins) = self.simple_margins(estimates, &errors, step, tolerance) {
            return Ok(Some(margins));
        }
        let scale = estimates.iter().map(|estimate| estimate.abs()).chain(errors.iter().copied()).fold(0.0, f64::max);
        let mut spare = (tolerance / 2.0).min(step).max(NOISE * scale / 4.0).max(TINY * 1e10);
        let first_worst =
            |node| skeleton.actions(node).rev().max_by(|a, b| errors[*a].total_cmp(&errors[*b])).unwrap_or(0) as u32;
        let (mut policy, mut margins) = (skeleton.nodes().map(first_worst).collect(), vec![0.0; skeleton.len()]);
        let signs = vec![1; skeleton.len()];
        for _ in 0..3 {
            let rewards: Vec<_> = errors.iter().map(|error| error + spare).collect();
            let mut iteration = Iteration::new(skeleton, self.weights, &rewards, &signs, policy, margins);
            iteration.run(spare / 3.0, game.limits)?;
            (policy, margins) = (iteration.policy, iteration.values);
            if let Some(margins) = self.repaired(&errors, margins.clone(), spare) {
                return Ok(Some(margins));
            }
            spare *= 16.0;
        }
        Ok(self.repaired(&errors, vec![self.even_margin(&errors, 0.0); skeleton.len()], spare))
    }
}
