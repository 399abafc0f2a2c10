//! The terms that stand in a query's IR as questions.
//!
//! The interpreter evaluates a question's arguments before it asks, which would be wrong for the operands of a modality.
//! So the operands lie in a [`Quote`], which is the question's first argument. The others are the locals that it reads.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::NodeId;
use ludex_game::formula::FixedPoint;
pub use ludex_grammar::ast::LetterKind;
use ludex_ir::{Block, Expr, ExprKind, Fragment, Function, Rules, Type, Value};
use rustc_hash::FxHashSet;

use crate::built_ins::BuiltIn;
use crate::code::value_of;
pub use crate::names::MoveName;
use crate::types::{PROGRAM, STRATEGY};
use crate::{Instance, LetValue, MovePattern};

/// The number of an `Ask` whose answer is the same at all positions.
pub(crate) const ONCE: usize = 0;
/// The number of an `Ask` whose answer depends on the position.
pub(crate) const AT_POSITION: usize = 1;

pub struct Quote {
    pub operator: Operator,
    pub operands: Vec<Expr>,
    /// The types of the operands' locals. The first of them are the question's other arguments.
    pub locals: Vec<Type>,
    pub ty: Type,
    pub span: Span,
}

/// What a quote does with its operands. Those come in the order in which they are written, unless it says otherwise.
#[derive(Clone)]
pub enum Operator {
    End,
    Turn,
    Win,
    Diamond,
    Box,
    CanStep,
    /// Its one operand is the body, inside a `Let` that binds the variable.
    FixedPoint(FixedPoint, Arc<str>),
    Variable,
    /// A quantifier's body, and the values of these variables.
    Instance(Vec<Arc<str>>),

    /// A proposition of a tree: the sorted nodes where it holds.
    Marked(Arc<[NodeId]>),
    /// A proposition of a game that is made from others, which that game judges.
    Annotation(Arc<str>),
    /// Its operand reads a variable or proposition of the game that these sides lead to, in a game that is made of others.
    InOperand(Arc<[usize]>, Option<Arc<Rules>>),
    /// Whether play has come to the right one of the two games that these sides lead to.
    PlaysRight(Arc<[usize]>),
    /// A letter of `atoms`, or as a program one of `actions`.
    Letter(Arc<str>),
    /// A question about all models of these letters. Its operand is the formula.
    Inquiry(Inquiry, Arc<[(LetterKind, Arc<str>)]>),
    /// A `random` variable, with its bias.
    Toss,
    /// `wins(p)` in a logic game, where an endless play has a winner too.
    RefereedWin,
    /// `wins(p)` in a game where a `win` rule is a path formula.
    ForcedWin,

    /// A move, with an operand for each of these parameters.
    Step(MoveName, Vec<usize>),
    /// The moves that fit a pattern, with an operand for each argument that it gives.
    Spelled(Arc<MovePattern>),
    Any,
    /// `p.name`, with the player and the move as operands.
    By,
    /// A move or a strategy, as a program.
    Follow,
    /// A program that is to be played.
    Play,
    Test,
    Sequence,
    Choice,
    Intersection,
    Star,
    Converse,
    While,
    /// Its operand is a comprehension of programs.
    Choose,
    Dual,
    Announce,

    /// Its operands are the program, and for a named strategy its player and its arguments.
    Strategy(Option<Arc<str>>),
    /// Its operands are the first arguments of its functions.
    Automaton(Arc<AutomatonCode>),
    Mover,
    /// A query of the table, with an operand for each parameter. A field's operand is the result that has it.
    BuiltIn(&'static BuiltIn),
    /// Its operand is evaluated at the start of this game, whichever is in use.
    AtStart(Arc<Instance>),
    /// Its operand is a move or a list of moves, which it gives as text.
    Written,
    /// What a script's `let` has computed.
    Result(LetValue),
}

/// The functions of an `automaton`. They all take the same arguments, which end with its variables.
pub struct AutomatonCode {
    /// For each `after`, what gives its program, and its block.
    pub reactions: Vec<(Function, Function<Block>)>,
    /// What gives the strategy after `do`.
    pub choice: Function,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inquiry {
    Valid,
    Satisfiable,
    Countermodel,
}

impl Inquiry {
    pub fn word(self) -> &'static str {
        match self {
            Inquiry::Valid => "valid",
            Inquiry::Satisfiable => "satisfiable",
            Inquiry::Countermodel => "countermodel",
        }
    }
}

impl Operator {
    /// Whether a term's value may differ between positions. A program is one value, whatever it tests.
    pub(crate) fn varies(&self, ty: &Type, operands_vary: impl FnOnce() -> bool) -> bool {
        match self {
            Operator::Result(_) | Operator::Inquiry(..) | Operator::AtStart(_) => false,
            Operator::BuiltIn(built_in) if built_in.is_field() => operands_vary(),
            Operator::BuiltIn(built_in) => *ty != PROGRAM && (built_in.needs_game() || operands_vary()),
            Operator::Step(..) => *ty == Type::Move && operands_vary(),
            _ => *ty != PROGRAM && *ty != STRATEGY,
        }
    }

