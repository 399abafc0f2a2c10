//! Gambit's `.efg` and `.nfg` files.

use deunicode::deunicode;
use ludex_diagnostic::Diagnostic;
use ludex_game::Rational;
use ludex_game::information::TreeNode;

use super::{Export, joined};
use crate::names::{UniqueNames, on_one_line};

/// Gambit keeps this label for its chance player.
const CHANCE: &str = "Chance";

impl Export<'_> {
    pub fn to_efg(&self) -> String {
        let tree = self.tree;
        let set_labels = acceptable_labels(&self.set_labels(), None);
        let mut text = format!("{}\n\"\"\n\n", self.header("EFG 2"));
        // Each player's sets are numbered from 1.
        let mut counts = vec![0; tree.players().len()];
        let numbers = tree.sets().iter().map(|set| {
            counts[set.player] += 1;
            counts[set.player]
        });
        let numbers: Vec<usize> = numbers.collect();
        let mut lotteries = 0;
        for node in tree.nodes() {
            let labels = self.quoted_moves(node);
            text += &match tree.node(node) {
                TreeNode::End { outcome } => {
                    let payoffs = joined(&tree.outcomes()[outcome as usize], ", ", Rational::to_string);
                    format!("t \"\" {0} \"Outcome {0}\" {{ {payoffs} }}\n", outcome + 1)
                }
                TreeNode::Chance { lottery } => {
                    lotteries += 1;
                    let actions =
                        labels.zip(tree.probabilities(lottery)).map(|(label, odds)| format!("{label} {odds}"));
                    format!("c \"\" {lotteries} \"\" {} 0\n", braced(actions))
                }
                TreeNode::Choice { set } => {
                    let player = tree.sets()[set as usize].player + 1;
                    let label = quoted(&set_labels[set as usize]);
                    format!("p \"\" {player} {} {label} {} 0\n", numbers[set as usize], braced(labels))
                }
            };
        }
        text
    }

    /// Only a game in the shape of a matrix has this form. Take the normal form of any other first.
    pub fn to_nfg(&self) -> Option<String> {
        let tree = Some(self.tree).filter(|tree| tree.is_matrix())?;
        let moves: Vec<_> = tree.sets().iter().map(|set| tree.moves(set.first_node)).collect();
        let strategies = tree.sets().iter().map(|set| braced(self.quoted_moves(set.first_node)));
        let mut text = format!("{}\n{}\n\"\"\n\n", self.header("NFG 1"), braced(strategies));
        for cell in 0..moves.iter().map(|own| own.len()).product() {
            let descend = |(node, rest), own: &&[_]| (tree.child(node, rest % own.len()), rest / own.len());
            if let TreeNode::End { outcome } = tree.node(moves.iter().fold((0, cell), descend).0) {
                text += &joined(&tree.outcomes()[outcome as usize], " ", Rational::to_string);
                text.push('\n');
            }
        }
        Some(text)
    }

    /// A warning, if Gambit's files cannot hold the name of some player or move as it is.
    pub fn relabelling(&self) -> Option<Diagnostic> {
        let first_change = |labels: Vec<String>, reserved| {
            let written = acceptable_labels(&labels, reserved);
            labels.into_iter().zip(written).find(|(label, written)| label != written)
        };
        let in_moves = || self.tree.nodes().find_map(|node| first_change(self.move_labels(node), None));
        let (label, written) = first_change(self.player_labels(), Some(CHANCE)).or_else(in_moves)?;
        let warning = Diagnostic::warning(format!("some labels were changed for Gambit: \"{label}\" is \"{written}\""));
        Some(warning.note("Gambit needs printable ASCII with single spaces inside, and no player named Chance"))
    }

    fn header(&self, format: &str) -> String {
        let players = acceptable_labels(&self.player_labels(), Some(CHANCE));
        let players = braced(players.iter().map(|label| quoted(label)));
        format!("{format} R {} {players}", quoted(&acceptable_label(self.title)))
    }

    fn move_labels(&self, node: usize) -> Vec<String> {
        self.tree.moves(node).iter().map(|&own| self.label(own)).collect()
    }

    fn quoted_moves(&self, node: usize) -> impl Iterator<Item = String> {
        acceptable_labels(&self.move_labels(node), None).into_iter().map(|label| quoted(&label))
    }
}

fn braced(items: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", items.collect::<Vec<_>>().join(" "))
}

/// Gambit 16.7 accepts only printable ASCII, with no space at an end or beside another. Its reader also misses a
/// closing quote that follows a backslash, even a doubled one.
fn acceptable_label(label: &str) -> String {
    let plain = on_one_line(&deunicode(&on_one_line(label)));
    if plain.ends_with('\\') { plain + "." } else { plain }
}

/// Acceptable labels that are not empty, and differ from each other and from the reserved one. Those that need no
/// change keep their spelling.
fn acceptable_labels(labels: &[String], reserved: Option<&str>) -> Vec<String> {
    let mut names = UniqueNames::default();
    if let Some(reserved) = reserved {
        names.claim(reserved, String::new);
    }
    let mut written: Vec<_> = labels.iter().map(|label| acceptable_label(label)).collect();
    let mut order = Vec::from_iter(0..labels.len());
    order.sort_by_key(|&place| written[place] != labels[place]);
    for place in order {
        written[place] = names.claim(&written[place], || (place + 1).to_string());
    }
    written
}

/// A backslash is doubled only before another or a quote. Gambit reads a lone one as itself, but a doubled one as
/// three.
fn quoted(label: &str) -> String {
    let mut text = String::from('"');
    for (place, letter) in label.char_indices() {
        if letter == '"' || (letter == '\\' && label[place + 1..].starts_with(['\\', '"'])) {
            text.push('\\');
        }
        text.push(letter);
    }
    text + "\""
}
