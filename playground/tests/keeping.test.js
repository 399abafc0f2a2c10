// Nothing that the user wrote is lost, and nothing that a stranger wrote is run: storage, links, files and deployments.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import { HOSTILE, HOSTILE_LABELS, folder, root } from "../../tests/browser/support.js";
import { writeSite } from "../scripts/site.js";
import { serve } from "./browser.js";
import { binary } from "./module.js";
import { fragmentOf, host, linkTo, openTab, visit } from "./visit.js";

const MINE = "// Zoë's own\ngame Mine {\n  players a\n  move m\n  end when true\n}\n";
const fixture = (/** @type {string} */ name) => readFileSync(join(import.meta.dirname, name), "utf8").trim();

test("the user's text survives a reload, an example, a file, a link and another tab", async () => {
  const { page, sees, write, source, pick, open } = await visit();
  await write(MINE);
  await page.reload();
  assert.equal(await source(), MINE);
  await page.selectOption("#picker", "stdlib/tic_tac_toe.game");
  await sees("#editor", "game TicTacToe");
  await open({ "tic_tac_toe.game": "// opened" });
  await sees("#editor", "// opened");
  await page.goto(linkTo("// linked", "tic_tac_toe.game"));
  await sees("#editor", "// linked");
  await pick("tic_tac_toe.game");
  assert.equal(await source(), MINE);

  const other = await openTab(page.context());
  await other.write("// from the other tab");
  await write("// from the first tab");
  const texts = [];
  for (const label of await page.locator("optgroup[label='Your games'] option").allTextContents()) {
    await pick(label);
    texts.push(await source());
  }
  assert.deepEqual(texts.sort(), ["// from the first tab", "// from the other tab", "// linked", "// opened"]);
});

test("files are added, renamed and deleted one at a time", async () => {
  const { page, sees, source, open, menu } = await visit(linkTo(MINE));
  await sees("#files", "a.game");
  await open({ "a.game": "// added" }, "Add files to this game…");
  await sees("#files", "a-2.game");
  page.on("dialog", (dialog) => dialog.accept("std:b.game"));
  await menu("Rename this file…");
  await sees("#files", "std_b.game");
  assert.equal(await source(), MINE);
  await menu("Delete this file…");
  await page.reload();
  assert.equal(await source(), "// added");
  await menu("Delete this file…");
  await sees("#editor", "game TicTacToe");
  assert.equal(await page.locator("optgroup[label='Your games']").count(), 0);
});

test("what version 1 stored and linked still opens", async () => {
  const { page, sees, pick, tab, press } = await visit(host.url + fixture("format-1.link"));
  await sees("#files", /proof\.game.*nim\.game/s);
  await tab("Solve");
  await press("Solve");
  await sees("#answers", /--game 'Nim\(\[3, 4, 5\]\)' --after 'take\(0, 1\)'.*bob wins/s);
  await page.evaluate((stored) => localStorage.setItem("ludex.project.old", stored), fixture("format-1.json"));
  await page.reload();
  await pick("kept.game");
  await sees("#editor", "// Kept since format 1 ♠");
});

test("a link that is shared opens the same game for someone else", async () => {
  const { page, pick, use, press, source } = await visit();
  await pick("proof.game");
  await use("Nim([2, 1])");
  await press("Share");
  await page.locator("#link").waitFor();
  const other = await visit(await page.inputValue("#link"));
  await other.sees("#variables", "[2, 1]");
  assert.equal(await other.source(), await source());
  assert.equal(other.page.url(), host.url);
});

test("damaged, oversized and newer links and stores get a message, and change nothing", async () => {
  const { page, sees, write, source, press, downloaded } = await visit();
  await write(MINE);
  const good = fixture("format-1.link");
  const holding = (/** @type {unknown[]} */ files) => fragmentOf({ files, open: "a", game: "", after: "" });
  for (const [fragment, message] of [
    [good.slice(0, -9), "cut short"],
    [good.replace("=1.", "=2."), "newer version"],
    ["#game=1.%%%", "damaged"],
    [`#game=1.${"A".repeat(70_000)}`, "longer than the limit"],
    [fragmentOf(null), "damaged"],
    [holding([{ name: "a", text: " ".repeat(20 << 20) }]), "more than the limit of 2 MiB"],
    [holding(Array.from({ length: 101 }, (_, place) => ({ name: "a".repeat(place + 1), text: "" }))), "100 files"],
    [holding([{ name: "a", text: 1 }]), "damaged"],
  ]) {
    await page.goto(host.url + fragment);
    await sees(".notice", message);
    await press("Dismiss");
    assert.equal(await source(), MINE);
  }
  await page.evaluate(() =>
    Object.assign(localStorage, { "ludex.project.x": '{"format":1,"fil', "ludex.project.y": '{"format":2}' }),
  );
  await page.reload();
  await sees("#notices", /is damaged.*newer version/s);
  assert.equal(
    (await downloaded(() => page.getByRole("button", { name: "Download it" }).first().click())).text,
    '{"format":1,"fil',
  );
  assert.equal(await source(), MINE);
  await write(`// ${randomBytes(60_000).toString("hex")}`);
  await press("Share");
  await sees(".notice", "too large for a link");
});

