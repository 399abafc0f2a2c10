// DOT and TikZ, as Graphviz and LaTeX read them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { HOSTILE, SAMPLES, draw, folder, onPath } from "./support.js";

/**
 * @param {string} program
 * @param {string[]} words
 */
function run(program, ...words) {
  const { status, stdout, stderr } = spawnSync(program, words, { cwd: folder, encoding: "utf8", timeout: 60_000 });
  assert.deepEqual([status, stderr], [0, ""], stdout.slice(-2000));
  return stdout;
}

test("Graphviz reads every kind of picture without a warning", () => {
  for (const sample of SAMPLES) assert.match(run("dot", "-Tsvg", draw("dot", sample)), /<text/);
});

test("Graphviz shows names as they were written", () => {
  for (const kind of ["tree", "matrix"]) {
    const svg = run("dot", "-Tsvg", draw("dot", [HOSTILE, "--as", kind]));
    for (const name of ["&quot;quoted&quot; \\N back\\slash\\", "&lt;/script&gt;", "\\input{missing}", "日本語"]) {
      assert.ok(svg.includes(name), `${name} in the ${kind}`);
    }
  }
});

test("LaTeX compiles every kind of picture to one page", { skip: !onPath("pdflatex") && "no pdflatex" }, () => {
  for (const sample of SAMPLES) {
    const file = draw("tex", sample);
    run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", file);
    const log = readFileSync(file.replace(/tex$/, "log"), "latin1");
    assert.match(log.replaceAll("\n", ""), /\(1 page,/);
    assert.doesNotMatch(log, /Overfull|Missing character/);
  }
});
