//! Lists of all equilibria of three or more players, and of the symmetric ones.

use ludex_equilibria::{Equilibria, NashOptions, OneShotGame, nash};
use ludex_game::information::Tree;
use ludex_game::{Game, Random, Rational};
use ludex_test_games::{GameSpec, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{
    all_equilibria, fractions, grid, is_equilibrium, limits, matrix, random_matrix, small_trees, symmetric_matrix, tree,
};

const SYMMETRIC: NashOptions = NashOptions { symmetric: true, ..NashOptions::ALL };

fn profiles(found: &Equilibria) -> Vec<Vec<Rational>> {
    found.list.iter().map(|one| one.profile.clone()).collect()
}

fn is_listed(found: &Equilibria, profile: &[Rational]) -> bool {
    let is_near = |(own, other): (&Rational, &Rational)| (own - other).to_f64().value().abs() < 1e-5;
    found.list.iter().any(|one| one.profile.iter().zip(profile).all(is_near))
}

fn plays_alike(tree: &Tree, profile: &[Rational]) -> bool {
    tree.sets().iter().all(|set| profile[set.actions.clone()] == profile[..set.actions.len()])
}

#[test]
fn two_separate_games_have_every_pair_of_their_equilibria() {
    for seed in 0..12 {
        let random = &mut Random::stream(seed, 0);
        let sizes = [2 + seed as usize % 2, 2 + seed as usize % 2, 2, 2];
        let mut draw = |cells: usize| Vec::from_iter((0..2 * cells).map(|_| Rational::from(random.below(100_000))));
        let (first, second) = (draw(sizes[0] * sizes[1]), draw(4));
        let cells = first.chunks(2).flat_map(|own| second.chunks(2).flat_map(move |other| [own, other].concat()));
        let found = all_equilibria(&tree(&matrix(&sizes, &Vec::from_iter(cells))));
        let parts = [(&sizes[..2], &first), (&sizes[2..], &second)];
        let [first, second] = parts.map(|(sizes, payoffs)| profiles(&all_equilibria(&tree(&matrix(sizes, payoffs)))));
        let pairs = first.iter().flat_map(|own| second.iter().map(move |other| [&own[..], other].concat()));
        assert_eq!((profiles(&found), found.record.is_complete()), (pairs.collect(), true), "seed {seed}");
    }
}

/// Wilson's theorem gives the parity, and the path of logit responses leads to one that must be on the list.
#[test]
fn a_game_without_ties_has_an_odd_number_of_equilibria() {
    let shapes: [&[usize]; 6] = [&[2, 2, 2], &[2, 2, 2], &[3, 2, 2], &[3, 3, 2], &[2, 2, 2, 2], &[2, 2, 2]];
    for seed in 0..42 {
        let sizes = if seed == 0 { &[3, 3, 3] } else { shapes[seed as usize % shapes.len()] };
        let game = &tree(&random_matrix(&mut Random::stream(seed, 0), sizes, 1_000_000));
        let found = all_equilibria(game);
        assert!(found.record.is_complete() && found.list.len() % 2 == 1, "seed {seed}");
        let one = nash(game, NashOptions { one: true, ..NashOptions::ALL }, &limits()).unwrap().list.remove(0);
        assert!(is_listed(&found, &one.profile), "seed {seed}");
    }
}

#[test]
fn a_list_that_is_called_complete_has_every_equilibrium_on_a_grid() {
    let mut complete = 0;
    for seed in 0..60 {
        let random = &mut Random::stream(seed, 0);
        let game = &match seed % 4 {
            0 => tree(&TestGame::random(random, GameSpec { players: 3, payoffs: 20, ..small_trees(2) })),
            _ => tree(&random_matrix(random, &[2, 2, 2], 3 + seed as usize % 5)),
        };
        let found = all_equilibria(game);
        assert!(found.list.iter().all(|one| !one.error.is_zero() || is_equilibrium(game, &one.profile)), "seed {seed}");
        if found.record.is_complete() && game.is_matrix() {
            complete += 1;
            let extend = |all: Vec<Vec<Rational>>, _| {
                all.iter()
                    .flat_map(|known| grid(2, 4).into_iter().map(move |own| [&known[..], &own].concat()))
                    .collect()
            };
            for profile in (0..3).fold(vec![Vec::new()], extend) {
                assert!(is_listed(&found, &profile) || !is_equilibrium(game, &profile), "seed {seed}: {profile:?}");
            }
        }
    }
    assert!((5..45).contains(&complete), "{complete} lists are complete");
}

/// With `x`, `y` and `z` for the odds of the first moves, a is indifferent when `y = z`, b when `x + z = 1`, and c when
/// `xy = 1/4`. The last curve only touches the line that the others make.
#[test]
fn a_double_root_is_found_though_the_list_is_not_proved_complete() {
    let payoffs = fractions("0 1 3  1 0 0  -1 0 -1  0 0 0  0 0 -1  0 -1 0  0 0 -1  0 0 0");
    let found = all_equilibria(&tree(&matrix(&[2, 2, 2], &payoffs)));
    assert!(profiles(&found).contains(&fractions("1/2 1/2 1/2 1/2 1/2 1/2")) && !found.record.is_complete());
}

#[test]
fn the_symmetric_equilibria_are_those_of_all_in_which_the_players_play_alike() {
    for seed in 0..40 {
        let random = &mut Random::stream(seed, 0);
        let (players, moves) = *random.pick(&[(2, 3), (2, 5), (3, 2), (4, 2)]);
        let game = &tree(&symmetric_matrix(random, players, moves, 1_000_000));
        let (all, symmetric) = (all_equilibria(game), nash(game, SYMMETRIC, &limits()).unwrap());
        let alike: Vec<_> = profiles(&all).into_iter().filter(|profile| plays_alike(game, profile)).collect();
        assert!(symmetric.record.is_complete() && alike.iter().all(|own| is_listed(&symmetric, own)), "seed {seed}");
        assert_eq!(symmetric.list.len(), alike.len(), "seed {seed}");
        let one = nash(game, NashOptions { one: true, ..SYMMETRIC }, &limits()).unwrap();
        assert!(one.list.len() == 1 && is_listed(&symmetric, &one.list[0].profile), "seed {seed}");
    }
    let unequal = tree(&matrix(&[2, 2], &fractions("2 1  0 0  0 0  1 2")));
    assert!(nash(&unequal, SYMMETRIC, &limits()).unwrap_err().diagnostic().message.contains("symmetric game"));
}

#[test]
fn profiles_that_are_never_stored_give_what_the_tree_does() {
    let pure = NashOptions { pure: true, ..NashOptions::ALL };
    let random = &mut Random::stream(0, 0);
    let cases =
        [(random_matrix(random, &[5, 4, 4, 4, 4, 4], 3), pure), (symmetric_matrix(random, 12, 2, 50), SYMMETRIC)];
    for (game, options) in cases {
        let (_, found) = OneShotGame::in_place_of_tree(&game, game.start(), options, &limits()).unwrap().unwrap();
        let tree = &tree(&game);
        assert!(!found.list.is_empty() && found.record.is_complete());
        if options.pure {
            assert_eq!(found.list, nash(tree, options, &limits()).unwrap().list);
        }
        for one in found.list.iter().filter(|_| options.symmetric).take(2) {
            let mut deviation = one.profile.clone();
            deviation[..2].clone_from_slice(&fractions("1 0"));
            let gain = &crate::games::expected(tree, &deviation)[0] - &one.payoffs[0];
            assert!(gain.to_f64().value() < 1e-4 && (one.profile[0].is_zero() || gain.to_f64().value() > -1e-4));
        }
    }
}
