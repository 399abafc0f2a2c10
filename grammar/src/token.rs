//! Tokens, and the words of the language.

use ludex_diagnostic::Span;

use crate::ast::{Assignment, Comparison, FixedPoint, LetterKind, Operator, Quantifier, RuleKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// Tokens that the grammar treats alike share a kind, which keeps the generated parser small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Wildcard,
    Literal(Literal),
    Reserved(Reserved),
    Keyword(Keyword),
    Open(Bracket),
    Close(Bracket),
    /// A comparison in symbols. `<` and `>` also bracket a diamond.
    Compare(Comparison),
    /// `*` also iterates a program.
    Operator(Operator),
    Assign(Assignment),
    Range {
        inclusive: bool,
    },
    Iff,
    Arrow,
    FatArrow,
    Comma,
    Colon,
    Semicolon,
    Dot,
    Question,
    Bang,
    Tilde,
    Ampersand,
    Bar,
    At,
    Newline,
    Comment,
    DocComment,
    /// Text that has been reported as an error.
    Invalid,
    /// Put before the text, to tell the parser what to read.
    Start(Goal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    File,
    /// A file in which bare expressions are allowed.
    Input,
    Expression,
    Program,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Number,
    String,
    Bool(bool),
    None,
}

/// A word that is never a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reserved {
    And,
    Or,
    Not,
    If,
    Then,
    Else,
    Let,
    Def,
    For,
    In,
    /// Two words as one token, since `[a] not f` and `[a] not in s` would need two tokens of lookahead.
    NotIn,
    Quantifier(Quantifier),
    Without,
    FixedPoint(FixedPoint),
    Choose,
    While,
    Do,
    When,
    By,
    Of,
    Var,
    Move,
    Reveal,
    Require,
}

/// A word that is a name except where the grammar expects it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Game { is_model: bool },
    Import,
    Use,
    Play,
    Assert,
    Print,
    Assume,
    Letters(LetterKind),
    Type,
    Enum,
    Record,
    Proc,
    Program,
    Strategy,
    Automaton,
    After,
    Players,
    Turns,
    Discount,
    Resolve,
    Win,
    Rule(RuleKind),
    End,
    Worlds,
    Actual,
    Random,
    Prefers,
    Tree,
    Matrix,
    Modifier(Modifier),
    Event,
    Weight,
    Is,
    To,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Secret,
    Silent,
    Chance,
}

/// The words that cannot be names unless they are in backquotes.
pub const RESERVED_WORDS: &[(&str, Kind)] = &[
    ("and", Kind::Reserved(Reserved::And)),
    ("or", Kind::Reserved(Reserved::Or)),
    ("not", Kind::Reserved(Reserved::Not)),
    ("if", Kind::Reserved(Reserved::If)),
    ("then", Kind::Reserved(Reserved::Then)),
    ("else", Kind::Reserved(Reserved::Else)),
    ("let", Kind::Reserved(Reserved::Let)),
    ("def", Kind::Reserved(Reserved::Def)),
    ("for", Kind::Reserved(Reserved::For)),
    ("in", Kind::Reserved(Reserved::In)),
    ("forall", Kind::Reserved(Reserved::Quantifier(Quantifier::Forall))),
    ("exists", Kind::Reserved(Reserved::Quantifier(Quantifier::Exists))),
    ("without", Kind::Reserved(Reserved::Without)),
    ("mu", Kind::Reserved(Reserved::FixedPoint(FixedPoint::Least))),
    ("nu", Kind::Reserved(Reserved::FixedPoint(FixedPoint::Greatest))),
    ("ifp", Kind::Reserved(Reserved::FixedPoint(FixedPoint::Inflationary))),
    ("choose", Kind::Reserved(Reserved::Choose)),
    ("while", Kind::Reserved(Reserved::While)),
    ("do", Kind::Reserved(Reserved::Do)),
    ("when", Kind::Reserved(Reserved::When)),
    ("by", Kind::Reserved(Reserved::By)),
    ("div", Kind::Operator(Operator::Quotient)),
    ("of", Kind::Reserved(Reserved::Of)),
    ("true", Kind::Literal(Literal::Bool(true))),
    ("false", Kind::Literal(Literal::Bool(false))),
    ("none", Kind::Literal(Literal::None)),
    ("var", Kind::Reserved(Reserved::Var)),
    ("move", Kind::Reserved(Reserved::Move)),
    ("reveal", Kind::Reserved(Reserved::Reveal)),
    ("require", Kind::Reserved(Reserved::Require)),
];

