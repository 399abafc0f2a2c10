//! Models, updates and probability: laws on seeded random source, and the errors.

use std::fmt::Write;

use ludex_game::Random;

use crate::support::{Run, piped};

fn run(script: &str) -> Run {
    piped("run --timeout 120 -", script)
}

/// Runs the script that each seed gives.
fn for_each_seed(seeds: u64, script: impl Fn(&mut Random) -> String) {
    for seed in 0..seeds {
        let script = format!("import deliberation\n{}", script(&mut Random::stream(seed, 0)));
        let run = run(&script);
        assert!(run.code == 0, "seed {seed}:\n{script}\n{}", run.errors);
    }
}

fn numbers(random: &mut Random, count: usize, bound: usize) -> Vec<usize> {
    (0..count).map(|_| random.below(bound)).collect()
}

fn model(random: &mut Random) -> String {
    let [i, j, ranks, p, q, first, second] = [3, 3, 3, 2, 2, 6, 6].map(|bound| numbers(random, 6, bound));
    format!(
        "model M {{\n players i, j\n var w: 0..6\n view(i) = {i:?}[w]\n view(j) = {j:?}[w]\n plausibility(_) = {ranks:?}[w]
 def p = {p:?}[w] == 1\n def q = {q:?}[w] == 1\n move a(to in 0..6) when to in [{first:?}[w], {second:?}[w]] {{ w = to }}
 event hear when p\n}}\nuse M\n"
    )
}

fn formula(random: &mut Random, depth: usize) -> String {
    let choice = random.below(if depth == 0 { 2 } else { 8 });
    let mut part = || formula(random, depth - 1);
    match choice {
        0 => "p".to_owned(),
        1 => "q".to_owned(),
        2 => format!("(not {})", part()),
        3 => format!("({} or {})", part(), part()),
        4 => format!("knows(i, {})", part()),
        5 => format!("believes(j, {})", part()),
        6 => format!("(<!({})> {})", part(), part()),
        _ => format!("(<a> {})", part()),
    }
}

#[test]
fn relative_common_knowledge_and_upgrades_for_one_player_obey_their_laws() {
    for_each_seed(8, |random| {
        let [f, g, news] = [(); 3].map(|()| formula(random, 2));
        let mut laws = vec![
            format!("common(player, {f}, given = {g}) <-> (nu X: forall k in player: knows(k, {g} -> {f} and X))"),
            format!(
                "([!({news})] common(player, {f})) <-> ({news} -> common(player, [!({news})] {f}, given = {news}))"
            ),
        ];
        for update in ["upgrade", "suggest"] {
            let belief = |who: &str| format!("believes({who}, p, given = q or w > 3)");
            laws.push(format!("([{update}({news}, who = i)] {0}) <-> [{update}({news})] {0}", belief("i")));
            laws.push(format!("([{update}({news}, who = i)] {0}) <-> {0}", belief("j")));
            laws.push(format!("([{update}(p, [j]); {update}(p, i)] {f}) <-> [{update}(p)] {f}"));
        }
        model(random) + &laws.iter().map(|law| format!("assert {law}\n")).collect::<String>()
    });
}

#[test]
fn updates_obey_the_reduction_laws() {
    for_each_seed(20, |random| {
        let model = model(random);
        let [said, f, g] = [0; 3].map(|_| formula(random, 2));
        format!(
            "{model}def s = {said}\ndef f = {f}\ndef g = {g}
assert <!s> <a> f <-> s and <a> (s and <!s> f)
assert [!s] knows(i, f) <-> (s -> knows(i, s -> [!s] f))
assert [!s] [(a; ?g)*] f <-> (s -> [(?s; a; ?s; ?(<!s> g))*] [!s] f)
assert <hear> f <-> <!p> f
assert [upgrade(s)] believes(j, q) <-> believes(j, q, given = s or not possible(j, s))
assert [suggest(s)] believes(j, q) <-> believes(j, q, given = s or not possible(j, s))
assert distributed([i, j], f) <-> [(alike(i); skip) & alike(j)] f\n"
        )
    });
}

/// No two ends pay a player the same.
fn tree(random: &mut Random, depth: usize, ends: &mut usize) -> String {
    if depth == 0 || depth < 3 && random.below(4) == 0 {
        *ends += 1;
        return format!("({}, {})", 100 * random.below(50) + *ends, 100 * random.below(50) + *ends);
    }
    let mover = random.pick(&["A", "E"]);
    let width = 2 + random.below(2);
    let branches: Vec<_> = (0..width).map(|place| format!("m{place} -> {}", tree(random, depth - 1, ends))).collect();
    format!("{mover} {{ {} }}", branches.join(", "))
}

