//! Compares the engines on what they spell out in words: percepts, views and the keys of `repetitions`. Counts of
//! repetitions are also checked against a walk of all plays.

use std::collections::{BTreeMap, BTreeSet};

use ludex_game::{Game, Limits, Random, Steps, Tally};
use ludex_ir::{Interpreter, Value, VariableId};
use ludex_jit::CompiledGame;
use pretty_assertions::assert_eq;

use crate::compare::{compare, compare_plays};
use crate::generated::for_each_game;
use crate::source::rules;

const STATE: &str = "
    players a, b
    enum Suit { clubs, hearts }
    record Card(suit: Suit, rank: 0..3)
    var n: 0..3 = 0
    var flag: bool? = none
    var hand: list[2] of Card = []
    var seen: set of 0..70 = []
    var at: array[0..3, 0..3] of player? = none
    var ply: 0..=6 = 0
    def both = (n, flag)
    proc change(k) {
      n = (n + k) % 3
      flag = if k == 0 then none else n == 1
      hand = if k == 1 and len(hand) < 2 then hand + [Card(hearts, n)] else []
      if k == 2 { seen += 30 * n } else { seen -= 30 * n }
      at[n, 1] = if k == 1 then mover else none
    }";

/// Expressions with every form of value. None fails.
const VALUES: &[&str] = &[
    "n",
    "flag",
    "(at, seen)",
    "both",
    "hand",
    "(n % 2, hand, (flag, 7))",
    "(at[0, 1], at[1, 1] == a)",
    "n / 2",
    "[k for k in 0..n]",
    "reach([n], k => [j for j in k..3])",
    "if hand == [] then none else hand[0]",
    "[at[x, 1] for x in 0..3]",
    "(seen - [0], [clubs, hearts], 1/3)",
    "0..n",
];

fn perceived_game(seed: u64) -> String {
    let random = &mut Random::stream(seed, 0);
    let value = |offset: usize| VALUES[(seed as usize + offset) % VALUES.len()];
    let (first, second, third) = (value(0), value(5), value(9));
    let turns = random.pick(&["", "turns [a, b]"]);
    let audience = random.pick(&["", "to a", "to [p for p in player if index(p) != n]"]);
    let rules = match seed % 3 {
        0 => format!("move go(k in 0..3) {{ change(k) }}\n view(a) = {first}\n resolve {{ ply += 1 }}"),
        _ => format!(
            "secret move go(k in 0..3) {{ change(k); reveal {first} {audience}; if k == 1 {{ reveal {second} to mover }} }}
             silent chance move deal(k in 0..3) when ply == 2 {{ reveal {third} to b; n = k; ply += 1 }}
             resolve {{ ply += 1; reveal {third} {audience} }}"
        ),
    };
    format!("game G {{{STATE}\n {turns}\n {rules}\n end when ply == 6\n}}\n")
}

#[test]
fn percepts_and_views_are_compiled_and_agree_with_the_interpreter() {
    for_each_game(0..21, perceived_game, |seed, rules| {
        let interpreter = Interpreter::new(rules.clone(), Limits::default());
        let game = CompiledGame::new(rules, Limits::default()).unwrap();
        let coverage = compare(&game, &interpreter, &mut Random::stream(seed, 1), 20);
        assert_eq!((coverage.faults, game.bails()), (0, 0));
    });
}

/// A game that uses `repetitions` of two expressions, each in another kind of rule.
fn repeating_game(seed: u64) -> String {
    let random = &mut Random::stream(seed, 0);
    let first = format!("repetitions({})", VALUES[seed as usize % VALUES.len()]);
    let second = random.pick(&["repetitions((n, mover))", "repetitions(hand[0])", "repetitions(index(mover) + n)"]);
    let count = format!("(if hand == [] then 0 else {second})");
    let rules = match seed % 4 {
        0 => format!("move go(k in 0..3) {{ change(k); require {first} < 2 }}\n end when {count} == 1"),
        1 => format!("move go(k in 0..3) when {first} != k + 1 {{ change(k); n = ({count} + n) % 3 }}"),
        2 => format!("turns [a, b]\n move go(k in 0..2) {{ change(k); n = ({first} + n) % 3 }}\n view(p) = {first}"),
        _ => format!(
            "move go(c: (0..3, 0..3)) when at[c] == none {{
               change(if c in [(0, 0), (1, 2)] then 1 else 2)
               require {first} < 2
             }}
             chance move toss(k in 0..2) when ply == 2 weight 1 + {count} {{ n = k; ply += 1 }}"
        ),
    };
    format!("game G {{{STATE}\n {rules}\n resolve {{ ply += 1 }}\n end when ply == 6\n payoff(p) = {first}\n}}\n")
}

#[test]
fn repetitions_agree_with_the_interpreter() {
    for_each_game(0..20, repeating_game, |seed, rules| {
        let has_no_gaps = !repeating_game(seed).contains("repetitions(hand[0])");
        let interpreter = Interpreter::new(rules.clone(), Limits::default());
        let game = CompiledGame::new(rules, Limits::default()).unwrap();
        let random = &mut Random::stream(seed, 1);
        let (steps, plays) = (compare(&game, &interpreter, random, 20), compare_plays(&game, &interpreter, random, 4));
        assert_eq!(steps.faults + plays.faults, 0);
        assert!(game.bails() == 0 || !has_no_gaps, "it bailed out though every term has a value everywhere");
        // A play must go as it does by single steps, whose records are kept.
        for from in &steps.states {
            let [passing, kept] = [true, false].map(|is_passing| {
                let (random, mut tally, limits) = (&mut Random(seed), Tally::new(2), Limits::default());
                match is_passing {
                    true => game.play_out(from, 3, random, &mut tally, &limits).unwrap(),
                    false => ludex_game::play_out_by_steps(&game, from, 3, random, &mut tally, &limits).unwrap(),
                }
                tally
            });
            assert_eq!(passing, kept);
        }
    });
}

#[test]
fn positions_are_the_same_just_if_their_variables_and_their_counts_are() {
    let rules = rules(
        "game G {
           players one
           var n: 0..4 = 0
           var times: 0..9 = 0
           var ply: 0..=5 = 0
           move go(k in 0..4) { n = k; times = repetitions(n % 3); ply += 1 }
           end when ply == 5
         }",
    );
    let read = |state: &[u64]| [1, 2, 3].map(|variable| rules.read(VariableId(variable), state));
    let game = CompiledGame::new(rules.clone(), Limits::default()).unwrap();
    let mut pending = vec![(game.start().to_vec(), [0; 3])];
    let mut states = BTreeMap::new();
    let mut steps = Steps::default();
    while let Some((state, mut counts)) = pending.pop() {
        assert_eq!(*states.entry((read(&state), counts)).or_insert(state.clone()), state);
        counts[read(&state)[0].int() as usize % 3] += 1;
        game.steps(&state, &mut steps).unwrap();
        for (_, successor) in steps.iter() {
            let [n, times, _] = read(successor);
            assert_eq!(times, Value::Int(counts[n.int() as usize % 3]));
            pending.push((successor.to_vec(), counts));
        }
    }
    assert_eq!(BTreeSet::from_iter(states.values()).len(), states.len());
}
