// A game as the playground keeps it: some files, and what to ask about. Storage and links hold the same thing.

import type { TextFile } from "../engine/protocol";

/** The version of what is stored, and of what a link holds. A reader for each earlier one must stay. */
export const FORMAT = 1;
/** For a file that is opened, and for all that a link holds. */
export const MOST_BYTES = 2 << 20;

export interface Project {
  files: TextFile[];
  /** The name of the file in the editor, which is the one that questions are about. */
  open: string;
  game: string;
  after: string;
}

/** Why a link or something stored cannot be read. Its message completes the sentence "It ...". */
export class Unreadable extends Error {}

export function checkFormat(format: unknown): void {
  if (typeof format === "number" && format > FORMAT)
    throw new Unreadable("was made by a newer version of the playground");
  if (format !== FORMAT) throw new Unreadable("is damaged");
}

export function projectOf(files: TextFile[]): Project {
  return { files: files.map(({ name, text }) => ({ name, text })), open: files[0].name, game: "", after: "" };
}

/** Takes a project out of JSON that anyone may have written. */
export function readProject(json: unknown): Project {
  const { files, open, game, after } = (json ?? {}) as Record<string, unknown>;
  const isFile = (file: Partial<Record<string, unknown>> | null) =>
    typeof file?.name === "string" && file.name === fileName(file.name) && typeof file.text === "string";
  if (!Array.isArray(files) || !files.every(isFile)) throw new Unreadable("is damaged");
  const names = new Set((files as TextFile[]).map(({ name }) => name));
  if (
    names.size < files.length ||
    typeof open !== "string" ||
    !names.has(open) ||
    typeof game !== "string" ||
    typeof after !== "string"
  ) {
    throw new Unreadable("is damaged");
  }
  return {
    files: (files as TextFile[]).map(({ name, text }) => ({ name, text: withLineFeeds(text) })),
    open,
    game,
    after,
  };
}

/** A name that Ludex takes for a file, and not for a folder, a library module or standard input. */
export function fileName(wanted: string): string {
  return wanted
    .trim()
    .replace(/[\p{Cc}/\\:]/gu, "_")
    .replace(/^(-|\.*)$/, "game.game")
    .slice(-255);
}

/** The editor has only one kind of line end, and offsets must agree with it. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function stem(name: string): string {
  return name.replace(/(?<=.)\.[^.]*$/, "");
}

/** The other formats that Ludex reads get no colours, completion or formatting. */
export function isLudex(name: string): boolean {
  return !/\.(efg|nfg|pg|csv|tsv)$/i.test(name);
}
