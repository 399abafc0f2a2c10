// The drawing that the page holds, plays through it, and helpers that make elements without reading names as markup.

/** @typedef {"plain" | "off_path" | "bold"} Emphasis */
/** @typedef {{name: string, source: string | null, odds: string | null, emphasis: Emphasis}} Move */
/** @typedef {{to: number, moves: Move[]}} Step */
/** @typedef {boolean | string | {player: number, symbol: string | null}} BoardCell */
/** @typedef {{name: string, columns: string[], rows: string[], cells: BoardCell[]}} Board */
/** @typedef {{size: number | null, facts: [string, string[]][]}} Knowledge */
/**
 * @typedef {object} Position
 * @property {"end" | "chance" | "world" | {players: number[]}} turn
 * @property {number} depth
 * @property {boolean} current
 * @property {string | null} after
 * @property {boolean} cut
 * @property {[string, string][]} facts
 * @property {Board[]} boards
 * @property {string[]} payoffs
 * @property {string[]} value
 * @property {string} value_meaning
 * @property {string | null} verdict
 * @property {string | null} remark
 * @property {number[]} marks
 * @property {number[]} classes
 * @property {Step[]} steps
 */
/** @typedef {{payoffs: string[], best: boolean[], is_equilibrium: boolean, step: number | null}} PayoffCell */
/**
 * @typedef {object} PayoffTable
 * @property {string | null} heading
 * @property {number} row_player
 * @property {number | null} column_player
 * @property {Move[]} rows
 * @property {Move[]} columns
 * @property {PayoffCell[]} cells
 */
/** @typedef {{table: number, row: number, column: number}} CellAddress */
/** @typedef {{kind: string, tables?: PayoffTable[]}} Figure */
/** @typedef {{heading: string | null, figure: Figure, positions: Position[], knowledge: Knowledge[]}} Panel */
/**
 * @typedef {object} Drawing
 * @property {string[]} players
 * @property {string[]} marks
 * @property {string | null} bold
 * @property {string[]} caveats
 * @property {string | null} about
 * @property {{keyword: string, name: string, text: string}[]} doc_comments
 * @property {Panel[]} panels
 * @property {string[]} player_colours
 * @property {string[]} disc_fills
 * @property {string[]} mark_colours
 */
/**
 * A panel, one of its roots, and then the number of each step that is taken.
 * @typedef {number[]} Play
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Drawing} */
const drawing = JSON.parse(byId("drawing").textContent ?? "");

/**
 * @param {string} tag
 * @param {string} classes
 * @param {(Node | string)[]} children
 */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(...children);
  return made;
}

/**
 * @param {string} key a kind of button and then which one it is, by which the keyboard's focus finds it again
 * @param {string} classes
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
function button(key, classes, action, ...children) {
  const made = /** @type {HTMLButtonElement} */ (element("button", classes, ...children));
  made.dataset.key = key;
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {(Node | string)[]} items
 * @param {string} separator
 */
function joined(items, separator) {
  return items.flatMap((item, index) => (index > 0 ? [separator, item] : [item]));
}

/**
 * @param {number} player
 * @param {string} text
 */
function coloured(player, text = drawing.players[player]) {
  const made = element("span", "", text);
  made.style.color = drawing.player_colours[player];
  return made;
}

/**
 * A doc comment, in which backquotes mark code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((part, index) => (index % 2 === 0 ? part : element("code", "", part)));
}

/**
 * The doc comment of a declaration in small print, if it has one.
 * @param {string} keyword
 * @param {string} name
 */
function docOf(keyword, name) {
  const found = drawing.doc_comments.find((doc) => doc.keyword === keyword && doc.name === name);
  return found ? [" ", element("span", "doc", ...prose(found.text))] : [];
}

/**
 * The least emphasis among the moves of a step.
 * @param {Step} step
 * @returns {Emphasis}
 */
function emphasisOf({ moves }) {
  if (moves.some((move) => move.emphasis === "plain")) return "plain";
  return moves.some((move) => move.emphasis === "off_path") ? "off_path" : "bold";
}

/** @param {Position} position */
function moversOf(position) {
  return typeof position.turn === "object" ? position.turn.players : [];
}

/**
 * The payoffs or the value, in the players' colours.
 * @param {Position} position
 */
function payoffsOf(position) {
  const numbers = position.payoffs.length > 0 ? position.payoffs : position.value;
  return element("span", "payoffs", ...joined(numbers.map((number, player) => coloured(player, number)), ", "));
}

/**
 * @param {Play} play
 * @returns {number[]} the numbers of the positions that it passes
 */
function positionsAlong([panel, root, ...steps]) {
  const { positions } = drawing.panels[panel];
  const passed = [root];
  for (const step of steps) passed.push(positions[passed[passed.length - 1]].steps[step].to);
  return passed;
}

/** @param {Play} play */
function endOf(play) {
  const passed = positionsAlong(play);
  return drawing.panels[play[0]].positions[passed[passed.length - 1]];
}

/**
 * @param {Panel} panel
 * @param {Step} step
 */
function nameOf(panel, step) {
  const name = step.moves.map((move) => move.name).join(" & ");
  return name || `to ${panel.positions[step.to].facts[0]?.join(" ") ?? "the next position"}`;
}

/**
 * @param {Play} play
 * @returns {string[]} the name of each step
 */
function stepsOf(play) {
  const panel = drawing.panels[play[0]];
  const passed = positionsAlong(play);
  return play.slice(2).map((step, ply) => nameOf(panel, panel.positions[passed[ply]].steps[step]));
}

/** For each panel, the position and the step by which a shortest play arrives at each position. */
const arrivals = drawing.panels.map(({ positions }) => {
  /** @type {Map<number, [number, number]>} */
  const ways = new Map();
  positions.forEach((position, from) => {
    position.steps.forEach(({ to }, step) => {
      if (position.turn !== "world" && positions[to].depth > position.depth && !ways.has(to)) ways.set(to, [from, step]);
    });
  });
  return ways;
});

/**
 * @param {number} panel
 * @param {number} position
 * @returns {Play}
 */
function playTo(panel, position) {
  const steps = [];
  let root = position;
  for (let way = arrivals[panel].get(root); way; way = arrivals[panel].get(root)) {
    root = way[0];
    steps.push(way[1]);
  }
  return [panel, root, ...steps.reverse()];
}

/** What the reader has chosen. */
const state = {
  play: [0, 0],
  /** The selected cell of a payoff table, if no play leads to it. @type {CellAddress | null} */
  cell: null,
  /** The squares that were clicked to narrow the moves down, each as a board and an index. @type {number[][]} */
  picked: [],
  /** The scale of the picture, or null to fit it to the window. @type {number | null} */
  zoom: null,
  /** The plays whose moves are shown, each joined by commas. @type {Set<string>} */
  unfolded: new Set(),
  /** Whose confusions are outlined, if not the mover's. @type {number | null} */
  observer: null,
  showsTree: drawing.panels[0].figure.kind === "tree" && drawing.panels.length === 1,
};

/** @returns {number | undefined} the player whose confusions are outlined */
function observer() {
  return state.observer ?? moversOf(endOf(state.play))[0];
}

/**
 * Whether the observer cannot tell a position from the chosen one.
 * @param {number} panel
 * @returns {(position: Position) => boolean}
 */
function confusionIn(panel) {
  const chosen = endOf(state.play);
  const player = observer();
  if (panel !== state.play[0] || player === undefined || chosen.classes.length === 0) return () => false;
  return (position) => position !== chosen && position.classes[player] === chosen.classes[player];
}
