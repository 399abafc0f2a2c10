// What the page and the WebAssembly module say to each other. `bridge/src` has the other side.

export interface TextFile {
  name: string;
  text: string;
}

/** A source, with the values of `--game` and `--after`, which may be blank. */
export interface Subject {
  file: string;
  game: string;
  after: string;
}

export interface Limits {
  seconds: number | null;
  mebibytes: number;
}

/** From one offset to another, in UTF-16 units. */
export type Range = [number, number];

export type Kind = "warning" | "refuted" | "error" | "limit" | "interrupted";

export interface Diagnostic {
  kind: Kind;
  message: string;
  /** As the command prints it. */
  text: string;
  place: { file: string; line: number; column: number } | null;
}

export interface Report<Fields = unknown> {
  text: string;
  fields: Fields;
}

export type Question =
  | { solve: { all: boolean; strategies: boolean } }
  | { nash: { concept: string } }
  | { count: Nothing }
  | { convert: { output: string } }
  | { draw: { words: string[] } };

export interface Board {
  name: string;
  columns: string[];
  rows: string[];
  /** By column and then by row, as source. */
  cells: string[][];
  symbols: Record<string, string>;
}

export interface Change {
  board: string;
  column: number;
  row: number;
  value: string;
}

export interface Move {
  source: string;
  label: string;
  /** Null if the person cannot know them, or if there were too many to try. */
  changes: Change[] | null;
}

/** All that a person may see of a play. `ludex::play::Table::advance` explains the fields. */
export interface Scene {
  players: string[];
  seats: string[];
  manner: string | null;
  mover: number | null;
  private: boolean;
  news: string[];
  notes: string[];
  variables: { name: string; value: string }[];
  boards: Board[];
  moves: Move[];
  ending: string | null;
}

type Nothing = Record<string, never>;

/** Each kind of help with a text, with its arguments and its answer. */
export interface Edits {
  decode: [{ file: string; bytes: number[] }, string];
  highlight: [{ file: string }, [Range, string][]];
  check: [{ file: string }, { range: Range; kind: Kind; message: string }[]];
  hover: [
    { file: string; offset: number },
    { range: Range; head: string | null; role: string | null; paragraphs: string[] } | null,
  ];
  complete: [
    { file: string; offset: number },
    { range: Range; options: { text: string; kind: string; head: string | null; doc: string | null }[] },
  ];
  format: [{ file: string }, string];
  is_unfinished: [{ input: string }, boolean];
}

/** The same for the REPL, the commands and a play. */
export interface Jobs {
  load: [{ subject: Subject }, null];
  declare: [{ subject: Subject }, null];
  submit: [{ input: string }, null];
  prompt: [Nothing, string];
  only_asks: [{ input: string }, boolean];
  complete_input: [{ typed: string }, { from: number; options: string[] }];
  ask: [{ subject: Subject; question: Question }, Report];
  sit: [{ subject: Subject; people: string[]; opponents: string[]; seed: number }, null];
  advance: [Nothing, Report<Scene>];
  choose: [{ place: number }, null];
  hint: [Nothing, Report<{ moves: string[]; odds: number[] }>];
  undo: [Nothing, boolean];
}

export interface Activity {
  name: string;
  unit: string;
  total: number | null;
  done: number;
}

/** What may happen while a request is being answered. */
export type News =
  | { event: "print"; line: string }
  | { event: "diagnostic"; diagnostic: Diagnostic }
  | { event: "file"; file: TextFile }
  | { event: "progress"; activity: Activity | null };

export type WorkerEvent =
  | News
  | { event: "done"; value: unknown }
  | { event: "failed"; diagnostics: Diagnostic[]; partial: string | null }
  | { event: "panic"; message: string }
  | { event: "trap"; name: string; message: string };

export interface WorkerMessage {
  module: WebAssembly.Module;
  /** As JSON. */
  request: string;
  /** A blob's URL, which the page revokes to say Stop. */
  permit: string;
}
