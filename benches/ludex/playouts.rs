//! Random playouts on one thread, beside the interpreter, hand-written code and OpenSpiel.

use crate::bench::Bench;

/// A library game, how many playouts take a second or two, and its name in OpenSpiel.
const GAMES: [(&str, u32, Option<&str>); 9] = [
    ("connect_four", 10_000_000, Some("connect_four")),
    ("connect_four_heights", 10_000_000, None),
    ("breakthrough", 2_000_000, Some("breakthrough")),
    ("breakthrough_sets", 2_000_000, None),
    ("breakthrough_rows", 2_000_000, None),
    ("othello", 1_000_000, Some("othello")),
    ("hex", 2_000_000, Some("hex(board_size=11)")),
    ("gomoku", 500_000, None),
    ("domineering", 10_000_000, None),
];

pub fn run(bench: &Bench) {
    let rate = |game: &str, count: u32, engine: &str| {
        let (source, plays) = (format!("std:{game}"), count.to_string());
        let mut arguments = vec!["playout", &source, "-n", &plays, "--threads", "1", "--engine", engine];
        arguments.extend(if game == "hex" { &["--game", "Hex(11)"][..] } else { &[] });
        f64::from(count) / bench.ludex(&arguments).seconds
    };
    for (game, count, spiel_name) in GAMES {
        bench.case(&format!("playouts {game}"), || {
            let compiled = rate(game, count, "jit");
            let mut report = format!("{compiled:.0} a second");
            if matches!(game, "connect_four" | "breakthrough") {
                let by_hand = f64::from(count) / bench.bitboards(&[game, &count.to_string()]).seconds;
                let interpreted = rate(game, count / 10_000, "interp");
                report +=
                    &format!(", {:.2}x hand-written, {:.0}x interpreted", compiled / by_hand, compiled / interpreted);
            }
            if let Some(spiel) = spiel_name.and_then(|name| bench.open_spiel(&["playouts", name])) {
                report += &format!(", {:.0}x OpenSpiel", compiled / spiel);
            }
            report
        });
    }
    bench.case("compile connect_four", || {
        let (seconds, rustc) = (1.0 / rate("connect_four", 1, "jit"), bench.seconds_to_build_bitboards());
        format!(
            "{:.0} ms to the first playout, {:.3} of `rustc -O` on the hand-written code",
            1e3 * seconds,
            seconds / rustc
        )
    });
}
