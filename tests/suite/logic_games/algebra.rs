//! The laws of the operations on games, on random trees.

use ludex_game::Random;
use ludex_test_games::{GameSpec, Hiding, TestGame, TestNode, Topology};
use pretty_assertions::assert_eq;
use serde_json::json;

use super::{for_seeds, run};
use crate::support::{ludex, piped};

/// A zero-sum game whose ends have propositions.
fn tree(random: &mut Random, name: &str, depth: usize, hides: bool) -> String {
    let hiding = if hides { Hiding::PerfectRecall } else { Hiding::Nothing };
    let spec = GameSpec { moves: (2, 2), payoffs: 5, sum: Some(0), hiding, ..GameSpec::of(Topology::Tree { depth }) };
    let game = TestGame::random(random, spec).with_names(&["A", "E"], &["a", "b"]);
    game.to_source(name, |node| matches!(node, TestNode::End(_)).then(|| *random.pick(&["p", "q", "r", "s"]))) + "\n"
}

fn trees(random: &mut Random, hides: bool) -> String {
    ["G", "H", "K"].map(|name| tree(random, name, 2, hides)).concat()
}

/// The axioms of game algebra, and last the meaning of repetition.
const LAWS: [(&str, &str); 14] = [
    ("dual(dual(G))", "G"),
    ("choice(E, G, G)", "G"),
    ("choice(E, G, H)", "choice(E, H, G)"),
    ("choice(E, G, choice(E, H, K))", "choice(E, choice(E, G, H), K)"),
    ("choice(E, G, choice(A, G, H))", "G"),
    ("choice(A, G, choice(E, G, H))", "G"),
    ("choice(A, G, choice(E, H, K))", "choice(E, choice(A, G, H), choice(A, G, K))"),
    ("choice(E, G, choice(A, H, K))", "choice(A, choice(E, G, H), choice(E, G, K))"),
    ("dual(choice(E, G, H))", "choice(A, dual(G), dual(H))"),
    ("dual(sequence(G, H))", "sequence(dual(G), dual(H))"),
    ("sequence(G, sequence(H, K))", "sequence(sequence(G, H), K)"),
    ("sequence(choice(E, G, H), K)", "choice(E, sequence(G, K), sequence(H, K))"),
    ("sequence(choice(A, G, H), K)", "choice(A, sequence(G, K), sequence(H, K))"),
    ("repeated(G, 2)", "sequence(G, G)"),
];

#[test]
fn the_laws_of_game_algebra_hold_up_to_powers() {
    let laws: String = LAWS.iter().map(|(left, right)| format!("assert power_equivalent({left}, {right})\n")).collect();
    for_seeds(12, |random| trees(random, false) + &laws);
}

/// Each of these differs from a law in one player, operand or order.
#[test]
fn an_altered_law_fails() {
    const ALTERED: [(&str, &str); 12] = [
        ("dual(G)", "G"),
        ("choice(E, G, H)", "choice(A, H, G)"),
        ("choice(E, G, choice(A, H, K))", "choice(A, choice(E, G, H), K)"),
        ("choice(E, G, choice(E, G, H))", "G"),
        ("choice(A, G, choice(E, G, H))", "H"),
        ("choice(A, G, choice(E, H, K))", "choice(E, choice(A, G, H), K)"),
        ("dual(choice(E, G, H))", "choice(E, dual(G), dual(H))"),
        ("dual(sequence(G, H))", "sequence(dual(G), H)"),
        ("sequence(G, H)", "sequence(H, G)"),
        ("sequence(choice(E, G, H), K)", "choice(A, sequence(G, K), sequence(H, K))"),
        ("sequence(G, choice(E, H, K))", "choice(E, sequence(G, H), sequence(G, K))"),
        ("repeated(G, 2)", "G"),
    ];
    let claims: String =
        ALTERED.iter().map(|(left, right)| format!("print power_equivalent({left}, {right})\n")).collect();
    let mut unrefuted = ALTERED.to_vec();
    for seed in 0..12 {
        let answers = run(seed, &(trees(&mut Random::stream(seed, 0), false) + &claims));
        let refuted: Vec<_> = ALTERED.iter().zip(answers.lines()).filter(|(_, answer)| *answer == "false").collect();
        unrefuted.retain(|law| refuted.iter().all(|(other, _)| law != *other));
    }
    assert_eq!(unrefuted, []);
}

/// The trees are determined, and nobody draws. Whoever wins one board can win `par` by playing only to win there.
#[test]
fn par_is_won_by_copying_or_by_winning_one_board() {
    let claims = "use G\nlet g = wins(E)\nuse H\nlet h = wins(E)
use par(E, G, dual(G))\nassert wins(E)
use par(E, G, H)\nassert (g or h -> wins(E)) and wins(E) != wins(A) and (solve().value[1] == 1) == wins(E)
assert everywhere(turn(A) -> not (<on_left> true and <on_right> true))
assert bisimilar(dual(par(E, G, H)), par(A, dual(G), dual(H)))\n";
    for_seeds(12, |random| {
        let spec =
            GameSpec { moves: (2, 2), payoffs: 1 << 20, sum: Some(0), ..GameSpec::of(Topology::Tree { depth: 3 }) };
        let mut game =
            |name| TestGame::random(random, spec).with_names(&["A", "E"], &["a", "b"]).to_source(name, |_| None);
        game("G") + &game("H") + claims
    });
}