fn tree_game(random: &mut Random) -> String {
    format!("game G {{\n players A, E\n tree {}\n}}\nuse G\n", tree(random, 3, &mut 0))
}

#[test]
fn deliberation_ends_in_backward_induction() {
    for_each_seed(20, |random| {
        tree_game(random)
            + "assert everywhere(<limit(!rational_play)> true <-> <(~best)*> [~any] false)
play limit(upgrade(rational_in_beliefs))
assert everywhere(<~plausible> true <-> <~best> true)\n"
    });
}

#[test]
fn rationalised_preferences_make_the_profile_subgame_perfect() {
    for_each_seed(20, |random| {
        // Against a spiteful E, A's best replies are those of backward induction.
        tree_game(random)
            + "play reward(E, -payoff(A))\nlet spite = solve().strategy
play reward(E, payoff(A))\nplay rationalise(E, spite)\nassert is_subgame_perfect(spite)\n"
    });
}

#[test]
fn weak_rationality_ends_in_iterated_dominance() {
    for_each_seed(20, |random| {
        let mut script = "game G {\n players A, E\n matrix c0, c1, c2 {\n".to_owned();
        for row in 0..3 {
            let cells: Vec<_> = (0..3).map(|_| format!("({}, {})", random.below(5), random.below(5))).collect();
            writeln!(script, "r{row}: {}", cells.join(", ")).unwrap();
        }
        script += "}\n}\nuse G\nprint undominated()\nuse profiles(G)\nplay limit(!weakly_rational)\n";
        let survivors = run(&format!("import deliberation\n{script}")).succeeds();
        for (player, letter) in [("A", 'r'), ("E", 'c')] {
            for strategy in (0..3).map(|place| format!("{letter}{place}")) {
                writeln!(script, "assert somewhere(plays({player}, {strategy})) == {}", survivors.contains(&strategy))
                    .unwrap();
            }
        }
        script
    });
}

/// A formula about coins, in a model whose one player confuses all three worlds.
enum Sample {
    Coin(usize),
    Not(Box<Sample>),
    If(Box<[Sample; 3]>),
    Same(Box<[Sample; 2]>),
    Expect(Box<Sample>),
}

impl Sample {
    fn random(random: &mut Random, depth: usize) -> Sample {
        let choice = random.below(if depth == 0 { 1 } else { 5 });
        let coin = random.below(2);
        let mut part = || Sample::random(random, depth - 1);
        match choice {
            0 => Sample::Coin(coin),
            1 => Sample::Not(part().into()),
            2 => Sample::If([part(), part(), part()].into()),
            3 => Sample::Same([part(), part()].into()),
            _ => Sample::Expect(part().into()),
        }
    }

    fn write(&self) -> String {
        match self {
            Sample::Coin(coin) => format!("coin({coin})"),
            Sample::Not(inner) => format!("(not {})", inner.write()),
            Sample::If(parts) => {
                format!("(if {} then {} else {})", parts[0].write(), parts[1].write(), parts[2].write())
            }
            Sample::Same(parts) => format!("({} <-> {})", parts[0].write(), parts[1].write()),
            Sample::Expect(inner) => format!("expect(i, {})", inner.write()),
        }
    }

    /// Biases are in eighths, and the prior of world `w` is `w + 1`.
    fn draw(&self, world: usize, biases: &[usize], random: &mut Random) -> bool {
        match self {
            Sample::Coin(coin) => random.below(8) < biases[2 * world + coin],
            Sample::Not(inner) => !inner.draw(world, biases, random),
            Sample::If(parts) => {
                parts[2 - usize::from(parts[0].draw(world, biases, random))].draw(world, biases, random)
            }
            Sample::Same(parts) => parts[0].draw(world, biases, random) == parts[1].draw(world, biases, random),
            Sample::Expect(inner) => inner.draw(*random.pick(&[0, 1, 1, 2, 2, 2]), biases, random),
        }
    }
}

#[test]
fn prob_agrees_with_sampling() {
    const DRAWS: usize = 40_000;
    for_each_seed(20, |random| {
        let biases = numbers(random, 6, 9);
        let sample = Sample::random(random, 3);
        let hits = (0..DRAWS).filter(|_| sample.draw(0, &biases, random)).count();
        format!(
            "model M {{\n players i\n var w: 0..3\n view(i) = 0\n prior(i) = w + 1\n actual w == 0
 random coin(c) = {biases:?}[2 * w + c] / 8\n}}\nuse M\nassert abs(prob({}) - {hits} / {DRAWS}) < 0.012\n",
            sample.write()
        )
    });
}

