//! Compares the engines on games whose `require` is skipped for the moves that cannot affect it.

use ludex_game::{Game, Limits, Random, Steps};
use ludex_ir::Interpreter;
use ludex_jit::CompiledGame;
use ludex_jit::module::Capture;
use pretty_assertions::assert_eq;

use crate::generated::for_each_game;
use crate::source::rules;

/// Each way to keep the men defines `has(c, p, k)`, `free(c)`, `put(c, p, k)`, `clear(c)` and `shift(from, to)`.
const BOARDS: &[&str] = &[
    "record Piece(owner: player, kind: Kind)
     var at: array[Cell] of Piece? = [if start(c) == none then none else Piece(side(c), start(c)) for c in Cell]
     def has(c, p, k) = c in Cell and at[c] == Piece(p, k)
     def free(c) = c in Cell and at[c] == none
     proc put(c, p, k) { at[c] = Piece(p, k) }
     proc clear(c) { at[c] = none }
     proc shift(from, to) { at[to] = at[from]; at[from] = none }",
    "var kind: array[Cell] of Kind? = [start(c) for c in Cell]
     var owner: array[Cell] of player = [side(c) for c in Cell]
     def has(c, p, k) = c in Cell and kind[c] == k and owner[c] == p
     def free(c) = c in Cell and kind[c] == none
     proc put(c, p, k) { kind[c] = k; owner[c] = p }
     proc clear(c) { kind[c] = none }
     proc shift(from, to) { let k = kind[from]; clear(from); owner[to] = owner[from]; kind[to] = k }",
    "var men: array[player] of array[Kind] of set of Cell = [[[c for c in Cell if start(c) == k and side(c) == p] for k in Kind] for p in player]
     def has(c, p, k) = c in men[p][k]
     def free(c) = c in Cell and forall p in player, k in Kind: c not in men[p][k]
     proc put(c, p, k) { clear(c); men[p][k] += c }
     proc clear(c) { for p in player { for k in Kind { men[p][k] -= c } } }
     proc shift(from, to) { for k in Kind { if has(from, mover, k) { put(to, mover, k) } }\n clear(from) }",
];

const HELPERS: &str = "
    players a, b
    type Cell = (0..w, 0..h)
    enum Kind { pawn, rook, king }
    var clock: 0..=30 = 0
    var flag: bool = false
    def side(c) = let (x, y) = c: if (x + y * SALT) % 2 == 0 then a else b
    def start(c) = let (x, y) = c:
      if c in [(0, 0), (w - 2, h - 1)] then king else [pawn, none, rook, none, none, pawn, none][(x * x + SALT * y + x * y) % 7]
    def holds(c, p) = exists k in Kind: has(c, p, k)
    def open(c, d, n) = forall i in 1..n: free(c + i * d)
    def ahead(p) = (0, if p == a then 1 else -1)
    def attacked(c, p) = has(c - ahead(p), p, pawn) or exists d in orthogonal, n in 1..8: has(c + n * d, p, rook) and open(c, d, n)
    def screened(c, p) = exists d in orthogonal, n in 2..5: has(c + n * d, p, rook) and len(i for i in 1..n if not free(c + i * d)) == 1
    end when clock == 30
    win(p) when stuck and mover != p";

const CONDITIONS: &[&str] = &[
    "not exists c in Cell: has(c, mover, king) and attacked(c, other(mover))",
    "forall c in Cell: screened(c, other(mover)) -> not has(c, mover, king)",
    "exists c in Cell: has(c, mover, pawn) and not attacked(c, other(mover)) and free(c + (1, 0))",
    "flag or not exists c in Cell, d in diagonal: has(c, mover, king) and holds(c + d, other(mover))",
    "len(c for c in Cell if has(c, mover, rook) and attacked(c, other(mover))) < 2",
    "(w - 1, 0) not in reach([c for c in Cell if has(c, mover, king)], c => [c + d for d in orthogonal if free(c + d)])",
    "not attacked(first(c for c in Cell if has(c, mover, king)), other(mover))",
];

