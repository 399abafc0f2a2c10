//! Compares sweeps with the interpreter, and checks that moves drawn from them are uniform.

use std::collections::BTreeMap;
use std::sync::Arc;

use ludex_game::{Actor, Game, Limits, Move, Random, Tally, Turn, play_out_choosing};
use ludex_ir::{Interpreter, Rules};
use ludex_jit::CompiledGame;
use ludex_jit::module::Capture;
use pretty_assertions::assert_eq;

use crate::compare::compare;
use crate::generated::for_each_game;
use crate::masks::boards::{BOARDS, board_game, declare, local_game};
use crate::source::rules;

/// What every game here defines besides its board.
const HELPERS: &str = "
    var mark: Cell? = none
    var clock: 0..=CLOCK = 0
    def owns(c, p) = c in Cell and has(c, p)
    def empty(c) = c in Cell and free(c)
    def beside(c) = [c + d for d in OFFSETS if c + d in Cell]
    def pieces(p) = [c for c in Cell if has(c, p)]
    def open(c, d, n) = forall i in 1..n: empty(c + i * d)
    def sign(k) = if k > 0 then 1 else if k < 0 then -1 else 0
    def sees(from, to) = let (dx, dy) = to - from:
      from != to and (dx == 0 or dy == 0 or abs(dx) == abs(dy)) and open(from, (sign(dx), sign(dy)), max(abs(dx), abs(dy)))
    def run(c: Cell, d, p) = if owns(c + d, p) then 1 + run(c + d, d, p) else 0
    def ahead(p) = if p == a then 1 else -1
    def attacked(c, p) = exists d in OFFSETS, n in 1..=RANGE: owns(c + n * d, p) and open(c, d, n)
    def alive(p) = reach([c for c in Cell if free(c)], c => [n for n in beside(c) if has(n, p)])
    proc carry(from, to) { clear(from); put(to, mover); mark = to; clock += 1 }
    end when clock == 12";

/// Rules whose guards become sweeps.
const MOVES: &[&str] = &[
    "move slide(c: Cell, d in OFFSETS, n in 1..4) when has(c, mover) and open(c, d, n + 1) { carry(c, c + n * d); REQUIRE }",
    "move fly(c: Cell, to: Cell) when has(c, mover) and free(to) and sees(c, to) { carry(c, to); REQUIRE }",
    "move hop(c in pieces(mover), to in [c + d + e for d in orthogonal for e in OFFSETS if empty(c + d + e)]) { carry(c, to) }",
    "move advance(c: Cell, dx in [1, -1, 0]) when has(c, mover) and empty(c + (dx, ahead(mover))) {
       carry(c, c + (dx, ahead(mover))); REQUIRE
     }",
    "move turn(d in OFFSETS, c: Cell, is_kept: bool) when has(c, mover) and empty(c + d) and (is_kept or mark != c) {
       carry(c, c + d); if is_kept { put(c, mover) }
     }",
    "move set(x in 0..w, y in 0..h) when free((x, y)) and (x + y) % 2 == clock % 2 { carry((x, y), (x, y)); REQUIRE }",
    "move shoot(to: Cell) when mark != none and free(to) and sees(mark, to) { carry(to, to); again() }",
    "move aim(d in around, n in 1..5) when mark != none and forall i in 1..=n: empty(mark + i * d) { carry(mark + n * d, mark + n * d) }
     move begin(c: Cell) when clock % 4 == 0 and free(c) { carry(c, c) }",
    "move volley(c: Cell, d in orthogonal, n in 1..3, e in around, k in 1..7, side in 0..3)
       when has(c, mover) and open(c, d, n + 1) and open(c + n * d, e, k) and side + k != SMALL { carry(c, c + n * d) }",
    "move hide(c: Cell) when free(c) and (clock < 2 or not attacked(c, next(mover))) { carry(c, c) }",
    "move tally(c: Cell, d in orthogonal) when has(c, mover)
       and let n = len(i for i in -3..=3 if c + i * d in Cell and not free(c + i * d)): empty(c + n * d) and open(c, -d, n - 1) {
       carry(c, c)
     }",
    "move land(c: Cell, d in diagonal) when has(c, mover) and empty(c + d * first(n for n in 1..=w + h if not owns(c + n * d, mover))) {
       carry(c, c)
     }",
    "move weigh(c: Cell) when free(c) and sum(if has(n, mover) then 2 else -1 for n in beside(c)) + max(index(p) for p in player if p == a or owns(c + (0, 1), p)) >= -SMALL {
       carry(c, c)
     }",
    "move capture(c: Cell) when free(c) and mark != c {
       carry(c, c)
       let living = alive(next(mover))
       let dead = [n for n in Cell if has(n, next(mover)) and n not in living]
       for n in dead { clear(n) }
       require c in alive(mover)
       mark = if len(dead) == 1 then first(dead) else none
     }",
    "move quiet(c: Cell) when free(c) and not (exists s in Cell, d in orthogonal: has(s, mover) and owns(s + d, mover) and owns(s - d, next(mover)))
       and (mark == none or has(mark, mover) or len(pieces(a)) > len(pieces(b))) { carry(c, c) }",
    "def near = [beside(c) for c in Cell]
     move join(c in [c for c in Cell if let (x, y) = c: (x + y) % 2 == 0]) when free(c) and let (x, y) = c: exists n in near[x * h + y]: not free(n) { carry(c, c) }",
    "move least(c: Cell, d in around) when has(c, mover) and empty(min(c + d, c + (1, -1))) and max(c, c - d) >= (1, SMALL) { carry(c, c) }",
    "def targets(c) = let d = (0, if has(c, a) then 1 else -1): [c + e for e in [d, d + (1, 0)] if c + e in Cell] + beside(c)
     move aimed(c in pieces(mover), to in targets(c)) when free(to) { carry(c, to); REQUIRE }",
    "move halve(c: Cell, d in orthogonal) when has(c, mover) and empty(c + d) and 1/2 * len(beside(c + d)) > 1 { carry(c, c + d); REQUIRE }",
    "move later(c: Cell, d in [(1, 1), (0, -1), (0, 1)]) when free(c) and clock / 3 != 1 and len(reach([c], n => [m for m in beside(n) if free(m)])) > SMALL and empty(c + d) {
       carry(c, c + d); REQUIRE
     }",
    "var rover: array[player] of Cell = (0, 0)
     move rove(d in around, e in orthogonal) when clock != 3 and empty(rover[mover] + d) and rover[mover] + d + e in Cell {
       rover[mover] += d; carry(rover[mover] + e, rover[mover] + e); REQUIRE
     }",
];

