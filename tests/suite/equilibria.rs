//! The commands for equilibria and conversion, and what they say when a method does not apply.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{ludex, piped};

const NOISY: &str = "game G {\n players a, b\n var on: bool = false\n secret move set(x: bool) { on = x }\n}\n";

fn json(arguments: &str) -> Value {
    ludex(&format!("{arguments} --json")).json()
}

#[test]
fn a_matrix_lists_probabilities_in_order() {
    let found = json("nash std:matrices --game HawkDove");
    let strategies: Value = found["equilibria"].as_array().unwrap().iter().map(|one| one["strategy"].clone()).collect();
    assert_eq!(
        strategies,
        json!([[["0", "1"], ["1", "0"]], [["1/2", "1/2"], ["1/2", "1/2"]], [["1", "0"], ["0", "1"]]])
    );
    assert_eq!((&found["equilibria"][1]["payoff"], &found["complete"]), (&json!(["2", "2"]), &json!(true)));
    assert_eq!(json("nash std:matrices --game MatchingPennies --pure")["equilibria"], json!([]));
    assert_eq!(json("nash std:matrices --game HawkDove --one")["complete"], json!(false));
    assert_eq!(json("nash std:matrices --game HawkDove --correlated")["payoff"], json!(["8/3", "8/3"]));
}

#[test]
fn a_tree_names_each_information_set_by_what_its_player_has_seen() {
    let expected = json!({"information_set": "deal(_); deal(1); bet", "moves": {"pass": "2/3", "bet": "1/3"}});
    assert!(json("nash std:kuhn")["equilibria"][0]["strategy"][1].as_array().unwrap().contains(&expected));
    assert!(ludex("nash std:kuhn --one").succeeds().contains("seat[1]  deal(1); bet  "));
    assert!(ludex("matrix std:centipede --game 'Centipede(6)' --reduced").succeeds().contains("[pass (5 times)]"));
}

#[test]
fn three_players_get_a_bound_on_the_error() {
    let matrix = "NFG 1 R \"\" { \"a\" \"b\" \"c\" } { 2 2 2 } 3 0 2  0 1 0  0 2 0  1 0 0  1 0 0  0 3 0  0 1 0  2 0 3";
    let found = piped("nash - --json", matrix).json();
    let only = &found["equilibria"][0];
    assert_eq!((&found["complete"], &only["exact"]), (&json!(true), &json!(false)));
    assert!(only["error"].as_f64().unwrap() <= 3e-9, "{found}");
    // Nau, Gomez Canovas and Hansen give the first player's first move the probability (53 - sqrt 601) / 46.
    let first: f64 = only["strategy"][0][0].as_str().unwrap().parse().unwrap();
    assert!((first - (53.0 - 601f64.sqrt()) / 46.0).abs() < 1e-8, "{found}");
    piped("nash - --gap 0", matrix).fails(3, &["best profile", "0.61923", "--gap"]);
    assert!(piped("nash - --gap 1e-12 --json", matrix).json()["equilibria"][0]["error"].as_f64().unwrap() <= 1e-12);
}

/// Under unanimity, Feddersen and Pesendorfer's jurors convict on a guilty signal, and now and then on an innocent one.
#[test]
fn a_jury_reaches_its_informative_equilibrium() {
    let jury = "game Jury {
      players juror[5]
      var guilty: bool? = none
      var signs: array[player] of bool? = none
      var votes: array[player] of bool? = none
      def waiting = [p for p in player if signs[p] == none]
      secret chance move nature(g: bool) when guilty == none { guilty = g }
      secret chance move signal(s: bool) when guilty != none and len(waiting) > 0 weight (if s == guilty then 7 else 3) {
        let p = first(waiting); signs[p] = s; reveal s to p
      }
      turns juror
      secret move cast(v: bool) { votes[mover] = v }
      end when forall p in player: votes[p] != none
      def convict = forall p in player: votes[p] == true
      payoff(p) = if convict == guilty then 0 else if convict then -9/10 else -1/10
    }";
    let found = piped("nash - --one --json", jury).json();
    let odds = (1f64 / 21.0).powf(1.0 / 4.0);
    for sets in found["equilibria"][0]["strategy"].as_array().unwrap() {
        let convicts = |set: usize| sets[set]["moves"]["cast(true)"].as_str().unwrap();
        let unit = 10f64.powi(2 - convicts(0).len() as i32);
        let miss = convicts(0).parse::<f64>().unwrap() - (0.7 * odds - 0.3) / (0.7 - 0.3 * odds);
        assert!(unit < 1e-4 && miss.abs() <= unit / 2.0 && convicts(1) == "1", "{found}");
    }
}

