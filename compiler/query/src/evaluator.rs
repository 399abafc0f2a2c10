//! Evaluates queries, answering the questions in their IR.

use std::any::Any;
use std::sync::Arc;

use ludex_check::built_ins::BuiltIn;
use ludex_check::built_ins::parameters::Takes;
use ludex_check::effects::{EffectCache, Effects};
use ludex_check::quote::{MoveName, Operator, Quote, has_letters, letter_as_value};
use ludex_check::{Instance, Query};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, Program, Strategy};
use ludex_game::{Error, Limits, Result, Turn};
use ludex_ir::{Context, Expr, ExprKind, Host, Opaque, Rules, Type, Value};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use crate::built_ins::Semantics;
use crate::leaves::Marked;
use crate::lowering::{Locals, Lowering};
use crate::{Analyst, Argument, EvaluationPoint, LetterQuestion, Request};

/// Evaluates the queries of one game. It caches the formulas that it makes, since the model checker reuses its work
/// only for a formula at the same address.
#[derive(Clone)]
pub struct Evaluator(Arc<CacheGuard>);

/// Cached terms point back to the evaluator's state. This clears them when the last evaluator goes, to break that cycle.
struct CacheGuard(Arc<EvaluatorState>);

impl Drop for CacheGuard {
    fn drop(&mut self) {
        let terms = std::mem::take(&mut self.0.caches().terms);
        drop(terms);
    }
}

pub(crate) struct EvaluatorState {
    pub instance: Option<Arc<Instance>>,
    /// Absent in a dry run, which lowers a term only to find what is wrong with it.
    pub analyst: Option<Arc<dyn Analyst>>,
    pub limits: Limits,
    caches: Mutex<Caches>,
}

#[derive(Default)]
pub(crate) struct Caches {
    pub effects: EffectCache,
    /// By a function's identity and its arguments, or by a [`TermKey`] of a quote and the question's arguments.
    pub terms: FxHashMap<(TermKey, Vec<Value>), Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TermKey {
    Function(usize),
    Whole,
    Operand(usize),
}

impl Evaluator {
    pub fn new(instance: Option<Arc<Instance>>, analyst: Arc<dyn Analyst>, limits: Limits) -> Evaluator {
        Evaluator::with(instance, Some(analyst), limits)
    }

    pub(crate) fn with(
        instance: Option<Arc<Instance>>,
        analyst: Option<Arc<dyn Analyst>>,
        limits: Limits,
    ) -> Evaluator {
        Evaluator(Arc::new(CacheGuard(Arc::new(EvaluatorState {
            instance,
            analyst,
            limits,
            caches: Mutex::default(),
        }))))
    }

    pub(crate) fn shared(&self) -> &Arc<EvaluatorState> {
        &self.0.0
    }

    pub fn value(&self, query: &Query, point: Option<EvaluationPoint>) -> Result<Value> {
        if query.needs_position() && point.is_none() {
            let is_letter = has_letters(&query.callee.function().body);
            return Err(if is_letter { letter_as_value(query.span()).into() } else { needs_position(query.span()) });
        }
        self.shared().evaluate(&query.callee.function().body, &[], point)
    }

    /// The query must be a truth value.
    pub fn formula(&self, query: &Query) -> Result<Formula> {
        Ok(Lowering::new(self.shared(), None).enter(&query.callee, Vec::new(), query.span())?)
    }

    /// The query must be a program. One that uses a result, such as `solve().strategy[0]`, takes it from the point.
    pub fn program(&self, query: &Query, point: Option<EvaluationPoint>) -> Result<Program> {
        Ok(Lowering::new(self.shared(), point).enter(&query.callee, Vec::new(), query.span())?)
    }
}

fn needs_position(span: Span) -> Error {
    fault(span, "this needs a current position, so `use` a game first")
}

pub(crate) fn fault(span: Span, message: impl Into<String>) -> Error {
    Diagnostic::error(message).at(span).into()
}

/// What an opaque value holds, if it is a `T`.
pub fn opened<T: Any + Send + Sync>(value: &Value) -> Option<Arc<T>> {
    if let Value::Opaque(opaque) = value { opaque.0.clone().downcast().ok() } else { None }
}

impl EvaluatorState {
    pub fn caches(&self) -> MutexGuard<'_, Caches> {
        self.caches.lock()
    }

