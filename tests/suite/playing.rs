//! `ludex play`, through a pipe.

use pretty_assertions::{assert_eq, assert_ne};

use crate::support::{ludex, piped};

const HIDING: &str = "play tests/games/hiding.game --seed 1";

/// Both streams, up to the point where the person has had every chance to learn something without moving.
fn first_turn(arguments: &str, after: &str) -> String {
    let run = piped(&format!("{arguments} --after '{after}'"), "hint\nshow\nmoves\nnonsense\nundo\nhelp\n");
    assert!(run.out.contains("would play"), "{}{}", run.out, run.errors);
    run.out + &run.errors
}

#[test]
fn plays_that_a_person_confuses_look_the_same_and_others_do_not() {
    let seeker = |game| format!("{HIDING} --game {game} --as seeker");
    for (arguments, play, confused, distinct) in [
        ("play std:kuhn --seed 1".to_owned(), "deal(1); deal(0)", "deal(1); deal(2)", Some("deal(0); deal(1)")),
        (
            "play std:kuhn --game 'dual(Kuhn)' --as 'seat[1]' --seed 1".to_owned(),
            "deal(1); deal(0)",
            "deal(1); deal(2)",
            Some("deal(0); deal(1)"),
        ),
        (seeker("Doors"), "stay", "slip; slip; stay", None),
        (seeker("Parity"), "hide(1)", "hide(3)", Some("hide(2)")),
        (seeker("Envelope"), "left", "right", None),
        (seeker("'repeated(Envelope, 2)'"), "left", "right", Some("left; left; left")),
        (seeker("Cards"), "deal(clubs, 1)", "deal(clubs, 2)", Some("deal(clubs, 0)")),
    ] {
        let seen = first_turn(&arguments, play);
        assert_eq!(seen, first_turn(&arguments, confused), "{arguments}");
        distinct.into_iter().for_each(|other| assert_ne!(seen, first_turn(&arguments, other), "{arguments}"));
    }
}

#[test]
fn a_person_is_told_what_was_revealed_and_what_follows_from_it() {
    let out = piped(&format!("{HIDING} --game Cards --after 'deal(diamonds_and_more, 2)'"), "").succeeds();
    let news = "seeker sees Card(diamonds_and_more, 0); seeker sees [false, false]; seeker sees 1/3";
    assert!(out.contains(news) && out.contains("card = Card(diamonds_and_more, ?)"), "{out}");
    let out = piped(&format!("{HIDING} --game Cards --after 'deal(clubs, 0)'"), "").succeeds();
    assert!(out.contains("card = Card(clubs, 0)"), "{out}");
}

#[test]
fn undo_draws_again_what_was_hidden() {
    let source = "game G {
      players guesser
      var coin: bool? = none
      var looked: bool = false
      secret chance move toss(c: bool) when coin == none { coin = c }
      secret move look { looked = true; reveal coin }
    }";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("coin.game");
    std::fs::write(&path, source).unwrap();
    let out = piped(&format!("play {} --seed 1", path.display()), "look\nundo\n".repeat(20)).succeeds();
    assert!(out.contains("guesser sees true") && out.contains("guesser sees false"), "{out}");
}

#[test]
fn following_the_hints_wins_a_won_game_and_undo_goes_back() {
    let (mut typed, arguments) = (String::new(), "play std:nim --game 'Nim([2, 3, 4])' --seed 5 --json");
    let result = loop {
        let result = piped(arguments, format!("{typed}hint\n")).json();
        if !result["payoff"].is_null() {
            break result;
        }
        let lines = result["output"].as_array().unwrap();
        let hint = lines.iter().find_map(|line| line.as_str()?.strip_prefix("The solver would play ")).unwrap();
        typed += &format!("{})\n", hint.split_once(')').unwrap().0);
    };
    assert_eq!(result["payoff"], serde_json::json!(["1", "-1"]));
    assert_eq!(piped(arguments, "0 1\nundo\n").json()["play"], "skip");
    assert!(piped(arguments, "0 1\nundo\n2 4\n").json()["play"].as_str().unwrap().starts_with("take(2, 4); "));
}

#[test]
fn people_who_move_at_once_learn_each_others_moves_afterwards() {
    let out = piped("play std:matrices --game HawkDove --against person", "hawk\ndove\n").succeeds();
    let (before, after) = out.split_once("column to move").unwrap();
    assert!(!before.contains("plays") && after.contains("row plays hawk; column plays dove"), "{out}");
    assert!(after.contains("pays row 4, column 1"), "{out}");
}

