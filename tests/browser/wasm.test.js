// The library in WebAssembly, with no features, files, threads or clock, must answer as the command does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { draw, ludex, root } from "./support.js";

const module = new WebAssembly.Module(
  readFileSync(join(root, "target/wasm/wasm32-unknown-unknown/debug/ludex_wasm_test.wasm")),
);

/**
 * @param {string} script
 * @param {boolean} asks whether to count, solve and draw its game too
 */
function run(script, asks) {
  const library = /** @type {Record<string, (argument?: number) => number>} */ (new WebAssembly.Instance(module).exports);
  new TextEncoder().encode(script).forEach((byte) => library.put(byte));
  const hasFailed = library.run(Number(asks)) !== 0;
  const bytes = [];
  for (let byte = library.take(); byte >= 0; byte = library.take()) bytes.push(byte);
  return { hasFailed, output: new TextDecoder().decode(new Uint8Array(bytes)) };
}

/** @param {string[]} words */
function native(...words) {
  return execFileSync(ludex, words, { cwd: root, encoding: "utf8", timeout: 300_000 });
}

test("the module asks nothing of JavaScript", () => {
  assert.deepEqual(WebAssembly.Module.imports(module), []);
});

for (const name of readdirSync(join(root, "examples"), { recursive: true, encoding: "utf8" })) {
  if (!name.endsWith(".game")) continue;
  test(`examples/${name} prints the same`, () => {
    const file = join(root, "examples", name);
    assert.deepEqual(run(readFileSync(file, "utf8"), false), { hasFailed: false, output: native("run", file) });
  });
}

test("a game is counted, solved whole and drawn", () => {
  const game = ["std:nim", "--game", "Nim([2, 3])"];
  const picture = readFileSync(draw("svg", game), "utf8");
  const output = `${native("count", ...game)}${native("solve", ...game, "--all")}${picture}drew the graph in game.svg\n`;
  assert.deepEqual(run("import nim\nuse Nim([2, 3])", true), { hasFailed: false, output });
});

test("sizes past 32 bits are refused or kept whole, and never wrap", () => {
  const game = (/** @type {string} */ members) => `game G {\n players a\n ${members}\n}\nuse G\n`;
  const wide = game("var x: 0..=10000000000 = 4294967296\n move up(n in 4294967296..4294967298) when x < 5000000000 { x += n }");
  assert.equal(run(`${wide}play up(4294967297)\nprint x`, false).output, "8589934593\n");
  for (const script of [game("var x: array[4294967297] of bool = false\n move m"), "print [1, 2][4294967296]"]) {
    const { hasFailed, output } = run(script, false);
    assert.ok(hasFailed && output.startsWith("script.game:"), output);
  }
});
