//! Faults and limits.

use ludex_diagnostic::Kind;
use ludex_game::graph::shortest_play;
use ludex_game::{Error, Game, Scoring};
use ludex_solve::{Extent, Options, count_plays, count_positions, count_tree, play_out, with_memory_margin};
use ludex_test_games::{TestGame, TestNode};
use pretty_assertions::assert_eq;

use crate::games::ConnectFour;
use crate::{on_threads, solve};

#[test]
fn a_fault_comes_with_its_play() {
    let nodes = vec![
        TestNode::Choice(0, vec![4, 1]),
        TestNode::Choice(1, vec![2]),
        TestNode::Choice(0, vec![4, 4, 3]),
        TestNode::Fault,
        TestNode::End(vec![-1, 1]),
    ];
    let (game, limits) = (TestGame::new(2, Scoring::Payoffs, Some(0), nodes), on_threads(2));
    for extent in [Extent::Value, Extent::AllPositions] {
        let error = solve(&game, &[0], Options { extent, ..Options::default() }, &limits).unwrap_err();
        assert_eq!(error.play().unwrap().write(&game, &[0]), "m1; m0; m2");
    }
    let error = count_positions(&game, &[0], None, &limits).unwrap_err();
    let play = shortest_play(&game, &[0], error.state().unwrap(), &limits).unwrap().unwrap();
    assert_eq!(play.write(&game, &[0]), "m1; m0; m2");
    assert_eq!(shortest_play(&game, &[0], &[5], &limits).unwrap(), None);
}

#[test]
fn endless_work_stops_at_the_time_limit() {
    let (game, limits) = (ConnectFour::new(8, 7), on_threads(2));
    let from = game.start();
    let solved = |extent| solve(&game, from, Options { extent, ..Options::default() }, &limits).err();
    let jobs: [&dyn Fn() -> Option<Error>; 6] = [
        &|| solved(Extent::Value),
        &|| solved(Extent::AllPositions),
        &|| count_positions(&game, from, None, &limits).err(),
        &|| count_plays(&game, from, 50, &limits).err(),
        &|| count_tree(&game, from, &limits).err(),
        &|| play_out(&game, from, u64::MAX, 0, &limits).err(),
    ];
    limits.set_timeout(std::time::Duration::from_millis(30));
    for job in jobs {
        limits.restart();
        assert_eq!(job().unwrap().diagnostic().kind, Kind::Limit);
    }
}

#[test]
fn work_within_a_margin_hears_an_interruption_but_keeps_its_lack_of_memory_to_itself() {
    let limits = on_threads(1);
    limits.set_memory(1 << 30);
    let greedy = with_memory_margin(&limits, |tighter| tighter.allow(limits.memory_left().unwrap() - (1 << 24)));
    assert_eq!((greedy.unwrap(), limits.check().is_ok()), (None, true));
    let interrupted = with_memory_margin(&limits, |tighter| {
        limits.interrupt();
        count_positions(&ConnectFour::new(8, 7), &[0, 0], None, tighter)
    });
    assert_eq!(interrupted.unwrap_err().diagnostic().kind, Kind::Interrupted);
}
