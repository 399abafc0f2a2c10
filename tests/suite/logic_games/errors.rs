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
        ("use comparison(Line, Line)", "rounds or of pebbles"),
        ("use comparison(Line, Line, pebbles = -1)", "pebbles cannot be -1"),
        ("use par(A, Solo, Solo)", "2 players"),
        ("use Line\nprint holds_at(0, true)", "needs a world"),
        ("use Line\nprint leads(this_world, !true, this_world)", "without updates"),
        ("use Line\nprint forall w in all_worlds: [tell(x)] holds_at(w, true)", "is not among the worlds"),
        ("use Pick\nprint <cut(l; r)> true", "`cut` takes one move"),
        ("use repeated(Pick, 3, memory = 1)\nprint previous(A, 2)", "memory = 2"),
        ("import nim\nuse parallel(Nim, Nim)\nprint pile", "`left.pile` or `right.pile`"),
        ("import nim\nuse sequence(Nim, Nim)\nprint left.pil", "did you mean `pile`"),
        ("import nim\nuse sequence(Nim, Nim)\nprint left", "one of the two games"),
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
