//! The nodes and lines of a figure, before they have coordinates.

use std::collections::{BTreeMap, VecDeque};

use crate::canvas::ClickTarget;
use crate::palette::{self, Colour};
use crate::{Drawing, Emphasis, Panel, ShownMove, ShownPosition, ShownStep, ToMove};

/// How many of the moves between two nodes are named.
const MOST_NAMES: usize = 3;

#[derive(Default)]
pub struct Diagram<'a> {
    pub nodes: Vec<DiagramNode<'a>>,
    /// In a tree, each node's arrows are in the order of its moves, and lead to later nodes.
    pub arrows: Vec<Arrow>,
    pub dotted_lines: Vec<DottedLine>,
}

pub struct DiagramNode<'a> {
    /// The index of the position in its panel.
    pub number: usize,
    pub position: &'a ShownPosition,
    pub title: Option<String>,
    pub colour: Colour,
    /// False in the middle of a simultaneous step, where there is no new position to describe.
    pub is_position: bool,
    pub is_cut: bool,
    /// Whether it has a double border, as an actual world or the start of a graph.
    pub is_singled_out: bool,
}

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub names: Vec<String>,
    pub odds: Option<String>,
    pub emphasis: Emphasis,
    /// The mover's colour.
    pub colour: Colour,
    /// What a click on its label selects.
    pub target: ClickTarget,
}

/// A dotted line between two nodes that some players cannot tell apart. A class is joined by a path of such lines.
pub struct DottedLine {
    pub ends: [usize; 2],
    pub colour: Colour,
    /// The players' names, unless the nodes already say whose information set it is.
    pub label: Option<String>,
}

impl<'a> DiagramNode<'a> {
    fn new(drawing: &Drawing, panel: &'a Panel, number: usize, turn: &ToMove) -> DiagramNode<'a> {
        let position = &panel.positions[number];
        let (title, colour) = match turn {
            ToMove::End | ToMove::World => (None, palette::GREY),
            ToMove::Chance => (Some("chance".to_owned()), palette::GREY),
            ToMove::Players(players) => (Some(names(drawing, players)), drawing.joint_colour(players)),
        };
        let title = position.title.clone().or(title);
        DiagramNode { number, position, title, colour, is_position: true, is_cut: position.cut, is_singled_out: false }
    }
}

fn names(drawing: &Drawing, players: &[usize]) -> String {
    players.iter().map(|player| drawing.players[*player].as_str()).collect::<Vec<_>>().join(", ")
}

fn movers(position: &ShownPosition) -> &[usize] {
    if let ToMove::Players(players) = &position.turn { players } else { &[] }
}

/// A node of the tree whose children are yet to be made.
struct PendingNode<'a> {
    node: usize,
    depth: usize,
    /// The node where the step began.
    origin: usize,
    /// How many of the players who move at once have chosen since then.
    chosen: usize,
    /// The steps that agree with the choices so far.
    steps: &'a [ShownStep],
}

impl<'a> Diagram<'a> {
    /// The plays of at most `depth` steps. Players who move at once choose in order, without seeing each other.
    pub fn tree(drawing: &Drawing, panel: &'a Panel, depth: usize) -> Diagram<'a> {
        let mut diagram = Diagram::default();
        let mut pending = VecDeque::new();
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        let add_node = |diagram: &mut Diagram<'a>, number: usize, level: usize| {
            let position = &panel.positions[number];
            let node = diagram.nodes.len();
            let is_cut = position.cut || level == depth && !position.steps.is_empty();
            let first = movers(position).first().filter(|_| !is_cut).map(|first| ToMove::Players(vec![*first]));
            let turn = first.as_ref().unwrap_or(&position.turn);
            diagram.nodes.push(DiagramNode { is_cut, ..DiagramNode::new(drawing, panel, number, turn) });
            PendingNode {
                node,
                depth: level,
                origin: node,
                chosen: 0,
                steps: if is_cut { &[] } else { &position.steps },
            }
        };
        for root in (0..panel.positions.len()).filter(|root| panel.positions[*root].depth == 0) {
            pending.push_back(add_node(&mut diagram, root, 0));
        }
        while let Some(PendingNode { node, depth, origin, chosen, steps }) = pending.pop_front() {
            let DiagramNode { number, position, colour, .. } = diagram.nodes[node];
            let on_turn = movers(position);
            for &player in on_turn.iter().skip(chosen).take(if steps.is_empty() { on_turn.len() } else { 1 }) {
                // Under perfect information, only the choices within one step are hidden.
                sets.entry((player, *position.classes.get(player).unwrap_or(&origin))).or_default().push(node);
            }
            for group in steps.chunk_by(|one, next| on_turn.len() > 1 && one.moves[..=chosen] == next.moves[..=chosen])
            {
                let child = match on_turn.get(chosen + 1) {
                    Some(next) => {
                        let turn = ToMove::Players(vec![*next]);
                        diagram.nodes.push(DiagramNode {
                            is_position: false,
                            ..DiagramNode::new(drawing, panel, number, &turn)
                        });
                        PendingNode { node: diagram.nodes.len() - 1, depth, origin, chosen: chosen + 1, steps: group }
                    }
                    None => add_node(&mut diagram, group[0].to, depth + 1),
                };
                let ShownMove { name, odds, emphasis, .. } = group[0].moves[chosen].clone();
                // Until the last of several movers has chosen, a branch is only part of a step.
                let target = match position.steps.element_offset(&group[0]) {
                    Some(step) if chosen + 1 >= on_turn.len() => ClickTarget::Step { position: number, step },
                    _ => ClickTarget::Position(number),
                };
                diagram.arrows.push(Arrow {
                    from: node,
                    to: child.node,
                    names: vec![name],
                    odds,
                    emphasis,
                    colour,
                    target,
                });
                pending.push_back(child);
            }
        }
        diagram.join_classes(drawing, sets, false);
        diagram
    }

