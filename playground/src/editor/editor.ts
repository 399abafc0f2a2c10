// The editor of the open file.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { isolateHistory } from "@codemirror/commands";
import { indentService } from "@codemirror/language";
import { diagnosticCount, lintGutter, lintKeymap, openLintPanel } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Prec } from "@codemirror/state";
import {
  EditorView,
  type ViewUpdate,
  activateHover,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";

import { byId, dismiss, notify } from "../dom";
import { attempt } from "../engine/failure";
import { isLudex } from "../projects/project";
import type { Workspace } from "../projects/workspace";
import { basics } from "./keys";
import { checking, completing, highlighting, hovering, syntax } from "./language";

/** A new line is indented as the one before, or further after an opening bracket. */
const indentation = indentService.of((context, offset) => {
  const before = context.lineAt(offset, -1);
  return context.lineIndent(before.from, -1) + (/[{([]\s*$/.test(before.text) ? context.unit : 0);
});

export class Editor {
  private view = new EditorView({ parent: byId("editor") });

  constructor(
    private workspace: Workspace,
    private run: () => void,
  ) {
    workspace.on(["open"], () => this.show());
    byId("format").onclick = () => this.format();
    byId("problems").onclick = () => openLintPanel(this.view);
    this.show();
  }

  /** Lines and columns count from 1. */
  goTo(lineNumber: number, column: number): void {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(lineNumber, doc.lines));
    const anchor = line.from + [...line.text].slice(0, column - 1).join("").length;
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  private show(): void {
    const { name, text } = this.workspace.file;
    const sources = () => ({ file: name, files: this.workspace.project.files });
    const command = (key: string, act: (view: EditorView) => unknown) => ({
      key,
      run: (view: EditorView) => (act(view), true),
    });
    const describe = (view: EditorView) => activateHover(view, view.state.selection.main.head, 1);
    const extensions = [
      Prec.high(
        keymap.of([
          command("Mod-Enter", this.run),
          command("Shift-Alt-f", () => this.format()),
          command("F1", describe),
        ]),
      ),
      keymap.of([...closeBracketsKeymap, ...searchKeymap, ...lintKeymap]),
      basics("Source"),
      [lintGutter(), lineNumbers(), highlightActiveLine(), highlightActiveLineGutter(), closeBrackets(), indentation],
      EditorState.languageData.of(() => [
        { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
      ]),
      EditorView.updateListener.of((update) => this.follow(update)),
      checking(sources),
      isLudex(name) ? [highlighting, hovering(sources), completing(sources)] : [],
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    byId("format", "button").disabled = !isLudex(name);
    byId("problems").hidden = true;
  }

  private follow({ docChanged, state }: ViewUpdate): void {
    if (docChanged) this.workspace.setText(state.doc.toString());
    const count = diagnosticCount(state);
    byId("problems").hidden = count === 0;
    byId("problems").textContent = count === 1 ? "1 problem" : `${count} problems`;
  }

  private async format(): Promise<void> {
    const { file } = this.workspace;
    if (!isLudex(file.name)) return;
    dismiss("format");
    await attempt(
      async () => {
        const text = await syntax.edit("format", { file: file.name }, { files: [file] });
        if (file !== this.workspace.file || text === file.text) return;
        const { number } = this.view.state.doc.lineAt(this.view.state.selection.main.head);
        const anchor = text.split("\n", number - 1).reduce((length, line) => length + line.length + 1, 0);
        this.view.dispatch({
          changes: { from: 0, to: file.text.length, insert: text },
          selection: { anchor: Math.min(anchor, text.length) },
          annotations: isolateHistory.of("full"),
          scrollIntoView: true,
        });
      },
      ({ message }) => notify("format", `The text cannot be formatted: ${message}.`),
    );
  }
}
