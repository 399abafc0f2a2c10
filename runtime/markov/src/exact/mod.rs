//! Best play in fractions, component by component from the ends backwards.

mod equations;
mod fraction;
mod iteration;
mod series;

use std::cmp::Ordering;

pub(crate) use equations::{TOO_LONG, is_too_long};
use fraction::Fraction;
use iteration::Iteration;
use ludex_game::{Limits, Rational, Result};
use rustc_hash::FxHashMap;
use series::{GAIN, Series, TOTAL};

use crate::block::Block;
use crate::objective::{Objective, Side};
use crate::process::{Mixtures, Process};
use crate::skeleton::{NONE, Node};
use crate::solution::{NotOpposed, Request};

/// Exact values, and the actions that attain them.
pub(crate) struct Exact {
    series: Series,
    /// The actions that were not known to be worse than others from the start.
    usable: Vec<bool>,
    /// The action at each node. It means nothing at a node that has mixtures.
    pub policy: Vec<u32>,
    /// What is played where both sides choose at once. The side that maximises picks the row.
    pub mixtures: FxHashMap<Node, Mixtures>,
    /// Where a total is known: at every node, or at least at the roots.
    is_known: Vec<bool>,
    /// Whether the policy is best at every node.
    pub is_whole: bool,
}

impl Exact {
    /// Solves the part of the process that `usable` actions lead to. `suggestion` is a policy to start from. No
    /// contested node may lie on a cycle.
    pub fn solve(
        process: &Process,
        request: Request,
        usable: Vec<bool>,
        suggestion: Option<&[u32]>,
        limits: &Limits,
    ) -> Result<Result<Exact, NotOpposed>> {
        let skeleton = &process.skeleton;
        let actions = |node: Node| skeleton.actions(node).filter(|action| usable[*action]);
        let reached =
            if request.everywhere { vec![true; skeleton.len()] } else { skeleton.reached(request.roots, actions) };
        let components = skeleton.components(limits, |node| {
            actions(node).filter({
                let is_reached = reached[node as usize];
                move |_| is_reached
            })
        })?;
        let components = || components.iter().filter(|members| reached[members[0] as usize]);
        // A total is needed only at the roots, and where play enters a component.
        let mut needed = vec![request.everywhere; skeleton.len()];
        request.roots.iter().for_each(|root| needed[*root as usize] = true);
        let mut places = vec![NONE; skeleton.len()];
        for members in components() {
            members.iter().for_each(|member| places[*member as usize] = 0);
            let targets =
                members.iter().flat_map(|member| actions(*member)).flat_map(|action| skeleton.targets(action));
            targets.filter(|to| places[*to as usize] == NONE).for_each(|exit| needed[exit as usize] = true);
            members.iter().for_each(|member| places[*member as usize] = NONE);
        }
        let first_actions = || skeleton.nodes().map(|node| skeleton.actions(node).start as u32).collect();
        let mut exact = Exact {
            series: Series::new(process, &request.objective.columns),
            usable: Vec::new(),
            policy: suggestion.map_or_else(first_actions, <[u32]>::to_vec),
            mixtures: FxHashMap::default(),
            is_known: Vec::new(),
            is_whole: !reached.contains(&false),
        };
        let task = (skeleton.len() > 1000).then(|| limits.begin("solving exactly", "positions", None));
        for members in components() {
            limits.check()?;
            let node = members[0];
            if skeleton.is_cycle(members, actions(node)) {
                let block = Block::new(process, members, &mut places, actions, |_, _| ())?;
                let suggestion = suggestion.map(|policy| policy_in(&block, policy));
                let iteration = Iteration::new(process, request.objective, &block, &mut exact.series, limits);
                let Some(policy) = iteration.run(suggestion, &needed)? else { return Ok(Err(NotOpposed(node))) };
                let choices = block.members.iter().zip(policy);
                choices.for_each(|(member, action)| exact.policy[*member as usize] = block.origins[action as usize]);
            } else if request.objective.is_contested(process, node) {
                if !exact.mix(process, request, node)? {
                    return Ok(Err(NotOpposed(node)));
                }
            } else {
                exact.choose(process, request.objective, node, actions(node));
            }
            task.iter().for_each(|task| task.advance(members.len() as u64));
        }
        Ok(Ok(Exact { usable, is_known: needed, ..exact }))
    }

