// Editing, asking and drawing, and what happens when work goes wrong.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { draw } from "../../tests/browser/support.js";
import { linkTo, visit } from "./visit.js";

const ENDLESS = "sum(a * b % coins for a in 0..30000 for b in 0..30000)";
const COINS =
  "game Coins {\n  players a, b\n  /// What is left.\n  var coins: 0..=4 = 4\n  move take(n in 1..=2) when n <= coins { coins -= n }\n  win(p) when stuck and mover != p\n}\n";

test("the editor colours, checks, describes, completes and formats", async () => {
  const { page, sees, write, source, press } = await visit(linkTo(COINS));
  await sees("#editor .token-keyword", "players");
  await write(`${COINS}use Coins\nprint "🎲", coin`);
  assert.equal(await sees(".cm-lintRange-error", "coin"), "coin");
  await press("1 problem");
  await sees(".cm-panel-lint", /unknown name `coin`.*did you mean `coins`/s);
  await page.keyboard.press("Escape");
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("Control+Space");
  await sees(".cm-tooltip-autocomplete", "coins");
  // CodeMirror ignores keys just after the list opens.
  await page.waitForTimeout(150);
  await page.keyboard.press("Tab");
  assert.match(await source(), /"🎲", coins$/);
  await page.locator("#problems").waitFor({ state: "hidden" });
  await page.keyboard.press("F1");
  await sees(".help", /var coins.*What is left/s);

  const loose = COINS.replaceAll("  ", "").replace(" = ", "=");
  await write(loose);
  await press("Format");
  await sees("#editor", "  var coins: 0..=4 = 4");
  assert.equal(await source(), COINS);
  await page.focus("#editor .cm-content");
  await page.keyboard.press("ControlOrMeta+z");
  assert.equal(await source(), loose);
  await write("game {");
  await press("Format");
  await sees(".notice", "cannot be formatted");
});

test("every button of the tutorial gives what the tutorial says", async () => {
  const { page, sees, tab } = await visit();
  const buttons = await page.locator("#tutorial button").all();
  assert.ok(buttons.length > 15);
  for (const button of buttons) {
    await tab("Tutorial");
    const { command, example } = JSON.parse(await button.getAttribute("value"));
    const block = await button.evaluate((button) => button.previousElementSibling.textContent);
    await button.click();
    await sees("#files [aria-pressed=true]", example.replace("tutorial/", ""));
    if (command === "draw") await page.locator("#canvas img").waitFor();
    else if (command === "play") await sees("#turn", "Your move");
    else if (command !== "open") {
      const lines = block
        .split("\n")
        .slice(1)
        .filter((line) => !/^(\.\.\.|\w+> :quit|)$/.test(line));
      const pattern = lines.map((line) => line.replace(/[^\w ]/g, "\\$&")).join("\\s*");
      await sees(["solve", "nash"].includes(command) ? "#answers" : "#transcript", new RegExp(`${pattern}\\s*$`));
    }
  }
  assert.equal(await page.locator(".diagnostic.error, optgroup[label='Your games']").count(), 0);
});

test("a picture is the command's own, in the panel, as a download and in the REPL", async () => {
  const { page, sees, pick, tab, press, enter, downloaded } = await visit();
  await pick("Kuhn");
  await tab("Picture");
  await page.check("#best");
  const address = await page.locator("#canvas img").getAttribute("src");
  assert.equal(decodeURIComponent(address.split(",")[1]), readFileSync(draw("svg", ["std:kuhn", "--solve"]), "utf8"));
  await page.selectOption("#picture-suffix", ".dot");
  assert.deepEqual(await downloaded(() => press("Download")), {
    name: "kuhn.dot",
    text: readFileSync(draw("dot", ["std:kuhn", "--solve"]), "utf8"),
  });
  await enter(":draw deal.svg --depth 1");
  await sees("#transcript", "drew the tree in deal.svg");
  assert.ok(
    await page.locator("#transcript img").evaluate(async (image) => (await image.decode(), image.naturalWidth > 0)),
  );
});

