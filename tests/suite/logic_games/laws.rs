//! Laws from the theory of games and logic, on random trees and models: the hierarchy of equivalences, coalitions,
//! forward induction, sabotage and repeated games.

use ludex_game::Random;
use ludex_test_games::{GameSpec, Hiding, TestGame, TestNode, Topology};

use super::{for_seeds, repeat, run};

fn marked(random: &mut Random, name: &str, spec: GameSpec, marks: &[&'static str]) -> String {
    let game = TestGame::random(random, spec).with_names(&["A", "E", "O"][..spec.players], &["a", "b", "c"]);
    game.to_source(name, |node| matches!(node, TestNode::End(_)).then(|| *random.pick(marks)))
}

/// Bisimilar games have the same traces and the same powers, and neither of those implies anything else.
#[test]
fn the_equivalences_form_the_known_hierarchy() {
    let spec = GameSpec { moves: (1, 2), ..GameSpec::of(Topology::Tree { depth: 2 }) };
    let random = &mut Random::stream(0, 0);
    let mut script = String::new();
    let mut games = 0;
    while games < 24 {
        // A proposition that one side lacks is not compared, so each game has both.
        let source = marked(random, &format!("G{games}"), spec, &["p", "q"]);
        if source.contains("is p") && source.contains("is q") {
            script += &source;
            games += 1;
        }
    }
    for (left, right) in (0..games).flat_map(|left| (0..left).map(move |right| (left, right))) {
        let calls = ["bisimilar", "trace_equivalent", "power_equivalent"].map(|it| format!("{it}(G{left}, G{right})"));
        script += &format!("print {}\n", calls.join(", "));
    }
    script += "print bisimilar(G0, unfold(G0)), trace_equivalent(G0, unfold(G0)), power_equivalent(G0, unfold(G0))\n";
    let found: std::collections::BTreeSet<_> = run(0, &script).lines().map(String::from).collect();
    let possible = ["false false false", "false false true", "false true false", "false true true", "true true true"];
    assert_eq!(Vec::from_iter(found), possible);
}

#[test]
fn coalitions_force_what_their_members_force_together() {
    let claims = "use G
assert powers([A]) == powers(A) and len(powers([])) == 1
def laws(f, g) = (knows_how([A], f) <-> knows_how(A, f))
  and (knows_how(A, f) and knows_how(E, g) -> knows_how([A, E], f and g))
  and (knows_how([A, E], f) -> knows_how([A, E, O], f) and not knows_how(O, not f) and can_end([A, E], f))
  and (knows_how([], f) <-> [any*] (end -> f))
assert laws(p or q, q or r) and laws(p, p or r) and laws(not p, not q)
print powers([A, E]), knows_how([A, E], p), knows_how([A, E], q), knows_how([A, E], r)\n";
    for seed in 0..24 {
        let hiding = [Hiding::Nothing, Hiding::PerfectRecall][seed as usize % 2];
        let spec = GameSpec { players: 3, moves: (2, 2), hiding, ..GameSpec::of(Topology::Tree { depth: 4 }) };
        let game = marked(&mut Random::stream(seed, 0), "G", spec, &["p", "q", "r"]);
        if ["is p", "is q", "is r"].iter().all(|mark| game.contains(mark)) {
            let printed = run(seed, &(game.clone() + claims));
            let (powers, known) = printed.trim().rsplit_once("] ").unwrap();
            let forced = ["[p]", "[q]", "[r]"].map(|power| powers.contains(power).to_string());
            assert_eq!(known, forced.join(" "), "seed {seed}:\n{game}");
        }
    }
}

/// Battigalli's theorem: without ties, forward induction leads to the end that backward induction does.
#[test]
fn forward_and_backward_induction_reach_the_same_end() {
    let spec = GameSpec { moves: (2, 2), payoffs: 1 << 20, ..GameSpec::of(Topology::Tree { depth: 4 }) };
    let claim = "use G\nlet kept = rationalisable()\nlet value = solve().value
assert forall s in kept[0], t in kept[1]: expected(s, t) == value\n";
    for_seeds(12, |random| marked(random, "G", spec, &["p"]) + claim);
}

#[test]
fn in_a_matrix_forward_induction_is_iterated_dominance() {
    for_seeds(2, |random| {
        let case = |number| {
            let mut cell = || format!("({}, {})", random.below(6), random.below(6));
            let rows =
                ["a", "b", "c", "d"].map(|row| format!("    {row}: {}, {}, {}\n", cell(), cell(), cell())).concat();
            format!("game G{number} {{\n  players A, E\n  matrix a, b, c {{\n{rows}  }}\n}}\nuse G{number}\n")
                + "assert rationalisable() == undominated(mixed = true)\n"
        };
        (0..12).map(case).collect()
    });
}

/// `Race` keeps the open links in its state, and knows nothing of updates.
#[test]
fn the_sabotage_formula_holds_just_where_the_traveller_wins() {
    const SOURCE: &str = "model Map(links) {
  var at: 0..4
  actual at == 0
  move cross(i in 0..len(links)) when links[i][0] == at { at = links[i][1] }
}
game Race(links) {
  players demon, traveller
  var at: 0..4 = 0
  var open: array[len(links)] of bool = true
  move block(i in 0..len(links)) by demon when open[i] { open[i] = false }
  move cross(i in 0..len(links)) by traveller when open[i] and links[i][0] == at { at = links[i][1] }
  win(p) when if p == traveller then at == 3 else stuck and at != 3
}\n";
    let random = &mut Random::stream(0, 0);
    let case = || {
        let links: Vec<_> = (0..6).map(|_| [random.below(2), *random.pick(&[0, 1, 1, 3, 3, 3])]).collect();
        format!(
            "use Map({links:?})\nprint <(?<anywhere; cross> true; dual(cut(cross)); cross)*> at == 3
use Race({links:?})\nprint wins(traveller)"
        )
    };
    let printed = run(0, &(SOURCE.to_string() + &repeat(16, case)));
    let answers: Vec<_> = printed.lines().collect();
    assert!(answers.chunks(2).all(|pair| pair[0] == pair[1]), "{answers:?}");
    assert!(answers.contains(&"true") && answers.contains(&"false"), "{answers:?}");
}

