// Makes the site's files from the sources and the WebAssembly module.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

import { libraryAndExamples, root } from "./examples.js";
import { tutorial } from "./tutorial.js";

export const SITE = join(root, "playground/dist");

const source = (/** @type {string} */ path) => join(root, "playground/src", path);
const hash = (/** @type {string | Buffer} */ contents) =>
  createHash("sha256").update(contents).digest("hex").slice(0, 12);

/**
 * @param {string} entry
 * @param {Record<string, unknown>} constants
 */
function bundle(entry, constants = {}) {
  const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
  return buildSync({ entryPoints: [source(entry)], bundle: true, minify: true, write: false, charset: "utf8", define })
    .outputFiles[0].text;
}

/**
 * @param {string} folder which is emptied first
 * @param {Buffer} module compressed already, since many hosts would not compress it
 */
export function writeSite(folder, module) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  /** @type {string[]} */
  const assets = [];
  /** A name that follows the contents lets no cache mix two versions. @param {string} suffix @param {string | Buffer} contents */
  function asset(suffix, contents) {
    const name = `ludex-${hash(contents)}.${suffix}`;
    writeFileSync(join(folder, name), contents);
    assets.push(name);
    return name;
  }

  const { html, examples } = tutorial();
  const constants = {
    MODULE_URL: asset("wasm.zlib", module),
    WORKER_SCRIPT: bundle("engine/worker.ts"),
    EXAMPLES: [...examples, ...libraryAndExamples()],
  };
  /** @type {Record<string, string>} */
  const parts = {
    icon: asset("svg", readFileSync(source("icon.svg"))),
    style: asset("css", bundle("styles/page.css")),
    script: asset("js", bundle("main.ts", constants)),
    tutorial: html,
  };
  const page = readFileSync(source("index.html"), "utf8").replace(
    /\{\{(\w+)\}\}/g,
    (_, /** @type {string} */ name) => parts[name],
  );
  writeFileSync(join(folder, "index.html"), page);
  writeFileSync(
    join(folder, "service-worker.js"),
    bundle("offline/service-worker.ts", { VERSION: hash(page), ASSETS: assets }),
  );
}

/** The size of the site that was built last, as a server that uses gzip sends it. */
export function compressedMegabytes() {
  return readdirSync(SITE).reduce((sum, name) => sum + gzipSync(readFileSync(join(SITE, name))).length, 0) / 1e6;
}
