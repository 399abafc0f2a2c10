//! What lowering formulas and lowering programs have in common: locals, calls and the expansion of domains.
//!
//! Terms have no variables, so the IR is walked with a value for each local. Where that value depends on the position,
//! the term is a choice over all the values of its type, each under the test that it is the right one.

use std::any::Any;
use std::sync::Arc;

use ludex_check::code::{self, free_locals};
use ludex_check::quote::Quote;
use ludex_check::types::{STRATEGY, VARIABLE, mentions};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, Program, Strategy};
use ludex_game::{Error, Limits, Player};
use ludex_ir::{Callee, Clause, Comparison, Expr, ExprKind, Local, MAX_CALL_DEPTH, Type, Value, with_stack};

use crate::evaluator::{EvaluatorState, TermKey};
use crate::programs::as_strategy;
use crate::{Deferred, EvaluationPoint, Evaluator};

/// Into how many cases a term may be split if it could be evaluated position by position instead.
const FEW_CASES: u64 = 64;
/// Likewise, if splitting is the only way.
const MAX_CASES: u64 = 1 << 16;

pub(crate) enum Obstacle {
    /// This value depends on the position, and has too many possibilities to split the term into cases.
    Position(Span),
    /// Evaluating something failed, or reached a limit.
    Failed(Error),
    /// The term has no meaning.
    Invalid(Diagnostic),
}

pub(crate) type Lowered<T> = Result<T, Obstacle>;

impl From<Error> for Obstacle {
    fn from(error: Error) -> Obstacle {
        Obstacle::Failed(error)
    }
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Error {
        match obstacle {
            Obstacle::Failed(error) => error,
            Obstacle::Invalid(diagnostic) => diagnostic.into(),
            Obstacle::Position(span) => {
                let message =
                    format!("this depends on the position, so here it can have at most {MAX_CASES} possible values");
                Diagnostic::error(message).at(span).note("name it first with a `let` of the script").into()
            }
        }
    }
}

pub(crate) fn invalid<T>(span: Span, message: impl Into<String>) -> Lowered<T> {
    Err(Obstacle::Invalid(Diagnostic::error(message).at(span)))
}

/// A formula or a program.
pub(crate) trait Term: Any + Clone + Send + Sync {
    /// Whether a term that resists lowering can be evaluated instead, at one position after another.
    const CAN_WAIT: bool;
    fn lower(lowering: &mut Lowering, expr: &Expr, frame: &mut Locals) -> Lowered<Self>;
    fn build(lowering: &mut Lowering, quote: &Quote, frame: &mut Locals) -> Lowered<Self>;
    fn either(cases: Vec<Self>) -> Self;
    fn only_if(self, condition: Formula) -> Self;
}

pub(crate) struct Locals<'f> {
    pub types: &'f [Type],
    pub values: Vec<Value>,
}

impl<'f> Locals<'f> {
    pub fn new(types: &'f [Type], parameters: &[Value]) -> Locals<'f> {
        let mut values = parameters.to_vec();
        values.resize(types.len(), Value::None);
        Locals { types, values }
    }

    /// The expression as a function of only the locals that it reads, with their values.
    pub fn detach(&self, expr: &Expr) -> (ludex_ir::Function, Vec<Value>) {
        let values = free_locals(std::slice::from_ref(expr)).into_iter().map(|local| self.values[local.0].clone());
        (code::lift_function("a query", expr.clone(), self.types).0, values.collect())
    }

    pub fn defer(&self, shared: &Arc<EvaluatorState>, expr: &Expr) -> Deferred {
        let (function, locals) = self.detach(expr);
        Deferred { shared: shared.clone(), expr: Arc::new(function.body), locals }
    }

    /// The first fixed-point variable that the expression mentions.
    pub fn variable_in(&self, expr: &Expr) -> Option<&Value> {
        let free = self.types.contains(&VARIABLE).then(|| free_locals(std::slice::from_ref(expr)))?;
        free.iter().find(|local| self.types[local.0] == VARIABLE).map(|local| &self.values[local.0])
    }
}

pub(crate) struct Lowering<'a> {
    pub shared: &'a Arc<EvaluatorState>,
    /// The position at which the term is judged, if it is only judged there.
    pub here: Option<EvaluationPoint<'a>>,
    /// Whether a step may lie between that position and the part being lowered.
    pub moved: bool,
    /// How many values were read from that position. A term that used one is not cached.
    taken_here: usize,
    depth: usize,
}

