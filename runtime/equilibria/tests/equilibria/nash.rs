//! Lists of equilibria, against the definition of an extreme point and against published counts.

use std::collections::BTreeSet;

use ludex_equilibria::{BranchProbabilities, NashOptions, NormalForm, nash, nash_violation};
use ludex_game::information::Tree;
use ludex_game::{Random, Rational};
use ludex_test_games::{GameSpec, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{
    all_equilibria, efg, fractions, kuhn, limits, matrix, pure_profiles, random_matrix, small_trees, tree,
};

fn profiles(tree: &Tree, search: NashOptions) -> Vec<Vec<Rational>> {
    nash(tree, search, &limits()).unwrap().list.into_iter().map(|found| found.profile).collect()
}

/// The one solution of equations whose last entries are their right-hand sides.
fn solve_square(mut rows: Vec<Vec<Rational>>) -> Option<Vec<Rational>> {
    for column in 0..rows.len() {
        let found = (column..rows.len()).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, found);
        let pivot: Vec<_> = rows[column].iter().map(|entry| entry / &rows[column][column]).collect();
        for row in &mut rows {
            *row = row.iter().zip(&pivot).map(|(entry, own)| entry - own * &row[column]).collect();
        }
        rows[column] = pivot;
    }
    Some(rows.into_iter().filter_map(|mut row| row.pop()).collect())
}

/// Each mixture that some choice of tight constraints fixes. `against` is what it pays each of the other's moves.
fn corners(against: &[Vec<Rational>]) -> BTreeSet<Vec<Rational>> {
    let size = against[0].len();
    let unplayed = (0..size).map(|own| (0..size + 2).map(|place| u8::from(place == own).into()).collect());
    let best = against.iter().map(|row| [row.clone(), fractions("-1 0")].concat());
    let constraints: Vec<Vec<Rational>> = unplayed.chain(best).collect();
    let choices = (0..1u32 << constraints.len()).filter(|choice| choice.count_ones() as usize == size);
    let points = choices.filter_map(|choice| {
        let tight =
            constraints.iter().enumerate().filter(|(place, _)| choice >> place & 1 == 1).map(|(_, row)| row.clone());
        let mut point = solve_square(tight.chain([[vec![Rational::ONE; size], fractions("0 1")].concat()]).collect())?;
        let bound = point.pop()?;
        let pays = |row: &Vec<Rational>| row.iter().zip(&point).fold(Rational::ZERO, |sum, (a, b)| sum + a * b);
        (point.iter().all(|probabilities| *probabilities >= Rational::ZERO)
            && against.iter().all(|row| pays(row) <= bound))
        .then_some(point)
    });
    points.collect()
}

#[test]
fn extreme_equilibria_are_the_pairs_of_corners_in_equilibrium() {
    for seed in 0..160 {
        let random = &mut Random::stream(seed, 0);
        let (rows, columns) = (1 + random.below(4), 1 + random.below(4));
        // The largest payoffs need every width of integer.
        let (different, scale) = *random.pick(&[(2, 0), (3, 0), (3, 0), (50, 0), (1 << 30, 0), (3, 50), (3, 150)]);
        let scale = Rational::from(3).pow(scale);
        let mut payoffs: Vec<_> =
            (0..2 * rows * columns).map(|_| Rational::from(random.below(different)) * &scale).collect();
        if seed % 4 == 0 {
            payoffs = payoffs.chunks(2).flat_map(|cell| [cell[0].clone(), -&cell[0]]).collect();
        }
        let pay = |row: usize, column: usize, player: usize| payoffs[2 * (row * columns + column) + player].clone();
        let firsts =
            corners(&Vec::from_iter((0..columns).map(|column| (0..rows).map(|row| pay(row, column, 1)).collect())));
        let seconds =
            corners(&Vec::from_iter((0..rows).map(|row| (0..columns).map(|column| pay(row, column, 0)).collect())));
        let tree = tree(&matrix(&[rows, columns], &payoffs));
        let pairs =
            firsts.iter().flat_map(|first| seconds.iter().map(|second| [first.clone(), second.clone()].concat()));
        let expected = pairs.filter(|profile| {
            nash_violation(&tree, &BranchProbabilities::of(&tree, profile), &limits()).unwrap().is_none()
        });
        assert_eq!(profiles(&tree, NashOptions::default()), Vec::from_iter(expected), "seed {seed}");
    }
}

#[test]
fn a_coordination_game_has_an_equilibrium_for_each_support() {
    let payoffs = (0..36).flat_map(|cell| [0, 1].map(|_| u8::from(cell / 6 == cell % 6).into()));
    let found = all_equilibria(&tree(&matrix(&[6, 6], &Vec::from_iter(payoffs))));
    assert_eq!(Vec::from_iter(found.list.iter().map(|one| one.component)), Vec::from_iter((0..63).map(Some)));
}

