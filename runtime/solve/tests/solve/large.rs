//! Games large enough for threads and growing tables, and deep enough to overflow a recursion.

use ludex_game::graph::Graph;
use ludex_game::{Game, Random, Scoring, Turn, choose_step};
use ludex_solve::{Extent, Method, Options, Solution, Ties, count_positions, count_tree};
use ludex_test_games::{TestGame, TestNode};
use pretty_assertions::assert_eq;

use crate::games::ConnectFour;
use crate::{answer, on_threads, solve, written};

#[test]
fn small_connect_four_is_a_draw_on_a_full_board() {
    let answer = answer(&ConnectFour::new(4, 4), Ties::Pessimistic, Extent::AllPositions);
    assert_eq!(
        (written(&answer), answer.positions, answer.distance),
        (vec!["0".to_string(); 2], Some(161_029), Some(16))
    );
}

#[test]
fn the_second_player_wins_connect_four_on_six_by_four() {
    for threads in [1, 3] {
        let options = Options { extent: Extent::Value, ..Options::default() };
        assert_eq!(written(&solve(&ConnectFour::new(6, 4), &[0], options, &on_threads(threads)).unwrap()), ["-1", "1"]);
    }
}

/// A position after some random moves, none of which ends the game.
fn opening(game: &dyn Game, length: usize, random: &mut Random) -> Vec<u64> {
    let (mut state, mut next, mut step) = (game.start().to_vec(), game.start().to_vec(), Vec::new());
    for _ in 0..length {
        choose_step(game, &state, game.turn(&state).unwrap(), random, &mut step).unwrap();
        game.apply(&state, &step, &mut next).unwrap();
        if game.turn(&next).unwrap() != Turn::End {
            state.clone_from(&next);
        }
    }
    state
}

#[test]
fn search_layers_and_graph_agree_on_endgames() {
    for seed in 0..24 {
        let (mut game, length) =
            if seed % 2 == 0 { (ConnectFour::new(7, 6), 44) } else { (ConnectFour::new(5, 4), 10) };
        game.optimised = seed % 4 < 2;
        let (from, limits) = (opening(&game, length, &mut Random(seed)), on_threads(2));
        let Some(graph) = Graph::explore_within(&game, &from, 20_000, &limits).unwrap() else { continue };
        let solution = Solution::of(&game, &graph, Ties::Pessimistic, &limits).unwrap();
        for extent in [Extent::BestMoves, Extent::AllPositions] {
            let answer = solve(&game, &from, Options { extent, ..Options::default() }, &limits).unwrap();
            assert_eq!(
                (&answer.value[..], answer.best),
                (solution.value(0), solution.best_moves(&game, &graph, 0).unwrap()),
                "seed {seed}"
            );
        }
        assert_eq!(count_positions(&game, &from, None, &limits).unwrap(), graph.len() as u64, "seed {seed}");
    }
}

/// Far more frames than a test's stack would hold.
const LONG: usize = 60_000;

fn corridor(last: TestNode) -> TestGame {
    let mut nodes: Vec<_> = (0..LONG).map(|node| TestNode::Choice(node % 2, vec![node + 1])).collect();
    nodes.extend([last, TestNode::End(vec![-1, 1])]);
    TestGame::new(2, Scoring::Winners, Some(0), nodes)
}

#[test]
fn long_plays_need_no_recursion() {
    let game = corridor(TestNode::End(vec![1, -1]));
    assert_eq!(written(&answer(&game, Ties::Pessimistic, Extent::BestMoves)), ["1", "-1"]);
    assert_eq!(answer(&game, Ties::Pessimistic, Extent::AllPositions).distance, Some(LONG as u64));
    assert_eq!(count_positions(&game, &[0], None, &on_threads(2)).unwrap(), LONG as u64 + 1);
    assert_eq!(count_tree(&game, &[0], &on_threads(2)).unwrap().histories, (LONG + 1).into());
}

#[test]
fn long_cycles_need_no_recursion() {
    let drawn = answer(&corridor(TestNode::Choice(0, vec![0, LONG + 1])), Ties::Pessimistic, Extent::Value);
    assert_eq!((written(&drawn), drawn.method), (vec!["0".to_string(); 2], Method::Retrograde));
    let lost = answer(&corridor(TestNode::Chance(vec![(0, 1), (LONG + 1, 1)])), Ties::Pessimistic, Extent::Value);
    assert_eq!(written(&lost), ["-1", "1"]);
}
