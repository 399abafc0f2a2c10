//! Strategy iteration on one block, after Hoffman and Karp: a side improves only against a best reply.

use std::cmp::Ordering;

use ludex_game::{Limits, Rational, Result};
use rustc_hash::FxHashSet;

use super::fraction::{Fraction, Sum};
use super::prefers;
use super::series::{Evaluation, GAIN, Series, TOTAL};
use crate::block::Block;
use crate::objective::{Objective, Side};
use crate::process::Process;
use crate::skeleton::Node;

/// Each exact evaluation of a block with more nodes than this is dear. So its policy is first improved to these numbers
/// of binary places, which settles the choices that were too close for floats.
const LARGE_BLOCK: usize = 200;
const PLACES: [usize; 3] = [320, 1280, 5120];
/// So many of the last of those places are not trusted.
const DOUBTFUL_PLACES: usize = 80;
/// The last term that is ever compared.
const LAST_TERM: usize = 4;

pub(super) struct Iteration<'a> {
    process: &'a Process,
    objective: &'a Objective,
    block: &'a Block,
    series: &'a mut Series,
    limits: &'a Limits,
    /// Who has a choice at each node.
    owners: Vec<Option<Side>>,
    /// Those sides, each once.
    sides: Vec<Side>,
    policy: Vec<u32>,
    /// The binary places of the series, unless it is exact.
    bits: Option<usize>,
    /// Whether an action other than the policy's came out level with it.
    has_tie: bool,
}

