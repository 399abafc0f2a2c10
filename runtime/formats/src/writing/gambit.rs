//! Gambit's `.efg` and `.nfg` files.

use ludex_game::Rational;
use ludex_game::information::TreeNode;

use super::{Export, joined};

impl Export<'_> {
    pub fn to_efg(&self) -> String {
        let (tree, set_labels) = (self.tree, self.set_labels());
        let mut text = format!("{}\n\"\"\n\n", self.header("EFG 2"));
        let mut counts = vec![0; tree.players().len()];
        let numbers = tree.sets().iter().map(|set| {
            counts[set.player] += 1;
            counts[set.player]
        });
        let (numbers, mut lotteries): (Vec<usize>, _) = (numbers.collect(), 0);
        for node in tree.nodes() {
            let labels = tree.moves(node).iter().map(|&own| quoted(&self.label(own)));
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
                    let (player, label) = (tree.sets()[set as usize].player + 1, quoted(&set_labels[set as usize]));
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
        let strategies = moves.iter().map(|own| braced(own.iter().map(|&one| quoted(&self.label(one)))));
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

    fn header(&self, format: &str) -> String {
        let players = braced(self.player_labels().iter().map(|label| quoted(label)));
        format!("{format} R {} {players}", quoted(self.title))
    }
}

fn braced(items: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", items.collect::<Vec<_>>().join(" "))
}

/// The format cannot end a string with a backslash, which would escape the closing quote.
fn quoted(label: &str) -> String {
    format!("\"{}{}\"", label.replace('"', "\\\""), if label.ends_with('\\') { "." } else { "" })
}