    /// Whether well-typed operands may still be meaningless here, as `not X` is under `mu X`.
    pub(crate) fn needs_validation(&self) -> bool {
        use Operator as O;
        match self {
            O::BuiltIn(built_in) => built_in.query_signature().is_some_and(|it| it.needs_validation),
            _ => matches!(self, O::FixedPoint(..) | O::Intersection | O::Converse | O::Play | O::Strategy(_)),
        }
    }
}

impl Quote {
    pub fn inside(value: &Value) -> Option<&Quote> {
        if let Value::Opaque(opaque) = value { opaque.0.downcast_ref() } else { None }
    }

    pub fn of(expr: &Expr) -> Option<&Quote> {
        if let ExprKind::Ask(_, arguments) = &expr.kind { Quote::inside(value_of(arguments.first()?)?) } else { None }
    }
}

/// Whether a sample has a random variable or an expectation anywhere in it.
pub fn tosses_a_coin(sample: &Expr) -> bool {
    let is_coin = |quote: &Quote| match quote.operator {
        Operator::BuiltIn(built_in) => built_in.query_signature().is_some_and(|it| it.is_coin),
        ref other => matches!(other, Operator::Toss),
    };
    contains(sample, |expr| Quote::of(expr).is_some_and(is_coin))
}

/// Whether it speaks of what a player confuses.
pub(crate) fn uses_knowledge(root: &Expr) -> bool {
    let is_alike = |quote: &Quote| matches!(quote.operator, Operator::BuiltIn(built_in) if built_in.name == "alike");
    contains(root, |expr| Quote::of(expr).is_some_and(is_alike))
}

/// Whether a letter of `atoms` or `actions` stands anywhere in it.
pub fn has_letters(root: &Expr) -> bool {
    let is_letter = |quote: &Quote| matches!(quote.operator, Operator::Letter(_));
    contains(root, |expr| Quote::of(expr).is_some_and(is_letter))
}

pub fn letter_as_value(span: Span) -> Diagnostic {
    let error = Diagnostic::error("a letter of `atoms` has no truth value").at(span);
    error.note("it belongs in `valid`, `satisfiable`, `countermodel`, `tableau`, `obligatio` or `dialogue`")
}

/// Whether `mover` stands inside a formula, where it would be read from other positions.
pub(crate) fn quotes_the_mover(root: &Expr) -> bool {
    find_in_formula(root, |expr| matches!(expr.kind, ExprKind::Mover)).is_some()
}

/// The place of a formula that has a part which passes the test.
pub(crate) fn find_in_formula(root: &Expr, is_wanted: impl Fn(&Expr) -> bool) -> Option<Span> {
    let has_it = |operand| contains(operand, &is_wanted);
    find(root, |expr| Quote::of(expr).is_some_and(|quote| quote.operands.iter().any(has_it))).map(|found| found.span)
}

/// Whether it asks who wins, directly or by solving the game.
pub(crate) fn asks_who_wins(root: &Expr) -> bool {
    let is_verdict = |quote: &Quote| match quote.operator {
        Operator::BuiltIn(built_in) => built_in.name == "solve",
        ref other => matches!(other, Operator::Win | Operator::ForcedWin),
    };
    contains(root, |expr| Quote::of(expr).is_some_and(is_verdict))
}

/// Where `mover` is read, if anywhere.
pub(crate) fn find_mover(root: &Expr) -> Option<Span> {
    find(root, |expr| matches!(expr.kind, ExprKind::Mover)).map(|mover| mover.span)
}

/// Whether some part passes the test, in the functions that are called and the operands of quotes too.
pub fn contains<'a>(root: &'a Expr, is_wanted: impl Fn(&'a Expr) -> bool) -> bool {
    find(root, is_wanted).is_some()
}

/// A part that passes the test. It looks in the functions that are called, and in the operands of quotes too,
/// except for those that speak of other models.
fn find<'a>(root: &'a Expr, is_wanted: impl Fn(&'a Expr) -> bool) -> Option<&'a Expr> {
    let mut pending = vec![root];
    let mut seen = FxHashSet::default();
    while !pending.is_empty() {
        for node in Fragment::reachable(std::mem::take(&mut pending).into_iter().map(Fragment::Expr)) {
            let Fragment::Expr(expr) = node else { continue };
            match Quote::of(expr) {
                _ if is_wanted(expr) => return Some(expr),
                Some(Quote { operator: Operator::Inquiry(..) | Operator::AtStart(_), .. }) => {}
                Some(quote) if seen.insert(std::ptr::from_ref(quote)) => pending.extend(&quote.operands),
                _ => {}
            }
        }
    }
    None
}

pub(crate) fn has_dual(program: &Expr) -> bool {
    contains(program, |expr| Quote::of(expr).is_some_and(|quote| matches!(quote.operator, Operator::Dual)))
}

/// Whether a program has an update, and so is no relation between the positions of one model.
pub(crate) fn has_updates(program: &Expr) -> bool {
    let is_update = |quote: &Quote| match quote.operator {
        Operator::BuiltIn(built_in) => built_in.query_signature().is_some_and(|it| it.is_update),
        ref other => matches!(other, Operator::Announce | Operator::Step(MoveName::Event(_), _)),
    };
    contains(program, |expr| Quote::of(expr).is_some_and(is_update))
}
