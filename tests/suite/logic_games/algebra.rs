//! The laws of the operations on games, on random trees.

use ludex_game::Random;

use super::{for_seeds, run};

fn node(random: &mut Random, depth: usize, hides: bool) -> String {
    if depth == 0 || depth == 1 && !hides && random.below(3) == 0 {
        let payoff = random.below(5) as i64 - 2;
        return format!("({payoff}, {}) is {}", -payoff, random.pick(&["p", "q", "r", "s"]));
    }
    let head = if hides { ["E @blind", "A"][depth - 1] } else { *random.pick(&["A", "E"]) };
    format!("{head} {{ a -> {}, b -> {} }}", node(random, depth - 1, hides), node(random, depth - 1, hides))
}

fn trees(random: &mut Random, hides: bool) -> String {
    let game = |name| format!("game {name} {{\n  players A, E\n  tree {}\n}}\n", node(random, 2, hides));
    ["G", "H", "K"].map(game).concat()
}

#[test]
fn the_laws_of_game_algebra_hold_up_to_powers() {
    const LAWS: [(&str, &str); 13] = [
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
    ];
    let laws: String = LAWS.iter().map(|(left, right)| format!("assert power_equivalent({left}, {right})\n")).collect();
    for_seeds(12, |random| trees(random, false) + &laws);
}

#[test]
fn a_sequence_does_not_distribute_over_a_later_choice() {
    let law = "print power_equivalent(sequence(G, choice(E, H, K)), choice(E, sequence(G, H), sequence(G, K)))";
    assert!((0..12).any(|seed| run(seed, &(trees(&mut Random::stream(seed, 0), false) + law)) == "false\n"));
}

#[test]
fn copying_never_loses() {
    let claim =
        "use parallel(G, dual(G))\nstrategy copy for E = any; ?mirrored\nassert ensures(copy, payoff(E) == 0)\n";
    for_seeds(12, |random| format!("game G {{\n  players A, E\n  tree {}\n}}\n{claim}", node(random, 4, false)));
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
