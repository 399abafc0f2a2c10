// `npm run build`: compiles the module, packs it, and writes the site.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { deflateSync } from "node:zlib";

import { root } from "./examples.js";
import { SITE, writeSite } from "./site.js";

const TARGET = "wasm32-unknown-unknown";
const folder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", TARGET, "playground");
const [compiled, sorted] = ["ludex_playground.wasm", "sorted.wasm"].map((name) => join(folder, name));

/** @param {string} program @param {string[]} words @param {string} advice */
function run(program, words, advice) {
  const { status, error } = spawnSync(program, words, { cwd: root, stdio: "inherit" });
  if (status === 0) return;
  console.error(`${error?.message ?? "The build failed"}. ${advice}`);
  process.exit(1);
}

const flags = ["--locked", "--package", "ludex-playground", "--target", TARGET, "--profile", "playground"];
run("cargo", ["build", ...flags], `It needs Rust, with \`rustup target add ${TARGET}\`.`);
// Sorting by name puts the instances of a generic function side by side, where compression finds their likeness.
const passes = ["--no-validation", "--duplicate-function-elimination", "--reorder-functions-by-name", "--strip-debug"];
run(
  process.execPath,
  [join(root, "playground/node_modules/binaryen/bin/wasm-opt"), compiled, ...passes, "-o", sorted],
  "It needs `npm ci`.",
);
writeSite(SITE, deflateSync(readFileSync(sorted), { level: 9 }));
console.log(`The site is in ${SITE}.`);
