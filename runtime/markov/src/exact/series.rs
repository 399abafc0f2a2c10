//! What a policy is worth from each node, as a series in a vanishing rate of interest.
//!
//! A total that has no limit cannot be compared with another, and going round a cycle that earns nothing ties with
//! leaving it. A tiny discount would mend both, and the terms of the series say what it would decide. They are compared
//! in order (Miller and Veinott):
//!
//! | Term | Is |
//! |---|---|
//! | [`GAIN`] | What is earned per action in the long run |
//! | [`TOTAL`] | The expected total, less the gain of each action |
//! | Each later one | Minus the total of the one before. Whoever expects to lose so prefers to lose late, or never |

use ludex_game::{Limits, Rational, Result};

use super::equations::Equations;
use super::fraction::{Fraction, Sum};
use crate::block::Block;
use crate::linear::System;
use crate::process::Process;
use crate::skeleton::{NONE, Node};

pub(crate) const GAIN: usize = 0;
pub(crate) const TOTAL: usize = 1;

pub(crate) struct Series {
    /// The columns of rewards that are totalled.
    columns: Vec<usize>,
    nodes: usize,
    /// Each term, node by node and then column by column. One that is 0 everywhere may be empty.
    terms: Vec<Vec<Fraction>>,
}

/// The members of a block that lead to each other under a policy.
struct Chain<'a> {
    nodes: Vec<Node>,
    /// The process's action at each.
    actions: Vec<usize>,
    /// Whether play stays here for ever. Then the equations treat a step to the first node as a stop.
    is_recurrent: bool,
    equations: Equations<'a>,
}

/// A block under a policy, which has one of the block's actions for each of its nodes.
#[derive(Clone, Copy)]
pub(crate) struct Evaluation<'a> {
    pub process: &'a Process,
    pub block: &'a Block,
    pub policy: &'a [u32],
    /// The process's nodes whose terms are wanted, if not all are.
    pub needed: Option<&'a [bool]>,
    /// The binary places that are wanted, if the terms need not be exact.
    pub bits: Option<usize>,
    pub limits: &'a Limits,
}

impl Series {
    pub fn new(process: &Process, columns: &[usize]) -> Series {
        Series { columns: columns.to_vec(), nodes: process.skeleton.len(), terms: Vec::new() }
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.columns.len()
    }

    pub fn is_zero(&self, term: usize) -> bool {
        self.terms.get(term).is_none_or(Vec::is_empty)
    }

    pub fn get(&self, term: usize, node: Node, column: usize) -> &Fraction {
        static ZERO: Fraction = Fraction::ZERO;
        self.terms.get(term).and_then(|all| all.get(node as usize * self.columns.len() + column)).unwrap_or(&ZERO)
    }

    pub fn set(&mut self, term: usize, node: Node, column: usize, value: Fraction) {
        if self.is_zero(term) {
            if value.sign().is_eq() {
                return;
            }
            self.terms.resize_with(self.terms.len().max(term + 1), Vec::new);
            self.terms[term] = vec![Fraction::ZERO; self.nodes * self.columns.len()];
        }
        self.terms[term][node as usize * self.columns.len() + column] = value;
    }

    /// Sets the terms after the total to 0, as they are at every node outside the block in hand.
    pub fn forget_later_terms(&mut self, members: &[Node]) {
        for term in TOTAL + 1..self.terms.len() {
            for (member, column) in
                members.iter().flat_map(|at| (0..self.columns.len()).map(move |it| (*at, it))).collect::<Vec<_>>()
            {
                self.set(term, member, column, Fraction::ZERO);
            }
        }
    }

    /// What an action pays towards a term, and that term at each target that is `known`.
    pub fn onward(
        &self,
        process: &Process,
        term: usize,
        action: usize,
        column: usize,
        known: impl Fn(usize) -> bool,
    ) -> Sum {
        let mut sum = Sum::default();
        if term == TOTAL {
            sum.short.clone_from(&process.reward(action).expected[self.columns[column]]);
        }
        if !self.is_zero(term) {
            let outcomes = process.outcomes(action).enumerate().filter(|(edge, _)| known(*edge));
            outcomes.for_each(|(_, (target, weight))| sum.add(weight, self.get(term, target, column)));
        }
        sum
    }

    /// Subtracts the term before this one at a node.
    fn less_earlier(&self, mut sum: Sum, term: usize, node: Node, column: usize) -> Sum {
        if term > GAIN {
            sum.add(&Rational::NEG_ONE, self.get(term - 1, node, column));
        }
        sum
    }

    /// By how much a term at a node would rise if the action were taken there once.
    pub fn advantage(&self, process: &Process, term: usize, (node, action): (Node, usize), column: usize) -> Fraction {
        let mut sum = self.less_earlier(self.onward(process, term, action, column, |_| true), term, node, column);
        sum.add(&Rational::NEG_ONE, self.get(term, node, column));
        sum.total()
    }

    /// Works out a term at a node that takes an action which cannot lead back to it.
    pub fn follow(&mut self, process: &Process, term: usize, (node, action): (Node, usize)) {
        for column in self.columns() {
            let sum = self.less_earlier(self.onward(process, term, action, column, |_| true), term, node, column);
            self.set(term, node, column, sum.total());
        }
    }

