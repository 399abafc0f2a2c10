//! Every method for games without cycles, against backward induction by recursion.

use ludex_game::graph::Graph;
use ludex_game::{Game, Move, Rational, Scoring};
use ludex_solve::{Extent, Method, Solution, Ties, layers};
use ludex_test_games::{GameSpec, TestGame, TestNode, Topology};
use pretty_assertions::assert_eq;

use crate::{TIES, answer, on_threads};

fn value(game: &TestGame, node: usize, ties: Ties) -> Vec<Rational> {
    match &game.nodes[node] {
        TestNode::End(payoffs) => payoffs.iter().map(|payoff| (*payoff).into()).collect(),
        TestNode::Choice(mover, successors) => {
            let values: Vec<_> = successors.iter().map(|successor| value(game, *successor, ties)).collect();
            let most = values.iter().map(|value| value[*mover].clone()).max().unwrap();
            let mut options = values.into_iter().filter(|value| value[*mover] == most);
            match ties {
                Ties::Pessimistic => options.min().unwrap(),
                Ties::Optimistic => options.max().unwrap(),
                Ties::First => options.next().unwrap(),
            }
        }
        TestNode::Chance(outcomes) => {
            let total = Rational::from(outcomes.iter().map(|(_, weight)| weight).sum::<u64>());
            let zero = vec![Rational::ZERO; game.info().players.len()];
            outcomes.iter().fold(zero, |sum, (successor, weight)| {
                let terms = sum.into_iter().zip(value(game, *successor, ties));
                terms.map(|(sum, payoff)| sum + payoff * Rational::from(*weight) / &total).collect()
            })
        }
        TestNode::Fault | TestNode::Simultaneous(_) => panic!("no such node was asked for"),
    }
}

fn best(game: &TestGame, node: usize, ties: Ties) -> Vec<Move> {
    let TestNode::Choice(mover, successors) = &game.nodes[node] else { return Vec::new() };
    let payoffs: Vec<_> =
        successors.iter().map(|successor| value(game, *successor, ties).swap_remove(*mover)).collect();
    (0..)
        .zip(&payoffs)
        .filter(|(_, payoff)| Some(*payoff) == payoffs.iter().max())
        .map(|(made, _)| Move(made))
        .collect()
}

/// Returns the methods that were used.
fn compare(game: &TestGame, seed: u64) -> Vec<Method> {
    let mut methods = Vec::new();
    for ties in TIES {
        let (value, best) = (value(game, 0, ties), best(game, 0, ties));
        for extent in [Extent::Value, Extent::BestMoves, Extent::AllPositions] {
            let answer = answer(game, ties, extent);
            assert_eq!(answer.value, value, "seed {seed}, {ties:?}, {extent:?}");
            assert!(extent == Extent::Value || answer.best == best, "seed {seed}, {ties:?}, {extent:?}");
            methods.push(answer.method);
        }
        let layered = layers::solve(game, &[0], ties, None, &on_threads(1)).unwrap();
        assert_eq!((layered.value, layered.best), (value, best), "seed {seed}, {ties:?}");
    }
    methods
}

#[test]
fn constant_sum_games_are_searched() {
    for seed in 0..300 {
        let (scoring, sum) = [(Scoring::Winners, 0), (Scoring::Payoffs, 0), (Scoring::Payoffs, 3)][seed as usize % 3];
        let game = crate::random_game(
            GameSpec { scoring, sum: Some(sum), ..GameSpec::of(Topology::Acyclic { nodes: 16 }) },
            seed,
        );
        assert_eq!(compare(&game, seed)[..2], [Method::AlphaBeta; 2], "seed {seed}");
    }
}

#[test]
fn any_players_payoffs_and_chance() {
    for seed in 0..600 {
        let scoring = if seed % 4 < 2 { Scoring::Winners } else { Scoring::Payoffs };
        let spec = GameSpec {
            players: 1 + seed as usize % 3,
            scoring,
            chance: seed % 2 == 0,
            ..GameSpec::of(Topology::Acyclic { nodes: 12 })
        };
        compare(&crate::random_game(spec, seed), seed);
    }
}

#[test]
fn a_search_is_trusted_only_where_a_shared_win_cannot_matter() {
    let spec = GameSpec { scoring: Scoring::Winners, ..GameSpec::of(Topology::Acyclic { nodes: 12 }) };
    let methods: Vec<_> = (0..400).map(|seed| compare(&crate::random_game(spec, seed), seed)[1]).collect();
    assert!(methods.contains(&Method::AlphaBeta) && methods.contains(&Method::BackwardInduction));
}

/// Each move sets one more bit of the node's number, so that the game has layers, unless `back` leads to the start.
fn layered(players: usize, back: bool, seed: u64) -> TestGame {
    let subsets = GameSpec::of(Topology::Subsets { bits: 5 });
    let spec = GameSpec { players, scoring: Scoring::Winners, moves: (2, 5), early_ends: 12, ..subsets };
    let mut game = crate::random_game(GameSpec { sum: (players == 2).then_some(0), ..spec }, seed);
    if back {
        game.nodes[31] = TestNode::Choice(0, vec![0]);
    }
    game
}

#[test]
fn layers_agree_with_the_graph() {
    for seed in 0..200 {
        let players = 1 + seed as usize % 3;
        let (game, limits) = (layered(players, players < 3 && seed % 2 == 0, seed), on_threads(1));
        let graph = Graph::explore(&game, &[0], &limits).unwrap();
        for ties in TIES {
            let (solution, answer) =
                (Solution::of(&game, &graph, ties, &limits).unwrap(), answer(&game, ties, Extent::AllPositions));
            let expected = (
                solution.value(0),
                solution.best_moves(&game, &graph, 0).unwrap(),
                solution.distance(0).map(u64::from),
            );
            assert_eq!((&answer.value[..], answer.best, answer.distance), expected, "seed {seed}, {ties:?}");
            assert_eq!(answer.positions, Some(graph.len() as u64), "seed {seed}");
        }
    }
}

#[test]
fn the_winner_hurries_and_the_loser_delays() {
    let won = TestNode::End(vec![1, -1]);
    for (mover, distance) in [(0, 1), (1, 2)] {
        let nodes = vec![TestNode::Choice(mover, vec![1, 2]), TestNode::Choice(0, vec![2]), won.clone()];
        let game = TestGame::new(2, Scoring::Winners, Some(0), nodes);
        assert_eq!(answer(&game, Ties::Pessimistic, Extent::AllPositions).distance, Some(distance));
    }
}
