// Shows what work prints, warns of and writes.

import { button, download, element } from "../dom";
import type { Failure } from "../engine/failure";
import type { Diagnostic, News, TextFile } from "../engine/protocol";

const MOST_ENTRIES = 2000;
/** A longer text is cut, and offered whole for download. */
const MOST_CHARACTERS = 50_000;

export type Reveal = (place: NonNullable<Diagnostic["place"]>) => void;

/** An image runs no script and loads nothing, whatever its SVG says. */
export function image({ text }: TextFile, description: string): HTMLImageElement {
  const picture = element("img", "picture");
  picture.alt = description;
  picture.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  return picture;
}

export class Log {
  private isScrolling = false;

  constructor(
    private parent: HTMLElement,
    private reveal: Reveal,
  ) {}

  listen = (news: News): void => {
    if (news.event === "print") this.print(news.line);
    if (news.event === "diagnostic") this.diagnose(news.diagnostic);
    if (news.event === "file") this.offer(news.file);
  };

  fail = ({ diagnostics, partial }: Failure): void => {
    if (partial !== null) this.print(partial);
    diagnostics.forEach((diagnostic) => this.diagnose(diagnostic));
  };

  clear(): void {
    this.parent.replaceChildren();
  }

  print(text: string, className = "output"): void {
    this.add(element("pre", className, text.slice(0, MOST_CHARACTERS).trimEnd() || " "));
    if (text.length <= MOST_CHARACTERS) return;
    const whole = button("Download all of it", () => download({ name: "output.txt", text }));
    this.add(element("p", "remark", `That is the start of ${text.length.toLocaleString("en")} characters. `, whole));
  }

  remark(text: string): void {
    this.add(element("p", "remark", text));
  }

  private diagnose({ kind, text, place }: Diagnostic): void {
    if (kind === "interrupted") return this.remark("Stopped.");
    const shown = element("div", `diagnostic ${kind}`, element("pre", "", text.slice(0, MOST_CHARACTERS).trimEnd()));
    if (place) shown.append(button(`Go to line ${place.line}`, () => this.reveal(place), "quiet"));
    this.add(shown);
  }

  private offer(file: TextFile): void {
    if (/\.svg$/i.test(file.name)) this.add(image(file, `The picture ${file.name}`));
    this.add(
      element(
        "p",
        "",
        button(`Download ${file.name}`, () => download(file)),
      ),
    );
  }

  private add(entry: HTMLElement): void {
    this.parent.append(entry);
    if (this.isScrolling) return;
    // Once a frame is enough, however many lines come.
    this.isScrolling = true;
    requestAnimationFrame(() => {
      this.isScrolling = false;
      const excess = [...this.parent.children].slice(0, -MOST_ENTRIES);
      excess.forEach((old) => old.remove());
      if (excess.length > 0) this.parent.prepend(element("p", "remark", "Earlier output is no longer shown."));
      this.parent.scrollTop = this.parent.scrollHeight;
    });
  }
}
