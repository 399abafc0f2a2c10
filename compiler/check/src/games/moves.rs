//! Checks the declaration of a move or event.

use std::sync::Arc;

use ludex_grammar::ast::{self, Visibility};
use ludex_ir::{
    Coding, Comparison, Expr, ExprKind, Fragment, Function, Listing, Local, MoveRule, Parameter, Secrecy,
    StatementKind, Type,
};

use super::DeclaredGame;
use crate::code::{self, free_locals, value_of};
use crate::elaborate::{Checked, Elaborator, Formal, Role, junction};
use crate::names::{Binding, Scope};
use crate::types::{is_number, shown};

impl DeclaredGame<'_> {
    /// The parameters, and the scope in which they are the first locals.
    pub fn move_parameters(&self, cx: &mut Elaborator, rule: &ast::Move) -> Checked<(Vec<Parameter>, Scope)> {
        let mut parameters = Vec::new();
        let mut types = Vec::new();
        let mut inner = self.scope.clone();
        for parameter in &rule.parameters {
            let name = Formal::of(parameter).name;
            let (Some(syntax), None) = (&parameter.domain, &parameter.default) else {
                let example = format!("write it as in `move {}({name} in 0..3)`", rule.name.text);
                return cx.advise(parameter.span, "a move's parameter needs a domain, and has no default", example);
            };
            let domain = cx.function(name, syntax.span, &types, |cx| cx.domain(syntax, &inner))?;
            let ty = domain.body.ty.element().unwrap_or(&Type::Never).clone();
            let coding = coding(cx, &domain.body, &ty, name)?;
            let argument = code::expr(ExprKind::Local(Local(types.len())), ty.clone(), parameter.pattern.span());
            cx.bind(&parameter.pattern, Binding::Value(argument), &mut inner)?;
            types.push(ty.clone());
            parameters.push(Parameter { name: name.into(), ty, domain, coding });
        }
        Ok((parameters, inner))
    }

    pub fn move_rule(&self, cx: &mut Elaborator, rule: &ast::Move) -> Checked<MoveRule> {
        let name = &rule.name.text;
        let span = rule.name.span;
        let (parameters, inner) = cx.in_role(Role::Rule, |cx| self.move_parameters(cx, rule))?;
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let conditions = conditions(cx, rule, &types, &inner);
        let weight = cx.each(&rule.weight, |cx, weight| match rule.is_chance || rule.is_event {
            true => cx.function(name, weight.span, &types, |cx| number(cx, weight, &inner)),
            false => {
                cx.advise(weight.span, "only a chance move has a weight", "write it as in `chance move roll weight 2`")
            }
        });
        let body = cx.in_role(Role::Rule, |cx| {
            cx.function(name, span, &types, |cx| {
                rule.body.as_ref().map_or(Ok(Vec::new()), |body| cx.block(body, &inner))
            })
        });
        let (by, guard) = conditions?;
        let weight = weight?.pop();
        let body = body?;
        let requires = Fragment::reachable(Fragment::block(&body.body)).any(
            |node| matches!(node, Fragment::Statement(statement) if matches!(statement.kind, StatementKind::Require(_))),
        );
        let secrecy = match rule.visibility {
            Visibility::Public => Secrecy::Public,
            Visibility::Secret => Secrecy::Secret,
            Visibility::Silent => Secrecy::Silent,
        };
        Ok(MoveRule {
            name: name.clone(),
            span,
            chance: rule.is_chance,
            secrecy,
            by,
            parameters,
            guard,
            weight,
            body,
            requires,
            first: 0,
        })
    }
}

/// How a parameter's values are numbered. Moves are ordered by their numbers, so a constant domain that is unsorted or
/// sparse is numbered by a list.
fn coding(cx: &mut Elaborator, domain: &Expr, ty: &Type, name: &str) -> Checked<Coding> {
    const MAX_SPARSENESS: u64 = 4;
    match (value_of(domain).map(ludex_ir::Value::parts), ty.count()) {
        (Some(values), Some(count))
            if values.is_sorted_by(|a, b| a < b) && count <= MAX_SPARSENESS * values.len() as u64 =>
        {
            Ok(Coding::Ordinal)
        }
        (Some(values), _) => Ok(Coding::Listed(Arc::new(Listing::new(values)))),
        (None, Some(_)) => Ok(Coding::Ordinal),
        (None, None) if ty.is_finite() => {
            cx.too_large(domain.span, format!("`{name}` can take more than the limit of 2^64 values"))
        }
        (None, None) => {
            let message =
                format!("the values of `{name}` must be bounded by constants and declared types, but it is `{ty}`");
            cx.advise(
                domain.span,
                message,
                "take it from a finite type, and put the rest of the condition after `when`",
            )
        }
    }
}

/// `by` and the guard. A `by` that needs the arguments joins the guard.
fn conditions(
    cx: &mut Elaborator,
    rule: &ast::Move,
    types: &[Type],
    scope: &Scope,
) -> Checked<(Option<Function>, Option<Function>)> {
    let name = &rule.name.text;
    let mut by = None;
    let span = rule.guard.as_ref().map_or(rule.name.span, |guard| guard.span);
    let guard = cx.function(name, span, types, |cx| {
        let makers = cx.each(&rule.by, |cx, makers| made_by(cx, rule, makers, scope));
        let guard = cx.each(&rule.guard, |cx, guard| cx.condition(guard, scope))?;
        let mut makers = makers?;
        if free_locals(&makers).is_empty() {
            by = makers.pop().map(|test| cx.ir.lifted(name, test));
        }
        Ok(junction(false, makers.into_iter().chain(guard), span))
    })?;
    Ok((by, Some(guard).filter(|guard| code::truth_of(&guard.body) != Some(true))))
}

fn made_by(cx: &mut Elaborator, rule: &ast::Move, makers: &ast::Expr, scope: &Scope) -> Checked<Expr> {
    let span = makers.span;
    if rule.is_chance {
        return cx.error(span, "no player makes a chance move, so it has no `by`");
    }
    let makers = cx.expr(makers, scope)?;
    let makers = cx.group(makers)?;
    let mover = code::expr(ExprKind::Mover, Type::Enum(cx.players(span)?), span);
    match makers.ty.element() {
        Some(_) => cx.contains(mover, makers, span),
        None => Ok(cx.ir.compare(Comparison::Equal, mover, makers, span)),
    }
}

/// An integer or a fraction.
pub(crate) fn number(cx: &mut Elaborator, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
    let number = cx.value(syntax, scope)?;
    match &number.ty {
        ty if is_number(ty) => Ok(number),
        ty => cx.error(syntax.span, format!("expected a number, found {}", shown(ty))),
    }
}
