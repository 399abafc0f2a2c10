//! The commands' JSON fields, flags and exit codes.

use std::process::Stdio;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{ENGINES, command, ludex, piped};

const OVERFLOW: &str = "game G {\n players a\n var n: 0..3 = 0\n move up { n += 1 }\n}\n";

#[track_caller]
fn has_fields(arguments: &str, expected: Value) {
    for engine in ["", "--engine interp", "--engine jit"] {
        let found = ludex(&format!("{arguments} --json {engine}")).json();
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&found[field], value, "`{field}` of {arguments} {engine}: {found}");
        }
    }
}

#[test]
fn solve_gives_the_value_and_what_else_was_asked() {
    let nim = "solve tests/games/nim.game";
    has_fields(
        &format!("{nim} --after 'take(3, 7)'"),
        json!({"value": ["-1", "1"], "exact": true, "best": ["take(2, 3)"]}),
    );
    has_fields(&format!("{nim} --game 'Nim([1, 2])' --value-only"), json!({"value": ["1", "-1"], "best": null}));
    has_fields(&format!("{nim} --all"), json!({"value": ["-1", "1"], "positions": 752, "distance": 16}));
    has_fields("solve tests/scripts/trees.game --game Gamble", json!({"value": ["14/3"], "best": []}));
    has_fields("solve tests/scripts/trees.game --game Tie --ties optimistic", json!({"value": ["3", "2"]}));
}

#[test]
fn count_gives_positions_plays_and_trees() {
    has_fields("count tests/games/nim.game", json!({"positions": 752}));
    has_fields("count tests/games/connect_four.game --depth 3", json!({"plays": 343}));
    has_fields("count tests/games/nim.game --tree", json!({"histories": 516124195, "terminals": 212100984}));
    has_fields(
        "count tests/games/kuhn.game --tree",
        json!({"terminals": 30, "information_sets": [6, 6], "perfect_recall": true}),
    );
    has_fields("count tests/games/kuhn.game --depth 3", json!({"plays": 12}));
}

#[test]
fn counts_are_integers_however_large() {
    let digits = "game G {\n players a\n var n: 0..=30 = 0\n move digit(d in 0..10) when n < 30 { n += 1 }\n}";
    let found = piped("count - --tree --json", digits).json();
    assert_eq!(found["terminals"].to_string(), format!("1{}", "0".repeat(30)));
}

#[test]
fn eval_gives_json_where_json_has_the_type_and_source_elsewhere() {
    for (expression, value) in [
        ("pile", json!([1, 3, 5, 7])),
        ("-1", json!(-1)),
        ("[balanced, end]", json!([true, false])),
        ("none", json!(null)),
        ("[1/2, 4/2]", json!(["1/2", 2])),
        ("(1, mover)", json!("(1, alice)")),
        ("[take(0, 1)]", json!(["take(0, 1)"])),
    ] {
        assert_eq!(ludex(&format!("eval tests/games/nim.game '{expression}' --json")).json(), json!({"value": value}));
    }
    assert_eq!(piped("eval - 'double(4)'", "def double(n) = 2 * n").succeeds(), "8\n");
}

#[test]
fn a_seeded_playout_repeats_on_any_number_of_threads() {
    for engine in ENGINES {
        let playout = |threads| {
            ludex(&format!(
                "playout tests/games/tic_tac_toe.game -n 1000 --seed 7 --json --engine {engine} --threads {threads}"
            ))
            .json()
        };
        let found = playout(1);
        assert_eq!(found, playout(3));
        // The first player wins 58.5% of random games and loses 28.8%.
        assert!((found["mean_payoff"][0].as_f64().unwrap() - 0.297).abs() < 0.1, "{found}");
        assert!((found["mean_length"].as_f64().unwrap() - 7.63).abs() < 0.2, "{found}");
    }
}

#[test]
fn only_run_runs_statements() {
    let script = "import nim\nprint 1\nassert false\nprint 2";
    assert_eq!(piped("run -", script).fails(1, &["<stdin>:3:8"]).out, "1\n");
    assert_eq!(piped("check -", script).succeeds(), "");
    assert_eq!(piped("eval - 'sum(pile)' --game Nim", script).succeeds(), "16\n");
    assert_eq!(piped("run - --json", "print 1, \"a\"\nprint [2]").json(), json!({"output": ["1 a", "[2]"]}));
}

#[test]
fn every_file_is_checked_whatever_the_others_do() {
    ludex("check nowhere.game tests/games/nim.game tests/diagnostics/syntax.game")
        .fails(2, &["nowhere", "syntax.game:2"]);
}

#[test]
fn a_failure_is_an_object_with_its_place() {
    let run = piped("solve - --json", OVERFLOW).fails(2, &["up; up; up"]);
    let error = &run.json()["error"];
    assert_eq!((&error["file"], &error["line"]), (&json!("<stdin>"), &json!(4)));
    assert!(error["column"].is_u64() && run.errors.contains(error["message"].as_str().unwrap()));
    for usage in
        ["solve", "solve std:nim --engine fast", "solv std:nim", "count std:nim --memory lots", "solve nowhere.game"]
    {
        let error = &ludex(&format!("{usage} --json")).fails(2, &["error"]).json()["error"];
        assert!(error["message"].is_string() && error["line"].is_null(), "{usage}: {error}");
    }
}

#[test]
fn every_command_shows_the_play_to_a_fault() {
    for engine in ENGINES {
        for job in ["solve", "solve --all", "count", "count --tree", "count --depth 9", "playout", "solve --after up"] {
            piped(&format!("{job} - --engine {engine}"), OVERFLOW).fails(2, &["<stdin>:4:", "`up; up; up`"]);
        }
    }
}

#[test]
fn a_position_must_be_chosen_well() {
    ludex("solve tests/games/nim.game --after any").fails(2, &["16 are current"]);
    ludex("solve tests/games/nim.game --after 'take(0, 2)'").fails(2, &["take(0, 1)"]);
    ludex("solve tests/games/nim.game --game Nin").fails(2, &["`Nim`"]);
    ludex("solve tests/games/geography.game").fails(2, &["--game"]);
    piped("solve -", "def one = 1").fails(2, &["no game"]);
}

#[test]
fn limits_exit_with_3() {
    ludex("solve tests/games/breakthrough.game --timeout 0.3").fails(3, &["time"]);
    ludex("count tests/games/connect_four.game --memory 1M").fails(3, &["memory"]);
}

#[test]
fn output_that_nobody_reads_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command("eval std:nim pile").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command("eval std:nim pile").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write"));
}

#[test]
fn an_infinite_tree_is_shown_by_the_cycle_nearest_to_the_start() {
    let game = "game G {\n players a\n var n: 0..=3 = 0\n move up when n < 3 { n += 1 }\n move wait\n}";
    piped("count - --tree", game).fails(2, &["this play never ends: (wait)*"]);
}
