//! The interpreter, which defines the meaning of the IR and produces every error message of a rule.

mod arithmetic;
mod conversion;
mod domains;
mod expressions;
mod game;
mod legality;
mod mathematics;
mod places;
mod repetitions;
mod statements;

use std::borrow::Cow;

pub use arithmetic::calculate;
pub use conversion::convert;
pub use game::Interpreter;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Error, Limits, Player, Rational, Result};
pub use mathematics::apply;
pub use statements::REVEALED;

use crate::{Expr, Function, Local, Rules, Value, VariableId, with_stack};

/// How deep calls may nest.
pub const MAX_CALL_DEPTH: usize = 10_000;
/// How many rounds all the `while` loops of one step may make.
pub const MAX_WHILE_ROUNDS: u64 = 1 << 22;
/// How many elements all the other loops of one rule or query may visit.
pub const MAX_ITERATIONS: u64 = 1 << 30;
/// How many parts a value may have, at any depth. Sharing would otherwise make values that no walk could finish.
pub const MAX_LIST_LENGTH: usize = 1 << 25;
/// Longer lists are checked against the memory limit before they are made. For shorter ones, polling the limits is soon
/// enough.
const WATCHED_LENGTH: usize = 1 << 16;

/// Answers what a query cannot work out from the state alone, such as a modal formula or `solve()`.
pub trait Host {
    fn ask(&self, question: usize, arguments: &[Value], state: &[u64], span: Span) -> Result<Value>;
}

/// Where code is evaluated.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The game and its state, unless the code needs none.
    pub position: Option<(&'a Rules, &'a [u64])>,
    pub host: Option<&'a dyn Host>,
    pub limits: &'a Limits,
}

impl<'a> Context<'a> {
    /// For code that reads no state and asks nothing.
    pub fn constant(limits: &'a Limits) -> Context<'a> {
        Context { position: None, host: None, limits }
    }

    pub fn at(rules: &'a Rules, state: &'a [u64], limits: &'a Limits) -> Context<'a> {
        Context { position: Some((rules, state)), host: None, limits }
    }

    pub fn call(self, function: &Function, arguments: &[Value]) -> Result<Value> {
        Evaluation::new(self).call(function, arguments)
    }

    /// The value of an expression that binds every local that it reads.
    pub fn evaluate(self, expr: &Expr) -> Result<Value> {
        Evaluation::new(self).value(expr)
    }

    /// The value of an expression in a frame whose first locals hold these values.
    pub fn evaluate_in(self, expr: &Expr, locals: &[Value]) -> Result<Value> {
        Evaluation { locals: locals.to_vec(), ..Evaluation::new(self) }.value(expr)
    }
}

/// One evaluation in progress.
struct Evaluation<'a> {
    context: Context<'a>,
    /// The state as the statements so far have left it. The context keeps the state before the step.
    state: Cow<'a, [u64]>,
    /// The player whose move is being judged or made.
    acting: Option<Player>,
    /// The frames of all calls, of which the innermost starts at `frame`.
    locals: Vec<Value>,
    frame: usize,
    depth: usize,
    iterations: u64,
    while_rounds: u64,
    again: bool,
    /// Whether the statements of a step are running.
    is_in_step: bool,
    /// Makes `stuck` false, to find whether a rule ends the game without its help.
    assumes_not_stuck: bool,
    /// Present while `stuck` tries moves after the end. A write that fails is then skipped, and its variable is listed
    /// here, so that only reading it fails.
    unknown: Option<Vec<VariableId>>,
    /// Each player's percept of the step, if that is wanted.
    percepts: Option<&'a mut [Vec<u64>]>,
    /// What each player has earned in the step, if that is wanted.
    earned: Option<&'a mut [Rational]>,
}

impl<'a> Evaluation<'a> {
    fn new(context: Context<'a>) -> Evaluation<'a> {
        Evaluation {
            context,
            state: Cow::Borrowed(context.position.map_or(&[], |(_, state)| state)),
            acting: None,
            locals: Vec::new(),
            frame: 0,
            depth: 0,
            iterations: 0,
            while_rounds: 0,
            again: false,
            is_in_step: false,
            assumes_not_stuck: false,
            unknown: None,
            percepts: None,
            earned: None,
        }
    }

    fn rules(&self) -> &'a Rules {
        self.context.position.expect("code that reads the state is evaluated at a position").0
    }

    fn local(&mut self, local: Local) -> &mut Value {
        let index = self.frame + local.0;
        if self.locals.len() <= index {
            self.locals.resize(index + 1, Value::None);
        }
        &mut self.locals[index]
    }

    fn call(&mut self, function: &Function, arguments: &[Value]) -> Result<Value> {
        self.enter(function, arguments, Evaluation::value)
    }

    /// Runs a function's body in a new frame.
    fn enter<Body, T>(
        &mut self,
        function: &Function<Body>,
        arguments: &[Value],
        run: impl FnOnce(&mut Self, &Body) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_CALL_DEPTH {
            let message = format!("calls of `{}` nest deeper than the limit of {MAX_CALL_DEPTH}", function.name);
            return Err(Diagnostic::limit(message).at(function.span).into());
        }
        self.count_iteration(function.span)?;
        let outer = std::mem::replace(&mut self.frame, self.locals.len());
        self.locals.extend_from_slice(arguments);
        self.depth += 1;
        let result = with_stack(|| run(self, &function.body));
        self.depth -= 1;
        self.locals.truncate(self.frame);
        self.frame = outer;
        result
    }

    /// Fails unless the limits allow a value with `weight` parts, of which `fresh` are yet to be allocated.
    fn check_size(&self, weight: usize, fresh: usize, span: Span) -> Result<()> {
        check_length(weight, span)?;
        if fresh > WATCHED_LENGTH {
            self.context.limits.allow(fresh.saturating_mul(size_of::<Value>()))
        } else {
            Ok(())
        }
    }

    /// Makes one value of the parts, if the limits allow it.
    fn make_parts(&self, parts: Vec<Value>, span: Span) -> Result<Value> {
        let mut weight = parts.len();
        for part in &parts {
            weight += weigh(part);
            check_length(weight, span)?;
        }
        self.check_size(weight, parts.len(), span).map(|()| Value::Parts(parts.into()))
    }

    fn count_iteration(&mut self, span: Span) -> Result<()> {
        self.iterations += 1;
        if self.iterations > MAX_ITERATIONS {
            let message = format!("loops and calls ran for more than the limit of {MAX_ITERATIONS} rounds");
            return Err(Diagnostic::limit(message).at(span).into());
        }
        self.context.limits.check()
    }
}

fn fault(span: Span, message: impl Into<String>) -> Error {
    Diagnostic::error(message).at(span).into()
}

fn weigh(value: &Value) -> usize {
    value.weight(MAX_LIST_LENGTH)
}

fn check_length(length: usize, span: Span) -> Result<()> {
    if length > MAX_LIST_LENGTH {
        let message = format!("this has more than the limit of {MAX_LIST_LENGTH} elements");
        return Err(Diagnostic::limit(message).at(span).into());
    }
    Ok(())
}
