//! The generator keeps the promises that other crates' tests rely on.

use ludex_game::graph::Graph;
use ludex_game::information::perfect_recall;
use ludex_game::{Game, Limits, Random, Scoring};

use crate::{GameSpec, Hiding, TestGame, TestNode, Topology};

fn generated(seed: u64, spec: GameSpec) -> TestGame {
    TestGame::random(&mut Random::stream(seed, 0), spec)
}

#[test]
fn graphs_have_the_size_asked_for_and_the_same_edges_in_any_layout() {
    for seed in 0..200 {
        let nodes = 1 + seed as usize % 30;
        let topology = if seed % 4 < 2 { Topology::Cyclic { nodes } } else { Topology::Acyclic { nodes } };
        let game = generated(seed, GameSpec { players: 3, chance: true, simultaneous: true, ..GameSpec::of(topology) });
        let game = if seed % 2 == 0 { game.with_layout(3, (0..5).map(|bit| 190 - 40 * bit)) } else { game };
        let graph = Graph::explore_in_order(&game, game.start(), &Limits::default()).unwrap();
        assert_eq!((graph.len(), game.nodes.len()), (nodes, nodes), "seed {seed}");
        for position in graph.positions() {
            let node = game.index(graph.state(position));
            let found = graph.successors().of(position).iter().map(|next| game.index(graph.state(*next)));
            assert!(found.clone().eq(game.nodes[node].successors()), "seed {seed}");
            assert!(seed % 4 < 2 || found.clone().all(|next| next > node), "seed {seed}");
        }
    }
}

#[test]
fn payoffs_add_up_to_the_sum() {
    let topologies = [
        Topology::Banded { nodes: 30, reach: 5 },
        Topology::Layered { layers: 4, width: 6 },
        Topology::Subsets { bits: 5 },
    ];
    for seed in 0..60 {
        let (scoring, sum) = [(Scoring::Winners, 0), (Scoring::Payoffs, 3)][seed as usize % 2];
        let game = generated(seed, GameSpec { scoring, sum: Some(sum), ..GameSpec::of(topologies[seed as usize % 3]) });
        for (index, node) in game.nodes.iter().enumerate() {
            match node {
                TestNode::End(payoffs) => assert_eq!(payoffs.iter().sum::<i64>(), sum, "seed {seed}"),
                _ => assert!(node.successors().iter().all(|next| (index + 1..game.nodes.len()).contains(next))),
            }
        }
    }
}

#[test]
fn recall_is_perfect_when_asked_for_and_often_not_otherwise() {
    let recalls = |seed, hiding| {
        let spec =
            GameSpec { hiding, chance: true, simultaneous: seed % 2 == 0, ..GameSpec::of(Topology::Tree { depth: 4 }) };
        let game = generated(seed, spec);
        (0..2).all(|player| perfect_recall(&game, &[0], player, &Limits::default()).unwrap().is_none())
    };
    assert!((0..100).all(|seed| recalls(seed, Hiding::PerfectRecall)));
    assert!((0..100).filter(|seed| !recalls(*seed, Hiding::ImperfectRecall)).count() > 30);
}

#[test]
fn source_has_names_weights_and_marks() {
    let nodes =
        vec![TestNode::Choice(1, vec![1, 2]), TestNode::Chance(vec![(2, 3), (2, 1)]), TestNode::End(vec![1, -1])];
    let game = TestGame::new(2, Scoring::Payoffs, None, nodes).with_names(&["A", "E"], &["go on"]);
    let tree = "E { `go on` -> chance is p { `go on` weight 3 -> (1, -1), m1 weight 1 -> (1, -1) }, m1 -> (1, -1) }";
    let source = game.to_source("G", |node| matches!(node, TestNode::Chance(_)).then_some("p"));
    assert_eq!(source, format!("game G {{\n  players A, E\n  tree {tree}\n}}\n"));
}
