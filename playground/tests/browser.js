// Serves the site as a plain host would, and opens it in Chromium.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

import { onPath } from "../../tests/browser/support.js";
import { SITE } from "../scripts/site.js";

/** There is no type for the module, as on a host that has never heard of WebAssembly. */
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".svg", "image/svg+xml"],
]);
const SUB_PATH = "/some/where/";

/** Its `folder` may be changed, which deploys another version. */
export async function serve(folder = SITE) {
  const server = createServer(async ({ url = "" }, response) => {
    const name = url.split("?")[0].slice(SUB_PATH.length) || "index.html";
    const contents = url.startsWith(SUB_PATH) && (await readFile(join(host.folder, name)).catch(() => null));
    response
      .writeHead(contents ? 200 : 404, { "content-type": TYPES.get(extname(name)) ?? "application/octet-stream" })
      .end(contents || "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const host = {
    folder,
    url: `http://127.0.0.1:${port}${SUB_PATH}`,
    close: () => [server.close(), server.closeAllConnections()],
  };
  return host;
}

export function launch() {
  const executablePath = onPath("chromium") ?? assert.fail("chromium is not on the PATH");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0, args });
}
