//! The commands for refinements, large games and evolution: their output, and what they refuse.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{ludex, piped};

const AUCTION: &str = "examples/equilibria/auction.game";

const VOLUNTEER: &str = "game Volunteer(n = 12) {
  players witness[n]
  var helped: set of player = []
  var over: bool = false
  turns witness
  move help { helped += mover }
  move watch
  resolve { over = true }
  end when over
  payoff(p) = (if len(helped) > 0 then 10 else 0) - (if p in helped then 3 else 0)
}";

fn json(arguments: &str) -> Value {
    ludex(&format!("{arguments} --json")).json()
}

#[test]
fn a_sequential_equilibrium_names_the_plays_that_it_believes_in() {
    let found = json("nash std:signalling --sequential");
    let beliefs = found["equilibria"][0]["beliefs"][1].as_array().unwrap();
    let pooled =
        |order| json!({format!("born(false); order({order})"): "1/10", format!("born(true); order({order})"): "9/10"});
    assert!(beliefs.iter().any(|set| set["plays"] == pooled("beer") || set["plays"] == pooled("quiche")), "{found}");
    ludex("eval std:signalling 'nash()[0].beliefs'").fails(2, &["sequential"]);
}

#[test]
fn a_kind_of_equilibrium_that_does_not_suit_the_game_is_refused_with_the_reason() {
    ludex("nash std:matrices --game Penalties --stable").fails(2, &["symmetric game", "kicker", "keeper"]);
    ludex("nash std:kuhn --game 'Kuhn(3)' --proper").fails(2, &["two players", "3"]);
    ludex("nash std:leduc --perfect --sequential").fails(2, &["`perfect` and `sequential`"]);
    ludex("nash std:matrices --game HawkDove --leader hawk").fails(2, &["no player", "row, column"]);
    ludex("nash std:matrices --game HawkDove --logit -1").fails(2, &["precision"]);
    ludex("nash std:matrices --game HawkDove --logit 1e30").fails(3, &["precision", "limit"]);
    ludex("eval std:matrices 'nash(logit = true)' --game HawkDove").fails(2, &["precision"]);
}

/// Each of `n` watches with the probability whose power `n - 1` is 3/10.
#[test]
fn many_volunteers_need_no_tree() {
    let pure = piped("nash - --pure --json", VOLUNTEER).json();
    assert_eq!((pure["equilibria"].as_array().unwrap().len(), &pure["complete"]), (12, &json!(true)));
    let symmetric = piped("nash - --symmetric --json", VOLUNTEER).json();
    let watches: f64 =
        symmetric["equilibria"][0]["strategy"][11][0]["moves"]["watch"].as_str().unwrap().parse().unwrap();
    assert!((watches.powi(11) - 0.3).abs() < 1e-7 && symmetric["complete"] == true, "{symmetric}");
    let crowd = piped("nash - --pure --one --json --game 'Volunteer(40)'", VOLUNTEER).json();
    assert_eq!(crowd["equilibria"][0]["payoff"].as_array().unwrap().iter().filter(|own| *own == "7").count(), 1);
}

#[test]
fn an_auction_is_taken_type_by_type() {
    let found = json(&format!("undominated {AUCTION} --game 'Auction(4, false)' --weak"));
    let kept: Value = found["undominated"][1].as_array().unwrap().iter().map(|set| set["moves"].clone()).collect();
    assert_eq!((kept, &found["by_type"]), (json!([["bid(0)"], ["bid(2)"], ["bid(4)"], ["bid(6)"]]), &json!(true)));
    ludex("undominated std:centipede --by-type").fails(2, &["move twice"]);
}

#[test]
fn a_long_answer_is_summarised_but_its_fields_are_whole() {
    let command = "nash examples/equilibria/job_market.game --pure";
    let count = json(command)["equilibria"].as_array().unwrap().len();
    let (summary, all) = (ludex(command).succeeds(), ludex(&format!("{command} --all")).succeeds());
    assert!(
        summary.contains("4 different payoffs") && summary.contains("`--all`") && summary.lines().count() < 40,
        "{summary}"
    );
    assert_eq!(all.matches(". payoff").count(), count);
}

