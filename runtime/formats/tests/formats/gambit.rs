//! Gambit's files: what is read from them, what is refused, and what survives being written.

use ludex_diagnostic::FileId;
use ludex_formats::{Export, gambit};
use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Game, Limits, Random, Table, TableBuilder};
use ludex_test_games::{GameSpec, Hiding, TestGame, Topology};
use pretty_assertions::assert_eq;

const HEADER: &str = "EFG 2 R \"\" { \"a\" \"b\" }\n";

fn table(text: &str) -> Table {
    gambit::read(text, FileId(0), &Limits::default()).unwrap_or_else(|error| panic!("{error:?} in {text}")).table
}

fn tree(game: &dyn Game) -> Tree {
    Tree::new(game, game.start(), &Limits::default()).unwrap()
}

/// Each node in preorder: an end's payoffs, or the set or probabilities with the moves.
fn summary_of(game: &dyn Game) -> Vec<String> {
    let tree = tree(game);
    let list = |items: Vec<String>| items.join(" ");
    let nodes = tree.nodes().map(|node| {
        let moves = list(tree.moves(node).iter().map(|&own| game.write_move(own)).collect());
        match tree.node(node) {
            TreeNode::End { outcome } => {
                list(tree.outcomes()[outcome as usize].iter().map(ToString::to_string).collect())
            }
            TreeNode::Chance { lottery } => {
                format!("{moves}: {}", list(tree.probabilities(lottery).iter().map(ToString::to_string).collect()))
            }
            TreeNode::Choice { set } => format!("{}@{set} {moves}", tree.players()[tree.sets()[set as usize].player]),
        }
    });
    nodes.collect()
}

fn summary(text: &str) -> Vec<String> {
    summary_of(&table(text))
}

fn export<T>(text: &str, write: impl Fn(Export) -> T) -> T {
    export_of(&table(text), write)
}

fn export_of<T>(game: &dyn Game, write: impl Fn(Export) -> T) -> T {
    let tree = &tree(game);
    write(Export { title: "A \"game\"", game, tree, set_names: &vec![String::new(); tree.sets().len()] })
}

/// The message, and the text that it points at.
fn refusal(text: &str) -> (String, &str) {
    let error = gambit::read(text, FileId(0), &Limits::default()).expect_err(text);
    (error.message.clone(), &text[error.span().expect("errors have a place").bytes()])
}

#[test]
fn numbers_are_exact_in_every_spelling() {
    let text = "NFG 1 D \"\" {\"a\"}{9} 3 -2/4 .5 1. +1 1e+2 0.1,-2.5E-3 123456789012345678901234567890";
    let expected = ["3", "-1/2", "1/2", "1", "1", "100", "1/10", "-1/400", "123456789012345678901234567890"];
    assert_eq!(summary(text)[1..], expected);
}

#[test]
fn outcomes_add_up_along_the_play_and_need_stating_once() {
    let nodes = r#""a comment
        on two lines, with a \"quote\""
        p "" 1 7 "" { "l" "r" } 1 "toll" { -1, 0 }
        p "" 2 7 "" { "" "" } 0
        t "" 1
        t "" 0
        p "" 2 7 2 "" { 5 5 }
        t "" 2 "again" { 5.0 10/2 }
        t "" 0"#;
    let expected = ["a@0 l r", "b@1 `1` `2`", "-2 0", "-1 0", "b@1 `1` `2`", "9 10", "4 5"];
    assert_eq!(summary(&format!("{HEADER}{nodes}")), expected);
    assert_eq!(summary(&format!("\u{feff}{HEADER}{nodes}\n\u{1a}").replace('\n', "\r\n")), expected);
}

#[test]
fn labels_become_distinct_names() {
    let text = r#"EFG 2 R "" { "" "zoë" "zoë" } p "" 3 1 "" { "x" "x" "a`b" "if" } 0 t "" 0 t "" 0 t "" 0 t "" 0"#;
    assert_eq!(table(text).info().players, ["`Player 1`", "zoë", "`zoë (2)`"]);
    assert_eq!(summary(text)[0], "`zoë (2)`@0 x `x (2)` `a'b` `if`");
}

