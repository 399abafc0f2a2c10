// The panel for values, equilibria and counts. Each answer stands under the command that would give it.

import { byId, onSubmit } from "../dom";
import { Engine } from "../engine/engine";
import { attempt } from "../engine/failure";
import type { Question } from "../engine/protocol";
import { stem } from "../projects/project";
import type { Context } from "./context";
import { Log } from "./log";

/** As a shell would need it. */
function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export class SolvePanel {
  private engine = new Engine();
  private log: Log;

  constructor(private context: Context) {
    this.log = new Log(byId("answers"), context.reveal);
    onSubmit("solving", () => this.solve());
    onSubmit("equilibria", () => this.nash());
    byId("count").onclick = () => this.ask("Counting", "count", [], { count: {} });
    onSubmit("converting", () => {
      const output = stem(context.workspace.file.name) + byId("suffix", "select").value;
      // The library will not write over a source.
      const free = output === context.workspace.file.name ? `converted-${output}` : output;
      return this.ask("Converting", "convert", ["-o", free], { convert: { output: free } });
    });
  }

  solve(): Promise<void> {
    const solve = { strategies: byId("strategies", "input").checked, all: byId("all", "input").checked };
    return this.ask(
      "Solving",
      "solve",
      Object.entries(solve).flatMap(([flag, isSet]) => (isSet ? `--${flag}` : [])),
      { solve },
    );
  }

  nash(): Promise<void> {
    const concept = byId("concept", "select").value;
    return this.ask("Finding equilibria", "nash", concept === "all" ? [] : [`--${concept}`], { nash: { concept } });
  }

  private ask(label: string, command: string, flags: string[], question: Question): Promise<void> {
    const {
      engine,
      log,
      context: {
        workspace: {
          subject,
          project: { files },
        },
        status,
      },
    } = this;
    const start = (["game", "after"] as const).flatMap((flag) =>
      subject[flag].trim() === "" ? [] : [`--${flag}`, subject[flag]],
    );
    if (engine.isBusy) log.remark("Stopped.");
    engine.reset();
    log.print(["ludex", command, subject.file, ...start, ...flags].map(quoted).join(" "), "command");
    return attempt(async () => {
      const { text } = await status.track(engine, label, log.listen, (options) =>
        engine.job("ask", { subject, question }, { ...options, files }),
      );
      if (text !== "") log.print(text);
    }, log.fail);
  }
}
