//! The terms that stand in a query's IR as questions.
//!
//! The interpreter evaluates a question's arguments before it asks, which would be wrong for the operands of a modality.
//! So the operands lie in a [`Quote`], which is the question's first argument. The others are the locals that it reads.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::NodeId;
use ludex_game::formula::FixedPoint;
use ludex_ir::{Expr, ExprKind, Fragment, Type, Value};
use rustc_hash::FxHashSet;

use super::{Analysis, Shape, Slot};
use crate::code::value_of;
use crate::names::MoveName;
use crate::shapes::{PROGRAM, STRATEGY};

/// The number of every question whose answer is the same at all positions.
pub(crate) const ONCE: usize = 0;
/// The number of every other question.
pub(crate) const AT_POSITION: usize = 1;

pub(crate) struct Quote {
    pub operator: Operator,
    pub operands: Vec<Expr>,
    /// The operands' frame, which starts with the question's other arguments.
    pub locals: Vec<Type>,
    pub ty: Type,
    pub span: Span,
}

/// The operands of an operator with a built-in name are its parameters. Those of the others follow the syntax.
#[derive(Clone)]
pub(crate) enum Operator {
    End,
    Turn,
    Win,
    Diamond,
    Box,
    CanStep,
    /// Its operand is a `Let` of the variable around the body.
    FixedPoint(FixedPoint, Arc<str>),
    Variable,
    /// A quantifier's body, and the values of these variables.
    Instance(Vec<Arc<str>>),
    Ensures,
    Keeps,
    Uniform,
    KnowsValue,
    KnowsHow,
    /// A proposition of a tree: the sorted nodes where it holds.
    Marked(Arc<[NodeId]>),

    /// A move, with an operand for each of these parameters.
    Step(MoveName, Vec<usize>),
    /// The moves of a shape, with an operand for each of its places.
    Spelled(Arc<Shape>),
    Any,
    /// A player and a step.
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
    Best,
    Anywhere,
    Alike,
    Likelier,
    Better,
    StrictlyBetter,
    Dual,
    Weighted,
    Announce,
    Tell,
    Upgrade,
    Suggest,
    Observe,
    Reward,
    Rationalise,
    Limit,

    /// A program, and if it has a name, its player and its arguments.
    Strategy(Option<Arc<str>>),
    Payoff,
    Mover,
    Positions,
    Analysis(Analysis),
    Result(Slot),
}

impl Operator {
    /// Whether a term's value may differ between positions. A program is one value, whatever it tests.
    pub fn varies(&self, ty: &Type, operands_vary: impl FnOnce() -> bool) -> bool {
        match self {
            Operator::Result(_) => false,
            Operator::Analysis(analysis) => !analysis.compares_games() || operands_vary(),
            Operator::Step(..) => *ty == Type::Move && operands_vary(),
            _ => *ty != PROGRAM && *ty != STRATEGY,
        }
    }

    /// Whether some well-typed operands still have no meaning under it.
    pub fn has_conditions(&self) -> bool {
        use Operator as O;
        matches!(self, O::FixedPoint(..) | O::Intersection | O::Converse | O::Limit | O::Play | O::Strategy(_))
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
pub(crate) fn tosses_a_coin(sample: &Expr) -> bool {
    let is_coin = |quote: &Quote| matches!(quote.operator, Operator::Analysis(Analysis::Toss | Analysis::Expect));
    contains(sample, |expr| Quote::of(expr).is_some_and(is_coin))
}

/// Whether a letter of `atoms` stands anywhere in it.
pub(crate) fn has_letters(root: &Expr) -> bool {
    let is_letter = |quote: &Quote| matches!(quote.operator, Operator::Analysis(Analysis::Atom));
    contains(root, |expr| Quote::of(expr).is_some_and(is_letter))
}

/// Whether `mover` stands inside a formula, where it would be read from other positions.
pub(crate) fn quotes_the_mover(root: &Expr) -> bool {
    let has_mover = |operand| contains(operand, |expr| matches!(expr.kind, ExprKind::Mover));
    contains(root, |expr| Quote::of(expr).is_some_and(|quote| quote.operands.iter().any(has_mover)))
}

/// Looks through calls and into quotes.
fn contains<'a>(root: &'a Expr, is_wanted: impl Fn(&'a Expr) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![root], FxHashSet::default());
    while !pending.is_empty() {
        for node in Fragment::reachable(std::mem::take(&mut pending).into_iter().map(Fragment::Expr)) {
            let Fragment::Expr(expr) = node else { continue };
            match Quote::of(expr) {
                _ if is_wanted(expr) => return true,
                Some(quote) if seen.insert(std::ptr::from_ref(quote)) => pending.extend(&quote.operands),
                _ => {}
            }
        }
    }
    false
}

/// Whether a program has an update or a `dual`, and so is no relation between the positions of one model.
pub(crate) fn cannot_be_followed(program: &Expr) -> bool {
    use Operator as O;
    contains(program, |expr| {
        Quote::of(expr).is_some_and(|quote| {
            matches!(
                quote.operator,
                O::Dual
                    | O::Step(MoveName::Event(_), _)
                    | O::Announce
                    | O::Tell
                    | O::Upgrade
                    | O::Suggest
                    | O::Observe
                    | O::Reward
                    | O::Rationalise
                    | O::Limit
            )
        })
    })
}