/// The operands of one quote, each of which can be lowered to whatever its operator needs.
pub(crate) struct Operands<'o, 'a, 'f> {
    pub lowering: &'o mut Lowering<'a>,
    pub exprs: &'o [Expr],
    pub frame: &'o mut Locals<'f>,
}

impl Operands<'_, '_, '_> {
    pub fn span(&self, index: usize) -> Span {
        self.exprs[index].span
    }

    pub fn value(&mut self, index: usize) -> Lowered<Value> {
        self.lowering.known(&self.exprs[index], self.frame)
    }

    pub fn player(&mut self, index: usize) -> Lowered<Player> {
        Ok(self.value(index)?.int() as Player)
    }

    pub fn formula(&mut self, index: usize) -> Lowered<Formula> {
        self.lowering.formula(&self.exprs[index], self.frame)
    }

    pub fn program(&mut self, index: usize) -> Lowered<Program> {
        Program::lower(self.lowering, &self.exprs[index], self.frame)
    }

    /// A program that may start somewhere else than the whole term does.
    pub fn later_program(&mut self, index: usize) -> Lowered<Program> {
        self.lowering.later(|this| Program::lower(this, &self.exprs[index], self.frame))
    }

    pub fn strategy(&mut self, index: usize) -> Lowered<Strategy> {
        self.lowering.strategy(&self.exprs[index], self.frame)
    }

    pub fn strategies(&mut self, index: usize) -> Lowered<Vec<Strategy>> {
        self.value(index)?.parts().iter().map(|strategy| as_strategy(strategy, &self.exprs[index])).collect()
    }

    pub fn deferred(&self, index: usize) -> Deferred {
        self.frame.defer(self.lowering.shared, &self.exprs[index])
    }
}

/// Finds what is wrong with a term whatever its locals hold. It does a dry run: it lowers the term with a dummy for
/// each value.
pub(crate) fn validate(quote: &Quote, limits: &Limits) -> Result<(), Diagnostic> {
    let evaluator = Evaluator::with(None, None, limits.clone());
    let mut lowering = Lowering::new(evaluator.shared(), None);
    let frame = &mut Locals::new(&quote.locals, &[]);
    let lowered = match &quote.ty {
        Type::Bool => Formula::build(&mut lowering, quote, frame).map(drop),
        ty if *ty == STRATEGY => lowering.written_strategy(quote, frame).map(drop),
        _ => Program::build(&mut lowering, quote, frame).map(drop),
    };
    if let Err(Obstacle::Invalid(error)) = lowered { Err(error) } else { Ok(()) }
}

