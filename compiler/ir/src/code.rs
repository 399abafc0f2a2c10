//! Expressions, statements and functions.
//!
//! The IR is a typed tree without names, patterns or implicit conversions. Operands are evaluated from left to right.
//! Two types have the same *shape* if they differ only in integer bounds and list capacities, or where one has
//! [`Type::Never`]. An expression may stand where a type is expected if it has that shape and lies within its bounds.
//! A *domain* is an expression whose type is a list, a set or an array.

use std::fmt;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Span;

use crate::{Type, Value};

/// A parameter or local of the enclosing function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub usize);

/// An index into [`crate::Rules::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value),
    Local(Local),
    Variable(VariableId),
    /// The player making the move, and elsewhere the one on turn before the step. Fails if there is not just one.
    Mover,
    /// Whether chance has no move, and either nobody is on turn or some player on turn has none. It stands only in
    /// rules that judge a position, such as `win`. Where a rule has ended the game, it does not fail.
    Stuck,
    /// At how many earlier positions of the play a function without parameters had the value that it has now. Within a
    /// step, the position before it is an earlier one. See [`crate::Repetitions`].
    Repetitions(Callee),
    Let(Local, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// Stops at the first false operand.
    And(Vec<Expr>),
    /// Stops at the first true operand.
    Or(Vec<Expr>),
    /// Of two values of one shape, in the order of [`Value`].
    Compare(Comparison, Box<Expr>, Box<Expr>),
    /// Of two integers or two fractions. The arithmetic of tuples is spelt out part by part.
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    /// Of two sets of one shape.
    Sets(SetOperation, Box<Expr>, Box<Expr>),
    /// Of two lists of one shape.
    Join(Box<Expr>, Box<Expr>),
    /// A list from a start to before an end. Fails unless `0 <= start <= end <= len`.
    Slice(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A tuple, record or list.
    Build(Vec<Expr>),
    /// An array with this value everywhere.
    Fill(Box<Expr>),
    /// A part of a tuple or record.
    Part(Box<Expr>, usize),
    /// An element of an array or list. Fails if the index is outside it.
    Index(Box<Expr>, Box<Expr>),
    /// Changes the operand to this expression's type, or fails: see [`crate::convert`].
    Convert(Box<Expr>),
    /// The list of integers from the first to the second, both included.
    Range(Box<Expr>, Box<Expr>),
    /// The list of all values of this expression's element type, which has a [`Type::count`].
    Every,
    /// The list of the expression's values, one for each binding that the clauses produce.
    Comprehension(Vec<Clause>, Box<Expr>),
    /// Whether the value is in the domain. It has the shape of the domain's elements, and may also be optional.
    Contains(Box<Expr>, Box<Expr>),
    Fold(Fold, Box<Expr>),
    /// A function that no back end compiles: see [`crate::apply`].
    Interpreted(InterpretedFunction, Box<Expr>),
    /// The closure of the first domain under a successor function, which is the second domain with the local bound to a
    /// member.
    Reach(Box<Expr>, Local, Box<Expr>),
    Call(Callee, Vec<Expr>),
    /// A call of the [`crate::Host`], with the number by which the host knows the question. It stands only in queries,
    /// never in rules.
    Ask(usize, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::NotEqual => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::AtMost => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::AtLeast => ordering.is_ge(),
        }
    }
}

/// Each fails on overflow and on division by zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    /// Only of fractions.
    Divide,
    /// Rounds down, and yields an integer also from fractions.
    Quotient,
    /// Has the sign of the divisor.
    Remainder,
    Min,
    Max,
}

