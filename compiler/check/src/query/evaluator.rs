//! Evaluates queries, answering the questions in their IR.

use std::any::Any;
use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, Program, Strategy};
use ludex_game::{Error, Limits, Rational, Result, Turn};
use ludex_ir::{Context, Expr, ExprKind, Host, Opaque, Rules, Type, Value};
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::leaves::Marked;
use super::lowering::{Frame, Lowering};
use super::sampling::Sampler;
use super::{Analysis, Analyst, Argument, Operator, Place, Query, Quote, Request};
use crate::Instance;
use crate::effects::{EffectCache, Effects};
use crate::names::MoveName;
use crate::signatures::{self, Takes};

/// Evaluates the queries of one game. It keeps the terms that it makes, since the model checker knows them by address.
#[derive(Clone)]
pub struct Evaluator(pub(super) Arc<Owner>);

/// The terms in the core's memory point back to it, so that memory is cleared when the last evaluator goes.
pub(super) struct Owner(pub Arc<Core>);

impl Drop for Owner {
    fn drop(&mut self) {
        let terms = std::mem::take(&mut self.0.memory().terms);
        drop(terms);
    }
}

pub(super) struct Core {
    pub instance: Option<Arc<Instance>>,
    /// Absent while terms are only sketched.
    pub analyst: Option<Arc<dyn Analyst>>,
    pub limits: Limits,
    memory: Mutex<Memory>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub effects: EffectCache,
    /// By a function's identity and its arguments, or by a [`Part`] of a quote and the question's arguments.
    pub terms: FxHashMap<(Part, Vec<Value>), Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Function(usize),
    Whole,
    Operand(usize),
}

impl Evaluator {
    pub fn new(instance: Option<Arc<Instance>>, analyst: Arc<dyn Analyst>, limits: Limits) -> Evaluator {
        Evaluator::with(instance, Some(analyst), limits)
    }

    pub(super) fn with(
        instance: Option<Arc<Instance>>,
        analyst: Option<Arc<dyn Analyst>>,
        limits: Limits,
    ) -> Evaluator {
        Evaluator(Arc::new(Owner(Arc::new(Core { instance, analyst, limits, memory: Mutex::default() }))))
    }

    pub fn value(&self, query: &Query, place: Option<Place>) -> Result<Value> {
        if query.needs_position && place.is_none() {
            let is_letter = super::has_letters(&query.callee.function().body);
            return Err(if is_letter { letter_as_value(query.span()).into() } else { needs_position(query.span()) });
        }
        self.0.0.evaluate(&query.callee.function().body, &[], place)
    }

    /// The query must be a truth value.
    pub fn formula(&self, query: &Query) -> Result<Formula> {
        Ok(Lowering::new(&self.0.0, None).enter(&query.callee, Vec::new(), query.span())?)
    }

    /// The query must be a program. One that uses a result, such as `solve().strategy[0]`, takes it from the place.
    pub fn program(&self, query: &Query, place: Option<Place>) -> Result<Program> {
        Ok(Lowering::new(&self.0.0, place).enter(&query.callee, Vec::new(), query.span())?)
    }
}

fn needs_position(span: Span) -> Error {
    fault(span, "this needs a current position, so `use` a game first")
}

pub(crate) fn letter_as_value(span: Span) -> Diagnostic {
    let error = Diagnostic::error("a letter of `atoms` has no truth value").at(span);
    error.note("it belongs in `tableau`, `obligatio` or `dialogue`")
}

pub(super) fn fault(span: Span, message: impl Into<String>) -> Error {
    Diagnostic::error(message).at(span).into()
}

/// What an opaque value holds, if it is a `T`.
pub(super) fn opened<T: Any + Send + Sync>(value: &Value) -> Option<Arc<T>> {
    if let Value::Opaque(opaque) = value { opaque.0.clone().downcast().ok() } else { None }
}

impl Core {
    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock()
    }

    pub fn effects(&self, expr: &Expr) -> Effects {
        self.memory().effects.of(expr)
    }

    pub fn rules(&self) -> Option<&Arc<Rules>> {
        self.instance.as_ref()?.rules()
    }

    pub fn evaluate(self: &Arc<Core>, expr: &Expr, locals: &[Value], place: Option<Place>) -> Result<Value> {
        if let ExprKind::Constant(value) = &expr.kind {
            return Ok(value.clone());
        }
        let position =
            self.rules().zip(place).map(|(rules, (position, _))| (&**rules, &position[..rules.layout.words()]));
        let host = Asked { core: self, place };
        Context { position, host: Some(&host), limits: &self.limits }.evaluate_in(expr, locals)
    }
}

pub(super) struct Asked<'a> {
    pub core: &'a Arc<Core>,
    pub place: Option<Place<'a>>,
}

