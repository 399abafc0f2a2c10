//! Replicator dynamics against exact solutions and conserved quantities.

use ludex_equilibria::{NormalForm, Replicator, Shares};

use crate::games::{fractions, limits, matrix, tree};

fn follow(sizes: &[usize], payoffs: &str, from: Shares, time: f64) -> Shares {
    let game = &tree(&matrix(sizes, &fractions(payoffs)));
    let form = &NormalForm::reduced(game, &limits()).unwrap();
    let replicator = match from.len() {
        1 => Replicator::of_one_population(game, form).unwrap().unwrap(),
        _ => Replicator::of_each_player(form).unwrap(),
    };
    replicator.follow(&from, [time, f64::INFINITY], &limits(), |_, _| true).unwrap()
}

#[test]
fn a_constant_advantage_gives_logistic_growth() {
    for time in [0.0, 0.5, 7.0, -3.0, 1e9] {
        let shares = follow(&[2, 2], "3 3  0 4  4 0  1 1", vec![vec![0.99, 0.01]], time);
        assert!((shares[0][1] - 1.0 / (1.0 + 99.0 * f64::exp(-time))).abs() < 1e-10, "{time}: {shares:?}");
    }
}

#[test]
fn cycles_keep_the_product_of_the_shares() {
    let roshambo = "0 0  -1 1  1 -1   1 -1  0 0  -1 1   -1 1  1 -1  0 0";
    let cases = [
        (&[3, 3], roshambo, vec![vec![0.6, 0.3, 0.1]]),
        (&[2, 2], "1 0  0 1  0 1  1 0", vec![vec![0.9, 0.1], vec![0.3, 0.7]]),
    ];
    for (sizes, payoffs, from) in cases {
        let product = |shares: &Shares| shares.iter().flatten().product::<f64>();
        let later = follow(sizes, payoffs, from.clone(), 50.0);
        assert!(
            (product(&later) - product(&from)).abs() < 1e-10 && (later[0][0] - from[0][0]).abs() > 0.01,
            "{later:?}"
        );
    }
}

#[test]
fn a_strategy_that_is_absent_stays_so_and_a_rare_one_comes_back() {
    let hawks = "3 3  1 4  4 1  0 0";
    assert_eq!(follow(&[2, 2], hawks, vec![vec![1.0, 0.0]], 1e12), [[1.0, 0.0]]);
    assert!((follow(&[2, 2], hawks, vec![vec![1.0, 1e-200]], 1e12)[0][1] - 0.5).abs() < 1e-9);
}
