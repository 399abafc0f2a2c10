// Pages and SVG pictures, as a reader meets them in Chromium.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { HOSTILE, SAMPLES, draw, onPath } from "./support.js";

const executablePath = onPath("chromium") ?? assert.fail("chromium is not on the PATH");
const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0, args: ["--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(15_000);

/** Errors, and requests for anything but the file itself. @type {string[]} */
const troubles = [];
page.on("pageerror", (error) => troubles.push(error.message));
page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
page.on("request", (request) => !request.isNavigationRequest() && troubles.push(request.url()));
afterEach(() => assert.deepEqual(troubles.splice(0), []));
after(() => browser.close());

/** @param {string[]} words */
const open = (...words) => page.goto(pathToFileURL(draw("html", words)).href);
/** @param {string} selector */
const text = (selector) => page.locator(selector).innerText();
/** @param {string} selector */
const count = (selector) => page.locator(selector).count();
/** @param {string} name */
const press = (name) => page.getByRole("button", { name, exact: true }).click();

/** @param {string[]} moves */
async function play(...moves) {
  for (const move of moves) await page.locator("#moves button", { hasText: move }).click();
}

test("a reader plays tic-tac-toe to the end, and sees the board and the values", async () => {
  await open("std:tic_tac_toe");
  assert.match(await text("#value"), /cross 0, nought 0/);
  await play("mark((1, 1))", "mark((1, 0))");
  // An edge is a losing reply to the centre.
  assert.match(await text("#value"), /cross 1, nought -1/);
  assert.equal(await page.locator(".board tr:nth-of-type(3) td:nth-of-type(2) .piece").getAttribute("title"), "nought");
  await play("mark((0, 0))", "mark((2, 0))", "mark((2, 2))");
  assert.match(await text("#position"), /has ended/);
  assert.deepEqual([await count(".piece"), await count("#moves"), await count("#tree .chosen.end")], [5, 0, 1]);
  await press("Back");
  assert.equal(await count(".piece"), 4);
  await press("Start");
  assert.equal(await count(".piece"), 0);
});

test("subtrees fold and unfold", async () => {
  await open("std:kuhn");
  await press("Unfold from here");
  assert.equal(await count("#tree .node"), 58);
  await play("deal(0)", "deal(1)");
  await page.locator(".fold").nth(1).click();
  // The first deal has two second deals below it, with nine nodes each. The choice moves out of them.
  assert.equal(await count("#tree .node"), 58 - 18);
  assert.match(await text("#history"), /deal\(0\)$/);
  await page.locator(".fold").nth(1).click();
  assert.equal(await count("#tree .node"), 58);
  await press("Fold the rest");
  assert.equal(await count("#tree .node"), 4);
});

test("a poker player knows their own card and not the other", async () => {
  await open("std:kuhn", "--solve");
  assert.match(await text("#value"), /seat\[0\] -1\/18/);
  await play("deal(2)", "deal(0)");
  const [first, second] = await page.locator("#knowledge .player").allInnerTexts();
  assert.match(first, /Knows card\[seat\[0\]\] = 2,.*Does not know card\[seat\[1\]\] \(0 or 1\)/s);
  assert.match(second, /Knows card\[seat\[1\]\] = 0,.*Does not know card\[seat\[0\]\] \(1 or 2\)/s);
  await press("deal(2); deal(1)");
  assert.match(await text("#position"), /card = \[2, 1\]/);
  assert.equal(await count("#tree .confused"), 1);
});

test("the arrow keys walk, also round a cycle", async () => {
  await open("examples/logic/request.pg");
  for (let step = 0; step < 55; step += 1) await page.keyboard.press("ArrowRight");
  assert.deepEqual([await count("#history button"), await count("#tree .chosen")], [55, 1]);
  await page.keyboard.press("ArrowDown");
  assert.match(await text("#position"), /label = requested/);
  await page.keyboard.press("ArrowLeft");
  assert.match(await text("#position"), /label = idle/);
});

test("a click on the picture chooses a world or a cell", async () => {
  await open("std:muddy_children", "--mark", "someone_is_muddy");
  await page.locator("#picture [data-position]").last().click();
  assert.match(await text("#position"), /Not an actual world.*\[false, false, false\].*someone_is_muddy is false/s);
  await page.locator("#knowledge h3 button").first().click();
  assert.equal(await count("#picture .confused"), 1);
  await open("std:matrices", "--game", "HawkDove");
  await page.locator("#picture [data-position]").nth(1).click();
  assert.match(await text("#history"), /dove & hawk/);
});

test("names stay text", async () => {
  await open(HOSTILE, "--solve");
  assert.match(await text("#position"), /<\/script><script>window.hit = 1<\/script> to move/);
  await play('"quoted" \\N back\\slash\\');
  assert.match(await text("#position"), /<!-- &amp; \]\]> = true/);
  await play('<img src=x onerror="window.hit=1">');
  await press("Picture");
  assert.deepEqual([await count("script"), await count("img"), await page.evaluate(() => "hit" in window)], [2, 0, false]);
});

test("no labels overlap or leave the picture, as the browser measures them", async () => {
  for (const sample of SAMPLES) {
    await page.goto(pathToFileURL(draw("svg", sample)).href);
    const faults = await page.evaluate(() => {
      const { width, height } = /** @type {SVGSVGElement} */ (document.querySelector("svg")).viewBox.baseVal;
      const labels = [...document.querySelectorAll("text")].map((label) => ({ name: label.textContent, box: label.getBBox() }));
      if (labels.length === 0 || document.querySelector("parsererror")) return ["the picture did not load"];
      return labels.flatMap(({ name, box }, index) => {
        const overlaps = labels.slice(0, index).filter(({ box: other }) => {
          const across = Math.min(box.x + box.width, other.x + other.width) - Math.max(box.x, other.x);
          // A line's box has some room above its letters and below them.
          return across > 0 && Math.min(box.y + box.height, other.y + other.height) - Math.max(box.y, other.y) > 2;
        });
        const isInside = box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height;
        return [...overlaps.map((other) => `${name} overlaps ${other.name}`), ...(isInside ? [] : [`${name} is outside`])];
      });
    });
    assert.deepEqual(faults, [], sample.join(" "));
  }
});