#[test]
fn generic_matrices_have_an_odd_number_of_equilibria() {
    for seed in 0..10 {
        let found = all_equilibria(&tree(&random_matrix(&mut Random::stream(seed, 0), &[7, 8], 1 << 20)));
        assert_eq!(found.list.len() % 2, 1, "seed {seed}");
    }
}

#[test]
fn kuhn_poker_has_one_segment_along_which_the_jack_bluffs_up_to_a_third_of_the_time() {
    let found = all_equilibria(&tree(&kuhn(3))).list;
    assert_eq!(Vec::from_iter(found.iter().map(|one| one.profile[1].clone())), fractions("1/3 0"));
    assert!(found.iter().all(|one| one.component == Some(0)));
}

#[test]
fn a_tree_has_the_components_and_the_extreme_payoffs_of_its_normal_form() {
    for seed in 0..120 {
        let spec = GameSpec { sum: (seed % 4 == 0).then_some(0), ..small_trees(3) };
        let game = TestGame::random(&mut Random::stream(seed, 0), spec);
        let own = tree(&game);
        let form = NormalForm::reduced(&own, &limits()).unwrap();
        let flat = tree(&form.to_table(own.players(), |player| form.names(&game, &own, player)));
        let [from_tree, from_matrix] = [&own, &flat].map(|tree| all_equilibria(tree).list);
        assert!(from_tree.len() <= from_matrix.len(), "seed {seed}");
        let [first, second] = [from_tree, from_matrix].map(|list| {
            let range = |player: usize| BTreeSet::from_iter(list.iter().map(|one| one.payoffs[player].clone()));
            let ends = [0, 1].map(|player| (range(player).pop_first(), range(player).pop_last()));
            (list.iter().map(|one| one.component).max(), ends)
        });
        assert_eq!(first, second, "seed {seed}");
    }
}

#[test]
fn one_equilibrium_is_found_in_games_of_any_degeneracy() {
    let one = NashOptions { one: true, ..NashOptions::default() };
    for seed in 0..100 {
        let random = &mut Random::stream(seed, 0);
        let different = 2 + random.below(20);
        let spec = GameSpec { payoffs: different, ..small_trees(6) };
        let tree = if seed % 2 == 0 {
            tree(&TestGame::random(random, spec))
        } else {
            tree(&random_matrix(random, &[9, 12], different))
        };
        let [profile] = &profiles(&tree, one)[..] else { panic!("seed {seed}") };
        assert_eq!(
            nash_violation(&tree, &BranchProbabilities::of(&tree, profile), &limits()).unwrap(),
            None,
            "seed {seed}"
        );
    }
}

#[test]
fn one_equilibrium_is_found_where_floats_see_only_ties() {
    let payoffs =
        fractions("3 0 0 1 0 2 1 0").into_iter().map(|steps| Rational::ONE + steps * Rational::from(10).pow(-30));
    let tree = tree(&matrix(&[2, 2], &Vec::from_iter(payoffs)));
    assert_eq!(profiles(&tree, NashOptions { one: true, ..NashOptions::default() }), [fractions("2/3 1/3 1/4 3/4")]);
}

#[test]
fn pure_equilibria_are_the_pure_profiles_without_a_violation() {
    for seed in 0..60 {
        let spec = GameSpec { players: 1 + seed as usize % 3, ..small_trees(3) };
        let tree = tree(&TestGame::random(&mut Random::stream(seed, 0), spec));
        let mut expected = pure_profiles(&tree);
        expected.retain(|profile| {
            nash_violation(&tree, &BranchProbabilities::of(&tree, profile), &limits()).unwrap().is_none()
        });
        expected.sort();
        assert_eq!(profiles(&tree, NashOptions { pure: true, ..NashOptions::default() }), expected, "seed {seed}");
    }
}

/// Wichardt's game has an equilibrium in mixed strategies, but none in behaviour.
#[test]
fn without_perfect_recall_players_mix_whole_plans() {
    let second = "p 1 2 { 'l' 'r' }; p 2 1 { 'x' 'y' }";
    let game = efg(&format!(
        "p 1 1 {{ 'L' 'R' }}; {second}; t 1 -1; t -1 1; p 2 1; t -5 5; t -5 5; {second}; t -5 5; t -5 5; p 2 1; t -1 1; t 1 -1"
    ));
    let found = all_equilibria(&tree(&game));
    assert!(found.over_plans.is_some() && found.record.is_complete());
    assert_eq!(found.list[0].profile, fractions("1/2 0 0 1/2 1/2 1/2"));
}
