// The panel that draws the game, and offers the picture in each of the formats of `ludex draw`.

import { byId, download, onSubmit } from "../dom";
import { Engine } from "../engine/engine";
import { attempt } from "../engine/failure";
import type { News, TextFile } from "../engine/protocol";
import { type Project, stem } from "../projects/project";
import type { Context } from "./context";
import { Log, image } from "./log";

const ZOOM_STEP = 1.4;

export class PicturePanel {
  private engine = new Engine();
  private log: Log;
  /** What was drawn last. */
  private drawn: Project | undefined;

  constructor(private context: Context) {
    const { workspace, tabs } = context;
    const refresh = () => tabs.isShown("picture") && this.drawn !== workspace.project && void this.draw();
    this.log = new Log(byId("picture-log"), context.reveal);
    tabs.onShow("picture", refresh);
    workspace.on(["open"], () => byId("drawing", "form").reset());
    workspace.on(["open", "start"], refresh);
    workspace.on(["text"], () => byId("canvas").classList.add("outdated"));
    onSubmit("drawing", () => this.draw());
    byId("kind").onchange = byId("best").onchange = () => this.draw();
    onSubmit("saving", () => this.write(byId("picture-suffix", "select").value, download));
    byId("zoom-in").onclick = () => this.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoom(1 / ZOOM_STEP);
    byId("fit").onclick = () => byId("canvas").querySelector("img")?.removeAttribute("style");
  }

  draw(): Promise<void> {
    const canvas = byId("canvas");
    this.drawn = this.context.workspace.project;
    canvas.replaceChildren();
    canvas.classList.remove("outdated");
    return this.write(".svg", (file) =>
      canvas.replaceChildren(image(file, `A picture of ${this.context.workspace.file.name}`)),
    );
  }

  private write(suffix: string, take: (file: TextFile) => void): Promise<void> {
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
    // The form's fields are named after the flags.
    const fields = [...new FormData(byId("drawing", "form"))] as [string, string][];
    const flags = fields.flatMap(([flag, value]) =>
      value.trim() === "" ? [] : flag === "solve" ? "--solve" : `--${flag}=${value}`,
    );
    const question = { draw: { words: [`--output=${stem(subject.file)}${suffix}`, ...flags] } };
    const listen = (news: News) => (news.event === "file" ? take(news.file) : log.listen(news));
    engine.reset();
    log.clear();
    return attempt(
      () =>
        status.track(engine, "Drawing", listen, (options) =>
          engine.job("ask", { subject, question }, { ...options, files }),
        ),
      log.fail,
    );
  }

  private zoom(factor: number): void {
    const picture = byId("canvas").querySelector("img");
    if (picture)
      Object.assign(picture.style, {
        width: `${Math.min(Math.max(picture.width * factor, 100), 8 * picture.naturalWidth)}px`,
        maxWidth: "none",
      });
  }
}
