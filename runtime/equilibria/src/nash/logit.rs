//! The path of logit quantal responses, which leads to an equilibrium of any number of players.
//!
//! Each move's probability is proportional to `prior * exp(precision * its payoff at its information set)`. As the
//! precision grows from 0, the path tends to a sequential equilibrium (McKelvey and Palfrey; Turocy). A *point* on it
//! is the logarithm of each action's probability, and then the precision.
//!
//! Steps are measured along the path and not in precision, so the path may turn back. Each goes along the tangent,
//! which also carries it straight across a point where other branches meet this one.

use ludex_game::information::{InformationSet, Tree, TreeNode};
use ludex_game::{Limits, Player, Random, Result, Task};

use super::polishing::unit_scale;
use crate::linear::{LuFactors, Sparse};
use crate::scalar::Scalar;

const MAX_STEPS: usize = 5000;
const FIRST_LENGTH: f64 = 0.03;

/// The precisions at which points are handed out, for payoffs whose range is 1: the first, their ratio, and the last.
const FIRST_MILESTONE: f64 = 1e3;
const MILESTONE_RATIO: f64 = 10.0;
const MAX_PRECISION: f64 = 1e10;

/// A step is refused if its first correction is larger than this, or if the tangent turns by an angle with a larger
/// secant.
const MAX_CORRECTION: f64 = 0.2;
const MAX_SECANT: f64 = 1.05;
const MAX_CORRECTIONS: usize = 20;

/// The most by which a probability may differ from its logit response, in a profile that is given as one.
const MAX_RESPONSE_ERROR: f64 = 9e-10;

/// Smaller probabilities count as 0, which keeps their products clear of slow subnormal floats.
const LEAST_LOGARITHM: f64 = -100.0;

pub struct LogitPath<'a> {
    equations: LogitEquations<'a>,
    point: Vec<f64>,
    tangent: Vec<f64>,
    /// The length of the next step.
    length: f64,
    steps: usize,
    /// The precision to be reached next. There is none once the path has ended or been lost.
    milestone: Option<f64>,
    task: Box<dyn Task>,
}

struct LogitEquations<'a> {
    tree: &'a Tree,
    members: Vec<Vec<usize>>,
    /// Each outcome's payoffs, scaled to lie between 0 and 1.
    payoffs: Vec<Vec<f64>>,
    /// The branch that leads to each node.
    branches: Vec<IncomingBranch>,
    /// For each action, the logarithm of its prior weight, and the first action of its set.
    prior: Vec<f64>,
    firsts: Vec<usize>,
    limits: &'a Limits,
}

#[derive(Clone, Copy)]
enum IncomingBranch {
    Action { parent: usize, action: usize, player: Player },
    Chance { parent: usize, logarithm: f64 },
}

/// What a point makes of the tree.
struct Assessment {
    /// For each node, the probability of its incoming branch, and its own probability within its information set.
    probabilities: Vec<f64>,
    beliefs: Vec<f64>,
    /// Node by node, each player's expected payoff from there.
    node_values: Vec<f64>,
    /// What each action pays its player, given that play reaches its set.
    action_values: Vec<f64>,
}

