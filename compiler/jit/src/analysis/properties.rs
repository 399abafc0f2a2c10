//! Properties of types and expressions.

use ludex_ir::{Arithmetic, Expr, ExprKind, Fragment, Interval, Local, Type, Value, fits};

/// The most nodes in an expression that is worked out rather than jumped over.
const MAX_SPECULATED_SIZE: usize = 12;

/// Whether the type's values hold no lists, sets or arrays, and so no addresses.
pub fn is_pointer_free(ty: &Type) -> bool {
    ty.required().element().is_none() && ty.required().parts().unwrap_or_default().iter().all(is_pointer_free)
}

/// False only for a type without values.
pub fn is_inhabited(ty: &Type) -> bool {
    ty.interval().is_none_or(|interval| !interval.is_empty()) && ty.parts().unwrap_or_default().iter().all(is_inhabited)
}

/// The expression under any conversions that change nothing but its bounds or optionality.
pub fn without_widening(mut expr: &Expr) -> &Expr {
    while let ExprKind::Convert(inner) = &expr.kind
        && fits(&inner.ty, &expr.ty)
    {
        expr = inner;
    }
    expr
}

/// The range of an operation that is extreme at the ends of its operands' ranges, unless it may overflow.
pub fn corner_range(a: Interval, b: Interval, operation: impl Fn(i64, i64) -> Option<i64>) -> Option<Interval> {
    let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
    pairs.into_iter().try_fold(Interval::new(0, -1), |hull, (a, b)| Some(hull.hull(Interval::only(operation(a, b)?))))
}

/// The range of an operation on integers in these ranges, unless it may fail.
pub fn result_range(operation: Arithmetic, a: Interval, b: Interval) -> Option<Interval> {
    match operation {
        Arithmetic::Quotient | Arithmetic::Remainder if b.contains(0) || b.is_empty() => None,
        Arithmetic::Remainder => {
            Some(if b.low > 0 { Interval::new(0, b.high - 1) } else { Interval::new(b.low + 1, 0) })
        }
        _ => corner_range(a, b, |a, b| operation.on_integers(a, b)),
    }
}

/// Whether the expression is a variable, or a part of one.
pub fn lies_in_state(expr: &Expr) -> bool {
    matches!(expr.root().kind, ExprKind::Variable(_))
}

/// Whether two expressions are plainly the same place.
pub fn is_same_place(a: &Expr, b: &Expr) -> bool {
    match (&without_widening(a).kind, &without_widening(b).kind) {
        (ExprKind::Mover, ExprKind::Mover) => true,
        (ExprKind::Constant(a), ExprKind::Constant(b)) => a == b,
        (ExprKind::Local(a), ExprKind::Local(b)) => a == b,
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
        (ExprKind::Part(a, part), ExprKind::Part(b, same)) => part == same && is_same_place(a, b),
        (ExprKind::Index(a, index), ExprKind::Index(b, same)) => is_same_place(index, same) && is_same_place(a, b),
        _ => false,
    }
}

pub fn mentions(expr: &Expr, is_meant: impl Fn(Local) -> bool) -> bool {
    Fragment::descendants([Fragment::Expr(expr)])
        .any(|node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Local(local), .. }) if is_meant(*local)))
}

/// Whether an expression cannot fail, and is so small that evaluating it needlessly costs less than a jump around it.
pub fn is_speculable(expr: &Expr) -> bool {
    let is_safe = |expr: &Expr| match &expr.kind {
        ExprKind::Constant(value) => !matches!(value, Value::Rational(_)),
        ExprKind::Local(_) | ExprKind::Variable(_) | ExprKind::Part(..) | ExprKind::Build(_) | ExprKind::Ask(..) => {
            true
        }
        ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Compare(..) | ExprKind::If(..) => true,
        ExprKind::Convert(inner) => fits(&inner.ty, &expr.ty),
        ExprKind::Arithmetic(Arithmetic::Quotient | Arithmetic::Remainder, ..) => false,
        ExprKind::Arithmetic(operation, a, b) => {
            a.ty.interval().zip(b.ty.interval()).is_some_and(|(a, b)| result_range(*operation, a, b).is_some())
        }
        _ => false,
    };
    Fragment::descendants([Fragment::Expr(expr)]).enumerate().all(|(count, node)| {
        let Fragment::Expr(expr) = node else { return false };
        count < MAX_SPECULATED_SIZE && is_pointer_free(&expr.ty) && is_inhabited(&expr.ty) && is_safe(expr)
    })
}
