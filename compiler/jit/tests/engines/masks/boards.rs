//! Writes random board games, mixing the ways in which people write boards, moves and wins.

use ludex_game::Random;

/// Each way to keep a board defines `has(c, p)`, `free(c)`, `put(c, p)` and `clear(c)`.
pub const BOARDS: &[&str] = &[
    "var at: array[Cell] of player? = [START for c in Cell]
     def has(c, p) = at[c] == p
     def free(c) = at[c] == none
     proc put(c, p) { at[c] = p }
     proc clear(c) { at[c] = none }",
    "var own: array[player] of set of Cell = [[c for c in Cell if (START) == p] for p in player]
     def has(c, p) = c in own[p]
     def free(c) = forall p in player: c not in own[p]
     proc put(c, p) { clear(c); own[p] += c }
     proc clear(c) { for p in player { own[p] -= c } }",
    "var rows: array[h] of array[w] of player? = [[let c = (x, y): START for x in 0..w] for y in 0..h]
     def cell(c) = let (x, y) = c: rows[y][x]
     def has(c, p) = cell(c) == p
     def free(c) = cell(c) == none
     proc put(c, p) { let (x, y) = c; rows[y][x] = p }
     proc clear(c) { let (x, y) = c; rows[y][x] = none }",
    "record Piece(owner: player, crowned: bool)
     var at: array[Cell] of Piece? = [let p = START: if p == none then none else Piece(p, false) for c in Cell]
     def has(c, p) = at[c] != none and at[c].owner == p
     def free(c) = at[c] == none
     proc put(c, p) { at[c] = Piece(p, not free(c)) }
     proc clear(c) { at[c] = none }",
    "var at: array[Cell] of 0..=len(player) = [let p = START: if p == none then 0 else index(p) + 1 for c in Cell]
     def has(c, p) = at[c] == index(p) + 1
     def free(c) = at[c] == 0
     proc put(c, p) { at[c] = index(p) + 1 }
     proc clear(c) { at[c] = 0 }",
];

const STARTS: &[&str] = &[
    "if c == (0, 0) then b else none",
    "let (_, y) = c: if y == 0 then a else if y == h - 1 then b else none",
    "let (x, y) = c: if (x + 2 * y) % 5 == 1 then a else if (2 * x + y) % 5 == 2 then b else none",
];

const MOVES: &[&str] = &[
    "move place(c: Cell) when free(c) { put(c, mover) }",
    "move drop(x in 0..w) when free((x, h - 1)) { put((x, first(y for y in 0..h if free((x, y)))), mover) }",
    "move land(x in 0..w) when len(y for y in 0..h if not free((x, y))) < h {
       let y = len(y for y in 0..h if not free((x, y)))
       put((x, y), mover)
       if y > SMALL { put((x, y - 1), mover) }
     }",
    "move sink(x in 0..w) when free((x, 0)) {
       var y: 0..h = 0
       while y + 1 < h and free((x, y + 1)) { y += 1 }
       put((x, y), mover)
     }",
    "var filled: array[w] of 0..=h = 0
     move stack(x in 0..w) when filled[x] < h { put((x, filled[x]), mover); filled[x] += 1 }",
    "move step(c: Cell, d in OFFSETS) when has(c, mover) and c + d in Cell and not has(c + d, mover) {
       clear(c); put(c + d, mover)
     }",
    "move leap(c in [c for c in Cell if has(c, mover)], d in orthogonal)
       when c + 2 * d in Cell and has(c + d, next(mover)) and free(c + 2 * d) {
       clear(c); clear(c + d); put(c + 2 * d, mover); AGAIN
     }",
    "move flank(c: Cell) when free(c) and exists d in OFFSETS: c + d in Cell and has(c + d, next(mover)) {
       for d in orthogonal {
         var n: 0..=w + h = 1
         while c + n * d in Cell and has(c + n * d, next(mover)) { n += 1 }
         if c + n * d in Cell and has(c + n * d, mover) { for i in 1..n { put(c + i * d, mover) } }
       }
       put(c, mover)
     }",
    "def is_next_to(c, p) = free(c) and exists d in OFFSETS: c + d in Cell and has(c + d, p)
     move grow(c: Cell) when is_next_to(c, mover) { put(c, mover) }
     move pass when not (exists c in Cell: is_next_to(c, mover)) and exists c in Cell: is_next_to(c, next(mover))",
    "move lay(c: Cell, d in [(0, 1), (1, 0)]) when c + d in Cell and free(c) and free(c + d) {
       put(c, mover); put(c + d, mover)
     }",
    "move crowd(c: Cell) when free(c) {
       put(c, mover)
       require len(d for d in around if c + d in Cell and has(c + d, mover)) < SMALL
     }",
    "var heap: array[w] of list[h] of player = [[] for x in 0..w]
     move pile(x in 0..w) when len(heap[x]) < h and (len(heap[x]) < 2 or heap[x][1] == mover or SMALL < 3) {
       put((x, len(heap[x])), mover); heap[x] += [mover]
     }",
    "move jump(c: Cell, d in diagonal) when has(c, mover)
       and let n = first(n for n in 1..=w if c + n * d not in Cell or free(c + n * d)): n > 1 and c + n * d in Cell {
       clear(c)
     }",
    "var token: Cell = (0, 0)
     move walk(to in [token + d for d in OFFSETS if token + d in Cell]) when free(to) { token = to; put(to, mover) }",
    "var spent: array[player] of 0..=BUDGET = 0
     move buy(c: Cell, price in 1..=2) when free(c) and spent[mover] + price <= 9 {
       spent[mover] += price; put(c, mover)
     }",
    "move slip(c: Cell) when has(c, mover) and free(c + (1, 0)) { clear(c) }",
];

