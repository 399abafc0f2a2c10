// Sends requests to a worker, one at a time, and replaces the worker if it traps or will not stop.

import { Failure, Superseded } from "./failure";
import type { Edits, Jobs, Limits, News, TextFile, WorkerEvent, WorkerMessage } from "./protocol";

/** The milliseconds that work gets to notice Stop or its time limit, before its worker is ended. */
const GRACE = 2000;
const EDITING_LIMITS: Limits = { seconds: 10, mebibytes: 512 };

// The page holds both the worker's script and the module, so a later deployment cannot take either away.
const script = URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
export const compiled = fetch(MODULE_URL).then(({ ok, status, body }) => {
  if (!ok) throw new Error(`the server answered ${status}`);
  const unpacked = body?.pipeThrough(new DecompressionStream("deflate"));
  return WebAssembly.compileStreaming(new Response(unpacked, { headers: { "content-type": "application/wasm" } }));
});

export interface Options {
  /** Without these, the worker keeps the files that it has. */
  files?: TextFile[];
  limits?: Limits;
  listen?: (news: News) => void;
}

interface Request extends Options {
  task: object;
  resolve: (value: unknown) => void;
  reject: (reason: Error) => void;
}

export class Engine {
  private worker: Worker | undefined;
  /** The first is being answered. */
  private queue: Request[] = [];
  private permit = "";
  private timers: number[] = [];

  get isBusy(): boolean {
    return this.queue.length > 0;
  }

  edit<Name extends keyof Edits>(name: Name, details: Edits[Name][0], options?: Options): Promise<Edits[Name][1]> {
    return this.request({ edit: { [name]: details } }, options);
  }

  job<Name extends keyof Jobs>(name: Name, details: Jobs[Name][0], options?: Options): Promise<Jobs[Name][1]> {
    return this.request({ job: { [name]: details } }, options);
  }

  /** Asks the work in hand to stop, which keeps the worker's state. If it does not, the worker is ended. */
  stop(): void {
    if (!this.isBusy) return;
    URL.revokeObjectURL(this.permit);
    this.endAfter(GRACE, Failure.fatal("interrupted", "interrupted"));
  }

  /** Ends the worker, which frees its memory. The next request starts another. */
  reset(reason: Error = new Superseded()): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.clearUp();
    this.queue.splice(0).forEach(({ reject }) => reject(reason));
  }

  private request<Value>(task: object, options: Options = {}): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.queue.push({ ...options, task, resolve: resolve as Request["resolve"], reject });
      if (this.queue.length === 1) void this.begin(this.queue[0]);
    });
  }

  private async begin(request: Request): Promise<void> {
    const permit = (this.permit = URL.createObjectURL(new Blob(["go"])));
    const module = await compiled.catch((cause: Error) => {
      this.reset(Failure.fatal("error", `Ludex could not be loaded: ${cause.message}`, "reload the page to try again"));
    });
    if (!module || this.queue[0] !== request) return;
    const { task, files, limits = EDITING_LIMITS } = request;
    if (limits.seconds !== null) {
      this.endAfter(
        1000 * limits.seconds + GRACE,
        Failure.fatal("limit", `the time limit of ${limits.seconds} s was reached`),
      );
    }
    let panic: string | undefined;
    const worker = (this.worker ??= new Worker(script));
    worker.onerror = ({ message }) => this.reset(Failure.fatal("error", "the browser could not run a worker", message));
    worker.onmessage = ({ data }: MessageEvent<WorkerEvent>) => {
      if (this.queue[0] !== request) return;
      if (data.event === "panic") panic = data.message;
      else if (data.event === "trap") this.reset(Failure.ofTrap(data, panic));
      else if (data.event === "done") this.finish().resolve(data.value);
      else if (data.event === "failed") this.finish().reject(new Failure(data.diagnostics, false, data.partial));
      else request.listen?.(data);
    };
    // Rust's strings cannot hold half of a surrogate pair.
    const json = JSON.stringify({ task, files, limits }, (_, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    worker.postMessage({ module, request: json, permit } satisfies WorkerMessage);
  }

  private finish(): Request {
    this.clearUp();
    const [finished] = this.queue.splice(0, 1);
    if (this.isBusy) void this.begin(this.queue[0]);
    return finished;
  }

  private endAfter(milliseconds: number, reason: Failure): void {
    this.timers.push(window.setTimeout(() => this.reset(reason), milliseconds));
  }

  private clearUp(): void {
    URL.revokeObjectURL(this.permit);
    this.timers.splice(0).forEach((timer) => clearTimeout(timer));
  }
}
