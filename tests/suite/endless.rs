//! Path formulas and automata, through the command.

use std::fmt::Write;

use ludex_game::Random;
use pretty_assertions::assert_eq;

use crate::support::{ludex, piped};

const ARBITER: &str = "examples/endless/arbiter.game";

/// A race that ends, and is judged by whether it passed through 3.
const RACE: &str = "game Race {
  players a, b
  var n: 0..=6 = 0
  move add(k in 1..=2) when n + k <= 6 { n += k }
  win(a) when always(n != 3)
  win(b) when eventually(n == 3)
}
use Race
";

/// `a` chooses a wing from the hall, and most ways lead back there. It comes with a goal that may need a memory.
fn random_hall(seed: u64) -> (String, String) {
    let mut random = Random(seed);
    let mut way = || if random.below(3) == 0 { random.below(5) } else { 0 };
    let ways: Vec<_> = [[1, 2, 3]].into_iter().chain((1..5).map(|_| [way(), way(), 0])).collect();
    let owners: Vec<_> = (0..5).map(|at| if at == 0 { "a" } else { random.pick(&["a", "b"]) }).collect();
    let [here, there] = [(); 2].map(|()| 1 + random.below(4));
    let goals = [
        format!("always(eventually(at == {here})) and always(eventually(at == {there}))"),
        format!("eventually(at == {here} and afterwards(eventually(always(at != {there}))))"),
        format!("eventually(at == 3) and always(at == {here} -> eventually(at == {there}))"),
    ];
    let game = format!(
        "game Hall{seed} {{
  players a, b
  var at: 0..5 = 0
  turns [{}][at]
  move go(way in 0..3) {{ at = {ways:?}[at][way] }}
  win(a) when {goal}
  win(b) when not ({goal})
}}
",
        owners.join(", "),
        goal = random.pick(&goals)
    );
    (game, format!("use Hall{seed}\n"))
}

#[test]
fn a_synthesised_strategy_can_be_pasted_back_and_checked() {
    let (games, uses): (String, Vec<_>) = (0..30).map(random_hall).unzip();
    let asking = "print \"next\"\nprint synthesise(winner, win(winner))\n";
    let naming = "let winner = if wins(a) then a else b\n";
    let script = uses.iter().fold(games.clone(), |script, using| script + using + naming + asking);
    let printed = piped("run -", script).succeeds();
    let mut script = games;
    for (using, source) in uses.iter().zip(printed.split("next\n").skip(1)) {
        _ = writeln!(script, "{using}{naming}{source}assert ensures(synthesised, win(winner))");
    }
    piped("run -", script).succeeds();
    assert!(printed.matches("automaton").count() >= 5 && printed.matches("strategy").count() >= 5, "{printed}");
}

#[test]
fn the_converted_parity_game_has_the_same_winner() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("hall.pg").display().to_string();
    for (game, _) in (0..6).map(random_hall) {
        let first_wins = piped("solve - --json", &game).json()["value"][0] == "1";
        piped(&format!("convert - -o '{file}'"), &game).succeeds();
        assert_eq!(ludex(&format!("solve '{file}' --json")).json()["won_by_even"][0] == 0, first_wins, "{game}");
    }
}

#[test]
fn a_failure_shows_a_loop_or_the_other_side_s_strategy() {
    let hall = "import \"examples/endless/memory.game\"\nuse Hall\nstrategy s for guard = left | back\n";
    piped("run -", format!("{hall}assert ensures(s, eventually(at == 1))")).fails(1, &["  left; back again and again"]);
    piped("run -", format!("{hall}assert ensures(guard.left, always(true))")).fails(1, &["offers guard no move"]);
    let refused = ludex(&format!("eval {ARBITER} 'synthesise(server, prompt)'"));
    assert!(
        refused.out == "none\n" && refused.errors.contains("clients has this counter-strategy"),
        "{}",
        refused.errors
    );
    let misread = ludex("eval examples/endless/memory.game 'synthesise(guard, at != 1)'");
    assert!(misread.errors.contains("put `always(...)` around it"), "{}", misread.errors);
}

#[test]
fn a_play_that_ends_is_judged_as_a_whole() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("race.game");
    std::fs::write(&file, RACE).unwrap();
    let played = piped(&format!("play '{}'", file.display()), "add(1)\nadd(2)\n").succeeds();
    assert!(played.contains("b plays add(2)") && played.contains("b won"), "{played}");
    let matched = piped("match - random solver -n 20 --seed 1", RACE).succeeds();
    assert!(matched.lines().any(|line| line.starts_with("b ") && line.contains("100.0%  ")), "{matched}");
    // A `win` rule that is a path formula does not end the game, and a position has forgotten the way to it.
    piped("run -", format!("{RACE}play add(1); add(2)\nassert not end and wins(b)\nplay add(1)\nassert wins(a)"))
        .succeeds();
}

#[test]
fn what_goes_by_the_ends_alone_refuses_a_rule_about_whole_plays() {
    for command in ["nash -", "playout -", "match - search", "eval - '<best> true'", "solve - --game 'dual(Race)'"] {
        piped(command, RACE).fails(2, &["judges whole plays"]);
    }
}

#[test]
fn mistakes_are_named() {
    for (line, mention) in [
        ("assert always(n < 7)", "true or false of a play"),
        ("assert can_end(a, always(n < 7))", "true or false of a play"),
        ("assert can_force(a, always(<any> eventually(n == 1)))", "true or false of a play"),
        ("automaton s for a { var k: int = 0\n do any }", "must be finite"),
        ("automaton s for a { after any { n = 0 }\n do any }\nprint s", "cannot change the game's state"),
        ("automaton s for a { after any; any {}\n do any }\nprint s", "exactly one step"),
        ("automaton s for a { var k: bool = false }\nprint s", "has no `do`"),
        ("automaton s for a { k = 1 }", "expected `var`, `after` or `do`"),
        ("strategy s for a = add(1 div n)\nassert ensures(s, eventually(end))", "zero"),
    ] {
        piped("run -", format!("{RACE}{line}")).fails(2, &[mention]);
    }
}
