// Pages and SVG pictures, as a reader meets them in Chromium.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { HOSTILE, HOSTILE_LABELS, SAMPLES, draw, onPath } from "./support.js";

const executablePath = onPath("chromium") ?? assert.fail("chromium is not on the PATH");
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0, args });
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
  assert.match(await text("#value"), /nobody wins.*cross 0, nought 0/s);
  await play("mark((1, 1))", "mark((1, 0))");
  // An edge is a losing reply to the centre.
  assert.match(await text("#value"), /cross wins.*cross 1, nought -1/s);
  assert.equal(await page.locator(".board tr:nth-of-type(3) td:nth-of-type(2) .piece").getAttribute("title"), "nought");
  await play("mark((0, 0))", "mark((2, 0))", "mark((2, 2))");
  assert.match(await text("#position"), /has ended: cross wins/);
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
  await play("deal jack", "deal queen");
  await page.locator(".fold").nth(1).click();
  // The first deal has two second deals below it, with nine nodes each. The choice moves out of them.
  assert.equal(await count("#tree .node"), 58 - 18);
  assert.match(await text("#history"), /deal jack$/);
  await page.locator(".fold").nth(1).click();
  assert.equal(await count("#tree .node"), 58);
  await press("Fold the rest");
  assert.equal(await count("#tree .node"), 4);
});

test("a poker player knows their own card and not the other", async () => {
  await open("std:kuhn", "--solve");
  assert.match(await text("#value"), /seat\[0\] -1\/18/);
  await play("deal king", "deal jack");
  const [first, second] = await page.locator("#knowledge .player").allInnerTexts();
  assert.match(first, /Knows card\[seat\[0\]\] = king,.*Does not know card\[seat\[1\]\] \(jack or queen\)/s);
  assert.match(second, /Knows card\[seat\[1\]\] = jack,.*Does not know card\[seat\[0\]\] \(queen or king\)/s);
  await press("deal king; deal queen");
  assert.match(await text("#position"), /card = \[king, queen\]/);
  assert.equal(await count("#tree .confused"), 1);
});

test("the arrow keys walk, also round a cycle", async () => {
  await open("examples/logic/request.pg");
  await press("Tree");
  for (let step = 0; step < 55; step += 1) await page.keyboard.press("ArrowRight");
  assert.deepEqual([await count("#history button"), await count("#tree .chosen")], [55, 1]);
  await page.keyboard.press("ArrowDown");
  assert.match(await text("#position"), /vertex = requested/);
  await page.keyboard.press("ArrowLeft");
  assert.match(await text("#position"), /vertex = idle/);
});

test("a click on the picture chooses a world or a cell", async () => {
  await open("std:muddy_children", "--mark", "someone_is_muddy");
  await page.locator("#picture [data-position]").last().click();
  assert.match(await text("#position"), /Not an actual world.*\[false, false, false\].*someone_is_muddy is false/s);
  await page.locator("#knowledge h3 button").first().click();
  assert.equal(await count("#picture .confused"), 1);
  await open("std:matrices", "--game", "HawkDove");
  await page.locator("#picture [data-row][data-column]").nth(1).click();
  assert.match(await text("#history"), /dove & hawk/);
});

test("a selected cell says whether it is an equilibrium, and does not look like one", async () => {
  await open("std:matrices", "--game", "HawkDove");
  assert.equal(await count("#value"), 0);
  await page.locator("#picture [data-row][data-column]").first().click();
  assert.match(await text("#cell"), /row: dove.*column: dove.*Not an equilibrium: row or column/s);
  const strokes = await page.locator("#picture rect").evaluateAll((shapes) => shapes.map((shape) => getComputedStyle(shape).stroke));
  const chosen = await page.locator("#picture .chosen").evaluate((shape) => getComputedStyle(shape).stroke);
  const [red, green] = (chosen.match(/\d+/g) ?? []).map(Number);
  assert.ok(strokes.filter((stroke) => stroke === chosen).length === 1 && red - green > 150, chosen);
  await page.locator("#picture [data-row='1']:not([data-column])").click();
  assert.match(await text("#cell"), /row: hawk.*column: dove.*An equilibrium/s);
  await open("std:centipede", "--game", "Centipede(4)", "--as", "matrix");
  await page.locator("#picture [data-row='0'][data-column='0']").click();
  assert.match(await text("#cell"), /alice: take \*.*An equilibrium/s);
});

test("a click on a square of the board plays there", async () => {
  /** @param {string} square */
  const click = (square) => page.locator(`.board button[aria-label*="${square}:"]`).click();
  await open("std:tic_tac_toe", "--solve", "--depth", "3");
  assert.deepEqual([await count("#moves button .bold"), await count(".board .best")], [9, 9]);
  await click("[1, 1]");
  await click("[2, 0]");
  assert.match(await text("#history"), /mark\(\(1, 1\)\); mark\(\(2, 0\)\)/);
  assert.deepEqual(await page.locator(".piece").allInnerTexts(), ["X", "O"]);
  await open("std:connect_four", "--depth", "1");
  await click("[3, 5]");
  assert.match(await text("#history"), /drop\(3\)/);
  // A pawn has several moves, so it takes a second click to say which.
  await open("std:breakthrough", "--depth", "1");
  await click("[3, 1]");
  assert.deepEqual([await count("#history"), await count("#moves button"), await count(".picked")], [0, 3, 1]);
  await click("[4, 2]");
  assert.equal(await count("#history button"), 1);
});

