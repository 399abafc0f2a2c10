//! Finding the value of a game by search, on all cores.

use crate::bench::Bench;

/// A library module, a game of it, and the first player's published value.
const GAMES: [(&str, &str, &str); 5] = [
    ("connect_four", "ConnectFour(6, 5)", "0"),
    ("connect_four_heights", "ConnectFourHeights(6, 5)", "0"),
    ("connect_four", "ConnectFour(7, 6)", "1"),
    ("domineering", "Domineering(7, 7)", "1"),
    ("othello", "Othello(4)", "-1"),
];

pub fn run(bench: &Bench) {
    for (module, game, value) in GAMES {
        bench.case(&format!("search {game}"), || {
            let run = bench.ludex(&["solve", &format!("std:{module}"), "--game", game, "--value-only", "--json"]);
            assert_eq!(run.field("value")[0], value);
            format!("{:.2} s, {:.0} MiB", run.seconds, run.mebibytes())
        });
    }
}
