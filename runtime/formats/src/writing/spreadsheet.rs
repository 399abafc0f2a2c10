//! A matrix of two players as a CSV file.

use ludex_game::Rational;
use ludex_game::information::TreeNode;

use super::{Export, joined};
use crate::spreadsheet::{as_text, write};

impl Export<'_> {
    /// Only a matrix of two players has this form. Take the normal form of any other game of two players first.
    pub fn to_csv(&self) -> Option<String> {
        let tree = Some(self.tree).filter(|tree| tree.is_matrix())?;
        let [rows, columns] = tree.sets() else { return None };
        let labels = |node| tree.moves(node).iter().map(|&own| as_text(&self.label(own)).into_owned());
        // A spreadsheet would take a cell that starts with a minus for a formula.
        let needs_brackets = tree.outcomes().iter().any(|payoffs| payoffs[0] < Rational::ZERO);
        let cell = |node| {
            let TreeNode::End { outcome } = tree.node(node) else { unreachable!("a matrix ends after two choices") };
            let pair = joined(&tree.outcomes()[outcome as usize], ", ", Rational::to_string);
            if needs_brackets { format!("({pair})") } else { pair }
        };
        let players: Vec<_> = self.player_labels().iter().map(|name| name.replace('\\', "/")).collect();
        let corner = format!("{} \\ {}", as_text(&players[0]), as_text(&players[1]));
        let header = std::iter::once(corner).chain(labels(columns.first_node)).collect();
        let body = labels(rows.first_node).enumerate().map(|(row, label)| {
            let cells = (0..columns.actions.len()).map(|column| cell(tree.child(tree.child(0, row), column)));
            std::iter::once(label).chain(cells).collect()
        });
        Some(write(std::iter::once(header).chain(body)))
    }
}
