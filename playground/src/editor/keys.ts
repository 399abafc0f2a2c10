// What the editor and the REPL's input have in common.

import { acceptCompletion, moveCompletionSelection, selectedCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";

/** Tab takes a suggestion if some are listed. Otherwise it moves the focus, as everywhere. */
function takeSuggestion(view: EditorView): boolean {
  return (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);
}

export function basics(label: string): Extension {
  return [
    history(),
    bracketMatching(),
    highlightSpecialChars(),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label }),
    keymap.of([{ key: "Tab", run: takeSuggestion }, ...defaultKeymap, ...historyKeymap]),
  ];
}
