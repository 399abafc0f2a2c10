//! Games with cycles, against a trial of every stationary strategy.

use ludex_game::graph::Graph;
use ludex_game::{Game, Rational, Scoring};
use ludex_solve::{Extent, Method, Options, SolvedGraph, Ties};
use ludex_test_games::{GameSpec, TestGame, TestNode, Topology};
use pretty_assertions::assert_eq;

use crate::games::pig;
use crate::{answer, on_threads};

/// A player's payoff at the start when each mover takes the successor in `profile`, by squaring the matrix of steps.
fn payoff(game: &TestGame, profile: &[usize], player: usize) -> f64 {
    let size = game.nodes.len();
    let mut steps = vec![vec![0.0; size]; size];
    for (number, node) in game.nodes.iter().enumerate() {
        match node {
            TestNode::Choice(_, successors) => steps[number][successors[profile[number]]] = 1.0,
            TestNode::Chance(outcomes) => {
                let total: u64 = outcomes.iter().map(|(_, weight)| weight).sum();
                outcomes.iter().for_each(|(next, weight)| steps[number][*next] += *weight as f64 / total as f64);
            }
            _ => steps[number][number] = 1.0,
        }
    }
    for _ in 0..if game.info().chance { 14 } else { 3 } {
        let mut squared = vec![vec![0.0; size]; size];
        for (from, via) in
            (0..size * size).map(|pair| (pair / size, pair % size)).filter(|(from, via)| steps[*from][*via] > 1e-30)
        {
            squared[from].iter_mut().zip(&steps[via]).for_each(|(sum, onward)| *sum += steps[from][via] * onward);
        }
        steps = squared;
    }
    let paid = |(node, probability): (&TestNode, &f64)| {
        if let TestNode::End(payoffs) = node { payoffs[player] as f64 * probability } else { 0.0 }
    };
    game.nodes.iter().zip(&steps[0]).map(paid).sum()
}

/// The most that `player` can get by changing her part of `profile`.
fn best_reply(game: &TestGame, profile: &[usize], player: usize) -> f64 {
    let mut profiles = vec![profile.to_vec()];
    for (number, node) in game.nodes.iter().enumerate() {
        if matches!(node, TestNode::Choice(mover, _) if *mover == player) {
            let with = |profile: &Vec<usize>, made| [&profile[..number], &[made], &profile[number + 1..]].concat();
            profiles = (0..node.successors().len())
                .flat_map(|made| profiles.iter().map(move |profile| with(profile, made)))
                .collect();
        }
    }
    profiles.iter().map(|profile| payoff(game, profile, player)).fold(f64::MIN, f64::max)
}

/// Checks that the moves that make progress earn the value, and are an equilibrium. Returns whether there is a value.
fn verify(game: &TestGame, ties: Ties, seed: u64) -> bool {
    let limits = on_threads(1);
    let graph = Graph::explore(game, &[0], &limits).unwrap();
    let Ok(solved) = SolvedGraph::new(game, graph, ties, &limits) else { return false };
    let (graph, value) = (solved.graph(), solved.value(&[0]).unwrap());
    let mut profile = vec![0; game.nodes.len()];
    for position in graph.positions() {
        let made = solved.progress(game, graph.state(position)).unwrap().first().copied();
        profile[graph.state(position)[0] as usize] = made.map_or(0, |made| made.0 as usize);
    }
    for (player, value) in value.iter().map(Rational::to_f64_fast).enumerate() {
        assert!((payoff(game, &profile, player) - value).abs() < 1e-6, "seed {seed}");
        assert!(best_reply(game, &profile, player) < value + 1e-6, "seed {seed}");
    }
    let answer = answer(game, ties, Extent::BestMoves);
    assert_eq!((&answer.value[..], answer.best), (value, solved.best_moves(game, &[0]).unwrap()), "seed {seed}");
    true
}

const ZERO_SUM: GameSpec = GameSpec { sum: Some(0), ..GameSpec::of(Topology::Cyclic { nodes: 8 }) };

#[test]
fn zero_sum_games_always_have_a_value() {
    for seed in 0..600 {
        let scoring = if seed % 3 == 0 { Scoring::Winners } else { Scoring::Payoffs };
        let game = crate::random_game(GameSpec { scoring, chance: seed % 2 == 0, ..ZERO_SUM }, seed);
        assert!(verify(&game, Ties::Pessimistic, seed), "seed {seed}");
    }
}

#[test]
fn one_player_always_has_a_value() {
    for seed in 0..150 {
        let game = crate::random_game(
            GameSpec {
                topology: Topology::Cyclic { nodes: 7 },
                players: 1,
                sum: None,
                chance: seed % 2 == 0,
                ..ZERO_SUM
            },
            seed,
        );
        assert!(verify(&game, Ties::First, seed), "seed {seed}");
    }
}

#[test]
fn values_of_general_games_are_equilibria() {
    let is_solved = |seed: &u64| {
        let spec = GameSpec { players: 2 + *seed as usize % 2, sum: None, chance: seed.is_multiple_of(5), ..ZERO_SUM };
        verify(&crate::random_game(spec, *seed), crate::TIES[*seed as usize % 3], *seed)
    };
    assert!((0..400).filter(is_solved).count() > 300);
}

#[test]
fn a_war_of_attrition_has_no_value() {
    let nodes = vec![
        TestNode::Choice(0, vec![1, 2]),
        TestNode::Choice(1, vec![0, 3]),
        TestNode::End(vec![1, 2]),
        TestNode::End(vec![2, 1]),
    ];
    let game = TestGame::new(2, Scoring::Payoffs, None, nodes);
    let error = crate::solve(&game, &[0], Options::default(), &on_threads(1)).unwrap_err();
    assert!(error.diagnostic().message.contains("no value to a cycle"));
}

#[test]
fn pig_has_an_exact_value() {
    assert_eq!(crate::written(&answer(&pig(2), Ties::Pessimistic, Extent::Value)), ["6/7", "1/7"]);
    let answer = answer(&pig(10), Ties::Pessimistic, Extent::BestMoves);
    assert!((answer.value[0].to_f64_fast() - 0.709_424_3).abs() < 1e-6);
    assert_eq!(crate::answer(&pig(10), Ties::Pessimistic, Extent::AllPositions).value, answer.value);
    assert_eq!((answer.method, answer.best.len()), (Method::StrategyIteration, 1));
}
