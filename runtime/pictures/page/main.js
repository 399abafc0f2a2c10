// Joins the parts of the page to the reader's clicks and keys, and to the browser's history.

/** How many nodes the tree shows at first. */
const FIRST_UNFOLDED = 24;

const hasTree = drawing.panels[0].figure.kind !== "model";

/**
 * Shows the end of a play, or a cell of a payoff table.
 * @param {Play} play
 * @param {CellAddress | null} cell
 */
function goTo(play, cell) {
  state.play = play;
  state.cell = cell;
  state.picked = [];
  unfoldWayTo(play);
  showChosen();
}

/**
 * Goes somewhere at the reader's request, and lets the browser's Back button undo that.
 * @param {Play} play
 * @param {CellAddress | null} cell
 */
function choose(play, cell = null) {
  const isNew = JSON.stringify([play, cell]) !== JSON.stringify([state.play, state.cell]);
  goTo(play, cell);
  if (isNew) history.pushState({ play, cell }, "");
}

/** Goes to where the browser's history says, unless the file has been drawn anew and no longer has that play. */
function restore() {
  /** @type {{play: Play, cell: CellAddress | null}} */
  const { play, cell } = history.state ?? { play: [0, 0], cell: null };
  const positions = drawing.panels[play[0]]?.positions ?? [];
  const end = play.slice(2).reduce((position, step) => positions[position?.steps[step]?.to], positions[play[1]]);
  const hasCell = cell === null || (end !== undefined && cell.table in tablesOf(play[0]) && cellAt(play[0], cell) !== undefined);
  if (end !== undefined && hasCell) goTo(play, cell);
  else goTo([0, 0], null);
}

/**
 * Outlines what a player cannot rule out, and unfolds the tree as far as that.
 * @param {number} player
 */
function observe(player) {
  state.observer = state.observer === player ? null : player;
  alternativesFor(player).slice(0, MOST_ALTERNATIVES).forEach((position) => unfoldWayTo(playTo(state.play[0], position)));
  show();
}

/**
 * A button that changes how things are shown.
 * @param {string} name
 * @param {() => void} change
 */
function tool(name, change) {
  return button(`tool ${name}`, "", () => { change(); unfoldWayTo(state.play); showChosen(); }, name);
}

function tools() {
  const views = [true, false].map((showsTree) => {
    const view = tool(showsTree ? "Tree" : "Picture", () => (state.showsTree = showsTree));
    view.ariaPressed = String(state.showsTree === showsTree);
    return view;
  });
  const ways = [
    button("tool Start", "", () => choose(state.play.slice(0, 2)), "Start"),
    button("tool Back", "", () => choose(state.play.slice(0, -1)), "Back"),
  ];
  ways.forEach((way) => (way.disabled = state.play.length === 2));
  const folds = [tool("Unfold from here", () => unfoldBelow([state.play], MOST_UNFOLDED)), tool("Fold the rest", () => state.unfolded.clear())];
  const zooms = [tool("Zoom out", () => zoomBy(1 / ZOOM_STEP)), tool("Zoom in", () => zoomBy(ZOOM_STEP)), tool("Fit", () => (state.zoom = null))];
  const advice = hasTree ? "Click to select, or walk with the arrow keys." : "Click a world to select it.";
  const hint = element("span", "hint", advice, element("span", "sample", "selected"));
  return [...(hasTree ? [...views, ...ways] : []), ...(state.showsTree ? folds : zooms), hint];
}

/**
 * Every button is made anew by `show`, so this gives the focus to the one with the same key. If that has gone, it goes
 * to the first of its kind on the board, or to the first move, or at an end to the result.
 * @param {string} key
 */
function refocus(key) {
  const same = key.startsWith("node") ? "#tree .chosen" : `[data-key="${key}"]:enabled`;
  const selectors = [same, ...(key.startsWith("square") ? [".board button"] : []), "#moves button", "#status"];
  const heir = selectors.map((selector) => document.querySelector(selector)).find((found) => found !== null);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

function show() {
  const { activeElement } = document;
  const focused = activeElement?.id === "status" ? "status" : activeElement?.getAttribute("data-key");
  const player = observer();
  document.body.style.setProperty("--observer", player === undefined ? "" : drawing.player_colours[player]);
  byId("tools").replaceChildren(...tools());
  byId("tree").replaceChildren(...(state.showsTree ? wholeTree() : []));
  byId("tree").hidden = !state.showsTree;
  byId("picture").hidden = state.showsTree;
  updatePicture();
  byId("details").replaceChildren(...details());
  if (focused) refocus(focused);
}

function showChosen() {
  show();
  document.querySelector("main > :not([hidden]) .chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * Right follows the first bold move or else the first, left goes back, and up and down go to the neighbouring moves.
 * @param {string} key
 * @returns {Play | undefined}
 */
function playAfter(key) {
  const { play } = state;
  const { steps } = endOf(play);
  const bold = steps.findIndex((step) => emphasisOf(step) === "bold");
  if (key === "ArrowRight") return steps.length > 0 ? [...play, Math.max(bold, 0)] : undefined;
  if (play.length === 2) return undefined;
  const before = play.slice(0, -1);
  if (key === "ArrowLeft") return before;
  const neighbour = play[play.length - 1] + (key === "ArrowUp" ? -1 : 1);
  return neighbour in endOf(before).steps ? [...before, neighbour] : undefined;
}

document.addEventListener("keydown", (event) => {
  const isPlainArrow = event.key.startsWith("Arrow") && !event.altKey && !event.ctrlKey && !event.metaKey;
  const play = isPlainArrow ? playAfter(event.key) : undefined;
  if (play === undefined) return;
  event.preventDefault();
  choose(play);
});

// The first click of a double click puts other buttons under the pointer, which the second must not press.
for (const part of document.querySelectorAll("main, aside")) {
  part.addEventListener("click", (event) => event instanceof UIEvent && event.detail > 1 && event.stopPropagation(), { capture: true });
}
window.addEventListener("popstate", restore);

byId("about").append(...(drawing.about === null ? [] : [element("p", "", ...prose(drawing.about))]));
byId("rules").append(...allDocComments());
if (hasTree) drawing.panels.forEach((_, panel) => unfoldBelow(rootsOf(panel), FIRST_UNFOLDED));
restore();