/// Rules that may fail, or that leave a part to loops.
const AWKWARD_MOVES: &[&str] = &[
    "move edge(c: Cell, d in OFFSETS) when has(c, mover) and clock > SMALL and free(c + d) { carry(c, c + d) }",
    "move spill(c: Cell) when free(c) { carry(c, c); if clock > SMALL and owns(c - (1, 0), a) { clear(c + (1, 0)) }\n require clock != 7 or c != (1, 1) }",
    "move split(c: Cell) when has(c, mover) { clock += 1; require 6 div (len(pieces(mover)) - clock - SMALL) != 2 }",
    "move pick(c: Cell) when free(c) { carry(c, c); mark = first(n for n in Cell if has(n, a) and owns(n + (1, 1), b)); require mark != c }",
    "move sweep(c: Cell) when free(c) { carry(c, c); for n in Cell { if has(n, a) and owns(n - (0, 1), a) { clear(n) } } }",
    "var seen: set of Cell = []
     move wipe(c: Cell) when c not in seen { seen -= [c + (1, 0), c - (0, 1)]; seen += [c, (0, 0)]; clock += 1; for n in Cell { if n in seen and has(n, mover) { seen -= n } } }",
    "var heat: array[Cell] of 0..=3 = 0
     move warm(c: Cell) when heat[c] < 3 { heat[c] += 1; clock += 1; for n in Cell { if heat[n] == 2 and n != c { heat[n] = SMALL - 1 } } }",
    "move roll(c: Cell, d in orthogonal) when has(c, mover) and run(c, d, mover) < 2 {
       var n: 0..=w + h = 1
       while empty(c + n * d) { n += 1 }
       carry(c, c + (n - 1) * d); REQUIRE
     }",
    "move thrice(c: Cell, d in orthogonal, to: Cell) when has(c, mover) and empty(c + d) and (mark == none or sees(mark, to)) and sees(c + d, to) {
       carry(c, c + d)
     }",
    "move pass when clock % 3 == 0 { clock += 1; REQUIRE }",
    "chance move rain(c: Cell) when clock == 4 and free(c) { put(c, a); clock += 1 }",
];

