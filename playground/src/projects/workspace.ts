// The project that is open. An example becomes the user's own at the first change, and nothing else is ever replaced.

import { button, dismiss, download, notify } from "../dom";
import type { Subject, TextFile } from "../engine/protocol";
import { type Project, projectOf } from "./project";
import * as storage from "./storage";

const FIRST_EXAMPLE = "stdlib/tic_tac_toe.game";

/**
 * - `open`: another project or file is open.
 * - `start`: the game in use or its first moves have been set.
 * - `text`: a text has changed.
 * - `list`: the user's projects are others.
 */
type Happening = "open" | "start" | "text" | "list";

export class Workspace {
  private entry!: storage.Entry;
  /** Whether the open project is an example that has not been changed. */
  private isPristine = false;
  /** What the browser has refused to store. */
  private unsaved = new Set<storage.Entry>();
  private events = new EventTarget();

  constructor() {
    this.open(storage.lastOpened() ?? FIRST_EXAMPLE);
    for (const { id, stored, cause } of storage.readAll().damaged) {
      const rescue = button("Download it", () => download({ name: `ludex-${id}.json`, text: stored }));
      const discard = button("Delete it", () => [storage.remove(id), dismiss(id)]);
      notify(id, `A saved game cannot be opened, because it ${cause}. It has been left as it is.`, rescue, discard);
    }
    addEventListener("storage", () => this.announce("list"));
    addEventListener("beforeunload", (event) => this.unsaved.size > 0 && event.preventDefault());
  }

  get project(): Readonly<Project> {
    return this.entry.project;
  }

  /** That of an example, or of one of the user's own projects. */
  get id(): string {
    return (this.isPristine ? this.entry.example : undefined) ?? this.entry.id;
  }

  get isOwn(): boolean {
    return !this.isPristine;
  }

  get file(): TextFile {
    return this.project.files.find(({ name }) => name === this.project.open) ?? this.project.files[0];
  }

  get subject(): Subject {
    return { file: this.project.open, game: this.project.game, after: this.project.after };
  }

  on(happenings: Happening[], listener: () => void): void {
    happenings.forEach((happening) => this.events.addEventListener(happening, listener));
  }

  own(): storage.Entry[] {
    const unsaved = [...this.unsaved];
    return [...storage.readAll().entries.filter(({ id }) => !unsaved.some((entry) => entry.id === id)), ...unsaved];
  }

  open(id: string): void {
    const own = this.own().find((entry) => entry.id === id);
    const example = EXAMPLES.find((example) => example.id === id);
    if (own) this.show(own, false);
    else if (example) this.show({ id: storage.newId(), project: projectOf(example.files), example: id }, true);
    else this.open(FIRST_EXAMPLE);
  }

  /** Opens the user's latest version of an example, or else the example, and starts it there. That changes no text. */
  visit(example: string, game: string, after: string): void {
    if (this.entry.example !== example)
      this.open(this.own().findLast((entry) => entry.example === example)?.id ?? example);
    if (this.project.game === game && this.project.after === after) return;
    this.entry.project = { ...this.project, game, after };
    this.announce("start");
  }

  /** Makes a project the user's own, unless they have the very same one already, and opens it. */
  adopt(project: Project): void {
    const entry = this.own().find((entry) => JSON.stringify(entry.project) === JSON.stringify(project)) ?? {
      id: storage.newId(),
      project,
    };
    this.save(entry);
    this.show(entry, false);
  }

  setText(text: string): void {
    this.change("text", {
      files: this.project.files.map((file) => (file === this.file ? { name: file.name, text } : file)),
    });
  }

  setStart(game: string, after: string): void {
    this.change("start", { game, after });
  }

  setFiles(files: TextFile[], open: string): void {
    this.change("open", { files, open });
  }

  /** The game and the moves that were set belong to the file that was open. */
  openFile(name: string): void {
    this.entry.project = { ...this.project, open: name, game: "", after: "" };
    if (this.isOwn) this.save(this.entry);
    this.announce("open");
  }

  /** The project goes with its last file. */
  deleteFile(): void {
    const files = this.project.files.filter((file) => file !== this.file);
    if (files.length > 0) return this.change("open", { files, open: files[0].name, game: "", after: "" });
    storage.remove(this.entry.id);
    this.unsaved.delete(this.entry);
    this.open(this.own().at(-1)?.id ?? FIRST_EXAMPLE);
  }

  private show(entry: storage.Entry, isPristine: boolean): void {
    [this.entry, this.isPristine] = [entry, isPristine];
    storage.setLastOpened(this.id);
    this.announce("open");
  }

  private change(happening: Happening, changes: Partial<Project>): void {
    const { id } = this;
    this.entry.project = { ...this.project, ...changes };
    this.isPristine = false;
    this.save(this.entry);
    storage.setLastOpened(this.id);
    if (this.id !== id) this.announce("list");
    this.announce(happening);
  }

  private save(entry: storage.Entry): void {
    if (storage.save(entry)) {
      if (this.unsaved.delete(entry) && this.unsaved.size === 0) dismiss("storage");
    } else if (!this.unsaved.has(entry)) {
      this.unsaved.add(entry);
      const rescue = button("Download", () => entry.project.files.forEach(download));
      notify(
        "storage",
        `${entry.project.open} is not being saved, because the browser's storage is full or turned off.`,
        rescue,
      );
    }
  }

  private announce(happening: Happening): void {
    this.events.dispatchEvent(new Event(happening));
  }
}
