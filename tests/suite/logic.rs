//! Reasons, printed strategies and parity games, as a user meets them.

use ludex_game::Random;
use ludex_test_games::{GameSpec, TestGame, Topology};
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{ludex, piped};

const GAMES: &str = "import nim
game Climb {
  players a, b
  var n: 0..=3 = 0
  move up when n < 3 { n += 1 }
  move rest when n == 1
  strategy lazy for b = rest
}
game Trust {
  players A, E
  tree A { left -> (1, 0) is safe, right -> E { left -> (0, 100), right -> (99, 99) is shared } }
  strategy wary for A = left
  strategy trusting for A = right
  strategy fair for E = right
}
game Short { players A, E
  tree A { left -> (1, 0) is safe, right -> (0, 0) is shared } }
";

#[test]
fn reasons_read_as_they_should() {
    let questions = "use Climb
:why [any*] n < 2
:why <any*> end
:why [any] [any] n > 0
:why mu X: end or [any] X
:why ensures(lazy, true)
:why everywhere(n < 3)
:why forall k in 0..2: <up> n == k
use Nim(start = [2, 2])
:why wins(alice)
:why wins(bob)
:why ensures(greedy, win(bob))
use Trust
:why <right> [any] shared
:why [left] <strictly_better(E)> shared
:why is_nash(trusting, fair)
:why is_subgame_perfect(wary, fair)
:why bisimilar(Trust, Short)
:why trace_equivalent(Trust, Short)
:why power_equivalent(Trust, Short)
";
    insta::assert_snapshot!(piped("repl", [GAMES, questions].concat()).succeeds());
}

const WEATHER: &str = "model Weather {
  players ann, bob
  var rain: bool
  var wind: 0..3
  view(p) = if p == ann then wind == 0 else rain
  plausibility(p) = wind + (if rain then 3 else 0)
  random wet = if rain then 1/2 else 1/3
  actual not rain and wind == 1
}
";

#[test]
fn the_operators_of_the_library_are_explained_in_their_own_terms() {
    let questions = "use Weather
:why believes(ann, rain)
:why believes(ann, not rain)
:why believes(ann, wind == 2, given = not rain)
:why believes(ann, wind == 1, given = not rain)
:why believes(ann, rain, given = false)
:why knows(ann, rain)
:why knows(bob, not rain)
:why knows_whether(ann, rain)
:why knows_whether(bob, rain)
:why possible(ann, rain)
:why possible(bob, rain)
:why common([ann, bob], not rain)
:why common([ann, bob], wind < 3)
:why distributed([ann, bob], wind == 1)
:why distributed([ann, bob], wind > 0)
:why somewhere(wind == 2)
:why somewhere(wind == 2 and wind == 1)
:why everywhere(wind < 2)
:why everywhere(wind < 3)
:why knows(ann, <anywhere> wind == 0)
:why knows(bob, believes(ann, rain))
:why [upgrade(not rain)] believes(ann, not rain)
import deliberation
use Trust
:why can_end(A, safe)
:why can_end(A, shared)
:why can_reach(E, shared)
:why can_reach([A, E], shared)
:why can_keep(A, not shared)
:why can_keep(E, not safe)
:why wins(A)
:why wins(E)
:why [following(E, fair)] not shared
:why <otherwise(fair, wary)> safe
:why [right; right] rational_play
:why [right; left] rational_play
:why rational_play
:why [right; right] rational_in_beliefs
:why [left] rational_in_beliefs
:why <plausible> safe
:why [plausible] safe
use profiles(Trust)
:why weakly_rational
:why strongly_rational
import muddy_children
use MuddyChildren(4)
:why everywhere(muddy[child[0]] or not muddy[child[0]])
:why common([p for p in player], muddy[child[0]] or not muddy[child[0]])";
    let printed = |line: &str| match line.strip_prefix(":why ") {
        Some(formula) => format!("print \"> {formula}\"\n{line}\n"),
        None => format!("{line}\n"),
    };
    let input = [GAMES, WEATHER, &questions.lines().map(printed).collect::<String>()].concat();
    let reasons = piped("repl", input).succeeds();
    for internal in ["alike", "likelier", "~", "the condition", "the program", "settle"] {
        assert!(!reasons.contains(internal), "{internal} in {reasons}");
    }
    insta::assert_snapshot!(reasons);
}

#[test]
fn stages_that_repeat_are_shown_once() {
    let stages = |update: &str| piped("repl", format!("{WEATHER}use Weather\n:stages {update}\n")).succeeds();
    assert_eq!(
        stages("upgrade(not believes(ann, rain) <-> rain)"),
        "stage 0: 6 worlds\nstage 1: 6 worlds\nstage 2 is stage 0 again, so these 2 stages repeat for ever\n"
    );
    assert_eq!(stages("observe(wet)"), "stages 0 to 100: 6 worlds each\nand it goes on changing\n");
}

