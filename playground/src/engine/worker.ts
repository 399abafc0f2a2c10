// A worker that runs one instance of the WebAssembly module.

import type { WorkerEvent, WorkerMessage } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  answer(length: number): void;
}

let library: Exports | undefined;
let request = new Uint8Array();
let permit = "";

const post = (event: WorkerEvent) => postMessage(event);

function instantiate(module: WebAssembly.Module): Exports {
  // Addresses above 2 GiB arrive as negative numbers.
  const bytes = (start: number, length: number) => new Uint8Array(exports.memory.buffer, start >>> 0, length >>> 0);
  const worker = {
    receive: (start: number) => bytes(start, request.length).set(request),
    send: (start: number, length: number) =>
      post(JSON.parse(new TextDecoder().decode(bytes(start, length))) as WorkerEvent),
    now: () => performance.now(),
    is_stopped: isStopped,
  };
  const exports = new WebAssembly.Instance(module, { worker }).exports as unknown as Exports;
  return exports;
}

/** A busy worker gets no messages, and shared memory needs special headers. But it can try to read a blob. */
function isStopped(): boolean {
  const attempt = new XMLHttpRequest();
  try {
    attempt.open("GET", permit, false);
    attempt.send();
    return false;
  } catch {
    return true;
  }
}

onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
  request = new TextEncoder().encode(data.request);
  permit = data.permit;
  try {
    library ??= instantiate(data.module);
    library.answer(request.length);
  } catch (trap) {
    const { name, message } = trap as Error;
    post({ event: "trap", name, message });
  }
};
