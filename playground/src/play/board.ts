// A board as a grid of buttons. It is one stop for Tab, and the arrow keys move within it.

import { element } from "../dom";
import type { Board } from "../engine/protocol";
import { type Cell, cellAt } from "./gestures";
import { piece, plain } from "./pieces";

/** How a cell stands out. */
export interface Marks {
  /** The labels of the moves that a click on it may mean. */
  moves: string[];
  isPicked: boolean;
  /** Whether it continues a move whose first cell is picked. */
  isTarget: boolean;
  isRecent: boolean;
  isHinted: boolean;
}

export interface Handlers {
  click: (cell: Cell) => void;
  /** The pointer or the focus has come to a cell, or left it. */
  point: (cell: Cell | null) => void;
}

/** The buttons last for the whole play, so that the focus stays where it is. */
export class BoardView {
  readonly element: HTMLElement;
  private buttons: HTMLButtonElement[][];

  constructor(
    private shape: Board,
    { click, point }: Handlers,
  ) {
    const { name, columns, rows } = shape;
    this.buttons = columns.map((_, column) =>
      rows.map((_, row) => {
        const [button, cell] = [element("button", "cell"), cellAt(name, column, row)];
        button.tabIndex = column === 0 && row === rows.length - 1 ? 0 : -1;
        button.dataset.cell = cell;
        button.classList.toggle("dark", (column + row) % 2 === 0);
        button.onclick = () => click(cell);
        button.onkeydown = (event) => this.steer(event, column, row);
        button.onpointerenter = () => point(cell);
        button.onpointerleave = button.onblur = () => point(null);
        button.onfocus = () => {
          this.buttons.flat().forEach((other) => (other.tabIndex = other === button ? 0 : -1));
          point(cell);
        };
        return button;
      }),
    );
    const withRole = (role: string, ...children: (Node | string)[]) =>
      Object.assign(element("div", role, ...children), { role });
    // The second index runs upwards, as in pictures.
    const lines = rows.map((label, row) =>
      withRole(
        "row",
        withRole("rowheader", plain(label)),
        ...this.buttons.map((column) => withRole("gridcell", column[row])),
      ),
    );
    const foot = withRole(
      "row",
      withRole("gridcell"),
      ...columns.map((label) => withRole("columnheader", plain(label))),
    );
    const grid = withRole("grid", ...lines.reverse(), foot);
    grid.ariaLabel = plain(name);
    grid.style.setProperty("--columns", String(columns.length));
    grid.style.setProperty("--rows", String(rows.length));
    this.element = element("figure", "board", element("figcaption", "", plain(name)), grid);
  }

  fits({ name, columns, rows }: Board): boolean {
    return (
      JSON.stringify([name, columns, rows]) === JSON.stringify([this.shape.name, this.shape.columns, this.shape.rows])
    );
  }

  show(board: Board, players: string[], marksOf: (cell: Cell) => Marks): void {
    // Pieces that are records, such as chessmen, are easier to follow on squares of two colours.
    if (Object.keys(board.symbols).some((value) => /\w\(/.test(value))) this.element.classList.add("chequered");
    this.buttons.forEach((buttons, column) =>
      buttons.forEach((button, row) => {
        const { moves, isPicked, isTarget, isRecent, isHinted } = marksOf(cellAt(board.name, column, row));
        const [look, content] = piece(board.cells[column][row], board, players);
        const offer = moves.length > 3 ? `${moves.length} moves` : moves.join(" or ");
        const remarks = [content, isPicked && "picked", isHinted && "hinted", offer].filter(Boolean);
        button.replaceChildren(look);
        button.ariaLabel = `${plain(board.columns[column])}, ${plain(board.rows[row])}: ${remarks.join(", ")}`;
        button.ariaDisabled = String(moves.length === 0 && !isPicked);
        button.title = offer;
        Object.entries({ picked: isPicked, target: isTarget, recent: isRecent, hinted: isHinted }).forEach((mark) =>
          button.classList.toggle(...mark),
        );
      }),
    );
  }

  /** Outlines the cells that a move would change. */
  preview(cells: Set<Cell>): void {
    this.buttons.flat().forEach((button) => button.classList.toggle("preview", cells.has(button.dataset.cell ?? "")));
  }

  private steer(event: KeyboardEvent, column: number, row: number): void {
    const places: Partial<Record<string, number[]>> = {
      ArrowLeft: [column - 1, row],
      ArrowRight: [column + 1, row],
      ArrowUp: [column, row + 1],
      ArrowDown: [column, row - 1],
      Home: [0, row],
      End: [this.buttons.length - 1, row],
    };
    const place = places[event.key];
    if (place === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.buttons[place[0]]?.[place[1]]?.focus();
  }
}