const REQUIREMENTS: &[&str] = &[
    "",
    "require not exists s in Cell: has(s, mover) and s == mark and attacked(s, next(mover))",
    "require len(s for s in Cell if has(s, mover) and attacked(s, next(mover))) % 3 != 1",
    "require repetitions((mark, clock div 4)) == 0",
    "require forall x in 0..w, y in 0..h: (x, y) != mark or len(n for n in beside((x, y)) if free(n)) > 1",
];

const ENDS: &[&str] = &[
    "win(p) when stuck and mover != p",
    "win(p) when clock > 2 and mark != none and len(reach([mark], c => [n for n in beside(c) if has(n, p)])) > SMALL + 2",
    "win(p) when count(p) > 0 and clock > 5 and len(reach([first(pieces(p))], c => [c + d for d in around if owns(c + d, p)])) == count(p)",
    "payoff(p) = len(alive(p) - alive(next(p))) + len((c, d) for c in Cell for d in diagonal if has(c, p) and empty(c + d))",
    "win(p) when exists line in lines(w, h, 3): forall c in line: has(c, p)",
    "win(p) when clock > 4 and exists (c, n) in [(c, c + d) for d in diagonal for c in Cell]: has(c, p) and has(n, next(p))",
    "payoff(p) = sum(if has((x, y), p) then x - 1 else if free((x, y)) then 0 else -2 for (x, y) in Cell) + len(pieces(p))",
    "var height: array[Cell] of 0..3 = [(x + y) % 3 for (x, y) in Cell]
     payoff(p) = sum(2 * n for n in height) + len(n for n in height if n == clock % 3) + len(l for l in lines(w, h, 2) if has(l[0], p) and free(l[1]))",
    "win(p) when clock > 6 and exists c in Cell: has(c, p) and has(c + (0, 1), p)",
];

/// Sizes with padding and without, of one word a plane or two.
const SIZES: &[(usize, usize)] = &[(3, 3), (4, 4), (5, 4), (2, 6), (5, 7), (6, 5), (3, 4), (8, 8), (9, 8), (1, 9)];

fn source(random: &mut Random, size: (usize, usize), board: &str, moves: &[&str], end: &str) -> String {
    let parts = [board, HELPERS, &moves.join("\n"), end].join("\n");
    let parts = parts
        .replace("REQUIRE", random.pick::<&str>(REQUIREMENTS))
        .replace("RANGE", random.pick::<&str>(&["2", "4", "5", "9", "9"]))
        .replace("CLOCK", random.pick::<&str>(&["12", "40", "40", "9"]));
    let players = *random.pick(&["a, b", "a, b", "a, b, third"]);
    declare(random, size, players, parts)
}

fn swept_game(seed: u64) -> String {
    let random = &mut Random::stream(seed, 0);
    let mut moves = vec![MOVES[seed as usize % MOVES.len()]];
    moves.extend(AWKWARD_MOVES.get(seed as usize % (AWKWARD_MOVES.len() + 3)));
    let size = *random.pick(SIZES);
    let board = *random.pick(BOARDS);
    let end = ENDS[seed as usize % ENDS.len()];
    source(random, size, board, &moves, end)
}

/// Says whether the game's moves were drawn from sweeps.
fn check(rules: Arc<Rules>, seed: u64, positions: usize) -> bool {
    let random = &mut Random::stream(seed, 3);
    let interpreter = Interpreter::new(rules.clone(), Limits::default());
    let game = CompiledGame::new(rules, Limits::default()).unwrap();
    let coverage = compare(&game, &interpreter, random, positions);
    // After the end, `stuck` may meet a fault in a move that is never reported.
    let has_hidden_fault = |state: &Vec<u64>| {
        (0..game.info().players.len())
            .any(|player| interpreter.moves(state, Actor::Player(player), &mut Vec::new()).is_err())
    };
    assert!(
        coverage.faults > 0 || game.bails() == 0 || coverage.states.iter().any(has_hidden_fault),
        "it bailed out without a fault"
    );
    if game.can_draw() {
        coverage.states.iter().for_each(|state| check_draws(&game, &interpreter, state, random));
        check_play(&game, random);
    }
    game.can_draw()
}

