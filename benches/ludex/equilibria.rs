//! Games of hidden information beside OpenSpiel's CFR+, and bimatrix games beside lrsnash.

use ludex_game::Random;

use crate::bench::Bench;

/// A library module, OpenSpiel's name for the same game, and the first player's value.
const POKER: [(&str, &str, f64); 2] =
    [("std:leduc", "leduc_poker", -0.085_606_424), ("std:liars_dice", "liars_dice", -7.0 / 258.0)];

const GAP: &str = "0.001";

fn compared(seconds: f64, rival: &str, theirs: Option<f64>) -> String {
    match theirs {
        Some(theirs) => format!("{seconds:.3} s, {:.1} times as fast as {rival}", theirs / seconds),
        None => format!("{seconds:.3} s ({rival} is not installed)"),
    }
}

pub fn run(bench: &Bench) {
    for (module, name, value) in POKER {
        bench.case(&format!("equilibria regret {name}"), || {
            let run = bench.ludex(&["solve", module, "--gap", GAP, "--threads", "1", "--json"]);
            let found: f64 =
                run.field("value")[0].as_str().and_then(|text| text.parse().ok()).expect("it is a decimal");
            assert!((found - value).abs() < 0.002, "{found}");
            compared(run.seconds, "OpenSpiel", bench.open_spiel(&["cfr", name, GAP]))
        });
    }
    bench.case("equilibria exact leduc_poker", || {
        let run = bench.ludex(&["solve", "std:leduc", "--threads", "1", "--json"]);
        assert_eq!(run.field("exact"), true);
        compared(run.seconds, "OpenSpiel's approximation", bench.open_spiel(&["cfr", "leduc_poker", GAP]))
    });
    for size in [12, 15] {
        bench.case(&format!("equilibria extreme {size}x{size}"), || {
            let (ours, theirs) = random_bimatrix(bench, size);
            let run = bench.ludex(&["nash", &ours, "--json"]);
            let rival = bench.program("lrsnash", &[&theirs]);
            let count = run.field("equilibria").as_array().map_or(0, Vec::len);
            let agrees = |output: &str| output.contains(&format!("Number of equilibria found: {count}\n"));
            assert!(rival.iter().all(|rival| agrees(&rival.output)), "lrsnash does not find {count}");
            compared(run.seconds, "lrsnash", rival.map(|rival| rival.seconds))
        });
    }
    bench.case("equilibria one 300x300", || {
        format!("{:.3} s", bench.ludex(&["nash", &random_bimatrix(bench, 300).0, "--one", "--json"]).seconds)
    });
    for sizes in [&[3; 3][..], &[2; 5]] {
        let shape = Vec::from_iter(sizes.iter().map(usize::to_string)).join("x");
        bench.case(&format!("equilibria isolated {shape}"), || {
            let run = bench.ludex(&["nash", &random_matrix(bench, sizes), "--json"]);
            assert_eq!(run.field("complete"), true);
            format!("{:.3} s", run.seconds)
        });
    }
    for (name, question) in [("pure", ["nash", "--pure"]), ("undominated", ["undominated", "--weak"])] {
        bench.case(&format!("equilibria auction {name}"), || {
            let auction = bench.file("auction.game", include_str!("../../examples/equilibria/auction.game"));
            format!(
                "{:.3} s",
                bench.ludex(&[question[0], &auction, question[1], "--game", "Auction(20)", "--json"]).seconds
            )
        });
    }
}

/// The path of an `.nfg` file for so many moves of each player.
fn random_matrix(bench: &Bench, sizes: &[usize]) -> String {
    let mut random = Random::stream(1, 0);
    let players: String = (0..sizes.len()).map(|player| format!("\"p{player}\" ")).collect();
    let counts: String = sizes.iter().map(|size| format!("{size} ")).collect();
    let payoffs = (0..sizes.len() * sizes.iter().product::<usize>()).map(|_| format!("{} ", random.below(10_000)));
    bench.file("matrix.nfg", &format!("NFG 1 R \"\" {{ {players}}} {{ {counts}}}\n{}", String::from_iter(payoffs)))
}

/// The paths of one game as an `.nfg` file and in lrsnash's format.
fn random_bimatrix(bench: &Bench, size: usize) -> (String, String) {
    let mut random = Random::stream(1, 0);
    let cells: Vec<_> = (0..size * size).map(|_| [random.below(10_000), random.below(10_000)]).collect();
    let by_column = (0..cells.len()).map(|place| cells[place % size * size + place / size]);
    let ours: String = by_column.map(|[first, second]| format!("{first} {second}\n")).collect();
    let theirs: String = (0..2).flat_map(|player| cells.iter().map(move |cell| format!("{} ", cell[player]))).collect();
    (
        bench.file("bimatrix.nfg", &format!("NFG 1 R \"\" {{ \"a\" \"b\" }} {{ {size} {size} }}\n{ours}")),
        bench.file("bimatrix.lrs", &format!("{size} {size}\n{theirs}\n")),
    )
}