#[test]
fn copying_never_loses() {
    let claim =
        "use parallel(G, dual(G))\nstrategy copy for E = any; ?mirrored\nassert ensures(copy, payoff(E) == 0)\n";
    for_seeds(12, |random| tree(random, "G", 4, false) + claim);
    run(
        0,
        "import nim\nuse parallel(Nim([1, 2, 3]), dual(Nim([1, 2, 3])))\nassert ensures((bob.any; ?mirrored), payoff(bob) == 0)",
    );
}

#[test]
fn players_remember_in_which_order_two_games_went_on() {
    let claim = "use parallel(G, dual(G))\nassert perfect_recall(A) and perfect_recall(E) and solve().exact\n";
    for_seeds(3, |random| trees(random, true) + claim);
}

#[test]
fn values_combine_as_the_operations_say() {
    let claims = "use G\nlet g = solve().value[0]\nuse H\nlet h = solve().value[0]
use dual(G)\nassert solve().value[1] == g
use choice(A, G, H)\nassert solve().value[0] == max(g, h)
use choice(E, G, H)\nassert solve().value[0] == min(g, h)
use sequence(G, H)\nassert solve().value[0] == g + h
use repeated(G, 3)\nassert solve().value[0] == 3 * g\n";
    for hides in [false, true] {
        for_seeds(6, |random| trees(random, hides) + claims);
    }
}

#[test]
fn tit_for_tat_resists_from_a_discount_of_one_third() {
    let mut script = "import repeated\ngame Dilemma {\n  players A, E\n  matrix c, d {\n    c: (3, 3), (0, 4)\n    d: (4, 0), (1, 1)\n  }\n}\n".to_string();
    for discount in ["0", "1/4", "333/1000", "1/3", "334/1000", "1/2", "99/100"] {
        script += &format!(
            "use repeated(Dilemma, discount = {discount})
assert expected(tit_for_tat(A, c, d), tit_for_tat(E, c, d)) == [3, 3]
assert expected(tit_for_tat(A, c, d), always(E, d))[1] == 4 - 3 * ({discount})
assert expected(tit_for_tat(A, c, d), alternate(E, d, c))[1] == 4 / (1 + {discount})
assert is_nash(tit_for_tat(A, c, d), tit_for_tat(E, c, d)) == ({discount} >= 1/3)
assert (exploitability(tit_for_tat(A, c, d), tit_for_tat(E, c, d)) == 0) == ({discount} >= 1/3)
assert expected(tit_for_tat(A, c, d), best_response(E, tit_for_tat(A, c, d)))[1] ==
  max([3, 4 - 3 * ({discount}), 4 / (1 + {discount})])
assert is_subgame_perfect(grim_trigger(A, c, d), grim_trigger(E, c, d)) == ({discount} >= 1/3)\n"
        );
    }
    run(0, &script);
}

/// A seed gives the same plays only if the dual and the unfolded game hand them to the original's compiled loop.
#[test]
fn the_dual_and_the_unfolded_game_use_the_compiled_loops_of_the_original() {
    for (module, game) in [("tic_tac_toe", "TicTacToe"), ("nim", "Nim"), ("goofspiel", "Goofspiel(3)")] {
        let answer =
            |command: &str, game: &str| ludex(&format!("{command} std:{module} --game '{game}' --json")).json();
        let means = |game: &str| answer("playout -n 500 --seed 7", game)["mean_payoff"].clone();
        let swapped = |pair: serde_json::Value| json!([pair[1].as_number().unwrap(), pair[0]]);
        let dual = format!("dual({game})");
        assert_eq!(means(&dual), swapped(means(game)), "{game}");
        assert_eq!(means(&format!("unfold({game})")), means(game), "{game}");
        assert_eq!(answer("count", &dual)["positions"].as_u64().unwrap(), answer("count", game)["positions"], "{game}");
    }
}

#[test]
fn the_dual_swaps_winners_for_every_solver() {
    let script = "import tic_tac_toe
use TicTacToe(4, 3, 3)\nlet value = solve().value\nlet choices = len(solve().best)\nlet won = positions(win(cross))
use dual(TicTacToe(4, 3, 3))
assert value[0] == 1 and solve().value == [value[1], value[0]] and len(solve().best) == choices
assert positions(win(nought)) == won and wins(nought)";
    run(0, script);
}

#[test]
fn a_fault_in_the_dual_shows_its_simultaneous_step_in_the_duals_order() {
    let game = "game Clash {\n  players A, E\n  var n: 0..=1 = 0\n  turns [A, E]
  move up by A { n += 1 }\n  move down by E\n}\n";
    for command in ["count", "playout -n 1"] {
        piped(&format!("{command} - --game 'dual(Clash)'"), game).fails(2, &["A.down & E.up"]);
    }
}

#[test]
fn an_operation_on_games_with_secret_moves_keeps_their_propositions() {
    let game = "game Guess {\n  players A, E\n  var heads: bool = false\n  var n: 0..=2 = 0
  secret move pick(b: bool) when n == 0 { heads = b; n = 1 }\n  move look when n == 1 { n = 2 }\n  end when n == 2\n}\n";
    for made in ["choice(A, Guess, Guess)", "sequence(Guess, Guess)", "dual(parallel(Guess, Guess))"] {
        run(0, &format!("{game}use {made}\nassert not heads and <any*> heads"));
    }
}