impl<'a> LogitPath<'a> {
    /// The branch that starts from uniform play, with one scale for all players' payoffs.
    pub fn principal(tree: &'a Tree, limits: &'a Limits) -> LogitPath<'a> {
        let scale = unit_scale(tree.outcomes().iter().flatten());
        let payoffs = tree.outcomes().iter().map(|paid| paid.iter().map(|payoff| f64::of(&scale(payoff))).collect());
        LogitPath::new(tree, payoffs.collect(), vec![0.0; tree.actions().len()], limits)
    }

    /// Here each player's payoffs have their own scale, so that a player with small stakes is not left behind.
    pub fn from_random_prior(tree: &'a Tree, random: &mut Random, limits: &'a Limits) -> LogitPath<'a> {
        let scale_of = |player: Player| unit_scale(tree.outcomes().iter().map(move |paid| &paid[player]));
        let scales: Vec<_> = (0..tree.players().len()).map(scale_of).collect();
        let scaled = |paid: &Vec<_>| paid.iter().zip(&scales).map(|(payoff, scale)| f64::of(&scale(payoff))).collect();
        let prior = tree.actions().iter().map(|_| 2.0 * random.fraction()).collect();
        LogitPath::new(tree, tree.outcomes().iter().map(scaled).collect(), prior, limits)
    }

    fn new(tree: &'a Tree, payoffs: Vec<Vec<f64>>, prior: Vec<f64>, limits: &'a Limits) -> LogitPath<'a> {
        let mut point = Vec::new();
        for weights in tree.sets().iter().map(|set| &prior[set.actions.clone()]) {
            let total: f64 = weights.iter().map(|weight| weight.exp()).sum();
            point.extend(weights.iter().map(|weight| weight - total.ln()));
        }
        point.push(0.0);
        let branches = tree.nodes().map(|node| IncomingBranch::of(tree, node)).collect();
        let firsts = tree.sets().iter().flat_map(|set| set.actions.clone().map(|_| set.actions.start)).collect();
        LogitPath {
            equations: LogitEquations { tree, members: tree.members(), payoffs, branches, prior, firsts, limits },
            tangent: last_axis(point.len()),
            point,
            // A step of length 0 finds the first tangent.
            length: 0.0,
            steps: 0,
            milestone: Some(FIRST_MILESTONE),
            task: limits.begin("following a path to an equilibrium", "steps", None),
        }
    }

    /// The profile at the next of a few ever higher precisions, or at last wherever the path was lost.
    pub fn next_milestone(&mut self) -> Result<Option<Vec<f64>>> {
        let Some(milestone) = self.milestone.take() else { return Ok(None) };
        let actions = self.point.len() - 1;
        while self.advance()? {
            if self.precision() >= milestone {
                self.milestone = Some(milestone * MILESTONE_RATIO).filter(|next| *next <= MAX_PRECISION);
                break;
            }
        }
        Ok(Some(self.point[..actions].iter().copied().map(probability).collect()))
    }

    /// The profile where the path first has this precision, and the most by which a probability differs from its logit
    /// response. If the path is lost before, the error is the precision there.
    pub fn response_at(mut self, precision: f64) -> Result<Result<(Vec<f64>, f64), f64>> {
        let actions = self.point.len() - 1;
        // The step that passes the precision is taken again at half its length, until it passes it only just.
        loop {
            let before = (self.point.clone(), self.tangent.clone(), self.length);
            if !self.advance()? {
                return Ok(Err(self.precision()));
            }
            if self.precision() > precision + 1e-4 * (1.0 + precision) {
                (self.point, self.tangent, self.length) = (before.0, before.1, before.2 / 2.0);
            } else if self.precision() >= precision {
                break;
            }
        }
        self.point[actions] = precision;
        let mut best = (Vec::new(), f64::INFINITY);
        for _ in 0..MAX_CORRECTIONS {
            let assessment = self.equations.assess(&self.point);
            let error = self.equations.distance_from_response(&self.point, &assessment);
            if error < best.1 {
                best = (self.point[..actions].iter().copied().map(probability).collect(), error);
            } else if best.1 < MAX_RESPONSE_ERROR {
                break;
            }
            let Some(jacobian) = self.equations.jacobian(&self.point, &assessment, &last_axis(actions + 1))? else {
                break;
            };
            // The factors take tiny numbers for 0, so the residuals are scaled up.
            let residuals = self.equations.residuals(&self.point, &assessment).into_iter().map(|own| own * 1e6);
            let correction = jacobian.solve(residuals.collect());
            self.point[..actions].iter_mut().zip(correction).for_each(|(at, change)| *at -= change / 1e6);
        }
        Ok(if best.1 < MAX_RESPONSE_ERROR { Ok(best) } else { Err(precision) })
    }

    fn precision(&self) -> f64 {
        self.point[self.point.len() - 1]
    }

    /// Tries one step, and adjusts the length of the next. Returns false if the path has been lost.
    fn advance(&mut self) -> Result<bool> {
        if self.steps >= MAX_STEPS || (self.steps > 0 && self.length < 1e-9 * (1.0 + self.precision())) {
            return Ok(false);
        }
        self.length = match self.step()? {
            true if self.steps == 0 => FIRST_LENGTH,
            true => self.length * 1.4,
            false => self.length / 2.0,
        };
        self.steps += 1;
        self.task.advance(1);
        Ok(true)
    }

    /// Goes along the tangent, and back to the path by Newton's method. Returns false, and stays where it is, if the
    /// step was too long to trust.
    fn step(&mut self) -> Result<bool> {
        let mut point: Vec<_> =
            self.point.iter().zip(&self.tangent).map(|(from, slope)| from + self.length * slope).collect();
        let mut assessment = self.equations.assess(&point);
        let Some(jacobian) = self.equations.jacobian(&point, &assessment, &self.tangent)? else { return Ok(false) };
        let mut allowed = MAX_CORRECTION;
        for _ in 0..MAX_CORRECTIONS {
            let correction = jacobian.solve(self.equations.residuals(&point, &assessment));
            let size: f64 = correction.iter().zip(&point).map(|(change, at)| change.abs() / (1.0 + at.abs())).sum();
            if size.is_nan() || size > allowed {
                break;
            }
            point.iter_mut().zip(&correction).for_each(|(at, change)| *at -= change);
            let precision = point[point.len() - 1];
            // Rounding errors in the residuals grow with the precision.
            if size < 1e-8 + 1e-14 * precision {
                let onward = jacobian.solve(last_axis(point.len()));
                let secant = onward.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
                if self.steps > 0 && !(secant < MAX_SECANT && precision > 0.0) {
                    break;
                }
                self.point = point;
                self.tangent = onward.iter().map(|slope| slope / secant).collect();
                return Ok(true);
            }
            allowed = size / 2.0;
            self.equations.limits.check()?;
            assessment = self.equations.assess(&point);
        }
        Ok(false)
    }
}

