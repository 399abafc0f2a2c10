//! Describes information sets by the plays that lead to them, with `_` for what their player cannot tell.

use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Move, Result};
use rustc_hash::FxHashMap;

/// Plays longer than this are not spelt out, or a deep tree's names would take quadratic space.
const MAX_LENGTH: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Description {
    /// A program that leads to all the set's nodes, and to no other node of its player.
    Pattern(String),
    /// A play to one of its nodes.
    Example(String),
    TooLong,
}

/// A move's name and then its arguments. A part that varies is `None`, and all parts go if the name does.
type Mask = Vec<Option<String>>;

pub fn describe_sets(game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Vec<Description>> {
    let mut parts = FxHashMap::default();
    for &own in tree.nodes().flat_map(|node| tree.moves(node)) {
        parts.entry(own).or_insert_with(|| split(&game.write_move(own)));
    }
    let naming = Naming { tree, parts };
    let descriptions = tree.members().into_iter().map(|nodes| {
        limits.check()?;
        let Some(path) = naming.path_to(nodes[0]) else { return Ok(Description::TooLong) };
        let example = || Description::Example(naming.write(&path, &naming.masks(&path)));
        let masks = naming.common_masks(&nodes).filter(|masks| naming.is_telling(masks, nodes[0]));
        Ok(masks.map_or_else(example, |masks| Description::Pattern(naming.write(&path, &masks))))
    });
    descriptions.collect()
}

struct Naming<'a> {
    tree: &'a Tree,
    parts: FxHashMap<Move, Mask>,
}

impl Naming<'_> {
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

    fn masks(&self, path: &[(usize, usize)]) -> Vec<Mask> {
        path.iter().map(|&(node, branch)| self.parts[&self.tree.moves(node)[branch]].clone()).collect()
    }

    /// What the plays to the nodes agree on, if they have the same shape.
    fn common_masks(&self, nodes: &[usize]) -> Option<Vec<Mask>> {
        let first = self.path_to(nodes[0])?;
        let mut masks = self.masks(&first);
        for &node in &nodes[1..] {
            let path = self.path_to(node).filter(|path| path.len() == first.len())?;
            for ((mask, &(at, branch)), &(model, _)) in masks.iter_mut().zip(&path).zip(&first) {
                if self.joint_mover(at) != self.joint_mover(model) {
                    return None;
                }
                let own = &self.parts[&self.tree.moves(at)[branch]];
                if mask.first() != own.first() {
                    mask.clear();
                }
                mask.iter_mut().zip(own).filter(|(known, own)| *known != *own).for_each(|(known, _)| *known = None);
            }
        }
        Some(masks)
    }

    /// The player at a node, if they move at once with others.
    fn joint_mover(&self, node: usize) -> Option<usize> {
        let is_joint = !self.tree.begins_step(node) || !self.tree.begins_step(self.tree.child(node, 0));
        self.tree.mover(node).filter(|_| is_joint)
    }

    /// Whether the masks lead to no other set of the player who moves at the node.
    fn is_telling(&self, masks: &[Mask], member: usize) -> bool {
        let tree = self.tree;
        let fits = |mask: &Mask, own: &Move| {
            mask.iter().zip(&self.parts[own]).all(|(part, own)| part.is_none() || part == own)
        };
        let reached = masks.iter().fold(vec![0], |nodes: Vec<usize>, mask| {
            let branches = nodes.into_iter().flat_map(|node| tree.children(node).zip(tree.moves(node)));
            branches.filter(|(_, own)| fits(mask, own)).map(|(child, _)| child).collect()
        });
        reached.into_iter().all(|node| {
            let next = |&at: &usize| tree.children(at).next().filter(|&child| !tree.begins_step(child));
            let mut step = std::iter::successors(Some(node), next);
            step.all(|at| tree.mover(at) != tree.mover(member) || tree.set_at(at) == tree.set_at(member))
        })
    }

    fn write(&self, path: &[(usize, usize)], masks: &[Mask]) -> String {
        let mut text = String::new();
        for (&(node, _), mask) in path.iter().zip(masks) {
            if !text.is_empty() {
                text += if self.tree.begins_step(node) { "; " } else { " & " };
            }
            if let Some(player) = self.joint_mover(node) {
                text += &format!("{}.", self.tree.players()[player]);
            }
            text += &match &mask.iter().map(|part| part.as_deref().unwrap_or("_")).collect::<Vec<_>>()[..] {
                [] => "any".to_string(),
                [name] => name.to_string(),
                [name, arguments @ ..] => format!("{name}({})", arguments.join(", ")),
            };
        }
        if text.is_empty() { "skip".to_string() } else { text }
    }
}

/// Takes a written move apart at its outermost brackets and the commas directly inside them.
fn split(written: &str) -> Mask {
    let (mut parts, mut depth, mut quoted) = (vec![String::new()], 0, false);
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
