//! The commands for equilibria and conversion, and what they say when a method does not apply.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{ludex, piped};

const NOISY: &str = "game G {\n players a, b\n var on: bool = false\n secret move set(x: bool) { on = x }\n}\n";

fn json(arguments: &str) -> Value {
    ludex(&format!("{arguments} --json")).json()
}

#[test]
fn a_matrix_lists_probabilities_in_order() {
    let found = json("nash std:matrices --game HawkDove");
    let strategies: Value = found["equilibria"].as_array().unwrap().iter().map(|one| one["strategy"].clone()).collect();
    assert_eq!(
        strategies,
        json!([[["0", "1"], ["1", "0"]], [["1/2", "1/2"], ["1/2", "1/2"]], [["1", "0"], ["0", "1"]]])
    );
    assert_eq!((&found["equilibria"][1]["payoff"], &found["complete"]), (&json!(["2", "2"]), &json!(true)));
    assert_eq!(json("nash std:matrices --game MatchingPennies --pure")["equilibria"], json!([]));
    assert_eq!(json("nash std:matrices --game HawkDove --one")["complete"], json!(false));
    assert_eq!(json("nash std:matrices --game HawkDove --correlated")["payoff"], json!(["8/3", "8/3"]));
}

#[test]
fn a_tree_names_each_information_set_by_what_its_player_has_seen() {
    let expected = json!({"information_set": "deal(_); deal(1); bet", "moves": {"pass": "2/3", "bet": "1/3"}});
    assert!(json("nash std:kuhn")["equilibria"][0]["strategy"][1].as_array().unwrap().contains(&expected));
}

#[test]
fn three_players_get_a_bound_on_the_error() {
    let matrix = "NFG 1 R \"\" { \"a\" \"b\" \"c\" } { 2 2 2 } 3 0 2  0 1 0  0 2 0  1 0 0  1 0 0  0 3 0  0 1 0  2 0 3";
    let found = piped("nash - --json", matrix).json();
    let only = &found["equilibria"][0];
    assert_eq!((&found["complete"], &only["exact"]), (&json!(false), &json!(false)));
    assert!(only["error"].as_f64().unwrap() < 1e-6, "{found}");
    // Nau, Gomez Canovas and Hansen give the first player's first move the probability (53 - sqrt 601) / 46.
    let first: f64 = only["strategy"][0][0].as_str().unwrap().parse().unwrap();
    assert!((first - (53.0 - 601f64.sqrt()) / 46.0).abs() < 1e-6, "{found}");
}

#[test]
fn a_gap_bounds_the_distance_from_the_exact_value() {
    let found = json("solve std:kuhn --gap 0.0001");
    let value: f64 = found["value"][0].as_str().unwrap().parse().unwrap();
    assert!(found["exact"] == false && found["exploitability"].as_f64().unwrap() <= 1e-4, "{found}");
    assert!((value + 1.0 / 18.0).abs() <= 2e-4, "{found}");
    let printed = json("solve std:kuhn --gap 0.0001 --strategies")["strategies"].clone();
    let (first, second) = (printed[0].as_str().unwrap(), printed[1].as_str().unwrap());
    let claim = "assert exploitability(best_seat0, best_seat1) < 0.000101";
    piped("run -", format!("import kuhn\nuse Kuhn\n{first}\n{second}\n{claim}")).succeeds();
    assert_eq!(json("solve std:kuhn --gap 0")["value"], json!(["-1/18", "1/18"]));
}

#[test]
fn a_method_that_does_not_apply_says_why_and_what_does() {
    ludex("solve std:driver").fails(2, &["perfect recall", "`skip`", "`drive`", "`nash`"]);
    ludex("solve std:signalling").fails(2, &["constant sum", "`nash`"]);
    ludex("solve std:matrices --game HawkDove").fails(2, &["constant sum", "`nash`"]);
    ludex("solve std:kuhn --game 'Kuhn(3)'").fails(2, &["more than two players", "`nash`"]);
    ludex("nash std:kuhn --after 'deal(0)'").fails(2, &["no subgame", "cannot tell"]);
    piped("nash -", "game G {\n players a\n tree a { x -> end is p, y -> end is q }\n prefers a: p > q\n}")
        .fails(2, &["`prefers`"]);
    piped("nash -", "game G {\n players a, b\n move wait\n}").fails(3, &["no end", "wait; wait"]);
    piped("count -", NOISY).fails(3, &["no end of positions", "`set("]);
    piped("eval - '<set(true); set(false)> not on'", NOISY).succeeds();
}

#[test]
fn moves_that_give_a_secret_away_are_refused() {
    let hide = "var x: bool? = none\n secret move hide(to: bool) by a when x == none { x = to }";
    let leak = format!("game G {{\n players a, b\n {hide}\n move peek by b when x == true\n move wait by b\n}}");
    for command in ["count -", "count - --tree", "solve -", "nash -"] {
        piped(command, &leak).fails(2, &["`peek`", "hide(true)", "hide(false)"]);
    }
}

#[test]
fn a_failed_claim_shows_its_reason() {
    piped("run -", "import driver\nuse Driver\nassert perfect_recall(driver)")
        .fails(1, &["cannot tell `skip` from `drive`"]);
    let bad_pool = "import signalling\nuse BeerQuiche\nassert is_nash(pooling(beer), sparing(quiche))";
    piped("run -", bad_pool).fails(1, &["guest gains 6/5"]);
}

#[test]
fn a_printed_strategy_can_be_pasted_back() {
    let printed =
        piped("run -", "import kuhn\nuse Kuhn\nprint solve().strategy[0]\nprint solve().strategy[1]").succeeds();
    assert!(printed.contains("?knows(seat[1], <~(deal(_); deal(0); bet)>"), "{printed}");
    let claim = "assert uniform(best_seat0) and exploitability(best_seat0, best_seat1) == 0";
    piped("run -", format!("import kuhn\nuse Kuhn\n{printed}\n{claim}")).succeeds();
}

#[test]
fn a_round_trip_through_every_format_keeps_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| shlex::try_quote(folder.path().join(name).to_str().unwrap()).unwrap().into_owned();
    for source in ["std:kuhn", "std:signalling", "std:matrices", "std:goofspiel --game 'Goofspiel(2)'"] {
        let payoffs = |source: &str| {
            let found = json(&format!("nash {source}"));
            let mut payoffs: Vec<_> =
                found["equilibria"].as_array().unwrap().iter().map(|one| one["payoff"].to_string()).collect();
            payoffs.sort();
            payoffs.dedup();
            payoffs
        };
        let (mut from, expected) = (source.to_owned(), payoffs(source));
        for name in ["a.efg", "b.game", "c.efg", "d.nfg", "e.game"] {
            ludex(&format!("convert {from} -o {}", path(name))).succeeds();
            from = path(name);
            assert_eq!(payoffs(&from), expected, "{source} as {name}");
        }
        assert_eq!(json(&format!("count --tree {}", path("c.efg"))), json(&format!("count --tree {source}")));
    }
}

#[test]
fn a_failed_conversion_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.game");
    std::fs::write(&old, NOISY).unwrap();
    let quoted = shlex::try_quote(old.to_str().unwrap()).unwrap();
    piped(&format!("convert - -o {quoted}"), NOISY).fails(3, &["no end"]);
    ludex(&format!("convert {quoted} -o {quoted}")).fails(2, &["would be lost"]);
    ludex("convert std:kuhn -o kuhn.txt").fails(2, &[".efg"]);
    assert_eq!(std::fs::read_to_string(&old).unwrap(), NOISY);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
