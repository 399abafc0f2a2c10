//! The syntax tree.
//!
//! Types, domains, programs and the heads of tree nodes are all [`Expr`]: they look alike, and only the checker
//! knows enough to tell them apart. Chains of one operator are flat and a `tree` is an arena, so the depth of any
//! expression or block is at most [`MAX_NESTING`].

use std::collections::VecDeque;
use std::sync::Arc;

use dashu_ratio::RBig;
use ludex_diagnostic::Span;

/// How deep expressions, patterns and blocks may each nest.
pub const MAX_NESTING: u32 = 1000;

/// A name as it is meant: without its backquotes, if it had any.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub items: Vec<Item>,
}

/// A declaration or statement at the top of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    /// The `///` lines before it, without their slashes.
    pub doc: Option<Arc<str>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Definition(Arc<Definition>),
    Game(Arc<Game>),
    /// `import board`
    ImportModule(Name),
    /// `import "cards.game"`; the name holds the path.
    ImportFile(Name),
    Let(Pattern, Expr),
    Use(Expr),
    Play(Expr),
    Assert(Expr),
    /// Also what a bare expression in the REPL becomes.
    Print(Vec<Expr>),
    Assume(Vec<Expr>),
    Letters(LetterKind, Vec<Name>),
    For(Arc<Loop>),
}

impl Item {
    /// Whether it passes the test, or is a loop in which some item does.
    pub fn contains(&self, test: &dyn Fn(&ItemKind) -> bool) -> bool {
        test(&self.kind) || matches!(&self.kind, ItemKind::For(it) if it.body.iter().any(|inner| inner.contains(test)))
    }
}

/// `for x in D { ... }` at the top of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub pattern: Pattern,
    pub domain: Expr,
    pub body: Vec<Item>,
    /// The body with its braces.
    pub braces: Span,
    pub(crate) height: u32,
}

impl Loop {
    /// The same loop, with only the items that pass the test, in inner loops too.
    pub fn keeping(&self, is_kept: fn(&ItemKind) -> bool) -> Loop {
        let thinned = |item: &Item| match &item.kind {
            ItemKind::For(inner) => Item { kind: ItemKind::For(Arc::new(inner.keeping(is_kept))), ..item.clone() },
            _ => item.clone(),
        };
        Loop { body: self.body.iter().filter(|item| is_kept(&item.kind)).map(thinned).collect(), ..self.clone() }
    }
}

/// What the letters of a declaration stand for: any truth values, any knowers or any relations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LetterKind {
    Atom,
    Agent,
    Action,
}

/// A declaration that may stand both in a file and in a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: Name,
    /// A record's fields are its parameters. `None` when no brackets were written.
    pub parameters: Option<Vec<Parameter>>,
    pub kind: DefinitionKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DefinitionKind {
    Def(Expr),
    Type(Expr),
    Enum(Vec<Name>),
    Record,
    Proc(Block),
    Program(Expr),
    Strategy { player: Expr, body: Expr },
    Automaton { player: Expr, parts: Vec<AutomatonPart> },
}

/// A line of an `automaton`.
#[derive(Clone, Debug, PartialEq)]
pub struct AutomatonPart {
    pub kind: AutomatonPartKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum AutomatonPartKind {
    Var(Box<Variable>),
    /// `after program { statements }`
    After(Expr, Block),
    Do(Expr),
}

/// `x`, `x: T`, `x in D`, `x = default` or `x: T = default`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub pattern: Pattern,
    /// What follows `:` or `in`, which mean the same.
    pub domain: Option<Expr>,
    pub default: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Name(Name),
    Wildcard(Span),
    /// Two parts or more.
    Tuple(Vec<Pattern>, Span),
}

impl Pattern {
    /// The names that it binds.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Pattern::Name(name) => vec![name],
            Pattern::Wildcard(_) => Vec::new(),
            Pattern::Tuple(parts, _) => parts.iter().flat_map(Pattern::names).collect(),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Pattern::Name(name) => name.span,
            Pattern::Wildcard(span) | Pattern::Tuple(_, span) => *span,
        }
    }
}

/// A `game` or a `model`.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub is_model: bool,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub members: Vec<Member>,
}

/// A declaration inside a game or model.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub kind: MemberKind,
    pub doc: Option<Arc<str>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MemberKind {
    Definition(Arc<Definition>),
    Players(Vec<Players>),
    Var(Box<Variable>),
    Move(Box<Move>),
    Turns(Expr),
    Discount(Expr),
    Resolve(Block),
    /// `win(p) when c`, `payoff(p) = e` and the like. `player` is a fresh name, `_`, or one player.
    Rule {
        kind: RuleKind,
        player: Expr,
        body: Expr,
    },
    EndWhen(Expr),
    WorldsWhen(Expr),
    Actual(Expr),
    Random {
        name: Name,
        parameters: Vec<Parameter>,
        bias: Expr,
    },
    /// `prefers p: A > B > C, A > D`; each chain has its best first.
    Prefers {
        player: Expr,
        chains: Vec<Vec<Expr>>,
    },
    Tree(Tree),
    Matrix(Matrix),
}

