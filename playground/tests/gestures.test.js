// Clicks must reach every move of a board game, and a table must show no secret.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";

import { instantiate, subject } from "./module.js";

const { text } = buildSync({
  entryPoints: [join(import.meta.dirname, "../src/play/gestures.ts")],
  format: "esm",
  write: false,
}).outputFiles[0];
const { cellAt, gesturesOf, read } = await import(`data:text/javascript,${encodeURIComponent(text)}`);

/** A play against random moves. @param {string} source a library module, or text */
function sit(source, game = "", after = "", people = []) {
  const file = source.startsWith("std:") ? source : "a.game";
  const send = instantiate([{ name: "a.game", text: source }]);
  /** @param {object} job */
  const perform = (job) => {
    const last = send({ job }).at(-1);
    assert.equal(last.event, "done", last.diagnostics?.[0].text);
    return last.value;
  };
  perform({ sit: { subject: subject(file, game, after), people, opponents: ["random"], seed: 1 } });
  return {
    advance: () => perform({ advance: {} }).fields,
    choose: (/** @type {number} */ place) => perform({ choose: { place } }),
  };
}

/** The moves that some clicks on the first board may mean, with a `!` if nothing more is asked. @param {number[][]} cells */
function meant({ moves, boards }, ...cells) {
  const reading = read(
    gesturesOf(moves, boards),
    cells.map((cell) => cellAt(boards[0].name, ...cell)),
  );
  return reading.moves.map((place) => moves[place].source).join(" ") + (reading.isComplete ? "!" : "");
}

const BOARD_GAMES = [
  ["tic_tac_toe"],
  ["connect_four"],
  ["chomp"],
  ["domineering"],
  ["draughts", "Draughts(6, 2)"],
  ["chess", "", 3],
  ["othello", "Othello(6)"],
  ["breakthrough", "Breakthrough(5, 6)"],
  ["hex", "Hex(4)"],
  ["go", "Go(4, 4)"],
  ["gomoku", "Gomoku(5, 4)"],
  ["hex", "Hex(17)", 1],
];

for (const [name, game, turns = 20] of BOARD_GAMES) {
  test(`along a play of ${game || name}, following the offered cells reaches every move but a pass`, () => {
    const table = sit(`std:${name}`, game);
    for (let scene = table.advance(), turn = 0; scene.mover !== null && turn < turns; scene = table.advance(), turn++) {
      const gestures = gesturesOf(scene.moves, scene.boards);
      const reached = (clicked) => {
        const { moves, isComplete, next } = read(gestures, clicked);
        if (clicked.length > 0 && isComplete) return moves;
        // Only the kind of a promotion is left to buttons.
        if (next.size === 0) return moves.filter((place) => scene.moves[place].source.startsWith("promote"));
        return [...next.keys()].flatMap((cell) => reached([...clicked, cell]));
      };
      const found = new Set(reached([]));
      assert.deepEqual(
        scene.moves.filter(({ source }, place) => source !== "pass" && !found.has(place)),
        [],
      );
      table.choose((turn * 7) % scene.moves.length);
    }
  });
}

test("castling, promotion and taking in passing are made as on any chessboard", () => {
  const white = "[(king, (4, 0)), (rook, (7, 0)), (rook, (0, 0)), (pawn, (0, 6)), (pawn, (3, 3))]";
  const scene = sit(
    "std:chess",
    `Chess(${white}, [(king, (6, 6)), (pawn, (4, 6))])`,
    "go((3, 3), (3, 4)); go((4, 6), (4, 4))",
  ).advance();
  assert.equal(meant(scene, [4, 0], [6, 0]), "castle(7)!");
  assert.equal(meant(scene, [4, 0], [2, 0]), "castle(0)!");
  assert.equal(meant(scene, [4, 0], [5, 0]), "go((4, 0), (5, 0))!");
  assert.equal(meant(scene, [7, 0], [6, 0]), "go((7, 0), (6, 0))!");
  assert.equal(meant(scene, [3, 4], [4, 5]), "go((3, 4), (4, 5))!");
  assert.equal(meant(scene, [0, 6], [0, 7]).match(/promote/g)?.length, 4);
});

/** @param {string} members */
const onBoard = (members) => `game G {\n players a, b\n type Cell = (0..3, 0..3)\n ${members}\n}`;

test("moves of two and three cells, however they are spelt", () => {
  const covered = "var on: array[Cell] of bool = false\n";
  const turned = sit(
    onBoard(
      `${covered} move lay(c: Cell, d in [(0, 1), (1, 0)]) when c + d in Cell { on[c] = true\n on[c + d] = true }`,
    ),
  ).advance();
  assert.equal(meant(turned, [1, 1]), "lay((1, 1), (0, 1)) lay((1, 1), (1, 0))");
  assert.equal(meant(turned, [1, 1], [2, 1]), "lay((1, 1), (1, 0))!");
  const paired = sit(
    onBoard(`${covered} move lay(c: Cell, e: Cell) when c < e { on[c] = true\n on[e] = true }`),
  ).advance();
  assert.deepEqual(
    [meant(paired, [0, 1], [2, 2]), meant(paired, [2, 2], [0, 1])],
    Array(2).fill("lay((0, 1), (2, 2))!"),
  );
  const amazons = sit(
    onBoard(`var on: array[Cell] of (0..2)? = [if c == (0, 0) then 0 else none for c in Cell]
    move go(from: Cell, to: Cell, arrow: Cell) when on[from] == 0 and on[to] == none and arrow != to {
      on[from] = none\n on[to] = 0\n on[arrow] = 1 }`),
  ).advance();
  assert.equal(meant(amazons, [0, 0], [1, 1], [2, 0]), "go((0, 0), (1, 1), (2, 0))!");
  assert.equal(meant(amazons, [0, 0], [1, 1], [0, 0]), "go((0, 0), (1, 1), (0, 0))!");
  const numbered = sit(onBoard(`${covered} move put(i in 0..9) { on[i % 3, i div 3] = true }`)).advance();
  assert.equal(meant(numbered, [2, 1]), "put(5)!");
});

test("a person sees the same wherever a secret lies, even if labels and effects depend on it", () => {
  const source = onBoard(`var mine: array[Cell] of bool = false
    var hit: array[Cell] of bool = false
    var hidden: bool = false
    secret chance move hide(c: Cell) when not hidden { mine[c] = true\n hidden = true }
    move dig(c: Cell) { hit[c] = mine[c] }
    def label_dig(c) = if mine[c] then "boom" else "safe"
    def show_hidden(h) = if mine[0, 0] then "corner" else "elsewhere"`);
  const [one, other] = ["hide((0, 0))", "hide((2, 1))"].map((after) => sit(source, "", after).advance());
  assert.deepEqual(one, other);
  assert.deepEqual(one.boards[0].cells.flat(), Array(9).fill("?"));
  assert.equal(meant(one, [2, 1]), "dig((2, 1))!");
});
