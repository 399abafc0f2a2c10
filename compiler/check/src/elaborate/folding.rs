//! Replaces code by its value where that is known. Code that would fail is kept, to fail if it is ever run.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast;
use ludex_ir::{Context, Expr, ExprKind, Fragment, Type, Value};

use super::{Checked, Elaborator, Stop};
use crate::code::{self, free_locals, is_static, value_of};
use crate::effects::Effects;
use crate::names::Scope;

impl Elaborator<'_> {
    /// An operation that binds no locals and reads nothing but its operands.
    pub fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let expr = code::expr(kind, ty, span);
        let (mut known, mut listed) = (true, true);
        expr.for_each_operand(&mut |operand| {
            known &= is_static(operand);
            listed &= value_of(operand).is_some();
        });
        // A tuple or list of ranges is not worth listing, and a range may be too long for that.
        let wasteful = !listed && (self.setting.unreached || matches!(expr.kind, ExprKind::Build(_)) && is_vast(&expr));
        if known && !wasteful { self.evaluated(expr) } else { expr }
    }

    /// Any expression.
    pub fn settle(&mut self, expr: Expr) -> Expr {
        if !is_static(&expr) && !self.setting.unreached && self.is_closed(&expr) { self.evaluated(expr) } else { expr }
    }

    fn is_closed(&mut self, expr: &Expr) -> bool {
        self.effects.of(expr) == Effects::NONE && free_locals(std::slice::from_ref(expr)).is_empty()
    }

    fn evaluated(&mut self, expr: Expr) -> Expr {
        match Context::constant(&self.checker.limits).evaluate(&expr) {
            Ok(value) => code::constant(value, &expr.ty, expr.span),
            Err(_) => expr,
        }
    }

    /// The value of an expression that must be known now. `what` names it in the error if it is not.
    pub fn known(&mut self, expr: &Expr, what: &str) -> Checked<Value> {
        if let Some(value) = value_of(expr) {
            return Ok(value.clone());
        }
        if self.setting.unreached {
            return Err(Stop::Pending);
        }
        if !self.is_closed(expr) {
            let error = Diagnostic::error(format!("{what} must be a constant")).at(expr.span);
            let culprit = Fragment::reachable([Fragment::Expr(expr)]).find_map(|node| match node {
                Fragment::Expr(part) => why_unknown(part).map(|why| (part.span, why)),
                Fragment::Statement(_) => None,
            });
            return self.fail(match culprit {
                Some((span, why)) if span == expr.span => error.note(format!("it {why}")),
                Some((span, why)) => error.label(span, format!("this {why}")),
                None => error.note("it depends on a value that is only known when the code runs"),
            });
        }
        let evaluated = Context::constant(&self.checker.limits).evaluate(expr);
        evaluated.or_else(|error| self.fail(error.into_diagnostic()))
    }

    /// The expression as a constant, or as a constant range or type.
    pub fn made_static(&mut self, expr: Expr, what: &str) -> Checked<Expr> {
        if is_static(&expr) { Ok(expr) } else { Ok(code::constant(self.known(&expr, what)?, &expr.ty, expr.span)) }
    }

    pub fn constant(&mut self, syntax: &ast::Expr, ty: &Type, scope: &Scope, what: &str) -> Checked<Value> {
        let expr = self.expr_of(syntax, ty, scope)?;
        self.known(&expr, what)
    }
}

fn is_vast(whole: &Expr) -> bool {
    const MAX_LISTED: usize = 1 << 16;
    let vast =
        |part: &&Expr| value_of(part).is_none() && crate::types::capacity(&part.ty).is_none_or(|n| n > MAX_LISTED);
    code::operands(whole).iter().any(vast)
}

fn why_unknown(part: &Expr) -> Option<&'static str> {
    match part.kind {
        ExprKind::Variable(_) | ExprKind::Mover | ExprKind::Stuck => Some("depends on the state"),
        ExprKind::Ask(..) => Some("is the result of a query"),
        _ => None,
    }
}
