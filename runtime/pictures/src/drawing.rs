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
    /// How far the bold moves and the values can be trusted. They are in the key, and beside a page's values.
    pub caveats: Vec<String>,
    /// Further lines for the key.
    pub notes: Vec<String>,
    /// The doc comment of the game itself.
    pub about: Option<String>,
    pub doc_comments: Vec<DocComment>,
    /// A single panel, or one for each stage of an update.
    pub panels: Vec<Panel>,
}

/// The doc comment of a declaration in the game.
#[derive(Serialize)]
pub struct DocComment {
    /// The word that declares it, such as `move` or `var`.
    pub keyword: &'static str,
    pub name: String,
    pub text: String,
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
        #[serde(skip)]
        depth: usize,
    },
    Graph {
        #[serde(skip)]
        depth: usize,
    },
    Model,
    Matrix {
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
    pub boards: Vec<ShownBoard>,
    /// One for each player at an end, unless the game has no payoffs.
    pub payoffs: Vec<String>,
    /// One for each player, if it is known.
    pub value: Vec<String>,
    /// What those numbers are, such as "value" or "expected payoffs".
    pub value_meaning: &'static str,
    /// Who has won at an end, and elsewhere who wins with best play, such as "alice wins".
    pub verdict: Option<String>,
    /// Why the solver's strategies say little or nothing here.
    pub remark: Option<&'static str>,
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
    /// The move as it is written in source, if the game gives it another name in pictures.
    pub source: Option<String>,
    /// Its probability, by chance or by a mixed strategy.
    pub odds: Option<String>,
    pub emphasis: Emphasis,
}

/// Whether a strategy makes a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Emphasis {
    #[default]
    Plain,
    /// The strategy would make it, but only after another player has left their own strategy. It need not be best there.
    OffPath,
    Bold,
}

impl ShownStep {
    /// The least emphasis among its moves.
    pub fn emphasis(&self) -> Emphasis {
        self.moves.iter().map(|made| made.emphasis).min().unwrap_or_default()
    }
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
pub struct ShownBoard {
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
    /// A player's piece, which is drawn as its symbol if it has one, and otherwise as a disc.
    Piece {
        player: usize,
        symbol: Option<String>,
    },
    Text(String),
}

/// The payoffs of one or two players' strategies, when the other players' are fixed.
#[derive(Serialize)]
pub struct PayoffTable {
    pub heading: Option<String>,
    pub row_player: usize,
    pub column_player: Option<usize>,
    pub rows: Vec<ShownMove>,
    pub columns: Vec<ShownMove>,
    /// Row by row.
    pub cells: Vec<PayoffCell>,
}

#[derive(Serialize)]
pub struct PayoffCell {
    pub payoffs: Vec<String>,
    /// For each player, whether their strategy is a best reply here.
    pub best: Vec<bool>,
    /// Whether every player who has a choice makes a best reply.
    pub is_equilibrium: bool,
    /// In a game of one step, which of the root's steps this is.
    pub step: Option<usize>,
}

impl Panel {
    /// The marks of the end that a cell leads to.
    pub(crate) fn marks_of(&self, cell: &PayoffCell) -> &[usize] {
        cell.step.map_or(&[], |step| &self.positions[self.positions[0].steps[step].to].marks)
    }
}

impl ShownPosition {
    /// The value that its node shows. Where something is hidden there is none, since the mover may not know it.
    pub(crate) fn public_value(&self) -> &[String] {
        if self.classes.is_empty() && self.payoffs.is_empty() { &self.value } else { &[] }
    }
}