const EXTRAS: &[&str] = &[
    "",
    "",
    "",
    "var due: bool = false
     resolve { due = true }
     chance move rain(c: Cell) when due and free(c) weight WEIGHT { put(c, mover); due = false }",
    "var leader: player? = none
     resolve { if exists line in lines(w, h, 3): forall c in line: has(c, mover) { leader = mover; AGAIN } }
     end when leader == b",
    "var clock: 0..=40 = 0
     resolve { clock += 1 }
     end when clock == 39 or clock div 3 * 7 % 11 == SMALL + 7",
];

const ENDS: &[&str] = &[
    "win(p) when exists line in lines(w, h, RUN): forall c in line: has(c, p)",
    "win(p) when exists c in Cell, d in [(1, 0), (0, 1), (1, 1), (1, -1)]: forall i in 0..RUN: c + i * d in Cell and has(c + i * d, p)",
    "win(p) when exists line in lines(w, h, RUN): len(c for c in line if has(c, p)) >= RUN - SMALL % 2",
    "win(p) when exists (x, _) in reach([(0, y) for y in 0..h if has((0, y), p)],
       c => [c + d for d in OFFSETS if c + d in Cell and has(c + d, p)]): x == w - 1",
    "win(p) when len(reach([(w div 2, h div 2)], c => [c + d for d in OFFSETS if has(c, p) and c + d in Cell])) > w + 2",
    "def worth(c) = if has(c, a) then 2 else if free(c) then 0 else 1
     var tally: array[Cell] of 0..=2 = 0
     resolve { tally = [worth(c) for c in Cell] }
     win(p) when exists line in lines(w, h, RUN): sum(tally[c] for c in line) >= 2 * RUN - index(p) and has(line[0], p)",
    "win(p) when stuck and mover != p",
    "win(p) when end and count(p) > count(next(p))",
    "win(p) when (exists x in 0..w: has((x, if p == a then h - 1 else 0), p)) or count(next(p)) == 0",
    "end when count(a) > w + SMALL
     payoff(p) = count(p) - count(next(p))",
    "payoff(p) = if count(p) > count(next(p)) then 1 else if count(p) == count(next(p)) then 1/2 else 0",
];

/// The words in capitals above, and what may stand for them.
const BLANKS: &[(&str, &[&str])] = &[
    ("START", STARTS),
    ("OFFSETS", &["orthogonal", "diagonal", "around", "hexagonal", "[(0, 1), (1, 1)]"]),
    ("SMALL", &["1", "2", "3"]),
    ("RUN", &["2", "3", "3", "4", "5"]),
    ("BUDGET", &["9", "9", "6", "70"]),
    ("WEIGHT", &["1", "1", "(let (x, _) = c: x)", "count(a)"]),
];

/// Sizes that leave room for padding or not, and that take one, two and three words a plane.
const SIZES: &[(usize, usize)] =
    &[(3, 3), (3, 4), (4, 4), (4, 3), (5, 4), (2, 6), (5, 5), (3, 3), (4, 3), (7, 6), (8, 8), (9, 8), (12, 11)];

