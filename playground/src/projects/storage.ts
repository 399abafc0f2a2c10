// The user's own projects in the browser's local storage, each under a key of its own.

import { FORMAT, type Project, Unreadable, checkFormat, readProject } from "./project";

const PROJECT = "ludex.project.";
const CURRENT = "ludex.current";

export interface Entry {
  /** Later entries have later ones. */
  id: string;
  project: Project;
  /** The example that it began as. */
  example?: string;
  /** The JSON that this tab last read or wrote. */
  stored?: string;
}

export interface Damaged {
  id: string;
  stored: string;
  cause: string;
}

export function newId(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 8)}`;
}

/** A browser that forbids storage throws at any use of it. It has nothing to read, and `save` reports it. */
function unlessForbidden<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export function readAll(): { entries: Entry[]; damaged: Damaged[] } {
  const entries: Entry[] = [];
  const damaged: Damaged[] = [];
  const keys = unlessForbidden(() => Object.keys(localStorage)) ?? [];
  for (const key of keys.filter((key) => key.startsWith(PROJECT)).sort()) {
    const [id, stored] = [key.slice(PROJECT.length), localStorage.getItem(key) ?? ""];
    try {
      const json = JSON.parse(stored) as { format: unknown; example: unknown };
      checkFormat(json.format);
      entries.push({
        id,
        stored,
        project: readProject(json),
        example: typeof json.example === "string" ? json.example : undefined,
      });
    } catch (thrown) {
      damaged.push({ id, stored, cause: thrown instanceof Unreadable ? thrown.message : "is damaged" });
    }
  }
  return { entries, damaged };
}

/** Says whether it could. If another tab has changed the entry meanwhile, this one gets a new id, and both stay. */
export function save(entry: Entry): boolean {
  const stored = JSON.stringify({ format: FORMAT, example: entry.example, ...entry.project });
  const isSaved = unlessForbidden(() => {
    const found = localStorage.getItem(PROJECT + entry.id);
    if (found !== null && found !== entry.stored) entry.id = newId();
    localStorage.setItem(PROJECT + entry.id, stored);
    entry.stored = stored;
    return true;
  });
  return isSaved ?? false;
}

export function remove(id: string): void {
  unlessForbidden(() => localStorage.removeItem(PROJECT + id));
}

/** The id of the entry or example that this tab had open, or else any tab. */
export function lastOpened(): string | undefined {
  const json = unlessForbidden(
    () =>
      JSON.parse(sessionStorage.getItem(CURRENT) ?? localStorage.getItem(CURRENT) ?? "") as {
        format?: unknown;
        id?: unknown;
      } | null,
  );
  return json?.format === FORMAT && typeof json.id === "string" ? json.id : undefined;
}

export function setLastOpened(id: string): void {
  unlessForbidden(() =>
    [sessionStorage, localStorage].forEach((storage) =>
      storage.setItem(CURRENT, JSON.stringify({ format: FORMAT, id })),
    ),
  );
}