/// In a game where both want to choose alike, every set of moves is the support of an equilibrium.
#[test]
fn a_run_that_reaches_its_time_limit_shows_what_it_has_found() {
    let game = "game G {\n players a, b\n var x: array[player] of (0..32)? = none\n turns player
      move pick(n in 0..32) { x[mover] = n }\n end when x[a] != none\n payoff(p) = if x[a] == x[b] then 1 else 0\n}";
    let run = piped("nash - --timeout 4 --json", game);
    let found: Value = serde_json::from_str(&run.out).unwrap();
    assert!(run.code == 3 && found["error"]["message"].as_str().unwrap().contains("time limit"), "{found}");
    // A machine that is very busy may find nothing in time.
    for one in found["equilibria"].as_array().into_iter().flatten() {
        assert_eq!((&one["strategy"][0], &found["complete"]), (&one["strategy"][1], &json!(false)));
    }
}

#[test]
fn populations_are_apart_unless_the_game_is_symmetric_and_they_start_alike() {
    let shares = |from: &str| {
        let found = json(&format!("evolve std:matrices --game HawkDove --from '{from}'"));
        let doves = found["shares"].as_array().unwrap().iter().map(|own| (own[0].as_f64().unwrap() * 1e6).round());
        (doves.collect::<Vec<_>>(), found["populations"].clone())
    };
    assert_eq!(shares("9/10, 1/10"), (vec![5e5, 5e5], json!(1)));
    assert_eq!(shares("[[0.9, 0.1], [0.8, 0.2]]"), (vec![1e6, 0.0], json!(2)));
    let refusals =
        [("0.5,0.4", "add up to 0.9"), ("1", "needs 2 shares"), ("-1,2", "from 0 to 1"), ("half", "no share")];
    for (from, cause) in refusals {
        ludex(&format!("evolve std:matrices --game HawkDove --from {from}")).fails(2, &[cause]);
    }
}

#[test]
fn a_portrait_is_written_in_every_format_and_its_labels_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let game = "game G {\n players a, b\n matrix `<b>&%`, r {\n `<b>&%`: (1, 0), (0, 1)\n r: (0, 1), (1, 0)\n }\n}";
    for (suffix, label) in
        [("svg", "&lt;b&gt;&amp;%"), ("html", "&lt;b&gt;&amp;%"), ("dot", "<b>&amp;%"), ("tex", "\\&\\%")]
    {
        let path = folder.path().join(format!("portrait.{suffix}"));
        piped(
            &format!("evolve - --from 0.7,0.3 --time 9 -o {}", shlex::try_quote(path.to_str().unwrap()).unwrap()),
            game,
        )
        .succeeds();
        let text = std::fs::read_to_string(path).unwrap();
        assert!(
            text.contains(label) && text.contains("other equilibrium") && !text.contains("that attracts"),
            "{suffix}"
        );
    }
    piped("evolve - -o portrait.png", game).fails(2, &[".svg"]);
}

#[test]
fn grundy_numbers_need_an_impartial_game_that_the_last_to_move_wins() {
    let pile = |rules: &str| format!("game G {{\n players a, b\n var n: 0..=3 = 3\n {rules}\n}}");
    let (take, normal) = ("move take when n > 0 { n -= 1 }", "win(p) when stuck and mover != p");
    let cases = [
        (format!("{take}\n win(p) when stuck and mover == p"), "after `take; take; take` the last to move has not won"),
        (
            format!("{take}\n move grab by b when n == 2 {{ n = 0 }}\n {normal}"),
            "after `take` b could play `grab`, and a could not",
        ),
        (
            format!("{take}\n move put when n == 1 {{ n = 3 }}\n {normal}"),
            "after `take; take; put` a position has come round",
        ),
        (format!("move take when n > 0 {{ n -= if mover == a then 1 else n }}\n {normal}"), "it matters which player"),
        (format!("{take}\n turns if n % 2 == 0 then a else b\n {normal}"), "cannot be handed"),
    ];
    for (rules, cause) in cases {
        piped("eval - grundy", pile(&rules)).fails(2, &["impartial", cause]);
    }
    ludex("eval std:domineering grundy").fails(2, &["impartial"]);
    ludex("eval std:kuhn grundy").fails(2, &["impartial", "hidden"]);
}
