// The laid-out picture: what a click in it selects, what is highlighted, and its zoom.

/** A click or tap this many pixels from the nearest node or label still selects it. */
const CLICK_RADIUS = 22;
const ZOOM_STEP = 1.25;
const LEAST_ZOOM = 0.05;
const MOST_ZOOM = 5;

const svg = /** @type {SVGSVGElement} */ (document.querySelector("#picture svg"));

/** The clickable areas. Each is a position, a step `from` a position, or a `row` or `column` or both of a `table`. */
const targets = [...svg.querySelectorAll("rect")].filter((shape) => "panel" in shape.dataset).map((shape) => {
  const numbers = Object.fromEntries(Object.entries(shape.dataset).map(([name, value]) => [name, Number(value)]));
  return { shape, panel: numbers.panel, at: /** @type {Record<string, number | undefined>} */ (numbers) };
});

/** @param {number} panel */
function tablesOf(panel) {
  return drawing.panels[panel].figure.tables ?? [];
}

/** @param {PayoffTable} table */
function widthOf(table) {
  return Math.max(table.columns.length, 1);
}

/** @returns {CellAddress | null} the cell that was clicked, or the one that the play leads to */
function selectedCell() {
  if (state.cell !== null) return state.cell;
  for (const [number, table] of tablesOf(state.play[0]).entries()) {
    const index = table.cells.findIndex((cell) => cell.step === state.play[2]);
    if (index >= 0) return { table: number, row: Math.floor(index / widthOf(table)), column: index % widthOf(table) };
  }
  return null;
}

/**
 * @param {number} panel
 * @param {CellAddress} address
 */
function cellAt(panel, { table, row, column }) {
  return tablesOf(panel)[table].cells[row * widthOf(tablesOf(panel)[table]) + column];
}

/** @param {(typeof targets)[number]} target */
function select({ panel, at: { position, from, step, table, row, column } }) {
  /** @param {number} number */
  const isChosen = (number) => drawing.panels[panel].positions[number] === endOf(state.play);
  /** @param {number} number */
  const wayTo = (number) => (isChosen(number) ? state.play : playTo(panel, number));
  if (table !== undefined) {
    // A heading changes one player's strategy, and leaves the other's as it is.
    const before = selectedCell();
    const address = { table, row: row ?? before?.row ?? 0, column: column ?? before?.column ?? 0 };
    const cell = cellAt(panel, address);
    if (cell.step === null) choose([panel, 0], address);
    else choose([panel, 0, cell.step]);
  } else if (from !== undefined && step !== undefined) {
    choose([...wayTo(from), step]);
  } else if (position !== undefined) {
    // In a graph, a click on a successor goes on with the play, so that the reader can walk round a cycle.
    const isWalking = panel === state.play[0] && drawing.panels[panel].figure.kind === "graph";
    const onward = isWalking ? endOf(state.play).steps.findIndex(({ to }) => to === position) : -1;
    choose(onward >= 0 ? [...state.play, onward] : wayTo(position));
  }
}

/** @param {MouseEvent} event */
function targetNear({ target, clientX, clientY }) {
  const hit = targets.find(({ shape }) => shape === target);
  if (hit) return hit;
  const distances = targets.map(({ shape }) => {
    const { left, right, top, bottom } = shape.getBoundingClientRect();
    return Math.hypot(Math.max(left - clientX, clientX - right, 0), Math.max(top - clientY, clientY - bottom, 0));
  });
  return targets[distances.indexOf(distances.reduce((least, next) => Math.min(least, next), CLICK_RADIUS))];
}

svg.addEventListener("click", (event) => {
  const target = targetNear(event);
  if (target) select(target);
});

/** @param {number} factor */
function zoomBy(factor) {
  const scale = state.zoom ?? svg.getBoundingClientRect().width / svg.viewBox.baseVal.width;
  state.zoom = Math.min(Math.max(scale * factor, Math.min(scale, LEAST_ZOOM)), MOST_ZOOM);
}

function updatePicture() {
  svg.classList.toggle("fitted", state.zoom === null);
  svg.style.width = state.zoom === null ? "" : `${svg.viewBox.baseVal.width * state.zoom}px`;
  const chosen = endOf(state.play);
  const cell = selectedCell();
  const isConfused = confusionIn(state.play[0]);
  for (const { shape, panel, at } of targets) {
    const isHere = panel === state.play[0];
    const position = at.position === undefined ? null : drawing.panels[panel].positions[at.position];
    const isCell = cell !== null && cell.table === at.table && cell.row === at.row && cell.column === at.column;
    shape.classList.toggle("chosen", isHere && (position === chosen || isCell));
    shape.classList.toggle("confused", isHere && position !== null && isConfused(position));
  }
}
