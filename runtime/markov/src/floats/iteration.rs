//! Strategy iteration in floating point on one block, with a sweep of value iteration as its step of improvement.

use ludex_game::{Limits, Result};

use super::evaluation::{Evaluator, Precision};
use crate::skeleton::{Node, Skeleton};

const MOST_ROUNDS: usize = 500;
/// Both sides change their actions at once until the residual has not fallen for so many rounds. From then on the
/// maximiser waits for the minimiser's best reply, which is slower but cannot go round in a circle.
const PATIENCE: usize = 12;
/// With more nodes than this, it pays to show progress, and to sweep several times in a round.
pub(super) const MANY_NODES: usize = 10_000;
/// What earning for ever is taken to be worth, over the largest reward of a closed action.
const VAST: f64 = 1e12;
/// The rounding error of an action's advantage, as a share of the node's value.
pub(super) const NOISE: f64 = 4.0 * f64::EPSILON;

pub(super) struct Iteration<'a> {
    pub skeleton: &'a Skeleton,
    pub weights: &'a [f64],
    /// For each action, with what its exits are worth.
    pub rewards: &'a [f64],
    pub signs: &'a [i8],
    pub policy: Vec<u32>,
    pub values: Vec<f64>,
    /// For each node, whether the policy goes round through it for ever. It is empty if no policy can.
    is_recurrent: Vec<bool>,
    /// Whether it is known that some policy can.
    may_recur: bool,
    pub evaluator: Evaluator,
}

/// What a sweep found.
#[derive(Default)]
struct Sweep {
    switches: usize,
    /// The most by which an equation was off, beyond rounding.
    residual: f64,
}

