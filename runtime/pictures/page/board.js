// The boards of the chosen position, on which a click plays a move.

/** @param {BoardCell} cell */
function squareContent(cell) {
  if (typeof cell === "boolean") return cell ? "■" : "";
  if (typeof cell === "string") return cell;
  const piece = element("span", cell.symbol === null ? "piece disc" : "piece", cell.symbol ?? "");
  piece.style.color = drawing.player_colours[cell.player];
  if (cell.symbol === null) piece.style.background = drawing.disc_fills[cell.player];
  piece.role = "img";
  piece.ariaLabel = piece.title = drawing.players[cell.player];
  return piece;
}

/**
 * The numbers of the steps from the chosen position that change all these squares.
 * @param {number[][]} squares each a board and an index into its cells
 */
function stepsChanging(squares) {
  const here = endOf(state.play);
  const { positions } = drawing.panels[state.play[0]];
  return [...here.steps.keys()].filter((step) =>
    squares.every(([board, index]) => {
      const [before, after] = [here, positions[here.steps[step].to]].map(({ boards }) => boards[board].cells[index]);
      return JSON.stringify(before) !== JSON.stringify(after);
    }),
  );
}

/**
 * The steps that a click on a square may mean: those that change it, and the squares picked before it. If there are
 * none, it means the move whose argument is the square's column, as where discs are dropped.
 * @param {number} board
 * @param {number} index
 */
function stepsMeantBy(board, index) {
  const { boards, steps } = endOf(state.play);
  const { columns, rows } = boards[board];
  const x = index % columns.length;
  /** @param {string} text */
  const mentions = (text) => (/** @type {number} */ step) => steps[step].moves.some((move) => (move.source ?? move.name).includes(text));
  const changing = stepsChanging([...state.picked, [board, index]]);
  if (state.picked.length > 0) return changing;
  if (changing.length === 0) {
    const inColumn = rows.flatMap((_, y) => stepsChanging([[board, y * columns.length + x]]));
    return [...new Set(inColumn)].filter(mentions(`(${columns[x]})`));
  }
  const naming = changing.filter(mentions(`(${columns[x]}, ${rows[Math.floor(index / columns.length)]})`));
  return naming.length === 1 ? naming : changing;
}

/**
 * A click plays the move if it can mean only one. Otherwise it picks the square, and a second click puts it back.
 * @param {number} board
 * @param {number} index
 */
function square(board, index) {
  const here = endOf(state.play);
  const { name, columns, rows, cells } = here.boards[board];
  const content = squareContent(cells[index]);
  const others = state.picked.filter((picked) => picked[0] !== board || picked[1] !== index);
  const isPicked = others.length < state.picked.length;
  const meant = stepsMeantBy(board, index);
  if (meant.length === 0) return element("td", "", content);
  const act = () => {
    if (meant.length === 1 && !isPicked) return choose([...state.play, meant[0]]);
    state.picked = isPicked ? others : [...others, [board, index]];
    show();
  };
  const made = button(`square ${board} ${index}`, "", act, content);
  const names = meant.map((step) => nameOf(drawing.panels[state.play[0]], here.steps[step]));
  made.title = names.join(", ");
  made.ariaLabel = `${name}[${columns[index % columns.length]}, ${rows[Math.floor(index / columns.length)]}]: ${made.title}`;
  made.classList.toggle("picked", isPicked);
  made.classList.toggle("best", meant.length === 1 && emphasisOf(here.steps[meant[0]]) === "bold");
  return element("td", "", made);
}

/**
 * @param {Board} board
 * @param {number} number
 */
function boardTable({ name, columns, rows }, number) {
  const lines = rows.map((row, y) => {
    const squares = columns.map((_, x) => square(number, y * columns.length + x));
    return element("tr", "", element("th", "", row), ...squares);
  });
  const foot = element("tr", "", element("th", ""), ...columns.map((column) => element("th", "", column)));
  return element("div", "", element("p", "", name, ...docOf("var", name)), element("table", "board", ...lines, foot));
}
