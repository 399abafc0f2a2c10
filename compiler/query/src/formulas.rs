//! Lowers truth values to formulas, whose leaves are the largest parts that read only the state.

use std::sync::Arc;

use ludex_check::code::{self, Lets};
use ludex_check::effects::Effects;
use ludex_check::quote::{Operator, Quote};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, FormulaKind, Variable, WrittenAt};
use ludex_game::{Error, PlayerSet};
use ludex_ir::{Comparison, Expr, ExprKind, Fold, Function, Local, Opaque, Type, Value, with_stack};

use crate::built_ins::Semantics;
use crate::evaluator::opened;
use crate::leaves::{FailedLeaf, Marked};
use crate::lowering::{Locals, Lowered, Lowering, Obstacle, Operands, Term, invalid};
use crate::translation::Stated;

/// Records where a formula was written, unless it says so already.
fn written_at(formula: Formula, span: Span) -> Formula {
    let is_named = matches!(formula.kind(), FormulaKind::Written(source, _) if source.span == span);
    if is_named || span == Span::NOWHERE { formula } else { formula.written(span) }
}

/// If this reads a parameter that is judged where it is used, the place where the caller wrote the argument.
fn argument_span(expr: &Expr) -> Option<Span> {
    let ExprKind::Call(callee, _) = &expr.kind else { return None };
    callee.defined().filter(|function| *function.name == *code::DELAYED_ARGUMENT).map(|function| function.span)
}

/// Whether this is a connective over such parameters. It stays a connective, so that an explanation can name each.
fn joins_arguments(expr: &Expr) -> bool {
    let has_argument = |operand: &Expr| argument_span(operand).is_some() || with_stack(|| joins_arguments(operand));
    match &expr.kind {
        ExprKind::Not(operand) => has_argument(operand),
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().any(has_argument),
        // A parameter that was negated and passed on, as in `knows(p, not f)`.
        ExprKind::Call(callee, _) if argument_span(expr).is_some() => {
            matches!(&callee.function().body.kind, ExprKind::Not(operand) if argument_span(operand).is_some())
        }
        _ => false,
    }
}

pub(crate) fn failure(error: Error) -> Formula {
    FormulaKind::Question(Arc::new(FailedLeaf(error))).into()
}

impl Term for Formula {
    const CAN_WAIT: bool = true;

    fn lower(lowering: &mut Lowering, expr: &Expr, frame: &mut Locals) -> Lowered<Formula> {
        lowering.formula(expr, frame)
    }

    fn build(lowering: &mut Lowering, quote: &Quote, frame: &mut Locals) -> Lowered<Formula> {
        lowering.formula_quote(quote, frame)
    }

    fn either(cases: Vec<Formula>) -> Formula {
        Formula::or(cases)
    }

    fn only_if(self, condition: Formula) -> Formula {
        Formula::and([condition, self])
    }
}