impl<'a> Lowering<'a> {
    pub fn new(shared: &'a Arc<EvaluatorState>, here: Option<EvaluationPoint<'a>>) -> Lowering<'a> {
        Lowering { shared, here, moved: false, taken_here: 0, depth: 0 }
    }

    pub fn is_dry_run(&self) -> bool {
        self.shared.analyst.is_none()
    }

    /// The value of an expression, unless it depends on the position.
    pub fn fixed(&self, expr: &Expr, frame: &Locals) -> Lowered<Option<Value>> {
        Ok(match &expr.kind {
            ExprKind::Local(local) if !self.is_dry_run() || expr.ty == VARIABLE => Some(frame.values[local.0].clone()),
            _ if self.is_dry_run() => Some(Value::Int(0)),
            _ if self.shared.effects(expr).varies() => None,
            _ => Some(self.shared.evaluate(expr, &frame.values, None)?),
        })
    }

    /// The value of an expression, which may be read from the current position unless a step lies between. A strategy
    /// may be read even then, since it is the same object wherever it is followed.
    pub fn known(&mut self, expr: &Expr, frame: &Locals) -> Lowered<Value> {
        if let Some(value) = self.fixed(expr, frame)? {
            return Ok(value);
        }
        let here = self.here.filter(|_| !self.moved || mentions(&expr.ty, |part| *part == STRATEGY));
        self.taken_here += 1;
        Ok(self.shared.evaluate(expr, &frame.values, Some(here.ok_or(Obstacle::Position(expr.span))?))?)
    }

    pub fn remembered<T: Any + Clone + Send + Sync>(
        &mut self,
        part: TermKey,
        arguments: &[Value],
        make: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let key = (part, arguments.to_vec());
        if let Some(known) = self.shared.caches().terms.get(&key).and_then(|term| term.downcast_ref::<T>()) {
            return Ok(known.clone());
        }
        let taken = self.taken_here;
        let term = with_stack(|| make(self))?;
        if self.taken_here == taken {
            self.shared.caches().terms.insert(key, Arc::new(term.clone()));
        }
        Ok(term)
    }

    /// Lowers a quote. `arguments` are those of its question: the quote itself, and then the locals that it reads.
    pub fn quoted<T: Term>(&mut self, quote: &Quote, arguments: &[Value]) -> Lowered<T> {
        self.remembered(TermKey::Whole, arguments, |this| {
            T::build(this, quote, &mut Locals::new(&quote.locals, &arguments[1..]))
        })
    }

    pub fn question_arguments(&mut self, question: &[Expr], frame: &Locals) -> Lowered<Vec<Value>> {
        let quote = code::value_of(&question[0]).cloned().map(Ok);
        quote.into_iter().chain(question[1..].iter().map(|captured| self.known(captured, frame))).collect()
    }

    /// The term of a function's body.
    pub fn enter<T: Term>(&mut self, callee: &Callee, arguments: Vec<Value>, span: Span) -> Lowered<T> {
        self.shared.limits.check()?;
        // Asking for its effects also keeps the function, and so its identity, alive.
        self.shared.caches().effects.of_callee(callee);
        let Some(function) = callee.defined() else { return Ok(T::either(Vec::new())) };
        if self.is_dry_run() {
            let open = Arc::new(T::either(Vec::new()));
            let key = (TermKey::Function(callee.identity()), arguments.clone());
            if let Some(known) = self.shared.caches().terms.get(&key).and_then(|term| term.downcast_ref::<T>()) {
                return Ok(known.clone());
            }
            self.shared.caches().terms.insert(key.clone(), open);
            let term = with_stack(|| T::lower(self, &function.body, &mut Locals::new(&function.locals, &arguments)))?;
            self.shared.caches().terms.insert(key, Arc::new(term.clone()));
            return Ok(term);
        }
        if self.depth == MAX_CALL_DEPTH {
            let message = format!("calls of `{}` nest deeper than the limit of {MAX_CALL_DEPTH}", function.name);
            let advice = "a formula that refers to itself is a fixed point: write it with `mu` or `nu`";
            return Err(Obstacle::Failed(Diagnostic::limit(message).at(span).note(advice).into()));
        }
        self.depth += 1;
        let lower = |this: &mut Self| T::lower(this, &function.body, &mut Locals::new(&function.locals, &arguments));
        let term = self.remembered(TermKey::Function(callee.identity()), &arguments, lower);
        self.depth -= 1;
        term
    }

    /// Lowers a `let`, an `if` or a call. It is `None` for any other expression.
    pub fn structure<T: Term>(&mut self, expr: &Expr, frame: &mut Locals) -> Option<Lowered<T>> {
        let most = if T::CAN_WAIT && frame.variable_in(expr).is_none() { FEW_CASES } else { MAX_CASES };
        Some(match &expr.kind {
            ExprKind::Let(local, value, body) => self.by_cases(value, most, frame, &mut |this, frame, value| {
                frame.values[local.0] = value;
                T::lower(this, body, frame)
            }),
            ExprKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise, frame),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, &[], most, expr.span, frame),
            _ => return None,
        })
    }

    fn call<T: Term>(
        &mut self,
        callee: &Callee,
        arguments: &[Expr],
        values: &[Value],
        most: u64,
        span: Span,
        frame: &mut Locals,
    ) -> Lowered<T> {
        let Some(argument) = arguments.get(values.len()) else { return self.enter(callee, values.to_vec(), span) };
        self.by_cases(argument, most, frame, &mut |this, frame, value| {
            this.call(callee, arguments, &[values, &[value]].concat(), most, span, frame)
        })
    }

    fn branch<T: Term>(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, frame: &mut Locals) -> Lowered<T> {
        if let Some(truth) = self.decided(condition, frame)? {
            return T::lower(self, if truth { then } else { otherwise }, frame);
        }
        let condition = self.formula(condition, frame)?;
        let (then, otherwise) = (T::lower(self, then, frame)?, T::lower(self, otherwise, frame)?);
        Ok(T::either(vec![then.only_if(condition.clone()), otherwise.only_if(!condition)]))
    }

    /// The truth of a condition, if it is the same everywhere.
    pub fn decided(&self, condition: &Expr, frame: &Locals) -> Lowered<Option<bool>> {
        match self.fixed(condition, frame) {
            Ok(Some(Value::Bool(truth))) => Ok(Some(truth)),
            Err(Obstacle::Failed(error)) if !error.is_fault() => Err(error.into()),
            _ => Ok(None),
        }
    }

    fn by_cases<T: Term>(
        &mut self,
        value: &Expr,
        most: u64,
        frame: &mut Locals,
        case: &mut dyn FnMut(&mut Self, &mut Locals, Value) -> Lowered<T>,
    ) -> Lowered<T> {
        let varies = !self.is_dry_run() && self.shared.effects(value).varies();
        let Some(count) = value.ty.count().filter(|count| varies && *count <= most) else {
            let known = self.known(value, frame)?;
            return case(self, frame, known);
        };
        let cases = (0..count).map(|ordinal| {
            let candidate = value.ty.value_at(ordinal);
            let literal = code::constant(candidate.clone(), &value.ty, value.span);
            let test = ExprKind::Compare(Comparison::Equal, value.clone().into(), literal.into());
            let test = self.formula(&code::expr(test, Type::Bool, Span::NOWHERE), frame)?;
            Ok(case(self, frame, candidate)?.only_if(test))
        });
        cases.collect::<Lowered<_>>().map(T::either)
    }

    /// The terms of a list's elements, each with the conditions under which the list has it.
    pub fn elements<T: Term>(&mut self, list: &Expr, frame: &mut Locals) -> Lowered<Vec<(Vec<Formula>, T)>> {
        let mut elements = Vec::new();
        match &list.kind {
            ExprKind::Comprehension(clauses, element) => self.expand(clauses, element, &[], frame, &mut elements)?,
            _ if code::value_of(list).is_some_and(|list| list.parts().is_empty()) => {}
            _ => return Err(Obstacle::Position(list.span)),
        }
        Ok(elements)
    }

    fn expand<T: Term>(
        &mut self,
        clauses: &[Clause],
        element: &Expr,
        guards: &[Formula],
        frame: &mut Locals,
        elements: &mut Vec<(Vec<Formula>, T)>,
    ) -> Lowered<()> {
        self.shared.limits.check()?;
        let Some((clause, rest)) = clauses.split_first() else {
            elements.push((guards.to_vec(), T::lower(self, element, frame)?));
            return Ok(());
        };
        let Clause::For(local, domain) = clause else { return Err(Obstacle::Position(element.span)) };
        let most = if T::CAN_WAIT && frame.variable_in(element).is_none() { FEW_CASES * FEW_CASES } else { MAX_CASES };
        for (member, guard) in self.members(*local, domain, most, frame)? {
            frame.values[local.0] = member;
            self.expand(rest, element, &[guards, guard.as_slice()].concat(), frame, elements)?;
        }
        Ok(())
    }

    /// The values that a domain may hold, with the test for each if that depends on the position.
    fn members(
        &mut self,
        local: Local,
        domain: &Expr,
        most: u64,
        frame: &mut Locals,
    ) -> Lowered<Vec<(Value, Option<Formula>)>> {
        if self.is_dry_run() {
            return Ok(vec![(Value::Int(0), None)]);
        }
        let ty = &frame.types[local.0];
        let Some(count) = ty.count().filter(|count| *count <= most && self.shared.effects(domain).varies()) else {
            return Ok(self.known(domain, frame)?.parts().iter().map(|member| (member.clone(), None)).collect());
        };
        let members = (0..count).map(|ordinal| {
            let literal = code::expr(ExprKind::Constant(ty.value_at(ordinal)), ty.clone(), domain.span);
            let test = code::expr(ExprKind::Contains(literal.into(), domain.clone().into()), Type::Bool, Span::NOWHERE);
            Ok((ty.value_at(ordinal), Some(self.formula(&test, frame)?)))
        });
        members.collect()
    }
}
