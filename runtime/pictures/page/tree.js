// The tree of plays, which grows only where it is unfolded, so that a game with cycles has one too.

/** How many nodes one request may unfold. */
const MOST_UNFOLDED = 300;
/** Browsers are slow to lay out elements that are nested deeply. */
const MOST_LEVELS = 50;

/** @param {number} panel */
function rootsOf(panel) {
  const roots = drawing.panels[panel].chart.places.flatMap((place, root) => (place.depth === 0 ? [root] : []));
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
    const next = level.flatMap((play) => endOf(play).links.map((_, link) => [...play, link]));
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
  else if (play.every((part, index) => state.play[index] === part)) state.play = play;
  show();
}

/**
 * @param {Play} play
 * @param {Place} place
 * @param {boolean} isConfused
 */
function treeNode(play, place, isConfused) {
  const movers = moversOf(place);
  const who = place.turn === "chance" ? ["chance"] : joined(movers.map((mover) => coloured(mover)), ", ");
  const worth = worthOf(place);
  const node = button("node", () => choose(play), ...who, ...(worth.hasChildNodes() ? [worth] : []));
  if (!node.hasChildNodes()) node.append("end");
  node.dataset.key = `node ${play.join()}`;
  node.classList.toggle("end", place.turn === "end");
  node.classList.toggle("chosen", play.join() === state.play.join());
  node.classList.toggle("confused", isConfused);
  node.style.color = movers.length === 1 ? drawing.player_colours[movers[0]] : "var(--grey)";
  const share = 100 / place.marks.length;
  const stripes = place.marks.map((mark, at) => `${drawing.mark_colours[mark]} ${at * share}% ${(at + 1) * share}%`);
  if (stripes.length > 0) node.style.background = `linear-gradient(to right, ${stripes.join()})`;
  return node;
}

/**
 * @param {Panel} panel
 * @param {Place} from
 * @param {Link} link
 */
function treeEdge(panel, from, link) {
  const odds = link.step.flatMap((choice) => (choice.odds ? [" ", element("span", "odds", choice.odds)] : []));
  const edge = element("span", "edge", nameOf(panel, link), ...odds);
  edge.title = edge.textContent ?? "";
  if (link.step.every((choice) => choice.bold)) {
    edge.classList.add("bold");
    if (link.step.length === 1) edge.style.color = drawing.player_colours[moversOf(from)[0]];
  }
  return edge;
}

/**
 * @param {Play} play
 * @param {Place} place where the play ends
 * @param {(place: Place) => boolean} isConfused
 * @param {number} levels how many more may be shown
 * @returns {HTMLElement}
 */
function subtree(play, place, isConfused, levels) {
  const panel = drawing.panels[play[0]];
  const whole = element("div", "subtree", treeNode(play, place, isConfused(place)));
  if (place.cut || (levels === 0 && place.links.length > 0)) whole.append(element("span", "hint", "\u00a0…"));
  if (place.links.length === 0 || levels === 0) return whole;
  const isOpen = state.unfolded.has(play.join());
  const fold = button("fold", () => toggle(play), isOpen ? "−" : "+");
  fold.dataset.key = `fold ${play.join()}`;
  fold.ariaLabel = isOpen ? "Fold" : "Unfold";
  fold.ariaExpanded = String(isOpen);
  whole.append(fold);
  if (!isOpen) return whole;
  const branches = element("div", "branches");
  place.links.forEach((link, number) => {
    const branch = subtree([...play, number], panel.chart.places[link.to], isConfused, levels - 1);
    branch.prepend(treeEdge(panel, place, link));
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
