// The games to pick from, read from the repository: the tutorial's files, the library and the examples.

import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");

/** @typedef {{ name: string, text: string }} TextFile */
/** @typedef {{ id: string, group: string, title: string, files: TextFile[] }} Example */

/**
 * A file, and then all that it imports.
 * @param {string} name
 * @param {(name: string) => string} read
 * @returns {TextFile[]}
 */
export function withImports(name, read) {
  const names = new Set([name]);
  for (const importer of names) {
    for (const [, imported] of read(importer).matchAll(/^import "([^"]+)"/gm)) names.add(imported);
  }
  return [...names].map((name) => ({ name, text: read(name) }));
}

/**
 * @param {string} group
 * @param {string} id a path from the root
 * @returns {Example}
 */
function example(group, id) {
  const files = withImports(basename(id), (name) => readFileSync(join(root, dirname(id), name), "utf8"));
  const title = basename(id, ".game").replaceAll("_", " ");
  return { id, group, title: title[0].toUpperCase() + title.slice(1), files };
}

/** @returns {Example[]} */
export function libraryAndExamples() {
  /** @param {string} folder @param {boolean} recursive */
  const sources = (folder, recursive) =>
    readdirSync(join(root, folder), { recursive, encoding: "utf8" })
      .filter((path) => path.endsWith(".game"))
      .map((path) => `${folder}/${path.replaceAll("\\", "/")}`)
      .sort();
  const library = sources("stdlib", false).map((id) => example("The library", id));
  const examples = sources("examples", true).map((id) =>
    example(dirname(id).replace("examples", "Examples").replace("/", ": "), id),
  );
  // The other modules have only definitions, and nothing to play or solve.
  return [...library.filter(({ files }) => /^(game|model) /m.test(files[0].text)), ...examples];
}
