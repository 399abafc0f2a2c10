//! Patterns of moves, in games that know their moves by how they are written.

use std::sync::Arc;

use ludex_game::Move;
use ludex_game::constructed::{BOARDS, Spellings, split_move};

pub struct MovePattern {
    pub spellings: Arc<Spellings>,
    /// The sides of `parallel` that it is made on, outermost first. It may lie deeper still.
    pub boards: Vec<&'static str>,
    /// As it is written in source. Without one, any move on those sides fits.
    pub name: Option<String>,
    /// Which of its arguments are given.
    pub indices: Vec<usize>,
}

impl MovePattern {
    pub(crate) fn only_move(&self, arguments: &[String]) -> Move {
        let name = self.name.clone().unwrap_or_default();
        let text = if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) };
        self.spellings.number(&self.boards.iter().rfold(text, |text, board| format!("{board}({text})")))
    }

    /// The arguments of a move that has this name and lies on these sides.
    pub fn arguments<'t>(&self, text: &'t str) -> Option<Vec<&'t str>> {
        let (mut name, mut arguments) = split_move(text);
        let mut boards = Vec::new();
        while let (true, &[inner]) = (BOARDS.contains(&name), &arguments[..]) {
            boards.push(name);
            (name, arguments) = split_move(inner);
        }
        (boards.starts_with(&self.boards) && self.name.as_ref().is_none_or(|own| own == name)).then_some(arguments)
    }
}