test("when storage is full the user is told, and the text stays in the page", async () => {
  const { page, sees, write, source, pick } = await visit();
  await page.evaluate(() => {
    for (let size = 1 << 22; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // The next is half as large.
      }
    }
  });
  await write(MINE);
  await sees(".notice", "is not being saved");
  await pick("Nim");
  await pick("tic_tac_toe.game");
  assert.equal(await source(), MINE);
});

test("files open as people save them, and download", async () => {
  const { sees, source, open, menu, downloaded, tab, press } = await visit();
  const windows = MINE.replaceAll("\n", "\r\n");
  const forms = {
    marked: `\uFEFF${windows}`,
    wide: Buffer.from(`\uFEFF${windows}`, "utf16le"),
    mac: MINE.replaceAll("\n", "\r"),
    latin: Buffer.from(MINE, "latin1"),
  };
  for (const [name, bytes] of Object.entries(forms)) {
    await open({ [`${name}.game`]: bytes });
    await sees("#files", name);
    assert.equal(await source(), MINE);
  }
  await sees(".notice", "latin.game, line 1: this is not UTF-8");
  assert.deepEqual(await downloaded(() => menu("Download this file")), { name: "latin.game", text: MINE });
  await open({ "paper.game": "%PDF-1.7", "huge.game": " ".repeat(3 << 20) });
  await sees("#notices", /it is a PDF document.*huge.game is larger than/s);
  await sees("#files", "latin.game");

  await open({ "pennies.nfg": 'NFG 1 R "Pennies" { "ann" "ben" } { 2 2 }\r\n2 -2 -1 1 -1 1 1 -1\r\n' });
  await sees("#files", "pennies.nfg");
  await tab("Solve");
  await press("Equilibria");
  await sees("#answers", "payoff ann 1/5, ben -1/5");
  await press("Convert");
  const { name, text } = await downloaded(() => press("Download pennies.efg"));
  await open({ [name]: text, "main.game": 'import "pennies.efg"\nuse pennies' });
  await sees("#files", /main\.game.*pennies\.efg/s);
  await press("Solve");
  await sees("#answers", /solve main\.game.*ann 1\/5/s);
});

for (const file of [HOSTILE, HOSTILE_LABELS]) {
  test(`all of ${file} stays text`, async () => {
    const name = '<img src=x onerror="window.hit=1">.game';
    const { page, sees, tab, press, enter } = await visit(linkTo(readFileSync(join(root, file), "utf8"), name));
    await sees("#files", name);
    await page.locator("#list-all").evaluate((box) => box.click());
    await sees("#moves", file === HOSTILE ? "żółć" : "<img src=x>");
    await page.locator(".move").first().click();
    await sees("#play", file === HOSTILE ? "</script><script>" : "<b>");
    await tab("Solve");
    await press("Equilibria");
    await sees("#answers", /equilibri/);
    await tab("Picture");
    await page.locator("#canvas img").evaluate((image) => image.decode());
    await enter('print "<img src=x>"');
    await sees(".output", "<img src=x>");
    await page.locator("#editor .cm-line", { hasText: /^game/ }).click();
    for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("F1");
    await sees(".help", file === HOSTILE ? "Hostile" : "<img src=x");
    assert.equal(await page.locator("body :is(script, b, img[src=x])").count(), 0);
    assert.equal(await page.evaluate(() => window.hit), undefined);
  });
}

test("the security policy would stop a script that got into the page", async () => {
  const { page } = await visit();
  page.context().removeAllListeners("console");
  const breach = await page.evaluate(
    () =>
      new Promise((report) => {
        addEventListener("securitypolicyviolation", ({ blockedURI }) => report(blockedURI));
        document.body.append(Object.assign(document.createElement("script"), { textContent: "window.hit = 1" }));
      }),
  );
  assert.deepEqual([breach, await page.evaluate(() => window.hit)], ["inline", undefined]);
});

test("the site takes up a new deployment, and then works without its host", async (context) => {
  const own = await serve();
  context.after(own.close);
  const { page, sees, write, source, press, pick } = await visit(own.url, { serviceWorkers: "allow" });
  await write(MINE);
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  const script = () => page.locator("script[src]").getAttribute("src");
  const first = await script();

  // An empty custom section makes it another module.
  own.folder = join(folder, "site");
  writeSite(own.folder, deflateSync(Buffer.concat([binary, Buffer.from([0, 1, 0])]), { level: 0 }));
  await page.reload();
  await Promise.all([page.waitForEvent("load"), press("Reload")]);
  assert.notEqual(await script(), first);
  assert.equal((await page.evaluate(() => caches.keys())).length, 1);

  own.close();
  await page.goto(`${own.url}index.html?from=elsewhere`);
  assert.equal(await source(), MINE);
  await pick("Nim");
  await sees("#turn", "Your move, as alice");
});
