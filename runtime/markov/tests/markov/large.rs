//! Processes that are large enough for iteration and lifting, and those on which plain value iteration goes wrong.

use std::cmp::Ordering;

use ludex_game::{Limits, Random, Rational};
use ludex_markov::{Objective, Request, Solution, solve};
use pretty_assertions::assert_eq;

use crate::{Action, Spec, end, float, fraction, process};

fn solved(nodes: &[Spec], discount: &Rational, gap: Option<f64>) -> Solution {
    let (process, roots) = process(nodes, discount);
    let objective = Objective::of_players(&process, Ordering::Less);
    let request = Request { everywhere: true, gap, ..Request::new(&objective, &roots[..1]) };
    solve(&process, request, &Limits::default()).unwrap().unwrap()
}

/// A robot pays for each step to the far corner, and may slip sideways. An opponent steers on some cells.
fn grid(side: usize, has_opponent: bool) -> Vec<Spec> {
    let cell = |cell: usize| {
        let (x, y) = (cell % side, cell / side);
        let towards = |(dx, dy): (isize, isize)| {
            x.saturating_add_signed(dx).min(side - 1) + side * y.saturating_add_signed(dy).min(side - 1)
        };
        let action = |(dx, dy)| Action {
            reward: -1,
            outcomes: vec![(towards((dx, dy)), 8), (towards((dy, dx)), 1), (towards((-dy, -dx)), 1)],
        };
        let mover = Some(usize::from(has_opponent && x % 4 == 1 && y % 4 == 2));
        Spec { mover, actions: [(-1, 0), (0, -1), (0, 1), (1, 0)].map(action).into() }
    };
    (0..side * side - 1).map(cell).chain([end(0)]).collect()
}

/// Each action leads anywhere, so elimination fills the rows. All ways lead on to the end, so play stops.
fn tangle(random: &mut Random, size: usize) -> Vec<Spec> {
    let node = |number: usize| {
        let action = |_| Action {
            reward: random.below(7) as i64 - 3,
            outcomes: vec![(random.below(size), 2), (random.below(size), 1), ((number + 9).min(size - 1), 1)],
        };
        Spec { mover: Some(number % 2), actions: (0..2).map(action).collect() }
    };
    (0..size - 1).map(node).chain([end(5)]).collect()
}

/// Where play is sure to stop, only the true values satisfy Bellman's equations.
fn assert_optimal(nodes: &[Spec], discount: &Rational) -> Vec<Rational> {
    let solution = solved(nodes, discount, None);
    let values: Vec<_> =
        (0..nodes.len()).map(|node| solution.exact_value(node as u32).unwrap().swap_remove(0)).collect();
    for (node, value) in nodes.iter().zip(&values).step_by(5) {
        let worths = node.actions.iter().map(|action| {
            let onward =
                |to: usize| if nodes[to].mover.is_some() { discount * &values[to] } else { values[to].clone() };
            action.probabilities().fold(Rational::from(action.reward), |sum, (to, odds)| sum + odds * onward(to))
        });
        assert_eq!(if node.mover == Some(1) { worths.min() } else { worths.max() }.as_ref(), Some(value));
    }
    values
}

#[test]
fn bounds_hold_the_exact_values() {
    let games = [
        (grid(23, false), fraction(1, 2)),
        (grid(23, true), Rational::ONE),
        (tangle(&mut Random(1), 510), fraction(9, 10)),
    ];
    for (nodes, discount) in games {
        let (values, near) = (assert_optimal(&nodes, &discount), solved(&nodes, &discount, Some(1e-6)));
        assert_eq!(near.exact_value(0), None);
        for (node, value) in (0..).zip(&values) {
            let [low, high] = near.bounds(node).unwrap().swap_remove(0);
            assert!(low <= *value && *value <= high && float(&(high - low)) <= 1e-6, "node {node}");
        }
    }
}

/// The values by plain value iteration, which is slow but sure if play soon stops.
fn iterated(nodes: &[Spec], discount: f64) -> Vec<f64> {
    let mut values = vec![0.0; nodes.len()];
    loop {
        let mut change = 0.0_f64;
        for (at, node) in nodes.iter().enumerate().rev() {
            let worth = |action: &Action| {
                let (mut sum, mut total) = (0.0, 0.0);
                for &(to, odds) in &action.outcomes {
                    sum += odds as f64 * values[to] * if nodes[to].mover.is_some() { discount } else { 1.0 };
                    total += odds as f64;
                }
                action.reward as f64 + sum / f64::max(total, 1.0)
            };
            let best = node.actions.iter().map(worth).reduce(if node.mover == Some(1) { f64::min } else { f64::max });
            change = change.max((best.unwrap() - values[at]).abs());
            values[at] = best.unwrap();
        }
        if change < 1e-12 {
            return values;
        }
    }
}

