//! Equilibria of three or more players, checked against every pure deviation.

use ludex_equilibria::{BranchProbabilities, Ending, Equilibrium, NashMethod, NashOptions, nash, regrets};
use ludex_game::information::Tree;
use ludex_game::{Random, Rational};
use ludex_test_games::{GameSpec, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{
    all_equilibria, efg_of, fractions, limits, matrix, pure_deviations, random_matrix, small_trees, symmetric_matrix,
    tree,
};

const ONE: NashOptions = NashOptions { one: true, ..NashOptions::ALL };

/// The numerical search's own answer, after checking the error that it states.
fn checked_equilibrium(tree: &Tree, seed: u64) -> Equilibrium {
    let mut found = nash(tree, ONE, &limits()).unwrap();
    assert!(found.record.runs().all(|(_, ending)| ending != Ending::Missed), "seed {seed}");
    let equilibrium = found.list.remove(0);
    let payoffs = |profile: &[Rational]| BranchProbabilities::of(tree, profile).expected(tree);
    let own = payoffs(&equilibrium.profile);
    let gains = (0..tree.players().len()).flat_map(|player| {
        let deviations = pure_deviations(tree, player, &equilibrium.profile);
        Vec::from_iter(deviations.iter().map(|profile| &payoffs(profile)[player] - &own[player]))
    });
    assert_eq!(gains.max().unwrap(), equilibrium.error, "seed {seed}");
    let all = tree.outcomes().iter().flatten();
    let range = all.clone().max().unwrap() - all.min().unwrap();
    assert!(&equilibrium.error * Rational::from(1_000_000_000) <= range, "seed {seed}");
    equilibrium
}

#[test]
fn symmetric_matrices_get_an_equilibrium() {
    for seed in 0..300 {
        let random = &mut Random::stream(seed, 0);
        let (players, moves) = *random.pick(&[(3, 2), (3, 3), (3, 4), (3, 4), (4, 2), (4, 3)]);
        let different = *random.pick(&[2, 4, 10, 10, 1000]);
        checked_equilibrium(&tree(&symmetric_matrix(random, players, moves, different)), seed);
    }
}

#[test]
fn other_matrices_get_an_equilibrium() {
    for seed in 0..150 {
        let random = &mut Random::stream(seed, 0);
        let sizes = Vec::from_iter((0..3 + random.below(2)).map(|_| 2 + random.below(3)));
        let different = *random.pick(&[2, 4, 10, 1000]);
        checked_equilibrium(&tree(&random_matrix(random, &sizes, different)), seed);
    }
}

#[test]
fn trees_get_an_equilibrium() {
    for seed in 0..150 {
        let random = &mut Random::stream(seed, 0);
        let spec = GameSpec { players: 3, payoffs: *random.pick(&[2, 4, 20]), ..small_trees(4) };
        checked_equilibrium(&tree(&TestGame::random(random, spec)), seed);
    }
}

/// The game of Nau, Gomez Canovas and Hansen, whose only equilibrium is irrational.
fn irrational_game(scales: [Rational; 3]) -> Tree {
    let payoffs = fractions("3 0 2  1 0 0  0 2 0  0 1 0  0 1 0  0 3 0  1 0 0  2 0 3");
    tree(&matrix(
        &[2, 2, 2],
        &Vec::from_iter(payoffs.iter().zip(scales.iter().cycle()).map(|(own, scale)| own * scale)),
    ))
}

#[test]
fn every_digit_of_an_irrational_equilibrium_is_right_at_any_scale() {
    let root = 601f64.sqrt();
    let expected = [(53.0 - root) / 46.0, (root - 13.0) / 24.0, (root - 23.0) / 4.0];
    for exponents in [[0, 0, 0], [400, 400, 400], [-30, -30, -30], [12, 0, 0]] {
        let found =
            checked_equilibrium(&irrational_game(exponents.map(|exponent| Rational::from(10).pow(exponent))), 0);
        let unit = 10f64.powi(
            -(6..16)
                .find(|&decimals| {
                    found
                        .profile
                        .iter()
                        .all(|own| (own * Rational::from(10).pow(decimals as isize)).denominator().is_one())
                })
                .unwrap(),
        );
        for (first, expected) in found.profile.iter().step_by(2).zip(expected) {
            assert!((first.to_f64().value() - expected).abs() <= unit / 2.0, "{exponents:?}: {first}");
        }
    }
}

#[test]
fn a_profile_that_misses_the_gap_is_not_listed() {
    let game = irrational_game([Rational::ONE, Rational::ONE, Rational::ONE]);
    let with_gap = |gap| nash(&game, NashOptions { gap: Some(gap), ..NashOptions::default() }, &limits()).unwrap();
    let found = with_gap(0.0);
    assert!(found.list.is_empty() && found.near_miss.is_some() && !found.record.is_complete());
    assert!(with_gap(1e-12).list[0].error.to_f64().value() <= 1e-12);
}

/// In each of so many public states, three players choose at once. `payoffs` is asked for each cell of each state.
fn matrix_in_each_state(states: usize, mut payoffs: impl FnMut(usize) -> String) -> Tree {
    let odds: String = (0..states).map(|state| format!("'s{state}' 1/{states} ")).collect();
    let mut nodes = format!("c 1 {{ {odds} }}");
    for state in 1..=states {
        for cell in 0..8 {
            for (player, _) in [(1, 8), (2, 4), (3, 2)].into_iter().filter(|(_, cells)| cell % cells == 0) {
                nodes += &format!("; p {player} {state} {{ 'l' 'r' }}");
            }
            nodes += &format!("; t {}", payoffs(cell));
        }
    }
    tree(&efg_of(3, &nodes))
}

#[test]
fn a_game_of_hundreds_of_moves_gets_an_equilibrium() {
    let mut random = Random::stream(0, 0);
    let game = matrix_in_each_state(45, |_| [0; 3].map(|_| random.below(11).to_string()).join(" "));
    let found = nash(&game, ONE, &limits()).unwrap().list.remove(0);
    let (gains, _) = regrets(&game, &BranchProbabilities::of(&game, &found.profile), &limits()).unwrap();
    assert!(gains.iter().all(|gain| gain.to_f64().value() <= 1e-8), "{gains:?}");
}

#[test]
fn pure_equilibria_are_found_where_the_normal_form_is_too_large() {
    let game = matrix_in_each_state(8, |cell| if cell % 7 == 0 { "1 1 1" } else { "0 0 0" }.to_owned());
    let pure = nash(&game, NashOptions { pure: true, ..NashOptions::default() }, &limits()).unwrap();
    assert_eq!((pure.list.len(), pure.record.is_complete()), (256, true));
    assert!(pure.list.iter().all(|one| one.payoffs == fractions("1 1 1")));
    let all = all_equilibria(&game);
    assert_eq!(all.list.len(), 257);
    let expected = [
        (NashMethod::PureEnumeration, Ending::Exhausted),
        (NashMethod::SupportEnumeration, Ending::TooLarge),
        (NashMethod::Numerical, Ending::FoundOne),
    ];
    assert_eq!(Vec::from_iter(all.record.runs()), expected);
}

#[test]
fn an_equilibrium_is_not_exact_if_a_subgame_off_its_path_is_not() {
    let last = |left: &str, right: &str| format!("p 3 1 {{ 'l' 'r' }}; t {left}; t {right}");
    let second = |left, right| format!("p 2 1 {{ 'l' 'r' }}; {left}; {right}");
    let up = second(last("3 0 2", "1 0 0"), last("0 2 0", "0 1 0"));
    let down = second(last("0 1 0", "0 3 0"), last("1 0 0", "2 0 3"));
    let game = efg_of(3, &format!("p 1 1 {{ 'out' 'in' }}; t 3 3 3; p 1 2 {{ 'u' 'd' }}; {up}; {down}"));
    let found = nash(&tree(&game), NashOptions { subgame_perfect: true, ..NashOptions::default() }, &limits()).unwrap();
    let [only] = &found.list[..] else { panic!("{found:?}") };
    assert_eq!(only.payoffs, fractions("3 3 3"));
    assert!((f64::MIN_POSITIVE..=3e-9).contains(&only.error.to_f64().value()), "{only:?}");
}
