// The tree of plays, which grows only where it is unfolded, so that a game with cycles has one too.

/** How many nodes one request may unfold. */
const MOST_UNFOLDED = 300;
/** Browsers are slow to lay out elements that are nested deeply. */
const MOST_LEVELS = 50;

/** @param {number} panel */
function rootsOf(panel) {
  const roots = drawing.panels[panel].positions.flatMap((position, root) => (position.depth === 0 ? [root] : []));
  return roots.map((root) => [panel, root]);
}

/**
 * Unfolds whole levels below some plays, as long as they have no more than `most` nodes in all.
 * @param {Play[]} plays
 * @param {number} most
 */
function unfoldBelow(plays, most) {
  let count = 0;
  for (let level = plays, depth = 0; level.length > 0 && depth < MOST_LEVELS / 2; depth += 1) {
    const next = level.flatMap((play) => endOf(play).steps.map((_, step) => [...play, step]));
    count += next.length;
    if (count > most && depth > 0) return;
    level.forEach((play) => state.unfolded.add(play.join()));
    level = next;
  }
}

/**
 * Folds a subtree or unfolds it. The choice moves up out of a subtree that is folded.
 * @param {Play} play
 */
function toggle(play) {
  if (!state.unfolded.delete(play.join())) state.unfolded.add(play.join());
  else if (play.every((part, index) => state.play[index] === part)) return choose(play);
  show();
}

/** @param {Play} play */
function unfoldWayTo(play) {
  for (let length = 2; length < play.length; length += 1) state.unfolded.add(play.slice(0, length).join());
}

/**
 * @param {Play} play
 * @param {Position} position
 * @param {boolean} isConfused
 */
function treeNode(play, position, isConfused) {
  const movers = moversOf(position);
  const who = position.turn === "chance" ? ["chance"] : joined(movers.map((mover) => coloured(mover)), ", ");
  const label = [...who, ...(position.turn === "end" && position.verdict ? [position.verdict] : [])];
  const payoffs = payoffsOf(position);
  const node = button(`node ${play.join()}`, "node", () => choose(play), ...label, ...(payoffs.hasChildNodes() ? [payoffs] : []));
  if (!node.hasChildNodes()) node.append("end");
  node.classList.toggle("end", position.turn === "end");
  node.classList.toggle("chosen", play.join() === state.play.join());
  node.classList.toggle("confused", isConfused);
  node.style.color = movers.length === 1 ? drawing.player_colours[movers[0]] : "var(--grey)";
  const share = 100 / position.marks.length;
  const stripes = position.marks.map((mark, at) => `${drawing.mark_colours[mark]} ${at * share}% ${(at + 1) * share}%`);
  if (stripes.length > 0) node.style.background = `linear-gradient(to right, ${stripes.join()})`;
  return node;
}

/**
 * The label of a branch, which chooses the node that it leads to.
 * @param {Play} play
 * @param {Position} from
 * @param {Step} step the last of the play
 */
function treeEdge(play, from, step) {
  const odds = step.moves.flatMap((move) => (move.odds ? [" ", element("span", "odds", move.odds)] : []));
  const emphasis = emphasisOf(step);
  const edge = button(`edge ${play.join()}`, `edge ${emphasis}`, () => choose(play), nameOf(drawing.panels[play[0]], step), ...odds);
  edge.title = edge.textContent ?? "";
  // The node beside it does the same, so the keyboard need not stop at both.
  edge.tabIndex = -1;
  if (emphasis !== "plain" && step.moves.length === 1) edge.style.color = drawing.player_colours[moversOf(from)[0]];
  return edge;
}

/**
 * @param {Play} play
 * @param {Position} position where the play ends
 * @param {(position: Position) => boolean} isConfused
 * @param {number} levels how many more may be shown
 * @returns {HTMLElement}
 */
function subtree(play, position, isConfused, levels) {
  const panel = drawing.panels[play[0]];
  const whole = element("div", "subtree", treeNode(play, position, isConfused(position)));
  if (position.cut || (levels === 0 && position.steps.length > 0)) whole.append(element("span", "hint", "\u00a0…"));
  if (position.steps.length === 0 || levels === 0) return whole;
  const isOpen = state.unfolded.has(play.join());
  const fold = button(`fold ${play.join()}`, "fold", () => toggle(play), isOpen ? "−" : "+");
  fold.ariaLabel = isOpen ? "Fold" : "Unfold";
  fold.ariaExpanded = String(isOpen);
  whole.append(fold);
  if (!isOpen) return whole;
  const branches = element("div", "branches");
  position.steps.forEach((step, number) => {
    const branch = subtree([...play, number], panel.positions[step.to], isConfused, levels - 1);
    branch.prepend(treeEdge([...play, number], position, step));
    branches.append(branch);
  });
  whole.append(branches);
  return whole;
}

/** The tree of a very long play starts a little before its end. */
function wholeTree() {
  const [panel] = state.play;
  const roots = state.play.length > MOST_LEVELS ? [state.play.slice(0, -MOST_LEVELS / 2)] : rootsOf(panel);
  const isConfused = confusionIn(panel);
  return roots.map((root) => subtree(root, endOf(root), isConfused, MOST_LEVELS));
}