#[test]
fn a_search_for_pure_equilibria_that_gives_up_says_so() {
    let found = json("nash std:kuhn --game 'Kuhn(3)'");
    let notes = found["notes"].to_string();
    assert!(notes.contains("given up") && notes.contains("too many supports"), "{notes}");
}

/// The last proposer takes the whole pie, and each earlier one leaves the other a tenth less than they would get next.
#[test]
fn a_huge_tree_with_few_positions_is_solved_on_the_positions() {
    let bargain = "game Bargain {
      players a, b
      var round: 0..=4 = 0
      var offer: (0..=100)? = none
      var done: bool = false
      def proposer = if round % 2 == 0 then a else b
      turns if offer == none then proposer else other(proposer)
      move propose(x in 0..=100) when offer == none { offer = x }
      move accept when offer != none { done = true }
      move reject when offer != none { offer = none; round += 1 }
      end when done or round == 4
      payoff(p) = if not done then 0 else [1, 9/10, 81/100, 729/1000][round] * (if p == proposer then offer else 100 - offer)
    }";
    for flags in ["--subgame-perfect --one", "--subgame-perfect", "--one"] {
        let found = piped(&format!("nash - {flags} --memory 1G --json"), bargain).json();
        assert_eq!((&found["equilibria"][0]["payoff"], &found["complete"]), (&json!(["18", "82"]), &json!(false)));
        assert_eq!(found["equilibria"][0]["strategy"][1][0]["information_set"], "propose(0)");
    }
    let claim = "def found = nash(one = true)[0].strategy\nassert is_subgame_perfect(found[0], found[1])";
    piped("run - --memory 1G", format!("{bargain}\nuse Bargain\n{claim}")).succeeds();
}

#[test]
fn a_belief_is_not_evaluated_where_the_player_knows_the_node() {
    let belief = "if breakfast == quiche and not strong then 1 else if breakfast == none then -1 else 0";
    let claim = format!("assert is_perfect_bayesian(pooling(beer), sparing(beer), belief = {belief})");
    piped("run -", format!("import signalling\nuse BeerQuiche\n{claim}")).succeeds();
}

#[test]
fn undominated_strategies_are_printed_player_by_player() {
    let printed = ludex("eval std:signalling 'undominated()'").succeeds();
    let [guest, bully] = printed.split("\n\n").collect::<Vec<_>>()[..] else { panic!("{printed}") };
    assert!(guest.starts_with("strategy undominated for guest") && !guest.contains("bully"), "{printed}");
    assert!(bully.starts_with("strategy undominated for bully") && !bully.contains("guest"), "{printed}");
}

#[test]
fn a_gap_bounds_the_distance_from_the_exact_value() {
    let found = json("solve std:kuhn --gap 0.0001");
    let value: f64 = found["value"][0].as_str().unwrap().parse().unwrap();
    assert!(found["exact"] == false && found["exploitability"].as_f64().unwrap() <= 1e-4, "{found}");
    assert!((value + 1.0 / 18.0).abs() <= 2e-4, "{found}");
    assert!(found["value"][0].as_str().unwrap().len() <= "-0.05556".len(), "{found}");
    assert!(ludex("solve std:kuhn --gap 0.1").succeeds().contains("(approximate, to within "));
    let printed = json("solve std:kuhn --gap 0.0001 --strategies")["strategies"].clone();
    let (first, second) = (printed[0].as_str().unwrap(), printed[1].as_str().unwrap());
    let claim = "assert exploitability(best_seat0, best_seat1) < 0.000101";
    piped("run -", format!("import kuhn\nuse Kuhn\n{first}\n{second}\n{claim}")).succeeds();
    assert_eq!(json("solve std:kuhn --gap 0")["value"], json!(["-1/18", "1/18"]));
}