    /// Takes the first of the best actions at a node that play cannot return to.
    fn choose(&mut self, process: &Process, objective: &Objective, node: Node, actions: impl Iterator<Item = usize>) {
        let series = &self.series;
        let actions: Vec<_> = actions.collect();
        let mut best = actions[0];
        if let Some(side) = objective.side_at(process, node).filter(|_| actions.len() > 1) {
            let worth = |action: usize| {
                let term = |term| {
                    series.columns().map(move |column| series.onward(process, term, action, column, |_| true).total())
                };
                (action, [GAIN, TOTAL].map(|own| Vec::from_iter(term(own))))
            };
            let worths = actions.into_iter().map(worth);
            let better = |best: (usize, [Vec<Fraction>; 2]), next: (usize, [Vec<Fraction>; 2])| {
                if prefers(objective, side, &next.1, &best.1).is_gt() { next } else { best }
            };
            best = worths.reduce(better).map_or(best, |(action, _)| action);
        }
        self.policy[node as usize] = best as u32;
        [GAIN, TOTAL].into_iter().for_each(|term| self.series.follow(process, term, (node, best)));
    }

    /// Finds a saddle point at a contested node. Returns whether the two sides are opposed, so that there is one.
    fn mix(&mut self, process: &Process, request: Request, node: Node) -> Result<bool> {
        let objective = request.objective;
        let Some(saddle) = request.saddle.filter(|_| objective.is_opposed()) else { return Ok(false) };
        let matrix = process.matrix(node, objective.players_of(Side::MAXIMISER));
        let cells = |term| {
            let cell = |action: &usize| self.series.onward(process, term, *action, 0, |_| true).total().reduced();
            Vec::from_iter(matrix.actions.iter().map(cell))
        };
        let gains = if self.series.is_zero(GAIN) { Vec::new() } else { cells(GAIN) };
        let (gain, mut cells) = match gains.iter().any(|gain| !gain.is_zero()) {
            true => (saddle(&gains, matrix.width)?.0, cells(TOTAL)),
            false => (Rational::ZERO, cells(TOTAL)),
        };
        // A gain outweighs any total. If the mixtures below leave one in play, the node counts as having no value.
        let vast =
            cells.iter().fold(Rational::ONE, |most, cell| most.max(cell.clone()).max(-cell)) * Rational::from(u64::MAX);
        cells.iter_mut().zip(&gains).for_each(|(cell, gain)| *cell += gain * &vast);
        let (total, mixtures) = saddle(&cells, matrix.width)?;
        self.series.set(TOTAL, node, 0, (total - &gain * vast).into());
        self.series.set(GAIN, node, 0, gain.into());
        self.mixtures.insert(node, mixtures);
        Ok(true)
    }

    /// The total of each of the objective's columns, if it was wanted at this node.
    pub fn totals(&self, node: Node) -> Option<Vec<Rational>> {
        let total = |column| self.series.get(TOTAL, node, column).reduced();
        self.is_known[node as usize].then(|| self.series.columns().map(total).collect())
    }

    /// Whether an action keeps a side's value, at a node whose totals are known.
    pub fn keeps_value(&self, process: &Process, side: Side, (node, action): (Node, usize)) -> bool {
        let is_level = |term| self.series.advantage(process, term, (node, action), side.column).sign().is_eq();
        self.usable[action] && is_level(GAIN) && is_level(TOTAL)
    }
}

/// Compares two series, each of which is a list of terms with a fraction for each column.
fn prefers(objective: &Objective, side: Side, left: &[Vec<Fraction>], right: &[Vec<Fraction>]) -> Ordering {
    let in_term = |(left, right): (&Vec<Fraction>, &Vec<Fraction>)| {
        objective.compare(side, |column| left[column].compare(&right[column]))
    };
    left.iter().zip(right).map(in_term).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}

/// A process's policy as a block's. Where the block lacks the action, it has the node's first.
fn policy_in(block: &Block, policy: &[u32]) -> Vec<u32> {
    let own = |(node, member): (Node, &Node)| {
        let mut actions = block.skeleton.actions(node);
        let first = actions.start;
        actions.find(|action| block.origins[*action] == policy[*member as usize]).unwrap_or(first) as u32
    };
    (0..).zip(&block.members).map(own).collect()
}
