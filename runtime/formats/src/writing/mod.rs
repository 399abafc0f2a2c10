//! Writes the tree of any game as one of Gambit's files, as CSV or as Ludex source.

mod gambit;
mod source;
mod spreadsheet;

use ludex_game::information::Tree;
use ludex_game::{Game, Move, Rational};

use crate::names::distinct_names;

/// A game with its tree of plays, ready to be written.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub title: &'a str,
    pub game: &'a dyn Game,
    pub tree: &'a Tree,
    /// A name for each of the tree's information sets, which may be empty or repeated.
    pub set_names: &'a [String],
}

impl Export<'_> {
    fn label(&self, written: Move) -> String {
        unquoted(&self.game.write_move(written)).to_string()
    }

    fn player_labels(&self) -> Vec<String> {
        self.tree.players().iter().map(|name| unquoted(name).to_string()).collect()
    }

    /// A name for each information set that no other has.
    fn set_labels(&self) -> Vec<String> {
        distinct_names(self.set_names, "set")
    }
}

/// The text of a name, without the backquotes that source may need.
fn unquoted(written: &str) -> &str {
    let inner = written.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    inner.filter(|inner| !inner.contains('`')).unwrap_or(written)
}

fn joined(numbers: &[Rational], separator: &str, write: impl Fn(&Rational) -> String) -> String {
    numbers.iter().map(write).collect::<Vec<_>>().join(separator)
}
