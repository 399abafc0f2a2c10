//! Games that reach what generated ones seldom do: the caps, the large tables and the rare forms of values.

use std::fmt::Write;
use std::sync::Arc;

use ludex_diagnostic::Kind;
use ludex_game::formula::{Proposition, Verdict};
use ludex_game::{Game, Limits, Move, Random, Steps, Tally, Turn};
use ludex_ir::{Context, Interpreter};
use ludex_jit::masks::MaskedGame;
use ludex_jit::module::Capture;
use ludex_jit::{CompiledGame, CompiledProposition};
use pretty_assertions::assert_eq;

use crate::compare::{compare, compare_plays};
use crate::source::rules;

/// Compares the engines, and says how many faults they met and how often compiled code bailed out.
fn faults_and_bails(source: &str, positions: usize) -> (usize, u64) {
    let rules = rules(source);
    let random = &mut Random(1);
    let interpreter = Interpreter::new(Arc::clone(&rules), Limits::default());
    let game = CompiledGame::new(rules, Limits::default()).unwrap();
    let steps = compare(&game, &interpreter, random, positions);
    let plays = compare_plays(&game, &interpreter, random, 2);
    assert!(steps.states.len() > 1 || steps.faults > 0);
    (steps.faults + plays.faults, game.bails())
}

/// A game of one player and three plies, with these declarations.
fn short_game(declarations: &str) -> String {
    format!(
        "game G {{\n players one\n var ply: 0..=3 = 0\n resolve {{ ply += 1 }}\n end when ply == 3\n{declarations}\n}}"
    )
}

fn agrees_without_bailing(declarations: &str) {
    assert_eq!(faults_and_bails(&short_game(declarations), 12), (0, 0));
}

#[test]
fn containers_serve_as_arguments_indices_and_members() {
    agrees_without_bailing(
        "var seen: set of (set of 0..3) = []
         var tally: array[list[2] of bool] of 0..9 = 0
         var last: (array[3] of 1..=2)? = none
         move pick(s in [[x for x in 0..3 if x != y and x != ply] for y in 0..4]) { seen += s }
         move hide(s: set of 0..3) when s not in seen { seen += s }
         move spell(word: list[2] of bool) when tally[word] == 0 { tally[word] += len(word) + 1 }
         move guess(code: array[3] of 1..=2) when code != last { last = code }
         move forget(s in seen) { seen -= s }",
    );
}

#[test]
fn sets_of_unbounded_members_are_sorted_lists() {
    agrees_without_bailing(
        "var n: 1..1000000 = 27
         def orbit(start) = reach([start], x => if x == 1 then [] else [if x % 2 == 0 then x div 2 else 3 * x + 1])
         move jump(k in 1..4) when 4 in orbit(n) and orbit(n) != orbit(n + k) {
           let (a, b) = (orbit(n), orbit(n + k))
           n = 1 + (len(a + b) + sum(a - b) + max(a * b) + first(b)) % 999
         }
         move split(k in 1..3) when distinct([n / 2, k / 2, ply]) or n / 3 in [9, 1 / 2] { n = n div k + 1 }",
    );
}

#[test]
fn recursion_follows_the_state() {
    agrees_without_bailing(
        "var n: 0..900 = 800
         var trail: list[9] of 0..10 = []
         def triangle(k: int) = if k == 0 then 0 else k + triangle(k - 1)
         def digits(k: int) = if k == 0 then [] else digits(k div 10) + [k % 10]
         proc unwind(k: int) { if k > 0 { require n != 5; n = (n + k) % 900; unwind(k - 1) } }
         move add { n = triangle(n) % 900 }
         move spell { trail = digits(n) }
         move wind(k in 0..9) { unwind(k + ply) }",
    );
}

#[test]
fn the_arena_and_the_list_of_moves_grow() {
    agrees_without_bailing(
        "var n: 0..700 = 0
         move many(k in 0..700) when k != n and ply == 0 { n = k }
         move long when ply == 1 { let all = [k + n for k in 0..9000]; n = all[n] % 700 }
         move rest when ply == 2 {}",
    );
}

#[test]
fn constant_lists_are_indexed_by_dense_and_sparse_keys() {
    agrees_without_bailing(
        "var at: 0..1000000 = 0
         def arrows = [(k % 7 * 100000, k * k % 7 * 100000) for k in 0..40]
         def links = [(k % 5, k % 3) for k in 0..40]
         move go(to in [b for (a, b) in arrows if a == at]) when (to, to) in arrows or to > 0 { at = to }
         move hop(link in links) when (let (a, _) = link: a == ply) { at = 200000 }
         move leap when exists (a, b) in arrows: b == at and a != at { at = 300000 }",
    );
}

