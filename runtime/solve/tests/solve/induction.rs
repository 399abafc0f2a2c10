//! Every method for games without cycles, against backward induction by recursion.

use ludex_game::graph::Graph;
use ludex_game::{Game, Move, Rational, Scoring};
use ludex_solve::{Extent, Method, Solution, Ties};
use pretty_assertions::assert_eq;

use crate::games::{Node, Shape, Sketch};
use crate::{TIES, answer, on_threads};

fn value(game: &Sketch, node: usize, ties: Ties) -> Vec<Rational> {
    match &game.nodes[node] {
        Node::End(payoffs) => payoffs.iter().map(|payoff| (*payoff).into()).collect(),
        Node::Choice(_, successors) => {
            let mut options =
                best(game, node, ties).into_iter().map(|made| value(game, successors[made.0 as usize], ties));
            match ties {
                Ties::Pessimistic => options.min().unwrap(),
                Ties::Optimistic => options.max().unwrap(),
                Ties::First => options.next().unwrap(),
            }
        }
        Node::Chance(outcomes) => {
            let total = Rational::from(outcomes.iter().map(|(_, weight)| weight).sum::<u64>());
            let zero = vec![Rational::ZERO; game.info().players.len()];
            outcomes.iter().fold(zero, |sum, (successor, weight)| {
                let terms = sum.into_iter().zip(value(game, *successor, ties));
                terms.map(|(sum, payoff)| sum + payoff * Rational::from(*weight) / &total).collect()
            })
        }
        Node::Fault => panic!("random sketches have no faults"),
    }
}

fn best(game: &Sketch, node: usize, ties: Ties) -> Vec<Move> {
    let Node::Choice(mover, successors) = &game.nodes[node] else { return Vec::new() };
    let payoffs: Vec<_> =
        successors.iter().map(|successor| value(game, *successor, ties).swap_remove(*mover)).collect();
    (0..)
        .zip(&payoffs)
        .filter(|(_, payoff)| Some(*payoff) == payoffs.iter().max())
        .map(|(made, _)| Move(made))
        .collect()
}

/// Returns the methods that were used.
fn compare(game: &Sketch, seed: u64) -> Vec<Method> {
    let mut methods = Vec::new();
    for ties in TIES {
        let (value, best) = (value(game, 0, ties), best(game, 0, ties));
        for extent in [Extent::Value, Extent::BestMoves, Extent::AllPositions] {
            let answer = answer(game, ties, extent);
            let best = if extent == Extent::Value { &[][..] } else { &best };
            assert_eq!((&answer.value, &answer.best[..]), (&value, best), "seed {seed}, {ties:?}, {extent:?}");
            methods.push(answer.method);
        }
    }
    methods
}

#[test]
fn constant_sum_games_are_searched() {
    for seed in 0..300 {
        let (scoring, sum) = [(Scoring::Winners, 0), (Scoring::Payoffs, 0), (Scoring::Payoffs, 3)][seed as usize % 3];
        let game = Sketch::random(
            Shape { nodes: 16, players: 2, scoring, sum: Some(sum), chance: false, cycles: false },
            seed,
        );
        assert_eq!(
            compare(&game, seed)[..3],
            [Method::AlphaBeta, Method::AlphaBeta, Method::Retrograde],
            "seed {seed}"
        );
    }
}

#[test]
fn any_players_payoffs_and_chance() {
    for seed in 0..600 {
        let scoring = if seed % 4 < 2 { Scoring::Winners } else { Scoring::Payoffs };
        let shape = Shape {
            nodes: 12,
            players: 1 + seed as usize % 3,
            scoring,
            sum: None,
            chance: seed % 2 == 0,
            cycles: false,
        };
        compare(&Sketch::random(shape, seed), seed);
    }
}

#[test]
fn a_search_is_trusted_only_where_a_shared_win_cannot_matter() {
    let shape = Shape { nodes: 12, players: 2, scoring: Scoring::Winners, sum: None, chance: false, cycles: false };
    let methods: Vec<_> = (0..400).map(|seed| compare(&Sketch::random(shape, seed), seed)[1]).collect();
    assert!(methods.contains(&Method::AlphaBeta) && methods.contains(&Method::BackwardInduction));
}

/// Each move sets one more bit of the node's number, so that the game has layers, unless `back` leads to the start.
fn layered(players: usize, back: bool, seed: u64) -> Sketch {
    let random = &mut ludex_game::Random(seed);
    let node = |node: usize| {
        let mut successors: Vec<_> =
            (0..5).map(|bit| node | 1 << bit).filter(|next| *next != node && random.below(4) > 0).collect();
        successors.extend((back && node == 31).then_some(0));
        let winners = ludex_game::PlayerSet(random.below((1 << players) - 1) as u64);
        match successors.is_empty() {
            true => Node::End((0..players).map(|player| winners.payoff(player).into()).collect()),
            false => Node::Choice(random.below(players), successors),
        }
    };
    Sketch::new(players, Scoring::Winners, None, (0..32).map(node).collect())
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
    let won = Node::End(vec![1, -1]);
    for (mover, distance) in [(0, 1), (1, 2)] {
        let nodes = vec![Node::Choice(mover, vec![1, 2]), Node::Choice(0, vec![2]), won.clone()];
        let game = Sketch::new(2, Scoring::Winners, Some(0), nodes);
        assert_eq!(answer(&game, Ties::Pessimistic, Extent::AllPositions).distance, Some(distance));
    }
}