impl<'a> Iteration<'a> {
    pub fn new(
        process: &'a Process,
        objective: &'a Objective,
        block: &'a Block,
        series: &'a mut Series,
        limits: &'a Limits,
    ) -> Iteration<'a> {
        let owner = |(node, member): (Node, &Node)| {
            let origins = &block.origins[block.skeleton.actions(node)];
            let effect = |action: u32| (process.paid[action as usize], process.skeleton.edges(action as usize));
            let has_choice = origins.iter().any(|action| effect(*action) != effect(origins[0]));
            objective.side_at(process, *member).filter(|_| has_choice)
        };
        let owners: Vec<_> = (0..).zip(&block.members).map(owner).collect();
        let mut sides: Vec<_> = owners.iter().flatten().copied().collect();
        sides.sort_unstable();
        sides.dedup();
        Iteration {
            process,
            objective,
            block,
            series,
            limits,
            owners,
            sides,
            policy: Vec::new(),
            bits: None,
            has_tie: false,
        }
    }

    /// Gives a policy that no side can improve on, and leaves its series at the nodes that are `needed` at least. There
    /// is none if the sides are not opposed.
    pub fn run(mut self, suggestion: Option<Vec<u32>>, needed: &[bool]) -> Result<Option<Vec<u32>>> {
        let is_suggested = suggestion.is_some();
        self.policy = suggestion.unwrap_or_else(|| self.block.way_out(&self.process.floats, |_| false).policy);
        if self.sides.is_empty() {
            self.evaluate(GAIN..=TOTAL, Some(needed))?;
            return Ok(Some(self.policy));
        }
        if self.sides.iter().any(|side| side.column != self.sides[0].column) {
            debug_assert!(!is_suggested, "floats take one column, and the test needs a policy that leaves");
            self.evaluate(GAIN..=TOTAL, None)?;
            if !self.has_constant_sum() {
                return Ok(None);
            }
        }
        for bits in PLACES.into_iter().filter(|_| self.owners.len() > LARGE_BLOCK).collect::<Vec<_>>() {
            self.bits = Some(bits);
            let before = self.policy.clone();
            self.improve()?;
            // Ties that so many more places have not broken are likely to be real.
            if !self.has_tie || bits > PLACES[0] && self.policy == before {
                break;
            }
        }
        self.bits = None;
        let is_stable = self.improve()?;
        self.series.forget_later_terms(&self.block.members);
        Ok(is_stable.then_some(self.policy))
    }

    fn evaluate(&mut self, terms: std::ops::RangeInclusive<usize>, needed: Option<&[bool]>) -> Result<()> {
        let Iteration { process, block, limits, bits, .. } = *self;
        self.series.evaluate(Evaluation { process, block, policy: &self.policy, needed, bits, limits }, terms)
    }

    fn in_process(&self, node: Node, action: usize) -> (Node, usize) {
        (self.block.members[node as usize], self.block.origins[action] as usize)
    }

    /// Whether there are two sides, and no action changes the sum of what they get.
    fn has_constant_sum(&self) -> bool {
        let keeps_sum = |node: Node, action: usize, term: usize| {
            let mut sum = Sum::default();
            for side in &self.sides {
                let sign = if side.minimises { Rational::NEG_ONE } else { Rational::ONE };
                sum.add(&sign, &self.series.advantage(self.process, term, self.in_process(node, action), side.column));
            }
            sum.total().sign().is_eq()
        };
        let skeleton = &self.block.skeleton;
        let is_kept = |node| skeleton.actions(node).all(|it| keeps_sum(node, it, GAIN) && keeps_sum(node, it, TOTAL));
        self.sides.len() == 2 && skeleton.nodes().all(is_kept)
    }

    /// Returns whether it came to a policy that no side can improve on, rather than going round in a circle.
    fn improve(&mut self) -> Result<bool> {
        // With opposed sides, a policy comes back only if a term that was not compared should have decided.
        for last_term in TOTAL + 1..=LAST_TERM {
            let mut tried = FxHashSet::default();
            while tried.insert(self.policy.clone()) {
                if !self.improve_once(last_term)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Evaluates the policy, and lets the first side that can do better change it. Returns whether one did.
    fn improve_once(&mut self, last_term: usize) -> Result<bool> {
        self.evaluate(GAIN..=TOTAL, None)?;
        self.has_tie = false;
        for place in 0..self.sides.len() {
            let mut ties = vec![false; self.block.origins.len()];
            if self.switch(self.sides[place], TOTAL, &mut ties)? {
                return Ok(true);
            }
            // The later terms are dear, and matter only to a side that could put off a loss for ever.
            if self.bits.is_none() && self.may_stall(self.sides[place], &mut ties)? {
                self.evaluate(TOTAL + 1..=last_term, None)?;
                for earlier in 0..=place {
                    if self.switch(self.sides[earlier], last_term, &mut ties)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// Takes the best action wherever it is better for the side than the policy's, by the terms up to the last. Marks
    /// the `ties`, and returns whether it took any.
    fn switch(&mut self, side: Side, last_term: usize, ties: &mut [bool]) -> Result<bool> {
        let mut has_switched = false;
        let level = vec![vec![Fraction::ZERO; self.series.columns().len()]; last_term + 1];
        for node in self.block.skeleton.nodes() {
            if self.owners[node as usize] != Some(side) {
                continue;
            }
            self.limits.check()?;
            let (current, mut best) = (self.policy[node as usize] as usize, None::<Vec<_>>);
            for action in self.block.skeleton.actions(node).filter(|action| *action != current) {
                let advantages: Vec<_> = (GAIN..=last_term).map(|term| self.advantages(term, node, action)).collect();
                match prefers(self.objective, side, &advantages, best.as_ref().unwrap_or(&level)) {
                    Ordering::Greater => (self.policy[node as usize], best) = (action as u32, Some(advantages)),
                    Ordering::Equal => (ties[action], self.has_tie) = (true, true),
                    Ordering::Less => {}
                }
            }
            has_switched |= best.is_some();
        }
        Ok(has_switched)
    }

    fn advantages(&self, term: usize, node: Node, action: usize) -> Vec<Fraction> {
        let advantage = |column| {
            let advantage = self.series.advantage(self.process, term, self.in_process(node, action), column);
            let is_noise = self.bits.is_some_and(|bits| advantage.is_below(bits - DOUBTFUL_PLACES));
            if is_noise { Fraction::ZERO } else { advantage }
        };
        self.series.columns().map(advantage).collect()
    }

    /// Whether the side's `ties` let it keep play going for ever through a node whose total it dislikes.
    fn may_stall(&self, side: Side, ties: &mut [bool]) -> Result<bool> {
        let skeleton = &self.block.skeleton;
        let dislikes = |node: &Node| {
            let total = |column| self.series.get(TOTAL, self.block.members[*node as usize], column).sign();
            self.objective.compare(side, total).is_lt()
        };
        if !ties.contains(&true) || !skeleton.nodes().any(|node| dislikes(&node)) {
            return Ok(false);
        }
        self.policy.iter().for_each(|action| ties[*action as usize] = true);
        ties.iter_mut().enumerate().for_each(|(action, is_tie)| *is_tie &= skeleton.is_closed(action));
        skeleton.end_components(ties, self.limits)?;
        Ok(skeleton.nodes().filter(dislikes).any(|node| ties[skeleton.actions(node)].contains(&true)))
    }
}
