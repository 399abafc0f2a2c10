//! Checks modalities, fixed points, programs and the moves in them.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::FixedPoint;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Expr, ExprKind, Opaque, Type, Value, with_stack};

use super::arguments::{Actual, Formal};
use super::{Checked, Elaborator, Role, Unchecked};
use crate::code::{self, Lets, value_of};
use crate::names::{Binding, MoveName, Scope};
use crate::quote::{AT_POSITION, ONCE, Operator, Quote};
use crate::types::{PROGRAM, STRATEGY, VARIABLE, loosened};

/// Whether the program is `?true`.
fn always_passes(program: &Expr) -> bool {
    Quote::of(program)
        .is_some_and(|it| matches!(it.operator, Operator::Test) && code::truth_of(&it.operands[0]) == Some(true))
}

impl Elaborator<'_> {
    /// Fails unless the code may look beyond the state.
    pub fn require_query(&mut self, what: &str, span: Span) -> Checked<()> {
        match self.role() {
            Role::Query | Role::Standalone => Ok(()),
            Role::Win(_) | Role::Payoff(_) if self.game_is(|game| game.is_model) => Ok(()),
            _ => {
                let advice = "rules see only the state; formulas and analyses belong in queries";
                self.advise(span, format!("{what} cannot stand in a rule"), advice)
            }
        }
    }

    /// Builds a question for the evaluator. Its operands are not evaluated first: the evaluator runs them at whichever
    /// positions the operator needs.
    pub fn quote(&mut self, operator: Operator, mut operands: Vec<Expr>, ty: Type, span: Span) -> Checked<Expr> {
        self.require_query(if ty == Type::Bool { "a formula" } else { "a query" }, span)?;
        let varies = operator.varies(&ty, || operands.iter().any(|operand| self.ir.effects.of(operand).varies()));
        let (locals, captured) =
            if operands.is_empty() { Default::default() } else { code::lift(&mut operands, &self.ir.locals) };
        let quote = Arc::new(Quote { operator, operands, locals, ty: ty.clone(), span });
        if let Some(validate) = self.built_ins.validator.filter(|_| quote.operator.needs_validation()) {
            validate(&quote, &self.ir.limits).or_else(|error| self.fail(error))?;
        }
        let quote = code::expr(ExprKind::Constant(Value::Opaque(Opaque(quote))), Type::Opaque("quote"), span);
        let arguments = std::iter::once(quote).chain(captured).collect();
        Ok(code::expr(ExprKind::Ask(if varies { AT_POSITION } else { ONCE }, arguments), ty, span))
    }

    /// The operands are the program, and for a named strategy its player and arguments.
    pub fn strategy(&mut self, name: Option<Arc<str>>, operands: Vec<Expr>, span: Span) -> Checked<Expr> {
        self.quote(Operator::Strategy(name), operands, STRATEGY, span)
    }

    pub fn program(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let action = self.action(syntax, scope)?;
        self.coerce(action, &PROGRAM)
    }

    /// Checks an expression where a program is wanted. There a move hides anything else of the same name.
    pub fn action(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let span = syntax.span;
        let (callee, arguments) = match &syntax.kind {
            K::If { arms, otherwise } => {
                return with_stack(|| self.conditional(arms, otherwise, span, scope, Self::program));
            }
            K::Let { pattern, value, body } => {
                return with_stack(|| self.let_in(pattern, value, body, span, scope, Self::program));
            }
            K::Call(callee, arguments) => (&**callee, Some(&arguments[..])),
            _ => (syntax, None),
        };
        let K::Name(name) = &callee.kind else { return self.expr(syntax, scope) };
        let is_action = |binding: &Binding| match binding {
            Binding::Value(value) => matches!(value.ty.required(), Type::Move | Type::Opaque(_)),
            _ => true,
        };
        match scope.move_named(name).filter(|_| scope.local(name).is_none_or(|(_, binding)| !is_action(binding))) {
            Some(found) => self.step(found, name, arguments, span, scope),
            None => self.expr(syntax, scope),
        }
    }

    pub fn modal(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let span = syntax.span;
        let is_formula = matches!(syntax.kind, K::Diamond(..) | K::Box(..) | K::FixedPoint(..));
        let what = if is_formula { "a modal formula" } else { "a program" };
        self.require_query(what, span)?;
        self.game(what, span)?;
        let programs = |this: &mut Self, parts: &[ast::Expr]| this.each(parts, |this, part| this.program(part, scope));
        let (operator, operands) = match &syntax.kind {
            K::Diamond(program, after) | K::Box(program, after) => {
                let program = self.program(program, scope);
                let after = self.condition(after, scope);
                (if let K::Box(..) = syntax.kind { Operator::Box } else { Operator::Diamond }, vec![program?, after?])
            }
            K::FixedPoint(kind, variable, body) => return self.fixed_point(*kind, variable, body, span, scope),
            K::Test(formula) => (Operator::Test, vec![self.condition(formula, scope)?]),
            K::Announce(formula) => (Operator::Announce, vec![self.condition(formula, scope)?]),
            K::Sequence(parts) => match programs(self, parts)? {
                // As in `common` without `given`. What is left has a shape that explanations know.
                mut parts if parts.len() == 2 && always_passes(&parts[1]) => return Ok(parts.swap_remove(0)),
                parts => (Operator::Sequence, parts),
            },
            K::Choice(parts) => (Operator::Choice, programs(self, parts)?),
            K::Intersection(parts) => (Operator::Intersection, programs(self, parts)?),
            K::Star(inner) => (Operator::Star, vec![self.program(inner, scope)?]),
            K::Converse(inner) => (Operator::Converse, vec![self.program(inner, scope)?]),
            K::While(condition, body) => {
                let condition = self.condition(condition, scope);
                let body = self.program(body, scope);
                (Operator::While, vec![condition?, body?])
            }
            K::Choose(bindings, body) => (
                Operator::Choose,
                vec![self.instances(bindings, span, scope, |this, scope| this.program(body, scope))?],
            ),
            _ => return Err(Unchecked::Reported),
        };
        self.quote(operator, operands, if is_formula { Type::Bool } else { PROGRAM }, span)
    }

    /// The variable is a local, so that it is captured and passed on like any other.
    fn fixed_point(
        &mut self,
        kind: ast::FixedPoint,
        name: &ast::Name,
        body: &ast::Expr,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let (local, read) = self.ir.new_local(&VARIABLE, name.span);
        let mut inner = scope.clone();
        let variable = self.quote(Operator::Variable, vec![read], Type::Bool, name.span)?;
        self.warn_if_state_is_hidden(&[name], scope);
        inner.bind(name, self.delayed(Binding::Value(variable)));
        let unbound = code::expr(ExprKind::Constant(Value::None), VARIABLE, name.span);
        let body = Lets(vec![(local, unbound)]).around(self.condition(body, &inner)?);
        let kind = match kind {
            ast::FixedPoint::Least => FixedPoint::Least,
            ast::FixedPoint::Greatest => FixedPoint::Greatest,
            ast::FixedPoint::Inflationary => FixedPoint::Inflationary,
        };
        self.quote(Operator::FixedPoint(kind, name.text.clone()), vec![body], Type::Bool, span)
    }

    /// `x.name` or `x.name(arguments)`: a field, or a player's move.
    pub fn member(
        &mut self,
        whole: Expr,
        name: &ast::Name,
        arguments: Option<&[ast::Argument]>,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        if !matches!(&whole.ty, Type::Enum(enumeration) if *enumeration.name == *"player") {
            let field = self.field(whole, name, span)?;
            return match arguments {
                Some(_) => self.error(span, format!("`{}` is a field, so it takes no arguments", name.text)),
                None => Ok(field),
            };
        }
        let step = match scope.move_named(&name.text) {
            Some(found) => self.step(found, &name.text, arguments, span, scope)?,
            None if *name.text == *"any" && arguments.is_none() => {
                self.quote(Operator::Any, Vec::new(), PROGRAM, span)?
            }
            None => {
                let game = self.game("a move", span)?;
                let moves = game.summary.iter().flat_map(|summary| summary.moves.keys()).map(|name| &**name);
                let error = Diagnostic::error(format!("unknown move `{}`", name.text)).at(name.span);
                return self.fail(error.suggest(&name.text, moves.chain(["any"])));
            }
        };
        let mut lets = Lets::default();
        let actor = self.ir.hold(&mut lets, whole);
        Ok(lets.around(self.quote(Operator::By, vec![actor, step], PROGRAM, span)?))
    }

    /// Checks a use of a move's name. With all its arguments it is one move, and otherwise the program that allows any
    /// value for the missing ones.
    pub fn step(
        &mut self,
        found: MoveName,
        name: &str,
        arguments: Option<&[ast::Argument]>,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        self.require_query(&format!("the move `{name}`"), span)?;
        let game = self.game("a move", span)?;
        let summary = game.summary.as_ref().ok_or(Unchecked::Reported)?;
        let constant = |made| code::expr(ExprKind::Constant(Value::Move(made)), Type::Move, span);
        let (rule, parameters) = match found {
            MoveName::Label(label) => {
                return self
                    .arrange(name, &[], Actual::written(arguments.unwrap_or_default()), span)
                    .map(|_| constant(label));
            }
            MoveName::Spelled => {
                let spelling = summary.spelling.as_ref().ok_or(Unchecked::Reported)?;
                return self.spelled_step(spelling, name, arguments.unwrap_or_default(), span, scope);
            }
            MoveName::Rule(index) => {
                let rule = &summary.rules.get().ok_or(Unchecked::Reported)?.moves[index];
                (Some(rule), &rule.parameters)
            }
            MoveName::Event(index) => (None, &summary.events.get().ok_or(Unchecked::Reported)?[index]),
        };
        let formals: Vec<_> = parameters.iter().map(|it| Formal { name: &it.name, has_default: true }).collect();
        let arguments = arguments.unwrap_or_default();
        if let [only] = &parameters[..]
            && only.ty.parts().is_some_and(|parts| parts.len() == arguments.len() && parts.len() > 1)
        {
            return self.advise(
                span,
                format!("`{name}` takes one argument, a tuple"),
                format!("write `{name}((x, y))`"),
            );
        }
        let placed = self.arrange(name, &formals, Actual::written(arguments), span)?.into_iter().enumerate();
        let given =
            placed.filter_map(|(index, actual)| Some((index, actual.filter(|it| it.value.kind != K::Wildcard)?)));
        let given = self.each(given, |this, (index, actual)| match &parameters[index].ty {
            Type::Never => Ok((index, this.expr(actual.value, scope)?)),
            ty => Ok((index, this.expr_of(actual.value, &loosened(ty), scope)?)),
        })?;
        let (indices, operands): (Vec<_>, Vec<_>) = given.into_iter().unzip();
        let Some(rule) = rule.filter(|_| indices.len() == parameters.len()) else {
            return self.quote(Operator::Step(found, indices), operands, PROGRAM, span);
        };
        let values: Option<Vec<Value>> = operands.iter().map(|operand| value_of(operand).cloned()).collect();
        match values.and_then(|values| rule.encode(&values)) {
            Some(made) => Ok(constant(made)),
            None => self.quote(Operator::Step(found, indices), operands, Type::Move, span),
        }
    }
}