/// Where no rule fails, drawing must give each legal move equally often.
fn check_draws(game: &CompiledGame, interpreter: &Interpreter, state: &[u64], random: &mut Random) {
    const DRAWS_PER_MOVE: usize = 24;
    let Ok(turn @ Turn::Player(player)) = interpreter.turn(state) else { return };
    let mut legal = Vec::new();
    let mut step = Vec::new();
    if interpreter.moves(state, Actor::Player(player), &mut legal).is_err() {
        return;
    }
    let mut counts = BTreeMap::<Move, usize>::new();
    for _ in 0..DRAWS_PER_MOVE * legal.len() {
        game.draw_step(state, turn, random, &mut step).unwrap();
        *counts.entry(step[0]).or_default() += 1;
    }
    legal.sort();
    assert_eq!(Vec::from_iter(counts.keys().copied()), legal);
    // Pearson's statistic has a mean of the number of moves less 1, and twice that variance.
    let pearson: f64 =
        counts.values().map(|count| count.abs_diff(DRAWS_PER_MOVE).pow(2) as f64 / DRAWS_PER_MOVE as f64).sum();
    let moves = legal.len() as f64;
    assert!(pearson < moves + 6.0 * (2.0 * moves).sqrt() + 12.0, "the draws are not uniform: {counts:?}");
}

/// The compiled loop must make the plays that single draws and steps do.
fn check_play(game: &CompiledGame, random: &Random) {
    let limits = Limits::default();
    // Some generated games never end.
    limits.set_timeout(std::time::Duration::from_millis(200));
    let [compiled, stepped] = [true, false].map(|is_compiled| {
        let random = &mut random.clone();
        let mut tally = Tally::new(game.info().players.len());
        let choose =
            |state: &[u64], turn, random: &mut Random, step: &mut Vec<Move>| game.draw_step(state, turn, random, step);
        limits.restart();
        let outcome = match is_compiled {
            true => game.play_out_drawing(game.start(), 2, random, &mut tally, &limits),
            false => play_out_choosing(game, game.start(), 2, random, &mut tally, &limits, &choose),
        };
        outcome.map(|()| tally)
    });
    if [&compiled, &stepped].iter().all(|outcome| outcome.as_ref().err().is_none_or(|error| error.is_fault())) {
        let comparable = |outcome: ludex_game::Result<Tally>| {
            outcome.map_err(|error| (error.diagnostic().clone(), error.play().cloned()))
        };
        assert_eq!(comparable(compiled), comparable(stepped));
    }
}

#[test]
fn generated_games_with_rays_floods_and_requirements_agree_with_the_interpreter() {
    let mut games = 0;
    let mut drawn = 0;
    for_each_game(0..28, swept_game, |seed, rules| {
        games += 1;
        let positions = if rules.layout.words() <= 2 { 14 } else { 4 };
        drawn += usize::from(check(rules, seed, positions));
    });
    assert!(games < 20 || 2 * drawn > games, "moves were drawn in only {drawn} games of {games}");
}

#[test]
fn the_games_made_for_masks_agree_with_the_interpreter_as_sweeps() {
    let generate = |seed: u64| if seed % 4 == 3 { local_game(seed) } else { board_game(seed) };
    for_each_game(0..24, generate, |seed, rules| _ = check(rules, seed, 6));
}

#[test]
fn each_kind_of_guard_becomes_a_sweep_that_can_be_drawn_from() {
    for (seed, rule) in (0..).zip(MOVES) {
        let rules = rules(&source(&mut Random(seed), (5, 4), BOARDS[seed as usize % 2], &[rule], ENDS[0]));
        assert!(CompiledGame::new(rules, Limits::default()).unwrap().can_draw(), "{rule}");
    }
}

#[test]
fn many_rules_that_differ_only_in_constants_are_each_swept() {
    let rule = |n: i32| {
        format!("move m{n}(c: Cell) when has(c, mover) and empty(c + ({}, {})) {{ carry(c, c) }}", n % 3 - 1, n / 3 - 1)
    };
    let moves = Vec::from_iter((0..9).map(rule)).join("\n");
    assert!(check(rules(&source(&mut Random(1), (5, 4), BOARDS[0], &[&moves], ENDS[0])), 0, 2));
}

