//! Counting and solving every position of Connect Four on the 5x5 board.

use crate::bench::Bench;

const POSITIONS: u32 = 69_763_700;

pub fn run(bench: &Bench) {
    let by_hand = std::cell::LazyCell::new(|| bench.bitboards(&["positions"]).seconds);
    for (name, command, threads) in
        [("count", &["count"][..], "1"), ("count", &["count"], "2"), ("solve", &["solve", "--all"], "2")]
    {
        bench.case(&format!("positions {name}, {threads} threads"), || {
            let game = ["std:connect_four", "--game", "ConnectFour(5, 5)", "--threads", threads, "--json"];
            let run = bench.ludex(&[command, &game].concat());
            assert_eq!(run.field("positions"), POSITIONS);
            let bytes = run.peak_bytes as f64 / f64::from(POSITIONS);
            let ratio = *by_hand / run.seconds;
            format!("{:.2} s, {bytes:.1} bytes a position, {ratio:.2}x the hand-written count", run.seconds)
        });
    }
}