impl Arithmetic {
    /// The result for two integers, unless the operation fails.
    pub fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        let inexact_below_zero = || a.wrapping_rem(b) != 0 && (a < 0) != (b < 0);
        match self {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Divide => None,
            Arithmetic::Quotient => Some(a.checked_div(b)? - i64::from(inexact_below_zero())),
            Arithmetic::Remainder => (b != 0).then(|| a.wrapping_rem(b) + if inexact_below_zero() { b } else { 0 }),
            Arithmetic::Min => Some(a.min(b)),
            Arithmetic::Max => Some(a.max(b)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetOperation {
    Union,
    Difference,
    Intersection,
}

/// Reduces a domain to one value. `Any`, `All` and `First`, like [`ExprKind::Contains`], stop at the element that
/// decides them: if the operand is itself a comprehension, its later elements are not evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Any,
    All,
    /// Fails on an empty domain, as do `Min` and `Max`.
    First,
    Min,
    Max,
    Length,
    /// Of integers or of fractions.
    Sum,
    /// Of integers, bit by bit, or of truth values.
    Xor,
    Distinct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InterpretedFunction {
    /// Of a pair: a number and an integer.
    Power,
    /// Of a domain of numbers.
    Product,
    /// Of a domain. It gives a list.
    Sorted,
    SquareRoot,
    Exponential,
    Logarithm,
}

impl InterpretedFunction {
    /// As it is written in source.
    pub fn name(self) -> &'static str {
        match self {
            InterpretedFunction::Power => "pow",
            InterpretedFunction::Product => "product",
            InterpretedFunction::Sorted => "sorted",
            InterpretedFunction::SquareRoot => "sqrt",
            InterpretedFunction::Exponential => "exp",
            InterpretedFunction::Logarithm => "log",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Local, Expr),
    If(Expr),
    Let(Local, Expr),
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// A *place* is a `Variable` or `Local` under any number of `Part`s and `Index`es.
#[derive(Clone, Debug)]
pub enum StatementKind {
    /// A place, and a value that is evaluated first. This also binds `let` and local `var`.
    Assign(Expr, Expr),
    /// A place that holds a set, and a value of its element type.
    Insert(Expr, Expr),
    /// A place that holds a set, and a value of its elements' shape, which need not be a member.
    Remove(Expr, Expr),
    If(Expr, Block, Block),
    /// The domain is evaluated whole before the first round.
    For(Local, Expr, Block),
    While(Expr, Block),
    /// A value, and the player, or list or set of players, who perceive it. The default is all.
    Reveal(Expr, Option<Expr>),
    /// A player, and an integer or a fraction that is added to what they earn in this step.
    Earn(Expr, Expr),
    Require(Expr),
    Again,
    Run(Callee<Block>, Vec<Expr>),
}

/// Code with a frame of its own. It sees the state, but no other function's locals.
#[derive(Clone, Debug)]
pub struct Function<Body = Expr> {
    pub name: Arc<str>,
    pub span: Span,
    /// How many of the first locals are parameters.
    pub parameters: usize,
    /// A local is bound before it is read, and always holds a value of its type.
    pub locals: Vec<Type>,
    pub body: Body,
}

pub type Procedure = Function<Block>;

/// A function that can be called before it is defined, and so from its own body. A recursive one is never freed.
pub struct Callee<Body = Expr>(Arc<OnceLock<Function<Body>>>);

impl<Body> Callee<Body> {
    pub fn declare() -> Callee<Body> {
        Callee(Arc::new(OnceLock::new()))
    }

    pub fn new(function: Function<Body>) -> Callee<Body> {
        Callee(Arc::new(OnceLock::from(function)))
    }

    /// Only the first definition counts.
    pub fn define(&self, function: Function<Body>) {
        self.0.get_or_init(|| function);
    }

    /// `None` while the function is being checked.
    pub fn defined(&self) -> Option<&Function<Body>> {
        self.0.get()
    }

    pub fn function(&self) -> &Function<Body> {
        self.defined().expect("the type checker defines every function of the code that it hands on")
    }

    /// A number that no other live function has, for use as a key.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }
}

impl<Body> Clone for Callee<Body> {
    fn clone(&self) -> Callee<Body> {
        Callee(Arc::clone(&self.0))
    }
}

impl<Body> fmt::Debug for Callee<Body> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.defined().map_or("<declared>", |function| &function.name))
    }
}
