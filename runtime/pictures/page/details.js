// The column beside the picture: the chosen position, its moves and values, and what each player knows there.

/** How many of the positions that a player confuses with the chosen one are listed. */
const MOST_ALTERNATIVES = 8;

/**
 * @param {string} id
 * @param {string} heading
 * @param {Node[]} content
 */
function section(id, heading, content) {
  const made = element("section", "", element("h2", "", heading), ...content);
  made.id = id;
  return content.length > 0 ? [made] : [];
}

/** @param {Position} position */
function statusOf(position) {
  if (position.turn === "end") return [position.verdict ? `The game has ended: ${position.verdict}.` : "The game has ended."];
  if (position.turn === "chance") return ["Chance moves."];
  if (position.turn === "world") return [position.current ? "An actual world." : "Not an actual world."];
  return [...joined(moversOf(position).map((mover) => coloured(mover)), " and "), " to move."];
}

/** @param {Position} position */
function positionOf(position) {
  const marks = drawing.marks.map((formula, mark) => {
    const text = element("span", "mark", formula);
    if (position.marks.includes(mark)) text.style.background = drawing.mark_colours[mark];
    return element("p", "", text, position.marks.includes(mark) ? " is true" : " is false");
  });
  const facts = position.facts.map(([name, value]) => element("p", "", `${name} = ${value}`, ...docOf("var", name)));
  const status = element("p", "bold", ...statusOf(position));
  status.id = "status";
  // The keyboard's focus comes here when a move ends the game.
  status.tabIndex = -1;
  return [status, ...position.boards.map(boardTable), ...facts, ...marks];
}

/** The steps so far, each of which leads back to where it arrived. */
function playSoFar() {
  const { heading, positions } = drawing.panels[state.play[0]];
  const { after } = positions[state.play[1]];
  const steps = stepsOf(state.play).map((name, ply) => button(`ply ${ply}`, "link", () => choose(state.play.slice(0, ply + 3)), name));
  const lines = [heading === null ? [] : [heading], joined(after === null ? steps : [after, ...steps], "; ")];
  return lines.filter((line) => line.length > 0).map((line) => element("p", "", ...line));
}

/**
 * @param {Panel} panel
 * @param {Step} step
 * @param {number} number
 */
function moveButton(panel, step, number) {
  const name = element("span", emphasisOf(step), nameOf(panel, step));
  const isRenamed = step.moves.some((move) => move.source !== null);
  const source = isRenamed ? [element("code", "hint", step.moves.map((move) => move.source ?? move.name).join(" & "))] : [];
  const odds = element("span", "odds", step.moves.flatMap((move) => move.odds ?? []).join(" & "));
  return button(`move ${number}`, "", () => choose([...state.play, number]), name, odds, ...source, payoffsOf(panel.positions[step.to]));
}

/**
 * @param {Panel} panel
 * @param {Position} position
 */
function movesOf(panel, position) {
  if (position.cut && position.turn !== "world") {
    return [element("p", "hint", "The page stops here. Draw with --after or a greater --depth to see more.")];
  }
  const list = element("div", "moves", ...stepsChanging(state.picked).map((number) => moveButton(panel, position.steps[number], number)));
  const moves = position.steps.flatMap((step) => step.moves);
  const hints = [
    state.picked.length > 0 ? "Only the moves that change the picked squares are listed." : null,
    position.steps.some((step) => emphasisOf(step) === "bold") ? `In bold${position.boards.length > 0 ? ", and dotted on the board" : ""}: ${drawing.bold}` : null,
    position.remark,
  ];
  const rules = new Set(moves.map((move) => (move.source ?? move.name).split("(")[0]));
  const docs = [...rules].flatMap((name) => (docOf("move", name).length > 0 ? [element("p", "", element("code", "", name), ...docOf("move", name))] : []));
  return moves.length > 0 ? [list, ...hints.flatMap((hint) => (hint ? [element("p", "hint", hint)] : [])), ...docs] : [];
}

/** @param {string[]} numbers */
function perPlayer(numbers) {
  const named = numbers.map((number, player) => coloured(player, `${drawing.players[player]} ${number}`));
  return numbers.length > 0 ? [element("p", "", ...joined(named, ", "))] : [];
}

/** @param {string} text */
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * The payoffs at an end, and elsewhere what the solver or the strategies say.
 * @param {Position} position
 */
function valueSection(position) {
  if (position.payoffs.length > 0) return section("value", "Payoffs", perPlayer(position.payoffs));
  const verdict = position.verdict ? [element("p", "bold", `With best play, ${position.verdict}.`)] : [];
  const caveats = drawing.caveats.map((caveat) => element("p", "hint", `${capitalised(caveat)}.`));
  return section("value", capitalised(position.value_meaning || "solution"), [...verdict, ...perPlayer(position.value), ...caveats]);
}

