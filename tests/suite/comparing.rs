//! Sweeps, decimals, loops, and analyses that are given their game: their output, and what they refuse.

use std::fs;

use ludex::question::{Eval, Solve, Sweep};
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Run, ludex, piped};

const CONTEST: &str = "game Contest(value = 2, cost = 4) {
  players a, b
  matrix dove, `=hawk` {
    dove: (value / 2, value / 2), (0, value)
    `=hawk`: (value, 0), ((value - cost) / 2, (value - cost) / 2)
  }
}";

fn contest(command: &str, flags: &str) -> Run {
    piped(&format!("{command} - {flags}"), CONTEST)
}

fn script(statements: &str) -> Run {
    piped("run -", format!("import nim\nimport kuhn\n{statements}"))
}

#[test]
fn each_row_of_a_sweep_is_the_answer_for_that_game() {
    for command in ["nash", "nash --correlated", "count --tree"] {
        let swept = contest(command, "--game 'Contest(3, 9)' --sweep 'cost=1..=4 by 3/2' --json").json();
        assert_eq!(swept["rows"].as_array().unwrap().len(), 3);
        for (mut row, cost) in
            swept["rows"].as_array().unwrap().clone().into_iter().zip([json!(1), json!("5/2"), json!(4)])
        {
            assert_eq!(row.as_object_mut().unwrap().shift_remove("cost"), Some(cost.clone()));
            let game = format!("--game 'Contest(3, {})' --json", cost.to_string().trim_matches('"'));
            assert_eq!(row, contest(command, &game).json());
        }
    }
}

#[test]
fn a_sweep_may_have_several_names_and_names_of_its_own() {
    let swept = contest("eval", "'(value * k, cost)' --sweep value=1,2 --sweep 'k=5..3 by -1' --json").json();
    assert_eq!(swept["columns"], json!(["value", "k", "value[0]", "value[1]"]));
    assert_eq!(swept["table"], json!([[1, 5, 5, 4], [1, 4, 4, 4], [2, 5, 10, 4], [2, 4, 8, 4]]));
    assert_eq!(swept["rows"][0], json!({"parameter_value": 1, "k": 5, "value": "(5, 4)"}));
    let out = ludex("eval std:nim 'pile[3]' --after 'take(3, n)' --sweep n=1..3").succeeds();
    assert_eq!(out, "n  value\n1  6\n2  5\n");
    assert_eq!(ludex("count std:nim --sweep 'start=[1],[2]'").succeeds(), "start  positions\n[1]    2\n[2]    4\n");
}

#[test]
fn a_sweep_that_makes_no_sense_is_refused_with_the_reason() {
    contest("nash", "--sweep cots=1..3").fails(2, &["no parameter `cots`", "did you mean `cost`"]);
    contest("nash", "--sweep cost=3..3").fails(2, &["no values"]);
    contest("nash", "--sweep 'cost=1..3 by 0'").fails(2, &["cannot be 0"]);
    contest("nash", "--sweep cost=0:1:5").fails(2, &["0..=1 by 0.1"]);
    contest("nash", "--sweep cost=1 --sweep cost=2").fails(2, &["twice"]);
    contest("nash", "--sweep cost=0..1e12").fails(3, &["limit of 100000"]);
    contest("nash", "--sweep 1..=3").fails(2, &["a name and its values"]);
    contest("nash", "-o out.csv").fails(2, &["--sweep"]);
    contest("nash", "--sweep cost=1 -o out.xlsx").fails(2, &[".csv, .svg"]);
}

#[test]
fn a_sweep_that_fails_shows_the_rows_before_and_leaves_the_session_as_it_was() {
    let run = ludex("count std:nim --game 'Nim([n])' --sweep n=1,-3,2").fails(2, &["at n = -3"]);
    assert_eq!(run.out, "n  positions\n1  2\n");
    let mut session = ludex::Session::open("std:nim").unwrap();
    session.play("take(3, 7)").unwrap();
    let mut sweep = Sweep::new(Solve::default(), "n", "1, -3");
    sweep.game = Some("Nim([n])".to_owned());
    assert!(session.ask(&sweep).unwrap_err().partial().is_some());
    assert_eq!(session.evaluate("pile").unwrap(), "[1, 3, 5, 0]");
    assert!(session.ask(&Eval::new("n")).is_err());
}