#[test]
fn following_a_memory_agrees_with_listing_the_game() {
    let asked = "print [prob(expect(p, card[seat[0]] == 2)) for p in player]\n";
    let script = format!(
        "import kuhn\nuse Kuhn(3)\nstrategy bold for seat[0] = weighted(bet, card[seat[0]] + 1) | weighted(pass, 1)
assume bold\nplay deal(1); deal(0); deal(3); bet\n{asked}play !true\n{asked}"
    );
    assert_eq!(run(&script).succeeds(), "[0, 45/133, 9/23]\n".repeat(2));
}

#[test]
fn knowledge_in_a_vast_game_follows_memory() {
    let script = "import resistance\nuse Resistance\nplay deal([seat[0], seat[3]]); propose([seat[0], seat[1]])
play seat[0].approve & seat[1].approve & seat[2].approve & seat[3].approve & seat[4].approve
play seat[0].betray & seat[1].support
assert forall p in player, q in player: knows(p, spy(q)) == (suspicion(p, q) == 1)
assert forall p in player, q in player: possible(p, spy(q)) == (suspicion(p, q) > 0)
assert common(player, spy(seat[0]) or spy(seat[1])) and not common(player, spy(seat[0]))
assert knows_value(seat[3], spies) and not knows_value(seat[1], spies) and believes(seat[1], spy(seat[0]))
";
    run(script).succeeds();
    run(&format!("{script}assert knows(seat[2], spy(seat[0]))")).fails(1, &["`deal([seat[1], "]);
}

#[test]
fn a_repeated_event_stops_once_the_answer_is_known() {
    let script = "model Coin {\n  players ann, bob\n  var heads: bool\n  view(p) = 0\n  actual heads
  secret event peek(side: bool) by ann when heads == side\n  event wait\n}\nuse Coin
assert <peek*> knows(ann, heads) and not [(wait | peek)*] not knows(ann, heads)";
    run(script).succeeds();
}

#[test]
fn the_limit_of_an_announcement_is_an_inflationary_fixed_point() {
    for_each_seed(12, |random| {
        let model = model(random);
        let f = formula(random, 3);
        format!(
            "{model}assert (<limit(!({f}))> true) <-> not (ifp X: not <!(not X)> {f})
assert (ifp X: q or <a; hear> X) <-> (mu X: q or <a> (p and X))
assert (ifp X: q or <!p> possible(i, <a> X)) <-> (mu X: q or p and possible(i, p and <a> (p and X)))"
        )
    });
}

#[test]
fn an_update_may_fail_where_nothing_leads() {
    let game = "game Duel {\n players a, b\n var card: array[player] of (0..3)? = none
 secret chance move deal(x in 0..3, y in 0..3) when card[a] == none and x != y { card = [x, y]; reveal x to a; reveal y to b }
 move show\n end when card[a] != none and mover == b\n def higher = card[a] > card[b]\n}\nuse Duel\n";
    let claims = "play deal(2, 1)\nassert not knows(b, card[a] == 2)
assert <!higher> knows(b, card[a] == 2) and <tell(higher)> knows(b, card[a] == 2)
assert <upgrade(higher)> believes(b, card[a] == 2) and prob(<observe(higher)> expect(b, card[a] == 2)) == 1";
    run(&format!("{game}{claims}")).succeeds();
    let model = "model M {\n players a\n var x: (0..2)?\n view(a) = 0\n actual x == 1\n}\nuse M\n";
    for update in ["!(x > 0)", "tell(x + 1)", "upgrade(x > 0)", "observe(x > 0)"] {
        run(&format!("{model}play {update}")).fails(2, &["`none` is used as a value", "x == none"]);
    }
}

#[test]
fn a_strategy_found_earlier_loses_the_moves_that_are_ruled_out() {
    let trust = "game G {\n players A, E\n tree A { r -> E { l -> (0, 9) is betrayed, r -> (5, 5) } }\n}
use G\nlet old = solve().strategy\nplay !(not betrayed)\nprint expected(old)";
    run(trust).fails(2, &["offers E no move"]);
    let guess = "game G {\n players A, E
 tree A { l -> E @x { l -> (2, -2), r -> (0, 0) }, r -> E @x is right { l -> (0, 0), r -> (1, -1) } }\n}
