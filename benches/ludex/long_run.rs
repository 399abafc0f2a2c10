//! Markov decision processes beside Storm, to proved bounds and exactly.

use crate::bench::{Bench, Run, run_once, source};

/// A name in `storm.py`, and the game of `models.game` with a place for its side.
const MODELS: [(&str, &str); 3] =
    [("grid", "Grid(SIDE)"), ("discounted-grid", "Grid(SIDE, 999/1000)"), ("queues", "Queues(SIDE)")];

/// How long Storm is given.
const PATIENCE: &str = "300";

pub fn run(bench: &Bench) {
    for (name, game) in MODELS {
        // The number of states is the square of the side.
        for (accuracy, side) in [("bounds", "316"), ("bounds", "1000"), ("exact", "32"), ("exact", "100")] {
            bench.case(&format!("long-run {accuracy} {name} {side}"), || {
                let run = solve(bench, &game.replace("SIDE", side), accuracy);
                format!("{:.2} s, {:.0} MiB; {}", run.seconds, run.mebibytes(), storm(&run, [name, side, accuracy]))
            });
        }
    }
    for game in ["Tolls", "Gambler", "Shop", "Tangle"] {
        for side in [316, 1000] {
            bench.case(&format!("long-run bounds {game} {side}"), || {
                let run = solve(bench, &format!("{game}({side})"), "bounds");
                format!("{:.2} s, {:.0} MiB", run.seconds, run.mebibytes())
            });
        }
    }
    bench.case("long-run growth grid 3162", || {
        let run = solve(bench, "Grid(3162)", "bounds");
        format!("{:.1} s, {:.0} MiB", run.seconds, run.mebibytes())
    });
    bench.case("long-run exact pig 100", || {
        let run = bench.ludex(&["solve", &source("examples/pig.game"), "--game", "Pig(100)", "--json"]);
        format!("{:.1} s, {:.0} MiB", run.seconds, run.mebibytes())
    });
}

fn solve(bench: &Bench, game: &str, accuracy: &str) -> Run {
    let gap: &[&str] = if accuracy == "exact" { &[] } else { &["--gap", "0.000001"] };
    let run =
        bench.ludex(&[&["solve", &source("benches/long-run/models.game"), "--game", game, "--json"], gap].concat());
    assert_eq!(run.field("exact"), accuracy == "exact");
    run
}

/// Storm's time and memory, once its cost agrees with the value of a run.
fn storm(ours: &Run, model: [&str; 3]) -> String {
    let script = source("benches/long-run/storm.py");
    let Some(theirs) = run_once("timeout", &[&[PATIENCE, "python3", &script], &model[..]].concat()) else {
        return format!("Storm is not installed, or took more than {PATIENCE} s");
    };
    let last_line = theirs.output.lines().last().unwrap_or_default();
    let [cost, seconds] =
        last_line.split(' ').map(|word| word.parse().expect("it is a number")).collect::<Vec<f64>>()[..]
    else {
        panic!("storm.py printed {last_line}")
    };
    let value = ours.field("value")[0].as_str().map(ludex_game::Rational::from_str_decimal);
    let fraction = || ours.field("value")[0].as_str()?.parse().ok();
    let value = value.and_then(Result::ok).or_else(fraction).expect("the value is a number").to_f64().value();
    assert!((value + cost).abs() <= 2e-6 * cost, "{value} against Storm's {cost}");
    format!("{:.1} times as fast as Storm, which takes {:.0} MiB", seconds / ours.seconds, theirs.mebibytes())
}
