//! Describes information sets by the plays that lead to them, with `_` for what their player cannot tell.

use std::collections::VecDeque;

use ludex_game::graph::Graph;
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Move, Play, Result, Steps};
use rustc_hash::FxHashMap;

/// Plays longer than this are not spelt out, or a deep tree's names would take quadratic space.
const MAX_LENGTH: usize = 200;

const LONG_RUN: usize = 4;

/// The program of the empty play.
const SKIP: &str = "skip";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SetDescription {
    /// A program that leads to all the set's nodes, and to no other node of its player.
    Pattern(String),
    /// A play to one of its nodes.
    Example(String),
    TooLong,
}

/// A move's name and then its arguments. An argument that varies is `None`. If the name varies, the list is empty.
type MovePattern = Vec<Option<String>>;

/// What an information set is called.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetName {
    /// For programs: the plays that lead to it, as in [`SetDescription`].
    pub plays: String,
    /// For readers: only the moves that its player has seen something of. There is none at the start of the game.
    pub label: Option<String>,
}

impl SetName {
    /// The name of a choice that is made before any move.
    pub fn start() -> SetName {
        SetName { plays: SKIP.to_owned(), label: None }
    }

    pub fn plain(name: &str) -> SetName {
        SetName { plays: name.to_owned(), label: Some(name.to_owned()) }
    }
}

