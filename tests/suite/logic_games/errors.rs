//! What is said of calls that make no game, and how such games are reported.

use crate::support::piped;

const PRELUDE: &str = "atoms p, q
game Pick {\n  players A, E\n  tree A { l -> (1, -1), r -> (-1, 1) }\n}
game Solo {\n  players A\n  tree A { l -> end }\n}
model Line {\n  var x: 0..2\n}\n";

#[test]
fn mistakes_are_named() {
    for (script, cause) in [
        ("use evaluation(p or q)", "letter of `atoms`"),
        ("use Pick\nuse evaluation(<l> true)", "no truth value of its own"),
        ("print p or q", "letter of `atoms`"),
        ("use evaluation(forall x in 0..2: exists y in 0..2 without z: x == y)", "`z` is not the variable"),
        ("use evaluation(forall x in 0..2: 1 div x == 1)\nprint wins(verifier)", "zero"),
        ("use tableau([exists x in bool: x], [])", "propositional logic"),
        ("use tableau([p for _ in 0..2], [])", "cannot be told apart"),
        ("use sequence(Pick, Solo)", "same players"),
        ("use repeated(Line, 2)", "is a model"),
        ("use repeated(Pick)", "either a number of rounds or a discount"),
        ("use repeated(Pick, discount = 1)", "below 1"),
        ("use repeated(Pick, discount = 1/2)\nprint previous(A, 2)", "memory = 2"),
        ("use Pick\nprint previous(A)", "made by `repeated`"),
        ("use parallel(Pick, Pick)\nplay on_left(3)", "takes a move"),
        ("use tableau([p or q], [])\nplay `treat yes: p`", "can play `treat yes: p or q`"),
        ("use Pick\nprint p", "letter of `atoms`"),
    ] {
        piped("run -", format!("{PRELUDE}{script}")).fails(2, &[cause]);
    }
}

#[test]
fn a_guard_excuses_the_part_that_it_guards() {
    let script =
        "use evaluation(forall x in 0..3: x > 0 -> 6 div x >= 3)\nassert wins(verifier) and positions(end) > 0";
    piped("run -", script).succeeds();
}

#[test]
fn a_lost_game_is_explained_by_its_witness() {
    piped("run -", "atoms p, q\nuse tableau([p or q], [q])\nassert wins(critic)").fails(1, &["p = true, q = false"]);
    let solved = piped("solve - --game 'tableau([p or q], [q])' --json", "atoms p, q").json();
    assert_eq!(solved["witness"], "a model: p = true, q = false");
}

#[test]
fn a_won_game_is_explained_too() {
    let input = "use evaluation(forall x in 0..2: exists y in 0..2: x != y)\n:why wins(verifier)
use evaluation(exists x in 0..3: x == 2)\n:why wins(verifier)\n";
    let shown = piped("repl", input).succeeds();
    for words in ["answer `choose x = 1` by `choose y = 0`", "which begins with `choose x = 2`"] {
        assert!(shown.contains(words), "{words} in {shown}");
    }
}

#[test]
fn a_let_after_use_can_name_formulas_of_letters() {
    let script = "use Pick\nlet rule = p -> q\nlet premises = [p, rule]\nuse dialogue(premises, q)
assert wins(proponent)\nuse tableau([rule], [q])\nassert wins(builder)";
    for command in ["run -", "repl"] {
        assert_eq!(piped(command, format!("{PRELUDE}{script}")).errors, "");
    }
}

#[test]
fn an_announcement_that_removes_nothing_keeps_the_winner_of_an_endless_play() {
    let script = "use evaluation(Line, nu X: <skip> X)\nassert [!true] wins(verifier)";
    piped("run -", format!("{PRELUDE}{script}")).succeeds();
}
