//! Writes a test game as Ludex source, for tests that go through the compiler.

use ludex_game::{Game, Move};

use crate::{TestGame, TestNode};

impl TestGame {
    /// Declares a game with a `tree`, so the nodes must have no cycle, fault or simultaneous move. `mark` may give
    /// each node a proposition that holds there, and is called for parents before their children.
    pub fn to_source(&self, name: &str, mut mark: impl FnMut(&TestNode) -> Option<&'static str>) -> String {
        format!(
            "game {name} {{\n  players {}\n  tree {}\n}}\n",
            self.info.players.join(", "),
            self.subtree(0, &mut mark)
        )
    }

    fn subtree(&self, index: usize, mark: &mut dyn FnMut(&TestNode) -> Option<&'static str>) -> String {
        let node = &self.nodes[index];
        let marked = mark(node).map(|proposition| format!(" is {proposition}")).unwrap_or_default();
        let head = match node {
            TestNode::End(payoffs) => {
                let payoffs: Vec<_> = payoffs.iter().map(|payoff| self.scaled(*payoff).to_string()).collect();
                return format!("({}){marked}", payoffs.join(", "));
            }
            TestNode::Choice(mover, _) => {
                let set = self.information_set(index).map(|set| format!(" @set{set}")).unwrap_or_default();
                format!("{}{set}", self.info.players[*mover])
            }
            TestNode::Chance(_) => "chance".to_owned(),
            TestNode::Simultaneous(_) | TestNode::Fault => panic!("a `tree` cannot hold {node:?}"),
        };
        let branches = node.successors().into_iter().enumerate().map(|(branch, child)| {
            let weight = match node {
                TestNode::Chance(outcomes) => format!(" weight {}", outcomes[branch].1),
                _ => String::new(),
            };
            format!("{}{weight} -> {}", self.write_move(Move(branch as u64)), self.subtree(child, mark))
        });
        format!("{head}{marked} {{ {} }}", branches.collect::<Vec<_>>().join(", "))
    }
}