const MOVES: &[&str] = &[
    "move slide(c: Cell, d in orthogonal, n in 1..4) when has(c, mover, rook) and open(c, d, n) and c + n * d in Cell {
       shift(c, c + n * d); CHECK
     }",
    "move push(c: Cell) when has(c, mover, pawn) and free(c + ahead(mover)) {
       if has(c + (1, 0), other(mover), pawn) { clear(c + (1, 0)) }
       shift(c, c + ahead(mover)); CHECK
       if not free(c - (1, 0)) { put(c, mover, rook) }
     }",
    "move drop(k in [pawn, king], c: Cell) when free(c) and clock % 3 == 0 { put(c, if flag then other(mover) else mover, k); CHECK }",
    "move turn(c: Cell) when has(c, other(mover), pawn) { flag = not flag; put(c, other(mover), rook); CHECK }",
    "move blast(c: Cell) when has(c, mover, pawn) { for n in Cell { if has(n, mover, pawn) and n != c { clear(c) } }\n CHECK; clear((1, 1)); CHECK }",
];

fn supported_game(seed: u64) -> String {
    let random = &mut Random::stream(seed, 0);
    let nth = |all: &[&'static str]| all[seed as usize % all.len()];
    let step = "move step(c: Cell, d in around) when holds(c, mover) and free(c + d) { shift(c, c + d); CHECK }";
    let (width, height) = *random.pick(&[(4, 4), (5, 4), (4, 5), (3, 6), (9, 8)]);
    let text = [HELPERS, nth(BOARDS), step, nth(MOVES)].join("\n");
    let text = text
        .replace("CHECK", &format!("clock += 1; require {}", nth(CONDITIONS)))
        .replace("SALT", random.pick::<&str>(&["1", "2", "3"]));
    format!("import board\ngame G(w = {width}, h = {height}) {{{text}\n}}\n")
}

#[test]
fn moves_and_their_numbers_agree_with_the_interpreter_along_random_plays() {
    let (mut games, mut skipping) = (0, 0);
    for_each_game(0..10, supported_game, |seed, rules| {
        let report = ludex_jit::explain_loops(&rules, Capture::default(), &|_| None).unwrap().join("\n");
        games += 1;
        skipping += usize::from(report.contains("searches skip `require`"));
        let interpreter = Interpreter::new(rules.clone(), Limits::default());
        let game = CompiledGame::new(rules.clone(), Limits::default()).unwrap();
        let random = &mut Random::stream(seed, 1);
        let mut state = rules.start.clone();
        for _ in 0..if rules.layout.words() <= 3 { 12 } else { 3 } {
            let [expected, found] = [&interpreter as &dyn Game, &game].map(|game| {
                let mut steps = Steps::default();
                game.steps(&state, &mut steps).map(|()| steps).map_err(|error| error.diagnostic().clone())
            });
            assert_eq!(found, expected);
            let mut summaries = Vec::new();
            let counted = game.summaries(&state, &mut summaries).map(|()| summaries[0].steps as usize);
            assert_eq!(counted.ok(), expected.as_ref().ok().map(|steps| steps.moves.len()));
            let successors = expected.map(|steps| steps.successors).unwrap_or_default();
            let successors: Vec<_> =
                successors.chunks(state.len()).chain(successors.is_empty().then_some(game.start())).collect();
            state = random.pick(&successors).to_vec();
        }
    });
    assert!(games < 10 || 2 * skipping > games, "only {skipping} games of {games} skip a `require`");
}

#[test]
fn a_counter_that_overflows_after_the_end_stays_in_compiled_code() {
    for (last, is_stuck) in [(3, true), (4, false)] {
        let rules = rules(&format!(
            "game G {{
               players a, b
               var n: 0..9 = 0
               var plies: 0..=3 = 0
               move up {{ plies += 1; n += 1; require n <= {last} }}
               end when plies == 3
               win(p) when stuck and mover != p
             }}"
        ));
        let game = CompiledGame::new(rules, Limits::default()).unwrap();
        let mut tally = ludex_game::Tally::new(2);
        game.play_out_drawing(game.start(), 1, &mut Random(1), &mut tally, &Limits::default()).unwrap();
        assert_eq!((tally.steps, tally.payoffs[0], game.bails()), (3, f64::from(u8::from(is_stuck)), 0));
    }
}
