//! Normal forms, dominance and correlated equilibria.

use ludex_equilibria::{BranchProbabilities, Dominance, NormalForm, correlated, undominated};
use ludex_game::{Game, Random, Rational};
use ludex_test_games::{GameSpec, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{
    all_equilibria, efg, fractions, kuhn, limits, matrix, pure_profiles, random_matrix, recall, small_trees, tree,
};

fn form(game: &dyn Game) -> NormalForm {
    NormalForm::full(&tree(game), &limits()).unwrap()
}

#[test]
fn cells_pay_what_their_profiles_do() {
    for seed in 0..40 {
        let spec = GameSpec { players: 3, hiding: recall(seed % 2 == 0), ..small_trees(3) };
        let game = TestGame::random(&mut Random::stream(seed, 0), spec);
        let (tree, form) = (tree(&game), form(&game));
        let expected =
            pure_profiles(&tree).into_iter().map(|profile| BranchProbabilities::of(&tree, &profile).expected(&tree));
        assert_eq!(
            Vec::from_iter(form.cells().map(|cell| form.payoffs(cell))),
            Vec::from_iter(expected),
            "seed {seed}"
        );
    }
}

#[test]
fn reduced_strategies_leave_out_what_they_rule_out() {
    let game = efg("p 1 1 { 'stop' 'go' }; t 1 0; p 1 2 { 'l' 'r' }; t 0 0; t 2 0");
    let names = |form: NormalForm, player| form.names(&game, &tree(&game), player);
    assert_eq!(names(NormalForm::reduced(&tree(&game), &limits()).unwrap(), 0), ["stop *", "go l", "go r"]);
    assert_eq!((names(form(&game), 0).len(), names(form(&game), 1)), (4, vec!["*".to_string()]));
    let poker = NormalForm::reduced(&tree(&kuhn(3)), &limits()).unwrap();
    assert_eq!([0, 1].map(|player| poker.strategies(player).len()), [27, 64]);
}

#[test]
fn each_kind_of_dominance_removes_what_it_should() {
    let game = form(&matrix(&[5, 2], &fractions("4 0 0 0  0 0 4 0  1 0 1 0  2 0 2 0  4 0 -1 0")));
    let left = |mixed, weak| undominated(&game, Dominance { mixed, weak }, &limits()).unwrap().survivors.remove(0);
    assert_eq!((left(false, false), left(false, true)), (vec![0, 1, 3, 4], vec![0, 1, 3]));
    let game = form(&matrix(&[4, 2], &fractions("4 0 0 0  0 0 4 0  1 0 2 0  2 0 2 0")));
    let found = undominated(&game, Dominance { mixed: true, weak: false }, &limits()).unwrap();
    assert_eq!(found.survivors[0], [0, 1, 3]);
}

#[test]
fn every_removal_has_its_reason_and_strict_ones_spare_all_equilibria() {
    for seed in 0..200 {
        let game = random_matrix(&mut Random::stream(seed, 0), &[5, 3], 6);
        let (form, weak) = (form(&game), seed % 2 == 0);
        let found = undominated(&form, Dominance { mixed: true, weak }, &limits()).unwrap();
        for removal in &found.removals {
            let (player, other) = (removal.player, 1 - removal.player);
            let is_left = |cell| {
                let mut earlier = found.removals.iter().filter(|gone| gone.round < removal.round);
                !earlier.any(|gone| gone.player == other && gone.strategy == form.strategy_in(cell, other))
            };
            let cells =
                form.cells().filter(|&cell| form.strategy_in(cell, player) == removal.strategy && is_left(cell));
            let surpluses = Vec::from_iter(cells.map(|cell| {
                let shares = removal
                    .by
                    .iter()
                    .map(|(own, share)| share * &form.payoffs(form.switched(cell, player, *own))[player]);
                shares.fold(-&form.payoffs(cell)[player], |sum, share| sum + share)
            }));
            let (least, most) = (surpluses.iter().min().unwrap(), surpluses.iter().max().unwrap());
            assert!(*most > Rational::ZERO && (*least > Rational::ZERO || (weak && least.is_zero())), "seed {seed}");
        }
        for equilibrium in all_equilibria(&tree(&game)).list.iter().filter(|_| !weak) {
            let is_unused = |player: usize, strategy: usize| equilibrium.profile[5 * player + strategy].is_zero();
            assert!(found.removals.iter().all(|gone| is_unused(gone.player, gone.strategy)), "seed {seed}");
        }
    }
}

/// Aumann's example: advice that never tells both to dare beats every Nash equilibrium.
#[test]
fn correlation_in_chicken_pays_twenty_one_quarters() {
    let found = correlated(&form(&matrix(&[2, 2], &fractions("6 6 2 7 7 2 0 0"))), &limits()).unwrap();
    assert_eq!(found.lottery, Vec::from_iter(fractions("1/2 1/4 1/4").into_iter().enumerate()));
    assert_eq!(found.payoffs, fractions("21/4 21/4"));
}

#[test]
fn the_best_correlated_equilibrium_pays_at_least_as_much_as_any_of_nash() {
    for seed in 0..60 {
        let game = random_matrix(&mut Random::stream(seed, 0), &[3, 4], 2 + seed as usize % 8);
        let best = correlated(&form(&game), &limits()).unwrap().payoffs;
        let list = all_equilibria(&tree(&game)).list;
        assert!(list.iter().all(|one| &one.payoffs[0] + &one.payoffs[1] <= &best[0] + &best[1]), "seed {seed}");
    }
}
