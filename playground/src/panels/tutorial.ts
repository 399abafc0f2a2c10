// The buttons in the tutorial, each of which does here what a block of it does in a terminal.

import { byId } from "../dom";
import type { PlayPanel } from "../play/panel";
import type { Context } from "./context";
import type { Conversation } from "./conversation";
import type { PicturePanel } from "./picture";
import type { SolvePanel } from "./solve";

/** What `scripts/tutorial.js` makes of a block. */
interface Exercise {
  example: string;
  command: "open" | "solve" | "nash" | "draw" | "play" | "run" | "repl";
  flags: Partial<Record<string, string | boolean>>;
  inputs: string[];
}

interface Panels {
  solve: SolvePanel;
  picture: PicturePanel;
  play: PlayPanel;
  conversation: Conversation;
}

export function setUpTutorial({ workspace, tabs }: Context, { solve, picture, play, conversation }: Panels): void {
  async function perform({ example, command, flags, inputs }: Exercise): Promise<void> {
    workspace.visit(example, String(flags.game ?? ""), String(flags.after ?? ""));
    tabs.select(
      (
        {
          open: "source",
          solve: "solve",
          nash: "solve",
          draw: "picture",
          play: "play",
          run: "repl",
          repl: "repl",
        } as const
      )[command],
    );
    if (command === "solve") {
      byId("strategies", "input").checked = flags.strategies === true;
      byId("all", "input").checked = false;
      await solve.solve();
    } else if (command === "nash") {
      byId("concept", "select").value = "all";
      await solve.nash();
    } else if (command === "draw") {
      byId("best", "input").checked = flags.solve === true;
      await picture.draw();
    } else if (command === "play") {
      await play.start();
    } else if (command !== "open") {
      await Promise.all([conversation.restart(), ...inputs.map((input) => conversation.submit(input))]);
    }
  }

  for (const button of byId("tutorial").querySelectorAll("button")) {
    button.onclick = () => perform(JSON.parse(button.value) as Exercise);
  }
}