test("the REPL follows the editor, takes several lines, and has a history", async () => {
  const { page, sees, write, enter, press } = await visit(linkTo(COINS));
  await enter("def twice(x) = (");
  await page.locator("#input .cm-line").nth(1).waitFor();
  await enter("100 * x)");
  await enter("play take(1)");
  await enter("twice(coins)");
  await sees(".output", /^300$/);
  await write(COINS.replaceAll("4", "8"));
  await page.focus("#input .cm-content");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await sees(".output", /^700$/);

  await write(`${COINS}use Coins\nassert wins(b)`);
  await page.keyboard.press("ControlOrMeta+Enter");
  await press("Go to line 9");
  assert.equal(await page.locator("#editor .cm-activeLine").innerText(), "assert wins(b)");
});

test("the REPL starts where the fields say, once a mistake in the source is mended", async () => {
  const { sees, write, use, enter } = await visit(linkTo("game {"));
  await use("Coins");
  await enter("1 + 1");
  await sees(".output", "2");
  await write(COINS + COINS.replace("Coins", "Other").replaceAll("4", "8"));
  await enter("coins * 11");
  await sees(".output", "44");
});

test("long work shows progress, leaves the editor free, and stops without loss", async () => {
  const { page, sees, pick, tab, press, write, source, enter, stop } = await visit();
  await pick("Connect four");
  await tab("Solve");
  await press("Count");
  await sees("#figures", /[1-9][\d,]* positions/);
  await write(`${COINS}print nope`);
  await sees(".cm-lintRange-error", "nope");
  await stop("Counting");
  await sees("#answers", "Stopped.");
  assert.equal(await source(), `${COINS}print nope`);

  await write(COINS);
  await enter("let kept = 6 * 7");
  await sees(".input", "let kept");
  let workers = 0;
  page.on("worker", () => workers++);
  // The first statement is done before Stop, and only the very same worker can know that.
  await enter(`play take(2)\nprint "begun"\n${ENDLESS}`);
  await sees(".output", "begun");
  await stop("Working");
  await sees("#transcript", "Stopped.");
  await enter("(kept, coins)");
  await sees(".output", "(42, 2)");
  assert.equal(workers, 0);
});

test("limits, a full stack and exhausted memory give a message, and the REPL keeps its state", async () => {
  const { page, sees, enter, limit } = await visit(linkTo(COINS));
  await enter("def down(n) = if n == 0 then 0 else 1 + down(n - 1)");
  await enter("play take(1)");
  let round = 0;
  /** @param {string} input @param {string} message */
  async function survives(input, message) {
    await enter(input);
    await sees(".diagnostic", message);
    await enter(`(coins, down(${++round}))`);
    await sees(".output", `(3, ${round})`);
  }
  await survives("down(9000)", "too deeply for the browser's stack");
  await limit("#mebibytes", "64");
  await survives("[x for x in 0..30000000][5]", "the memory limit of 64 MiB was reached");
  // So little is not even enough to look at the limit, and an allocation fails.
  await page.locator("#mebibytes").evaluate((list) => list.add(new Option("4", "4", false, true)));
  await enter("1");
  await sees(".diagnostic", "the memory ran out");
  await limit("#mebibytes", "64");
  await limit("#seconds", "1");
  await survives(ENDLESS, "the time limit of 1 s was reached");
});

test("a source whose statement traps still gives the REPL its declarations", async () => {
  const { sees, enter, press } = await visit(
    linkTo(`def down(n) = if n == 0 then 0 else 1 + down(n - 1)\n${COINS}print down(9000)`),
  );
  await press("Run");
  await sees(".diagnostic", "too deeply");
  await enter("(coins, down(2))");
  await sees("#transcript", /did not finish.*\(4, 2\)/s);
});

test("a worker that does not hear Stop is ended, and the REPL is restored", async () => {
  const { page, sees, enter, stop } = await visit(linkTo(COINS));
  await page.evaluate(() => (URL.revokeObjectURL = () => undefined));
  await enter("play take(1)");
  await enter(ENDLESS);
  await stop("Working");
  await sees("#transcript", "Stopped.");
  await enter("coins * 111");
  await sees(".output", "333");
});