impl<'a> Iteration<'a> {
    pub fn new(
        skeleton: &'a Skeleton,
        weights: &'a [f64],
        rewards: &'a [f64],
        signs: &'a [i8],
        policy: Vec<u32>,
        values: Vec<f64>,
    ) -> Iteration<'a> {
        let is_recurrent = if skeleton.stops.contains(&0.0) { vec![false; skeleton.len()] } else { Vec::new() };
        let evaluator = Evaluator::new(skeleton, rewards);
        Iteration { skeleton, weights, rewards, signs, policy, values, is_recurrent, may_recur: false, evaluator }
    }

    pub fn run(&mut self, tolerance: f64, limits: &Limits) -> Result<()> {
        let has_choice = |sign| {
            self.skeleton.nodes().any(|at| self.signs[at as usize] == sign && self.skeleton.actions(at).len() > 1)
        };
        let choosers = usize::from(has_choice(1)) + usize::from(has_choice(-1));
        let task = (self.skeleton.len() > MANY_NODES).then(|| limits.begin("improving strategies", "rounds", None));
        let (mut least, mut least_at, mut takes_turns) = (f64::INFINITY, 0, false);
        let (mut last, mut before) = (Sweep { switches: choosers, residual: f64::INFINITY }, None);
        for round in 0..MOST_ROUNDS {
            if round == 0 || before.is_some() {
                self.find_recurrence(before.take().as_deref(), tolerance, limits)?;
            }
            self.evaluate(if last.switches > 0 { Precision::Rough } else { Precision::Fine }, tolerance, limits)?;
            let policy = self.policy.clone();
            let mut sweep = self.sweep(round, tolerance, !takes_turns);
            // A sweep costs far less than an evaluation, and carries the news of a switch a little farther.
            if sweep.switches > 0 && self.skeleton.len() > MANY_NODES {
                sweep.switches +=
                    (1..3).map(|later| self.sweep(round + later, tolerance, !takes_turns).switches).sum::<usize>();
            }
            let is_settled = |sweep: &Sweep| {
                sweep.switches == 0
                    && (sweep.residual <= tolerance || last.switches == 0 && sweep.residual > last.residual / 2.0)
            };
            if is_settled(&sweep) {
                let is_improved = self.stall(-1, tolerance)
                    || takes_turns && self.sweep(round, tolerance, true).switches > 0
                    || self.stall(1, tolerance);
                if !is_improved {
                    break;
                }
                sweep.switches = 1;
                least_at = round;
            }
            if sweep.residual < 0.9 * least {
                (least, least_at) = (sweep.residual, round);
            }
            takes_turns |= choosers == 2 && round - least_at >= PATIENCE;
            // Switches among actions that floats cannot tell apart may go on for ever.
            if !takes_turns && round - least_at >= 8 * PATIENCE {
                before = Some(policy);
                break;
            }
            self.evaluator.switches += sweep.switches;
            (before, last) = ((sweep.switches > 0).then_some(policy), sweep);
            task.iter().for_each(|task| task.advance(1));
        }
        if before.is_some() {
            self.find_recurrence(before.as_deref(), tolerance, limits)?;
            self.evaluate(Precision::Fine, tolerance, limits)?;
        }
        Ok(())
    }

    /// By how much a node's value would rise if the action were taken there once.
    #[inline(always)]
    pub fn advantage(&self, node: Node, action: usize) -> f64 {
        let own = self.values[node as usize];
        let mut sum = self.rewards[action] - self.skeleton.stops[action] * own;
        for edge in self.skeleton.edges(action) {
            sum += self.weights[edge.weight as usize] * (self.values[edge.target as usize] - own);
        }
        sum
    }

    #[inline]
    pub fn recurs(&self, node: Node) -> bool {
        self.is_recurrent.get(node as usize) == Some(&true)
    }

    #[inline]
    pub fn noise(&self, node: Node) -> f64 {
        NOISE * self.values[node as usize].abs()
    }

    /// The policy's action unless another is clearly better, and its advantage.
    #[inline]
    pub fn best_action(&self, node: Node, tolerance: f64, maximiser_moves: bool) -> (usize, f64) {
        let (sign, current) = (f64::from(self.signs[node as usize]), self.policy[node as usize] as usize);
        let (mut best, mut advantage) = (current, if self.recurs(node) { 0.0 } else { self.advantage(node, current) });
        let mut to_beat = sign * advantage + tolerance / 2.0 + 2.0 * self.noise(node);
        for action in self.skeleton.actions(node).filter(|it| *it != current && (maximiser_moves || sign < 0.0)) {
            let own = self.advantage(node, action);
            if sign * own > to_beat {
                (best, advantage, to_beat) = (action, own, sign * own);
            }
        }
        (best, advantage)
    }

    /// Takes the best action at each node in turn, and updates its value at once. Every other sweep goes backwards.
    fn sweep(&mut self, round: usize, tolerance: f64, maximiser_moves: bool) -> Sweep {
        let mut sweep = Sweep::default();
        let size = self.skeleton.len() as Node;
        for step in 0..size {
            let node = if round.is_multiple_of(2) { size - 1 - step } else { step };
            let (best, advantage) = self.best_action(node, tolerance, maximiser_moves);
            // Nothing is gained by choosing among ways to earn for ever.
            if self.recurs(node) && advantage.abs() * VAST.sqrt() < self.values[node as usize].abs() {
                continue;
            }
            sweep.switches += usize::from(best != self.policy[node as usize] as usize);
            sweep.residual = sweep.residual.max(advantage.abs() - self.noise(node));
            self.policy[node as usize] = best as u32;
            self.values[node as usize] += advantage;
        }
        sweep
    }

    /// Whether the policy can stop from each node, or step to one where `sign` times the value is higher. Then it has no
    /// recurrent class, which would have a highest node.
    fn climbs(&self, sign: f64) -> bool {
        self.policy.iter().zip(&self.values).all(|(action, own)| {
            let is_higher = |target: Node| sign * self.values[target as usize] > sign * own;
            !self.skeleton.is_closed(*action as usize) || self.skeleton.targets(*action as usize).any(is_higher)
        })
    }

    /// Finds the classes that the policy never leaves, and gives them their values. A switch since `before` that has
    /// closed one is taken back, unless its side is better off there.
    pub fn find_recurrence(&mut self, before: Option<&[u32]>, tolerance: f64, limits: &Limits) -> Result<()> {
        let skeleton = self.skeleton;
        let mut is_stable = self.is_recurrent.is_empty();
        while !std::mem::replace(&mut is_stable, true) {
            self.is_recurrent.fill(false);
            if self.climbs(1.0) || self.climbs(-1.0) {
                break;
            }
            if !std::mem::replace(&mut self.may_recur, true) && !skeleton.has_end_component() {
                self.is_recurrent.clear();
                break;
            }
            let components = skeleton.components(limits, |node| [self.policy[node as usize] as usize])?;
            let mut is_member = vec![false; skeleton.len()];
            for members in components.iter() {
                let actions = || members.iter().map(|member| self.policy[*member as usize] as usize);
                members.iter().for_each(|member| is_member[*member as usize] = true);
                let stays =
                    |action| skeleton.is_closed(action) && skeleton.targets(action).all(|to| is_member[to as usize]);
                let is_closed = actions().all(stays);
                members.iter().for_each(|member| is_member[*member as usize] = false);
                if !is_closed {
                    continue;
                }
                let rewards = actions().map(|action| self.rewards[action]);
                let (least, most) =
                    rewards.fold((0.0_f64, 0.0_f64), |(least, most), own| (least.min(own), most.max(own)));
                let is_mixed = least < 0.0 && most > 0.0;
                let worth = if is_mixed { 0.0 } else { VAST * (least + most) };
                let mut is_kept = true;
                for &member in members {
                    let at = member as usize;
                    let gains = f64::from(self.signs[at]) * (worth - self.values[at]) > tolerance + self.noise(member);
                    if let Some(before) = before.filter(|before| before[at] != self.policy[at] && (is_mixed || !gains))
                    {
                        (self.policy[at], is_kept, is_stable) = (before[at], false, false);
                    }
                }
                for member in members.iter().filter(|_| is_kept) {
                    self.is_recurrent[*member as usize] = true;
                    self.values[*member as usize] = worth;
                }
            }
        }
        Ok(())
    }

    /// Makes a side stay for ever, earning nothing, wherever it can and would rather. No single switch shows that to be
    /// better. The maximiser must allow for every reply that keeps the value. Returns whether anything changed.
    fn stall(&mut self, sign: i8, tolerance: f64) -> bool {
        if self.is_recurrent.is_empty() {
            return false;
        }
        let skeleton = self.skeleton;
        let mut usable = vec![false; skeleton.stops.len()];
        let is_own = |node: Node| self.signs[node as usize] == sign;
        for node in skeleton.nodes() {
            let slack = 16.0 * (tolerance + self.noise(node));
            if f64::from(sign) * self.values[node as usize] < -slack && !self.recurs(node) {
                let is_open = |action: &usize| match is_own(node) || sign > 0 {
                    // Values that should be equal differ by the errors of all the steps between them.
                    true => self.advantage(node, *action).abs() <= slack * skeleton.len() as f64,
                    false => *action == self.policy[node as usize] as usize,
                };
                let is_idle = |action: &usize| skeleton.is_closed(*action) && self.rewards[*action] == 0.0;
                if is_own(node) || skeleton.actions(node).filter(is_open).all(|action| is_idle(&action)) {
                    skeleton.actions(node).filter(is_open).filter(is_idle).for_each(|action| usable[action] = true);
                }
            }
        }
        if !skeleton.keep_trap(&mut usable, |node| !is_own(node)) {
            return false;
        }
        let mut has_changed = false;
        for node in skeleton.nodes().filter(|node| is_own(*node)) {
            let chosen = &mut self.policy[node as usize];
            if let Some(action) = skeleton.actions(node).find(|action| usable[*action] && !usable[*chosen as usize]) {
                (*chosen, has_changed) = (action as u32, true);
            }
        }
        has_changed
    }
}
