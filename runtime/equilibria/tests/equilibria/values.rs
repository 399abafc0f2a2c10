//! Values of constant-sum games and best responses.

use ludex_equilibria::{BranchProbabilities, approximate, best_response, regrets, solve};
use ludex_game::{Random, Rational};
use ludex_test_games::{GameSpec, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{efg, fractions, kuhn, limits, matrix, pure_deviations, recall, small_trees, tree};

#[test]
fn kuhn_poker_costs_the_first_player_an_eighteenth() {
    let game = kuhn(3);
    assert_eq!(solve(&game, &tree(&game), &limits()).unwrap().payoffs, fractions("-1/18 1/18"));
}

#[test]
fn no_pure_strategy_beats_the_solution_and_learning_comes_as_close_as_it_says() {
    for seed in 0..150 {
        let spec = GameSpec { sum: Some(0), payoffs: 2 + seed as usize % 9, ..small_trees(4) };
        let game = TestGame::random(&mut Random::stream(seed, 0), spec);
        let tree = tree(&game);
        let solution = solve(&game, &tree, &limits()).unwrap();
        for player in 0..2 {
            let deviations = pure_deviations(&tree, player, &solution.profile);
            let best = deviations
                .iter()
                .map(|profile| BranchProbabilities::of(&tree, profile).expected(&tree)[player].clone())
                .max();
            assert_eq!(best.as_ref(), Some(&solution.payoffs[player]), "seed {seed}");
        }
        let near = approximate(&game, &tree, 1e-4, &limits()).unwrap().unwrap();
        let profile: Vec<_> =
            near.profile.iter().map(|&probabilities| Rational::try_from(probabilities).unwrap()).collect();
        let (gains, _) = regrets(&tree, &BranchProbabilities::of(&tree, &profile), &limits()).unwrap();
        let measured = (&gains[0] + &gains[1]).to_f64().value() / 2.0;
        assert!(near.exploitability <= 1e-4 && (measured - near.exploitability).abs() < 1e-9, "seed {seed}");
        assert!((near.payoffs[0] - solution.payoffs[0].to_f64().value()).abs() <= 2e-4, "seed {seed}");
    }
}

#[test]
fn differences_that_floats_cannot_see_are_solved_exactly() {
    for exponent in [20, 400] {
        let tiny = Rational::from(10).pow(-exponent);
        let [a, b, c, d] = [3, 0, 1, 2].map(|steps| Rational::ONE + &tiny * Rational::from(steps));
        let game = matrix(&[2, 2], &[a, b, c, d].into_iter().flat_map(|own| [own.clone(), -own]).collect::<Vec<_>>());
        assert_eq!(solve(&game, &tree(&game), &limits()).unwrap().profile, fractions("1/4 3/4 1/2 1/2"));
    }
}

#[test]
fn a_best_response_is_the_best_pure_strategy_unless_its_player_is_absent_minded() {
    for seed in 0..120 {
        let random = &mut Random::stream(seed, 0);
        let tree = tree(&TestGame::random(random, GameSpec { hiding: recall(seed % 3 != 0), ..small_trees(3) }));
        let probabilities = tree.sets().iter().flat_map(|_| fractions(["0 1", "1 0", "1/3 2/3"][random.below(3)]));
        let profile: Vec<_> = probabilities.collect();
        let payoff = |profile: &[Rational]| BranchProbabilities::of(&tree, profile).expected(&tree)[0].clone();
        let best_pure = pure_deviations(&tree, 0, &profile).iter().map(|profile| payoff(profile)).max().unwrap();
        let response = best_response(&tree, &BranchProbabilities::of(&tree, &profile), 0, &limits()).unwrap();
        assert!(response.payoff == best_pure || (!response.proved && response.payoff > best_pure), "seed {seed}");
        let mut replied = profile;
        let own = tree.sets_of(0).flat_map(|set| tree.sets()[set].actions.clone());
        own.for_each(|action| replied[action] = response.profile[action].clone());
        assert_eq!(payoff(&replied), response.payoff, "seed {seed}");
    }
}

#[test]
fn the_absent_minded_driver_drives_on_two_times_in_three() {
    let game = efg("p 1 1 { 'exit' 'drive' }; t 0 0; p 1 1; t 4 -4; t 1 -1");
    let tree = tree(&game);
    let response = best_response(&tree, &BranchProbabilities::of(&tree, &fractions("1 0")), 0, &limits()).unwrap();
    assert_eq!((response.profile, response.payoff.to_string()), (fractions("1/3 2/3"), "4/3".to_string()));
    let refusal = solve(&game, &tree, &limits()).unwrap_err().into_diagnostic();
    assert!(refusal.message.contains("perfect recall") && refusal.notes[1].contains("`nash`"), "{refusal:?}");
}
