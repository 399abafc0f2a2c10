//! The exact chance that a sample is true, and the mean of a number that tosses coins.
//!
//! Each use of a coin is a fresh toss, so connectives multiply chances. Any other expression is evaluated once for
//! every way in which the coins that it tosses can fall.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ludex_check::quote::{Operator, Quote, tosses_a_coin};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Oracle, Program, Quantity};
use ludex_game::{Rational, Result};
use ludex_ir::{Context, Expr, ExprKind, Host, Type, Value, with_stack};

use crate::built_ins::Semantics;
use crate::evaluator::{EvaluatorState, QueryHost, TermKey, fault};
use crate::lowering::{Locals, Lowering, Term};
use crate::{Deferred, EvaluationPoint};

/// In how many ways the coins of one expression may fall.
const MAX_OUTCOMES: usize = 1 << 22;

/// The mean of a product of expressions, in which a truth value counts as 0 or 1.
pub(crate) struct SampleProduct(pub Vec<Deferred>);

impl Quantity for SampleProduct {
    fn amount(&self, position: &[u64], oracle: &dyn Oracle) -> Result<Rational> {
        self.0.iter().try_fold(Rational::ONE, |product, Deferred { shared, expr, locals }| {
            let sampler = CoinSampler { shared, point: (position, oracle) };
            if product.is_zero() { Ok(product) } else { Ok(product * sampler.mean(expr, locals)?) }
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct CoinSampler<'a> {
    pub shared: &'a Arc<EvaluatorState>,
    pub point: EvaluationPoint<'a>,
}

impl CoinSampler<'_> {
    pub fn mean(self, expr: &Expr, locals: &[Value]) -> Result<Rational> {
        let mean = |part: &Expr| with_stack(|| self.mean(part, locals));
        let weighed =
            |weight: Rational, part: &Expr| if weight.is_zero() { Ok(weight) } else { Ok(weight * mean(part)?) };
        match &expr.kind {
            ExprKind::Not(operand) => Ok(Rational::ONE - mean(operand)?),
            ExprKind::And(operands) => operands.iter().try_fold(Rational::ONE, weighed),
            ExprKind::Or(operands) => operands
                .iter()
                .try_fold(Rational::ZERO, |sum, operand| Ok(weighed(Rational::ONE - &sum, operand)? + sum)),
            ExprKind::If(condition, then, otherwise) => {
                let chance = mean(condition)?;
                Ok(weighed(chance.clone(), then)? + weighed(Rational::ONE - chance, otherwise)?)
            }
            _ => self.mean_by_cases(expr, locals),
        }
    }

    fn mean_by_cases(self, expr: &Expr, locals: &[Value]) -> Result<Rational> {
        let tosses = CoinTosses { sampler: self, tosses: RefCell::default(), next: Cell::new(0) };
        let mut sum = Rational::ZERO;
        let position = self.shared.rules().map(|rules| (&**rules, &self.point.0[..rules.layout.words()]));
        for _ in 0..MAX_OUTCOMES {
            let value =
                Context { position, host: Some(&tosses), limits: &self.shared.limits }.evaluate_in(expr, locals)?;
            sum += tosses.chance() * value.rational();
            if !tosses.advance() {
                return Ok(sum);
            }
            self.shared.limits.check()?;
        }
        let message = format!("the coins here can fall in more than the limit of {MAX_OUTCOMES} ways");
        Err(Diagnostic::limit(message).at(expr.span).into())
    }

    /// The chance that a question is answered `true`, if it is one that tosses coins.
    fn bias(self, quote: &Quote, arguments: &[Value]) -> Result<Option<Rational>> {
        let locals = &arguments[1..];
        Ok(Some(match quote.operator {
            Operator::Toss => {
                let bias = self.mean(&quote.operands[0], locals)?;
                if bias < Rational::ZERO || bias > Rational::ONE {
                    return Err(fault(
                        quote.operands[0].span,
                        format!("a bias must lie between 0 and 1, but this is {bias}"),
                    ));
                }
                bias
            }
            Operator::BuiltIn(built_in) if let Some(Semantics::Coin(bias)) = built_in.evaluation() => {
                bias(self, quote, arguments)?
            }
            Operator::Instance(_) if quote.ty == Type::Bool => self.mean(&quote.operands[0], locals)?,
            Operator::Diamond | Operator::Box if self.ends_in_a_coin(quote, arguments)? => {
                self.modal(quote, arguments)?
            }
            _ => return Ok(None),
        }))
    }

    fn ends_in_a_coin(self, modal: &Quote, arguments: &[Value]) -> Result<bool> {
        let look = |_: &mut Lowering| Ok(tosses_a_coin(&modal.operands[1]));
        Ok(Lowering::new(self.shared, None).remembered(TermKey::Operand(1), &arguments[..1], look)?)
    }

    /// The chance that a modality is true. Its formula is sampled once at each position that the program leads to: a
    /// box needs all samples to be true, and a diamond one.
    fn modal(self, quote: &Quote, arguments: &[Value]) -> Result<Rational> {
        let lower = |this: &mut Lowering| {
            Program::lower(this, &quote.operands[0], &mut Locals::new(&quote.locals, &arguments[1..]))
        };
        let program = Lowering::new(self.shared, Some(self.point)).remembered(TermKey::Operand(0), arguments, lower)?;
        let flipped =
            |chance| if matches!(quote.operator, Operator::Diamond) { Rational::ONE - chance } else { chance };
        let mut all = Rational::ONE;
        self.point.1.for_each_destination(&program, self.point.0, &mut |position, oracle| {
            all *= flipped(
                CoinSampler { shared: self.shared, point: (position, oracle) }
                    .mean(&quote.operands[1], &arguments[1..])?,
            );
            Ok(())
        })?;
        Ok(flipped(all))
    }

    /// A player's conditional expectation, or `None` if they find the condition impossible. The operands are the
    /// player, the quantity and the condition.
    pub fn expectation(self, quote: &Quote, arguments: &[Value]) -> Result<Option<Rational>> {
        let (position, oracle) = self.point;
        let frame = Locals::new(&quote.locals, &arguments[1..]);
        let player = self.shared.evaluate(&quote.operands[0], &arguments[1..], Some(self.point))?.int() as usize;
        let mean = |factors: &[usize]| {
            let sample = |_: &mut Lowering| {
                let factors = factors.iter().map(|index| frame.defer(self.shared, &quote.operands[*index]));
                Ok(Arc::new(SampleProduct(factors.collect())) as Arc<dyn Quantity>)
            };
            let sample =
                Lowering::new(self.shared, None).remembered(TermKey::Operand(factors.len()), arguments, sample)?;
            oracle.mean(player, &sample, position)
        };
        let Some(given) = mean(&[2])?.filter(|given| !given.is_zero()) else { return Ok(None) };
        Ok(mean(&[2, 1])?.map(|joint| joint / given))
    }
}

/// One way for the coins of an expression to fall. It answers each toss during an evaluation, and then advances to the
/// next way.
struct CoinTosses<'a> {
    sampler: CoinSampler<'a>,
    /// The bias and the fall of each toss, or nothing for a question that is no toss.
    tosses: RefCell<Vec<Option<(Rational, bool)>>>,
    next: Cell<usize>,
}

impl CoinTosses<'_> {
    fn chance(&self) -> Rational {
        let chance = |(bias, fall): &(Rational, bool)| if *fall { bias.clone() } else { Rational::ONE - bias };
        self.tosses.borrow().iter().flatten().map(chance).fold(Rational::ONE, |product, chance| product * chance)
    }

    /// Turns over the last coin that fell `true` and could have fallen `false`, if there is one.
    fn advance(&self) -> bool {
        self.next.set(0);
        let mut tosses = self.tosses.borrow_mut();
        while let Some(last) = tosses.pop() {
            if let Some((bias, true)) = last.filter(|(bias, _)| !bias.is_one()) {
                tosses.push(Some((bias, false)));
                return true;
            }
        }
        false
    }
}

impl Host for CoinTosses<'_> {
    fn ask(&self, question: usize, arguments: &[Value], state: &[u64], span: Span) -> Result<Value> {
        let index = self.next.replace(self.next.get() + 1);
        if index == self.tosses.borrow().len() {
            let bias = Quote::inside(&arguments[0]).map_or(Ok(None), |quote| self.sampler.bias(quote, arguments))?;
            self.tosses.borrow_mut().push(bias.map(|bias| (bias.clone(), !bias.is_zero())));
        }
        let fall = self.tosses.borrow()[index].as_ref().map(|(_, fall)| Value::Bool(*fall));
        let plain = QueryHost { shared: self.sampler.shared, point: Some(self.sampler.point) };
        fall.map_or_else(|| plain.ask(question, arguments, state, span), Ok)
    }
}
