// The drawing that the page holds, the plays through it, and a way to make elements in which names stay text.

/** @typedef {{name: string, odds: string | null, bold: boolean}} Choice */
/** @typedef {{to: number, step: Choice[]}} Link */
/** @typedef {{name: string, columns: string[], rows: string[], cells: (boolean | number | string)[]}} Board */
/** @typedef {{size: number | null, facts: [string, string[]][]}} Knowledge */
/**
 * @typedef {object} Place
 * @property {"end" | "chance" | "world" | {players: number[]}} turn
 * @property {number} depth
 * @property {boolean} current
 * @property {string | null} after
 * @property {boolean} cut
 * @property {[string, string][]} facts
 * @property {Board[]} boards
 * @property {string[]} payoffs
 * @property {string[]} value
 * @property {number[]} marks
 * @property {number[]} classes
 * @property {Link[]} links
 */
/** @typedef {{heading: string | null, figure: {kind: string}, chart: {places: Place[], knowledge: Knowledge[]}}} Panel */
/**
 * @typedef {object} Drawing
 * @property {string[]} players
 * @property {string[]} marks
 * @property {string | null} bold
 * @property {Panel[]} panels
 * @property {string[]} player_colours
 * @property {string[]} mark_colours
 */
/**
 * A panel, one of its roots, and then the number of each link that is taken.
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
 * @param {string} classes
 * @param {() => void} action
 * @param {(Node | string)[]} children
 */
function button(classes, action, ...children) {
  const made = /** @type {HTMLButtonElement} */ (element("button", classes, ...children));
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

/** @param {Place} place */
function moversOf(place) {
  return typeof place.turn === "object" ? place.turn.players : [];
}

/**
 * The payoffs or the value, in the players' colours.
 * @param {Place} place
 */
function worthOf(place) {
  const numbers = place.payoffs.length > 0 ? place.payoffs : place.value;
  return element("span", "worth", ...joined(numbers.map((number, player) => coloured(player, number)), ", "));
}

/**
 * @param {Play} play
 * @returns {number[]} the numbers of the places that it passes
 */
function placesAlong([panel, root, ...links]) {
  const { places } = drawing.panels[panel].chart;
  const passed = [root];
  for (const link of links) passed.push(places[passed[passed.length - 1]].links[link].to);
  return passed;
}

/** @param {Play} play */
function endOf(play) {
  const passed = placesAlong(play);
  return drawing.panels[play[0]].chart.places[passed[passed.length - 1]];
}

/**
 * @param {Panel} panel
 * @param {Link} link
 */
function nameOf(panel, link) {
  const name = link.step.map((choice) => choice.name).join(" & ");
  return name || `to ${panel.chart.places[link.to].facts[0]?.join(" ") ?? "the next position"}`;
}

/**
 * @param {Play} play
 * @returns {string[]} the name of each step
 */
function stepsOf(play) {
  const panel = drawing.panels[play[0]];
  const passed = placesAlong(play);
  return play.slice(2).map((link, step) => nameOf(panel, panel.chart.places[passed[step]].links[link]));
}

/** For each panel, the place and the link by which a shortest play arrives at each place. */
const arrivals = drawing.panels.map(({ chart: { places } }) => {
  /** @type {Map<number, [number, number]>} */
  const ways = new Map();
  places.forEach((place, from) => {
    place.links.forEach(({ to }, link) => {
      if (place.turn !== "world" && places[to].depth > place.depth && !ways.has(to)) ways.set(to, [from, link]);
    });
  });
  return ways;
});

/**
 * @param {number} panel
 * @param {number} place
 * @returns {Play}
 */
function playTo(panel, place) {
  const links = [];
  let root = place;
  for (let way = arrivals[panel].get(root); way; way = arrivals[panel].get(root)) {
    root = way[0];
    links.push(way[1]);
  }
  return [panel, root, ...links.reverse()];
}

/** What the reader has chosen. */
const state = {
  play: [0, 0],
  /** The plays whose moves are shown, each joined by commas. @type {Set<string>} */
  unfolded: new Set(),
  /** Whose confusions are outlined, if not the mover's. @type {number | null} */
  watcher: null,
  showsTree: ["tree", "graph"].includes(drawing.panels[0].figure.kind) && drawing.panels.length === 1,
};

/** @returns {number | undefined} the player whose confusions are outlined */
function watcher() {
  return state.watcher ?? moversOf(endOf(state.play))[0];
}

/**
 * Whether the watcher cannot tell a place from the chosen one.
 * @param {number} panel
 * @returns {(place: Place) => boolean}
 */
function confusionIn(panel) {
  const [chosen, player] = [endOf(state.play), watcher()];
  if (panel !== state.play[0] || player === undefined || chosen.classes.length === 0) return () => false;
  return (place) => place !== chosen && place.classes[player] === chosen.classes[player];
}