#[test]
fn a_logic_game_is_lost_by_whoever_defends_a_falsehood() {
    let game = "--game 'evaluation(forall x in 0..3: exists y in 0..3: y > x)'";
    let result = piped(&format!("play std:nim {game} --as verifier --json"), "2\n").json();
    assert_eq!(result["payoff"], serde_json::json!(["-1", "1"]), "{result}");
}

#[test]
fn hints_in_a_parity_game_keep_to_the_winning_cycle() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("loops.pg");
    std::fs::write(&path, "parity 2;\n0 0 0 1,2;\n1 1 1 0;\n2 2 1 0;\n").unwrap();
    let out = piped(&format!("play {}", path.display()), "hint\n").succeeds();
    assert!(out.contains("would play go(2)."), "{out}");
}

#[test]
fn solving_a_game_that_nobody_can_win_gets_a_warning() {
    let run = piped("solve -", "game G {\n players a\n var n: 0..=1 = 0\n move up when n == 0 { n = 1 }\n}");
    assert!(run.code == 0 && run.errors.contains("no `win` or `payoff` rule"), "{}", run.errors);
}

#[test]
fn slips_are_explained() {
    ludex("play std:nim --as alise").fails(2, &["did you mean `alice`"]);
    ludex("play std:nim --against solvr").fails(2, &["did you mean `solver`"]);
    ludex("play std:nim --against pile").fails(2, &["not a strategy"]);
    ludex("play std:nim --against 'search(0)'").fails(2, &["above 0"]);
    ludex("play std:nim --as bob --against balance").fails(2, &["for bob, whom you play"]);
    ludex("play std:nim --against random --against random").fails(2, &["no player left"]);
    ludex("play std:muddy_children").fails(2, &["model"]);
    ludex("play -").fails(2, &["standard input"]);
    piped("play std:nim", b"take(0, 2)\n\xff\n").fails(2, &["`take(0, 2)` is not one of your moves", "input ended"]);
}

#[test]
fn an_error_gives_away_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let fail = |deal: &str, add: &str, after: &str| {
        let source = format!(
            "game G {{
  players alice
  var card: 0..=9 = 0
  var total: 0..=3 = 0
  {deal} chance move deal(c in 7..=9) when card == 0 {{ card = c }}
  {add} move add {{ total = card }}
  end when total > 0
}}"
        );
        let path = folder.path().join("g.game");
        std::fs::write(&path, source).unwrap();
        piped(&format!("play '{}' --seed 1 --after '{after}'", path.display()), "hint\nadd\n").fails(2, &[]).errors
    };
    let told = fail("secret", "", "deal(7)");
    assert!(told.contains("a rule or a strategy failed") && told.contains("g.game:6:"), "{told}");
    assert_eq!(told, fail("secret", "", "deal(8)"));
    assert!(!fail("secret", "secret", "deal(7)").contains("move add"));
    let open = fail("", "", "deal(7)");
    assert!(open.contains("7 is outside 0..=3") && open.contains("`deal(7); add`"), "{open}");
}

#[test]
fn a_verdict_is_not_drawn_from_an_average_over_best_moves() {
    let source = "game G {
  players a, b
  var x: 0..=2 = 0
  move l { x = 1 }
  move r { x = 2 }
  win(p) when x > 0 and (x == 1) == (p == a)
  def left = x == 1
  def other = x == WORSE
  prefers a: left > other
}";
    let solve = |worse| piped("solve -", source.replace("WORSE", worse)).succeeds();
    assert!(solve("2").starts_with("With best play, a wins."));
    assert!(solve("0").starts_with("value "), "{}", solve("0"));
}

#[test]
fn the_computer_says_how_it_plays_and_bluffs_with_the_worst_card() {
    let greeting = |game: &str| piped(&format!("play {game} --seed 1"), "").succeeds();
    assert!(greeting("std:kuhn").contains("plays an optimal strategy, and may bluff"));
    assert!(greeting("std:signalling").contains("its part of one Nash equilibrium"));
    assert!(greeting("std:matrices --game MatchingPennies").contains("an optimal strategy, and may choose at random"));
    assert!(!(greeting("std:nim") + &greeting("std:kuhn --against search")).contains("The computer"));
    // Every equilibrium bets one time in three here.
    let play = |seed| piped(&format!("play std:kuhn --after 'deal(1); deal(0); pass' --seed {seed}"), "").succeeds();
    let bluffs = (0..30).filter(|seed| play(*seed).contains("seat[1] plays bet")).count();
    assert!((4..=16).contains(&bluffs), "{bluffs}");
}
