// Playing against the computer: by mouse, by keys and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";

import { host, visit } from "./visit.js";

/** @param {import("playwright-core").Page} page @param {string} place such as "1, 2" */
const cell = (page, place) => page.getByRole("button", { name: new RegExp(`^${place}: `) });

test("the solver beats a careless player at tic-tac-toe, who uses only keys", async () => {
  const { page, sees } = await visit();
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.id);
  await sees("#turn", "Your move, as cross");
  const stops = [];
  while (!/^\d, \d: /.test(stops.at(-1)) && stops.length < 30) {
    await page.keyboard.press("Tab");
    stops.push(await focused());
  }
  assert.ok(stops.includes("Source"), "Tab passes through the editor");
  assert.equal(stops.at(-1), "0, 2: empty, mark((0, 2))");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await sees("#news", "nought plays");
  assert.equal(await focused(), "1, 1: cross");
  await page.keyboard.press("Tab");
  assert.equal(await focused(), "list-all");
  // After this opening, nought loses whatever it does.
  await page.fill("#after", "mark((1, 1)); mark((1, 2))");
  await page.keyboard.press("Enter");
  await sees("#seat", "nought");
  await page.selectOption("#seat", "nought");
  while (/Your move/.test(await sees("#turn", /Your move, as nought|won/))) {
    await page.locator(".cell[aria-disabled=false]").first().press("Space");
  }
  await sees("#turn", "cross won.");
});

test("a piece is moved by two clicks, and the move can be taken back", async () => {
  const { page, sees, pick, press } = await visit();
  await page.selectOption("#against", "random");
  await pick("Breakthrough");
  await cell(page, "3, 1").click();
  assert.equal(await page.locator(".cell.target").count(), 3);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".cell.target").count(), 0);
  await cell(page, "2, 1").click();
  await cell(page, "3, 1").click();
  await cell(page, "4, 2").click();
  await sees("#news", /white plays step\(\(3, 1\), 1\).*black plays/s);
  await press("Undo");
  await page.getByRole("button", { name: "4, 2: empty" }).waitFor();
  assert.equal(await page.locator("#news li").count(), 0);
});

test("cards stay secret, from one person and between two", async () => {
  const { page, sees, pick, press } = await visit();
  await pick("poker.game");
  await page.fill("#after", "deal(jack, queen)");
  await page.keyboard.press("Enter");
  await sees("#variables", "[jack, ?]");
  await sees("#manner", "optimal strategy, and may bluff");
  await press("Hint");
  await sees(".advice", "pass 67%, bet 33%");
  const everything = () => page.locator("#play").evaluate((panel) => panel.outerHTML);
  await press("bet");
  await sees("#turn", "The game has ended, and pays");
  assert.doesNotMatch(await everything(), /queen/);

  await page.selectOption("#against", "person");
  await press("I am ann");
  await press("pass");
  await sees("#turn", "Only ben should look now");
  assert.doesNotMatch(await everything(), /jack|queen/);
  await press("I am ben");
  await sees("#variables", "[?, queen]");
  assert.doesNotMatch(await everything(), /jack/);
});

test("chance and simultaneous moves are played to the end, and so is a game of one player", async () => {
  const { page, sees, pick, use, press } = await visit();
  await pick("Goofspiel");
  await use("Goofspiel(3)");
  await sees("#variables", "[[1, 2, 3], [1, 2, 3]]");
  for (const card of [1, 2, 3]) {
    await press(`bid(${card})`);
    await sees("#news", new RegExp(`alice plays bid\\(${card}\\); bob plays bid`));
    // The next button is made anew, and Tab reaches it from here.
    assert.notEqual(await page.evaluate(() => document.activeElement.localName), "body");
  }
  await sees("#turn", /won|no winner/);
  assert.equal(await page.locator("#news li", { hasText: "chance plays show" }).count(), 3);
  await pick("dice.game");
  await press("roll");
  await sees("#news", "chance plays die");
  await press("stop");
  await sees("#turn", /pays ann [1-6]/);
});

test("the computer's thinking can be stopped, and the play goes on", async () => {
  const { page, sees, pick, press, stop } = await visit();
  await pick("Connect four");
  await cell(page, "3, 5").click();
  await page.getByRole("button", { name: "3, 0: red" }).waitFor();
  await stop("Thinking");
  await sees("#turn", "The play is paused");
  await press("Undo");
  await sees("#turn", "Your move, as red");
  assert.equal(await page.locator(".board .disc").count(), 0);
});

test("on a phone every panel fits, and a tap plays", async () => {
  const { page, sees, pick } = await visit(host.url, {
    viewport: { width: 360, height: 680 },
    isMobile: true,
    hasTouch: true,
  });
  await page.selectOption("#against", "random");
  await pick("Othello");
  await page.locator(".cell[aria-disabled=false]").first().tap();
  await sees("#news", "white plays");
  for (const name of ["Source", "Play", "Solve", "Picture", "REPL", "Tutorial"]) {
    await page.getByRole("tab", { name }).tap();
    const panel = page.locator(`#${name.toLowerCase()}`);
    assert.ok(await panel.isVisible());
    assert.deepEqual(
      await panel.evaluate((panel) => [panel.scrollWidth, document.documentElement.scrollWidth]),
      [360, 360],
      name,
    );
    const unnamed = (await page.locator("body").ariaSnapshot()).match(
      /- (button|combobox|textbox|checkbox|spinbutton|img)(:| \[|$).*/gm,
    );
    assert.equal(unnamed, null, name);
  }
});