/** The strategies and payoffs of the selected cell, and whether anyone would leave it. */
function cellSection() {
  const address = selectedCell();
  if (address === null) return [];
  const [panel] = state.play;
  const table = tablesOf(panel)[address.table];
  const cell = cellAt(panel, address);
  /** @type {(player: number, strategy: Move) => HTMLElement} */
  const plays = (player, { name }) => element("p", "", coloured(player), `: ${name}`);
  const choosers = cell.step === null ? [...drawing.players.keys()] : moversOf(drawing.panels[panel].positions[0]);
  const gainers = joined(choosers.filter((player) => !cell.best[player]).map((player) => coloured(player)), " or ");
  const judgement = cell.is_equilibrium
    ? ["An equilibrium: nobody gains by changing strategy alone."]
    : ["Not an equilibrium: ", ...gainers, " would gain by changing strategy."];
  return section("cell", "Selected cell", [
    plays(table.row_player, table.rows[address.row]),
    ...(table.column_player === null ? [] : [plays(table.column_player, table.columns[address.column])]),
    ...(table.heading === null ? [] : [element("p", "", table.heading)]),
    ...(cell.step === null ? perPlayer(cell.payoffs) : []),
    element("p", "bold", ...judgement),
  ]);
}

/**
 * The numbers of the other positions that a player cannot tell from the chosen one.
 * @param {number} player
 */
function alternativesFor(player) {
  const chosen = endOf(state.play);
  const { positions } = drawing.panels[state.play[0]];
  return positions.flatMap((other, number) => (other !== chosen && other.classes[player] === chosen.classes[player] ? [number] : []));
}

/**
 * @param {Panel} panel
 * @param {number} number
 */
function alternative(panel, number) {
  const position = panel.positions[number];
  const play = playTo(state.play[0], number);
  const steps = [panel.positions[play[1]].after ?? [], stepsOf(play)].flat();
  const name = steps.join("; ") || position.facts.map((fact) => fact.join(" = ")).join(", ") || "the start";
  return element("li", "", button(`alternative ${number}`, "link", () => choose(play), name));
}

/**
 * @param {Panel} panel
 * @param {Position} position
 * @param {number} player
 */
function knowledgeOf(panel, position, player) {
  const { size, facts } = panel.knowledge[position.classes[player]];
  const noun = position.turn === "world" ? "world" : "position";
  const others = alternativesFor(player);
  const known = facts.flatMap(([name, values]) => (values.length === 1 ? [`${name} = ${values[0]}`] : []));
  const unknown = facts.filter(([, values]) => values.length !== 1);
  const doubts = unknown.map(([name, values]) => (values.length > 0 ? `${name} (${values.join(" or ")})` : name));
  const shown = others.slice(0, MOST_ALTERNATIVES).map((number) => alternative(panel, number));
  const unlisted = (size ?? others.length + 1) - 1 - shown.length;
  if (unlisted > 0 && shown.length > 0) shown.push(element("li", "hint", `and ${unlisted} more`));
  const lines = [];
  if (size === 1) lines.push(element("p", "knows", `Knows the whole ${noun}.`));
  else if (known.length > 0) lines.push(element("p", "knows", `Knows ${known.join(", ")}.`));
  if (doubts.length > 0) lines.push(element("p", "doubts", `Does not know ${doubts.join(", ")}.`));
  if (shown.length > 0) lines.push(element("p", "", "Cannot rule out:"), element("ul", "", ...shown));
  else if (unlisted > 0) lines.push(element("p", "", `Cannot rule out ${unlisted} more outside this page.`));
  if (size === null) lines.push(element("p", "hint", `The game is too large to check the ${noun}s outside this page.`));
  const name = button(`player ${player}`, "link", () => observe(player), coloured(player));
  name.title = "Outline what this player cannot rule out";
  // The alternatives may all be folded away in the tree, or lie beyond the picture.
  const isOutlined = player === observer() && document.querySelector("main > :not([hidden]) .confused") !== null;
  const outlined = isOutlined ? [element("span", "hint", " (outlined)")] : [];
  return element("div", "player", element("h3", "", name, ...outlined), ...lines);
}

/** The doc comments of all the game's declarations, folded away. */
function allDocComments() {
  const lines = drawing.doc_comments.map(({ keyword, name, text }) =>
    element("p", "", element("code", "", `${keyword} ${name}`), " ", element("span", "doc", ...prose(text))),
  );
  return lines.length > 0 ? [element("details", "", element("summary", "", "Rules"), ...lines)] : [];
}

function details() {
  const panel = drawing.panels[state.play[0]];
  const position = endOf(state.play);
  const knowledge = position.classes.map((_, player) => knowledgeOf(panel, position, player));
  if (knowledge.length === 0 && drawing.players.length > 0) {
    const secret = moversOf(position).length > 1 ? " The moves of this step are chosen unseen." : "";
    knowledge.push(element("p", "", `Every player sees the whole position.${secret}`));
  }
  return [
    ...cellSection(),
    ...section("history", "So far", playSoFar()),
    ...section("position", position.turn === "world" ? "World" : "Position", positionOf(position)),
    ...valueSection(position),
    ...section("moves", "Moves", movesOf(panel, position)),
    ...section("knowledge", "Knowledge", knowledge),
  ];
}