    pub fn effects(&self, expr: &Expr) -> Effects {
        self.caches().effects.of(expr)
    }

    pub fn rules(&self) -> Option<&Arc<Rules>> {
        self.instance.as_ref()?.rules()
    }

    pub fn evaluate(
        self: &Arc<EvaluatorState>,
        expr: &Expr,
        locals: &[Value],
        point: Option<EvaluationPoint>,
    ) -> Result<Value> {
        if let ExprKind::Constant(value) = &expr.kind {
            return Ok(value.clone());
        }
        self.in_context(point, |context| context.evaluate_in(expr, locals))
    }

    pub fn in_context<T>(self: &Arc<Self>, point: Option<EvaluationPoint>, run: impl FnOnce(Context) -> T) -> T {
        let position =
            self.rules().zip(point).map(|(rules, (position, _))| (&**rules, &position[..rules.layout.words()]));
        let host = QueryHost { shared: self, point };
        run(Context { position, host: Some(&host), limits: &self.limits })
    }
}

pub(crate) struct QueryHost<'a> {
    pub shared: &'a Arc<EvaluatorState>,
    pub point: Option<EvaluationPoint<'a>>,
}

impl Host for QueryHost<'_> {
    fn ask(&self, _question: usize, arguments: &[Value], _state: &[u64], span: Span) -> Result<Value> {
        let quote = arguments.first().and_then(Quote::inside).ok_or_else(|| fault(span, "this is not a query"))?;
        let point = || self.point(span);
        let operand = |index: usize| self.shared.evaluate(&quote.operands[index], &arguments[1..], self.point);
        let mut lowering = Lowering::new(self.shared, self.point);
        Ok(match &quote.operator {
            Operator::Result(slot) => slot.get().cloned().ok_or_else(|| fault(span, "this `let` has not run"))?,
            Operator::Marked(nodes) => Value::Bool(Marked::holds(nodes, point()?.0)),
            Operator::Instance(_) => operand(0)?,
            Operator::Variable => return Err(fault(span, "a fixed-point variable cannot be used as a value")),
            Operator::Mover => mover(point()?, span)?,
            Operator::Annotation(name) => annotation(name, point()?, span)?,
            Operator::InOperand(path, rules) => self.read_operand(path, rules.as_ref(), &quote.operands[0], span)?,
            Operator::PlaysRight(path) => self.plays_right(path, span)?,
            Operator::RefereedWin => self.analyst(span)?.wins(operand(0)?.int() as usize, point()?)?,
            Operator::Letter(_) if quote.ty == Type::Bool => return Err(letter_as_value(span).into()),
            Operator::Inquiry(inquiry, letters) => {
                let formula = lowering.inquired(quote, arguments)?;
                self.analyst(span)?.decide(&LetterQuestion { inquiry: *inquiry, letters, formula, span })?
            }
            Operator::AtStart(game) => self.analyst(span)?.at_start(game, &|evaluator, start| {
                evaluator.shared().evaluate(&quote.operands[0], &arguments[1..], Some(start))
            })?,
            Operator::Written => self.analyst(span)?.written(&operand(0)?, point()?),
            Operator::Toss => return Err(coin_as_value(span)),
            Operator::BuiltIn(built_in) if built_in.evaluation::<Semantics>().is_none() => {
                self.analyse(built_in, quote, arguments, span)?
            }
            Operator::BuiltIn(built_in) if let Some(Semantics::Number(evaluate)) = built_in.evaluation() => {
                evaluate(self, quote, arguments, span)?
            }
            Operator::BuiltIn(built_in) if let Some(Semantics::Coin(_)) = built_in.evaluation() => {
                return Err(coin_as_value(span));
            }
            Operator::Strategy(_) | Operator::Automaton(_) => {
                Value::Opaque(Opaque(lowering.strategy_quote(quote, arguments)?))
            }
            Operator::Step(MoveName::Rule(rule), _) if quote.ty == Type::Move => {
                let values = (0..quote.operands.len()).map(operand).collect::<Result<Vec<_>>>()?;
                let made = self.shared.rules().and_then(|rules| rules.moves[*rule].encode(&values));
                Value::Move(made.ok_or_else(|| fault(span, "the game has no move with these arguments"))?)
            }
            _ if quote.ty == Type::Bool => {
                let (position, oracle) = point()?;
                Value::Bool(oracle.holds(&lowering.quoted(quote, arguments)?, position)?)
            }
            _ => Value::Opaque(Opaque(Arc::new(lowering.quoted::<Program>(quote, arguments)?))),
        })
    }
}