#[test]
fn partners_in_constant_pairs_come_in_order_and_once() {
    for arrows in [40, 400] {
        agrees_without_bailing(&format!(
            "var at: -1..30 = 3
             var seen: set of 0..30 = []
             var trail: list[30] of 0..30 = []
             def arrows = [(k * 7 % 23, k * k % 37 - 2) for k in 0..{arrows}]
             def jumps = [((k % 3, k % 4), if k % 5 == 0 then none else k % 7) for k in 0..{arrows}]
             move go(to in 0..30) when to not in seen and (at, to) in arrows {{ at = to; seen += to }}
             move back(to in -1..9) when (to, at) in arrows {{ at = to; trail = [t for t in 0..30 if (at, t) in arrows] }}
             move stay(to in 0..4) when (at, to) not in arrows or (to, to) in arrows
             move far(to in 50..60) when (at, to) in arrows
             move jump(x in 0..2, y in 2..9) when ((x, ply), y) in jumps {{ at = y }}
             move land((x, y) in (0..2, 1..9)) when ((x, y), at) in jumps {{ at = x + y }}"
        ));
    }
}

#[test]
fn rules_that_differ_in_constants_keep_their_order_and_their_meaning() {
    let mut declarations =
        "var at: 0..40 = 0\n var marks: set of 0..40 = []\n def far(k) = (at + k) % 40\n".to_string();
    for k in 0..120 {
        let rule = match k % 3 {
            0 => format!("when at == {} {{ at = far({k}); marks += [{}, 3] }}", k % 4, k % 40),
            1 => format!("(n in 0..2) when {} not in marks {{ at = ({k} + n) % 4 }}", k % 40),
            _ => format!("when at == {} and ply != 1 {{ marks -= {} }}", k % 5, k % 7),
        };
        writeln!(declarations, "move m{k} {rule}").unwrap();
    }
    agrees_without_bailing(&declarations);
}

#[test]
fn rules_that_differ_in_constants_are_compiled_once() {
    let moves: String = (0..100).map(|k| format!("move m{k} when at != {k} {{ at = {} }}\n", 7 * k % 100)).collect();
    let rules = rules(&short_game(&format!("var at: 0..100 = 0\n{moves}")));
    let listing = ludex_jit::listing(&rules, Capture { ir: true, assembly: false }).unwrap();
    let functions: Vec<&str> = listing.lines().filter(|line| line.starts_with("; legal moves")).collect();
    assert_eq!(functions, ["; legal moves of m0 and the moves like it"]);
}

#[test]
fn long_conditions_and_blocks_are_cut_into_pieces() {
    let terms = (0..100).map(|k| format!("(x[{}] == i and exists j in 0..i: x[j] == {})", k % 9, k % 7));
    let changes = (0..150).map(|k| format!("if x[{}] != old {{ x[{}] = (i + {k}) % 7 }}\n", k % 9, k * k % 9));
    let declarations = format!(
        "var x: array[9] of 0..7 = 2
         move m(i in 0..7) when i == 0 or {} {{\n let old = x[i]\n{} require x[0] != i or i == 0 }}",
        terms.collect::<Vec<_>>().join(" or "),
        changes.collect::<String>(),
    );
    agrees_without_bailing(&declarations);
    let listing =
        ludex_jit::listing(&rules(&short_game(&declarations)), Capture { ir: true, assembly: false }).unwrap();
    assert!(listing.matches("; a piece of a rule").count() >= 6);
}

#[test]
fn the_interpreter_takes_over_fractions_that_outgrow_a_word() {
    let source = short_game("move pass {}\n payoff(p) = sum(1 / (k + ply) for k in 1..60)");
    let (faults, bails) = faults_and_bails(&source, 5);
    assert!(faults == 0 && bails > 0);
}

#[test]
fn faults_are_found_even_where_their_values_are_not_needed() {
    for rule in [
        "move m { reveal 1 div (1 - ply) to one }",
        "move m(k in [4 div (2 - j - ply) for j in 0..2]) {}",
        "move m { for k in [4 div (2 - j - ply) for j in 0..2] { require k > 9 or ply == 0 } }\n move pass {}",
        "move m(j in 0..2, k in 0..(4 div (2 - j - ply))) when j == 0 {}",
        "move m when (-9223372036854775807 - ply) div -1 > 0 {}",
        "def down(k: int) = if k < 0 then 0 else 1 + down(k + ply)\n move m when ply == 0 or down(ply) > 0 {}",
    ] {
        assert!(faults_and_bails(&short_game(rule), 5).0 > 0, "{rule}");
    }
}

