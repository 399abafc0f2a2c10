// CodeMirror's extensions for Ludex. All their knowledge of the language comes from `ludex::editor`.

import { type CompletionContext, type CompletionResult, autocompletion } from "@codemirror/autocomplete";
import { type Diagnostic, linter } from "@codemirror/lint";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  ViewPlugin,
  type ViewUpdate,
  hoverTooltip,
} from "@codemirror/view";

import { element, prose } from "../dom";
import { Engine } from "../engine/engine";
import { attempt } from "../engine/failure";
import type { TextFile } from "../engine/protocol";

/** Answers from the syntax alone, and so at once. */
export const syntax = new Engine();
/** Computes constants, which may take long. */
const checker = new Engine();

/** Colouring more characters than this at each key would slow the typing. */
const MOST_COLOURED = 200_000;

/** The icons that CodeMirror has, for the kinds of completion that it calls otherwise. */
const ICONS: Record<string, string> = {
  guess: "text",
  module: "namespace",
  game: "class",
  move: "method",
  field: "property",
  enumeration: "enum",
  member: "constant",
};

/** The name of the file in the editor, and all the files as they are now. */
type Sources = () => { file: string; files: TextFile[] };

const setColours = StateEffect.define<DecorationSet>();
const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(setColours))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Keeps one request under way at most, so that quick typing builds up no queue. */
class Highlighter {
  private isWaiting = false;
  private isDestroyed = false;

  constructor(private view: EditorView) {
    void this.refresh();
  }

  update({ docChanged }: ViewUpdate): void {
    if (docChanged && !this.isWaiting) void this.refresh();
  }

  destroy(): void {
    this.isDestroyed = true;
  }

  private async refresh(): Promise<void> {
    const { doc } = this.view.state;
    this.isWaiting = true;
    const stretches = await syntax
      .edit("highlight", { file: "text" }, { files: [{ name: "text", text: doc.sliceString(0, MOST_COLOURED) }] })
      .catch(() => []);
    this.isWaiting = false;
    if (this.isDestroyed) return;
    if (doc !== this.view.state.doc) return this.refresh();
    const marks = stretches
      .filter(([[from, to]]) => from < to)
      .map(([range, kind]) => Decoration.mark({ class: `token-${kind}` }).range(...range));
    this.view.dispatch({ effects: setColours.of(Decoration.set(marks)) });
  }
}

export const highlighting: Extension = [colours, ViewPlugin.fromClass(Highlighter)];

export function checking(sources: Sources): Extension {
  async function check(): Promise<Diagnostic[]> {
    const { file, files } = sources();
    let found: Diagnostic[] = [];
    if (checker.isBusy) checker.reset();
    await attempt(
      async () => {
        const problems = await checker.edit("check", { file }, { files });
        found = problems.map(({ range: [from, to], kind, message }) => ({
          from,
          to,
          message,
          severity: kind === "error" ? "error" : "warning",
        }));
      },
      ({ message }) =>
        (found = [{ from: 0, to: 0, severity: "warning", message: `the text could not be checked: ${message}` }]),
    );
    return found;
  }
  return linter(check, { delay: 350 });
}

export function hovering(sources: Sources): Extension {
  return hoverTooltip(
    async (_, offset) => {
      const { file, files } = sources();
      // Only the checker knows types.
      const hover = await (checker.isBusy ? syntax : checker)
        .edit("hover", { file, offset }, { files })
        .catch(() => null);
      if (hover === null) return null;
      const {
        range: [pos, end],
        head,
        role,
        paragraphs,
      } = hover;
      const dom = element(
        "div",
        "help",
        ...(head ? [element("pre", "", head)] : []),
        ...(role ? [role, ...paragraphs] : paragraphs).map(prose),
      );
      return { pos, end, above: true, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
}

export function completing(sources: Sources): Extension {
  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\d_]*\.?|import +"?/u)) return null;
    const { file, files } = sources();
    const found = await syntax.edit("complete", { file, offset: context.pos }, { files }).catch(() => null);
    if (found === null) return null;
    const options = found.options.map(({ text, kind, head, doc }) => ({
      label: text,
      type: ICONS[kind] ?? kind,
      info:
        head || doc
          ? () => element("div", "help", ...(head ? [element("pre", "", head)] : []), prose(doc ?? ""))
          : undefined,
    }));
    return { from: found.range[0], options, validFor: /^[\p{L}\d_]*$/u };
  }
  // Enter ends a line far more often than it means a suggestion, so none is selected at first.
  return autocompletion({ override: [complete], selectOnOpen: false });
}