    /// One node for each position within `depth` steps. A model has no depth, and gets a node for each world.
    pub fn graph(drawing: &Drawing, panel: &'a Panel, depth: Option<usize>) -> Diagram<'a> {
        let mut diagram = Diagram::default();
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        let is_shown = |position: &&ShownPosition| depth.is_none_or(|depth| position.depth <= depth);
        let count = panel.positions.iter().take_while(is_shown).count();
        for (number, position) in panel.positions[..count].iter().enumerate() {
            let is_cut = position.cut || position.steps.iter().any(|step| step.to >= count);
            let is_singled_out = position.current;
            let node =
                DiagramNode { is_cut, is_singled_out, ..DiagramNode::new(drawing, panel, number, &position.turn) };
            // Steps with the same end and emphasis share an arrow. Each bundle has the index of its first step.
            let mut bundles: Vec<(usize, Vec<&ShownStep>)> = Vec::new();
            for (index, step) in position.steps.iter().enumerate().filter(|(_, step)| step.to < count) {
                match bundles
                    .iter_mut()
                    .find(|(_, steps)| steps[0].to == step.to && steps[0].emphasis() == step.emphasis())
                {
                    Some((_, steps)) => steps.push(step),
                    None => bundles.push((index, vec![step])),
                }
            }
            diagram.arrows.extend(bundles.into_iter().map(|(step, steps)| {
                let (names, odds) = describe(&steps);
                let target = ClickTarget::Step { position: number, step };
                Arrow {
                    from: number,
                    to: steps[0].to,
                    names,
                    odds,
                    emphasis: steps[0].emphasis(),
                    colour: node.colour,
                    target,
                }
            }));
            for (player, class) in position.classes.iter().enumerate() {
                if position.turn == ToMove::World || movers(position).contains(&player) {
                    sets.entry((player, *class)).or_default().push(number);
                }
            }
            diagram.nodes.push(node);
        }
        diagram.join_classes(drawing, sets, depth.is_none());
        diagram
    }

    /// Joins the nodes of each `(player, class)`. In a model the lines are labelled with the players' names.
    fn join_classes(&mut self, drawing: &Drawing, sets: BTreeMap<(usize, usize), Vec<usize>>, is_model: bool) {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for ((player, _), members) in sets {
            // One chain through a large class of worlds would make the picture very tall.
            let branching = if is_model && members.len() > 4 { 3 } else { 1 };
            for (before, member) in members[1..].iter().enumerate() {
                pairs.entry([members[before / branching], *member]).or_default().push(player);
            }
        }
        let line = |(ends, players): (_, Vec<_>)| DottedLine {
            ends,
            colour: drawing.joint_colour(&players),
            label: is_model.then(|| names(drawing, &players)),
        };
        self.dotted_lines = pairs.into_iter().map(line).collect();
    }
}

/// The names and the odds on one arrow that stands for all these steps.
fn describe(steps: &[&ShownStep]) -> (Vec<String>, Option<String>) {
    if let [only] = steps
        && let [choice] = &only.moves[..]
    {
        return (vec![choice.name.clone()], choice.odds.clone());
    }
    let write = |choice: &ShownMove| match &choice.odds {
        Some(odds) => format!("{} {odds}", choice.name),
        None => choice.name.clone(),
    };
    let step = |step: &&ShownStep| step.moves.iter().map(write).collect::<Vec<_>>().join(" & ");
    let shown = if steps.len() > MOST_NAMES { MOST_NAMES - 1 } else { steps.len() };
    let more = (shown < steps.len()).then(|| format!("and {} more", steps.len() - shown));
    (steps[..shown].iter().map(step).chain(more).collect(), None)
}
