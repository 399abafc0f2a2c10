// Joins the parts of the page.

import { byId, notify } from "./dom";
import { Editor } from "./editor/editor";
import { compiled } from "./engine/engine";
import { workOffline } from "./offline/register";
import type { Context } from "./panels/context";
import { PicturePanel } from "./panels/picture";
import { ReplPanel } from "./panels/repl";
import { SolvePanel } from "./panels/solve";
import { Status } from "./panels/status";
import { Tabs } from "./panels/tabs";
import { setUpTutorial } from "./panels/tutorial";
import { PlayPanel } from "./play/panel";
import { followLink, setUpFiles } from "./projects/files";
import { setUpPicker } from "./projects/picker";
import { Workspace } from "./projects/workspace";

const workspace = new Workspace();
const tabs = new Tabs();
const editor = new Editor(workspace, run);
const context: Context = {
  workspace,
  tabs,
  status: new Status(),
  reveal({ file, line, column }) {
    const name = file.replace(/^(\.\/)+/, "");
    if (!workspace.project.files.some((other) => other.name === name)) return;
    if (name !== workspace.project.open) workspace.openFile(name);
    tabs.select("source");
    editor.goTo(line, column);
  },
};
const { conversation } = new ReplPanel(context);

function run(): void {
  tabs.select("repl");
  void conversation.restart();
}

setUpPicker(workspace);
setUpFiles(workspace);
setUpTutorial(context, {
  solve: new SolvePanel(context),
  picture: new PicturePanel(context),
  play: new PlayPanel(context),
  conversation,
});
byId("run").onclick = run;
byId("menu").addEventListener(
  "click",
  ({ target }) => target instanceof HTMLButtonElement && byId("menu").hidePopover(),
);
addEventListener("hashchange", () => void followLink(workspace));
void followLink(workspace).then(() => tabs.select("play"));

compiled.then(
  // Without a network there is nothing to install, and the version that is kept goes on working.
  () => workOffline().catch(() => undefined),
  ({ message }: Error) =>
    notify(
      "module",
      `Ludex could not be loaded: ${message}. Reload the page, which must come from a web server and not from a file.`,
    ),
);