/// The winners on each engine after three moves of a game that `end when` ends just then.
fn winners_at_the_end(declarations: &str) -> [Result<u64, String>; 3] {
    let rules = rules(&format!(
        "game Clock {{\n players a, b\n var quiet: 0..=3 = 0\n var left: 0..=3 = 3\n{declarations}
         win(p) when stuck and mover != p\n}}"
    ));
    let masks = MaskedGame::new(rules.clone(), Limits::default()).unwrap();
    assert!(masks.plan().is_some(), "{declarations}");
    let loops = CompiledGame::new(rules.clone(), Limits::default()).unwrap();
    let games: [&dyn Game; 3] = [&Interpreter::new(rules, Limits::default()), &loops, &masks];
    games.map(|game| {
        let mut state = game.start().to_vec();
        (0..3).for_each(|_| game.apply(&state.clone(), &[Move(0)], &mut state).unwrap());
        let outcome = game.turn(&state).and_then(|turn| {
            let mut tally = Tally::new(2);
            game.play_out(game.start(), 1, &mut Random(0), &mut tally, &Limits::default())?;
            let winners = game.winners(&state)?;
            assert_eq!((turn, tally.steps, tally.payoffs[0]), (Turn::End, 3, winners.payoff(0).into()));
            Ok(winners.0)
        });
        outcome.map_err(|error| error.diagnostic().message.clone())
    })
}

#[test]
fn stuck_reports_no_fault_of_a_move_after_the_end() {
    const NOBODY: Result<u64, &str> = Ok(0);
    const FIRST: Result<u64, &str> = Ok(1);
    for (rule, end, expected) in [
        ("{ quiet += 1; require quiet > 0 }", "quiet == 3", NOBODY),
        ("{ quiet += 1; require quiet > 0 }", "stuck or quiet == 3", NOBODY),
        ("when [1, 1, 1][quiet] == 1 { quiet += 1 }", "quiet == 3", NOBODY),
        ("{ quiet += 1; require left < 9 }", "quiet == 3", NOBODY),
        // Like checkmate on the last move that a counter allows.
        ("{ quiet += 1; require left > 0; left -= 1 }", "quiet == 3", FIRST),
        ("{ require left > 0; quiet += 1; left -= 1 }", "quiet == 3", FIRST),
        ("when left > 0 { quiet += 1; left -= 1 }", "quiet == 3", FIRST),
        ("{ quiet += 1; require quiet > 0 }", "stuck or left == 0", Err("4 is outside 0..=3")),
    ] {
        let declarations = format!("move wait {rule}\n end when {end}");
        assert_eq!(
            winners_at_the_end(&declarations),
            [expected; 3].map(|it| it.map_err(String::from)),
            "{declarations}"
        );
    }
}

#[test]
fn compiled_loops_stop_when_the_work_must() {
    let source = short_game("move m when exists a in 0..1000000000, b in 0..1000000000: a * b < ply {}");
    let limits = Limits::default();
    let game = CompiledGame::new(rules(&source), limits.clone()).unwrap();
    limits.set_timeout(std::time::Duration::from_millis(100));
    let error = game.steps(game.start(), &mut Steps::default()).unwrap_err();
    assert_eq!(
        (error.diagnostic().kind, &*error.diagnostic().message),
        (Kind::Limit, "the time limit of 0.1 s was reached")
    );
}

#[test]
fn a_fault_in_a_playout_comes_with_its_play() {
    let source = short_game("var n: 0..=1 = 0\n move up { n += 1 }");
    let game = CompiledGame::new(rules(&source), Limits::default()).unwrap();
    let error = game.play_out(game.start(), 9, &mut Random(0), &mut Tally::new(1), &Limits::default()).unwrap_err();
    assert_eq!(error.play().unwrap().write(&game, game.start()), "up");
    assert_eq!(error.diagnostic().message, "2 is outside 0..=1");
}

#[test]
fn a_proposition_gives_the_same_verdicts_before_and_after_it_is_compiled() {
    let rules = rules(
        "game G {
           players one
           var n: 0..64 = 0
           move up when n % 5 != 0 { n += 1 }
           end when stuck or 12 div (n % 7) > 3
         }",
    );
    let limits = Limits::default();
    let states = (0..64).collect::<Vec<u64>>();
    let judge = |state| Context::at(&rules, &[state], &limits).call(&rules.over, &[]);
    let expected: Vec<Verdict> =
        (0..64).map(|state| judge(state).map_or(Verdict::Fault, |truth| truth.is_true().into())).collect();
    assert!([Verdict::True, Verdict::False, Verdict::Fault].iter().all(|verdict| expected.contains(verdict)));
    let proposition = CompiledProposition::new(Arc::clone(&rules), rules.over.clone(), limits.clone());
    for _ in 0..10 {
        let mut verdicts = [Verdict::False; 64];
        proposition.judge(&states, &mut verdicts).unwrap();
        assert_eq!(verdicts[..], expected);
    }
    assert_eq!(proposition.fault(&[7]).diagnostic().message, "division by zero in 12 div 0");
}
