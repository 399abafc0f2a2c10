//! Random playouts on one thread, beside the interpreter, hand-written code and OpenSpiel.

use crate::bench::Bench;

/// A library game, how many playouts take a second or two, and its name in OpenSpiel.
const GAMES: [(&str, u32, Option<&str>); 6] = [
    ("connect_four", 10_000_000, Some("connect_four")),
    ("breakthrough", 2_000_000, Some("breakthrough")),
    ("othello", 500_000, Some("othello")),
    ("hex", 2_000_000, Some("hex(board_size=11)")),
    ("gomoku", 500_000, None),
    ("domineering", 10_000_000, None),
];

/// A library game, the same game written otherwise, and how many playouts of that take a second or two.
const FORMS: [(&str, &str, u32); 13] = [
    ("connect_four", "std:connect_four_heights", 20_000_000),
    ("connect_four", "benches/forms/connect_four_counting.game", 20_000_000),
    ("connect_four", "benches/forms/connect_four_last.game", 20_000_000),
    ("connect_four", "benches/forms/connect_four_lists.game", 20_000_000),
    ("breakthrough", "std:breakthrough_sets", 2_000_000),
    ("breakthrough", "std:breakthrough_rows", 2_000_000),
    ("breakthrough", "benches/forms/breakthrough_counters.game", 2_000_000),
    ("gomoku", "benches/forms/gomoku_local.game", 1_000_000),
    ("gomoku", "benches/forms/gomoku_last.game", 2_000_000),
    ("gomoku", "benches/forms/gomoku_counting.game", 2_000_000),
    ("hex", "benches/forms/hex_last.game", 2_000_000),
    ("hex", "benches/forms/hex_sets.game", 1_000_000),
    ("hex", "benches/forms/hex_local.game", 2_000_000),
];

/// A game that is too large for masks, and how many playouts take a second or two.
const BOARDS: [(&str, u32); 10] = [
    ("std:chess", 15_000),
    ("std:draughts", 100_000),
    ("std:go", 5_000),
    ("benches/boards/amazons.game", 40_000),
    ("benches/boards/lines_of_action.game", 15_000),
    ("benches/boards/pente.game", 40_000),
    ("benches/boards/quoridor.game", 40_000),
    ("benches/boards/santorini.game", 300_000),
    ("benches/boards/shogi.game", 3_000),
    ("benches/boards/xiangqi.game", 5_000),
];

pub fn run(bench: &Bench) {
    let rate_of = |source: &str, count: u32, engine: &str| {
        let arguments = ["playout", source, "-n", &count.to_string(), "--threads", "1", "--engine", engine];
        f64::from(count) / bench.ludex(&arguments).seconds
    };
    let rate = |game: &str, count, engine| rate_of(&format!("std:{game}"), count, engine);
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
    for (game, form, count) in FORMS {
        bench.case(&format!("forms {form}"), || {
            format!("{:.2}x as long as std:{game}", rate(game, count, "jit") / rate_of(form, count, "jit"))
        });
    }
    for (game, count) in BOARDS {
        bench.case(&format!("boards {game}"), || {
            format!(
                "{:.0} a second, the first after {:.2} s",
                rate_of(game, count, "jit"),
                1.0 / rate_of(game, 1, "jit")
            )
        });
    }
    bench.case("compile connect_four", || {
        let seconds = 1.0 / rate("connect_four", 1, "jit");
        let rustc = bench.seconds_to_build_bitboards();
        format!(
            "{:.0} ms to the first playout, {:.3} of `rustc -O` on the hand-written code",
            1e3 * seconds,
            seconds / rustc
        )
    });
}
