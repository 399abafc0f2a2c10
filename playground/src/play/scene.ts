// Shows what a person may see of a play, and turns their clicks into a move.

import { button, byId, element } from "../dom";
import type { Board, Scene } from "../engine/protocol";
import { BoardView } from "./board";
import { type Cell, type Gesture, cellAt, cellOf, gesturesOf, read } from "./gestures";
import { plain } from "./pieces";

/** With more moves than this, there is a field to find one. */
const FEW_MOVES = 30;
const MOST_BUTTONS = 200;
/** Of the news. */
const MOST_LINES = 500;

export class SceneView {
  private scene: Scene | undefined;
  private boards: BoardView[] = [];
  private gestures: Gesture[] = [];
  private picked: Cell[] = [];
  private recent = new Set<Cell>();
  private hinted: number[] = [];

  constructor(private choose: (place: number) => void) {
    byId("find-move").oninput = byId("list-all").onchange = () => this.showMoves();
    byId("scene").addEventListener("keydown", ({ key }) => key === "Escape" && this.pick([]));
  }

  /** Takes all of it out of the page, and does not merely hide it. */
  clear(): void {
    [this.scene, this.boards] = [undefined, []];
    ["boards", "variables", "notes", "moves", "news"].forEach((id) => byId(id).replaceChildren());
    byId("scene").hidden = true;
  }

  show(scene: Scene): void {
    const { boards, variables, notes, news, moves } = scene;
    const differences = ({ name, cells }: Board, number: number) =>
      cells.flatMap((values, column) =>
        values.flatMap((value, row) =>
          value === (this.scene?.boards[number]?.cells[column]?.[row] ?? value) ? [] : cellAt(name, column, row),
        ),
      );
    const changed = boards.flatMap(differences);
    if (changed.length > 0 || !this.scene) this.recent = new Set(changed);
    if (boards.length !== this.boards.length || !boards.every((board, number) => this.boards[number].fits(board))) {
      this.boards = boards.map(
        (board) => new BoardView(board, { click: (cell) => this.click(cell), point: (cell) => this.point(cell) }),
      );
      byId("boards").replaceChildren(...this.boards.map((board) => board.element));
    }
    [this.scene, this.gestures, this.hinted] = [scene, gesturesOf(moves, boards), []];
    byId("variables").replaceChildren(
      ...variables.map(({ name, value }) =>
        element("div", "", element("dt", "", plain(name)), element("dd", "", value)),
      ),
    );
    byId("notes").replaceChildren(...notes.map((note) => element("p", "remark", note)));
    byId("news").replaceChildren(...news.slice(-MOST_LINES).map((line) => element("li", "", line)));
    byId("find-move", "input").value = "";
    byId("scene").hidden = false;
    byId("news").scrollTop = byId("news").scrollHeight;
    this.pick([]);
  }

  /** Shows a move as made, as far as its effect is known, while the others think. */
  anticipate(place: number): void {
    if (!this.scene) return;
    const boards = structuredClone(this.scene.boards);
    for (const { board, column, row, value } of this.scene.moves[place].changes ?? []) {
      boards.filter(({ name }) => name === board).forEach(({ cells }) => (cells[column][row] = value));
    }
    const { changes } = this.scene.moves[place];
    if (changes === null) this.recent = new Set(this.gestures.find(({ move }) => move === place)?.path);
    this.show({ ...this.scene, boards, moves: [] });
  }

  /** Marks the moves that are written like this. */
  hint(sources: string[]): void {
    this.hinted = this.scene?.moves.flatMap(({ source }, place) => (sources.includes(source) ? place : [])) ?? [];
    this.pick([]);
  }

  private click(cell: Cell): void {
    const undone = this.picked.indexOf(cell);
    if (undone >= 0 && !read(this.gestures, this.picked).next.has(cell)) return this.pick(this.picked.slice(0, undone));
    // A click that continues no move may begin another.
    const clicked =
      [[...this.picked, cell], [cell]].find((cells) => read(this.gestures, cells.slice(0, -1)).next.has(cell)) ?? [];
    const { moves, isComplete } = read(this.gestures, clicked);
    if (isComplete) this.choose(moves[0]);
    else this.pick(clicked);
  }

  private point(cell: Cell | null): void {
    const meant =
      cell === null || !read(this.gestures, this.picked).next.has(cell)
        ? undefined
        : read(this.gestures, [...this.picked, cell]);
    const changes = meant?.isComplete ? this.scene?.moves[meant.moves[0]].changes : undefined;
    this.boards.forEach((board) => board.preview(new Set(changes?.map(cellOf))));
  }

  private pick(picked: Cell[]): void {
    if (!this.scene) return;
    const { boards, players, moves } = this.scene;
    const { next } = read(this.gestures, picked);
    const first = read(this.gestures, []).next;
    this.picked = picked;
    const marksOf = (cell: Cell) => ({
      moves: [...new Set(next.get(cell) ?? first.get(cell))].map((place) => moves[place].label),
      isPicked: picked.includes(cell),
      isTarget: picked.length > 0 && next.has(cell),
      isRecent: this.recent.has(cell),
      isHinted: next.get(cell)?.some((place) => this.hinted.includes(place)) ?? false,
    });
    this.boards.forEach((board, number) => board.show(boards[number], players, marksOf));
    this.point(null);
    this.showMoves();
  }

  /** Lists the moves that the picked cells may mean, or else those that have no gesture. */
  private showMoves(): void {
    const moves = this.scene?.moves ?? [];
    const onBoard = new Set(byId("list-all", "input").checked ? [] : this.gestures.map(({ move }) => move));
    const listed =
      this.picked.length > 0
        ? read(this.gestures, this.picked).moves
        : [...moves.keys()].filter((place) => !onBoard.has(place));
    const squeezed = (text: string) => text.replace(/\s/g, "").toLowerCase();
    const wanted = squeezed(byId("find-move", "input").value);
    const found = listed.filter((place) => squeezed(moves[place].label + moves[place].source).includes(wanted));
    const buttons = found.slice(0, MOST_BUTTONS).map((place) => {
      const made = button(
        moves[place].label,
        () => this.choose(place),
        this.hinted.includes(place) ? "move hinted" : "move",
      );
      made.title = moves[place].source;
      return made;
    });
    const more = found.length - buttons.length;
    byId("moves").replaceChildren(...buttons, ...(more > 0 ? [element("span", "remark", `and ${more} more`)] : []));
    byId("find-move").hidden = listed.length <= FEW_MOVES;
    byId("list-all-label").hidden = this.boards.length === 0;
  }
}
