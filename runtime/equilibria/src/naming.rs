//! Describes information sets by the plays that lead to them, with `_` for what their player cannot tell.

use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Move, Result};
use rustc_hash::FxHashMap;

/// Plays longer than this are not spelt out, or a deep tree's names would take quadratic space.
const MAX_LENGTH: usize = 200;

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

pub fn describe_sets(game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Vec<SetDescription>> {
    let mut parts = FxHashMap::default();
    for &own in tree.nodes().flat_map(|node| tree.moves(node)) {
        parts.entry(own).or_insert_with(|| split(&game.write_move(own)));
    }
    let namer = SetNamer { tree, parts };
    let descriptions = tree.members().into_iter().map(|nodes| {
        limits.check()?;
        let Some(path) = namer.path_to(nodes[0]) else { return Ok(SetDescription::TooLong) };
        let example = || SetDescription::Example(namer.write(&path, &namer.patterns(&path)));
        let patterns = namer.common_patterns(&nodes).filter(|patterns| namer.identifies_set(patterns, nodes[0]));
        Ok(patterns.map_or_else(example, |patterns| SetDescription::Pattern(namer.write(&path, &patterns))))
    });
    descriptions.collect()
}

struct SetNamer<'a> {
    tree: &'a Tree,
    parts: FxHashMap<Move, MovePattern>,
}

impl SetNamer<'_> {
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

    fn write(&self, path: &[(usize, usize)], patterns: &[MovePattern]) -> String {
        let mut text = String::new();
        for (&(node, _), pattern) in path.iter().zip(patterns) {
            if !text.is_empty() {
                text += if self.tree.begins_step(node) { "; " } else { " & " };
            }
            if let Some(player) = self.joint_mover(node) {
                text += &format!("{}.", self.tree.players()[player]);
            }
            text += &match &pattern.iter().map(|part| part.as_deref().unwrap_or("_")).collect::<Vec<_>>()[..] {
                [] => "any".to_string(),
                [name] => name.to_string(),
                [name, arguments @ ..] => format!("{name}({})", arguments.join(", ")),
            };
        }
        if text.is_empty() { "skip".to_string() } else { text }
    }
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