#[test]
fn rounded_probabilities_are_restored_with_a_warning_and_zero_stays() {
    let third = "0.3333333333333333";
    let text = format!(r#"{HEADER}c "" 1 "" {{ "x" {third} "y" 0.6666666666666666 "z" 0 }} 0 t "" 0 t "" 0 t "" 0"#);
    assert_eq!(summary(&text)[0], "x y z: 1/3 2/3 0");
    assert_eq!(gambit::read(&text, FileId(0), &Limits::default()).unwrap().warnings.len(), 1);
}

#[test]
fn the_first_player_varies_fastest_with_either_header_and_either_body() {
    let (names, outcomes) = (r#"{ { "1" "2" } { "1" "2" "3" } }"#, r#"{ { "" 1, 2 } { "x" 3 4 } } 1 2 0 0 2 2"#);
    for header in ["{ 2 3 }", names] {
        for body in ["1 2 3 4 0 0 0 0 3 4 3 4", outcomes] {
            let nodes = summary(&format!(r#"NFG 1 R "" {{ "a" "b" }} {header} "comment" {body}"#));
            assert_eq!(nodes, ["a@0 `1` `2`", "b@1 `1` `2` `3`", "1 2", "0 0", "3 4", &nodes[1], "3 4", "0 0", "3 4"]);
        }
    }
}

#[test]
fn bad_trees_are_refused_at_their_place() {
    let cases = [
        (r#"c "" 1 "" { "x" 1/3 "y" 1/3 } 0"#, "add up to 2/3", r#"{ "x" 1/3 "y" 1/3 }"#),
        (r#"c "" 1 "" { "x" 2 "y" -1 } 0"#, "negative", r#"{ "x" 2 "y" -1 }"#),
        (r#"p "" 3 1 "" { "x" } 0"#, "no player 3", "3"),
        (r#"p "" 1 4 0"#, "needs its actions", "4"),
        (r#"p "" 1 1 "" { } 0"#, "at least one action", "{ }"),
        (r#"p "" 1 1 "" { "x" } 0 p "" 1 1 "" { "x" "y" } 0"#, "2, not 1", r#"{ "x" "y" }"#),
        (r#"p "" 1 1 "" { "x" } 1 "" { 1 1 } t "" 1 "" { 1 2 }"#, "other payoffs", "{ 1 2 }"),
        (r#"p "" 1 1 "" { "x" "y" } 0 t "" 0"#, "expected a node", "0"),
        (r#"t "" 5"#, "needs its payoffs", "5"),
        (r#"t "" 1 "" { 1 }"#, "2 in all, but found 1", "{ 1 }"),
        (r#"t "" 1 "" { 1/0 1 }"#, "denominator cannot be 0", "1/0"),
        (r#"t "" 1 "" { 1e999999999 1 }"#, "the limit of 1000", "1e999999999"),
        (r#"t "" 0 t "" 0"#, "the end of the file", "t"),
        (r#"t "open"#, "never closed", "\""),
    ];
    for (nodes, words, place) in cases {
        let text = format!("{HEADER}{nodes}");
        let (message, found) = refusal(&text);
        assert!(message.contains(words), "{nodes}: {message}");
        assert_eq!(found, place);
    }
}

#[test]
fn bad_matrices_are_refused_before_anything_large_is_made() {
    let cases = [
        ("{ 2 2 } 1 1 0 0 0 0 1", "expected 8 payoffs, but found 7"),
        ("{ 1 1 } 1 1 1", "expected 2 payoffs, but found 3"),
        ("{ 4000000000 4000000000 } 1 1", "expected 32000000000000000000 payoffs, but found 2"),
        ("{ 1 1 } { { \"\" 1 1 } } 2", "there is no outcome 2: the table lists 1"),
        ("{ 0 1 }", "a player needs at least one strategy"),
        ("{ 1 } 1 1", "expected strategies for 2 players, but found 1"),
    ];
    for (rest, message) in cases {
        assert_eq!(refusal(&format!("NFG 1 R \"\" {{ \"a\" \"b\" }} {rest}")).0, message);
    }
}

#[test]
fn only_gambit_files_are_recognised() {
    assert!(gambit::recognises("\u{feff}\n EFG 2 R") && gambit::recognises("NFG"));
    assert!(!gambit::recognises("game EFG {}") && !gambit::recognises("") && !gambit::recognises("\"EFG"));
}

#[test]
fn a_deep_tree_needs_no_stack() {
    let nodes: String = (0..50_000).map(|set| format!("p \"\" 1 {set} \"\" {{ \"on\" }} 1 \"\" {{ 1 0 }}\n")).collect();
    let written = export(&format!("{HEADER}{nodes} t \"\" 0"), |export| export.to_efg());
    assert!(written.ends_with("{ 50000, 0 }\n"));
}

#[test]
fn a_doubled_backslash_is_one() {
    let text = format!(r#"{HEADER}p "" 1 1 "" {{ "x\\y" "z\\" "u\v" "\\\"" }} 0 t "" 0 t "" 0 t "" 0 t "" 0"#);
    assert_eq!(table(&text).labels(), [r"x\y", r"z\", r"u\v", r#"\""#]);
    let written = export(&text, |export| export.to_efg());
    assert!(written.contains(r#"{ "x\y" "z\." "u\v" "\\\"" }"#), "{written}");
}

#[test]
fn labels_are_written_as_gambit_needs_them() {
    let mut builder = TableBuilder::new(["Chance", "zoë"].map(String::from).to_vec());
    let root = builder.node();
    let moves = [&["go  left", " x", "x", " "][..], &["é\t½", "李"]];
    let moves = moves.map(|own| own.iter().map(|label| builder.label(label)).collect());
    let end = builder.node();
    builder.end(end, [0.into(), 0.into()]);
    builder.matrix(root, moves.to_vec(), [end; 8]);
    let game = builder.finish();
    for written in export_of(&game, |export| [export.to_efg(), export.to_nfg().unwrap()]) {
        for labels in [r#"{ "Chance (2)" "zoe" }"#, r#"{ "go left" "x (2)" "x" "4" }"#, r#"{ "e 1/2" "Li" }"#] {
            assert!(written.contains(labels), "{written}");
        }
        assert_eq!(export(&written, |export| export.relabelling()), None);
    }
    let warning = export_of(&game, |export| export.relabelling()).unwrap();
    assert_eq!(warning.message, r#"some labels were changed for Gambit: "Chance" is "Chance (2)""#);
}

#[test]
fn writing_keeps_the_game_and_cutting_a_file_short_is_an_error() {
    for seed in 0..100 {
        let mut random = Random::stream(seed, 0);
        let spec = GameSpec {
            chance: true,
            denominator: 3,
            hiding: Hiding::ImperfectRecall,
            ..GameSpec::of(Topology::Tree { depth: 4 })
        };
        let game = TestGame::random(&mut random, spec).with_names(&["a", "b"], &["say \"x\"", "go on", r#"l\\m\n\""#]);
        let text = export_of(&game, |export| export.to_efg());
        assert_eq!(summary(&text), summary_of(&game), "seed {seed}");
        let cut = random.below(text.rfind("\nt \"").unwrap());
        assert!(gambit::read(&text[..cut], FileId(0), &Limits::default()).is_err(), "seed {seed}");
    }
}

#[test]
fn a_matrix_survives_both_formats() {
    let payoffs: Vec<_> = (0..36).map(|payoff| payoff.to_string()).collect();
    let text = format!("NFG 1 R \"\" {{ \"a\" \"b\" \"c\" }} {{ 2 3 2 }} {}", payoffs.join(" "));
    let by_way_of_a_tree = export(&export(&text, |export| export.to_efg()), |export| export.to_nfg().unwrap());
    assert_eq!(summary(&by_way_of_a_tree), summary(&text));
}

#[test]
fn source_has_a_tree_or_a_matrix() {
    let nodes = r#"c "" 1 "" { "a" 1/3 "go on" 2/3 } 0
        p "" 1 1 "" { "x" } 0 t "" 1 "" { -1/2 1e20 }
        p "" 1 1 0 t "" 0"#;
    let expected = "/// A \"game\"
game G {
  players `a (2)`, b
  tree chance {
    a weight 1/3 -> `a (2)` @set1 {
      x -> (-1/2, 100000000000000000000.0)
    }
    `go on` weight 2/3 -> `a (2)` @set1 is p & q {
      x -> (0, 0)
    }
  }
}
";
    assert_eq!(export(&format!("{HEADER}{nodes}"), |export| export.to_source("G", &[(3, "p"), (3, "q")])), expected);
    let matrix = export(r#"NFG 1 R "" { "a" "b" } { 1 2 } 1 2 3 4"#, |export| export.to_source("G", &[]));
    assert!(matrix.ends_with("  matrix `1`, `2` {\n    `1`: (1, 2), (3, 4)\n  }\n}\n"), "{matrix}");
}
