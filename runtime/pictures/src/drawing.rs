//! What is to be drawn, with everything already in words.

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
    /// One, or the stages of an update.
    pub panels: Vec<Panel>,
}

#[derive(Serialize)]
pub struct Panel {
    pub heading: Option<String>,
    pub chart: Chart,
    pub figure: Figure,
}

/// How a chart is shown. A figure leaves out what lies more than `depth` steps from the roots.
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
        tables: Vec<Table>,
    },
}

/// Positions or worlds, with the nearest to the current ones first.
#[derive(Default, Serialize)]
pub struct Chart {
    pub places: Vec<Place>,
    /// What a player knows in a class of places. Empty if everyone sees the whole position.
    pub knowledge: Vec<Knowledge>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Turn {
    #[default]
    End,
    Chance,
    Players(Vec<usize>),
    /// Nobody moves at a world.
    World,
}

#[derive(Default, Serialize)]
pub struct Place {
    pub turn: Turn,
    /// The fewest steps from a root.
    pub depth: usize,
    /// Whether it is a current position or an actual world.
    pub current: bool,
    /// At a root, the play from the start of the game, unless that is empty.
    pub after: Option<String>,
    /// Whether it has moves or neighbours that were left out.
    pub cut: bool,
    /// Whether the next stage removes it.
    pub leaving: bool,
    /// What a node says in place of the mover's name, such as a priority.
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
    /// For each player, an index into [`Chart::knowledge`], shared by the places that they confuse.
    pub classes: Vec<usize>,
    pub links: Vec<Link>,
}

#[derive(Serialize)]
pub struct Link {
    pub to: usize,
    /// One for each actor on turn.
    pub step: Vec<Choice>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Choice {
    pub name: String,
    /// Its probability, by chance or by a mixed strategy.
    pub odds: Option<String>,
    pub bold: bool,
}

#[derive(Default, Serialize)]
pub struct Knowledge {
    /// How many positions of the whole game are in the class, if the game is small enough to tell.
    pub size: Option<usize>,
    /// Each part of the position, with the values that it has in the class.
    pub facts: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Serialize)]
pub struct Board {
    pub name: String,
    pub columns: Vec<String>,
    /// From the top down.
    pub rows: Vec<String>,
    /// Row by row.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// True in an array of truth values or in a set, and false if the cell holds nothing.
    Filled(bool),
    /// A player's piece.
    Piece(usize),
    Text(String),
}

/// The payoffs of one or two players' strategies, when the other players' are fixed.
pub struct Table {
    pub heading: Option<String>,
    pub row_player: usize,
    pub column_player: Option<usize>,
    pub rows: Vec<Choice>,
    pub columns: Vec<Choice>,
    /// Row by row.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub payoffs: Vec<String>,
    /// For each player, whether their strategy is a best reply here.
    pub best: Vec<bool>,
    /// Whether every player who has a choice makes a best reply.
    pub is_equilibrium: bool,
    /// The end that the cell stands for, if it is just one.
    pub place: Option<usize>,
}
