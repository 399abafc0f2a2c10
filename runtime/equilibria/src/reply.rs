//! Best responses, and how much they gain.

use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Limits, Player, Rational, Result};
use rustc_hash::FxHashMap;

use crate::absent_minded::{improve_by_mixing, is_absent_minded};
use crate::field::{Field, first_best, sum};
use crate::odds::Odds;
use crate::plans::for_each_plan;
use crate::sequence_form::Sequences;

#[derive(Clone, Debug)]
pub struct Reply {
    /// The probability of each of the tree's actions. Only the player's own are set.
    pub profile: Vec<Rational>,
    pub payoff: Rational,
    /// False for a player who can meet one information set twice in a play. They may gain by mixing, and their best
    /// odds, which may be irrational, are found by local search.
    pub proved: bool,
}

/// A player's best strategy against the others' odds. With perfect recall it is also best where they never lead.
pub fn best_response(tree: &Tree, odds: &Odds, player: Player, limits: &Limits) -> Result<Reply> {
    if Sequences::of(tree, player).is_ok() {
        let (payoff, choices) = best_from(tree, odds, player, vec![(0, Rational::ONE)], limits)?;
        return Ok(Reply { profile: pure_profile(tree, player, choices), payoff, proved: true });
    }
    let reach = odds.reach(tree, Some(player));
    let worth = tree.nodes().map(|node| match tree.node(node) {
        TreeNode::End { outcome } => reach[node].times(&tree.outcomes()[outcome as usize][player]),
        TreeNode::Chance { .. } | TreeNode::Choice { .. } => Rational::ZERO,
    });
    let worth: Vec<_> = worth.collect();
    let mut best: Option<(Rational, Vec<_>)> = None;
    for_each_plan(tree, player, limits, |plan, ends| {
        let payoff = sum(ends.iter().map(|&end| &worth[end]));
        if best.as_ref().is_none_or(|(known, _)| payoff > *known) {
            best = Some((payoff, plan.to_vec()));
        }
        Ok(())
    })?;
    let (payoff, plan) = best.unwrap_or_default();
    let reply = Reply { profile: pure_profile(tree, player, plan), payoff, proved: true };
    if is_absent_minded(tree, player) { improve_by_mixing(tree, player, &worth, reply, limits) } else { Ok(reply) }
}

/// What each player gains by a best response, and whether all of those are proved best.
pub fn regrets(tree: &Tree, odds: &Odds, limits: &Limits) -> Result<(Vec<Rational>, bool)> {
    let mut proved = true;
    let gains = odds.expected(tree).into_iter().enumerate().map(|(player, payoff)| {
        let reply = best_response(tree, odds, player, limits)?;
        proved &= reply.proved;
        // A strategy that uses what its player cannot know may beat every real one.
        Ok((reply.payoff - payoff).max(Rational::ZERO))
    });
    Ok((gains.collect::<Result<_>>()?, proved))
}

/// The player makes the chosen move at each listed set, and the first at all others.
fn pure_profile(tree: &Tree, player: Player, choices: Vec<(usize, usize)>) -> Vec<Rational> {
    let mut profile = vec![Rational::ZERO; tree.actions().len()];
    tree.sets_of(player).for_each(|set| profile[tree.sets()[set].actions.start] = Rational::ONE);
    for (set, branch) in choices {
        let first = tree.sets()[set].actions.start;
        profile.swap(first, first + branch);
    }
    profile
}

/// An amount that is earned only if the others make `slips` moves of probability 0. Fewer slips outweigh any amount.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
struct Graded {
    slips: u32,
    amount: Rational,
}

impl Graded {
    const NOTHING: Graded = Graded { slips: u32::MAX, amount: Rational::ZERO };

    fn add(&mut self, other: Graded) {
        if other.slips < self.slips {
            *self = other;
        } else if other.slips == self.slips {
            self.amount += other.amount;
        }
    }

    fn times(&self, probability: &Rational) -> Graded {
        match probability.is_zero() {
            true => Graded { slips: self.slips + 1, amount: self.amount.clone() },
            false => Graded { slips: self.slips, amount: self.amount.times(probability) },
        }
    }
}

/// The most that a player with perfect recall gets when play starts at each of the nodes with the given probability,
/// and the branch to take at each of their sets from there on.
pub(crate) fn best_from(
    tree: &Tree,
    odds: &Odds,
    player: Player,
    starts: Vec<(usize, Rational)>,
    limits: &Limits,
) -> Result<(Rational, Vec<(usize, usize)>)> {
    let certain = Graded { slips: 0, amount: Rational::ONE };
    let mut pending: Vec<_> = starts.iter().map(|(node, belief)| (*node, certain.times(belief), 0)).collect();
    let (mut gains, mut decisions, mut first_sequences) = (vec![Graded::NOTHING], Vec::new(), FxHashMap::default());
    while let Some((node, reach, sequence)) = pending.pop() {
        limits.check()?;
        match tree.node(node) {
            TreeNode::End { outcome } => {
                let amount = reach.amount.times(&tree.outcomes()[outcome as usize][player]);
                gains[sequence].add(Graded { amount, ..reach });
            }
            TreeNode::Choice { set } if tree.mover(node) == Some(player) => {
                let first = *first_sequences.entry(set).or_insert_with(|| {
                    let own = gains.len()..gains.len() + tree.moves(node).len();
                    gains.resize(own.end, Graded::NOTHING);
                    decisions.push((set as usize, sequence, own.clone()));
                    own.start
                });
                pending.extend(tree.children(node).zip(first..).map(|(child, own)| (child, reach.clone(), own)));
            }
            _ => pending.extend(tree.children(node).map(|child| (child, reach.times(&odds.0[child]), sequence))),
        }
    }
    let choices = decisions.into_iter().rev().map(|(set, parent, own)| {
        let branch = first_best(&gains[own.clone()]);
        let best = gains[own.start + branch].clone();
        gains[parent].add(best);
        (set, branch)
    });
    let choices = choices.collect();
    Ok((gains.swap_remove(0).amount, choices))
}
