//! Writes positional games in many ways, and compares their random plays with the interpreter's.

use std::sync::Arc;

use ludex_game::{Actor, Game, Limits, Move, Random, Rational, Tally, Turn, choose_step};
use ludex_ir::{Interpreter, Rules};
use ludex_jit::masks::MaskedGame;
use ludex_optimise::PositionalGame;
use pretty_assertions::assert_eq;

use super::boards::{BOARDS, LINES, declare};
use super::{Used, compare_shuffles};
use crate::generated::for_each_game;
use crate::source::rules;

/// Each takes a cell `c`, and then runs `AFTER`.
const PLACING: &[&str] = &[
    "move place(c: Cell) when GOING and free(c) { put(c, mover); AFTER }",
    "move place(x in 0..w, y in 0..h) when GOING { let c = (x, y); require free(c); put(c, mover); AFTER }",
    "var unused: set of Cell = [c for c in Cell if (START) == none]
     move place(c in unused) { unused -= c; put(c, mover); AFTER }",
];

const DROPPING: &[&str] = &[
    "move drop(x in 0..w) when GOING and free((x, h - 1)) {
       let c = (x, first(y for y in 0..h if free((x, y))))
       put(c, mover); AFTER
     }",
    "var filled: array[w] of 0..=h = [len(y for y in 0..h if (let c = (x, y): START) != none) for x in 0..w]
     move drop(x in 0..w) when filled[x] < h { let c = (x, filled[x]); put(c, mover); filled[x] += 1; AFTER }",
    "move drop(c: Cell) when free(c) and (c - (0, 1) not in Cell or not free(c - (0, 1))) { put(c, mover); AFTER }",
];

/// A board that only dropped pieces can fill.
const COLUMNS: &str = "
    var heap: array[w] of list[h] of player = [[q for y in 0..h for q in player if (let c = (x, y): START) == q] for x in 0..w]
    def has(c, p) = let (x, y) = c: y < len(heap[x]) and heap[x][y] == p
    def free(c) = let (x, y) = c: y >= len(heap[x])
    proc put(c, p) { let (x, _) = c; heap[x] += [p] }";

/// Ways to say that a piece is part of a group that joins some sides.
const GROUPS: &[&str] = &[
    "def group(c, p) = reach([c], e => [e + d for d in NEIGHBOURS if owns(e + d, p)])
     def is_in_line(c, p) = has(c, p) and let g = group(c, p): (exists (x, _) in g: x == 0) and exists (x, _) in g: x == w - 1",
    "def group(c, p) = reach([e for e in [c] if has(e, p)], e => [e + d for d in NEIGHBOURS if has(e, p) and owns(e + d, p)])
     def is_in_line(c, p) = let rows = [y for (_, y) in group(c, p)]: 0 in rows and h - 1 in rows",
    "def is_in_line(c, p) = has(c, p) and let g = reach([c], e => [e + d for d in NEIGHBOURS if owns(e + d, p)]):
       len(x for (x, _) in g if x == 0) > 0 and (exists (_, y) in g: y == 0) and exists (x, y) in g: x + y >= w",
];

/// Each is what follows a move, a test that play goes on, and a definition of `made_it(p)`.
const NOTES: &[[&str; 3]] = &[
    [
        "if is_in_line(c, mover) { winner = mover }",
        "winner == none",
        "var winner: player? = none\n def made_it(p) = winner == p",
    ],
    ["last = c", "true", "var last: Cell? = none\n def made_it(p) = last != none and is_in_line(last, p)"],
    ["done = is_in_line(c, mover)", "true", "var done: bool = false\n def made_it(p) = done and mover == next(p)"],
    [
        "last = c",
        "true",
        "var last: Cell = (0, 0)
         var winner: player? = none
         resolve { if is_in_line(last, mover) { winner = mover } }
         def made_it(p) = winner == p",
    ],
    ["", "true", "def made_it(p) = WHOLE"],
    [
        "let me = mover; let is_mine = has(c, me); if (let p = me: WHOLE) { winner = me }",
        "true",
        "var winner: player? = none\n def made_it(p) = winner == p",
    ],
];

const ANY_LINE: &str = "exists line in lines(w, h, RUN): forall e in line: has(e, p)";
const ANY_GROUP: &str = "exists (x, _) in reach([(0, y) for y in 0..h if has((0, y), p)],
    e => [e + d for d in NEIGHBOURS if owns(e + d, p)]): x == w - 1";

const SCORES: &[&str] = &[
    "win(p) when made_it(p)",
    "win(p) when made_it(p)",
    "win(p) when made_it(next(p))",
    "end when exists p in player: made_it(p)
     payoff(p) = if made_it(p) then 3 else if exists q in player: made_it(q) then -1/2 else 1/4",
];