impl<'a> QueryHost<'a> {
    pub fn point(&self, span: Span) -> Result<EvaluationPoint<'a>> {
        self.point.ok_or_else(|| needs_position(span))
    }

    fn analyst(&self, span: Span) -> Result<&Arc<dyn Analyst>> {
        self.shared.analyst.as_ref().ok_or_else(|| needs_position(span))
    }

    pub fn formula_operand(&self, quote: &Quote, index: usize, arguments: &[Value]) -> Result<Formula> {
        let lower = |this: &mut Lowering| {
            this.formula(&quote.operands[index], &mut Locals::new(&quote.locals, &arguments[1..]))
        };
        Ok(Lowering::new(self.shared, None).remembered(TermKey::Operand(index), arguments, lower)?)
    }

    fn analyse(&self, built_in: &'static BuiltIn, quote: &Quote, captured: &[Value], span: Span) -> Result<Value> {
        let arguments = quote.operands.iter().enumerate().map(|(index, operand)| {
            let value = || self.shared.evaluate(operand, &captured[1..], self.point);
            let missing = || fault(operand.span, "`none` is used as a value");
            Ok(match built_in.parameters.get(index).map_or(Takes::Value, |parameter| parameter.takes) {
                Takes::Formula => Argument::Formula(self.formula_operand(quote, index, captured)?),
                Takes::Observable | Takes::Quantity | Takes::Sample => {
                    Argument::Deferred(Locals::new(&quote.locals, &captured[1..]).defer(self.shared, operand))
                }
                Takes::Game => Argument::Game(opened(&value()?).ok_or_else(missing)?),
                Takes::Strategies => {
                    let strategy =
                        |value: &Value| opened::<Strategy>(value).map(Arc::unwrap_or_clone).ok_or_else(missing);
                    Argument::Strategies(value()?.parts().iter().map(strategy).collect::<Result<_>>()?)
                }
                _ => Argument::Value(value()?),
            })
        });
        let request =
            Request { built_in, arguments: arguments.collect::<Result<_>>()?, result: quote.ty.clone(), span };
        self.analyst(span)?.analyse(&request, self.point)
    }
}

fn mover((position, oracle): EvaluationPoint, span: Span) -> Result<Value> {
    match oracle.game().turn(position)? {
        Turn::Player(player) => Ok(Value::Int(player as i64)),
        _ => Err(fault(span, "`mover` has a value only at a node where one player moves")),
    }
}

fn annotation(name: &str, (position, oracle): EvaluationPoint, span: Span) -> Result<Value> {
    let game = oracle.game();
    let annotations = game.annotations().ok_or_else(|| fault(span, "this proposition belongs to another game"))?;
    annotations.holds(name, position).map(Value::Bool)
}

fn coin_as_value(span: Span) -> Error {
    let error = Diagnostic::error("this is a coin, which has no one truth value").at(span);
    error.note("`prob(...)` gives the chance that it is true").into()
}
