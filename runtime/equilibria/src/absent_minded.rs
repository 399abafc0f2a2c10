//! Better responses for a player who can meet one information set twice in a play, and so may gain by mixing.

use ludex_game::information::Tree;
use ludex_game::{Limits, Player, Random, Rational, Result};

use crate::response::BestResponse;
use crate::rounding::simplest_distribution;
use crate::scalar::Scalar;

const STARTS: u64 = 16;
const STEPS: usize = 3000;

pub fn has_absent_minded_player(tree: &Tree) -> bool {
    (0..tree.players().len()).any(|player| is_absent_minded(tree, player))
}

pub fn is_absent_minded(tree: &Tree, player: Player) -> bool {
    let mut path = Vec::new();
    let mut on_path = vec![false; tree.sets().len()];
    tree.nodes().any(|node| {
        let parent = tree.origin(node).map(|(parent, _)| parent);
        while let Some(left) = path.pop_if(|last| Some(*last) != parent) {
            tree.set_at(left).into_iter().for_each(|set| on_path[set] = false);
        }
        path.push(node);
        let own = tree.set_at(node).filter(|_| tree.mover(node) == Some(player));
        own.is_some_and(|set| std::mem::replace(&mut on_path[set], true))
    })
}

/// Ascends from several starts, rounds each local maximum to fractions, and keeps the one that pays most.
/// `worth` is what each node pays the player, times the probability that chance and the others go there.
pub fn improve_by_mixing(
    tree: &Tree,
    player: Player,
    worth: &[Rational],
    pure: BestResponse,
    limits: &Limits,
) -> Result<BestResponse> {
    let mut best = BestResponse { proved: false, ..pure };
    let approximate_worth: Vec<_> = worth.iter().map(f64::of).collect();
    for start in 0..STARTS {
        let local_maximum = ascend(tree, player, &approximate_worth, &mut Random::stream(start, 0), limits)?;
        for tolerance in [1e-3, 1e-5, 1e-7] {
            let mut profile = best.profile.clone();
            for actions in tree.sets_of(player).map(|set| tree.sets()[set].actions.clone()) {
                profile[actions.clone()].clone_from_slice(&simplest_distribution(&local_maximum[actions], tolerance));
            }
            let payoff = values(tree, player, worth, &profile).swap_remove(0);
            if payoff > best.payoff {
                best = BestResponse { profile, payoff, proved: false };
            }
        }
    }
    Ok(best)
}

/// The action that leads to a node, if it is the player's own, and the node's parent.
fn incoming_action(tree: &Tree, player: Player, node: usize) -> Option<(Option<usize>, usize)> {
    let (parent, branch) = tree.origin(node)?;
    let set = tree.set_at(parent).map(|set| &tree.sets()[set]).filter(|set| set.player == player);
    Some((set.map(|set| set.actions.start + branch), parent))
}

/// The worth of each subtree under the player's probabilities.
fn values<T: Scalar>(tree: &Tree, player: Player, worth: &[T], profile: &[T]) -> Vec<T> {
    let mut values = worth.to_vec();
    for node in tree.nodes().rev() {
        if let Some((action, parent)) = incoming_action(tree, player, node) {
            let share = action.map_or_else(|| values[node].clone(), |action| values[node].times(&profile[action]));
            values[parent] += &share;
        }
    }
    values
}

/// Exponentiated gradient ascent, with steps that grow while they help.
fn ascend(tree: &Tree, player: Player, worth: &[f64], random: &mut Random, limits: &Limits) -> Result<Vec<f64>> {
    let tilt = |profile: &[f64], slopes: &[f64], step: f64| {
        let mut tilted = profile.to_vec();
        for actions in tree.sets_of(player).map(|set| tree.sets()[set].actions.clone()) {
            let steepest = slopes[actions.clone()].iter().copied().fold(f64::MIN, f64::max);
            actions.clone().for_each(|action| tilted[action] *= (step * (slopes[action] - steepest)).max(-5.0).exp());
            let total: f64 = tilted[actions.clone()].iter().sum();
            tilted[actions].iter_mut().for_each(|probability| *probability /= total);
        }
        tilted
    };
    let noise: Vec<_> = tree.actions().iter().map(|_| random.fraction()).collect();
    let mut profile = tilt(&vec![1.0; noise.len()], &noise, 4.0);
    let mut step = 1.0;
    for _ in 0..STEPS {
        limits.check()?;
        let below = values(tree, player, worth, &profile);
        let mut reach = vec![1.0; worth.len()];
        let mut slopes = vec![0.0; profile.len()];
        for (node, (action, parent)) in
            tree.nodes().filter_map(|node| Some((node, incoming_action(tree, player, node)?)))
        {
            reach[node] = reach[parent] * action.map_or(1.0, |action| profile[action]);
            action.into_iter().for_each(|action| slopes[action] += reach[parent] * below[node]);
        }
        let tilted = tilt(&profile, &slopes, step);
        if values(tree, player, worth, &tilted)[0] > below[0] {
            profile = tilted;
            step *= 1.5;
        } else if step > 1e-12 {
            step /= 2.0;
        } else {
            break;
        }
    }
    Ok(profile)
}
