//! Counts and playouts.

use dashu_int::UBig;
use ludex_game::information::TreeSize;
use ludex_game::{Game, Rational, Scoring, TableBuilder};
use ludex_solve::{count_plays, count_positions, count_tree, play_out};
use ludex_test_games::{GameSpec, TestGame, TestNode, Topology};
use pretty_assertions::assert_eq;

use crate::games::ConnectFour;
use crate::on_threads;

const SPEC: GameSpec = GameSpec { chance: true, ..GameSpec::of(Topology::Acyclic { nodes: 14 }) };

/// The last node of every play, by its length, up to `steps`.
fn walk(game: &TestGame, steps: usize) -> Vec<Vec<usize>> {
    let next = |layer: &Vec<usize>| Some(layer.iter().flat_map(|node| game.nodes[*node].successors()).collect());
    std::iter::successors(Some(vec![0]), next).take(steps + 1).collect()
}

#[test]
fn counts_match_a_walk_over_every_play() {
    for seed in 0..300 {
        let topology = if seed % 2 == 0 { Topology::Cyclic { nodes: 9 } } else { Topology::Acyclic { nodes: 9 } };
        let game = crate::random_game(GameSpec { topology, ..SPEC }, seed);
        let limits = on_threads(2);
        let layers = walk(&game, 8);
        for (steps, layer) in (0..).zip(&layers) {
            assert_eq!(count_plays(&game, &[0], steps, &limits).unwrap(), layer.len().into(), "seed {seed}");
        }
        let distinct: std::collections::BTreeSet<_> = layers.concat().into_iter().collect();
        assert_eq!(count_positions(&game, &[0], None, &limits).unwrap(), distinct.len() as u64, "seed {seed}");
        assert_eq!(
            ludex_solve::layers::count(&game, &[0], None, &limits).unwrap(),
            distinct.len() as u64,
            "seed {seed}"
        );
    }
}

#[test]
fn trees_match_a_walk_over_every_play() {
    for seed in 0..200 {
        let game = crate::random_game(SPEC, seed);
        let histories = walk(&game, game.nodes.len()).concat();
        let count = |holds: &dyn Fn(&TestNode) -> bool| {
            histories.iter().filter(|node| holds(&game.nodes[**node])).count().into()
        };
        let expected = TreeSize {
            histories: histories.len().into(),
            terminals: count(&|node| matches!(node, TestNode::End(_))),
            information_sets: (0..2)
                .map(|player| count(&|node| matches!(node, TestNode::Choice(mover, _) if *mover == player)))
                .collect(),
        };
        assert_eq!(count_tree(&game, &[0], &on_threads(1)).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn counts_outgrow_a_word() {
    let mut nodes: Vec<_> = (1..=100).map(|next| TestNode::Choice(0, vec![next, next])).collect();
    nodes.push(TestNode::End(vec![0]));
    let game = TestGame::new(1, Scoring::Payoffs, None, nodes);
    assert_eq!(count_tree(&game, &[0], &on_threads(1)).unwrap().terminals, UBig::ONE << 100);
    assert_eq!(count_plays(&game, &[0], 100, &on_threads(1)).unwrap(), UBig::ONE << 100);
    assert_eq!(count_plays(&game, &[0], u64::MAX, &on_threads(1)).unwrap(), UBig::ZERO);
}

#[test]
fn simultaneous_players_choose_in_order_and_are_left_to_equilibria() {
    let mut builder = TableBuilder::new(vec!["a".into(), "b".into()]);
    let (root, end) = (builder.node(), builder.node());
    let moves = ["x", "y", "z"].map(|name| builder.label(name));
    builder.matrix(root, vec![moves[..2].to_vec(), moves.to_vec()], [end; 6]);
    builder.end(end, [Rational::ZERO; 2]);
    let game = builder.finish();
    let expected = TreeSize { histories: 9u8.into(), terminals: 6u8.into(), information_sets: vec![UBig::ONE; 2] };
    assert_eq!(count_tree(&game, &[0], &on_threads(1)).unwrap(), expected);
    let refusal = crate::solve(&game, &[0], Default::default(), &on_threads(1));
    assert!(refusal.unwrap_err().diagnostic().message.contains("players who move one at a time"));
}

#[test]
fn an_infinite_tree_shows_its_cycle() {
    let nodes = vec![
        TestNode::Choice(0, vec![1]),
        TestNode::Choice(0, vec![3, 2]),
        TestNode::Choice(0, vec![1]),
        TestNode::End(vec![0]),
    ];
    let error = count_tree(&TestGame::new(1, Scoring::Payoffs, None, nodes), &[0], &on_threads(1)).unwrap_err();
    assert_eq!(error.diagnostic().notes, ["this play never ends: m0; (m1; m0)*"]);
}

#[test]
fn connect_four_has_its_published_counts() {
    for threads in [1, 3] {
        assert_eq!(count_positions(&ConnectFour::new(4, 4), &[0], None, &on_threads(threads)).unwrap(), 161_029);
    }
    assert_eq!(count_plays(&ConnectFour::new(7, 6), &[0, 0], 7, &on_threads(1)).unwrap(), 823_536u32.into());
}

#[test]
fn playouts_do_not_depend_on_threads() {
    let game = ConnectFour::new(7, 6);
    let tally = |seed, threads| play_out(&game, game.start(), 1500, seed, &on_threads(threads)).unwrap();
    let first = tally(1, 1);
    assert_eq!(first, tally(1, 3));
    assert_ne!(first, tally(2, 1));
    assert!((first.steps as f64 / 1500.0 - 21.31).abs() < 0.6);
}