test("a click on a move's label plays it, in the tree and in the picture", async () => {
  await open("std:kuhn");
  await page.locator("#tree .edge", { hasText: "deal king" }).last().click();
  assert.match(await text("#history"), /^SO FAR\s+deal king$/);
  await press("Picture");
  const label = await page.locator("#picture text", { hasText: "fold" }).first().boundingBox();
  assert.ok(label);
  await page.mouse.click(label.x + label.width / 2, label.y + label.height / 2);
  assert.match(await text("#history"), /deal jack; deal queen; bet; fold$/);
});

test("a double click plays once", async () => {
  await open("std:tic_tac_toe", "--depth", "4");
  await play("mark((1, 1))");
  await page.locator("#moves button").first().dblclick();
  assert.equal(await count("#history button"), 2);
});

test("the browser's Back and Forward buttons undo and redo moves", async () => {
  await open("std:kuhn");
  await play("deal king", "deal jack");
  await page.goBack();
  assert.match(await text("#history"), /deal king$/);
  await page.reload();
  assert.match(await text("#history"), /deal king$/);
  await page.goBack();
  assert.deepEqual([await text("h1"), await count("#history")], ["Kuhn", 0]);
  await page.goForward();
  await page.goForward();
  assert.match(await text("#history"), /deal king; deal jack$/);
});

test("the keyboard keeps its focus through a whole game", async () => {
  await open("std:kuhn");
  await page.locator("#moves button").last().focus();
  for (let ply = 1; ply <= 4; ply += 1) {
    await page.keyboard.press("Enter");
    assert.deepEqual([await count("#history button"), await count("aside :focus")], [ply, 1]);
  }
  assert.match(await text(":focus"), /has ended/);
});

test("only what is outlined is said to be", async () => {
  await open("std:leduc", "--depth", "3");
  await play("deal J♠", "deal K♠");
  await press("Fold the rest");
  const counts = async () => [await page.getByText("(outlined)").count(), await count("main > :not([hidden]) .confused")];
  assert.deepEqual(await counts(), [1, 4]);
  await play("check");
  assert.deepEqual(await counts(), [0, 0]);
  await page.locator("#knowledge h3 button").last().click();
  assert.deepEqual(await counts(), [1, 4]);
});

test("doc comments stand beside what they describe", async () => {
  await open("std:kuhn", "--after", "deal(0); deal(1); bet");
  assert.match(await text("#about"), /^Kuhn poker/);
  assert.match(await text("#position"), /card = \[jack, queen\]\s+Each player's card/);
  assert.match(await text("#moves"), /fold\s+pass.*Checks, or folds after a bet/s);
  await page.getByText("Rules", { exact: true }).click();
  assert.match(await text("#rules"), /type Card\s+The higher card wins/);
});

test("stages fit the window, and can be zoomed", async () => {
  await open("std:muddy_children", "--stages", "!someone_is_muddy; limit(!nobody_knows)");
  const overflow = () => page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth);
  assert.equal(await overflow(), 0);
  await press("Zoom in");
  assert.ok((await overflow()) > 100);
  await press("Fit");
  assert.equal(await overflow(), 0);
});

test("a parity game opens as a graph, in which clicks walk along the arrows", async () => {
  await open("examples/logic/request.pg");
  assert.deepEqual([await page.locator("#picture").isVisible(), await page.locator("#tree").isVisible()], [true, false]);
  for (const vertex of [1, 2, 0]) await page.locator(`#picture [data-position='${vertex}']`).click();
  assert.equal(await count("#history button"), 3);
});

test("on a touch screen every button is 44 pixels wide and tall, and a tap near a world selects it", async () => {
  const phone = await browser.newPage({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });
  for (const words of [["std:tic_tac_toe", "--depth", "2"], ["std:kuhn"], ["std:muddy_children"]]) {
    await phone.goto(pathToFileURL(draw("html", words)).href);
    if (words[0] !== "std:muddy_children") await phone.locator("#moves button").first().tap();
    const small = await phone.locator("button:visible, summary").evaluateAll((buttons) =>
      buttons.filter((it) => Math.min(it.getBoundingClientRect().width, it.getBoundingClientRect().height) < 43.9).map((it) => it.outerHTML),
    );
    assert.deepEqual(small, []);
  }
  const world = await phone.locator("#picture [data-position='1']").boundingBox();
  assert.ok(world);
  await phone.touchscreen.tap(world.x + world.width / 2, world.y - 12);
  assert.match(await phone.locator("#position").innerText(), /Not an actual world/);
  await phone.close();
});

test("labels and doc comments stay text", async () => {
  await open(HOSTILE_LABELS);
  assert.match(await text("#about"), /^<\/script><script>window.hit = 1<\/script> <img/);
  await play("<img src=x>");
  assert.equal(await text(".piece"), "<b>");
  assert.deepEqual([await count("script"), await count("img, b"), await page.evaluate(() => "hit" in window)], [2, 0, false]);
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
