//! Checks a given profile for equilibrium, and says what is wrong if it is none.

use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Player, Rational, Result};
use rustc_hash::FxHashMap;

use crate::branches::BranchProbabilities;
use crate::response::{best_response_from, greatest_regret, regrets};
use crate::scalar::{Scalar, ratio, sum};
use crate::sequence_form::SequenceForm;
use crate::subgames::Subgames;

/// Why a profile is not an equilibrium.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    /// A strategy differs between two nodes that its player cannot tell apart.
    NotUniform([usize; 2]),
    /// The player gains by another strategy from this node, or from its information set.
    Deviation { player: Player, node: usize, gain: Rational },
    /// The belief in a node is not the one that the profile gives it.
    Belief { node: usize, given: Rational, due: Rational },
}

impl Violation {
    pub fn explain(&self, game: &dyn Game, tree: &Tree) -> String {
        let play = |node: &usize| tree.play_to(*node).write(game, tree.state(0));
        let mover = |node: &usize| &tree.players()[tree.mover(*node).unwrap_or_default()];
        match self {
            Violation::NotUniform([first, second]) => {
                format!(
                    "{} plays differently after `{}` and `{}`, which look alike",
                    mover(first),
                    play(first),
                    play(second)
                )
            }
            Violation::Deviation { player, node, gain } => {
                let place = if *node == 0 { String::new() } else { format!("after `{}`, ", play(node)) };
                format!("{place}{} gains {gain} by playing otherwise", tree.players()[*player])
            }
            Violation::Belief { node, given, due } => {
                format!("{} gives `{}` the probability {given}, but Bayes' rule gives {due}", mover(node), play(node))
            }
        }
    }
}

pub fn nash_violation(tree: &Tree, probabilities: &BranchProbabilities, limits: &Limits) -> Result<Option<Violation>> {
    if let Some(nodes) = probabilities.non_uniform(tree) {
        return Ok(Some(Violation::NotUniform(nodes)));
    }
    let mut gains = regrets(tree, probabilities, limits)?.0.into_iter().enumerate();
    Ok(gains.find(|(_, gain)| !gain.is_zero()).map(|(player, gain)| Violation::Deviation { player, node: 0, gain }))
}

pub fn subgame_violation(
    tree: &Tree,
    probabilities: &BranchProbabilities,
    limits: &Limits,
) -> Result<Option<Violation>> {
    find_in_subgames(tree, probabilities, limits, |truncated, probabilities| {
        let original = |node: usize| truncated.state(node)[0] as usize;
        Ok(nash_violation(truncated, probabilities, limits)?.map(|violation| match violation {
            Violation::NotUniform(nodes) => Violation::NotUniform(nodes.map(original)),
            Violation::Deviation { player, node, gain } => Violation::Deviation { player, node: original(node), gain },
            Violation::Belief { .. } => violation,
        }))
    })
}

/// The most that a player gains by deviating in one subgame, and following the profile again in the smaller ones.
pub(crate) fn greatest_regret_in_subgames(
    tree: &Tree,
    probabilities: &BranchProbabilities,
    limits: &Limits,
) -> Result<Rational> {
    let mut greatest = Rational::ZERO;
    find_in_subgames::<()>(tree, probabilities, limits, |truncated, probabilities| {
        greatest = greatest_regret(truncated, probabilities, limits)?.max(std::mem::take(&mut greatest));
        Ok(None)
    })?;
    Ok(greatest)
}

/// Visits the subgames from the smallest up, until `visit` finds something. Each is truncated where smaller ones begin,
/// and pays there what the profile does.
fn find_in_subgames<T>(
    tree: &Tree,
    probabilities: &BranchProbabilities,
    limits: &Limits,
    mut visit: impl FnMut(&Tree, &BranchProbabilities) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let subgames = Subgames::of(tree);
    let mut values = FxHashMap::<usize, Vec<Rational>>::default();
    for root in subgames.roots() {
        let truncated = subgames.truncated(root, &|below| &values[&below], limits)?;
        let own = truncated.nodes().map(|node| probabilities.0[truncated.state(node)[0] as usize].clone());
        let own = BranchProbabilities(own.collect());
        if let Some(found) = visit(&truncated, &own)? {
            return Ok(Some(found));
        }
        values.insert(root, own.expected(&truncated));
    }
    Ok(None)
}

/// Checks for perfect Bayesian equilibrium: beliefs follow Bayes' rule wherever play from the start of their subgame
/// reaches them, and each player's strategy is best from each of their information sets under those beliefs.
///
/// `weight` gives a node's weight within its set. Where all are 0, Bayes' rule supplies the beliefs if it applies, and
/// otherwise the nodes are equally likely. It is not asked about a set of one node, and may fail where Bayes' rule
/// applies.
pub fn bayesian_violation(
    game: &dyn Game,
    tree: &Tree,
    probabilities: &BranchProbabilities,
    mut weight: impl FnMut(usize) -> Result<Rational>,
    limits: &Limits,
) -> Result<Option<Violation>> {
    SequenceForm::new(tree).map_err(|lapse| {
        lapse.explain(game, tree, "a perfect Bayesian equilibrium").note("use `is_nash` or `is_subgame_perfect`")
    })?;
    if let Some(nodes) = probabilities.non_uniform(tree) {
        return Ok(Some(Violation::NotUniform(nodes)));
    }
    let mut reach = vec![Rational::ZERO; tree.nodes().len()];
    Subgames::of(tree).roots().for_each(|root| reach[root] = Rational::ONE);
    for (node, parent) in tree.nodes().filter_map(|node| Some((node, tree.origin(node)?.0))) {
        if reach[node].is_zero() {
            reach[node] = reach[parent].times(&probabilities.0[node]);
        }
    }
    for (set, nodes) in tree.sets().iter().zip(tree.members()).rev() {
        let due = normalised(&nodes, nodes.iter().map(|&node| reach[node].clone()).collect());
        let weights = nodes.iter().filter(|_| nodes.len() > 1).map(|&node| weight(node));
        let given = match weights.collect() {
            Ok(weights) => normalised(&nodes, weights),
            Err(error) if due.is_some() && error.is_fault() => None,
            Err(error) => return Err(error),
        };
        if let (Some(given), Some(due)) = (&given, &due)
            && let Some(((node, given), (_, due))) = given.iter().zip(due).find(|(given, due)| given != due)
        {
            return Ok(Some(Violation::Belief { node: *node, given: given.clone(), due: due.clone() }));
        }
        let equal = || nodes.iter().map(|&node| (node, ratio(1, nodes.len()))).collect();
        let beliefs = given.or(due).unwrap_or_else(equal);
        let payoff = probabilities.expected_from(tree, beliefs.clone()).swap_remove(set.player);
        let gain = best_response_from(tree, probabilities, set.player, beliefs, limits)?.0 - payoff;
        if !gain.is_zero() {
            return Ok(Some(Violation::Deviation { player: set.player, node: set.first_node, gain }));
        }
    }
    Ok(None)
}

/// Each node with its share of the weights, unless they are all 0.
fn normalised(nodes: &[usize], weights: Vec<Rational>) -> Option<Vec<(usize, Rational)>> {
    let total = sum(&weights);
    (!total.is_zero()).then(|| nodes.iter().zip(weights).map(|(&node, weight)| (node, weight / &total)).collect())
}
