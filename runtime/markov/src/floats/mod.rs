//! Good strategies in floating point, and proved bounds on the values, for one total that two sides pull apart.
//!
//! Nothing rests on the iteration having converged. It only proposes numbers, and `bounds` checks what they prove.

mod bounds;
mod evaluation;
mod iteration;
mod wave;

use iteration::Iteration;
use ludex_game::graph::Components;
use ludex_game::{Limits, Result};

use crate::block::{Block, WayOut};
use crate::objective::Objective;
use crate::process::Process;
use crate::skeleton::{NONE, Node, Skeleton};

/// Numbers of other sizes could overflow or vanish in the arithmetic, which the bounds do not allow for.
const SIZES: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

/// A process as floats see it.
pub(crate) struct FloatGame<'a> {
    process: &'a Process,
    /// The column of each of the process's rewards.
    rewards: Vec<f64>,
    /// For each node, 1 if the total is maximised there and -1 if it is minimised.
    signs: Vec<i8>,
    components: Components,
    limits: &'a Limits,
}

/// A policy, and what it seems to be worth from each node.
pub(crate) struct Estimate {
    pub policy: Vec<u32>,
    pub values: Vec<f64>,
    /// The maximiser's part of the policy makes sure of at least this,
    pub lower: Vec<f64>,
    /// and the minimiser's of at most this. Either may be infinite.
    pub upper: Vec<f64>,
}

impl Estimate {
    pub fn width(&self, node: Node) -> f64 {
        self.upper[node as usize] - self.lower[node as usize]
    }
}

