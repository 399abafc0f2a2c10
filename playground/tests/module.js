// Runs the WebAssembly module in Node, without the page.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";

import { SITE } from "../scripts/site.js";

export const binary = inflateSync(
  readFileSync(
    join(
      SITE,
      readdirSync(SITE).find((name) => name.endsWith(".wasm.zlib")),
    ),
  ),
);
export const module = new WebAssembly.Module(binary);

export const subject = (/** @type {string} */ file, game = "", after = "") => ({ file, game, after });

/**
 * Gives a function that performs a task, and lists its events.
 * @param {{ name: string, text: string }[]} files
 */
export function instantiate(files) {
  let request, events;
  const bytes = (/** @type {number} */ start, /** @type {number} */ length) =>
    Buffer.from(exports.memory.buffer, start, length);
  const worker = {
    receive: (/** @type {number} */ start) => request.copy(bytes(start, request.length)),
    send: (/** @type {number} */ start, /** @type {number} */ length) =>
      events.push(JSON.parse(bytes(start, length).toString())),
    now: () => performance.now(),
    is_stopped: () => false,
  };
  const { exports } = new WebAssembly.Instance(module, { worker });
  return (/** @type {object} */ task) => {
    [request, events] = [Buffer.from(JSON.stringify({ files, limits: { seconds: null, mebibytes: 1024 }, task })), []];
    exports.answer(request.length);
    return events;
  };
}
