//! Properties of types and expressions that the optimiser and the back end both use.

use crate::{Clause, Expr, ExprKind, Fragment, Local, Type, Value};

/// Whether every value of one type is, as it stands, a value of the other.
pub fn fits(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Never, _) | (Type::Rational, Type::Rational) => true,
        (_, Type::Optional(to)) => fits(from.required(), to),
        (Type::Set(from), Type::Set(to)) => fits(from, to),
        (Type::Array(size, from), Type::Array(same, to)) => size.count() == same.count() && fits(from, to),
        (Type::List(from, most), Type::List(to, room)) => {
            room.is_none_or(|room| most.is_some_and(|most| most <= room)) && fits(from, to)
        }
        _ => match (from.parts().zip(to.parts()), from.interval().zip(to.interval())) {
            (Some((from, to)), _) => from.iter().zip(to).all(|(from, to)| fits(from, to)),
            (_, intervals) => intervals.is_some_and(|(from, to)| to.covers(from)),
        },
    }
}

/// The conditions that must all hold, in the order in which they are judged.
pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    let mut conjuncts = Vec::new();
    let mut pending = vec![condition];
    while let Some(next) = pending.pop() {
        match &next.kind {
            ExprKind::And(operands) => pending.extend(operands.iter().rev()),
            _ => conjuncts.push(next),
        }
    }
    conjuncts
}

/// The type whose values, all of them and in order, a domain yields.
pub fn enumerated_type(domain: &Expr) -> Option<Type> {
    let element = domain.ty.element()?;
    match &domain.kind {
        ExprKind::Every => Some(element.clone()),
        ExprKind::Range(low, high) => match (&low.kind, &high.kind) {
            (ExprKind::Constant(low), ExprKind::Constant(high)) => Some(Type::int(low.int(), high.int())),
            _ => None,
        },
        ExprKind::Constant(Value::Parts(values)) => {
            (element.count() == Some(values.len() as u64) && values.is_sorted_by(|a, b| a < b)).then(|| element.clone())
        }
        _ => None,
    }
}

/// The locals that these expressions read but do not bind, in order.
pub fn free_locals<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Local> {
    let mut read = Vec::new();
    let mut bound = Vec::new();
    for node in Fragment::descendants(exprs.into_iter().map(Fragment::Expr)) {
        let Fragment::Expr(expr) = node else { continue };
        match &expr.kind {
            ExprKind::Local(local) => read.push(*local),
            ExprKind::Let(local, ..) | ExprKind::Reach(_, local, _) => bound.push(*local),
            ExprKind::Comprehension(clauses, _) => bound.extend(clauses.iter().filter_map(|clause| match clause {
                Clause::For(local, _) | Clause::Let(local, _) => Some(*local),
                Clause::If(_) => None,
            })),
            _ => {}
        }
    }
    read.sort_unstable();
    read.dedup();
    read.retain(|local| !bound.contains(local));
    read
}