impl LogitEquations<'_> {
    fn assess(&self, point: &[f64]) -> Assessment {
        let tree = self.tree;
        let players = tree.players().len();
        let action_probabilities: Vec<_> = point.iter().copied().map(probability).collect();
        // Reach is kept in logarithms, since beliefs off the path are ratios of numbers far too small for floats.
        let mut reach = vec![0.0; self.branches.len()];
        let mut probabilities = vec![1.0; self.branches.len()];
        for node in tree.nodes().skip(1) {
            (reach[node], probabilities[node]) = match self.branches[node] {
                IncomingBranch::Action { parent, action, .. } => {
                    (reach[parent] + point[action], action_probabilities[action])
                }
                IncomingBranch::Chance { parent, logarithm } => (reach[parent] + logarithm, probability(logarithm)),
            };
        }
        let mut node_values = vec![0.0; self.branches.len() * players];
        for node in tree.nodes().skip(1).rev() {
            let (earlier, own) = node_values[..(node + 1) * players].split_at_mut(node * players);
            if let TreeNode::End { outcome } = tree.node(node) {
                own.copy_from_slice(&self.payoffs[outcome as usize]);
            }
            let parent = &mut earlier[self.branches[node].parent() * players..];
            parent.iter_mut().zip(own).for_each(|(sum, value)| *sum += probabilities[node] * *value);
        }
        let mut beliefs = vec![0.0; self.branches.len()];
        let mut action_values = vec![0.0; point.len() - 1];
        for (set, nodes) in tree.sets().iter().zip(&self.members) {
            let likeliest = nodes.iter().map(|&node| reach[node]).fold(f64::MIN, f64::max);
            nodes.iter().for_each(|&node| beliefs[node] = probability(reach[node] - likeliest));
            let total: f64 = nodes.iter().map(|&node| beliefs[node]).sum();
            for &node in nodes {
                beliefs[node] /= total;
                for (action, child) in set.actions.clone().zip(tree.children(node)) {
                    action_values[action] += beliefs[node] * node_values[child * players + set.player];
                }
            }
        }
        Assessment { probabilities, beliefs, node_values, action_values }
    }

    /// The most by which an action's probability differs from its logit response, on the branch without a prior.
    fn distance_from_response(&self, point: &[f64], assessment: &Assessment) -> f64 {
        let at_set = |set: &InformationSet| {
            let values = &assessment.action_values[set.actions.clone()];
            let best = values.iter().copied().fold(f64::MIN, f64::max);
            let weights = values.iter().map(|value| probability(point[point.len() - 1] * (value - best)));
            let total: f64 = weights.clone().sum();
            let misses =
                weights.zip(&point[set.actions.clone()]).map(|(weight, own)| weight / total - probability(*own));
            misses.map(f64::abs).max_by(f64::total_cmp)
        };
        self.tree.sets().iter().filter_map(at_set).max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// There is an equation for each action. That of a set's first action says that the probabilities add up to 1, and
    /// each other gives its action's odds against the first. A last 0 keeps a correction square to the tangent.
    fn residuals(&self, point: &[f64], assessment: &Assessment) -> Vec<f64> {
        let precision = point[point.len() - 1];
        let mut residuals = Vec::with_capacity(point.len());
        for actions in self.tree.sets().iter().map(|set| set.actions.clone()) {
            let against_first = |numbers: &[f64], action: usize| numbers[action] - numbers[actions.start];
            residuals.push(point[actions.clone()].iter().copied().map(probability).sum::<f64>() - 1.0);
            residuals.extend(actions.clone().skip(1).map(|action| {
                let advantage = against_first(&assessment.action_values, action);
                against_first(point, action) - against_first(&self.prior, action) - precision * advantage
            }));
        }
        residuals.push(0.0);
        residuals
    }

    /// `slopes[a][b]` is how the value of action `b` changes with the logarithm of `a`'s probability. Where one action
    /// follows another in a play, the later changes what the earlier pays, and the earlier changes the later's beliefs.
    fn value_slopes(&self, assessment: &Assessment) -> Vec<Vec<f64>> {
        let Assessment { probabilities, beliefs, node_values, action_values } = assessment;
        let players = self.tree.players().len();
        let mut slopes = vec![vec![0.0; self.firsts.len()]; self.firsts.len()];
        for node in self.tree.nodes().skip(1) {
            let IncomingBranch::Action { parent, action: later, player } = self.branches[node] else { continue };
            let values = &node_values[node * players..];
            let through_belief = beliefs[parent] * (values[player] - action_values[later]);
            let mut ancestor = parent;
            let mut reach_from_ancestor = probabilities[node];
            while ancestor != 0 {
                if let IncomingBranch::Action { parent, action: earlier, player } = self.branches[ancestor] {
                    slopes[later][earlier] += beliefs[parent] * reach_from_ancestor * values[player];
                    slopes[earlier][later] += through_belief;
                }
                reach_from_ancestor *= probabilities[ancestor];
                ancestor = self.branches[ancestor].parent();
            }
        }
        slopes
    }

    /// The factored derivatives of the residuals, with the tangent as a last row. There are none if they are singular.
    fn jacobian(&self, point: &[f64], assessment: &Assessment, tangent: &[f64]) -> Result<Option<LuFactors<f64>>> {
        let precision = point[point.len() - 1];
        let column = |variable: usize, entry: &dyn Fn(usize, usize) -> f64| -> Sparse<f64> {
            let entries = self.firsts.iter().enumerate().map(|(action, &first)| entry(action, first));
            entries.chain([tangent[variable]]).enumerate().filter(|(_, entry)| !entry.vanishes()).collect()
        };
        let mut columns = Vec::new();
        for (variable, slopes) in self.value_slopes(assessment).iter().enumerate() {
            columns.push(column(variable, &|action, first| match action == first {
                true if self.firsts[variable] == first => probability(point[variable]),
                true => 0.0,
                false => {
                    f64::from(variable == action)
                        - f64::from(variable == first)
                        - precision * (slopes[action] - slopes[first])
                }
            }));
        }
        let values = &assessment.action_values;
        columns.push(column(point.len() - 1, &|action, first| values[first] - values[action]));
        LuFactors::of(&Vec::from_iter(&columns), self.limits)
    }
}

impl IncomingBranch {
    fn of(tree: &Tree, node: usize) -> IncomingBranch {
        match tree.origin(node).map(|(parent, branch)| (parent, branch, tree.node(parent))) {
            Some((parent, branch, TreeNode::Choice { set })) => {
                let set = &tree.sets()[set as usize];
                IncomingBranch::Action { parent, action: set.actions.start + branch, player: set.player }
            }
            Some((parent, branch, TreeNode::Chance { lottery })) => {
                let logarithm = f64::of(&tree.probabilities(lottery)[branch]).max(f64::MIN_POSITIVE).ln();
                IncomingBranch::Chance { parent, logarithm }
            }
            _ => IncomingBranch::Chance { parent: 0, logarithm: 0.0 },
        }
    }

    fn parent(self) -> usize {
        let (IncomingBranch::Action { parent, .. } | IncomingBranch::Chance { parent, .. }) = self;
        parent
    }
}

fn probability(logarithm: f64) -> f64 {
    if logarithm < LEAST_LOGARITHM { 0.0 } else { logarithm.exp() }
}

fn last_axis(dimension: usize) -> Vec<f64> {
    (1..=dimension).map(|place| f64::from(place == dimension)).collect()
}