/// `alice`, or `seat[n]` with its count.
#[derive(Clone, Debug, PartialEq)]
pub struct Players {
    pub name: Name,
    pub count: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Name,
    pub domain: Expr,
    /// A model's variables have none; a local variable always has one.
    pub initial: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Win,
    Payoff,
    View,
    Plausibility,
    Prior,
}

/// A `move` or an `event`.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub is_event: bool,
    pub is_chance: bool,
    pub visibility: Visibility,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub by: Option<Expr>,
    pub guard: Option<Expr>,
    pub weight: Option<Expr>,
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Secret,
    Silent,
}

/// The nodes of a `tree`. Children come before their parents, so the root is last.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub nodes: Vec<TreeNode>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TreeNode {
    /// A player, `chance`, `end` or payoffs.
    pub head: Expr,
    /// The information set after `@`.
    pub label: Option<Name>,
    /// The names after `is`.
    pub propositions: Vec<Name>,
    /// `None` when no braces were written.
    pub branches: Option<Vec<Branch>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub name: Name,
    pub weight: Option<Box<Expr>>,
    /// An index into [`Tree::nodes`].
    pub node: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// The second player's moves.
    pub columns: Vec<Name>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: Name,
    pub cells: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
    pub(crate) height: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// The place is a name under any number of indices and fields.
    Assign {
        place: Expr,
        operator: Assignment,
        value: Expr,
    },
    /// `name(arguments)`, or `name` alone. The callee is a name or a field, as in `std.again()`.
    Call {
        callee: Expr,
        arguments: Vec<Argument>,
    },
    Let(Pattern, Expr),
    Var(Box<Variable>),
    /// `if a { } else if b { } else { }` has two arms.
    If {
        arms: VecDeque<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    For {
        pattern: Pattern,
        domain: Expr,
        body: Block,
    },
    While {
        condition: Expr,
        body: Block,
    },
    Reveal {
        value: Expr,
        to: Option<Expr>,
    },
    Require(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    Set,
    Add,
    Subtract,
}

/// A value, type, domain, formula or program. Its span includes any parentheses around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub(crate) height: u32,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, height: 0 };
        let mut height = 0;
        expr.for_each_child(&mut |child| height = height.max(child.height));
        expr.height = height + 1;
        expr
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Name(Arc<str>),
    /// `_`
    Wildcard,
    Bool(bool),
    None,
    Integer(i64),
    /// A number written with a point, such as `0.25`, or one such as `1e-3` that is no 64-bit integer.
    Decimal(Box<RBig>),
    String(Arc<str>),
    /// Two parts or more, or one with a trailing comma.
    Tuple(Vec<Expr>),
    List(Vec<Expr>),
    /// `[e for x in D if c]`, or the same without brackets as a call's only argument. It starts with a `for`.
    Comprehension(Box<Expr>, Vec<Clause>),
    Call(Box<Expr>, Vec<Argument>),
    /// `a[i]` or `a[x, y]`; also `array[7, 6]` and `list[5]`.
    Index(Box<Expr>, Vec<Expr>),
    /// `x.owner`; also `std.name` and `alice.take`.
    Field(Box<Expr>, Name),
    /// `T?`
    Optional(Box<Expr>),
    /// `set of T`, `array[7] of T`, `list[5] of T`
    Of(Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    /// The first operand, and then each operation applied to the result so far.
    Arithmetic(Box<Expr>, Vec<Operation>),
    Range {
        start: Box<Expr>,
        end: Box<Expr>,
        inclusive: bool,
    },
    Compare(Box<Expr>, Comparison, Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// `a -> b -> c`, which is `a -> (b -> c)`.
    Implies(VecDeque<Expr>),
    Iff(Box<Expr>, Box<Expr>),
    /// `if a then x else if b then y else z` has two arms.
    If {
        arms: VecDeque<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Let {
        pattern: Box<Pattern>,
        value: Box<Expr>,
        body: Box<Expr>,
    },
    Quantified(Quantifier, Vec<Binding>, Box<Expr>),
    /// `x => e`, `(x, y) => e`
    Function(Box<Pattern>, Box<Expr>),
    /// `<program> formula`
    Diamond(Box<Expr>, Box<Expr>),
    /// `[program] formula`
    Box(Box<Expr>, Box<Expr>),
    FixedPoint(FixedPoint, Name, Box<Expr>),
    /// `?f`
    Test(Box<Expr>),
    /// `!f`
    Announce(Box<Expr>),
    /// `a; b`
    Sequence(Vec<Expr>),
    /// `a | b`
    Choice(Vec<Expr>),
    /// `a & b`
    Intersection(Vec<Expr>),
    /// `a*`
    Star(Box<Expr>),
    /// `~a`
    Converse(Box<Expr>),
    /// `while f do a`
    While(Box<Expr>, Box<Expr>),
    /// `choose x in D: a`
    Choose(Vec<Binding>, Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub operator: Operator,
    pub operand: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/`, which is exact.
    Divide,
    /// `div`, which rounds down.
    Quotient,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedPoint {
    /// `mu`
    Least,
    /// `nu`
    Greatest,
    /// `ifp`
    Inflationary,
}

/// `x in D`, perhaps with `without y`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub pattern: Pattern,
    pub domain: Expr,
    pub without: Option<Pattern>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

/// `e`, or `name = e`.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}
