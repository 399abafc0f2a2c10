//! What logic needs to know of a game's source besides its rules.

use std::sync::Arc;

use super::Formula;

/// The parts of a game that [`crate::Game`] leaves out. The default suits a game that has none of them.
#[derive(Clone, Default)]
pub struct Vocabulary {
    /// The `is` names and `bool` variables, as they are written in source.
    pub propositions: Vec<(String, Formula)>,
    /// Whether the game has `win` rules, is a logic game, or is made from such games. Equivalences then compare winners.
    pub has_win_rules: bool,
    /// If some `win` rule is a path formula, the plays that each player wins. Otherwise it is empty.
    pub path_wins: Vec<Formula>,
    /// Each player's `prefers`, or nothing if the game has payoffs. A player without the clause has no classes.
    pub preferences: Vec<Preference>,
    /// Absent where states have no variables, as in a `tree`. A position is then named by a play to it.
    pub describe: Option<Arc<dyn Describe>>,
}

/// A partial order over ends.
#[derive(Clone, Default)]
pub struct Preference {
    /// An end belongs to the first class that it satisfies. A game that is made from others gives a
    /// [`Standing`](crate::constructed::Standing) instead, and these are all false.
    pub classes: Vec<Formula>,
    /// Pairs of a better class and a worse one, by their places in `classes`. They form no cycle.
    pub above: Vec<(usize, usize)>,
}

/// Writes states as source.
pub trait Describe: Send + Sync {
    /// The name and value of each of the game's variables, such as `("pile", "[1, 3]")`. Joined by `==`, each pair is
    /// a formula that is true in this state.
    fn variables(&self, state: &[u64]) -> Vec<(String, String)>;
}