impl Lowering<'_> {
    /// A formula that may be judged at any position.
    pub fn formula(&mut self, expr: &Expr, frame: &mut Locals) -> Lowered<Formula> {
        let here = self.here.take();
        let formula = with_stack(|| self.bare_formula(expr, frame));
        self.here = here;
        let formula = match formula {
            Err(Obstacle::Position(_)) => self.question(expr, frame)?,
            Err(Obstacle::Failed(error)) if error.is_fault() => failure(error),
            other => other?,
        };
        Ok(written_at(written_at(formula, argument_span(expr).unwrap_or(Span::NOWHERE)), expr.span))
    }

    fn bare_formula(&mut self, expr: &Expr, frame: &mut Locals) -> Lowered<Formula> {
        let effects = self.shared.effects(expr);
        let is_premise = matches!(expr.kind, ExprKind::Not(_)) && expr.span == Span::NOWHERE;
        if !effects.has(Effects::POSITION) && !is_premise && !joins_arguments(expr) {
            return self.plain(expr, effects, frame);
        }
        match &expr.kind {
            ExprKind::Not(operand) => Ok(!self.formula(operand, frame)?),
            ExprKind::And(operands) => self.operands(operands, false, frame).map(Formula::and),
            ExprKind::Or(operands) => self.operands(operands, true, frame).map(Formula::or),
            ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), a, b) if a.ty == Type::Bool => {
                let same = self.formula(a, frame)?.iff(self.formula(b, frame)?);
                Ok(if *comparison == Comparison::Equal { same } else { !same })
            }
            ExprKind::Fold(Fold::Any, instances) => {
                let instances = self.elements::<Formula>(instances, frame)?.into_iter();
                Ok(Formula::or(instances.map(|(guards, body)| guards.into_iter().rfold(body, Formula::only_if))))
            }
            ExprKind::Fold(Fold::All, instances) => {
                let instances = self.elements::<Formula>(instances, frame)?.into_iter();
                Ok(Formula::and(
                    instances.map(|(guards, body)| guards.into_iter().rfold(body, |body, guard| guard.implies(body))),
                ))
            }
            ExprKind::Index(list, index) if self.of_all_models().is_some() => self.listed_formula(list, index, frame),
            ExprKind::Ask(_, question) => {
                let quote = Quote::of(expr).ok_or(Obstacle::Position(expr.span))?;
                let arguments = self.question_arguments(question, frame)?;
                self.quoted(quote, &arguments)
            }
            _ => self.structure(expr, frame).unwrap_or(Err(Obstacle::Position(expr.span))),
        }
    }

    /// The operands of `and` or `or`, as far as the first that decides it everywhere.
    fn operands(&mut self, operands: &[Expr], deciding: bool, frame: &mut Locals) -> Lowered<Vec<Formula>> {
        let mut formulas = Vec::new();
        for operand in operands {
            formulas.push(self.formula(operand, frame)?);
            if self.decided(operand, frame)? == Some(deciding) {
                break;
            }
        }
        Ok(formulas)
    }

    /// A truth value that asks nothing about the position.
    fn plain(&mut self, expr: &Expr, effects: Effects, frame: &Locals) -> Lowered<Formula> {
        if let Some(value) = self.fixed(expr, frame)? {
            return Ok(Formula::constant(value.is_true()));
        }
        let (Some(rules), Some(analyst), false) = (self.shared.rules(), &self.shared.analyst, effects.asks()) else {
            return Err(Obstacle::Position(expr.span));
        };
        let (Function { name, span, locals, body, .. }, values) = frame.detach(expr);
        let known = values.into_iter().zip(&locals).enumerate();
        let body = Lets(known.map(|(index, (value, ty))| (Local(index), code::constant(value, ty, span))).collect())
            .around(body);
        let function = Function { name, span, parameters: 0, locals, body };
        let compiled = analyst.proposition(rules, function.clone());
        Ok(FormulaKind::Proposition(Arc::new(Stated { function, compiled })).into())
    }

    fn question(&mut self, expr: &Expr, frame: &Locals) -> Lowered<Formula> {
        match frame.variable_in(expr).and_then(opened::<Variable>) {
            Some(variable) => {
                let message = format!("the fixed-point variable `{}` cannot stand inside a value", variable.name());
                let advice = "it may stand under connectives, modalities and quantifiers over finite types";
                Err(Obstacle::Invalid(Diagnostic::error(message).at(expr.span).note(advice)))
            }
            None => Ok(FormulaKind::Question(Arc::new(frame.defer(self.shared, expr))).into()),
        }
    }

    pub fn player(&mut self, expr: &Expr, frame: &Locals) -> Lowered<usize> {
        Ok(self.known(expr, frame)?.int() as usize)
    }

    fn formula_quote(&mut self, quote: &Quote, frame: &mut Locals) -> Lowered<Formula> {
        use FormulaKind as F;
        let operands = &quote.operands;
        let mut it = Operands { lowering: self, exprs: operands, frame };
        let kind = match &quote.operator {
            Operator::End => F::End,
            Operator::Turn => F::Turn(it.player(0)?),
            Operator::Win => {
                let player = it.player(0)?;
                return Ok(self.path_rule(player, quote.span)?.unwrap_or_else(|| F::Win(player).into()));
            }
            Operator::ForcedWin => {
                let player = it.player(0)?;
                F::CanForce(PlayerSet::only(player), self.winning_plays(player, quote.span)?)
            }
            Operator::Diamond => F::Diamond(it.program(0)?, it.formula(1)?),
            Operator::Box => F::Box(it.program(0)?, it.formula(1)?),
            Operator::CanStep => F::CanStep(it.value(0)?.players(), it.formula(1)?),
            Operator::BuiltIn(built_in) if let Some(Semantics::Formula(lower)) = built_in.evaluation() => {
                lower(&mut it)?
            }
            Operator::Letter(name) if let Some(analyst) = it.lowering.of_all_models() => {
                F::Question(analyst.atom(name))
            }
            Operator::Marked(nodes) => F::Proposition(Arc::new(Marked(nodes.clone()))),
            Operator::Instance(names) => return self.instance(names, operands, frame),
            Operator::FixedPoint(kind, name) => {
                let ExprKind::Let(local, _, body) = &operands[0].kind else {
                    return invalid(quote.span, "this has no variable");
                };
                let variable = Variable::new(name);
                frame.values[local.0] = Value::Opaque(Opaque(Arc::new(variable.clone())));
                let fixed_point = Formula::fixed_point(*kind, variable, self.formula(body, frame)?);
                return fixed_point.map_err(|error| Obstacle::Invalid(error.at(quote.span)));
            }
            // In a dry run, the variable of a fixed point further out has no value.
            Operator::Variable => match opened::<Variable>(&self.known(&operands[0], frame)?) {
                Some(variable) => F::Variable(Variable::clone(&variable)),
                None => F::Constant(true),
            },
            _ => return Err(Obstacle::Position(quote.span)),
        };
        Ok(kind.into())
    }

    fn instance(&mut self, names: &[Arc<str>], operands: &[Expr], frame: &mut Locals) -> Lowered<Formula> {
        let body = self.formula(&operands[0], frame)?;
        if self.is_dry_run() {
            return Ok(body);
        }
        let binding = |(name, operand): (&Arc<str>, &Expr)| Ok(format!("{name} = {}", self.written(operand, frame)?));
        let bindings = names.iter().zip(&operands[1..]).map(binding).collect::<Lowered<Vec<_>>>()?.join(", ");
        let inner = if let FormulaKind::Written(_, inner) = body.kind() { inner.clone() } else { body };
        Ok(inner.written(WrittenAt { span: operands[0].span, bindings }))
    }

    /// A known value as it is written in source.
    pub fn written(&mut self, expr: &Expr, frame: &Locals) -> Lowered<String> {
        let rules = self.shared.rules();
        Ok(self.known(expr, frame)?.write_with(&expr.ty, &|value, ty| match (value, rules) {
            (Value::Move(made), Some(rules)) => rules.write_move(*made),
            _ => opened::<ludex_game::formula::Strategy>(value)
                .map_or(format!("<{ty}>"), |strategy| strategy.name.clone()),
        }))
    }
}