#[test]
fn a_method_that_does_not_apply_says_why_and_what_does() {
    ludex("solve std:driver").fails(2, &["perfect recall", "`skip`", "`drive`", "`nash`"]);
    ludex("solve std:signalling").fails(2, &["constant sum", "`nash`"]);
    ludex("solve std:matrices --game HawkDove").fails(2, &["constant sum", "`nash`"]);
    ludex("solve std:kuhn --game 'Kuhn(3)'").fails(2, &["more than two players", "`nash`"]);
    ludex("nash std:kuhn --after 'deal(0)'").fails(2, &["no subgame", "cannot tell"]);
    piped("nash -", "game G {\n players a\n tree a { x -> end is p, y -> end is q }\n prefers a: p > q\n}")
        .fails(2, &["`prefers`"]);
    piped("nash -", "game G {\n players a, b\n move wait\n}").fails(3, &["no end", "wait; wait"]);
    piped("count -", NOISY).fails(3, &["no end of positions", "`set("]);
    piped("eval - '<set(true); set(false)> not on'", NOISY).succeeds();
}

#[test]
fn moves_that_give_a_secret_away_are_refused() {
    let hide = "var x: bool? = none\n secret move hide(to: bool) by a when x == none { x = to }";
    let leak = format!("game G {{\n players a, b\n {hide}\n move peek by b when x == true\n move wait by b\n}}");
    for command in ["count -", "count - --tree", "solve -", "nash -"] {
        piped(command, &leak).fails(2, &["`peek`", "hide(true)", "hide(false)"]);
    }
}

#[test]
fn a_failed_claim_shows_its_reason() {
    piped("run -", "import driver\nuse Driver\nassert perfect_recall(driver)")
        .fails(1, &["cannot tell `skip` from `drive`"]);
    let bad_pool = "import signalling\nuse BeerQuiche\nassert is_nash(pooling(beer), sparing(quiche))";
    piped("run -", bad_pool).fails(1, &["guest gains 6/5"]);
}

#[test]
fn a_printed_strategy_can_be_pasted_back() {
    let printed =
        piped("run -", "import kuhn\nuse Kuhn\nprint solve().strategy[0]\nprint solve().strategy[1]").succeeds();
    assert!(printed.contains("?knows(seat[1], <~(deal(_); deal(0); bet)>"), "{printed}");
    let claim = "assert uniform(best_seat0) and exploitability(best_seat0, best_seat1) == 0";
    piped("run -", format!("import kuhn\nuse Kuhn\n{printed}\n{claim}")).succeeds();
}

#[test]
fn a_round_trip_through_every_format_keeps_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| shlex::try_quote(folder.path().join(name).to_str().unwrap()).unwrap().into_owned();
    for source in ["std:kuhn", "std:signalling", "std:matrices", "std:goofspiel --game 'Goofspiel(2)'"] {
        let payoffs = |source: &str| {
            let found = json(&format!("nash {source}"));
            let mut payoffs: Vec<_> =
                found["equilibria"].as_array().unwrap().iter().map(|one| one["payoff"].to_string()).collect();
            payoffs.sort();
            payoffs.dedup();
            payoffs
        };
        let (mut from, expected) = (source.to_owned(), payoffs(source));
        for name in ["a.efg", "b.game", "c.efg", "d.nfg", "e.game"] {
            ludex(&format!("convert {from} -o {}", path(name))).succeeds();
            from = path(name);
            assert_eq!(payoffs(&from), expected, "{source} as {name}");
        }
        assert_eq!(json(&format!("count --tree {}", path("c.efg"))), json(&format!("count --tree {source}")));
    }
}

#[test]
fn a_failed_conversion_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.game");
    std::fs::write(&old, NOISY).unwrap();
    let quoted = shlex::try_quote(old.to_str().unwrap()).unwrap();
    piped(&format!("convert - -o {quoted}"), NOISY).fails(3, &["no end"]);
    ludex(&format!("convert {quoted} -o {quoted}")).fails(2, &["would be lost"]);
    ludex("convert std:kuhn -o kuhn.txt").fails(2, &[".efg"]);
    assert_eq!(std::fs::read_to_string(&old).unwrap(), NOISY);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
