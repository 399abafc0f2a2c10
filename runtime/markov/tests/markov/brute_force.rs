//! Small random games of two opposed players, with and without a discount.

use std::cmp::Ordering;

use ludex_game::{Limits, Random, Rational};
use ludex_markov::{Objective, Request, solve};

use crate::{Action, Spec, end, fixed_point, float, fraction, process, variations};

/// A discount so slight that it only gives an endless play a total: a vast one, if it earns on average.
const NEARLY_ONE: f64 = 1.0 - 1e-9;
const VAST: f64 = 1e4;

/// `rewards` are drawn from. Many zeros make end components that earn nothing.
fn random_game(random: &mut Random, players: usize, rewards: &[i64]) -> Vec<Spec> {
    let size = 3 + random.below(5);
    let node = |number: usize| {
        if number > 0 && random.below(4) == 0 {
            return end(random.below(9) as i64 - 4);
        }
        let mover = Some(random.below(players + 1)).filter(|mover| *mover < players);
        let count = if mover.is_some() { 1 + random.below(3) } else { 1 };
        let action = |_| {
            let outcomes =
                (0..1 + random.below(3) / 2).map(|_| (random.below(size), 1 + random.below(3) as u64)).collect();
            Action { reward: *random.pick(rewards), outcomes }
        };
        Spec { mover, actions: (0..count).map(action).collect() }
    };
    (0..size).map(node).collect()
}

/// What a profile pays the first player from node 0. The first copy of the nodes is for before the players' first step.
fn payoff(nodes: &[Spec], profile: &[usize], discount: f64) -> f64 {
    let size = nodes.len();
    let row = |number: usize| {
        let (node, mut row) = (&nodes[number % size], vec![0.0; 2 * size + 1]);
        let (action, has_begun) = (&node.actions[profile[number % size]], number >= size || node.mover.is_some());
        let total: u64 = action.outcomes.iter().map(|(_, odds)| odds).sum();
        for &(target, odds) in &action.outcomes {
            let factor = if has_begun && nodes[target].mover.is_some() { discount } else { 1.0 };
            row[target + size * usize::from(has_begun)] += odds as f64 / total as f64 * factor * NEARLY_ONE;
        }
        row[2 * size] = action.reward as f64;
        row
    };
    fixed_point((0..2 * size).map(row).collect())[0]
}

/// Returns whether best play has a total.
fn verify(nodes: &[Spec], discount: &Rational, has_one_sign: bool, seed: u64) -> bool {
    let (process, roots) = process(nodes, discount);
    let (objective, limits) = (Objective::of_players(&process, Ordering::Less), Limits::default());
    let request = Request { everywhere: true, ..Request::new(&objective, &roots[..1]) };
    let solution = solve(&process, request, &limits).unwrap().unwrap();
    let found: Vec<_> = (0..nodes.len()).map(|node| solution.choices(&process, node as u32)[0].0).collect();
    let reply = |player: usize| {
        let free = |node: usize| (nodes[node].mover == Some(player)).then_some(nodes[node].actions.len());
        let sign = [1.0, -1.0][player];
        let payoffs =
            variations(&found, free).into_iter().map(|profile| sign * payoff(nodes, &profile, float(discount)));
        sign * payoffs.fold(f64::MIN, f64::max)
    };
    let (at_most, at_least) = (reply(0), reply(1));
    if let Some(lasso) = solution.lasso(&process, roots[0], &limits).unwrap() {
        assert!(!has_one_sign || at_least > VAST || at_most < -VAST, "seed {seed}: {nodes:?}");
        assert_eq!(lasso.cycle[0].0, lasso.cycle[lasso.cycle.len() - 1].2, "seed {seed}");
        assert!((at_most - at_least).abs() < 1e-4 * (1.0 + at_most.abs()), "seed {seed}: {nodes:?}");
        return false;
    }
    let value = solution.exact_value(roots[0]).unwrap();
    let is_near = |bound: f64| (bound - float(&value[0])).abs() < 1e-4;
    assert!(is_near(at_most) && is_near(at_least), "seed {seed}: {at_least} {} {at_most} {nodes:?}", value[0]);
    assert_eq!(value[1], -&value[0], "seed {seed}");
    let alone = solve(&process, Request::new(&objective, &roots[..1]), &limits).unwrap().unwrap();
    assert_eq!(alone.exact_value(roots[0]), Some(value), "seed {seed}");
    true
}

fn count_settled(rewards: &[i64], discount: &Rational, seeds: u64) -> usize {
    let has_one_sign = rewards.iter().all(|own| *own >= 0) || rewards.iter().all(|own| *own <= 0);
    let is_settled = |seed: &u64| {
        let nodes = random_game(&mut Random::stream(*seed, 0), 1 + *seed as usize % 2, rewards);
        verify(&nodes, discount, has_one_sign, *seed)
    };
    let more = std::env::var("LUDEX_SEEDS").map_or(0, |range| range.rsplit('.').next().unwrap().parse().unwrap());
    (0..seeds.max(more)).filter(is_settled).count()
}

#[test]
fn discounted_games_have_the_value_of_their_best_positional_strategies() {
    assert!(count_settled(&[-3, -1, 0, 0, 2, 5], &fraction(9, 10), 300) > 230);
}

#[test]
fn endless_play_that_earns_nothing_is_worth_nothing() {
    assert!(count_settled(&[0], &Rational::ONE, 400) >= 400);
}

#[test]
fn costs_and_prizes_add_up_unless_they_never_stop() {
    assert!(count_settled(&[0, 0, -1, -2], &Rational::ONE, 300) > 120);
    assert!(count_settled(&[0, 0, 0, 1], &Rational::ONE, 300) > 120);
}

#[test]
fn gains_and_losses_may_cancel_on_a_cycle() {
    assert!(count_settled(&[-1, 0, 0, 1], &Rational::ONE, 600) > 150);
}