/// Ways to say that the mover's piece at `c` is part of a line.
pub const LINES: &[&str] = &[
    "def is_in_line(c, p) = exists d in DIRECTIONS, s in 0..RUN: forall i in 0..RUN: owns(c + (i - s) * d, p)",
    "def run(c, d, p) = len(n for n in 1..RUN if forall i in 1..=n: owns(c + i * d, p))
     def is_in_line(c, p) = owns(c, p) and exists d in DIRECTIONS: run(c, d, p) + run(c, -d, p) + 1 >= RUN",
    "def run(c, d, p) = first(n for n in 0..=w + h if not owns(c + (n + 1) * d, p))
     def is_in_line(c, p) = owns(c, p) and exists d in DIRECTIONS: run(c, d, p) + run(c, -d, p) + 1 >= RUN",
];

/// Rules that look only around the cell that is played.
const LOCAL_RULES: &[&str] = &[
    "var winner: player? = none
     move place(c: Cell) when free(c) { put(c, mover); if is_in_line(c, mover) { winner = mover } }
     win(p) when winner == p",
    "var last: Cell? = none
     move place(c: Cell) when free(c) { put(c, mover); last = c }
     win(p) when last != none and is_in_line(last, p)",
    "var winner: player? = none
     move place(c: Cell) when free(c) { put(c, mover); if is_in_line(c, mover) and c != (1, 1) { winner = mover } }
     win(p) when winner == p",
    "var last: Cell? = none
     move drop(x in 0..w) when free((x, h - 1)) { last = (x, first(y for y in 0..h if free((x, y)))); put(last, mover) }
     win(p) when last != none and is_in_line(last, p)",
    "var winner: player? = none
     var filled: array[w] of 0..=h = 0
     move stack(x in 0..w) when filled[x] < h {
       let c = (x, filled[x])
       put(c, mover); filled[x] += 1
       if is_in_line(c, mover) { winner = mover }
     }
     win(p) when winner == p",
    "var taken: array[player] of 0..=BUDGET = 0
     var marked: bool = false
     move step(c: Cell, d in OFFSETS) when has(c, mover) and c + d in Cell and not has(c + d, mover) {
       if not free(c + d) { taken[mover] += 1 }
       if owns(c - d, mover) { marked = not marked }
       clear(c); put(c + d, mover)
     }
     win(p) when taken[p] == SMALL and marked",
];

pub fn local_game(seed: u64) -> String {
    let random = &mut Random::stream(seed, 0);
    let size = *random.pick(&[(4, 4), (5, 4), (7, 6), (9, 8)]);
    let owns = "def owns(c, p) = c in Cell and has(c, p)";
    let rules =
        [*random.pick(BOARDS), owns, *random.pick(LINES), LOCAL_RULES[seed as usize % LOCAL_RULES.len()]].join("\n");
    let start = if seed % 5 == 4 || rules.contains("step") { "START" } else { STARTS[0] };
    declare(
        random,
        size,
        "a, b",
        rules.replace("DIRECTIONS", "[(1, 0), (0, 1), (1, 1), (1, -1)]").replace("START", start),
    )
}

pub fn board_game(seed: u64) -> String {
    let random = &mut Random::stream(seed, 0);
    let size = *random.pick(SIZES);
    let players = random.pick(&["a, b", "a, b", "a, b", "a, b, third"]);
    let mut moves = vec![*random.pick(MOVES), *random.pick(MOVES)];
    moves[0] = if seed.is_multiple_of(6) { MOVES[0] } else { moves[0] };
    moves.truncate(1 + random.below(2));
    moves.dedup();
    let turns = random.pick(&["", "", "", "turns if (count(a) + count(b)) % 2 == 0 then a else b"]);
    let end = *random.pick(ENDS);
    let extra = if end.contains("resolve") { "" } else { *random.pick(EXTRAS) };
    let parts = [*random.pick(BOARDS), &moves.join("\n"), extra, turns, end].join("\n");
    declare(random, size, players, parts.replace("AGAIN", if turns.is_empty() { "again()" } else { "" }))
}

pub fn declare(random: &mut Random, (width, height): (usize, usize), players: &str, rules: String) -> String {
    let rules = BLANKS.iter().fold(rules, |rules, (blank, choices)| rules.replace(blank, random.pick::<&str>(choices)));
    format!(
        "import board
         game Board(w = {width}, h = {height}) {{
           players {players}
           type Cell = (0..w, 0..h)
           def count(p) = len(c for c in Cell if has(c, p))
           {rules}
         }}"
    )
}
