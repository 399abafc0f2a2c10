//! Tightens the type of a value by the conditions under which it is used, as in `c + d for ... if c + d in Cell`.
//!
//! That gives `reach`, and a move whose domain is computed, the finite types that they need to be stored in bits.

use ludex_ir::{Comparison, Expr, ExprKind, Interval, Type};

use super::Elaborator;
use crate::code::{self, same};
use crate::shapes::{join, meet};

/// How many calls deep a condition is searched.
const MAX_CALLS: usize = 3;

impl Elaborator<'_> {
    pub(super) fn narrow(&mut self, value: Expr, conditions: &[Expr]) -> Expr {
        let ty = narrowed(&value, conditions);
        // An empty type would mean that the value is never used, which is no concern of the back ends.
        if ty.count() == Some(0) || code::is_static(&value) { value } else { self.convert(value, &ty) }
    }
}

fn narrowed(value: &Expr, conditions: &[Expr]) -> Type {
    let parts = |parts: &[Expr]| parts.iter().map(|part| narrowed(part, conditions)).collect::<Vec<_>>();
    let by_parts = match (&value.kind, &value.ty) {
        (ExprKind::Build(all), Type::Tuple(_)) => Type::Tuple(parts(all).into()),
        (ExprKind::Build(all), Type::List(element, length)) => {
            let joined = parts(all).iter().try_fold(Type::Never, |so_far, part| join(&so_far, part));
            Type::list(meet(element, &joined.unwrap_or(Type::Never)), *length)
        }
        _ => value.ty.clone(),
    };
    conditions.iter().fold(by_parts, |ty, condition| given(ty, value, condition, MAX_CALLS))
}

/// The type of the value, which has the type `ty`, wherever the condition holds.
fn given(ty: Type, value: &Expr, condition: &Expr, calls: usize) -> Type {
    match &condition.kind {
        ExprKind::And(all) => all.iter().fold(ty, |ty, condition| given(ty, value, condition, calls)),
        ExprKind::Contains(member, domain) => bounded(ty, value, member, domain.ty.element().unwrap_or(&Type::Never)),
        ExprKind::Compare(comparison, left, right) => {
            let ty = bounded(ty, value, left, &allowed(*comparison, &right.ty, false));
            bounded(ty, value, right, &allowed(*comparison, &left.ty, true))
        }
        ExprKind::Call(callee, arguments) if calls > 0 => {
            let Some(function) = callee.defined() else { return ty };
            arguments.iter().zip(&function.locals).enumerate().fold(ty, |ty, (place, (argument, declared))| {
                let parameter = code::expr(ExprKind::Local(ludex_ir::Local(place)), declared.clone(), argument.span);
                bounded(ty, value, argument, &given(declared.clone(), &parameter, &function.body, calls - 1))
            })
        }
        _ => ty,
    }
}

/// The type of the value, given that `subject` lies within `bound`.
fn bounded(ty: Type, value: &Expr, subject: &Expr, bound: &Type) -> Type {
    match (&subject.kind, &ty, bound) {
        _ if same(value, subject) => meet(&ty, bound),
        (ExprKind::Part(whole, place), Type::Tuple(parts), _) if same(value, whole) => {
            let part = |(at, part): (usize, &Type)| if at == *place { meet(part, bound) } else { part.clone() };
            Type::Tuple(parts.iter().enumerate().map(part).collect())
        }
        (ExprKind::Build(parts), _, Type::Tuple(bounds)) => {
            parts.iter().zip(bounds.iter()).fold(ty, |ty, (part, bound)| bounded(ty, value, part, bound))
        }
        _ => ty,
    }
}

/// The values that can stand in this comparison with one of the other type, on the left unless `mirrored`.
fn allowed(comparison: Comparison, other: &Type, mirrored: bool) -> Type {
    let Type::Int(Interval { low, high }) = *other else { return Type::Never };
    let strict = i64::from(matches!(comparison, Comparison::Less | Comparison::Greater));
    match (comparison, mirrored) {
        (Comparison::Equal, _) => other.clone(),
        (Comparison::NotEqual, _) => Type::INT,
        (Comparison::Less | Comparison::AtMost, false) | (Comparison::Greater | Comparison::AtLeast, true) => {
            Type::int(i64::MIN, high.saturating_sub(strict))
        }
        _ => Type::int(low.saturating_add(strict), i64::MAX),
    }
}