/// Each is what follows a move, and some more rules. None of them changes the plays.
const IDLE: &[[&str; 2]] = &[
    ["", ""],
    ["", "end when forall e in Cell: not free(e)"],
    ["left -= 1", "var left: 0..=w * h = len(c for c in Cell if (START) == none)\n end when left == 0"],
    ["", "end when sum(count(p) for p in player) == w * h"],
    ["turn = next(turn)", "var turn: player = a\n turns turn"],
];

/// Changes after which a local test agrees with no goal, a play may end early, or a rule may fail.
const FLAWS: &[[&str; 2]] = &[
    ["NEIGHBOURS", "[(1, 0), (0, 1), (-1, 0), (1, 1)]"],
    ["s in 0..RUN", "s in 1..RUN"],
    ["run(c, -d, p) + 1 >= RUN", "run(c, -d, p) + 1 == RUN"],
    ["is_in_line(c, p) = ", "is_in_line(c, p) = c != (1, 1) and "],
    ["x == 0) and", "x == 0 and c != (2, 1)) and"],
    ["left == 0", "left == 2"],
    ["var left: 0..", "var left: 3.."],
    ["== w * h", "== w * h - 3"],
    ["e in Cell: not free(e)", "e in Cell: e == (1, h - 1) or not free(e)"],
    ["then 3 else", "then count(p) else"],
    ["turn = next(turn)", "if c != (1, 0) { turn = next(turn) }"],
    ["GOING and", "(mover == a or free((1, 0))) and"],
    ["def made_it(p) = ", "def made_it(p) = free((2, 0)) and "],
];

fn positional_game(seed: u64, flaw: Option<[&str; 2]>) -> String {
    let random = &mut Random::stream(seed, 0);
    let (boards, moves, tests, whole) = match seed % 3 {
        0 => (BOARDS.to_vec(), PLACING, LINES, ANY_LINE),
        1 => ([BOARDS, &[COLUMNS; 2]].concat(), DROPPING, LINES, ANY_LINE),
        _ => (BOARDS.to_vec(), PLACING, GROUPS, ANY_GROUP),
    };
    let [after, going, note] = *random.pick(NOTES);
    let [tick, idle] = *random.pick(IDLE);
    let owns = "def owns(c, p) = c in Cell and has(c, p)";
    let (board, test, taking) = (*random.pick(&boards), *random.pick(tests), *random.pick(moves));
    // Nobody keeps a list and also its height.
    let taking = if board == COLUMNS { DROPPING[0] } else { taking };
    let parts = [board, owns, test, taking, note, idle, *random.pick(SCORES)];
    let text = parts.join("\n").replace("AFTER", &format!("\n{tick}\n{after}\n"));
    let blanks = [
        ["GOING", going],
        ["WHOLE", whole],
        ["NEIGHBOURS", *random.pick(&["hexagonal", "orthogonal"])],
        ["DIRECTIONS", "[(1, 0), (0, 1), (1, 1), (1, -1)]"],
        ["RUN", *random.pick(&["3", "4"])],
        ["START", *random.pick(&["if c == (9, 9) then a else none", "if c == (0, 0) then b else none"])],
    ];
    let text = flaw.into_iter().chain(blanks).fold(text, |text, [blank, filling]| text.replace(blank, filling));
    let size = *random.pick(&[(4, 4), (4, 4), (5, 4), (4, 5), (4, 3)]);
    let players = *random.pick(&["a, b", "a, b", "a, b, third"]);
    declare(random, size, players, text)
}

/// Compares the plays from the start and from later positions, if the game is proved to be positional.
pub fn check(game: &MaskedGame, interpreter: &Interpreter, random: &mut Random, used: &mut Used) -> bool {
    let Some(positional) = game.positional() else { return false };
    let mut state = game.start().to_vec();
    let mut step = Vec::new();
    for ply in 0.. {
        let turn = interpreter.turn(&state).unwrap();
        if ply % 7 == 0 || turn == Turn::End {
            match positional.plan.is_placement {
                true => compare_shuffles(game, interpreter, &state, random),
                false => compare_steps(game, positional, interpreter, &state, random),
            }
        }
        // Interpreting the plays of a large board is slow, so there only the start is tried.
        if turn == Turn::End || positional.plan.most_steps() > 20 {
            break;
        }
        choose_step(interpreter, &state, turn, random, &mut step).unwrap();
        interpreter.apply(&state.clone(), &step, &mut state).unwrap();
    }
    let has_choices = positional.plan.groups().any(|group| !group.choices.is_empty());
    used.insert(match (positional.plan.is_placement, has_choices, positional.plan.words.floods.len()) {
        (true, _, 0) => "positional lines",
        (true, _, floods) if floods > game.info().players.len() => "positional with three sides",
        (true, ..) => "positional with two sides",
        (false, true, _) => "blind draw",
        (false, false, _) => "positional by steps",
    });
    true
}

