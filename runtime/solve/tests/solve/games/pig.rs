//! The dice game Pig, in which the winner gets 1 and the loser 0.

use ludex_game::Scoring;
use ludex_test_games::{TestGame, TestNode};

/// A player rolls until she holds, which banks her total, or throws a 1, which loses it. She may hold at once.
pub fn pig(target: usize) -> TestGame {
    let choice = |mover: usize, own: usize, other: usize, total: usize| match own + total < target {
        true => 2 * (((mover * target + own) * target + other) * target + total),
        false => 4 * target.pow(3) + mover,
    };
    let mut nodes = Vec::new();
    for number in 0..2 * target.pow(3) {
        let [mover, own, other, total] = [3, 2, 1, 0].map(|place| number / target.pow(place) % target);
        let hold = if own + total < target { choice(1 - mover, other, own + total, 0) } else { 0 };
        let mut rolls = vec![(choice(1 - mover, other, own, 0), 1)];
        rolls.extend((2..=6).map(|roll| (choice(mover, own, other, total + roll), 1)));
        nodes.extend([TestNode::Choice(mover, vec![2 * number + 1, hold]), TestNode::Chance(rolls)]);
    }
    nodes.extend([TestNode::End(vec![1, 0]), TestNode::End(vec![0, 1])]);
    TestGame::new(2, Scoring::Payoffs, Some(1), nodes)
}
