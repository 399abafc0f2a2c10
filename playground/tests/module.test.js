// The library in WebAssembly, with no features and no threads, must answer as the command does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { draw, ludex, root } from "../../tests/browser/support.js";
import { libraryAndExamples } from "../scripts/examples.js";
import { compressedMegabytes } from "../scripts/site.js";
import { instantiate, module, subject } from "./module.js";

/** @param {string[]} words */
function native(...words) {
  return execFileSync(ludex, words, { cwd: root, encoding: "utf8", timeout: 300_000 });
}

/** @param {{ name: string, text: string }[]} files */
function run(files) {
  const events = instantiate(files)({ job: { load: { subject: subject(files[0].name) } } });
  const { diagnostics = [] } = events.at(-1);
  return {
    output: events.flatMap(({ line }) => (line === undefined ? [] : `${line}\n`)).join(""),
    errors: diagnostics,
  };
}

test("the module asks nothing of JavaScript but what the worker lends it", () => {
  assert.deepEqual(
    WebAssembly.Module.imports(module)
      .map(({ name }) => name)
      .sort(),
    ["is_stopped", "now", "receive", "send"],
  );
});

test("the site is under 3 MB when compressed", () => {
  const size = compressedMegabytes();
  assert.ok(size < 3, `it has ${size} MB`);
});

for (const { id, files } of libraryAndExamples().filter(({ id }) => id.startsWith("examples/"))) {
  test(`${id} prints the same`, () => assert.deepEqual(run(files), { output: native("run", id), errors: [] }));
}

test("a game is counted, solved whole and drawn", () => {
  const game = ["std:nim", "--game", "Nim([2, 3])"];
  /** @param {object} question */
  const ask = (question) => instantiate([])({ job: { ask: { subject: subject("std:nim", game[2]), question } } });
  assert.equal(ask({ count: {} }).at(-1).value.text, native("count", ...game));
  assert.equal(ask({ solve: { all: true, strategies: false } }).at(-1).value.text, native("solve", ...game, "--all"));
  const flags = ["--as", "tree", "--depth=2", "--solve", "--mark", "pile[0] == 1", "--strategy", "greedy"];
  for (const words of [[], flags]) {
    const { file } = ask({ draw: { words: ["nim.svg", ...words] } }).find(({ file }) => file);
    assert.equal(file.text, readFileSync(draw("svg", [...game, ...words]), "utf8"));
  }
});

test("sizes past 32 bits are refused or kept whole, and never wrap", () => {
  const script = (/** @type {string} */ text) => run([{ name: "script.game", text }]);
  const game = (/** @type {string} */ members) => `game G {\n players a\n ${members}\n}\nuse G\n`;
  const wide = game(
    "var x: 0..=10000000000 = 4294967296\n move up(n in 4294967296..4294967298) when x < 5000000000 { x += n }",
  );
  assert.equal(script(`${wide}play up(4294967297)\nprint x`).output, "8589934593\n");
  for (const text of [game("var x: array[4294967297] of bool = false\n move m"), "print [1, 2][4294967296]"]) {
    assert.equal(script(text).errors[0].place.file, "script.game");
  }
});

test("the editor's offsets count as JavaScript does", () => {
  const text = '// 🎲 żółć\nprint "🎲", nope';
  const send = instantiate([{ name: "a.game", text }]);
  const [problem] = send({ edit: { check: { file: "a.game" } } }).at(-1).value;
  assert.equal(text.slice(...problem.range), "nope");
  const stretches = send({ edit: { highlight: { file: "a.game" } } }).at(-1).value;
  assert.deepEqual(
    stretches.map(([range]) => text.slice(...range)),
    ["// 🎲 żółć", "print", '"🎲"'],
  );
  assert.equal(
    text.slice(...send({ edit: { complete: { file: "a.game", offset: text.length } } }).at(-1).value.range),
    "nope",
  );
});

test("an input is left out of the REPL's journal only if it changes nothing", () => {
  const send = instantiate([]);
  const onlyAsks = (/** @type {string} */ input) => send({ job: { only_asks: { input } } }).at(-1).value;
  const changing = [
    "let x = 1",
    "def f = 2",
    "1\n  play any",
    "1\ruse Nim",
    "import nim",
    "enum E { a }",
    "/// Doc\ngame G { players a }",
    ":u",
    ":goto 1",
  ];
  assert.deepEqual(changing.filter(onlyAsks), []);
  assert.deepEqual(
    ["solve().best", "print sum(x for x in 0..3)", ":show", ":why end"].filter((input) => !onlyAsks(input)),
    [],
  );
});
