// `npm run measure`: the size of the built site, and the time from asking for the page to the first answer.

import { compressedMegabytes } from "../scripts/site.js";
import { launch, serve } from "./browser.js";

console.log(`size: ${compressedMegabytes().toFixed(2)} MB with gzip`);

const host = await serve();

/**
 * The seconds from asking for the page until it has an element, in a new browser with nothing in its caches.
 * @param {string} selector
 * @param {string} [form] to submit at once
 */
async function secondsUntil(selector, form) {
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(host.url);
  const seconds = await page.evaluate(
    ([selector, form]) =>
      new Promise((report) => {
        if (form) document.querySelector(form).requestSubmit();
        setInterval(() => document.querySelector(selector) && report(performance.now() / 1000), 10);
      }),
    [selector, form],
  );
  await browser.close();
  return seconds;
}

for (const [what, ...goal] of [
  ["can be played", ".cell"],
  ["is solved", "#answers .output", "#solving"],
]) {
  const times = [];
  while (times.length < 5) times.push(await secondsUntil(...goal));
  console.log(
    `tic-tac-toe ${what} after ${times
      .sort((one, other) => one - other)
      .map((time) => time.toFixed(2))
      .join(", ")} s`,
  );
}
host.close();