impl<'a> FloatGame<'a> {
    /// There is none unless all who choose care for one column, and its numbers suit floats. No node may be contested.
    pub fn new(process: &'a Process, objective: &Objective, limits: &'a Limits) -> Result<Option<FloatGame<'a>>> {
        let sides = || process.nodes().map(|node| objective.side_at(process, node));
        let column = sides().flatten().next().map_or(0, |side| side.column);
        let exact = process.rewards.iter().map(|reward| &reward.expected[objective.columns[column]]);
        let rewards: Vec<_> = exact.clone().map(|reward| reward.to_f64().value()).collect();
        let fits = |number: &f64| SIZES.contains(&number.abs());
        if sides().flatten().any(|side| side.column != column)
            || !exact.zip(&rewards).all(|(exact, float)| exact.is_zero() || fits(float))
            || !process.floats.iter().all(fits)
            || !process.skeleton.stops.iter().all(|stop| *stop == 0.0 || fits(stop))
        {
            return Ok(None);
        }
        limits.allow(process.skeleton.edges.len() * 16 + process.paid.len() * 32)?;
        let signs = sides().map(|side| if side.is_some_and(|side| side.minimises) { -1 } else { 1 }).collect();
        let components = process.skeleton.components(limits, |node| process.skeleton.actions(node))?;
        Ok(Some(FloatGame { process, rewards, signs, components, limits }))
    }

    /// The least chance with which a step ends play or is discounted. On average, play lasts at most its reciprocal.
    pub fn least_stop(&self) -> f64 {
        self.process.skeleton.stops.iter().copied().fold(1.0, f64::min)
    }

    #[inline]
    fn reward(&self, action: usize) -> f64 {
        self.rewards[self.process.paid[action] as usize]
    }

    /// What an action is worth, given a value for each node.
    #[inline]
    fn worth(&self, action: usize, values: &[f64]) -> f64 {
        let edges = self.process.skeleton.edges(action).iter();
        self.reward(action)
            + edges.map(|it| self.process.floats[it.weight as usize] * values[it.target as usize]).sum::<f64>()
    }

    /// Iterates until no action is off by more than `tolerance`, or floats can do no better. It goes on from an
    /// `earlier` estimate, if there is one.
    pub fn estimate(&self, tolerance: f64, earlier: Option<Estimate>) -> Result<Estimate> {
        let (process, skeleton) = (self.process, &self.process.skeleton);
        let is_resumed = earlier.is_some();
        // Values that are tiny beside the rewards are not worth pursuing.
        let finest = self.rewards.iter().fold(0.0, |most: f64, reward| most.max(reward.abs() * f64::EPSILON / 16.0));
        let tolerance = tolerance.max(finest);
        let (mut policy, mut values) =
            earlier.map_or_else(|| (vec![0; skeleton.len()], vec![0.0; skeleton.len()]), |it| (it.policy, it.values));
        let mut places = vec![NONE; skeleton.len()];
        for members in self.components.iter() {
            self.limits.check()?;
            let node = members[0];
            if !skeleton.is_cycle(members, skeleton.actions(node)) {
                let sign = f64::from(self.signs[node as usize]);
                let worths = skeleton.actions(node).map(|action| (action as u32, self.worth(action, &values)));
                let best = worths.reduce(|best, next| if sign * next.1 > sign * best.1 { next } else { best });
                (policy[node as usize], values[node as usize]) = best.expect("every node has an action");
                continue;
            }
            let mut exits = Vec::new();
            let block = Block::new(
                process,
                members,
                &mut places,
                |node| skeleton.actions(node),
                |action, edge| {
                    exits.push((action, process.floats[edge.weight as usize] * values[edge.target as usize]));
                },
            )?;
            let mut rewards: Vec<_> = block.origins.iter().map(|action| self.reward(*action as usize)).collect();
            exits.into_iter().for_each(|(action, worth)| rewards[action] += worth);
            let signs: Vec<_> = block.members.iter().map(|member| self.signs[*member as usize]).collect();
            let WayOut { policy: own_policy, depth } = if is_resumed {
                let own = |(node, member): (Node, &Node)| {
                    policy[*member as usize] - skeleton.actions(*member).start as u32
                        + block.skeleton.actions(node).start as u32
                };
                WayOut { policy: (0..).zip(&block.members).map(own).collect(), depth: 0 }
            } else {
                // Whoever gains by going on is expected to try to.
                let drift: f64 =
                    rewards.iter().zip(&block.skeleton.stops).filter(|it| *it.1 == 0.0).map(|it| it.0).sum();
                block.way_out(&process.floats, |node| drift * f64::from(signs[node as usize]) > 0.0)
            };
            // Along a line, play is long enough to need every digit, and elimination gives them at no extra cost.
            let tolerance = if block.skeleton.is_banded() { finest } else { tolerance };
            if tolerance > finest {
                charge_for_lingering(&block.skeleton, &signs, &mut rewards, tolerance);
            }
            let start = block.members.iter().map(|member| values[*member as usize]).collect();
            let mut iteration = Iteration::new(&block.skeleton, &process.floats, &rewards, &signs, own_policy, start);
            if depth >= wave::LEAST_DEPTH {
                iteration.start_by_wave(&block.leaves, tolerance, self.limits)?;
            }
            iteration.run(tolerance, self.limits)?;
            for (place, member) in block.members.iter().enumerate() {
                policy[*member as usize] = block.origins[iteration.policy[place] as usize];
                values[*member as usize] = iteration.values[place];
            }
        }
        let upper = self.bound(1, &policy, &values, tolerance)?;
        let lower = self.bound(-1, &policy, &values, tolerance)?.into_iter().map(|bound| -bound).collect();
        Ok(Estimate { policy, values, lower, upper })
    }

    /// Marks the actions that the bounds do not prove worse than the best.
    pub fn candidates(&self, estimate: &Estimate) -> Vec<bool> {
        let skeleton = &self.process.skeleton;
        let mut candidates = vec![true; skeleton.stops.len()];
        for node in skeleton.nodes().filter(|node| skeleton.actions(*node).len() > 1) {
            let sign = f64::from(self.signs[node as usize]);
            let (hoped, assured) =
                if sign > 0.0 { (&estimate.upper, &estimate.lower) } else { (&estimate.lower, &estimate.upper) };
            for action in skeleton.actions(node) {
                let at_most = self.worth_at_most(sign, action, |target| sign * hoped[target as usize]);
                candidates[action] = at_most >= sign * assured[node as usize] || at_most.is_nan();
            }
        }
        candidates
    }
}

/// Where one side alone chooses and has nothing to lose, makes each step that pays nothing cost it a trifle. It would
/// otherwise wander for ages to dodge the least risk, and the errors of all those steps would add up in its bound.
fn charge_for_lingering(skeleton: &Skeleton, signs: &[i8], rewards: &mut [f64], cost: f64) {
    let mut choosers = skeleton.nodes().filter(|node| skeleton.actions(*node).len() > 1).map(|at| signs[at as usize]);
    let Some(sign) = choosers.next().filter(|first| choosers.all(|sign| sign == *first)).map(f64::from) else { return };
    if rewards.iter().all(|reward| sign * reward >= 0.0) {
        let idle = rewards.iter_mut().zip(&skeleton.stops).filter(|(reward, stop)| **reward == 0.0 && **stop == 0.0);
        idle.for_each(|(reward, _)| *reward = -sign * cost);
    }
}
