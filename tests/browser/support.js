// Runs `ludex draw` into a folder that lasts as long as the tests.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");
export const ludex = process.env.LUDEX ?? join(root, "target/debug/ludex");

export const folder = mkdtempSync(join(tmpdir(), "ludex-pictures-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

export const HOSTILE = "tests/browser/hostile.game";
export const HOSTILE_LABELS = "tests/browser/hostile_labels.game";

/** One of each kind of picture, as arguments of `ludex draw`. */
export const SAMPLES = [
  ["std:kuhn", "--solve"],
  ["std:tic_tac_toe", "--depth", "2"],
  ["std:nim", "--game", "Nim([2, 3])", "--as", "graph", "--solve", "--mark", "balanced", "--mark", "end"],
  ["std:muddy_children", "--stages", "!someone_is_muddy; limit(!nobody_knows)"],
  ["std:matrices", "--game", "HawkDove"],
  ["examples/logic/request.pg", "--solve"],
  [HOSTILE, "--solve"],
  [HOSTILE, "--as", "matrix"],
  [HOSTILE_LABELS],
  ["std:leduc", "--after", "deal(0); deal(4); raise; raise; call; flop(2)", "--solve"],
];

let count = 0;

/**
 * @param {string} suffix
 * @param {string[]} words
 * @returns {string} the file
 */
export function draw(suffix, words) {
  count += 1;
  const file = join(folder, `picture${count}.${suffix}`);
  execFileSync(ludex, ["draw", ...words, "-o", file], { cwd: root, timeout: 60_000 });
  return file;
}

/** @param {string} program */
export function onPath(program) {
  return (process.env.PATH ?? "").split(delimiter).map((place) => join(place, program)).find(existsSync);
}
