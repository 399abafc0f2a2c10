//! Model checking against solving, and how the checker scales.

use crate::bench::Bench;
use crate::endless::growth;

const CONNECT_FOUR_POSITIONS: f64 = 3_945_711.0;

const CHAIN: &str = "game Chain(length = 1) {
  players a, b
  var left: 0..=length = length
  move down when left > 0 { left -= 1 }
  win(p) when stuck and mover != p
}";

/// Least and greatest fixed points side by side and nested, none of which alternates.
const ALTERNATION_FREE: &str = "positions(wins(b) and [any*] <any*> end and can_keep(a, <(~any)*> left == length))";

pub fn run(bench: &Bench) {
    bench.case("logic wins(red) everywhere", || {
        let game = ["std:connect_four", "--game", "ConnectFour(5, 4)"];
        let checked = bench.ludex(&[&["eval"], &game[..], &["positions(wins(red))"]].concat());
        let solved = bench.ludex(&[&["solve", "--all"], &game[..]].concat());
        let ratio = checked.seconds / solved.seconds;
        let bytes = checked.peak_bytes as f64 / CONNECT_FOUR_POSITIONS;
        format!("{:.2} s, {ratio:.2}x as long as `solve --all`, {bytes:.1} bytes a position", checked.seconds)
    });
    bench.case("logic on a chain", || {
        let file = bench.file("chain.game", CHAIN);
        let check = |length| bench.ludex(&["eval", &file, "--game", &format!("Chain({length})"), ALTERNATION_FREE]);
        growth([100_000, 1_000_000].map(|length| check(length).seconds))
    });
}