    /// Works out some terms throughout a block. The earlier terms there, and all at its exits, must be known.
    pub fn evaluate(&mut self, evaluation: Evaluation, terms: std::ops::RangeInclusive<usize>) -> Result<()> {
        let Evaluation { process, block, policy, limits, .. } = evaluation;
        let chosen = |node: Node| [policy[node as usize] as usize];
        let mut places = vec![NONE; block.members.len()];
        for members in block.skeleton.components(limits, chosen)?.iter() {
            limits.check()?;
            if block.skeleton.is_cycle(members, chosen(members[0])) {
                let mut chain = Chain::new(evaluation, members, &mut places);
                for (term, column) in
                    terms.clone().flat_map(|term| self.columns().map(move |column| (term, column))).collect::<Vec<_>>()
                {
                    self.solve_chain(evaluation, &mut chain, term, column)?;
                }
            } else {
                let at = (block.members[members[0] as usize], block.origins[chosen(members[0])[0]] as usize);
                terms.clone().for_each(|term| self.follow(process, term, at));
            }
        }
        Ok(())
    }

    fn solve_chain(&mut self, evaluation: Evaluation, chain: &mut Chain, term: usize, column: usize) -> Result<()> {
        let process = evaluation.process;
        let right = |term: usize, with_earlier: bool| {
            let row = |(node, action): (&Node, &usize)| {
                let edges = process.skeleton.edges(*action);
                let is_exit = |edge: usize| chain.nodes.binary_search(&edges[edge].target).is_err();
                let sum = self.onward(process, term, *action, column, is_exit);
                if with_earlier { self.less_earlier(sum, term, *node, column) } else { sum }
            };
            Vec::from_iter(chain.nodes.iter().zip(&chain.actions).map(row))
        };
        let values = if !chain.is_recurrent {
            let needed = |row: usize| evaluation.needed.is_none_or(|needed| needed[chain.nodes[row] as usize]);
            let right = right(term, true);
            chain.equations.solve(right, needed, evaluation.bits)?
        } else if term == GAIN {
            let rewards = right(TOTAL, false);
            vec![chain.mean(rewards)?; chain.nodes.len()]
        } else {
            // These equations fix the term only up to a constant, and the next term's say that its mean is 0.
            let right = right(term, true);
            let offsets = chain.equations.solve(right, |_| true, None)?;
            let alone = |own: &Fraction| {
                let mut sum = Sum::default();
                sum.add(&Rational::ONE, own);
                sum
            };
            let mean = chain.mean(offsets.iter().map(alone).collect())?;
            let centred = |mut sum: Sum| {
                sum.add(&Rational::NEG_ONE, &mean);
                sum.total()
            };
            offsets.iter().map(alone).map(centred).collect()
        };
        chain.nodes.iter().zip(values).for_each(|(node, value)| self.set(term, *node, column, value));
        Ok(())
    }
}

impl<'a> Chain<'a> {
    /// `places` has [`NONE`] for every node of the block, and is left so.
    fn new(evaluation: Evaluation<'a>, members: &[Node], places: &mut [Node]) -> Chain<'a> {
        let Evaluation { process, block, policy, limits, .. } = evaluation;
        let mut members = members.to_vec();
        members.sort_unstable();
        (0..).zip(&members).for_each(|(place, member)| places[*member as usize] = place);
        let chosen = || members.iter().map(|member| policy[*member as usize] as usize);
        let stays = |action| block.skeleton.targets(action).all(|target| places[target as usize] != NONE);
        let is_recurrent = chosen().all(|action| block.skeleton.is_closed(action) && stays(action));
        let mut system = System::new();
        for action in chosen() {
            let edges = block.skeleton.edges(action).iter();
            let terms = edges.map(|edge| (places[edge.target as usize], process.weights[edge.weight as usize].clone()));
            let terms: Vec<_> = terms.filter(|(place, _)| *place != NONE && (*place != 0 || !is_recurrent)).collect();
            system.add_row(terms.iter().fold(Rational::ONE, |rest, (_, weight)| rest - weight), terms);
        }
        members.iter().for_each(|member| places[*member as usize] = NONE);
        Chain {
            nodes: members.iter().map(|member| block.members[*member as usize]).collect(),
            actions: chosen().map(|action| block.origins[action] as usize).collect(),
            is_recurrent,
            equations: Equations::new(system, limits),
        }
    }

    /// The long-run mean of a number at each node: its total between two visits to the first, over the time between.
    fn mean(&mut self, numbers: Vec<Sum>) -> Result<Fraction> {
        let mut until_return =
            |numbers| Ok::<_, ludex_game::Error>(self.equations.solve(numbers, |row| row == 0, None)?.swap_remove(0));
        let mut one = Sum::default();
        one.short = Rational::ONE;
        let ones = vec![one; numbers.len()];
        let total = until_return(numbers)?;
        Ok(if total.sign().is_eq() { total } else { (total.reduced() / until_return(ones)?.reduced()).into() })
    }
}
