// The panel for playing: who plays whom, the turns, hints and undoing.

import { button, byId, element, onSubmit } from "../dom";
import { Engine, type Options } from "../engine/engine";
import { type Failure, attempt } from "../engine/failure";
import type { Scene } from "../engine/protocol";
import type { Context } from "../panels/context";
import { Log } from "../panels/log";
import { disc, plain } from "./pieces";
import { SceneView } from "./scene";

export class PlayPanel {
  private engine = new Engine();
  private view = new SceneView((place) => void this.choose(place));
  private log: Log;
  private isStarted = false;
  /** The scene that is shown, or that waits for its person. */
  private scene: Scene | undefined;

  constructor(private context: Context) {
    const { workspace, tabs } = context;
    const against = byId("against", "select");
    const startIfShown = () => tabs.isShown("play") && !this.isStarted && void this.start();
    this.log = new Log(byId("play-log"), context.reveal);
    tabs.onShow("play", startIfShown);
    workspace.on(["open", "start"], () => {
      // The players and the strategies may be others now.
      byId("seat").replaceChildren();
      if (against.value === "") [against.value, byId("strategy").hidden] = ["auto", true];
      this.engine.reset();
      this.isStarted = false;
      startIfShown();
    });
    workspace.on(["text"], () => (byId("outdated").hidden = !this.isStarted));
    onSubmit("seating", () => this.start());
    byId("seat").onchange = () => this.start();
    against.onchange = () => {
      byId("strategy").hidden = against.value !== "";
      if (against.value !== "") void this.start();
    };
    byId("hint").onclick = () => this.hint();
    byId("undo").onclick = () => this.undo();
  }

  start(): Promise<void> {
    const {
      subject,
      project: { files },
    } = this.context.workspace;
    const person = byId("seat", "select").value;
    const opponent = byId("against", "select").value || byId("strategy", "input").value.trim();
    const [seed] = crypto.getRandomValues(new Uint32Array(1));
    // `auto` is the default, and unlike a name it suits a game with one player too.
    const seats = {
      people: person === "" ? [] : [person],
      opponents: ["auto", ""].includes(opponent) ? [] : [opponent],
    };
    this.engine.reset();
    [this.isStarted, this.scene] = [true, undefined];
    this.view.clear();
    byId("outdated").hidden = byId("manner").hidden = true;
    return this.advance("Starting the game", (options) =>
      this.engine.job("sit", { subject, seed, ...seats }, { ...options, files }),
    );
  }

  private choose(place: number): Promise<void> | undefined {
    if (this.engine.isBusy) return;
    const hadFocus = byId("scene").contains(document.activeElement);
    this.view.anticipate(place);
    if (hadFocus) this.keepFocus();
    return this.advance("Thinking", (options) => this.engine.job("choose", { place }, options));
  }

  private undo(): Promise<void> | undefined {
    if (this.engine.isBusy || !this.scene) return;
    return this.work("Taking the move back", async (options) => {
      const isRedrawn = await this.engine.job("undo", {}, options);
      await this.advance("Thinking");
      if (isRedrawn) this.log.remark("What you had not seen has been drawn again.");
    });
  }

  private hint(): Promise<void> | undefined {
    if (this.engine.isBusy || byId("hint").ariaDisabled === "true") return;
    return this.work("Finding a hint", async (options) => {
      const {
        text,
        fields: { moves, odds },
      } = await this.engine.job("hint", {}, options);
      this.view.hint(moves.filter((_, place) => odds[place] * moves.length >= 0.05));
      this.log.print(text, "advice");
    });
  }

  /** Does something, and lets the others move until a person must. */
  private advance(label: string, first?: (options: Options) => Promise<unknown>): Promise<void> {
    let mayGoOn = false;
    this.announce(`${label}…`);
    byId("hint").ariaDisabled = "true";
    const run = async (options: Options) => {
      await first?.(options);
      mayGoOn = true;
      this.present((await this.engine.job("advance", {}, options)).fields);
    };
    return this.work(label, run, ({ isCutShort, isFatal }) => {
      if (mayGoOn && isCutShort && !isFatal)
        this.announce(
          "The play is paused. ",
          button("Go on", () => this.advance("Thinking")),
        );
      else this.announce(mayGoOn ? "The play cannot go on." : "The play could not begin.");
    });
  }

  private work(
    label: string,
    run: (options: Options) => Promise<void>,
    onFailure?: (failure: Failure) => void,
  ): Promise<void> {
    this.log.clear();
    return attempt(
      () => this.context.status.track(this.engine, label, this.log.listen, run),
      (failure) => {
        this.log.fail(failure);
        onFailure?.(failure);
        if (!failure.isFatal) return;
        this.scene = undefined;
        this.view.clear();
        this.announce("The play is lost. Start a new game.");
      },
    );
  }

  private present(scene: Scene): void {
    const { players, seats, mover } = scene;
    const previous = this.scene;
    this.scene = scene;
    Object.assign(byId("manner"), { textContent: scene.manner, hidden: scene.manner === null });
    const seat = byId("seat", "select");
    const chosen = seat.value || players[seats.indexOf("person")];
    seat.replaceChildren(...players.map((player) => new Option(plain(player), player, false, player === chosen)));
    if (mover === null || !scene.private || previous?.mover === mover) return this.reveal(scene, previous);
    this.view.clear();
    this.announce(
      `Only ${plain(players[mover])} should look now. `,
      button(`I am ${plain(players[mover])}`, () => this.reveal(scene), "primary"),
    );
  }

  private reveal(scene: Scene, previous?: Scene): void {
    const { players, seats, mover, ending, news } = scene;
    const latest = element(
      "span",
      "for-readers",
      news
        .slice(previous?.news.length ?? 0)
        .slice(-10)
        .map((line) => `${line}. `)
        .join(""),
    );
    this.view.show(scene);
    byId("hint").ariaDisabled = String(mover === null);
    if (mover === null)
      return this.announce(latest, element("strong", "", `${(ending ?? "").replace(/^the game/, "The game")}.`));
    const isAlone = seats.filter((seat) => seat === "person").length === 1;
    this.announce(
      latest,
      disc(mover, players),
      isAlone ? `Your move, as ${plain(players[mover])}` : `${plain(players[mover])} to move`,
    );
  }

  private announce(...parts: (Node | string)[]): void {
    const turn = byId("turn");
    const hadFocus = turn.contains(document.activeElement);
    turn.replaceChildren(...parts);
    if (hadFocus)
      (turn.querySelector("button") ?? byId("moves").querySelector("button") ?? turn).focus({ preventScroll: true });
  }

  /** The buttons of moves are made anew at each turn, so the focus waits on the line that says whose turn it is. */
  private keepFocus(): void {
    if (!byId("scene").contains(document.activeElement)) byId("turn").focus({ preventScroll: true });
  }
}
