//! Evaluates the expressions that must be constants, and says why one is not.

use ludex_diagnostic::Diagnostic;
use ludex_grammar::ast;
use ludex_ir::{Context, Expr, ExprKind, Fragment, Type, Value};

use super::{Checked, Elaborator, Unchecked};
use crate::Query;
use crate::code::{self, is_static, value_of};
use crate::names::Scope;

impl Elaborator<'_> {
    /// The value of an expression that must be known now. `what` names it in the error if it is not.
    pub fn known(&mut self, expr: &Expr, what: &str) -> Checked<Value> {
        if let Some(value) = value_of(expr) {
            return Ok(value.clone());
        }
        if self.ir.unreached {
            return Err(Unchecked::Pending);
        }
        if !self.ir.is_closed(expr) {
            self.wanting_constants.extend((!self.ir.effects.of(expr).varies()).then_some(expr.span));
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
        let evaluated = Context::constant(&self.ir.limits).evaluate(expr);
        evaluated.or_else(|error| self.fail(error.into_diagnostic()))
    }

    /// The value of a query that needs no position, and that is needed now.
    pub fn evaluate_now(&mut self, query: &Query) -> Checked<Value> {
        let Some(evaluate) = self.evaluator else { return self.error(query.span(), "this must be a constant") };
        evaluate(query).or_else(|error| self.fail(if error.labels.is_empty() { error.at(query.span()) } else { error }))
    }

    /// The expression as a constant, or as a constant range or type.
    pub fn require_constant(&mut self, expr: Expr, what: &str) -> Checked<Expr> {
        if is_static(&expr) { Ok(expr) } else { Ok(code::constant(self.known(&expr, what)?, &expr.ty, expr.span)) }
    }

    pub fn constant(&mut self, syntax: &ast::Expr, ty: &Type, scope: &Scope, what: &str) -> Checked<Value> {
        let expr = self.expr_of(syntax, ty, scope)?;
        self.known(&expr, what)
    }
}

fn why_unknown(part: &Expr) -> Option<&'static str> {
    match part.kind {
        ExprKind::Variable(_) | ExprKind::Mover | ExprKind::Stuck | ExprKind::Repetitions(_) => {
            Some("depends on the state")
        }
        ExprKind::Ask(..) => Some("is the result of a query"),
        _ => None,
    }
}
