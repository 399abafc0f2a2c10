//! The REPL with its input piped in.

use pretty_assertions::assert_eq;

use crate::support::piped;

const NIM: &str = "repl tests/games/nim.game";

#[test]
fn input_may_span_lines() {
    let input =
        "game G {\n players a\n\n var n: 0..3 = 1\n move m\n}\nuse G\nn +\n 1\ndef big = n > 0\n  and n < 2\nbig";
    assert_eq!(piped("", input).succeeds(), "2\ntrue\n");
}

#[test]
fn an_error_keeps_the_session_and_decides_the_exit_code() {
    let input =
        "play take(3, 7)\nplay take(3, 1)\n1 +* 2\npile[9]\nlet x = 1 div (pile[3])\nassert false\n:nonsense\npile";
    assert_eq!(piped(NIM, input).fails(2, &["leads to no position", "no command `:nonsense`"]).out, "[1, 3, 5, 0]\n");
}

#[test]
fn undo_takes_back_moves_and_keeps_names() {
    let input =
        "play take(3, 7)\nlet left = sum(pile)\nuse Nim([2])\ndef two = 2\n:undo\npile\n:undo\npile\nleft + two";
    assert_eq!(piped(NIM, input).succeeds(), "[1, 3, 5, 0]\n[1, 3, 5, 7]\n11\n");
    piped("", ":undo").fails(2, &["nothing to take back"]);
}

#[test]
fn find_lists_each_position_that_positions_counts_and_goto_reaches_it() {
    for (game, formula, state) in [
        ("std:nim --game 'Nim([2, 3])'", "wins(bob)", "(pile, turn(alice))"),
        ("std:nim --game 'Nim([2, 3])' --after '!(pile[0] != 1)'", "turn(bob)", "pile"),
        ("std:muddy_children", "muddy[child[0]]", "muddy"),
    ] {
        let listed = piped(game, format!("positions({formula})\n:find {formula}")).succeeds();
        let count: usize = listed.lines().next().unwrap().parse().unwrap();
        assert!(count > 3 && listed.lines().count() == count + 2, "{listed}");
        let visits = (1..=count).map(|number| format!("\n:goto {number}\nassert {formula}\nprint \"at\", {state}"));
        let visited = piped(game, format!(":find {formula}{}", visits.collect::<String>())).succeeds();
        let states = visited.lines().filter(|line| line.starts_with("at ") && !line.contains(':'));
        assert_eq!(states.collect::<std::collections::BTreeSet<_>>().len(), count, "{visited}");
    }
}

#[test]
fn goto_is_redone_and_taken_back_and_says_what_is_missing() {
    let out = piped(NIM, ":goto pile[3] == 0\n:reload\npile\n:undo\npile").succeeds();
    assert!(out.ends_with("\n[1, 3, 5, 0]\n[1, 3, 5, 7]\n"), "{out}");
    assert!(piped("std:connect_four", ":find turn(yellow)\n:goto 30").succeeds().contains("more than 20 positions"));
    piped(NIM, ":goto 1").fails(2, &["no positions of this game have been listed"]);
    piped(NIM, ":find end\nuse Nim([1])\n:goto 1").fails(2, &["have been listed"]);
    piped(NIM, ":find end\n:goto 3\n:goto 0\n:goto false").fails(2, &["is number 2", "from 1", "at no position"]);
}

#[test]
fn show_draws_boards_and_says_whose_turn_it_is() {
    let shown =
        piped("tests/games/connect_four.game --game 'ConnectFour(4, 2)' --after 'drop(1); drop(1)'", ":show\n:moves");
    let board = "disc = (r is red, y is yellow)\n  1 . y . .\n  0 . r . .\n    0 1 2 3\n";
    assert_eq!(
        shown.succeeds(),
        format!("after drop(1); drop(1): red to move\n{board}red: drop(0), drop(2), drop(3)\n")
    );
}

#[test]
fn an_implication_that_fails_has_a_true_premise() {
    let out = piped("std:nim", ":why turn(alice) -> pile[0] == 1 -> wins(alice)\n").succeeds();
    assert!(out.contains("`turn(alice)` is true") && out.contains("`pile[0] == 1` is true"), "{out}");
}

#[test]
fn type_names_a_type_without_evaluating() {
    assert_eq!(
        piped(NIM, ":type 1/0 > pile[0]\n:t mover\n:type solve().best").succeeds(),
        "bool\nplayer\nlist of move\n"
    );
}

#[test]
fn errors_in_a_pipe_give_their_line_in_the_pipe() {
    let run = piped("repl", "print 1\n\ndef f(x) = {\n  x }\nprint 1 +\n  nothing\n:type nowhere\nprint 1 / 0");
    run.fails(2, &["<input>:6:3", "<expression>:7:1", "<input>:8:7"]);
}

#[test]
fn a_sequence_of_updates_that_runs_out_is_shown_as_far_as_it_goes() {
    let shown = piped("std:muddy_children", ":stages !someone_is_muddy; limit(!nobody_knows)").succeeds();
    let sizes: Vec<_> = shown.lines().filter(|line| line.starts_with("stage")).collect();
    assert_eq!(sizes, ["stage 0: 8 worlds", "stage 1: 7 worlds", "stage 2: 4 worlds", "stage 3: 1 world"]);
}
