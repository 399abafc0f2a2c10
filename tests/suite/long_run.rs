//! The commands on games with earnings: each counts them, or refuses the game.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{ENGINES, Run, piped};

/// It pays 1, then 2 and then 4 at the end, which the discount makes 1 + 1 + 2.
const SHORT: &str = "game Short {
  players a, b
  discount 1/2
  var n: 0..=2 = 0
  move step { n += 1; earn(a, n); earn(b, -n) }
  end when n == 2
  payoff(p) = if p == a then 4 else -4
}
";

/// It never ends, and working is worth 2 / (1 - 1/2).
const ENDLESS: &str = "game Endless {
  players a
  discount 1/2
  move rest
  move work { earn(a, 2) }
}
";

const DUEL: &str = "game Duel {
  players left, right
  discount 1/2
  var high: array[player] of bool = false
  var over: bool = false
  turns [left, right]
  move aim(up: bool) { high[mover] = up }
  resolve {
    let gain = if high[left] != high[right] then 0 else if high[left] then 1 else 2
    earn(left, gain)
    earn(right, -gain)
    over = gain != 1
  }
  end when over
}
";

fn decimal(field: &serde_json::Value) -> f64 {
    field.as_str().unwrap().parse().unwrap()
}

fn written(command: &str, suffix: &str, game: &str) -> (Run, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("out.{suffix}"));
    let run = piped(&format!("{command} - -o '{}'", path.display()), game);
    (run, std::fs::read_to_string(path).unwrap_or_default())
}

#[test]
fn an_irrational_value_gets_bounds_within_the_gap() {
    for (flag, gap) in [("", 1e-6), ("--gap 0.01", 0.01), ("--gap 0.0000000001", 1e-10)] {
        let solved = piped(&format!("solve - --json {flag}"), DUEL).json();
        assert_eq!(solved["exact"], false);
        for (player, value) in [8_f64.sqrt() - 2.0, 2.0 - 8_f64.sqrt()].into_iter().enumerate() {
            let [low, high] = [0, 1].map(|end| decimal(&solved["bounds"][player][end]));
            assert!(low <= value && value <= high && high - low <= gap, "{solved}");
        }
    }
    piped("solve - --gap 0", DUEL).fails(3, &["no strategies were found"]);
    piped("nash -", DUEL).fails(3, &["irrational"]);
}

#[test]
fn a_total_without_a_limit_is_refused_with_its_cycle() {
    let game = |amount| {
        format!(
            "game G {{\nplayers a\nvar n: 0..3 = 0\nmove enter when n == 0 {{ n = 1 }}\nmove swing when n > 0 {{ n = 3 - n; earn(a, {amount}) }}\n}}"
        )
    };
    piped("solve -", game("-1")).fails(2, &["after `enter`", "`swing; swing`", "earns a -2"]);
    piped("solve -", game("2 * n - 3")).fails(2, &["`swing; swing`", "never settles"]);
    piped("run -", game("1") + "\nuse G\nstrategy s for a = any\nprint expected(s)").fails(2, &["these strategies"]);
}

#[test]
fn random_plays_and_matches_count_earnings() {
    for engine in ENGINES {
        let ask = |command: &str, game| piped(&format!("{command} - --seed 1 --json --engine {engine}"), game).json();
        assert_eq!(ask("playout -n 10", SHORT)["mean_payoff"], json!([4.0, -4.0]));
        let endless = ask("playout -n 200", ENDLESS);
        assert!((endless["mean_payoff"][0].as_f64().unwrap() - 2.0).abs() < 0.4 && endless["unfinished"] == 200);
    }
    assert_eq!(piped("match - random -n 3 --json", SHORT).json()["mean_payoff"], json!([4.0, -4.0]));
    for seat in ["solver", "'search(40)'"] {
        let played = piped(&format!("match - {seat} -n 1 --max-length 8 --seed 1 --json"), ENDLESS).json();
        assert_eq!(played["mean_payoff"], json!([4.0 - 4.0 / 256.0]), "{seat}");
    }
}

#[test]
fn a_person_is_told_what_is_earned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("short.game");
    std::fs::write(&path, SHORT).unwrap();
    let out = piped(&format!("play '{}'", path.display()), "step\n").succeeds();
    assert!(out.contains("a earns 2") && out.contains("pays a 4, b -4 in all"), "{out}");
}

#[test]
fn a_position_keeps_an_account() {
    let mut position = ludex::Session::from_text(SHORT).unwrap().position().unwrap();
    for earned in [1.0, 2.0] {
        position.play(position.moves()[0]).unwrap();
        assert_eq!(position.clone().earned(0).unwrap().to_f64(), earned);
    }
    assert_eq!(position.payoff(1).unwrap().to_f64(), -4.0);
}

#[test]
fn files_and_pictures_have_the_earnings() {
    let (_, tree) = written("convert", "game", SHORT);
    assert_eq!(piped("solve - --json", tree).json()["value"], json!(["4", "-4"]));
    let (_, picture) = written("draw --solve", "dot", ENDLESS);
    assert!(picture.contains("work [+2]") && picture.contains("discount 1/2"), "{picture}");
    written("convert", "efg", ENDLESS).0.fails(3, &["cycle"]);
}

#[test]
fn what_goes_by_ends_alone_refuses_earnings() {
    let refusal = ["`earn` or `discount`"];
    for statement in
        ["use repeated(Short, 2)", "use sequence(Short, Short)", "use profiles(Short)", "use branching(Short)"]
    {
        piped("run -", format!("{SHORT}{statement}\nprint positions(true)")).fails(2, &refusal);
    }
    piped("eval - '[any*](end -> <better(a)> true)'", SHORT).fails(2, &refusal);
    written("convert", "pg", SHORT).0.fails(2, &refusal);
    let store = tempfile::tempdir().unwrap();
    piped(&format!("solve - --all --store '{}'", store.path().join("store").display()), ENDLESS).fails(2, &refusal);
}

#[test]
fn misplaced_words_are_explained() {
    for (members, words) in [
        ("discount 0", "above 0 and at most 1"),
        ("var n: 1..3 = 1\ndiscount 1 / n", "must be a constant"),
        ("discount 1/2\ndiscount 1/3", "twice"),
        ("move m { earn(a, true) }", "expected a number"),
        ("move m { earn(1) }", "takes 2 arguments"),
        ("var x: bool = false\nmove m { earn(a, 1) }\nprefers a: x", "`prefers`"),
    ] {
        piped("check -", format!("game G {{\nplayers a\n{members}\n}}")).fails(2, &[words]);
    }
    // Both words may still be a user's own.
    let own = "game G {\nplayers a\nvar discount: 0..3 = 0\nproc earn(n) { discount += n }\nmove m { earn(2) }\nend when discount > 0\npayoff(p) = discount\n}";
    assert_eq!(piped("solve - --json", own).json()["value"], json!(["2"]));
}

#[test]
fn secrets_on_a_cycle_are_refused() {
    let game = "game G {\nplayers a, b\ndiscount 1/2\nsecret move hide(x: bool) { earn(mover, 1) }\n}";
    piped("solve -", game).fails(3, &["secret moves and a cycle", "bound the length of play"]);
}

#[test]
fn a_discounted_dilemma_has_a_stationary_equilibrium() {
    let found = crate::support::ludex("nash examples/long-run/dilemma.game --json").json();
    assert_eq!(found["equilibria"][0]["payoff"], json!(["10", "10"]));
}