impl Host for Asked<'_> {
    fn ask(&self, _question: usize, arguments: &[Value], _state: &[u64], span: Span) -> Result<Value> {
        let quote = arguments.first().and_then(Quote::inside).ok_or_else(|| fault(span, "this is not a query"))?;
        let place = || self.place.ok_or_else(|| needs_position(span));
        let operand = |place: usize| self.core.evaluate(&quote.operands[place], &arguments[1..], self.place);
        let mut lowering = Lowering::new(self.core, self.place);
        Ok(match &quote.operator {
            Operator::Result(slot) => slot.0.get().cloned().ok_or_else(|| fault(span, "this `let` has not run"))?,
            Operator::Marked(nodes) => Value::Bool(Marked::holds(nodes, place()?.0)),
            Operator::Instance(_) => operand(0)?,
            Operator::Variable => return Err(fault(span, "a fixed-point variable cannot be used as a value")),
            Operator::Mover => mover(place()?, span)?,
            Operator::Payoff => payoff(operand(0)?.int() as usize, place()?, span)?.into(),
            Operator::Positions => Value::Int(place()?.1.count(&self.formula_operand(quote, 0, arguments)?)? as i64),
            Operator::Analysis(Analysis::Prob) => {
                Sampler { core: self.core, place: place()? }.mean(&quote.operands[0], &arguments[1..])?.into()
            }
            Operator::Analysis(Analysis::Expectation) => {
                let mean = Sampler { core: self.core, place: place()? }.expectation(quote, arguments)?;
                mean.ok_or_else(|| fault(span, "this expectation is given something impossible"))?.into()
            }
            Operator::Analysis(Analysis::Toss | Analysis::Expect) => {
                let error = Diagnostic::error("this is a coin, which has no one truth value").at(span);
                return Err(error.note("`prob(...)` gives the chance that it is true").into());
            }
            Operator::Analysis(Analysis::Atom) => return Err(letter_as_value(span).into()),
            Operator::Analysis(analysis) => self.analyse(*analysis, quote, arguments, span)?,
            Operator::Strategy(_) => Value::Opaque(Opaque(lowering.strategy_quote(quote, arguments)?)),
            Operator::Step(MoveName::Rule(rule), _) if quote.ty == Type::Move => {
                let values = (0..quote.operands.len()).map(operand).collect::<Result<Vec<_>>>()?;
                let made = self.core.rules().and_then(|rules| rules.moves[*rule].encode(&values));
                Value::Move(made.ok_or_else(|| fault(span, "the game has no move with these arguments"))?)
            }
            _ if quote.ty == Type::Bool => {
                let (position, oracle) = place()?;
                Value::Bool(oracle.holds(&lowering.quoted(quote, arguments)?, position)?)
            }
            _ => Value::Opaque(Opaque(Arc::new(lowering.quoted::<Program>(quote, arguments)?))),
        })
    }
}

impl Asked<'_> {
    fn formula_operand(&self, quote: &Quote, place: usize, arguments: &[Value]) -> Result<Formula> {
        let lower =
            |this: &mut Lowering| this.formula(&quote.operands[place], &mut Frame::new(&quote.locals, &arguments[1..]));
        Ok(Lowering::new(self.core, None).remembered(Part::Operand(place), arguments, lower)?)
    }

    fn analyse(&self, analysis: Analysis, quote: &Quote, captured: &[Value], span: Span) -> Result<Value> {
        let parameters = signatures::of_analysis(analysis).map_or(&[][..], |signature| signature.parameters);
        let arguments = quote.operands.iter().enumerate().map(|(place, operand)| {
            let value = || self.core.evaluate(operand, &captured[1..], self.place);
            let missing = || fault(operand.span, "`none` is used as a value");
            Ok(match parameters.get(place).map_or(Takes::Value, |parameter| parameter.takes) {
                Takes::Formula => Argument::Formula(self.formula_operand(quote, place, captured)?),
                Takes::Observable | Takes::Quantity | Takes::Sample => {
                    Argument::Deferred(Frame::new(&quote.locals, &captured[1..]).defer(self.core, operand))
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
            Request { analysis, arguments: arguments.collect::<Result<_>>()?, result: quote.ty.clone(), span };
        self.core.analyst.as_ref().ok_or_else(|| needs_position(span))?.analyse(&request, self.place)
    }
}

fn mover((position, oracle): Place, span: Span) -> Result<Value> {
    match oracle.game().turn(position)? {
        Turn::Player(player) => Ok(Value::Int(player as i64)),
        _ => Err(fault(span, "`mover` has a value only at a node where one player moves")),
    }
}

fn payoff(player: usize, (position, oracle): Place, span: Span) -> Result<Rational> {
    let game = oracle.game();
    if game.turn(position)? != Turn::End {
        let error = Diagnostic::error("`payoff` is read at a position that is not an end").at(span);
        return Err(error.note("guard it, as in `end and payoff(p) > 0`").into());
    }
    let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
    game.payoffs(position, &mut payoffs)?;
    Ok(payoffs.swap_remove(player))
}
