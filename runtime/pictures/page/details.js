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

/** @param {number} player */
function piece(player) {
  const made = element("span", player % 2 === 0 ? "piece filled" : "piece");
  made.style.color = drawing.player_colours[player];
  made.role = "img";
  made.ariaLabel = made.title = drawing.players[player];
  return made;
}

/** @param {boolean | number | string} cell */
function boardCell(cell) {
  if (typeof cell === "boolean") return element("td", "", cell ? "■" : "");
  return element("td", "", typeof cell === "number" ? piece(cell) : cell);
}

/** @param {Board} board */
function boardTable({ name, columns, rows, cells }) {
  const lines = rows.map((row, y) => {
    const own = cells.slice(y * columns.length, (y + 1) * columns.length);
    return element("tr", "", element("th", "", row), ...own.map(boardCell));
  });
  const foot = element("tr", "", element("th", ""), ...columns.map((column) => element("th", "", column)));
  return element("table", "board", element("caption", "", name), ...lines, foot);
}

/** @param {Position} position */
function statusOf(position) {
  if (position.turn === "end") return ["The game has ended."];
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
  const facts = position.facts.map(([name, value]) => element("p", "", `${name} = ${value}`));
  return [element("p", "bold", ...statusOf(position)), ...position.boards.map(boardTable), ...facts, ...marks];
}

/** The steps so far, each of which leads back to where it arrived. */
function playSoFar() {
  const { heading, positions } = drawing.panels[state.play[0]];
  const { after } = positions[state.play[1]];
  const steps = stepsOf(state.play).map((name, step) => button("link", () => choose(state.play.slice(0, step + 3)), name));
  const lines = [heading === null ? [] : [heading], joined(after === null ? steps : [after, ...steps], "; ")];
  return lines.filter((line) => line.length > 0).map((line) => element("p", "", ...line));
}

/**
 * @param {Panel} panel
 * @param {Position} position
 */
function movesOf(panel, position) {
  if (position.cut && position.turn !== "world") {
    return [element("p", "hint", "The page stops here. Draw with --after or a greater --depth to see more.")];
  }
  const list = element("div", "moves");
  position.steps.forEach((step, number) => {
    const name = element("span", step.moves.every((choice) => choice.bold) ? "bold" : "", nameOf(panel, step));
    const odds = element("span", "odds", step.moves.flatMap((choice) => choice.odds ?? []).join(" & "));
    list.append(button("", () => choose([...state.play, number]), name, odds, payoffsOf(panel.positions[step.to])));
  });
  const key = drawing.bold === null ? [] : [element("p", "hint", `In bold: ${drawing.bold}`)];
  return position.steps.length > 0 ? [list, ...key] : [];
}

/** @param {string[]} numbers */
function perPlayer(numbers) {
  const named = numbers.map((number, player) => coloured(player, `${drawing.players[player]} ${number}`));
  return numbers.length > 0 ? [element("p", "", ...joined(named, ", "))] : [];
}

/**
 * @param {Panel} panel
 * @param {number} number
 */
function alternative(panel, number) {
  const [position, play] = [panel.positions[number], playTo(state.play[0], number)];
  const steps = [panel.positions[play[1]].after ?? [], stepsOf(play)].flat();
  const name = steps.join("; ") || position.facts.map((fact) => fact.join(" = ")).join(", ") || "the start";
  return element("li", "", button("link", () => choose(play), name));
}

/**
 * @param {Panel} panel
 * @param {Position} position
 * @param {number} player
 */
function knowledgeOf(panel, position, player) {
  const { positions, knowledge } = panel;
  const { size, facts } = knowledge[position.classes[player]];
  const noun = position.turn === "world" ? "world" : "position";
  const others = positions.flatMap((other, number) => (other !== position && other.classes[player] === position.classes[player] ? [number] : []));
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
  const name = button("link", () => watch(player), coloured(player));
  name.title = "Outline what this player cannot rule out";
  name.dataset.key = `player ${player}`;
  const outlined = player === observer() && others.length > 0 ? [element("span", "hint", " (outlined)")] : [];
  return element("div", "player", element("h3", "", name, ...outlined), ...lines);
}

function details() {
  const [panel, position] = [drawing.panels[state.play[0]], endOf(state.play)];
  const knowledge = position.classes.map((_, player) => knowledgeOf(panel, position, player));
  if (knowledge.length === 0 && drawing.players.length > 0) {
    const secret = moversOf(position).length > 1 ? " The moves of this step are chosen unseen." : "";
    knowledge.push(element("p", "", `Every player sees the whole position.${secret}`));
  }
  return [
    ...section("history", "So far", playSoFar()),
    ...section("position", position.turn === "world" ? "World" : "Position", positionOf(position)),
    ...section("value", position.payoffs.length > 0 ? "Payoffs" : "Value", perPlayer(position.payoffs.length > 0 ? position.payoffs : position.value)),
    ...section("moves", "Moves", movesOf(panel, position)),
    ...section("knowledge", "Knowledge", knowledge),
  ];
}
