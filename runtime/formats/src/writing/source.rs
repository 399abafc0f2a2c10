//! Ludex source with a `tree` or a `matrix`.

use dashu_int::IBig;
use ludex_game::information::TreeNode;
use ludex_game::{Rational, write_name};

use super::{Export, joined};
use crate::names::{UniqueNames, on_one_line};

/// Indentation stops growing here, or a long play would take quadratic space.
const MAX_INDENTATION: usize = 30;

/// The names of a game as they will be written. Moves and players share one namespace in source.
struct SourceWriter<'a> {
    export: &'a Export<'a>,
    players: Vec<String>,
}

impl Export<'_> {
    /// A declaration of the game under the given name. `marks` are nodes, in order, with propositions that hold there.
    pub fn to_source(&self, name: &str, marks: &[(usize, &str)]) -> String {
        let writer = SourceWriter::new(self);
        let title = on_one_line(self.title);
        let comment = if title.is_empty() || title == name { String::new() } else { format!("/// {title}\n") };
        let is_matrix = self.tree.players().len() == 2 && self.game.info().simultaneous && self.tree.is_matrix();
        let body = if is_matrix && marks.is_empty() { writer.matrix() } else { writer.tree(marks) };
        let name = UniqueNames::default().claim(name, || "Game".to_string());
        format!("{comment}game {} {{\n  players {}\n{body}}}\n", write_name(&name), writer.players.join(", "))
    }
}

impl<'a> SourceWriter<'a> {
    /// Moves keep their names. A player who is named like a move, `chance` or `end` gets a suffix.
    fn new(export: &'a Export<'a>) -> SourceWriter<'a> {
        let tree = export.tree;
        let mut moves: Vec<_> = tree.nodes().flat_map(|node| tree.moves(node)).copied().collect();
        moves.sort_unstable();
        moves.dedup();
        let mut names = UniqueNames::default();
        for taken in moves.into_iter().map(|own| export.label(own)).chain(["chance", "end"].map(String::from)) {
            names.claim(&taken, String::new);
        }
        let players = export.player_labels().into_iter().map(|label| names.claim(&label, String::new));
        SourceWriter { export, players: players.map(|name| write_name(&name).into_owned()).collect() }
    }

    fn branch(&self, node: usize, branch: usize) -> String {
        let label = self.export.label(self.export.tree.moves(node)[branch]);
        write_name(&label.replace('`', "'")).into_owned()
    }

    fn payoffs(&self, outcome: u32) -> String {
        format!("({})", joined(&self.export.tree.outcomes()[outcome as usize], ", ", literal))
    }

    fn matrix(&self) -> String {
        let tree = self.export.tree;
        let columns: Vec<_> = (0..tree.moves(1).len()).map(|column| self.branch(1, column)).collect();
        let mut text = format!("  matrix {} {{\n", columns.join(", "));
        for (row, node) in tree.children(0).enumerate() {
            let cells = tree.children(node).filter_map(|cell| match tree.node(cell) {
                TreeNode::End { outcome } => Some(self.payoffs(outcome)),
                TreeNode::Chance { .. } | TreeNode::Choice { .. } => None,
            });
            text += &format!("    {}: {}\n", self.branch(0, row), cells.collect::<Vec<_>>().join(", "));
        }
        text + "  }\n"
    }

    fn tree(&self, mut marks: &[(usize, &str)]) -> String {
        let tree = self.export.tree;
        let set_labels = self.export.set_labels();
        let indentation = |depth: usize| "  ".repeat(1 + depth.min(MAX_INDENTATION));
        let mut text = String::new();
        let mut open = Vec::new();
        for node in tree.nodes() {
            text += &indentation(open.len());
            text += &self.lead_in(node);
            text += &match tree.node(node) {
                TreeNode::End { outcome } => self.payoffs(outcome),
                TreeNode::Chance { .. } => "chance".to_string(),
                TreeNode::Choice { set } => {
                    let label = write_name(&set_labels[set as usize]);
                    let set = &tree.sets()[set as usize];
                    let player = &self.players[set.player];
                    if set.size > 1 { format!("{player} @{label}") } else { player.clone() }
                }
            };
            let here;
            (here, marks) = marks.split_at(marks.partition_point(|(marked, _)| *marked <= node));
            for (place, (_, proposition)) in here.iter().enumerate() {
                text += &format!(" {} {proposition}", if place == 0 { "is" } else { "&" });
            }
            if !tree.moves(node).is_empty() {
                text += " {";
                open.push(node);
            }
            text.push('\n');
            let next_parent =
                Some(node + 1).filter(|next| tree.nodes().contains(next)).and_then(|next| tree.origin(next));
            while open.pop_if(|last| next_parent.is_none_or(|(parent, _)| parent != *last)).is_some() {
                text += &format!("{}}}\n", indentation(open.len()));
            }
        }
        text
    }

    /// What stands before a node on its line.
    fn lead_in(&self, node: usize) -> String {
        let tree = self.export.tree;
        let Some((parent, branch)) = tree.origin(node) else { return "tree ".to_string() };
        let name = self.branch(parent, branch);
        match tree.node(parent) {
            TreeNode::Chance { lottery } => {
                format!("{name} weight {} -> ", literal(&tree.probabilities(lottery)[branch]))
            }
            TreeNode::Choice { .. } | TreeNode::End { .. } => format!("{name} -> "),
        }
    }
}

/// Integers in source have 64 bits, but decimals are unbounded.
fn literal(number: &Rational) -> String {
    let whole = |part: IBig| match i64::try_from(&part) {
        Ok(small) if small != i64::MIN => small.to_string(),
        _ => format!("{part}.0"),
    };
    let above = whole(number.numerator().clone());
    if number.denominator().is_one() {
        above
    } else {
        format!("{above}/{}", whole(number.denominator().clone().into()))
    }
}
