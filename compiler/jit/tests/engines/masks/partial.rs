//! Games with a term that cannot be unrolled, which must keep their masks as long as plays seldom reach it.

use std::sync::Arc;

use ludex_game::{Limits, Random};
use ludex_ir::{Interpreter, Rules};
use ludex_optimise::{GroundGame, Refusal};

use super::boards::{BOARDS, declare};
use super::{Used, check};
use crate::generated::for_each_game;
use crate::source::rules;

/// No constant bounds the loop of `root`, and `fuse` is 0 once in `PERIOD` steps.
const COMMON: &str = "
    def root(k) = first(i for i in 0..100000 if i * i >= k)
    var fuse: 0..PERIOD = 1
    resolve { fuse = (fuse + 1) % PERIOD; RESOLVE }
    move step(c: Cell, d in [(0, 1), (1, 0), (0, -1)]) when has(c, mover) and c + d in Cell and not has(c + d, mover) {
      clear(c); put(c + d, mover)
    }
    var steps: 0..=40 = 0
    end when steps == 40 or count(a) == 0";

/// Each is what `resolve` also does, and some more rules.
const RARE: &[[&str; 2]] = &[
    ["if fuse == 0 { put((root(count(a)) % w, 0), b) }", "win(p) when count(p) > w + 1"],
    [
        "if fuse == 0 { var n: 0..11 = count(b) % 11; while n != 7 { n = (n + 3) % 11; clear((n % w, 1)) } }",
        "win(p) when count(next(p)) == 0",
    ],
    ["", "move blast(x in 0..w) when fuse == 0 { clear((x, root(count(b)) % h)) }\n payoff(p) = count(p)"],
    ["", "move spawn(c: Cell) when fuse == 0 and root(count(a)) > 1 and free(c) { put(c, mover) }"],
    ["", "move far(x in 0..70, y in 0..60) when fuse == 0 and steps < 20 { put((x % w, y % h), mover) }"],
    ["", "win(p) when fuse == 0 and root(count(p)) > 2"],
    ["", "win(p) when end and root(count(p)) > root(count(next(p)))"],
    ["if fuse == 0 { clear((root(count(a)) + 2, 0)) }", ""],
];

fn partial_game(seed: u64, period: &str) -> String {
    let random = &mut Random::stream(seed, 0);
    let [resolve, more] = RARE[seed as usize % RARE.len()];
    let text = [*random.pick(BOARDS), COMMON, more].join("\n");
    let text = text.replace("RESOLVE", &format!("steps += 1\n{resolve}\n")).replace("PERIOD", period);
    let start = "let (_, y) = c: if y == 0 then a else if y == h - 1 then b else none";
    declare(random, (4, 4), "a, b", text.replace("START", start))
}

fn ground(rules: Arc<Rules>) -> Result<GroundGame, Refusal> {
    GroundGame::new(rules.clone(), &Interpreter::new(rules, Limits::default()))
}

#[test]
fn a_rare_term_is_left_to_loops_and_the_rest_agrees_with_the_interpreter() {
    for_each_game(
        0..RARE.len() as u64,
        |seed| partial_game(seed, "13"),
        |seed, rules| {
            assert!(ground(rules.clone()).unwrap().is_partial());
            assert!(check(rules, seed, 30, &mut Used::new()));
        },
    );
}

#[test]
fn a_term_that_plays_often_reach_costs_the_game_its_masks() {
    let refusal = ground(rules(&partial_game(0, "2"))).err().unwrap();
    assert_eq!(refusal.reason, "a domain is too large to unroll");
}
