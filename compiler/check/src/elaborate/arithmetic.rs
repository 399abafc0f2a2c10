//! Checks `+ - * / div %` on numbers, tuples, lists and sets.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, Operator};
use ludex_ir::{Arithmetic, Expr, ExprKind, SetOperation, Type};

use super::{Checked, Elaborator};
use crate::code::{self, Lets, is_simple};
use crate::names::Scope;
use crate::types::{capacity, converts, is_number, join, loosened, shown};

impl Elaborator<'_> {
    pub fn chain(
        &mut self,
        first: &ast::Expr,
        operations: &[ast::Operation],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let first = self.value(first, scope);
        let rest = self.each(operations, |this, operation| this.value(&operation.operand, scope));
        let mut so_far = first?;
        for (operation, operand) in operations.iter().zip(rest?) {
            let span = so_far.span.to(operation.operand.span);
            so_far = self.operation(operation.operator, so_far, operand, span)?;
        }
        Ok(Expr { span, ..so_far })
    }

    /// Neither operand is optional.
    pub fn operation(&mut self, operator: Operator, a: Expr, b: Expr, span: Span) -> Checked<Expr> {
        let is_collection = |ty: &Type| matches!(ty, Type::List(..) | Type::Set(_));
        match (&a.ty, operator, &b.ty) {
            (x, _, y) if is_number(x) && is_number(y) => Ok(self.ir.scalar(arithmetic(operator), a, b, span)),
            (Type::Never, ..) => Ok(a),
            (.., Type::Never) => Ok(b),
            (Type::Tuple(x), Operator::Add | Operator::Subtract, Type::Tuple(y)) if x.len() == y.len() => {
                self.part_by_part(operator, x.len(), a, b, span)
            }
            (Type::Tuple(parts), Operator::Multiply, factor) | (factor, Operator::Multiply, Type::Tuple(parts))
                if is_number(factor) =>
            {
                self.part_by_part(operator, parts.len(), a, b, span)
            }
            (Type::List(..), Operator::Add, Type::List(..)) => self.join_lists(a, b, span),
            (x, Operator::Add | Operator::Subtract | Operator::Multiply, y) if is_collection(x) && is_collection(y) => {
                self.combine_sets(operator, a, b, span)
            }
            _ => self.fail(undefined(operator, &a, &b, span)),
        }
    }

    pub fn negate(&mut self, operand: Expr, span: Span) -> Checked<Expr> {
        match &operand.ty {
            ty if is_number(ty) => Ok(self.ir.scalar(Arithmetic::Subtract, code::integer(0, span), operand, span)),
            Type::Tuple(_) => self.operation(Operator::Multiply, code::integer(-1, span), operand, span),
            Type::Bool => {
                self.advise(span, "`-` needs a number, but this is `bool`", "a condition is negated by `not`")
            }
            ty => self.error(span, format!("`-` needs a number or a tuple of numbers, but this is {}", shown(ty))),
        }
    }

    fn part_by_part(&mut self, operator: Operator, count: usize, a: Expr, b: Expr, span: Span) -> Checked<Expr> {
        let mut lets = Lets::default();
        let (a, b) = (self.spread(&mut lets, a, count), self.spread(&mut lets, b, count));
        let parts = self.each(a.into_iter().zip(b), |this, (a, b)| this.operation(operator, a, b, span))?;
        let tuple = self.ir.build_tuple(parts, span);
        Ok(lets.around(tuple))
    }

    /// The parts of a tuple, or so many copies of a number.
    fn spread(&mut self, lets: &mut Lets, whole: Expr, count: usize) -> Vec<Expr> {
        let span = whole.span;
        let is_tuple = whole.ty.parts().is_some();
        let parts = match whole.kind {
            ExprKind::Build(parts) => parts,
            _ => {
                let whole = if is_simple(&whole) { whole } else { self.ir.hold(lets, whole) };
                let part = |index| if is_tuple { self.ir.part(whole.clone(), index, span) } else { whole.clone() };
                (0..count).map(part).collect()
            }
        };
        parts.into_iter().map(|part| self.ir.required(part)).collect()
    }

    fn join_lists(&mut self, a: Expr, b: Expr, span: Span) -> Checked<Expr> {
        let most = capacity(&a.ty).zip(capacity(&b.ty)).and_then(|(a, b)| a.checked_add(b));
        let (a, b, ty) = self.unify_pair(a, b, "these lists")?;
        let ty = Type::list(ty.element().unwrap_or(&Type::Never).clone(), most);
        Ok(self.ir.node(ExprKind::Join(a.into(), b.into()), ty, span))
    }

    fn combine_sets(&mut self, operator: Operator, a: Expr, b: Expr, span: Span) -> Checked<Expr> {
        let element = |domain: &Expr| domain.ty.element().unwrap_or(&Type::Never).clone();
        let (left, Some(both)) = (element(&a), join(&element(&a), &element(&b))) else {
            return self.fail(undefined(operator, &a, &b, span));
        };
        let operation = match operator {
            Operator::Add => SetOperation::Union,
            Operator::Subtract => SetOperation::Difference,
            _ => SetOperation::Intersection,
        };
        let keeps_left = operation != SetOperation::Union && loosened(&left) == loosened(&both);
        let both = Type::Set(Arc::new(both));
        let left = Type::Set(Arc::new(left));
        let ty = if keeps_left { left } else { both.clone() };
        let (a, b) = (self.ir.convert(a, &ty), self.ir.convert(b, &both));
        Ok(self.ir.node(ExprKind::Sets(operation, a.into(), b.into()), ty, span))
    }
}

fn arithmetic(operator: Operator) -> Arithmetic {
    match operator {
        Operator::Add => Arithmetic::Add,
        Operator::Subtract => Arithmetic::Subtract,
        Operator::Multiply => Arithmetic::Multiply,
        Operator::Divide => Arithmetic::Divide,
        Operator::Quotient => Arithmetic::Quotient,
        Operator::Remainder => Arithmetic::Remainder,
    }
}

fn undefined(operator: Operator, a: &Expr, b: &Expr, span: Span) -> Diagnostic {
    let symbol = match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Quotient => "div",
        Operator::Remainder => "%",
    };
    let error =
        Diagnostic::error(format!("`{symbol}` is not defined for {} and {}", shown(&a.ty), shown(&b.ty))).at(span);
    match (&a.ty, &b.ty) {
        (Type::List(..), Type::Int(_)) if operator == Operator::Multiply => {
            error.note("to repeat a value, write `[x for _ in 0..n]`; a single value also fills an array")
        }
        (Type::Set(element) | Type::List(element, _), single) if converts(single, element) => {
            error.note("for a single element, write it in brackets: `[x]`")
        }
        (Type::Bool, _) | (_, Type::Bool) => error.note("a truth value is no number; write `if c then 1 else 0`"),
        (Type::Enum(_), _) | (_, Type::Enum(_)) => {
            error.note("`index(x)` gives its place, and `next(x)` the one after")
        }
        (Type::Text, _) | (_, Type::Text) => error.note("`print` takes several values: `print \"n is\", n`"),
        _ => error,
    }
}
