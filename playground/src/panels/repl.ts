// The REPL's panel: its transcript, and an input with a history and completion.

import { type CompletionContext, autocompletion } from "@codemirror/autocomplete";
import { insertNewline } from "@codemirror/commands";
import { EditorView, keymap, placeholder } from "@codemirror/view";

import { byId } from "../dom";
import { basics } from "../editor/keys";
import { highlighting, syntax } from "../editor/language";
import type { Context } from "./context";
import { Conversation } from "./conversation";
import { Log } from "./log";

export class ReplPanel {
  readonly conversation: Conversation;
  private view: EditorView;
  /** The earlier inputs, and last the one being typed. */
  private history = [""];
  private recalled = 0;

  constructor(context: Context) {
    const log = new Log(byId("transcript"), context.reveal);
    const conversation = new Conversation(context, log, () => (byId("prompt").textContent = conversation.prompt));
    this.conversation = conversation;
    const complete = async ({ state, pos, explicit }: CompletionContext) => {
      const { from, text } = state.doc.lineAt(pos);
      const typed = text.slice(0, pos - from);
      const found = explicit || /([\p{L}_:]|^play )$/u.test(typed) ? await conversation.complete(typed) : null;
      return found && { from: from + found.from, options: found.options.map((label) => ({ label })), filter: false };
    };
    const keys = keymap.of([
      { key: "Enter", run: () => (void this.enter(), true), shift: insertNewline },
      { key: "ArrowUp", run: () => this.recall(-1) },
      { key: "ArrowDown", run: () => this.recall(1) },
    ]);
    const extensions = [
      keys,
      basics("REPL input"),
      highlighting,
      autocompletion({ override: [complete], selectOnOpen: false, icons: false, aboveCursor: true }),
      placeholder("an expression, play MOVE, or :help"),
      EditorView.domEventHandlers({ focus: () => void conversation.catchUp() }),
    ];
    this.view = new EditorView({ parent: byId("input"), extensions });
    byId("enter").onclick = () => [this.enter(), this.view.focus()];
  }

  private async enter(): Promise<void> {
    const input = this.view.state.doc.toString();
    if (input.trim() === "") return;
    // It is taken away at once, since the next line may be typed before the answer comes.
    this.replace("");
    if (await syntax.edit("is_unfinished", { input }).catch(() => false))
      return this.replace(`${input}\n${this.view.state.doc.toString()}`);
    this.history.splice(-1, 1, input.trimEnd(), "");
    this.recalled = this.history.length - 1;
    await this.conversation.submit(input);
  }

  /** The arrows move within an input of several lines, and through the history from its ends. */
  private recall(step: -1 | 1): boolean {
    const { doc, selection } = this.view.state;
    if (
      doc.lineAt(selection.main.head).number !== (step < 0 ? 1 : doc.lines) ||
      !(this.recalled + step in this.history)
    )
      return false;
    if (this.recalled === this.history.length - 1) this.history[this.recalled] = doc.toString();
    this.recalled += step;
    this.replace(this.history[this.recalled]);
    return true;
  }

  private replace(text: string): void {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: text.length },
    });
  }
}
