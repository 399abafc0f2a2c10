//! Makes the language's implicit conversions explicit, and words the errors where there is none.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_ir::{Clause, Expr, ExprKind, Type};

use super::{Checked, Elaborator};
use crate::code::{self, value_of};
use crate::quote::Operator;
use crate::types::{PROGRAM, STRATEGY, capacity, converts, fits, join, shown};

impl Elaborator<'_> {
    pub fn coerce(&mut self, expr: Expr, to: &Type) -> Checked<Expr> {
        let span = expr.span;
        if fits(&expr.ty, to) {
            return Ok(expr);
        }
        if *to == PROGRAM && is_action(&expr.ty) {
            let action = self.ir.required(expr);
            return self.quote(Operator::Follow, vec![action], PROGRAM, span);
        }
        if *to == STRATEGY && expr.ty == PROGRAM {
            return self.strategy(None, vec![expr], span);
        }
        if let Type::Array(index, element) = to.required()
            && !is_whole(&expr.ty, to)
        {
            let array = Type::Array(index.clone(), element.clone());
            let filled =
                if is_grid(&expr.ty, index, element) { self.flatten(expr, index)? } else { self.fill(expr, &array)? };
            return self.coerce(filled, to);
        }
        if !converts(&expr.ty, to) {
            return self.fail(mismatch(&expr, to));
        }
        if let (Type::Array(index, _), Some(list @ ludex_ir::Value::Parts(_))) = (to.required(), value_of(&expr))
            && list.parts().len() != index.size()
        {
            let (wanted, found) = (index.size(), list.parts().len());
            return self.error(span, format!("this array needs {wanted} elements, but the list has {found}"));
        }
        Ok(self.ir.convert(expr, to))
    }

    fn fill(&mut self, value: Expr, array: &Type) -> Checked<Expr> {
        let element = array.element().unwrap_or(&Type::Never);
        if !can_fill(&value.ty, element) {
            let wanted = if value.ty.element().is_some() { array } else { element };
            return self.fail(mismatch(&value, wanted));
        }
        let span = value.span;
        let value = self.coerce(value, element)?;
        // A large constant array would cost more than the loop that makes it.
        let small = capacity(array).is_some_and(|size| size <= 1 << 12);
        let kind = ExprKind::Fill(value.into());
        Ok(if small { self.ir.node(kind, array.clone(), span) } else { code::expr(kind, array.clone(), span) })
    }

    /// Joins a list of rows into one list, to fill an array with two indices.
    fn flatten(&mut self, rows: Expr, index: &Type) -> Checked<Expr> {
        let axes = index.parts().unwrap_or_default();
        let span = rows.span;
        let cell = rows.ty.element().and_then(Type::element).unwrap_or(&Type::Never).clone();
        let row_type = Type::Array(Arc::new(axes[1].clone()), Arc::new(cell.clone()));
        let rows = self.coerce(rows, &Type::Array(Arc::new(axes[0].clone()), Arc::new(row_type.clone())))?;
        let (row, read_row) = self.ir.new_local(&row_type, span);
        let (item, read_item) = self.ir.new_local(&cell, span);
        let kind = ExprKind::Comprehension(vec![Clause::For(row, rows), Clause::For(item, read_row)], read_item.into());
        Ok(self.ir.settle(code::expr(kind, Type::list(cell, Some(index.size())), span)))
    }

    /// The type that all the expressions convert to. `what` names them in the error.
    pub fn common_type<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, what: &str) -> Checked<Type> {
        let mut so_far: Type = Type::Never;
        let mut witness: Option<Span> = None;
        for expr in exprs {
            let Some(joined) = common(&so_far, &expr.ty) else {
                let (this, that) = (shown(&expr.ty), shown(&so_far));
                let error = Diagnostic::error(format!("{what} have different types: {that} and {this}"));
                let error = error.label(expr.span, format!("this is {this}"));
                let error = error.label(witness.unwrap_or(Span::NOWHERE), format!("this is {that}"));
                let is_member = |one, many: &Type| many.element().is_some_and(|element| common(one, element).is_some());
                return self.fail(match is_member(&so_far, &expr.ty) || is_member(&expr.ty, &so_far) {
                    true => error.note("`[x]` is the list of a single element, and `x in xs` looks for one"),
                    false => error,
                });
            };
            witness = witness.filter(|_| *so_far.required() != Type::Never).or(Some(expr.span));
            so_far = joined;
        }
        Ok(so_far)
    }

    /// The expressions, converted to their common type.
    pub fn unify(&mut self, exprs: Vec<Expr>, what: &str) -> Checked<(Vec<Expr>, Type)> {
        let ty = self.common_type(&exprs, what)?;
        Ok((self.each(exprs, |this, expr| this.coerce(expr, &ty))?, ty))
    }

    pub fn unify_pair(&mut self, a: Expr, b: Expr, what: &str) -> Checked<(Expr, Expr, Type)> {
        let ty = self.common_type([&a, &b], what)?;
        Ok((self.coerce(a, &ty)?, self.coerce(b, &ty)?, ty))
    }
}