use G\nlet old = solve().strategy\nplay !(not right)\nprint expected(old)";
    assert_eq!(run(guess).succeeds(), "[2/3, -2/3]\n");
}

#[test]
fn a_whole_profile_can_be_assumed() {
    let script = "game G {\n players A, E
 tree A { l -> E @x is left { l -> (2, -2), r -> (0, 0) }, r -> E @x { l -> (0, 0), r -> (1, -1) } }\n}
use G\nassume solve().strategy\nplay l\nprint prob(expect(E, left))";
    assert_eq!(run(script).succeeds(), "1/3\n");
}

#[test]
fn worlds_are_shown_with_the_events_that_made_them() {
    let input = "model M {\n players a\n var x: bool\n silent event e when x\n silent event f\n}
use M\nplay f; !x; e\n:show\n";
    let shown = piped("repl", input).succeeds();
    for words in ["* x == true (by `f; e`)", "  x == true (by `e; f`)"] {
        assert!(shown.contains(words), "{words} in {shown}");
    }
}

#[test]
fn the_profiles_of_a_game_are_not_stuck() {
    assert_eq!(run("import kuhn\nuse profiles(Kuhn)").errors, "");
}

#[test]
fn worlds_are_pruned_early() {
    let script = "model Queens(n = 10) {\n var row: array[n] of 0..n\n worlds when distinct(row)
 worlds when forall a in 0..n, b in 0..a: abs(row[a] - row[b]) != a - b\n}
model Pairs {\n var pair: set of 0..60\n worlds when len(pair) == 2\n}
model Hands {\n var hand: array[10] of set of 0..3
 worlds when forall p in 0..10, q in 0..10: p != q -> hand[p] * hand[q] == []\n}
use Queens\nprint positions(true)\nuse Pairs\nprint positions(true)\nuse Hands\nprint positions(true)\n";
    assert_eq!(run(script).succeeds(), "724\n1770\n1331\n");
}

#[test]
fn mistakes_are_named() {
    let model = |members: &str| format!("model M {{\n players i\n var x: 0..3\n view(i) = 0\n{members}\n}}\nuse M\n");
    let game =
        "game G {\n players A, E\n tree A { l -> (1, 0), r -> E { l -> (0, 2) is x, r -> (0, 1) is y } }\n}\nuse G
strategy s for A = r\nstrategy t for E = r\n";
    for (script, words) in [
        (model("actual x == 0") + "play !(x == 1)", "announcement is false"),
        (model("") + "play tell(x)", "3 different models"),
        (model("worlds when x > 5"), "has no worlds"),
        (model("actual x > 5"), "no world of `M` is actual"),
        (model("prior(i) = 1 - x"), "x == 2"),
        (model("random c = x") + "print prob(expect(i, c))", "between 0 and 1, but this is 2"),
        (model("random c = 1/2") + "assert c", "this is a coin"),
        (model("actual x == 0\nevent e when x == 1") + "play e", "precondition is false"),
        (model("") + "print solve().value", "a model is in use"),
        (format!("{game}play !(not x and not y)\nprint solve().value"), "no move at the position after `r`"),
        (format!("{game}play rationalise(E, s, t)"), "no best reply at the start"),
        (format!("{game}play r\nprint rationalising_belief(t)"), "justifies `r` at the position after `r`"),
    ] {
        run(&script).fails(2, &[words]);
    }
    run(&(model("random c = x / 3") + "play limit(observe(c))")).fails(3, &["still changing"]);
}

#[test]
fn a_tree_that_no_updates_make_says_why() {
    for (tree, condition) in [
        ("A { l -> A @x { l -> end }, r -> E { l -> A @x { l -> end } } }", "synchronous perfect recall"),
        ("A { l -> E @x { l -> end }, r -> E @x { l -> end } }", "uniform no miracles"),
        ("A { l -> E { l -> end }, r -> E { r -> end } }", "bisimulation invariance"),
    ] {
        run(&format!("game G {{\n players A, E\n tree {tree}\n}}\nuse G\nassert from_updates")).fails(1, &[condition]);
    }
}

#[test]
fn the_repl_shows_models_and_takes_updates_back() {
    let input = "play !someone_is_muddy\n:stages limit(!nobody_knows)\n:show\n:undo\npositions(true)\n";
    let shown = piped("repl std:muddy_children", input).succeeds();
    for words in ["stage 1: 4 worlds", "7 worlds, 1 current", "* muddy == [true, true, true]", "\n8\n"] {
        assert!(shown.contains(words), "{words} in {shown}");
    }
}
