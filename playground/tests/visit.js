// What the tests of the page share: one browser, one host, and a new visitor for each test.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach } from "node:test";
import { deflateSync } from "node:zlib";

import { launch, serve } from "./browser.js";

const browser = await launch();
export const host = await serve();

/** Errors, breaches of the security policy, and requests to other sites. @type {string[]} */
const troubles = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(troubles.splice(0), []);
});
after(() => Promise.all([browser.close(), host.close()]));

/** Written without the page's code. @param {unknown} json */
export const fragmentOf = (json) => `#game=1.${deflateSync(JSON.stringify(json)).toString("base64url")}`;
export const linkTo = (/** @type {string} */ text, name = "a.game") =>
  host.url + fragmentOf({ files: [{ name, text }], open: name, game: "", after: "" });

/** @param {import("playwright-core").BrowserContextOptions} options */
export async function visit(url = host.url, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    serviceWorkers: "block",
    ...options,
  });
  context.setDefaultTimeout(20_000);
  context.on("weberror", (error) => troubles.push(String(error.error().stack)));
  context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && troubles.push(message.text()));
  context.on(
    "request",
    (request) => !/^(blob:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) && troubles.push(request.url()),
  );
  return openTab(context, url);
}

/** @param {import("playwright-core").BrowserContext} context */
export async function openTab(context, url = host.url) {
  const page = await context.newPage();
  await page.goto(url);
  const visitor = {
    page,
    /** Waits until an element has some text, and gives all that it has. @param {string} selector @param {string | RegExp} hasText */
    async sees(selector, hasText) {
      const found = page.locator(selector).filter({ hasText }).last();
      return found
        .innerText()
        .catch(async () =>
          assert.fail(`no ${hasText} in ${selector}: ${await page.locator(selector).allInnerTexts()}`),
        );
    },
    /** @param {string} name */
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    /** @param {string} name */
    tab: (name) => page.getByRole("tab", { name }).click(),
    /** @param {string} label */
    pick: (label) => page.selectOption("#picker", { label }),
    /** @param {string} name */
    async menu(name) {
      await visitor.press("Menu");
      await visitor.press(name);
    },
    /** @param {string} selector @param {string} value */
    async limit(selector, value) {
      await visitor.press("Menu");
      await page.selectOption(selector, value);
      await page.keyboard.press("Escape");
    },
    source: async () => (await page.locator("#editor .cm-line").allTextContents()).join("\n"),
    /** Replaces the editor's text. @param {string} text */
    async write(text) {
      await page.focus("#editor .cm-content");
      await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.insertText(text);
    },
    /** @param {string} input */
    async enter(input) {
      await visitor.tab("REPL");
      await page.focus("#input .cm-content");
      await page.keyboard.insertText(input);
      await page.keyboard.press("Enter");
    },
    /** @param {string} game */
    async use(game) {
      await page.fill("#game", game);
      await page.keyboard.press("Enter");
    },
    /** Presses Stop once there is something to stop. @param {string} doing */
    async stop(doing) {
      await visitor.sees("#doing", doing);
      await visitor.press("Stop");
    },
    /** @param {Record<string, string | Buffer>} files */
    async open(files, item = "Open files…") {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), visitor.menu(item)]);
      await chooser.setFiles(
        Object.entries(files).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) })),
      );
    },
    /** @param {() => Promise<unknown>} act */
    async downloaded(act) {
      const [download] = await Promise.all([page.waitForEvent("download"), act()]);
      return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
    },
  };
  return visitor;
}