#[test]
fn a_failed_assertion_gives_its_reason() {
    for (script, reason) in [
        ("use Climb\nassert [any*] n < 2", "after `up; up`"),
        ("use Nim(start = [1, 1])\nassert wins(alice)", "take(0, 1); take(1, 1)"),
        (
            "use Trust\nassert end or is_nash(trusting, fair)",
            "E gets 100 instead of 99 by playing `left` after `right`",
        ),
        ("assert true and trace_equivalent(Trust, Short)", "`right` is a complete play of Short and not of Trust"),
    ] {
        piped("run -", [GAMES, script].concat()).fails(1, &[reason]);
    }
}

#[test]
fn meaningless_queries_are_refused_before_anything_runs() {
    for (script, cause) in [
        ("assert <upp> true", "up"),
        ("assert mu X: not X", "`X`"),
        ("assert nu X: [?X] false", "`X`"),
        ("assert mu X: <!(n > 0)> X", "update"),
        ("assert <~(!(n > 0))> true", "update"),
        ("assert <up & !(n > 0)> true", "update"),
        ("play dual(up)", "dual"),
        ("strategy twice for a = up; up", "one move"),
    ] {
        piped("check -", [GAMES, "use Climb\n", script].concat()).fails(2, &[cause]);
    }
}

#[test]
fn a_failure_that_matters_shows_its_play() {
    piped("run -", [GAMES, "use Climb\nassert [any*] 6 div (2 - n) != 0"].concat()).fails(2, &["zero", "up; up"]);
    piped("run -", [GAMES, "use Trust\nprint expected(wary)"].concat()).fails(2, &["no strategy for E"]);
}

#[test]
fn printed_strategies_can_be_pasted_back() {
    let paste = |game: &str, printed: &str, claim: &str| {
        let source = piped("run -", format!("{game}\nprint {printed}")).succeeds();
        piped("run -", format!("{game}\n{source}\nassert {claim}")).succeeds();
    };
    for seed in 0..6 {
        let spec = GameSpec { moves: (2, 3), payoffs: 4, ..GameSpec::of(Topology::Tree { depth: 4 }) };
        let tree = TestGame::random(&mut Random(seed), spec).with_names(&["A", "E"], &["a", "b c", "d"]);
        let game = format!("{}\nuse Seed{seed}", tree.to_source(&format!("Seed{seed}"), |_| None));
        paste(
            &game,
            "solve().strategy",
            "is_subgame_perfect(best_A, best_E) and expected(best_A, best_E) == solve().value",
        );
    }
    paste("import nim\nuse Nim", "synthesise(bob, win(bob))", "ensures(synthesised, win(bob))");
    paste("import nim\nuse unfold(Nim(start = [1, 2, 3]))", "solve().strategy", "ensures(best_bob, win(bob))");
    let game = "import tic_tac_toe\nuse TicTacToe";
    let goal = "not win(nought)";
    paste(game, &format!("synthesise(cross, {goal})"), &format!("ensures(synthesised, {goal})"));
}

#[test]
fn a_parity_game_is_solved_in_the_numbers_of_its_file() {
    let answer = piped("solve - --json", "parity 30;\n30 4 1 5,20;\n5 2 0 5,20;\n20 3 1 20;\n").json();
    assert_eq!([&answer["won_by_even"], &answer["won_by_odd"]], [&json!([5]), &json!([20, 30])]);
    assert_eq!(
        [&answer["strategy_of_even"], &answer["strategy_of_odd"]],
        [&json!([[5, 5]]), &json!([[20, 20], [30, 20]])]
    );
    piped("solve -", "parity 1;\n0 2 0 0,7;\n").fails(2, &[":2:9", "7"]);
    ludex("solve examples/logic/request.pg --after 'go(1)'").fails(2, &["--after"]);
}

#[test]
fn the_formula_of_a_parity_game_agrees_with_the_solver() {
    for seed in 0..5 {
        let mut random = Random(seed);
        let line = |vertex| {
            let priority = random.below(9);
            let owner = random.below(2);
            let other = random.below(24);
            format!("{vertex} {priority} {owner} {},{other};\n", (vertex + 1) % 24)
        };
        let game: String = (0..24).map(line).collect();
        let query = "eval - --json '[v for v in 0..24 if somewhere(vertex == v and even_wins)]'";
        assert_eq!(
            piped(query, &game).json()["value"],
            piped("solve - --json", &game).json()["won_by_even"],
            "seed {seed}"
        );
    }
}

#[test]
fn solving_goes_by_preferences() {
    let game = "game Holiday {\n  players me
  tree me { north -> end is hills, south -> end is beach, stay -> end is home }
  prefers me: hills > home, beach > home\n}\n";
    assert_eq!(piped("solve - --json", game).json()["best"], json!(["north", "south"]));
    let script = "use Holiday\nassert solve().best == [north, south] and ensures(solve().strategy[0], not home)
play reward(me, if home then 1 else 0)\nassert solve().best == [stay] and len(undominated()[0]) == 1";
    piped("run -", format!("{game}use repeated(Holiday, discount = 1/2)")).fails(0, &["does not keep the `prefers`"]);
    piped("run -", format!("{game}{script}")).succeeds();
}