#[test]
fn deep_processes_agree_with_value_iteration() {
    let random = &mut Random(2);
    let mut tolls = grid(52, false);
    tolls.iter_mut().for_each(|node| node.actions.iter_mut().for_each(|it| it.reward *= 1 + random.below(4) as i64));
    // Only the far corner pays, and one cell in thirty is a hole.
    let mut lake = grid(52, false);
    lake.iter_mut().for_each(|node| node.actions.iter_mut().for_each(|action| action.reward = 0));
    (30..52 * 52).step_by(30).for_each(|cell| lake[cell] = end(0));
    lake[52 * 52 - 1] = end(1);
    let order = |stock: usize, size: usize| Action {
        reward: 3 - size as i64 - (stock / 500) as i64,
        outcomes: (0..3).map(|sold| ((stock + size).clamp(sold, 2999) - sold, 1)).collect(),
    };
    let shop = (0..3000).map(|stock| Spec { mover: Some(0), actions: vec![order(stock, 0), order(stock, 4)] });
    let games = [(tolls, 1000), (grid(52, true), 990), (lake, 900), (shop.collect(), 800)];
    for (number, (nodes, thousandths)) in games.into_iter().enumerate() {
        let near = solved(&nodes, &fraction(thousandths, 1000), Some(1e-6));
        for (node, value) in (0..).zip(iterated(&nodes, thousandths as f64 / 1000.0)).step_by(7) {
            let [low, high] = near.bounds(node).unwrap().swap_remove(0).map(|bound| float(&bound));
            assert!(low - 1e-9 <= value && value <= high + 1e-9 && high - low <= 1e-6, "game {number}, node {node}");
        }
    }
}

/// Haddad and Monmege's chain: from the middle, each end takes so many lucky tosses in a row, and any other starts again.
/// Value iteration hardly moves, and seems to have converged to 0.
fn two_ladders(rungs: usize) -> Vec<Spec> {
    let chance = |outcomes| Spec { mover: None, actions: vec![Action { reward: 0, outcomes }] };
    let ladder = |first: usize, prize| {
        (first..first + rungs).map(move |rung| chance(vec![(rung + 1, 1), (0, 1)])).chain([end(prize)])
    };
    [chance(vec![(1, 7), (rungs + 2, 3)])].into_iter().chain(ladder(1, 1)).chain(ladder(rungs + 2, 0)).collect()
}

#[test]
fn a_slowly_mixing_chain_gets_its_true_value() {
    for rungs in [5, 20, 45, 100, 400] {
        for gap in [None, Some(1e-6)] {
            let [low, high] = solved(&two_ladders(rungs), &Rational::ONE, gap).bounds(0).unwrap().swap_remove(0);
            assert!(low <= fraction(7, 10) && fraction(7, 10) <= high, "{rungs} rungs");
            assert!(float(&(high - low)) <= gap.unwrap_or(0.0), "{rungs} rungs");
        }
    }
}

#[test]
fn a_long_fair_walk_takes_the_product_of_its_distances() {
    let step =
        |at: usize| Spec { mover: None, actions: vec![Action { reward: 1, outcomes: vec![(at - 1, 1), (at + 1, 1)] }] };
    let nodes: Vec<_> = [end(0)].into_iter().chain((1..2000).map(step)).chain([end(0)]).collect();
    assert_eq!(solved(&nodes, &Rational::ONE, None).exact_value(700).unwrap()[0], Rational::from(700 * 1300));
}

/// Every upper bound is a fixed point on a ring where play can go round for nothing, so iteration from above is stuck.
#[test]
fn an_end_component_is_worth_its_best_way_out_or_nothing() {
    for (prize, value) in [(3, fraction(1, 1)), (-3, Rational::ZERO)] {
        let size = 600;
        let ring = |at: usize| {
            let onward = Action { reward: 0, outcomes: vec![((at + 1) % size, 1), (at * 7 % size, 1)] };
            let gamble = Action { reward: 0, outcomes: vec![(size, 1), (size + 1, 2 + at.abs_diff(400) as u64)] };
            Spec { mover: Some(0), actions: vec![gamble, onward] }
        };
        let nodes: Vec<_> = (0..size).map(ring).chain([end(prize), end(0)]).collect();
        assert_eq!(solved(&nodes, &Rational::ONE, None).exact_value(0).unwrap()[0], value);
        let near = solved(&nodes, &Rational::ONE, Some(1e-9));
        let [low, high] = near.bounds(0).unwrap().swap_remove(0);
        assert!(near.exact_value(0).is_none() && low <= value && value <= high && float(&(high - low)) <= 1e-9);
    }
}