/// `unfold` keeps the whole past in its positions, and is solved as any other game is.
#[test]
fn a_repeated_game_answers_as_its_tree_of_plays_does() {
    let queries = "strategy echo(p) for p = if previous(other(p), 2) == b then b else any
print solve().value, expected(echo(A), echo(E)), exploitability(echo(A), echo(E)), is_nash(echo(A), echo(E))
print powers(A), wins(E), can_end(A, p and payoff(A) > 1), <any*> previous(A, 3) == b
print expected(solve().strategy[0], solve().strategy[1]), solve().best
play any; any; any
print values(solve().value), values(solve().best), values(expected(echo(A), echo(E)))\n";
    for seed in 0..6 {
        let random = &mut Random::stream(seed, 0);
        let spec = GameSpec { moves: (2, 2), chance: seed % 2 == 0, ..GameSpec::of(Topology::Tree { depth: 2 }) };
        let game = marked(random, "G", spec, &["p", "p", "q"]);
        let answers = |made: &str| run(seed, &format!("{game}use {made}\n{queries}"));
        assert_eq!(answers("repeated(G, 3)"), answers("unfold(repeated(G, 3))"), "seed {seed}:\n{game}");
    }
}

#[test]
fn twenty_rounds_are_within_reach() {
    let script = "import repeated\nimport kuhn
use repeated(Kuhn, 20)\nassert solve().value == [-20/18, 20/18]
game Dilemma {\n  players A, E\n  matrix c, d {\n    c: (3, 3), (0, 4)\n    d: (4, 0), (1, 1)\n  }\n}
use repeated(Dilemma, 20)
assert is_subgame_perfect(always(A, d), always(E, d)) and not is_nash(grim_trigger(A, c, d), grim_trigger(E, c, d))
assert expected(tit_for_tat(A, c, d), best_response(E, tit_for_tat(A, c, d))) == [57, 61]
assert expected(A.any, E.any) == [40, 40]
assert not wins(A)
use repeated(Dilemma, 20, memory = 0)\nassert positions(rounds_played == 1) == 4 and positions(true) < 10000\n";
    run(0, script);
}
