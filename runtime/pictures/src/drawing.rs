//! The input of this crate: positions, moves and payoffs, all as text.

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Drawing {
    pub title: String,
    pub players: Vec<String>,
    /// The formulas whose truth is shown by colour.
    pub marks: Vec<String>,
    /// What the bold moves are, if there are any.
    pub bold: Option<String>,
    /// Further lines for the key.
    pub notes: Vec<String>,
    /// A single panel, or one for each stage of an update.
    pub panels: Vec<Panel>,
}

#[derive(Serialize)]
pub struct Panel {
    pub heading: Option<String>,
    pub figure: Figure,
    /// In order of their distance from the roots, which are the current positions or the actual worlds.
    pub positions: Vec<ShownPosition>,
    /// One for each class of positions that a player cannot tell apart. Empty if everyone sees the whole position.
    pub knowledge: Vec<KnownFacts>,
}

/// How a panel is laid out. A figure leaves out what lies more than `depth` steps from the roots.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Figure {
    Tree {
        depth: usize,
    },
    Graph {
        depth: usize,
    },
    Model,
    Matrix {
        #[serde(skip)]
        tables: Vec<PayoffTable>,
    },
}

#[derive(Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ToMove {
    #[default]
    End,
    Chance,
    Players(Vec<usize>),
    /// Nobody moves at a world.
    World,
}

/// A position of a game, or a world of a model.
#[derive(Default, Serialize)]
pub struct ShownPosition {
    pub turn: ToMove,
    /// The fewest steps from a root.
    pub depth: usize,
    /// Whether it is a current position or an actual world.
    pub current: bool,
    /// At a root, the play from the start of the game, unless that is empty.
    pub after: Option<String>,
    /// Whether it has moves or neighbours that were left out.
    pub cut: bool,
    /// Whether the next stage of the update removes it.
    pub leaving: bool,
    /// What a node says instead of the mover's name, such as a priority.
    #[serde(skip)]
    pub title: Option<String>,
    /// The position in short, for a node.
    #[serde(skip)]
    pub summary: Vec<String>,
    /// The position in full, as names and values, without the boards.
    pub facts: Vec<(String, String)>,
    pub boards: Vec<Board>,
    /// One for each player at an end, unless the game has no payoffs.
    pub payoffs: Vec<String>,
    /// One for each player, if it is known.
    pub value: Vec<String>,
    /// Which of [`Drawing::marks`] hold.
    pub marks: Vec<usize>,
    /// For each player, an index into [`Panel::knowledge`], shared by positions that they cannot tell apart.
    pub classes: Vec<usize>,
    pub steps: Vec<ShownStep>,
}

#[derive(Serialize)]
pub struct ShownStep {
    /// The index in the panel of the position that it leads to.
    pub to: usize,
    /// The move of chance, or of each player on turn.
    pub moves: Vec<ShownMove>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct ShownMove {
    pub name: String,
    /// Its probability, by chance or by a mixed strategy.
    pub odds: Option<String>,
    pub bold: bool,
}

/// What a player knows throughout one class of positions that they cannot tell apart.
#[derive(Default, Serialize)]
pub struct KnownFacts {
    /// How many positions of the whole game are in the class, if the game is small enough to tell.
    pub size: Option<usize>,
    /// Each part of the position, with the values that it has in the class.
    pub facts: Vec<(String, Vec<String>)>,
}

/// A variable that is indexed by columns and rows.
#[derive(Clone, Serialize)]
pub struct Board {
    pub name: String,
    pub columns: Vec<String>,
    /// From the top down.
    pub rows: Vec<String>,
    /// Row by row.
    pub cells: Vec<BoardCell>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum BoardCell {
    /// True in an array of truth values or in a set, and false if the cell holds nothing.
    Filled(bool),
    /// A player's piece.
    Piece(usize),
    Text(String),
}

/// The payoffs of one or two players' strategies, when the other players' are fixed.
pub struct PayoffTable {
    pub heading: Option<String>,
    pub row_player: usize,
    pub column_player: Option<usize>,
    pub rows: Vec<ShownMove>,
    pub columns: Vec<ShownMove>,
    /// Row by row.
    pub cells: Vec<PayoffCell>,
}

pub struct PayoffCell {
    pub payoffs: Vec<String>,
    /// For each player, whether their strategy is a best reply here.
    pub best: Vec<bool>,
    /// Whether every player who has a choice makes a best reply.
    pub is_equilibrium: bool,
    /// The index of the final position that this profile leads to, in a game of one step.
    pub position: Option<usize>,
}