#[test]
fn the_last_arguments_of_a_rule_with_very_many_moves_are_tried_at_random() {
    let volley = MOVES.iter().find(|rule| rule.contains("volley")).unwrap();
    let rules = rules(&source(&mut Random(2), (6, 6), BOARDS[0], &[volley], ENDS[0]));
    let report = ludex_jit::explain_loops(&rules, Capture::default(), &|_| None).unwrap().join("\n");
    assert!(report.contains("move volley: the rest of its guard is tested move by move"), "{report}");
    assert!(check(rules, 0, 3));
}

#[test]
fn a_fault_in_one_move_is_found_by_listing_by_counting_and_by_drawing_that_move() {
    for body in [
        "if c == (2, 2) { clock += 99 }",
        "put(c, a); require c != (3, 1) or 1 div (count(a) - 1) == 0",
        "put(c, a); if c == (3, 3) and has(c, a) { clear(c + (0, 1)) }",
        "mark = c; require c != (1, 2) or free(mark + (0, 3))",
        "put(c, a); for n in pieces(a) { if n == (4, 0) { clear(n + (1, 0)) } }",
        "clear(c); mark = first(n for n in Cell if has(n, b))",
        "require exists n in Cell: n == c and (n != (4, 3) or free(n + (1, 1)))",
        "require true in [true] + [free(c + (if c == (4, 1) then 1 else 0, 0))]",
    ] {
        let rule = format!("move m(c: Cell) {{ {body}\n require clock < 5 }}");
        let board = BOARDS[0].replace("START", "if c == (0, 0) then b else none");
        let rules = rules(&source(&mut Random(1), (5, 4), &board, &[&rule], ""));
        let interpreter = Interpreter::new(rules.clone(), Limits::default());
        let game = CompiledGame::new(rules, Limits::default()).unwrap();
        let expected = interpreter.moves(game.start(), Actor::Player(0), &mut Vec::new()).expect_err(body);
        assert!(game.can_draw(), "{body}");
        let draw = |seed| game.draw_step(game.start(), Turn::Player(0), &mut Random(seed), &mut Vec::new()).err();
        for found in [
            game.moves(game.start(), Actor::Player(0), &mut Vec::new()).err(),
            game.summaries(game.start(), &mut Vec::new()).err(),
            (0..400).find_map(draw),
        ] {
            assert_eq!(found.expect(body).diagnostic(), expected.diagnostic());
        }
    }
}

#[test]
fn lines_sums_and_computed_targets_become_sweeps() {
    let aimed = MOVES.iter().find(|rule| rule.contains("aimed")).unwrap();
    for (end, term) in [(ENDS[4], "lines(w, h, 3)"), (ENDS[6], "if has((x, y), p)"), (ENDS[7], "2 * n for")] {
        let text = source(&mut Random(1), (8, 8), BOARDS[0], &[aimed], end);
        let quote = |span: ludex_diagnostic::Span| text.get(span.bytes()).map(String::from);
        let report = ludex_jit::explain_loops(&rules(&text), Capture::default(), &quote).unwrap().join("\n");
        assert!(report.contains("move aimed: guards for all cells at once"), "{report}");
        assert!(report.lines().any(|line| line.contains(term) && line.contains("): all cells at once")), "{report}");
    }
}

#[test]
fn a_board_of_six_words_agrees_with_the_interpreter() {
    let capture = MOVES
        .iter()
        .find(|rule| rule.contains("capture"))
        .unwrap()
        .replace("when free(c)", "when free(c) and c in [(0, 1), (3, 7), (18, 18)]");
    assert!(check(rules(&source(&mut Random(1), (19, 19), BOARDS[0], &[&capture], ENDS[3])), 0, 3));
}

#[test]
fn the_report_names_the_term_that_keeps_a_rule_slow() {
    let rule = "move odd(c: Cell) when free(c) and 1/2 * len(n for n in beside(c) if free(n)) > 1 { carry(c, c) }";
    let text = source(&mut Random(1), (4, 4), BOARDS[0], &[MOVES[0], rule], ENDS[0]);
    let quote = |span: ludex_diagnostic::Span| text.get(span.bytes()).map(String::from);
    let report = ludex_jit::explain_loops(&rules(&text), Capture::default(), &quote).unwrap().join("\n");
    assert!(report.contains("move slide: guards for all cells at once"), "{report}");
    assert!(
        report.contains(
            "move odd: the rest of its guard is tested move by move, since it calculates with fractions (at 1/2 * len("
        ),
        "{report}"
    );
}
