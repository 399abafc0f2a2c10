//! Best responses, and how much they gain.

use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Limits, Player, PlayerSet, Rational, Result};
use rustc_hash::FxHashMap;

use crate::absent_minded::{improve_by_mixing, is_absent_minded};
use crate::branches::BranchProbabilities;
use crate::pure_strategies::for_each_reduced_strategy;
use crate::scalar::{Scalar, argmax, sum};
use crate::sequence_form::PlayerSequences;

#[derive(Clone, Debug)]
pub struct BestResponse {
    /// The probability of each of the tree's actions. Only the player's own are set.
    pub profile: Vec<Rational>,
    pub payoff: Rational,
    /// False for a player who can meet one information set twice in a play. They may gain by mixing, and their best
    /// probabilities, which may be irrational, are found by local search.
    pub proved: bool,
}

/// A player's best strategy against the others'. With perfect recall it is also best at the information
/// sets that the others' strategies avoid.
pub fn best_response(
    tree: &Tree,
    probabilities: &BranchProbabilities,
    player: Player,
    limits: &Limits,
) -> Result<BestResponse> {
    if PlayerSequences::of(tree, player).is_ok() {
        let (payoff, choices) = best_response_from(tree, probabilities, player, vec![(0, Rational::ONE)], limits)?;
        return Ok(BestResponse { profile: pure_profile(tree, player, choices), payoff, proved: true });
    }
    let reach = probabilities.reach(tree, Some(player));
    let worth = tree.nodes().map(|node| match tree.node(node) {
        TreeNode::End { outcome } => reach[node].times(&tree.outcomes()[outcome as usize][player]),
        TreeNode::Chance { .. } | TreeNode::Choice { .. } => Rational::ZERO,
    });
    let worth: Vec<_> = worth.collect();
    let mut best: Option<(Rational, Vec<_>)> = None;
    for_each_reduced_strategy(tree, PlayerSet::only(player), limits, |strategy, ends| {
        let payoff = sum(ends.iter().map(|&end| &worth[end]));
        if best.as_ref().is_none_or(|(known, _)| payoff > *known) {
            best = Some((payoff, strategy.to_vec()));
        }
        Ok(())
    })?;
    let (payoff, strategy) = best.unwrap_or_default();
    let response = BestResponse { profile: pure_profile(tree, player, strategy), payoff, proved: true };
    if is_absent_minded(tree, player) {
        improve_by_mixing(tree, player, &worth, response, limits)
    } else {
        Ok(response)
    }
}

/// What each player gains by a best response, and whether all of those are proved best.
pub fn regrets(tree: &Tree, probabilities: &BranchProbabilities, limits: &Limits) -> Result<(Vec<Rational>, bool)> {
    let mut proved = true;
    let gains = probabilities.expected(tree).into_iter().enumerate().map(|(player, payoff)| {
        let response = best_response(tree, probabilities, player, limits)?;
        proved &= response.proved;
        // A strategy that uses what its player cannot know may beat every real one.
        Ok((response.payoff - payoff).max(Rational::ZERO))
    });
    Ok((gains.collect::<Result<_>>()?, proved))
}

/// The most that any player gains by a best response.
pub(crate) fn greatest_regret(tree: &Tree, probabilities: &BranchProbabilities, limits: &Limits) -> Result<Rational> {
    Ok(regrets(tree, probabilities, limits)?.0.into_iter().max().unwrap_or_default())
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

/// An amount that is earned only after so many *trembles*, which are moves of probability 0 by the others or by chance.
/// In a sum only the amounts with the fewest trembles count, as when each tremble has an infinitesimal probability.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
struct Lexicographic {
    trembles: u32,
    amount: Rational,
}

impl Lexicographic {
    const NOTHING: Lexicographic = Lexicographic { trembles: u32::MAX, amount: Rational::ZERO };

    fn add(&mut self, other: Lexicographic) {
        if other.trembles < self.trembles {
            *self = other;
        } else if other.trembles == self.trembles {
            self.amount += other.amount;
        }
    }

    fn times(&self, probability: &Rational) -> Lexicographic {
        match probability.is_zero() {
            true => Lexicographic { trembles: self.trembles + 1, amount: self.amount.clone() },
            false => Lexicographic { trembles: self.trembles, amount: self.amount.times(probability) },
        }
    }
}

/// The most that a player with perfect recall gets when play starts at each of the nodes with the given probability,
/// and the branch to take at each of their sets from there on.
pub(crate) fn best_response_from(
    tree: &Tree,
    probabilities: &BranchProbabilities,
    player: Player,
    starts: Vec<(usize, Rational)>,
    limits: &Limits,
) -> Result<(Rational, Vec<(usize, usize)>)> {
    let certain = Lexicographic { trembles: 0, amount: Rational::ONE };
    let mut pending: Vec<_> = starts.iter().map(|(node, belief)| (*node, certain.times(belief), 0)).collect();
    // What each of the player's sequences of moves gains, starting with the empty one.
    let mut gains = vec![Lexicographic::NOTHING];
    let mut decisions = Vec::new();
    let mut first_sequences = FxHashMap::default();
    while let Some((node, reach, sequence)) = pending.pop() {
        limits.check()?;
        match tree.node(node) {
            TreeNode::End { outcome } => {
                let amount = reach.amount.times(&tree.outcomes()[outcome as usize][player]);
                gains[sequence].add(Lexicographic { amount, ..reach });
            }
            TreeNode::Choice { set } if tree.mover(node) == Some(player) => {
                let first = *first_sequences.entry(set).or_insert_with(|| {
                    let own = gains.len()..gains.len() + tree.moves(node).len();
                    gains.resize(own.end, Lexicographic::NOTHING);
                    decisions.push((set as usize, sequence, own.clone()));
                    own.start
                });
                pending.extend(tree.children(node).zip(first..).map(|(child, own)| (child, reach.clone(), own)));
            }
            _ => {
                pending.extend(tree.children(node).map(|child| (child, reach.times(&probabilities.0[child]), sequence)))
            }
        }
    }
    let choices = decisions.into_iter().rev().map(|(set, parent, own)| {
        let branch = argmax(&gains[own.clone()]);
        let best = gains[own.start + branch].clone();
        gains[parent].add(best);
        (set, branch)
    });
    let choices = choices.collect();
    Ok((gains.swap_remove(0).amount, choices))
}
