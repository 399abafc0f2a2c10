//! A game's own words in its pictures: `label_` and `show_` definitions, pieces, and doc comments.

use serde_json::json;

use super::{attempt, draw, page_data, page_panel, picture, steps};

#[test]
fn poker_has_cards_checks_and_folds() {
    let svg = picture("std:kuhn", "");
    // Each of the six deals has two checks, two bets, and a fold and a call after each bet.
    assert_eq!(
        ["check", "bet", "fold", "call", "pass", "deal king"].map(|name| svg.count(name)),
        [12, 12, 12, 12, 0, 3]
    );
    for (suffix, flags) in [("dot", ""), ("tex", ""), ("svg", "--as matrix")] {
        let text = draw(suffix, &format!("std:kuhn {flags}"), "");
        assert!(text.contains("fold") && !text.contains("pass"), "{suffix} {flags}");
    }
    let root = &page_panel("std:leduc --after 'deal(5); deal(0)' --depth 1", "")["positions"][0];
    assert_eq!(root["facts"][0], json!(["card", "[K♥, J♠]"]));
    assert_eq!(
        (&steps(root)[0]["moves"][0]["name"], &steps(root)[0]["moves"][0]["source"]),
        (&json!("check"), &json!("call"))
    );
    assert_eq!(picture("std:kuhn --game 'Kuhn(3)' --depth 1", "").count("deal 3"), 1);
}

#[test]
fn pieces_look_like_their_names() {
    let game = "std:tic_tac_toe --after 'mark((1, 1)); mark((0, 0))' --depth 0";
    // The key has each piece too.
    assert_eq!(["X", "O"].map(|symbol| picture(game, "").count(symbol)), [2, 2]);
    assert!(draw("dot", game, "").contains("· X ·\\nO · ·"));
    let discs = picture("std:connect_four --after 'drop(0); drop(1)' --depth 0", "");
    assert_eq!(["c01c28", "ffd21f"].map(|fill| discs.elements(&format!("fill=\"#{fill}\" stroke"))), [2, 2]);
}

#[test]
fn a_definition_that_gives_no_text_leaves_the_plain_name() {
    let game = |definition: &str| {
        format!(
            "game G {{\nplayers a\nvar n: 0..=2 = 0\nmove add(k in 1..=1) when n < 2 {{ n += k }}\n{definition}\n}}"
        )
    };
    let cases = [
        ("def label_add(k) = (\"to\", n + k)", ["to 1", "to 2"], 0),
        ("def label_add(k) = if n == 0 then \"first\" else none", ["first", "add(1)"], 0),
        ("def label_add(k) = k > 0", ["add(1)", "add(1)"], 0),
        ("def label_add(k, more) = \"x\"", ["add(1)", "add(1)"], 1),
        ("def label_add(k) = (\"over\", 1 / (1 - n))", ["over 1", "add(1)"], 1),
    ];
    for (definition, names, warnings) in cases {
        let (run, dot) = attempt("dot", "-", &game(definition));
        assert_eq!(
            (run.code, run.errors.matches("keeps the plain name").count()),
            (0, warnings),
            "{definition}\n{}",
            run.errors
        );
        let dot = dot.unwrap();
        let arrows: Vec<_> =
            dot.lines().filter(|line| line.contains("->")).map(|line| line.split('"').nth(1).unwrap()).collect();
        assert_eq!(arrows, names, "{definition}");
    }
}

#[test]
fn a_page_holds_the_doc_comments() {
    let data = page_data("std:kuhn --depth 1", "");
    assert!(data["about"].as_str().unwrap().starts_with("Kuhn poker"));
    let names: Vec<_> =
        data["doc_comments"].as_array().unwrap().iter().map(|doc| doc["name"].as_str().unwrap()).collect();
    assert!(
        ["Card", "card", "raised", "pass"].iter().all(|name| names.contains(name)) && !names.contains(&"label_pass")
    );
    let heir = "import kuhn\n/// The same again.\ngame Heir(extends = Kuhn()) { }";
    let inherited = page_data("- --depth 1", heir);
    assert_eq!((&inherited["about"], &inherited["doc_comments"]), (&json!("The same again."), &data["doc_comments"]));
}

#[test]
fn labels_and_doc_comments_stay_text() {
    let game = "tests/browser/hostile_labels.game";
    let page = draw("html", game, "");
    assert_eq!(["<script", "</script", "<img", "<!--"].map(|tag| page.matches(tag).count()), [2, 2, 0, 0]);
    assert_eq!(picture(game, "").count("<img src=x>"), 2);
    assert!(draw("dot", game, "").contains("&amp;lt; \\\\N"));
    assert!(!draw("tex", game, "").contains("\\N"));
}