pub fn describe_sets(game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Vec<SetDescription>> {
    let namer = SetNamer::new(game, tree);
    tree.members().iter().map(|nodes| limits.check().map(|()| namer.describe(nodes).0)).collect()
}

pub fn name_sets(game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Vec<SetName>> {
    let namer = SetNamer::new(game, tree);
    let mut names = Vec::new();
    let mut uses = FxHashMap::<_, usize>::default();
    for (set, nodes) in tree.sets().iter().zip(tree.members()) {
        limits.check()?;
        let name = match namer.describe(&nodes) {
            (SetDescription::Pattern(plays) | SetDescription::Example(plays), label) => SetName { plays, label },
            (SetDescription::TooLong, _) => SetName::plain(&format!("node {}", set.first_node)),
        };
        *uses.entry((set.player, name.label.clone())).or_default() += 1;
        names.push(name);
    }
    // Two sets may differ only in how many unseen moves came before them, or where.
    for (set, name) in tree.sets().iter().zip(&mut names) {
        if uses[&(set.player, name.label.clone())] > 1 {
            name.label = name.label.as_ref().map(|_| name.plays.clone());
        }
    }
    Ok(names)
}

/// Names each position of a graph with one root by a shortest play to it.
pub(crate) fn name_positions(game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<SetName>> {
    let mut names = vec![None; graph.len()];
    names[0] = Some((0, SetName::start()));
    let mut pending = VecDeque::from([0]);
    while let Some(position) = pending.pop_front() {
        limits.check()?;
        let Some((length, before)) = names[position as usize].clone() else { continue };
        let mut steps = Steps::default();
        game.steps(graph.state(position), &mut steps)?;
        for ((step, _), &next) in steps.iter().zip(graph.successors().of(position)) {
            names[next as usize].get_or_insert_with(|| {
                pending.push_back(next);
                let step = Play(vec![step.to_vec()]).write(game, graph.state(position));
                let plays = match length {
                    0 => step,
                    1..MAX_LENGTH => format!("{}; {step}", before.plays),
                    _ => format!("position {next}"),
                };
                (length + 1, SetName::plain(&plays))
            });
        }
    }
    Ok(names.into_iter().flatten().map(|(_, name)| name).collect())
}

struct SetNamer<'a> {
    tree: &'a Tree,
    parts: FxHashMap<Move, MovePattern>,
}

impl<'a> SetNamer<'a> {
    fn new(game: &dyn Game, tree: &'a Tree) -> SetNamer<'a> {
        let mut parts = FxHashMap::default();
        for &own in tree.nodes().flat_map(|node| tree.moves(node)) {
            parts.entry(own).or_insert_with(|| split(&game.write_move(own)));
        }
        SetNamer { tree, parts }
    }

    /// The description and the label of the set with these nodes.
    fn describe(&self, nodes: &[usize]) -> (SetDescription, Option<String>) {
        let Some(path) = self.path_to(nodes[0]) else { return (SetDescription::TooLong, None) };
        let program = |steps: &[String]| if steps.is_empty() { SKIP.to_owned() } else { steps.join("; ") };
        let (description, label) = match self.common_patterns(nodes).filter(|own| self.identifies_set(own, nodes[0])) {
            Some(patterns) => {
                let seen = self.write_steps(&path, &patterns, is_seen);
                let label = if seen.is_empty() { "nothing seen".to_owned() } else { abridged(&seen) };
                (SetDescription::Pattern(program(&self.write_steps(&path, &patterns, |_| true))), label)
            }
            None => {
                let steps = self.write_steps(&path, &self.patterns(&path), |_| true);
                let label = format!("{}{}", if nodes.len() > 1 { "like " } else { "" }, abridged(&steps));
                (SetDescription::Example(program(&steps)), label)
            }
        };
        (description, (!path.is_empty()).then_some(label))
    }

    /// Each node and branch of the whole steps on the way to a node.
    fn path_to(&self, node: usize) -> Option<Vec<(usize, usize)>> {
        let origins = std::iter::successors(self.tree.origin(node), |&(parent, _)| self.tree.origin(parent));
        let mut path: Vec<_> = origins.take(MAX_LENGTH + 1).collect();
        path.reverse();
        path.push((node, 0));
        let whole_steps =
            path.iter().rposition(|&(at, _)| self.tree.begins_step(at)).filter(|_| path.len() <= MAX_LENGTH)?;
        path.truncate(whole_steps);
        Some(path)
    }

    fn patterns(&self, path: &[(usize, usize)]) -> Vec<MovePattern> {
        path.iter().map(|&(node, branch)| self.parts[&self.tree.moves(node)[branch]].clone()).collect()
    }

    /// What the plays to the nodes agree on, if they have the same shape.
    fn common_patterns(&self, nodes: &[usize]) -> Option<Vec<MovePattern>> {
        let first = self.path_to(nodes[0])?;
        let mut patterns = self.patterns(&first);
        for &node in &nodes[1..] {
            let path = self.path_to(node).filter(|path| path.len() == first.len())?;
            for ((pattern, &(at, branch)), &(model, _)) in patterns.iter_mut().zip(&path).zip(&first) {
                if self.joint_mover(at) != self.joint_mover(model) {
                    return None;
                }
                let own = &self.parts[&self.tree.moves(at)[branch]];
                if pattern.first() != own.first() {
                    pattern.clear();
                }
                pattern.iter_mut().zip(own).filter(|(known, own)| *known != *own).for_each(|(known, _)| *known = None);
            }
        }
        Some(patterns)
    }

    /// The player at a node, if they move at once with others.
    fn joint_mover(&self, node: usize) -> Option<usize> {
        let is_joint = !self.tree.begins_step(node) || !self.tree.begins_step(self.tree.child(node, 0));
        self.tree.mover(node).filter(|_| is_joint)
    }

    /// Whether the patterns lead to no other set of the player who moves at the node.
    fn identifies_set(&self, patterns: &[MovePattern], member: usize) -> bool {
        let tree = self.tree;
        let fits = |pattern: &MovePattern, own: &Move| {
            pattern.iter().zip(&self.parts[own]).all(|(part, own)| part.is_none() || part == own)
        };
        let reached = patterns.iter().fold(vec![0], |nodes: Vec<usize>, pattern| {
            let branches = nodes.into_iter().flat_map(|node| tree.children(node).zip(tree.moves(node)));
            branches.filter(|(_, own)| fits(pattern, own)).map(|(child, _)| child).collect()
        });
        reached.into_iter().all(|node| {
            let next = |&at: &usize| tree.children(at).next().filter(|&child| !tree.begins_step(child));
            let mut step = std::iter::successors(Some(node), next);
            step.all(|at| tree.mover(at) != tree.mover(member) || tree.set_at(at) == tree.set_at(member))
        })
    }

    /// The text of each step, with only the moves that are wanted. A step with none of those is left out.
    fn write_steps(
        &self,
        path: &[(usize, usize)],
        patterns: &[MovePattern],
        is_wanted: fn(&MovePattern) -> bool,
    ) -> Vec<String> {
        let moves = Vec::from_iter(path.iter().map(|&(node, _)| node).zip(patterns));
        let steps = moves.chunk_by(|_, &(next, _)| !self.tree.begins_step(next)).map(|step| {
            let wanted = step.iter().filter(|(_, pattern)| is_wanted(pattern));
            Vec::from_iter(wanted.map(|&(node, pattern)| self.write_move(node, pattern))).join(" & ")
        });
        steps.filter(|step| !step.is_empty()).collect()
    }

    fn write_move(&self, node: usize, pattern: &MovePattern) -> String {
        let mover = self.joint_mover(node).map_or(String::new(), |player| format!("{}.", self.tree.players()[player]));
        match &pattern.iter().map(|part| part.as_deref().unwrap_or("_")).collect::<Vec<_>>()[..] {
            [] => mover + "any",
            [name] => mover + name,
            [name, arguments @ ..] => format!("{mover}{name}({})", arguments.join(", ")),
        }
    }
}

/// Whether the move's name is known, and one of its arguments if it has any.
fn is_seen(pattern: &MovePattern) -> bool {
    pattern.len() == 1 || pattern.iter().skip(1).any(Option::is_some)
}

/// The steps, with each long run of one step written once.
fn abridged(steps: &[String]) -> String {
    let runs = steps.chunk_by(|step, next| step == next);
    let runs =
        runs.map(|run| if run.len() < LONG_RUN { run.join("; ") } else { format!("{} ({} times)", run[0], run.len()) });
    Vec::from_iter(runs).join("; ")
}

/// Takes a written move apart at its outermost brackets and the commas directly inside them.
fn split(written: &str) -> MovePattern {
    let mut parts = vec![String::new()];
    let mut depth = 0;
    let mut quoted = false;
    for letter in written.chars() {
        quoted ^= letter == '`';
        let (opens, closes) = (!quoted && "([".contains(letter), !quoted && ")]".contains(letter));
        depth += i32::from(opens) - i32::from(closes);
        match parts.last_mut() {
            _ if depth == 1 && (opens || (!quoted && letter == ',')) => parts.push(String::new()),
            Some(part) if !(closes && depth == 0) => part.push(letter),
            _ => {}
        }
    }
    parts.iter().map(|part| Some(part.trim().to_string())).collect()
}
