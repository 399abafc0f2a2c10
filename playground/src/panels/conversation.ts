// The REPL's session. It follows the text in the editor, and gets its state back if its worker is lost.

import { Engine, type Options } from "../engine/engine";
import { Failure, Superseded, attempt } from "../engine/failure";
import type { Jobs, TextFile } from "../engine/protocol";
import type { Context } from "./context";
import type { Log } from "./log";

/** Something that changed the session, and can be done again. */
type Step = (options: Options) => Promise<unknown>;

function isMistake(thrown: unknown): thrown is Failure {
  return thrown instanceof Failure && !thrown.isCutShort;
}

export class Conversation {
  prompt = "ludex> ";
  private engine = new Engine();
  private journal: Step[] = [];
  /** The files as the session last read them. There are none if it must start anew. */
  private files: TextFile[] | undefined;
  private hasLoadFailed = false;
  /** Whether `:reload` would redo all of the first load. It would not if that was cut short, or failed before the fields were used. */
  private canReload = false;
  private isWorkerLost = false;
  /** Inputs wait for each other. */
  private turn = Promise.resolve();
  /** Stop and Run drop the inputs that are waiting, by counting this up. */
  private epoch = 0;

  constructor(
    private context: Context,
    private log: Log,
    private onPrompt: () => void,
  ) {
    context.workspace.on(["open", "start"], () => (this.files = undefined));
  }

  /** Runs the source in a new session. */
  restart(): Promise<void> {
    this.epoch += 1;
    this.engine.reset();
    this.files = undefined;
    return this.catchUp();
  }

  /** Brings the session up to date with the editor. */
  catchUp(): Promise<void> {
    return this.inTurn(() => this.prepare());
  }

  submit(input: string): Promise<void> {
    return this.inTurn(async () => {
      await this.prepare();
      this.log.print(this.prompt + input.trimEnd().replaceAll("\n", `\n${" ".repeat(this.prompt.length)}`), "input");
      if (this.hasLoadFailed) this.log.remark("The last run did not finish, so this answer may not fit the source.");
      const onlyAsks = await this.engine.job("only_asks", { input });
      await this.perform("Working", (options) => this.engine.job("submit", { input }, options), !onlyAsks);
    });
  }

  async complete(typed: string): Promise<Jobs["complete_input"][1] | null> {
    if (this.engine.isBusy || this.isWorkerLost) return null;
    return this.engine.job("complete_input", { typed }).catch((thrown: unknown) => {
      this.isWorkerLost ||= thrown instanceof Failure && thrown.isFatal;
      return null;
    });
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const { epoch } = this;
    const run = async () => {
      if (epoch !== this.epoch) throw new Superseded();
      await work();
    };
    const fail = (failure: Failure) => {
      this.log.fail(failure);
      this.isWorkerLost ||= failure.isFatal;
      if (failure.kind === "interrupted") this.epoch += 1;
    };
    const showPrompt = async () => {
      if (!this.isWorkerLost) this.prompt = await this.engine.job("prompt", {});
      this.onPrompt();
    };
    this.turn = this.turn.then(() => attempt(run, fail)).then(() => attempt(showPrompt, () => undefined));
    return this.turn;
  }

  private async prepare(): Promise<void> {
    const { files } = this.context.workspace.project;
    const isChanged = files !== this.files;
    if (this.files === undefined || (isChanged && !this.canReload)) return this.load();
    if (this.isWorkerLost) await this.restore();
    if (!isChanged) return;
    this.files = files;
    this.log.remark("The source has changed, so it runs again, with what you have typed since.");
    await this.read((options) => this.engine.job("submit", { input: ":reload" }, options));
  }

  private async load(): Promise<void> {
    const {
      subject,
      project: { files },
    } = this.context.workspace;
    this.engine.reset();
    [this.files, this.isWorkerLost, this.canReload] = [files, false, false];
    // This stands in for the load if that never finishes.
    const declare: Step = (options) => this.engine.job("declare", { subject }, { ...options, files });
    this.journal = [declare];
    this.log.print(`Running ${subject.file}`, "command");
    await this.read((options) => this.engine.job("load", { subject }, options));
    this.journal.shift();
    this.canReload = !this.hasLoadFailed || subject.game + subject.after === "";
  }

  /** Runs the source. After a mistake in it the session is still of use, so only other failures are thrown. */
  private async read(step: Step): Promise<void> {
    this.hasLoadFailed = true;
    try {
      await this.perform("Running", step, true);
      this.hasLoadFailed = false;
    } catch (thrown) {
      if (!isMistake(thrown)) throw thrown;
      this.log.fail(thrown);
    }
  }

  private async perform(label: string, step: Step, isKept: boolean): Promise<void> {
    const { files, journal } = this;
    const withFiles: Step = (options) => step({ ...options, files });
    try {
      await this.context.status.track(this.engine, label, this.log.listen, withFiles);
    } catch (thrown) {
      // The statements before a mistake stay done. What was cut short would only be cut short again.
      if (isKept && isMistake(thrown)) journal.push(withFiles);
      throw thrown;
    }
    if (isKept) journal.push(withFiles);
  }

  /** Repeats the journal in silence. */
  private async restore(): Promise<void> {
    this.engine.reset();
    await this.context.status.track(
      this.engine,
      "Restoring the REPL",
      () => undefined,
      async (options) => {
        for (const step of this.journal) {
          await step(options).catch((thrown: unknown) => {
            if (!isMistake(thrown)) throw thrown;
          });
        }
      },
    );
    this.isWorkerLost = false;
  }
}