/// Keywords at the start of a line at the top of a file.
pub const FILE_WORDS: &[(&str, Keyword)] = &[
    ("game", Keyword::Game { is_model: false }),
    ("model", Keyword::Game { is_model: true }),
    ("import", Keyword::Import),
    ("use", Keyword::Use),
    ("play", Keyword::Play),
    ("assert", Keyword::Assert),
    ("print", Keyword::Print),
    ("assume", Keyword::Assume),
    ("atoms", Keyword::Letters(LetterKind::Atom)),
    ("agents", Keyword::Letters(LetterKind::Agent)),
    ("actions", Keyword::Letters(LetterKind::Action)),
];

/// Keywords at the start of a line, both at the top of a file and in a game.
pub const DEFINITION_WORDS: &[(&str, Keyword)] = &[
    ("type", Keyword::Type),
    ("enum", Keyword::Enum),
    ("record", Keyword::Record),
    ("proc", Keyword::Proc),
    ("program", Keyword::Program),
    ("strategy", Keyword::Strategy),
    ("automaton", Keyword::Automaton),
];

/// Keywords at the start of a line in a game or model.
pub const GAME_WORDS: &[(&str, Keyword)] = &[
    ("players", Keyword::Players),
    ("turns", Keyword::Turns),
    ("discount", Keyword::Discount),
    ("resolve", Keyword::Resolve),
    ("win", Keyword::Win),
    ("payoff", Keyword::Rule(RuleKind::Payoff)),
    ("view", Keyword::Rule(RuleKind::View)),
    ("plausibility", Keyword::Rule(RuleKind::Plausibility)),
    ("prior", Keyword::Rule(RuleKind::Prior)),
    ("end", Keyword::End),
    ("worlds", Keyword::Worlds),
    ("actual", Keyword::Actual),
    ("random", Keyword::Random),
    ("prefers", Keyword::Prefers),
    ("tree", Keyword::Tree),
    ("matrix", Keyword::Matrix),
    ("secret", Keyword::Modifier(Modifier::Secret)),
    ("silent", Keyword::Modifier(Modifier::Silent)),
    ("chance", Keyword::Modifier(Modifier::Chance)),
    ("event", Keyword::Event),
];

pub(crate) fn look_up<T: Copy>(words: &[(&str, T)], text: &str) -> Option<T> {
    words.iter().find(|(word, _)| *word == text).map(|(_, meaning)| *meaning)
}

impl Kind {
    pub fn is_comment(self) -> bool {
        matches!(self, Kind::Comment | Kind::DocComment)
    }

    /// Whether a value can end with this token.
    pub(crate) fn ends_operand(self) -> bool {
        matches!(self, Kind::Name | Kind::Wildcard | Kind::Literal(_) | Kind::Close(Bracket::Round | Bracket::Square))
    }

    /// Whether a line that ends with this token goes on.
    pub(crate) fn joins_next_line(self) -> bool {
        match self {
            Kind::Operator(operator) => operator != Operator::Multiply,
            Kind::Reserved(_) | Kind::Compare(_) | Kind::Assign(_) | Kind::Range { .. } => true,
            Kind::Iff | Kind::Arrow | Kind::FatArrow | Kind::Comma | Kind::Colon => true,
            Kind::Semicolon | Kind::Ampersand | Kind::Bar => true,
            _ => false,
        }
    }

    /// Whether a line that starts with this token continues the one before.
    pub(crate) fn joins_previous_line(self) -> bool {
        use Reserved::{And, By, Do, Else, Or, Then, When};
        matches!(
            self,
            Kind::Reserved(And | Or | Then | Else | When | By | Do)
                | Kind::Arrow
                | Kind::Iff
                | Kind::Bar
                | Kind::Ampersand
                | Kind::Semicolon
                | Kind::Operator(Operator::Add)
                | Kind::Open(Bracket::Curly)
        )
    }
}
