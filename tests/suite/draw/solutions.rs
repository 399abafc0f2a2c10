//! What a picture calls best, optimal or a value is so.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{attempt, draw, page_data, page_panel, picture, positions, steps};
use crate::support::ludex;

/// The names of the moves with this emphasis.
fn moves_in(position: &Value, emphasis: &str) -> Value {
    let moves = steps(position).iter().map(|step| &step["moves"][0]);
    moves.filter(|made| made["emphasis"] == emphasis).map(|made| made["name"].clone()).collect()
}

#[test]
fn only_a_game_of_opposed_interests_has_a_value() {
    let cases = [
        ("std:matrices --game HawkDove", ""),
        ("std:signalling", ""),
        ("std:matrices --game HawkDove --solve", "payoffs in this equilibrium"),
        ("std:centipede", "payoffs under backward induction"),
        ("std:centipede --strategy '[patient(alice), patient(bob)]'", "expected payoffs"),
        ("std:matrices --game Penalties", "value"),
        ("std:nim --game 'Nim([1, 2])'", "value"),
        ("std:kuhn", "value"),
        ("std:kuhn --after 'deal(0); deal(1)'", "expected payoffs"),
    ];
    for (arguments, meaning) in cases {
        let root = &page_panel(arguments, "")["positions"][0];
        assert_eq!(
            (&root["value_meaning"], root["value"] == json!([])),
            (&json!(meaning), meaning.is_empty()),
            "{arguments}"
        );
    }
    for suffix in ["svg", "dot", "tex"] {
        assert!(draw(suffix, "std:matrices --game HawkDove --solve", "").contains("the game has no value"), "{suffix}");
        assert!(!draw(suffix, "std:centipede --solve", "").contains("value"), "{suffix}");
    }
}

#[test]
fn optimal_play_is_bold_just_at_the_information_sets_that_it_reaches() {
    let panel = page_panel("std:leduc --solve", "");
    let positions = positions(&panel);
    let set_of = |position: &Value| position["classes"][position["turn"]["players"][0].as_u64()? as usize].as_u64();
    let mut reached = BTreeSet::new();
    let mut pending = vec![&positions[0]];
    while let Some(position) = pending.pop() {
        reached.extend(set_of(position));
        let taken = steps(position)
            .iter()
            .filter(|step| position["turn"] == "chance" || step["moves"][0]["emphasis"] == "bold");
        pending.extend(taken.map(|step| &positions[step["to"].as_u64().unwrap() as usize]));
    }
    let mut off_path = 0;
    for (position, set) in positions.iter().filter_map(|position| Some((position, set_of(position)?))) {
        assert_eq!(moves_in(position, "bold") != json!([]), reached.contains(&set), "{position}");
        assert_eq!(position["remark"].is_null(), reached.contains(&set), "{position}");
        off_path += usize::from(!reached.contains(&set));
    }
    assert!(off_path > 0);
}

/// `a` does best to stay out, so play never comes to `b`, and the second choice of `a` is arbitrary.
#[test]
fn a_threat_is_dashed_and_an_arbitrary_choice_is_unmarked() {
    let game = "game G {\nplayers a, b\ntree a {\nout -> (0, 0)\n\
                left -> b @blind { fight -> a { x -> (-1, 1), y -> (-2, 2) }, yield -> (9, -9) }\n\
                right -> b @blind { fight -> (-1, 1), yield -> (9, -9) }\n}\n}";
    let panel = page_panel("- --solve", game);
    let [root, _, left, _, again, ..] = positions(&panel) else { panic!("{panel}") };
    assert_eq!((moves_in(root, "bold"), moves_in(left, "bold")), (json!(["out"]), json!([])));
    assert_eq!((&moves_in(left, "off_path")[0], moves_in(again, "plain")), (&json!("fight"), json!(["x", "y"])));
    assert_eq!([&root["value"], &left["value"], &again["value"]], [&json!(["0", "0"]), &json!([]), &json!([])]);
    for suffix in ["svg", "dot", "tex"] {
        let text = draw(suffix, "- --solve", game);
        assert!(text.contains("planned off the path") && text.contains("no move is marked"), "{suffix}");
    }
}

#[test]
fn preferences_with_secrets_are_drawn_with_a_caveat() {
    let game = "game G {\nplayers a, b\ntree a { l -> b @h { x -> end is A, y -> end is B }, r -> b @h { x -> end is B, y -> end is A } }\n\
                prefers a: A > B\nprefers b: B > A\n}";
    assert_eq!(picture("- --solve", game).count("the moves are chosen as if nothing were hidden"), 1);
}

#[test]
fn the_bold_moves_are_all_the_best_ones() {
    let cases = [
        "std:tic_tac_toe",
        "std:tic_tac_toe --after 'mark((1, 1))'",
        "std:tic_tac_toe --after 'mark((1, 1)); mark((1, 0))'",
        "std:nim --game 'Nim([3, 3, 3])'",
        // Too large to be solved whole, so each position is searched.
        "std:connect_four --game 'ConnectFour(4, 4)'",
    ];
    for game in cases {
        let panel = page_panel(&format!("{game} --solve --depth 1"), "");
        assert_eq!(
            moves_in(&panel["positions"][0], "bold"),
            ludex(&format!("solve {game} --json")).json()["best"],
            "{game}"
        );
    }
    assert_eq!(
        draw("dot", "std:tic_tac_toe --after 'mark((1, 1))' --solve --depth 1", "").matches("penwidth=3").count(),
        4
    );
}

#[test]
fn a_winner_is_not_told_to_go_round_a_cycle() {
    let game = "game G {\nplayers a, b\nvar done: bool = false\nturns a\nmove wait { }\nmove finish { done = true }\nwin(a) when done\n}";
    assert_eq!(moves_in(&page_panel("- --solve", game)["positions"][0], "bold"), json!(["finish"]));
}

#[test]
fn a_picture_says_who_wins() {
    let late = "std:tic_tac_toe --after 'mark((1, 1)); mark((1, 0)); mark((0, 0)); mark((2, 0))' --depth 1 --solve";
    let svg = picture(late, "");
    assert_eq!((svg.count("cross wins"), svg.count("with best play, cross wins")), (1, 1));
    assert!(["dot", "tex"].iter().all(|suffix| draw(suffix, late, "").matches("cross wins").count() == 2));
    assert_eq!(page_panel("std:tic_tac_toe --depth 1", "")["positions"][0]["verdict"], "nobody wins");
    assert_eq!(page_panel("std:centipede", "")["positions"][0]["verdict"], Value::Null);
}

/// The game cannot be solved whole in any time that a test has.
#[test]
fn depth_bounds_the_solver_in_a_game_that_is_too_large() {
    let game = "std:connect_four --game 'ConnectFour(9, 8)' --engine interp --solve --depth 1 --timeout 16";
    let (run, svg) = attempt("svg", game, "");
    assert!(run.code == 0 && run.errors.contains("only what is decided within depth 1"), "{}", run.errors);
    assert!(svg.is_some_and(|svg| svg.contains("was not solved") && !svg.contains("stroke-width=\"3.2\"")));
    let threat = page_data(&format!("{game} --after 'drop(0); drop(8); drop(0); drop(8); drop(0); drop(7)'"), "");
    let root = &threat["panels"][0]["positions"][0];
    assert_eq!((moves_in(root, "bold"), &root["verdict"]), (json!(["drop(0)"]), &json!("red wins")));
}
