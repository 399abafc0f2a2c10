//! The probability of a visit in random games, against a trial of every positional strategy.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::graph::Graph;
use ludex_game::{Limits, PlayerSet, Random};
use ludex_markov::Visit;
use ludex_test_games::{GameSpec, TestGame, TestNode, Topology};

use crate::{fixed_point, float, variations};

fn is_target(node: usize) -> bool {
    node % 5 == 4
}

/// The probability of a visit from node 0.
fn probability(game: &TestGame, profile: &[usize]) -> f64 {
    let size = game.nodes.len();
    let row = |(number, node): (usize, &TestNode)| {
        let mut row = vec![0.0; size + 1];
        match node {
            _ if is_target(number) => row[size] = 1.0,
            TestNode::Choice(_, successors) => row[successors[profile[number]]] = 1.0 - 1e-10,
            TestNode::Chance(outcomes) => {
                let total: u64 = outcomes.iter().map(|(_, weight)| weight).sum();
                outcomes.iter().for_each(|(next, weight)| row[*next] += *weight as f64 / total as f64 * (1.0 - 1e-10));
            }
            _ => {}
        }
        row
    };
    fixed_point(game.nodes.iter().enumerate().map(row).collect())[0]
}

#[test]
fn both_sides_attain_the_probability_of_a_visit() {
    let (limits, mut uncertain) = (Limits::default(), 0);
    for seed in 0..600 {
        let spec = GameSpec { players: 3, chance: true, ..GameSpec::of(Topology::Cyclic { nodes: 9 }) };
        let (game, visitors) = (TestGame::random(&mut Random::stream(seed, 0), spec), PlayerSet(seed % 8));
        let graph = Arc::new(Graph::explore_in_order(&game, &[0], &limits).unwrap());
        let mut targets = FixedBitSet::with_capacity(graph.len());
        targets.extend((0..graph.len()).filter(|at| is_target(graph.state(*at as u32)[0] as usize)));
        let visit = Visit::new(&game, graph, (visitors, &targets), &[0], true, &limits).unwrap();
        let solution = visit.solve(None, &|_, _| unreachable!("nobody moves at once"), &limits).unwrap();
        let root = visit.game_process.roots[0];
        let value = solution.exact_value(root).unwrap().swap_remove(0);
        assert_eq!(visit.certainty(root).is_some(), value.is_zero() || value.is_one(), "seed {seed}");
        uncertain += usize::from(visit.certainty(root).is_none());
        let choice =
            |node| visit.game_process.node(&[node as u64]).map_or(0, |node| visit.choices(&solution, node)[0].0);
        let found: Vec<_> = (0..game.nodes.len()).map(choice).collect();
        for (is_visitor, sign) in [(true, 1.0), (false, -1.0)] {
            let free = |node: usize| match &game.nodes[node] {
                TestNode::Choice(mover, successors) if visitors.contains(*mover) == is_visitor => {
                    Some(successors.len())
                }
                _ => None,
            };
            let replies = variations(&found, free).into_iter().map(|profile| sign * probability(&game, &profile));
            assert!((sign * replies.fold(f64::MIN, f64::max) - float(&value)).abs() < 1e-5, "seed {seed}");
        }
    }
    assert!(uncertain > 20, "{uncertain}");
}
