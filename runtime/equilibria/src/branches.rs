//! A profile as the probability of each branch of the tree.
//!
//! Unlike a probability for each action, this can hold a strategy that differs between nodes of one information set.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Error, Game, Limits, PlayerSet, Rational, Result};

use crate::scalar::{Scalar, ratio};

/// For each node, the probability that play goes there from its parent.
#[derive(Clone, Debug)]
pub struct BranchProbabilities(pub(crate) Vec<Rational>);

/// Where strategies must offer a move. If one offers none elsewhere, all moves there count as equally likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Wherever the profile leads.
    OnPath,
    /// Also wherever one player can take the play alone.
    AfterDeviation,
    Everywhere,
}

impl BranchProbabilities {
    /// `profile` holds the probability of each of the tree's actions.
    pub fn of(tree: &Tree, profile: &[Rational]) -> BranchProbabilities {
        let probabilities =
            tree.nodes().map(|node| match tree.origin(node).map(|(parent, branch)| (tree.node(parent), branch)) {
                Some((TreeNode::Chance { lottery }, branch)) => tree.probabilities(lottery)[branch].clone(),
                Some((TreeNode::Choice { set }, branch)) => {
                    profile[tree.sets()[set as usize].actions.start + branch].clone()
                }
                _ => Rational::ONE,
            });
        BranchProbabilities(probabilities.collect())
    }

    /// Asks each player's strategy at each of their nodes. A player without one may make any move.
    pub fn following(
        game: &dyn Game,
        tree: &Tree,
        strategies: &[Option<&dyn Behaviour>],
        coverage: Coverage,
        limits: &Limits,
    ) -> Result<BranchProbabilities> {
        let uniform = tree.sets().iter().flat_map(|set| set.actions.clone().map(|_| ratio(1, set.actions.len())));
        let mut probabilities = BranchProbabilities::of(tree, &uniform.collect::<Vec<_>>());
        // The players who must deviate for play to reach each node, unless chance never goes there.
        let mut deviators = vec![Some(PlayerSet::default()); tree.nodes().len()];
        let mut offers = Vec::new();
        for node in tree.nodes() {
            limits.check()?;
            let here = deviators[node];
            let mover = tree.mover(node);
            if let Some((player, strategy)) = mover.and_then(|player| Some((player, strategies[player]?))) {
                let is_needed = match coverage {
                    Coverage::OnPath => here.is_some_and(PlayerSet::is_empty),
                    Coverage::AfterDeviation => here.is_some_and(|set| set.len() <= 1 && !set.contains(player)),
                    Coverage::Everywhere => true,
                };
                offers.clear();
                match strategy.offers(tree.state(node), &mut offers) {
                    Err(error) if is_needed || !error.is_fault() => return Err(error),
                    Ok(()) if offers.is_empty() && is_needed => return Err(no_offer(game, tree, node)),
                    Ok(()) if !offers.is_empty() => {
                        for (child, own) in tree.children(node).zip(tree.moves(node)) {
                            let offer = offers.iter().find(|(offered, _)| offered == own);
                            probabilities.0[child] =
                                offer.map_or(Rational::ZERO, |(_, probability)| probability.clone());
                        }
                    }
                    Ok(()) | Err(_) => {}
                }
            }
            for child in tree.children(node) {
                let deviating = || Some(here?.iter().chain([mover?]).collect::<PlayerSet>());
                deviators[child] = if probabilities.0[child].is_zero() { deviating() } else { here };
            }
        }
        Ok(probabilities)
    }

    /// The probability of reaching each node, leaving out the moves of the player `excluded`.
    pub(crate) fn reach(&self, tree: &Tree, excluded: Option<usize>) -> Vec<Rational> {
        let mut reach = vec![Rational::ONE; tree.nodes().len()];
        for (node, parent) in tree.nodes().filter_map(|node| Some((node, tree.origin(node)?.0))) {
            let is_excluded = excluded.is_some() && tree.mover(parent) == excluded;
            reach[node] = if is_excluded { reach[parent].clone() } else { reach[parent].times(&self.0[node]) };
        }
        reach
    }

    /// Each player's expected payoff.
    pub fn expected(&self, tree: &Tree) -> Vec<Rational> {
        self.expected_from(tree, vec![(0, Rational::ONE)])
    }

    /// The expected payoffs when play starts at each of the nodes with the given probability.
    pub(crate) fn expected_from(&self, tree: &Tree, starts: Vec<(usize, Rational)>) -> Vec<Rational> {
        let mut payoffs = vec![Rational::ZERO; tree.players().len()];
        for (node, reach) in self.ends(tree, starts) {
            if let TreeNode::End { outcome } = tree.node(node) {
                let paid = &tree.outcomes()[outcome as usize];
                payoffs.iter_mut().zip(paid).for_each(|(sum, payoff)| *sum += reach.times(payoff));
            }
        }
        payoffs
    }

    /// The ends that play may come to from such nodes, each with its probability.
    pub fn ends(&self, tree: &Tree, mut pending: Vec<(usize, Rational)>) -> impl Iterator<Item = (usize, Rational)> {
        let nodes = std::iter::from_fn(move || {
            let (node, reach) = pending.pop()?;
            let likely = tree.children(node).filter(|&child| !self.0[child].is_zero());
            pending.extend(likely.map(|child| (child, reach.times(&self.0[child]))));
            Some((node, reach))
        });
        nodes.filter(move |(node, _)| matches!(tree.node(*node), TreeNode::End { .. }))
    }

    /// Two nodes of one information set at which the probabilities differ.
    pub(crate) fn non_uniform(&self, tree: &Tree) -> Option<[usize; 2]> {
        let pairs = tree.nodes().filter_map(|node| Some([tree.sets()[tree.set_at(node)?].first_node, node]));
        let probabilities_at = |node| tree.children(node).map(|child| &self.0[child]);
        pairs.into_iter().find(|&[first, node]| !probabilities_at(first).eq(probabilities_at(node)))
    }
}

fn no_offer(game: &dyn Game, tree: &Tree, node: usize) -> Error {
    let name = &tree.players()[tree.mover(node).unwrap_or_default()];
    let play = tree.play_to(node).write(game, tree.state(0));
    Diagnostic::error(format!("the strategy for {name} offers no move after `{play}`")).into()
}
