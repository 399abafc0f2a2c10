//! Model checking against solving, and how the checker and the parity solver scale.

use std::fmt::Write;

use ludex_game::Random;

use crate::bench::Bench;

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
        growth(|length| bench.ludex(&["eval", &file, "--game", &format!("Chain({length})"), ALTERNATION_FREE]).seconds)
    });
    for (name, priorities) in [("8 priorities", Some(8)), ("a priority for each vertex", None)] {
        bench.case(&format!("logic parity game, {name}"), || {
            growth(|vertices| {
                let file = bench.file("random.pg", &random_parity_game(vertices, priorities.unwrap_or(vertices)));
                bench.ludex(&["solve", &file, "--json"]).seconds
            })
        });
    }
}

fn growth(seconds: impl Fn(usize) -> f64) -> String {
    let (small, large) = (seconds(100_000), seconds(1_000_000));
    format!("{large:.2} s for a million, {:.1}x as long as for 100,000", large / small)
}

/// Each vertex has two to five successors.
fn random_parity_game(vertices: usize, priorities: usize) -> String {
    let mut random = Random(1);
    let mut text = format!("parity {vertices};\n");
    for vertex in 0..vertices {
        let successors: Vec<_> = (0..2 + random.below(4)).map(|_| random.below(vertices).to_string()).collect();
        _ = writeln!(text, "{vertex} {} {} {};", random.below(priorities), random.below(2), successors.join(","));
    }
    text
}
