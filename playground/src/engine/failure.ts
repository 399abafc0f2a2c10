// Why a request gave no answer.

import type { Diagnostic, Kind } from "./protocol";

export class Failure extends Error {
  constructor(
    readonly diagnostics: Diagnostic[],
    /** Whether the worker is gone, with all that it held. */
    readonly isFatal = false,
    /** What had been found when a limit was reached. */
    readonly partial: string | null = null,
  ) {
    super(diagnostics[0].message);
  }

  static fatal(kind: Kind, message: string, note?: string): Failure {
    const text = `error: ${message}${note === undefined ? "" : `\n = ${note}`}`;
    return new Failure([{ kind, message, text, place: null }], true);
  }

  /** Words a trap of the module. `panic` is what Rust said before it, if anything. */
  static ofTrap({ name, message }: { name: string; message: string }, panic: string | undefined): Failure {
    const advice = "the `ludex` command has room for more";
    if (/stack|recursion/i.test(message))
      return Failure.fatal("limit", "this nests too deeply for the browser's stack", advice);
    // A failed allocation is the one way for Rust to abort without a panic.
    const isMemory =
      panic === undefined
        ? name === "RangeError" || /unreachable/i.test(message)
        : /capacity overflow|alloc/.test(panic);
    if (isMemory) return Failure.fatal("limit", "the memory ran out", `the menu sets its limit, and ${advice}`);
    return Failure.fatal("error", "this ran into a fault in Ludex itself", panic ?? message);
  }

  get kind(): Kind {
    return this.diagnostics[0].kind;
  }

  /** Whether the work was ended from outside, and not by a mistake in it. */
  get isCutShort(): boolean {
    return this.isFatal || this.kind === "interrupted" || this.kind === "limit";
  }
}

/** A newer request has taken this one's place, and nobody waits for it. */
export class Superseded extends Error {}

/** Runs some work, and hands over its failure. If it is superseded, nothing more happens. */
export async function attempt(work: () => Promise<unknown>, onFailure: (failure: Failure) => void): Promise<void> {
  try {
    await work();
  } catch (thrown) {
    if (thrown instanceof Failure) onFailure(thrown);
    else if (!(thrown instanceof Superseded)) throw thrown;
  }
}
