// Joins the parts of the page to the reader's clicks and keys.

/** How many nodes the tree shows at first. */
const FIRST_UNFOLDED = 24;

const hasTree = drawing.panels[0].figure.kind !== "model";
const targets = [...document.querySelectorAll("#picture [data-position]")].map((shape) => {
  const [panel, position] = ["data-panel", "data-position"].map((name) => Number(shape.getAttribute(name)));
  shape.addEventListener("click", () => choose(playTo(panel, position)));
  return { shape, panel, position: drawing.panels[panel].positions[position] };
});

/**
 * Goes to the end of a play, and unfolds the way there.
 * @param {Play} play
 */
function choose(play) {
  state.play = play;
  for (let length = 2; length < play.length; length += 1) state.unfolded.add(play.slice(0, length).join());
  show();
  document.querySelector("main > :not([hidden]) .chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {number} player */
function watch(player) {
  state.observer = state.observer === player ? null : player;
  show();
}

/**
 * @param {string} name
 * @param {() => void} change
 */
function tool(name, change) {
  const made = button("", () => { change(); choose(state.play); }, name);
  made.dataset.key = name;
  return made;
}

function tools() {
  const views = [true, false].map((showsTree) => {
    const view = tool(showsTree ? "Tree" : "Picture", () => (state.showsTree = showsTree));
    view.ariaPressed = String(state.showsTree === showsTree);
    return view;
  });
  const ways = [tool("Start", () => (state.play = state.play.slice(0, 2))), tool("Back", () => (state.play = state.play.slice(0, -1)))];
  ways.forEach((way) => (way.disabled = state.play.length === 2));
  const folds = [tool("Unfold from here", () => unfoldBelow([state.play], MOST_UNFOLDED)), tool("Fold the rest", () => state.unfolded.clear())];
  const hint = element("span", "hint", hasTree ? "Click a node, or walk with the arrow keys." : "Click a world.");
  return hasTree ? [...views, ...ways, ...(state.showsTree ? folds : []), hint] : [hint];
}

function show() {
  const focused = document.activeElement?.getAttribute("data-key");
  const [chosen, player] = [endOf(state.play), observer()];
  document.body.style.setProperty("--observer", player === undefined ? "" : drawing.player_colours[player]);
  byId("tools").replaceChildren(...tools());
  byId("tree").replaceChildren(...(state.showsTree ? wholeTree() : []));
  byId("tree").hidden = !state.showsTree;
  byId("picture").hidden = state.showsTree;
  byId("details").replaceChildren(...details());
  const isConfused = confusionIn(state.play[0]);
  for (const { shape, panel, position } of targets) {
    shape.classList.toggle("chosen", position === chosen);
    shape.classList.toggle("confused", panel === state.play[0] && isConfused(position));
  }
  // Every button is new, so the keyboard would lose its position.
  const again = focused ? document.querySelector(`[data-key="${focused}"]`) : null;
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

/**
 * Right follows the bold move or else the first, left goes back, and up and down go to the neighbouring moves.
 * @param {string} key
 * @returns {Play | undefined}
 */
function playAfter(key) {
  const { play } = state;
  const [before, { steps }] = [play.slice(0, -1), endOf(play)];
  const bold = steps.findIndex((step) => step.moves.every((choice) => choice.bold));
  if (key === "ArrowRight") return steps.length > 0 ? [...play, Math.max(bold, 0)] : undefined;
  if (play.length === 2) return undefined;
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

if (hasTree) drawing.panels.forEach((_, panel) => unfoldBelow(rootsOf(panel), FIRST_UNFOLDED));
choose(state.play);