#[test]
fn a_sweep_is_saved_as_a_table_or_a_plot() {
    let folder = tempfile::tempdir().unwrap();
    let saved = |command, flags: &str, name: &str| {
        let path = folder.path().join(name);
        contest(command, &format!("{flags} -o '{}'", path.display())).succeeds();
        fs::read_to_string(path).unwrap()
    };
    let table = saved("nash", "--stable --sweep cost=8", "out.csv");
    assert_eq!(table.lines().nth(1), Some("8,1,0.75,0.75,0.75,0.25,0.75,0.25"));
    assert_eq!(saved("eval", r#"'"=1+1"' --sweep cost=-1"#, "out.csv"), "cost,value\n-1,\"\"\"=1+1\"\"\"\n");
    assert_eq!(saved("eval", "'[[cost]]' --sweep cost=1/4", "out.csv"), "cost,value[0][0]\n0.25,0.25\n");
    let plot = saved("nash", "--sweep cost=1..=4", "out.svg");
    assert!([">cost<", ">payoff a<", ">probability<", ">b: dove<"].iter().all(|label| plot.contains(label)), "{plot}");
    let long = saved("eval", "'pow(-1, cost)' --sweep cost=0..700", "out.dot");
    assert!(long.lines().all(|line| line.len() < 16_384), "Graphviz reads no longer string");
}

#[test]
fn decimals_are_shown_in_text_alone() {
    let eval = |flags: &str| ludex(&format!("eval {flags} std:nim '(2/3, -1/8, 5, 1/30000, 0.99999)'")).succeeds();
    assert_eq!(eval("--decimal"), "(0.6667, -0.125, 5, 3.333e-5, 1.0000)\n");
    assert_eq!(eval("--decimal 1"), "(0.7, -0.1, 5, 3e-5, 1.0)\n");
    assert_eq!(eval("--decimal --json"), eval("--json"));
    assert!(ludex("solve std:kuhn --decimal 2").succeeds().contains("seat[0] -0.06, seat[1] 0.06"));
    assert!(contest("nash", "--game 'Contest(2, 3)' --decimal").succeeds().contains("dove 0.3333, `=hawk` 0.6667"));
    assert_eq!(piped("run - --decimal", r#"print "1/3", 1/3"#).succeeds(), "1/3 0.3333\n");
    assert!(ludex("eval std:kuhn 'solve().strategy' --decimal").succeeds().contains("1/3"));
}

#[test]
fn another_games_moves_and_strategies_print_in_its_own_terms() {
    let elsewhere = script("use Kuhn\nprint solve(Nim([1, 2])), solve(Nim([1, 2])).strategy").succeeds();
    assert_eq!(elsewhere, script("use Nim([1, 2])\nprint solve(), solve().strategy").succeeds());
    script("use Kuhn\nplay solve(Nim([1])).best[0]").fails(2, &["a move of another game"]);
    script("use Kuhn\nlet s = solve().strategy\nprint expected(Nim, s)").fails(2, &["belongs to the game in use"]);
    script("print information_sets(Nim, alise)").fails(2, &["did you mean `alice`"]);
    script("use Nim\nprint [grundy(Nim([n])) for n in pile]").fails(2, &["must be a constant", "the state"]);
}

#[test]
fn an_error_in_a_loop_names_its_round() {
    script("for n in 1..4 { assert grundy(Nim([n, 2])) != 0 }").fails(1, &["is 0", "where n = 2"]);
    script("print [grundy(Nim([n])) for n in [1, -2]]").fails(2, &["where n = -2"]);
    script("for n in 1..1e9 { print n }").fails(3, &["limit of 100000"]);
    script("for n in 1..3 { game G { players a } }").fails(2, &["cannot stand inside `for`"]);
    script("use Nim\nfor n in pile { use Nim([n]) }").fails(2, &["needs a constant domain"]);
    assert_eq!(script("use Nim\nprint 1\nfor n in pile { print nn }").fails(2, &["unknown name `nn`"]).out, "");
    script("for n in 1..3 { let twice = 2 * n }\nprint twice").fails(2, &["unknown name `twice`"]);
}

#[test]
fn the_repl_takes_back_a_loop_that_fails_and_redoes_one_in_silence() {
    let input =
        "for n in 1..3 {\n  play take(3, 1)\n  n\n}\nfor _ in 0..9 { play take(3, 1) }\n:reload\npile\n:undo\npile\n";
    assert_eq!(piped("repl std:nim", input).fails(2, &["round 6"]).out, "1\n2\n[1, 3, 5, 5]\n[1, 3, 5, 7]\n");
}

#[test]
fn mathematics_out_of_range_is_refused() {
    for (expression, code, words) in [
        ("1e1001", 3, "limit of 1000"),
        ("1e-99999999999999999999", 3, "limit of 1000"),
        ("pow(3, 1e9)", 3, "limit"),
        ("exp(1e6)", 3, "limit"),
        ("pow(0, -1)", 2, "division by zero"),
        ("pow(2, 1/2)", 2, "must be an integer"),
        ("sqrt(-1)", 2, "from 0 up"),
        ("log(0)", 2, "above 0"),
        ("argmax([])", 2, "empty"),
    ] {
        script(&format!("print {expression}")).fails(code, &[words]);
    }
    let endless = "game G {\n players a\n move stay\n strategy s for a = stay\n}\nprint mean(G, 1, s)";
    script(endless).fails(2, &["ends only with probability 0"]);
}

/// A file of Gambit's has its information sets written out, so it is counted by another method.
#[test]
fn a_tree_with_secrets_has_the_size_of_its_gambit_file() {
    let folder = tempfile::tempdir().unwrap();
    let hiding =
        ["Parity", "Cards", "'repeated(Envelope, 2)'"].map(|game| format!("tests/games/hiding.game --game {game}"));
    let others =
        ["std:kuhn --game 'Kuhn(3)'", "std:liars_dice --game 'LiarsDice(1, 3)'", "examples/equilibria/jury.game"];
    for source in hiding.into_iter().chain(others.map(str::to_owned)) {
        let file = folder.path().join("tree.efg");
        ludex(&format!("convert {source} -o '{}'", file.display())).succeeds();
        let count = |source: &str| ludex(&format!("count {source} --tree --json")).json();
        assert_eq!(count(&source), count(&format!("'{}'", file.display())), "{source}");
    }
    // A player holds one of 36 rolls, and is on turn after half of the rising sequences of the 24 bids.
    let large = ludex("count std:liars_dice --game 'LiarsDice(2, 6)' --tree --json").json();
    assert_eq!(large["information_sets"], json!([36 << 23, 36 << 23]));
}

#[test]
fn an_analysis_beside_a_modality_is_run_only_here() {
    let tit_for_tat = "tit_for_tat(row, cooperate, defect), tit_for_tat(column, cooperate, defect)";
    let source =
        format!("use repeated(PrisonersDilemma, 20)\nassert expected({tit_for_tat}) == [60, 60] and not wins(row)");
    piped("run - --timeout 120", format!("import matrices\nimport repeated\n{source}")).succeeds();
}
