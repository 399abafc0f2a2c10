// How players and the contents of cells look.

import { element } from "../dom";
import type { Board } from "../engine/protocol";
import { isEmpty } from "./gestures";

const COLOURS = ["black", "white", "red", "yellow", "green", "blue"];
/** The style sheet has this many colours for other players. */
const PALETTE = 6;

/** A name without the backquotes that source would need around it. */
export function plain(name: string): string {
  return /^`.*`$/s.test(name) ? name.slice(1, -1).replaceAll("``", "`") : name;
}

/** If all the players are named after colours, each has their own. */
function colourOf(player: number, players: string[]): string {
  return players.every((name) => COLOURS.includes(name.toLowerCase()))
    ? `player-${players[player].toLowerCase()}`
    : `player-${player % PALETTE}`;
}

export function disc(player: number, players: string[]): HTMLElement {
  return element("span", `disc ${colourOf(player, players)}`);
}

/** What stands on a cell: its look, and its name for a screen reader. */
export function piece(value: string, { symbols }: Board, players: string[]): [HTMLElement | "", string] {
  const symbol = Object.hasOwn(symbols, value) ? symbols[value] : value;
  const isPlain = symbol === plain(value);
  const player = players.indexOf(value);
  if (value === "?") return [element("span", "symbol unknown", "?"), "unknown"];
  if (isEmpty(value) && isPlain) return ["", "empty"];
  if (value === "true" && isPlain) return [element("span", "block"), "filled"];
  const length = [...symbol].length;
  if (player >= 0 && isPlain && length > 1) return [disc(player, players), symbol];
  const text = element("span", `symbol ${player >= 0 ? colourOf(player, players) : ""}`, symbol);
  text.style.setProperty("--letters", String(Math.min(length, 6)));
  return [text, plain(value)];
}
