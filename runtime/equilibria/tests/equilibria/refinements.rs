//! Each refinement against its definition, on random games with many ties.

use ludex_equilibria::{Concept, Equilibrium, NashOptions, NormalForm, nash};
use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Random, Rational};
use ludex_test_games::TestGame;
use pretty_assertions::assert_eq;

use crate::games::{
    all_equilibria, expected, fractions, grid, limits, matrix, pure_deviations, random_matrix, small_trees,
    symmetric_matrix, tree,
};

fn list(tree: &Tree, concept: Concept) -> Vec<Equilibrium> {
    nash(tree, NashOptions { concept, ..NashOptions::ALL }, &limits()).unwrap().list
}

/// The profile of a matrix in which the player plays `own`, and the other `theirs`.
fn pair(player: usize, own: &[Rational], theirs: &[Rational]) -> Vec<Rational> {
    if player == 0 { [own, theirs] } else { [theirs, own] }.concat()
}

fn is_best_reply(tree: &Tree, player: usize, profile: &[Rational]) -> bool {
    let payoff = &expected(tree, profile)[player];
    pure_deviations(tree, player, profile).iter().all(|other| expected(tree, other)[player] <= *payoff)
}

/// Whether each strategy stays best when the other trembles towards some completely mixed strategy.
fn survives_a_tremble(tree: &Tree, profile: &[Rational]) -> bool {
    let tremble = Rational::from_parts(1.into(), 1000u32.into());
    (0..2).all(|player| {
        let [own, theirs] = [player, 1 - player].map(|of| &profile[tree.sets()[of].actions.clone()]);
        let mut mixed = grid(theirs.len(), 12).into_iter().filter(|all| all.iter().all(|own| !own.is_zero()));
        mixed.any(|towards| {
            let moved = theirs.iter().zip(towards).map(|(from, to)| from + (to - from) * &tremble);
            is_best_reply(tree, player, &pair(player, own, &Vec::from_iter(moved)))
        })
    })
}

/// The same game as a matrix of its reduced strategies.
fn flattened(game: &Tree) -> Tree {
    let form = NormalForm::reduced(game, &limits()).unwrap();
    let numbers = |player| (0..form.strategies(player).len()).map(|number| number.to_string()).collect();
    tree(&form.to_table(game.players(), numbers))
}

#[test]
fn the_perfect_equilibria_are_those_that_survive_a_tremble() {
    let mut dropped = 0;
    for seed in 0..40 {
        let game = &tree(&random_matrix(&mut Random::stream(seed, 0), &[2 + seed as usize % 2, 3], 2));
        let perfect = list(game, Concept::Perfect);
        for one in all_equilibria(game).list {
            let is_listed = perfect.iter().any(|own| own.profile == one.profile);
            assert_eq!(is_listed, survives_a_tremble(game, &one.profile), "seed {seed}: {:?}", one.profile);
            dropped += usize::from(!is_listed);
        }
        let one = NashOptions { concept: Concept::Perfect, one: true, ..NashOptions::ALL };
        for found in [list(game, Concept::Proper), nash(game, one, &limits()).unwrap().list] {
            assert!(survives_a_tremble(game, &found[0].profile), "seed {seed}");
        }
    }
    assert!(dropped > 20, "{dropped} were dropped");
}

#[test]
fn a_tree_has_the_perfect_payoffs_and_the_commitments_of_its_normal_form() {
    for seed in 0..40 {
        let game = &tree(&TestGame::random(&mut Random::stream(seed, 0), small_trees(3)));
        let payoffs = |tree: &Tree, concept| Vec::from_iter(list(tree, concept).into_iter().map(|one| one.payoffs));
        let flat = &flattened(game);
        let all = payoffs(flat, Concept::Perfect);
        let perfect = payoffs(game, Concept::Perfect);
        assert!(!perfect.is_empty() && perfect.iter().all(|own| all.contains(own)), "seed {seed}");
        for leader in 0..2 {
            let [own, theirs] = [game, flat].map(|tree| payoffs(tree, Concept::Leader(leader))[0][leader].clone());
            assert_eq!(own, theirs, "seed {seed}");
        }
    }
}

/// What each player expects from a node on.
fn value_from(tree: &Tree, profile: &[Rational], node: usize, player: usize) -> Rational {
    let odds = match tree.node(node) {
        TreeNode::End { outcome } => return tree.outcomes()[outcome as usize][player].clone(),
        TreeNode::Chance { lottery } => tree.probabilities(lottery),
        TreeNode::Choice { set } => &profile[tree.sets()[set as usize].actions.clone()],
    };
    let values = tree.children(node).zip(odds).map(|(child, odds)| odds * value_from(tree, profile, child, player));
    values.fold(Rational::ZERO, |total, own| total + own)
}

