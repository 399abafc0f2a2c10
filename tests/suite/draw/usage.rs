//! Which picture a source gets, how a large game is cut, and what bad usage is told.

use std::fs;

use serde_json::json;

use super::{attempt, picture};
use crate::support::ludex;

#[test]
fn each_source_gets_the_picture_that_suits_it() {
    let cases = [
        ("std:centipede", "tree", None),
        ("std:nim --game 'Nim([3, 3])'", "graph", None),
        ("std:matrices --game HawkDove", "matrix", None),
        ("std:three_cards", "model", None),
        ("std:centipede --game 'profiles(Centipede(2))'", "model", None),
        ("std:centipede --depth 2", "tree", Some(2)),
        ("std:centipede --depth 0", "tree", Some(0)),
        ("std:centipede --depth 6", "tree", None),
        ("std:kuhn --after 'deal; deal'", "tree", None),
        ("std:domineering --depth 1", "tree", Some(1)),
        ("std:muddy_children --depth 1", "model", Some(1)),
        ("examples/logic/request.pg --as tree --depth 3", "tree", Some(3)),
        ("examples/logic-games/evaluation.game --game 'evaluation(exists x in Object: x == s)' --solve", "tree", None),
    ];
    for (arguments, kind, depth) in cases {
        let (run, file) = attempt("svg", &format!("{arguments} --json"), "");
        assert_eq!(
            (&run.json()["as"], &run.json()["depth"], run.errors.as_str()),
            (&json!(kind), &json!(depth), ""),
            "{arguments}"
        );
        assert_eq!(super::Svg::read(&file.unwrap()).faults(), [""; 0], "{arguments}");
    }
}

#[test]
fn a_converted_game_has_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    for (game, suffix) in [("std:signalling", "efg"), ("std:matrices --game HawkDove", "nfg")] {
        let file = folder.path().join(format!("game.{suffix}")).display().to_string();
        ludex(&format!("convert {game} -o '{file}'")).succeeds();
        let [old, new] = [game, &format!("'{file}'")].map(|source| picture(source, "").source);
        assert!(old.lines().skip(2).eq(new.lines().skip(2)), "{game}");
    }
}

#[test]
fn a_huge_game_is_cut_or_refused() {
    let (run, file) = attempt("svg", "std:connect_four --engine interp --json", "");
    assert!(run.json()["depth"] == 1 && run.errors.contains("stops at depth 1") && file.is_some(), "{}", run.errors);
    attempt("svg", "std:nim --as tree --depth 9", "").0.fails(3, &["`--depth 3` is the most that fits"]);
    attempt("svg", "std:nim --as matrix", "").0.fails(3, &["whole tree"]);
    let ring: String = (0..400).map(|vertex| format!("{vertex} 1 0 0,{};\n", (vertex + 1) % 400)).collect();
    attempt("svg", "- --depth 400", &ring).0.fails(3, &["too many long lines"]);
    assert_eq!(super::draw("dot", "- --depth 400", &ring).matches("->").count(), 799);
    let crowd = "game G {\nplayers p[9]\nvar done: bool = false\nturns p\nmove pick(x in 0..7) { }\nresolve { done = true }\nend when done or stuck\n}";
    attempt("svg", "-", crowd).0.fails(3, &["at depth 1", "limit"]);
}

#[test]
fn bad_usage_is_explained_and_writes_nothing() {
    let cases = [
        ("png", "std:nim", ".svg, .html, .dot or .tex"),
        ("svg", "std:nim --mark balance_", "<mark>:1:1"),
        ("svg", "std:nim --strategy balanced", "expected a strategy"),
        ("svg", "std:nim --as model", "this is a game"),
        ("svg", "std:nim --stages 'take(0, 1)'", "only an update"),
        ("svg", "std:three_cards --solve", "is a model"),
        ("svg", "std:three_cards --stages '!false'", "<update>:1:2"),
        ("svg", "std:centipede --as matrix --mark end", "not positions"),
        ("svg", "std:centipede --mark '1 / (passes - 2) > 0'", "pass; pass"),
    ];
    for (suffix, arguments, cause) in cases {
        let (run, file) = attempt(suffix, arguments, "");
        run.fails(2, &[cause]);
        assert_eq!(file, None);
    }
    ludex("draw std:centipede -o no/such/folder.svg").fails(2, &["no such folder"]);
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("game.tex");
    fs::write(&source, "import centipede").unwrap();
    ludex(&format!("draw '{0}' -o '{0}'", source.display())).fails(2, &["is the source"]);
}
