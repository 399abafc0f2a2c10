// Makes a panel of docs/tutorial.md, with a button under each block that the playground can carry out.

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { parseArgs } from "node:util";
import { Marked } from "marked";

import { root, withImports } from "./examples.js";

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);

/**
 * What a transcript does, in the terms of `src/panels/tutorial.ts`. There is nothing if no panel has its command.
 * @param {string} transcript
 */
function exerciseOf(transcript) {
  const [line, ...rest] = transcript.split("\n");
  const args = Array.from(line.matchAll(/'([^']*)'|\S+/g), ([word, quoted]) => quoted ?? word).slice(2);
  const text = /** @type {const} */ ({ type: "string" });
  const { values: flags, positionals } = parseArgs({
    args,
    strict: false,
    options: { game: text, after: text, o: text },
  });
  const [command, file, ...expressions] = positionals[0].endsWith(".game") ? ["repl", ...positionals] : positionals;
  const typed = rest.flatMap((line) => /^\w+> (?!:quit)(.*)/.exec(line)?.[1] ?? []);
  const exercise = { example: `tutorial/${file}`, command, flags, inputs: command === "repl" ? typed : [] };
  if (command === "eval") return { ...exercise, command: "repl", inputs: expressions };
  return ["solve", "nash", "draw", "play", "run", "repl"].includes(command) ? exercise : undefined;
}

export function tutorial() {
  /** @type {Map<string, string>} */
  const files = new Map();
  /** @param {string} label @param {object | undefined} exercise */
  const button = (label, exercise) =>
    exercise ? `<button value="${escaped(JSON.stringify(exercise))}">${escaped(label)}</button>` : "";
  const marked = new Marked({
    renderer: {
      code({ text, lang = "" }) {
        const name = /file=(\S+)/.exec(lang)?.[1];
        const block = `<pre>${escaped(text)}</pre>`;
        if (name === undefined) return block + button("Try it", lang === "console" ? exerciseOf(text) : undefined);
        files.set(name, `${text}\n`);
        return block + button(`Open ${name}`, { example: `tutorial/${name}`, command: "open", flags: {}, inputs: [] });
      },
      // The page has a first heading of its own.
      heading({ tokens, depth }) {
        return `<h${depth + 1}>${this.parser.parseInline(tokens)}</h${depth + 1}>`;
      },
      // The rest of the manual is not part of the site.
      link({ tokens, href }) {
        return `${this.parser.parseInline(tokens)} (<code>${escaped(posix.join("docs", href))}</code>)`;
      },
      image({ href, text }) {
        return `<img alt="${escaped(text)}" src="data:image/svg+xml;base64,${readFileSync(join(root, "docs", href), "base64")}">`;
      },
    },
  });
  const html = marked.parse(readFileSync(join(root, "docs/tutorial.md"), "utf8"), { async: false });
  const examples = [...files.keys()].map((name) => ({
    id: `tutorial/${name}`,
    group: "The tutorial",
    title: name,
    files: withImports(name, (name) => files.get(name) ?? ""),
  }));
  return { html, examples };
}