fn is_optional(ty: &Type) -> bool {
    matches!(ty, Type::Optional(_))
}

fn is_action(ty: &Type) -> bool {
    [Type::Move, STRATEGY, PROGRAM].contains(ty.required())
}

/// Whether a value gives a whole array, and not one element with which to fill it.
fn is_whole(from: &Type, array: &Type) -> bool {
    let element = array.required().element().unwrap_or(&Type::Never);
    match from.required() {
        Type::Never => *from == Type::Never || is_optional(array) || !holds_none(element),
        Type::List(_, Some(0)) => capacity(array.required()) == Some(0) || !can_fill(from, element),
        _ => converts(from, array),
    }
}

pub(super) fn holds_none(element: &Type) -> bool {
    is_optional(element) || matches!(element, Type::Array(_, inner) if holds_none(inner))
}

fn can_fill(from: &Type, element: &Type) -> bool {
    converts(from, element) || matches!(element.required(), Type::Array(_, inner) if can_fill(from, inner))
}

fn is_grid(from: &Type, index: &Type, element: &Type) -> bool {
    let cell = |row: &Type| matches!(row, Type::List(cell, _) if converts(cell, element));
    matches!((from, index), (Type::List(row, _), Type::Tuple(axes)) if axes.len() == 2 && cell(row))
}

/// Like [`join`], with the conversions that only apply to a whole value.
pub(super) fn common(a: &Type, b: &Type) -> Option<Type> {
    let filled = |array: &Type, single: &Type| match array {
        Type::Array(index, element) if !is_whole(single, array) && is_grid(single, index, element) => {
            Some(Type::Array(index.clone(), Arc::new(join(element, single.element()?.element()?)?)))
        }
        Type::Array(index, element) if !is_whole(single, array) && can_fill(single, element) => {
            Some(Type::Array(index.clone(), Arc::new(common(element, single)?)))
        }
        _ => None,
    };
    let actions = || (is_action(a) && is_action(b)).then_some(PROGRAM);
    filled(a, b).or_else(|| filled(b, a)).or_else(|| join(a, b)).or_else(actions)
}

pub(super) fn mismatch(expr: &Expr, wanted: &Type) -> Diagnostic {
    let wanted_text = if let Type::Opaque(_) | Type::Move = wanted { shown(wanted) } else { format!("`{wanted}`") };
    let error = Diagnostic::error(format!("expected {wanted_text}, found {}", shown(&expr.ty))).at(expr.span);
    match (expr.ty.required(), wanted.required()) {
        (Type::Rational, Type::Int(_)) => error.note("`/` gives an exact fraction; `div` rounds down to an integer"),
        (Type::Int(_), Type::Bool) => error.note("compare the number, as in `n > 0`"),
        (Type::Bool, Type::Int(_) | Type::Rational) => error.note("choose a number, as in `if c then 1 else 0`"),
        (Type::Enum(_), Type::Int(_)) => error.note("`index(x)` gives its place, from 0"),
        (Type::Bool, _) if *wanted == PROGRAM => error.note("a test is written `?f`, and an announcement `!f`"),
        (found, Type::Bool) if is_action(found) => {
            error.note("to ask whether it can be played, write `<program> true`")
        }
        (Type::Set(_) | Type::Array(..), Type::List(..)) => error.note("`[x for x in domain]` lists the elements"),
        (found, Type::Set(element) | Type::List(element, _)) if converts(found, element) => {
            error.note("for a single element, write it in brackets: `[x]`")
        }
        (_, Type::Bool) if is_optional(&expr.ty) => error.note("to see whether it has a value, write `x != none`"),
        _ => error,
    }
}