#[test]
fn a_sequential_equilibrium_is_best_from_every_set_under_its_beliefs() {
    for seed in 0..60 {
        let game = &tree(&TestGame::random(&mut Random::stream(seed, 0), small_trees(4)));
        let found = list(game, Concept::Sequential).remove(0);
        for ((set, nodes), beliefs) in game.sets().iter().zip(game.members()).zip(found.beliefs.unwrap()) {
            let value = |profile: &Vec<Rational>| {
                let values =
                    nodes.iter().zip(&beliefs).map(|(&node, own)| own * value_from(game, profile, node, set.player));
                values.fold(Rational::ZERO, |total, own| total + own)
            };
            let best = pure_deviations(game, set.player, &found.profile).iter().map(value).max();
            assert_eq!(best, Some(value(&found.profile)), "seed {seed}");
        }
    }
}

#[test]
fn the_stable_strategies_are_those_that_no_mutant_invades() {
    let mut counts = [0, 0];
    for seed in 0..60 {
        let size = 3 + usize::from(seed % 6 == 0);
        let game = &tree(&symmetric_matrix(&mut Random::stream(seed, 0), 2, size, 3));
        let payoff = |own: &[Rational], against: &[Rational]| expected(game, &pair(0, own, against)).swap_remove(0);
        let stable = list(game, Concept::Stable);
        let symmetric = nash(game, NashOptions { symmetric: true, ..NashOptions::ALL }, &limits()).unwrap().list;
        let mutants = [grid(size, 12), symmetric.iter().map(|one| one.profile[..size].to_vec()).collect()].concat();
        for one in &symmetric {
            let own = &one.profile[..size];
            let resists = |mutant: &Vec<Rational>| {
                mutant == own || (payoff(own, own), payoff(own, mutant)) > (payoff(mutant, own), payoff(mutant, mutant))
            };
            let is_listed = stable.iter().any(|other| other.profile == one.profile);
            assert_eq!(is_listed, mutants.iter().all(resists), "seed {seed}: {own:?}");
            counts[usize::from(is_listed)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}

/// Against the first move all three tie. Each of the others alone is repelled, and an even mixture of them invades.
#[test]
fn a_mixture_may_invade_where_no_pure_mutant_can() {
    let is_first_stable = |together: &str| {
        let payoffs = fractions(&format!("0 0  0 0  0 0   0 0  -1 -1  {together}   0 0  {together}  -1 -1"));
        list(&tree(&matrix(&[3, 3], &payoffs)), Concept::Stable).iter().any(|one| one.profile[0].is_one())
    };
    assert_eq!(["1/2 1/2", "1 1", "2 2"].map(is_first_stable), [true, false, false]);
}

#[test]
fn no_commitment_on_a_grid_beats_the_best() {
    for seed in 0..40 {
        let game = &tree(&random_matrix(&mut Random::stream(seed, 0), &[3, 3], 5));
        let leader = seed as usize % 2;
        let best = list(game, Concept::Leader(leader)).remove(0);
        assert!(is_best_reply(game, 1 - leader, &best.profile), "seed {seed}");
        assert_eq!(best.payoffs, expected(game, &best.profile), "seed {seed}");
        for profile in
            grid(3, 6).iter().flat_map(|own| grid(3, 1).into_iter().map(move |reply| pair(leader, own, &reply)))
        {
            let pays_more = expected(game, &profile)[leader] > best.payoffs[leader];
            assert!(!pays_more || !is_best_reply(game, 1 - leader, &profile), "seed {seed}");
        }
    }
}

#[test]
fn each_probability_of_a_logit_equilibrium_is_its_own_response() {
    for seed in 0..30 {
        let random = &mut Random::stream(seed, 0);
        let sizes = Vec::from_iter((0..2 + random.below(2)).map(|_| 2 + random.below(3)));
        let game = &tree(&random_matrix(random, &sizes, 10));
        let precision = *random.pick(&[0.0, 0.01, 0.7, 3.0, 40.0]);
        let found = list(game, Concept::Logit(precision)).remove(0);
        for (player, set) in game.sets().iter().enumerate() {
            let deviations = pure_deviations(game, player, &found.profile);
            let weight = |own: &Vec<Rational>| (precision * expected(game, own)[player].to_f64().value()).exp();
            let total: f64 = deviations.iter().map(weight).sum();
            for (own, probability) in deviations.iter().zip(&found.profile[set.actions.clone()]) {
                assert!((weight(own) / total - probability.to_f64().value()).abs() < 1e-9, "seed {seed}");
            }
        }
    }
}

/// Of three responses at a high precision, the branch from uniform play leads to the risk-dominant one (Turocy).
#[test]
fn logit_responses_stay_on_the_principal_branch() {
    let stag_hunt = tree(&matrix(&[2, 2], &fractions("4 4  0 3  3 0  3 3")));
    assert!(list(&stag_hunt, Concept::Logit(10.0))[0].profile[1].to_f64().value() > 0.999);
}
