// `npm run build`: compiles the module, and writes the site.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { root } from "./examples.js";
import { SITE, writeSite } from "./site.js";

const TARGET = "wasm32-unknown-unknown";
const MODULE = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", TARGET, "playground/ludex_playground.wasm");

const flags = ["--locked", "--package", "ludex-playground", "--target", TARGET, "--profile", "playground"];
const { status, error } = spawnSync("cargo", ["build", ...flags], { cwd: root, stdio: "inherit" });
if (status !== 0) {
  console.error(`${error?.message ?? "cargo failed"}. The build needs Rust, with \`rustup target add ${TARGET}\`.`);
  process.exit(1);
}
writeSite(SITE, readFileSync(MODULE));
console.log(`The site is in ${SITE}.`);
