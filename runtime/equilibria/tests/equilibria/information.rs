//! Recall, uniform strategies and powers, against trying every strategy.

use std::collections::BTreeSet;

use ludex_equilibria::powers;
use ludex_game::information::{Tree, TreeNode, knows_how, no_miracles, perfect_recall, require_subgame, tree_size};
use ludex_game::{Game, PlayerSet, Random, Rational};
use ludex_test_games::{GameSpec, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{efg, kuhn, limits, matrix, pure_deviations, recall, small_trees, tree};

fn spec(seed: u64) -> GameSpec {
    GameSpec { hiding: recall(seed.is_multiple_of(2)), ..small_trees(4) }
}

/// The outcomes that the first player's part of a pure profile allows.
fn allowed(tree: &Tree, profile: &[Rational], node: usize) -> BTreeSet<usize> {
    let open = |&(branch, _): &(usize, usize)| {
        tree.mover(node) != Some(0) || profile[tree.sets()[tree.set_at(node).unwrap()].actions.start + branch].is_one()
    };
    match tree.node(node) {
        TreeNode::End { outcome } => [outcome as usize].into(),
        _ => {
            tree.children(node).enumerate().filter(open).flat_map(|(_, child)| allowed(tree, profile, child)).collect()
        }
    }
}

fn forced(tree: &Tree) -> BTreeSet<BTreeSet<usize>> {
    let strategies = pure_deviations(tree, 0, &vec![Rational::ZERO; tree.actions().len()]);
    strategies.iter().map(|profile| allowed(tree, profile, 0)).collect()
}

#[test]
fn knowing_how_is_having_a_strategy_whose_ends_all_meet_the_goal() {
    let mut known = 0;
    for seed in 0..600 {
        let game = TestGame::random(&mut Random::stream(seed, 0), spec(seed));
        let tree = tree(&game);
        let is_good = |power: &BTreeSet<usize>| power.iter().all(|&outcome| !tree.outcomes()[outcome][0].is_zero());
        let goal = &mut |end: &[u64]| {
            let mut payoffs = [Rational::ZERO, Rational::ZERO];
            game.payoffs(end, &mut payoffs).map(|()| !payoffs[0].is_zero())
        };
        let found = knows_how(&game, PlayerSet::only(0), &[game.start()], goal, &limits()).unwrap();
        assert_eq!(found.is_some(), forced(&tree).iter().any(is_good), "seed {seed}");
        let Some(choices) = found else { continue };
        let mut profile = vec![Rational::ZERO; tree.actions().len()];
        for (state, chosen) in choices {
            let node = tree.nodes().find(|&node| tree.state(node) == state).unwrap();
            profile[tree.sets()[tree.set_at(node).unwrap()].actions.start + chosen.0 as usize] = Rational::ONE;
        }
        let ends = allowed(&tree, &profile, 0);
        assert!(!ends.is_empty() && is_good(&ends), "seed {seed}");
        known += 1;
    }
    assert!((100..500).contains(&known), "{known}");
}

#[test]
fn powers_are_the_minimal_sets_that_strategies_allow() {
    for seed in 0..200 {
        let tree = tree(&TestGame::random(&mut Random::stream(seed, 0), spec(seed)));
        let all = forced(&tree);
        let minimal = all.iter().filter(|power| all.iter().all(|other| other == *power || !other.is_subset(power)));
        let outcome = |node| Ok(allowed(&tree, &[], node).into_iter().sum());
        assert_eq!(
            powers(&tree, PlayerSet::only(0), outcome, &limits()).unwrap(),
            Vec::from_iter(minimal.cloned()),
            "seed {seed}"
        );
    }
}

#[test]
fn recall_is_perfect_when_every_node_of_a_set_has_the_same_experience() {
    for seed in 0..300 {
        let game = TestGame::random(&mut Random::stream(seed, 0), spec(seed));
        let tree = tree(&game);
        let experience = |node| {
            let path = std::iter::successors(tree.origin(node), |&(parent, _)| tree.origin(parent));
            Vec::from_iter(
                path.filter(|&(at, _)| tree.mover(at) == Some(0)).map(|(at, branch)| (tree.set_at(at), branch)),
            )
        };
        let mut own = tree.nodes().filter(|&node| tree.mover(node) == Some(0));
        let expected =
            own.all(|node| experience(node) == experience(tree.sets()[tree.set_at(node).unwrap()].first_node));
        let lapse = perfect_recall(&game, game.start(), 0, &limits()).unwrap();
        assert_eq!(lapse.is_none(), expected, "seed {seed}");
        if let Some(lapse) = lapse {
            let [first, second] =
                [lapse.first, lapse.second].map(|play| tree.nodes().find(|&node| tree.play_to(node) == play).unwrap());
            assert!(
                tree.set_at(first) == tree.set_at(second) && experience(first) != experience(second),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn counting_agrees_with_building() {
    let cube = matrix(&[2, 3, 2], &vec![Rational::ZERO; 36]);
    let games = Vec::from_iter((0..50).map(|seed| TestGame::random(&mut Random::stream(seed, 0), spec(seed))));
    for (seed, game) in games.iter().map(|game| game as &dyn Game).chain([&kuhn(3) as &dyn Game, &cube]).enumerate() {
        let (tree, size) = (tree(game), tree_size(game, game.start(), &limits()).unwrap());
        assert_eq!(size.histories, tree.nodes().len().into(), "seed {seed}");
        assert_eq!(size.terminals, tree.nodes().filter(|&node| tree.moves(node).is_empty()).count().into());
        let sets = (0..tree.players().len()).map(|player| tree.sets_of(player).count().into());
        assert_eq!(size.information_sets, Vec::from_iter(sets), "seed {seed}");
    }
}

#[test]
fn a_blind_choice_is_a_miracle_and_starts_no_subgame() {
    let game = efg("p 1 1 { 'c' 'd' }; p 2 1 { 'x' 'y' }; t 1 0; t 0 1; p 2 1; t 0 1; t 1 0");
    let miracle = no_miracles(&game, game.start(), 1, &limits()).unwrap().unwrap();
    assert_eq!(miracle.write(&game, game.start()), ("c; x".to_string(), "d; x".to_string()));
    assert_eq!(no_miracles(&game, game.start(), 0, &limits()).unwrap(), None);
    let error = require_subgame(&game, tree(&game).state(1), &limits()).unwrap_err();
    assert_eq!(error.diagnostic().notes[0], "b cannot tell `c` from `d`");
    assert!(require_subgame(&game, tree(&game).state(2), &limits()).is_ok());
}