/// Draws moves as compiled code does, and lets the interpreter say what is legal and when each play ends.
fn compare_steps(game: &MaskedGame, form: &PositionalGame, interpreter: &Interpreter, from: &[u64], random: &Random) {
    let mut expected = Tally::new(game.info().players.len());
    let mut draws = random.clone();
    for _ in 0..super::PLAYS {
        let mut state = from.to_vec();
        while let Turn::Player(player) = interpreter.turn(&state).unwrap() {
            let mut legal = Vec::new();
            interpreter.moves(&state, Actor::Player(player), &mut legal).unwrap();
            let group = &form.plan.variants[player].groups[0];
            let made = |row: &u64| form.plan.rows[group.first_row + *row as usize].unwrap().1;
            let open = form.planes.encode(&state).unwrap().1;
            let mut rows: Vec<u64> = open.into_iter().map(|cell| group.row_of[cell as usize]).collect();
            rows.sort_unstable();
            assert_eq!(sorted(rows.iter().map(made).collect()), sorted(legal));
            let part = if group.choices.is_empty() { 0 } else { *draws.pick(&group.choices) };
            let row = rows.iter().find(|row| part >> (**row % 64) & 1 == 1).unwrap_or_else(|| draws.pick(&rows));
            interpreter.apply(&state.clone(), &[made(row)], &mut state).unwrap();
            expected.steps += 1;
        }
        let mut payoffs = vec![Rational::ZERO; expected.payoffs.len()];
        interpreter.payoffs(&state, &mut payoffs).unwrap();
        expected.add(&payoffs);
    }
    let mut tally = Tally::new(expected.payoffs.len());
    game.play_out(from, super::PLAYS, &mut random.clone(), &mut tally, &Limits::default()).unwrap();
    assert_eq!(tally, expected);
}

fn sorted(mut moves: Vec<Move>) -> Vec<Move> {
    moves.sort_unstable();
    moves
}

fn check_rules(rules: Arc<Rules>, seed: u64, used: &mut Used) -> bool {
    let game = MaskedGame::new(rules.clone(), Limits::default()).unwrap();
    check(&game, &Interpreter::new(rules, Limits::default()), &mut Random::stream(seed, 1), used)
}

#[test]
fn spellings_of_positional_games_are_recognised_and_agree_with_the_interpreter() {
    let mut used = Used::new();
    let (mut games, mut missed) = (0, Vec::new());
    let game = |seed| positional_game(seed, None);
    for_each_game(0..48, game, |seed, rules| {
        games += 1;
        missed.extend((!check_rules(rules, seed, &mut used)).then_some(seed));
    });
    assert!(missed.len() <= games / 24, "not recognised: {missed:?}");
    assert_eq!(used.len(), 5, "{used:?}");
}

#[test]
fn a_game_that_is_nearly_positional_is_refused_or_agrees_with_the_interpreter() {
    let flawed = |seed: u64| {
        let flaw = FLAWS[seed as usize % FLAWS.len()];
        let changed =
            |seed| Some(positional_game(seed, Some(flaw))).filter(|text| *text != positional_game(seed, None));
        (100 * seed..).find_map(changed).unwrap()
    };
    let mut refused = 0;
    for_each_game(0..39, flawed, |seed, rules| refused += usize::from(!check_rules(rules, seed, &mut Used::new())));
    assert!(refused > 20, "only {refused} games were refused");
}

#[test]
fn the_forms_of_the_benchmarks_get_the_plans_of_the_librarys_games() {
    let costs = |text: &str| {
        let plan = PositionalGame::new(&rules(text), &Limits::default()).expect(text).plan;
        let tests = plan.variants.iter().map(|variant| variant.next.unwrap().1);
        (plan.is_placement, plan.words.cost(plan.groups().flat_map(|group| group.masks.clone()).chain(tests)))
    };
    let forms = [
        ("connect_four", include_str!("../../../../../benches/forms/connect_four_counting.game")),
        ("connect_four", include_str!("../../../../../benches/forms/connect_four_last.game")),
        ("connect_four", include_str!("../../../../../benches/forms/connect_four_lists.game")),
        ("gomoku", include_str!("../../../../../benches/forms/gomoku_last.game")),
        ("hex", include_str!("../../../../../benches/forms/hex_local.game")),
    ];
    for (module, form) in forms {
        assert_eq!(costs(form), costs(ludex_stdlib::source(module).unwrap()), "{form}");
    }
}
