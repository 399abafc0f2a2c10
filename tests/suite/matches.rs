//! `ludex match`, and the computer players that it shares with `ludex play`.

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::{ludex, piped};

fn played(arguments: &str) -> Value {
    ludex(&format!("match {arguments} --seed 1 --json")).json()
}

fn interval(result: &Value, player: usize) -> (f64, f64) {
    let end = |end: usize| result["payoff_interval"][player][end].as_f64().unwrap_or_else(|| panic!("{result}"));
    (end(0), end(1))
}

#[track_caller]
fn covers(arguments: &str, player: usize, value: f64) {
    let (low, high) = interval(&played(arguments), player);
    assert!(low <= value && value <= high && high - low < 0.3, "{arguments}: {value} in {low}..{high}");
}

#[test]
fn the_solver_never_loses_tic_tac_toe() {
    assert_eq!(played("std:tic_tac_toe solver random -n 500")["wins"][1], 0);
    assert_eq!(played("std:tic_tac_toe random solver -n 500")["wins"][0], 0);
    assert_eq!(played("std:tic_tac_toe solver -n 50")["draws"], 50);
}

#[test]
fn intervals_cover_known_values() {
    // Random tic-tac-toe: the first player wins 737/1260 of the plays, and the second 121/420.
    covers("std:tic_tac_toe random -n 3000", 0, 737.0 / 1260.0 - 121.0 / 420.0);
    covers("std:kuhn solver -n 3000", 0, -1.0 / 18.0);
    covers("std:kuhn 'solve().strategy' -n 3000", 0, -1.0 / 18.0);
    covers("std:driver solver -n 3000", 0, 4.0 / 3.0);
    covers("examples/pig.game --game 'Pig(2)' solver -n 1000", 0, 5.0 / 7.0);
    covers("std:matrices --game MatchingPennies solver random -n 1000", 0, 0.0);
    covers("std:matrices --game PrisonersDilemma solver -n 10", 0, 1.0);
}

#[test]
fn about_nineteen_intervals_in_twenty_cover_what_expected_gives() {
    assert_eq!(ludex("eval std:driver 'expected(gamble(1/2))'").succeeds(), "[5/4]\n");
    let misses = (0..60).filter(|seed| {
        let (low, high) =
            interval(&ludex(&format!("match std:driver 'gamble(1/2)' -n 200 --seed {seed} --json")).json(), 0);
        assert!(high - low < 0.55);
        !(low..=high).contains(&1.25)
    });
    assert!(misses.count() <= 8);
}

#[test]
fn search_beats_random() {
    for game in ["std:connect_four --game 'ConnectFour(5, 4)' -n 30", "std:goofspiel -n 60", "std:kuhn -n 600"] {
        assert!(interval(&played(&format!("{game} random 'search(100)'")), 1).0 > 0.0, "{game}");
    }
    assert_eq!(played("std:nim --game 'Nim([1, 2, 2])' search solver -n 10")["wins"][0], 10);
}

#[test]
fn search_uses_what_it_may_know_and_no_more() {
    let hiding = "tests/games/hiding.game -n 300";
    covers(&format!("{hiding} --game Parity random 'search(50)'"), 1, 0.0);
    covers(&format!("{hiding} --game Envelope random 'search(50)'"), 1, 0.0);
    covers(&format!("{hiding} --game Cards 'search(50)'"), 0, 2.0 / 3.0);
    // Knowing the door would win every play. The likeliest door is right in half of them.
    assert!(interval(&played(&format!("{hiding} --game Doors random 'search(200)'")), 1).1 < 0.2);
    // Too many codes to list. The clue leaves two digits, so a guess outside them would show as a lower total.
    let wins = |digit: u8| {
        let deal = format!("deal({digit}){}", "; deal(0)".repeat(11));
        played(&format!("tests/games/hiding.game --game Code --after '{deal}' 'search(100)' -n 4"))["mean_payoff"][0]
            .as_f64()
    };
    assert_eq!(wins(2).unwrap() + wins(3).unwrap(), 1.0);
}

#[test]
fn search_finds_the_few_deals_that_fit_among_millions() {
    let run = ludex("match tests/games/hiding.game --game Draw 'search(300)' -n 2 --seed 1 --json");
    assert_eq!((&run.json()["wins"][0], &run.errors[..]), (&2.into(), ""));
}

#[test]
fn a_source_may_use_an_imported_game_and_add_strategies_to_it() {
    let source = "import nim\nuse Nim([2, 2])\ndef level = pile[0] == pile[1]\nassert false\nstrategy copy for bob = any; ?level";
    assert_eq!(piped("match - random copy -n 50 --json", source).json()["wins"][1], 50);
    piped("eval - level", source).fails(2, &["after `use`"]);
    piped("run -", "import nim\nprint pile").fails(2, &["`use Nim`"]);
}

#[test]
fn a_strategy_that_peeks_is_named_and_in_play_is_kept_from_it() {
    let run = ludex("match tests/games/hiding.game --game Cards peek -n 20 --json");
    assert!(run.errors.contains("`peek` uses what seeker cannot know"), "{}", run.errors);
    assert_eq!(run.json()["mean_payoff"][0], 1.0);
    let against = |door: &str| {
        let arguments = "play tests/games/hiding.game --game Doors --against peek --seed 1 --json";
        piped(arguments, door).json()["payoff"][1] == "1"
    };
    let found = ["stay\n", "slip\nstay\n", "slip\nslip\nstay\n"].map(against);
    assert_eq!(found.iter().filter(|found| **found).count(), 1);
}

#[test]
fn threads_do_not_change_a_seeded_match() {
    for entry in ["std:kuhn 'search(20)' solver", "std:nim solver 'search(10)'", "std:goofspiel random 'search(10)'"] {
        let [one, three] = [1, 3].map(|threads| played(&format!("{entry} -n 40 --threads {threads}")));
        assert_eq!(one, three);
    }
}

#[test]
fn endless_plays_are_cut_off_and_the_solver_leaves_cycles() {
    let source = "game G {\n players a\n var n: 0..=9 = 0\n move back { n = 0 }\n move up { n += 1 }\n win(p) when n == 9\n strategy idle for a = back\n}";
    let run = |who: &str| piped(&format!("match - {who} -n 3 --max-length 50 --json"), source).json();
    assert_eq!(run("idle")["unfinished"], 3);
    assert_eq!(run("solver")["mean_length"], 9.0);
}

#[test]
fn missing_moves_and_failing_rules_are_reported() {
    let run = ludex("match std:nim --game 'Nim([1, 2])' solver balance -n 5");
    assert!(run.errors.contains("`balance` had no move to offer at 5 of bob's turns"), "{}", run.errors);
    ludex("match std:nim greedy").fails(2, &["nobody plays alice"]);
    let broken = "game G {\n players a\n var n: 0..3 = 0\n move up { n += 1 }\n}";
    piped("match - random", broken).fails(2, &["3 is outside", "`up; up; up`"]);
}
