// `npm run measure`: the size of the built site, and the time from asking for the page to the first answer.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { SITE } from "../scripts/site.js";
import { launch, serve } from "./browser.js";

const files = readdirSync(SITE).map((name) => readFileSync(join(SITE, name)));
const megabytes = (/** @type {Buffer[]} */ all) => `${(Buffer.concat(all).length / 1e6).toFixed(2)} MB`;
console.log(`size: ${megabytes(files)}, or ${megabytes(files.map((file) => gzipSync(file)))} with gzip`);

const host = await serve();
const seconds = [];
for (let run = 0; run < 5; run++) {
  // A new browser has nothing in its caches.
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(host.url);
  seconds.push(await page.evaluate(() => new Promise((report) => {
    const answers = document.querySelector("#answers");
    new MutationObserver(() => answers.querySelector(".output") && report(performance.now() / 1000)).observe(answers, { childList: true });
    document.querySelector("#solving").requestSubmit();
  })));
  await browser.close();
}
host.close();
console.log(`tic-tac-toe is solved after ${seconds.sort((one, other) => one - other).map((time) => time.toFixed(2)).join(", ")} s`);
