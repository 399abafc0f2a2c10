// Which clicks on the boards mean which move. This knows no game: it goes by the cells that a move names and changes.

import type { Board, Change, Move } from "../engine/protocol";

/** One cell of one board. */
export type Cell = string;

/** One way to make a move. */
export interface Gesture {
  /** The move's place in the list. */
  move: number;
  /** The cells to click, in order. */
  path: Cell[];
  /** The other cells that it changes, which may tell it from a move with the same path. */
  rest: Cell[];
  /** Whether it gives way to a move that names these very cells, as castling does to a step of the king. */
  isGuess: boolean;
}

export function cellAt(board: string, column: number, row: number): Cell {
  return `${column} ${row} ${board}`;
}

export function cellOf({ board, column, row }: Change): Cell {
  return cellAt(board, column, row);
}

export function isEmpty(value: string): boolean {
  return value === "none" || value === "false";
}

/** What stands between the commas of `name(a, (b, c))`, or of `(b, c)`. */
function partsOf(source: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of source.matchAll(/`[^`]*`|"(?:\\.|[^"\\])*"|./gs)) {
    if (")]".includes(token)) depth -= 1;
    if (depth === 1 && token === ",") parts.push("");
    else if (depth > 0) parts[parts.length - 1] += token;
    if ("([".includes(token)) depth += 1;
  }
  return parts.map((part) => part.trim());
}

/** The cells of a board that the arguments could name: each is a pair, or half of one. Others stand as null. */
function cellsNamed({ source }: Move, { name, columns, rows }: Board): (Cell | null)[] {
  const parts = partsOf(source);
  const named: (Cell | null)[] = [];
  while (parts.length > 0) {
    const pair = parts[0].endsWith(")")
      ? partsOf(parts.splice(0, 1)[0])
      : parts.splice(0, parts[1]?.endsWith(")") ? 1 : 2);
    const [column, row] = [columns.indexOf(pair[0]), rows.indexOf(pair[1])];
    named.push(pair.length === 2 && column >= 0 && row >= 0 ? cellAt(name, column, row) : null);
  }
  return named;
}

/** The gestures of moves that have the same name. */
function gesturesOfRule(moves: [number, Move][], boards: Board[]): Gesture[] {
  const named = boards.map((board) => moves.map(([, move]) => cellsNamed(move, board)));
  // An argument that is no cell in some move, such as a direction, is taken for one only if that cell changes.
  const isSure = named.map((lists) => lists[0].map((_, argument) => lists.every((cells) => cells[argument])));
  const dropsInto = ({ source, changes }: Move) =>
    changes?.length === 1 &&
    boards.find(
      ({ name, columns }) => name === changes[0].board && columns[changes[0].column] === partsOf(source).join(),
    );
  const isDrop = moves.every(([, move]) => dropsInto(move));

  return moves.flatMap(([place, move], number) => {
    const changes = move.changes ?? [];
    const changed = changes.map(cellOf);
    const [emptied, filled] = [true, false].map((wanted) =>
      changes.filter(({ value }) => isEmpty(value) === wanted).map(cellOf),
    );
    const ways = (paths: Cell[][], isGuess: boolean) =>
      paths.map((path) => ({ move: place, path, rest: changed.filter((cell) => !path.includes(cell)), isGuess }));
    const onBoards = (keep: (cell: Cell, argument: number, board: number) => boolean) =>
      named
        .map((lists, board) =>
          lists[number].filter((cell, argument): cell is Cell => cell !== null && keep(cell, argument, board)),
        )
        .map((cells) => cells.filter((cell, step) => cell !== cells[step - 1]))
        .filter((cells) => cells.length > 0);

    const leads = onBoards((cell) => changed.includes(cell));
    if (leads.length > 0) {
      return leads.flatMap((lead) => {
        // A piece that leaves a cell is clicked, and then where it lands, however the move spells that.
        if (emptied.includes(lead[0]) && filled.length === 1) return ways([[lead[0], filled[0]]], false);
        const isDomino = lead.length === 2 && emptied.length === 0;
        return [...ways([lead], false), ...ways(isDomino ? [lead.toReversed()] : [], true)];
      });
    }
    const board = isDrop && dropsInto(move);
    if (board)
      return ways(
        board.rows.map((_, row) => [cellAt(board.name, changes[0].column, row)]),
        false,
      );
    if (changed.length === 1 || (emptied.length === 1 && filled.length === 1))
      return ways([[...emptied, ...filled]], false);
    const sure = onBoards((_, argument, board) => isSure[board][argument]);
    if (sure.length > 0) return ways(sure, false);
    // A move that changes much, such as a shuffle, is left to its button.
    if (changed.length > 4) return [];
    const journeys = emptied.flatMap((from) => filled.map((to) => [from, to]));
    return ways(journeys.length > 0 ? journeys : changed.map((cell) => [cell]), true);
  });
}

export function gesturesOf(moves: Move[], boards: Board[]): Gesture[] {
  const rules = new Map<string, [number, Move][]>();
  for (const entry of moves.entries()) {
    const [name] = entry[1].source.split("(", 1);
    if (!rules.get(name)?.push(entry)) rules.set(name, [entry]);
  }
  return [...rules.values()].flatMap((rule) => gesturesOfRule(rule, boards));
}

export interface Reading {
  /** The moves that the clicks so far may mean. */
  moves: number[];
  /** Whether there is just one, and nothing more to click. */
  isComplete: boolean;
  /** The cells that may be clicked next, each with the moves that it may then mean. */
  next: Map<Cell, number[]>;
}

export function read(gestures: Gesture[], clicked: Cell[]): Reading {
  const isDone = ({ path }: Gesture) => path.length <= clicked.length;
  let fitting = gestures.filter(({ path, rest }) =>
    clicked.every((cell, place) => (place < path.length ? path[place] === cell : rest.includes(cell))),
  );
  if (fitting.some((gesture) => isDone(gesture) && !gesture.isGuess))
    fitting = fitting.filter(({ isGuess }) => !isGuess);
  const moves = [...new Set(fitting.map(({ move }) => move))];
  const next = new Map<Cell, number[]>();
  for (const gesture of fitting) {
    const tellsApart = (cell: Cell) => !clicked.includes(cell) && !fitting.every(({ rest }) => rest.includes(cell));
    for (const cell of isDone(gesture) ? gesture.rest.filter(tellsApart) : [gesture.path[clicked.length]]) {
      if (!next.get(cell)?.push(gesture.move)) next.set(cell, [gesture.move]);
    }
  }
  return { moves, isComplete: moves.length === 1 && fitting.some(isDone), next };
}
