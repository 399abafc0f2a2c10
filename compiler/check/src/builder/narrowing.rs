//! Tightens the type of a value by the conditions under which it is used, as in `c + d for ... if c + d in Cell`.
//!
//! That gives `reach`, and a move whose domain is computed, the finite types that they need to be stored in bits.

use ludex_ir::{Comparison, Expr, ExprKind, Interval, Type, with_stack};

use super::IrBuilder;
use crate::code::{self, same};
use crate::types::{join, meet, mentions};

/// How many calls deep a condition is searched.
const MAX_CALLS: usize = 3;

/// How many of an `if`'s conditions are applied to one branch, so that a long chain takes linear time.
const MAX_CONDITIONS: usize = 8;

/// A condition, and whether it holds.
type Fact<'e> = (&'e Expr, bool);

impl IrBuilder {
    /// The element of a comprehension, all of whose conditions hold.
    pub fn narrow(&mut self, value: Expr, conditions: &[Expr]) -> Expr {
        self.narrow_by(value, &conditions.iter().map(|condition| (condition, true)).collect::<Vec<_>>())
    }

    /// A branch of an `if`, where only the last of these conditions holds.
    pub fn narrow_branch(&mut self, value: Expr, conditions: &[Expr]) -> Expr {
        let facts =
            conditions.iter().rev().take(MAX_CONDITIONS).enumerate().map(|(back, condition)| (condition, back == 0));
        if matches!(value.ty, Type::List(..) | Type::Tuple(_)) {
            self.narrow_by(value, &facts.collect::<Vec<_>>())
        } else {
            value
        }
    }

    fn narrow_by(&mut self, value: Expr, facts: &[Fact]) -> Expr {
        if code::is_static(&value) {
            return value;
        }
        // An empty type would mean that the value is never used, which is no concern of the back ends.
        let ty = narrowed(&value, facts);
        if mentions(&ty, |part| matches!(part, Type::Int(all) if all.is_empty())) {
            value
        } else {
            self.convert(value, &ty)
        }
    }
}

fn narrowed(value: &Expr, facts: &[Fact]) -> Type {
    let of = |part: &Expr| with_stack(|| narrowed(part, facts));
    let listing =
        |elements: Vec<Type>| match (&value.ty, elements.iter().try_fold(Type::Never, |all, it| join(&all, it))) {
            (Type::List(element, length), Some(bound)) => Type::list(meet(element, &bound), *length),
            _ => value.ty.clone(),
        };
    let by_parts = match (&value.kind, &value.ty) {
        (ExprKind::Build(all), Type::Tuple(_)) => Type::Tuple(all.iter().map(of).collect()),
        (ExprKind::Build(all), _) => listing(all.iter().map(of).collect()),
        (ExprKind::Join(a, b), _) => listing([a, b].iter().filter_map(|list| of(list).element().cloned()).collect()),
        _ => value.ty.clone(),
    };
    facts.iter().fold(by_parts, |ty, fact| given(ty, value, *fact, MAX_CALLS))
}

/// The type of the value, which has the type `ty`, wherever the fact is so.
fn given(ty: Type, value: &Expr, (condition, holds): Fact, calls: usize) -> Type {
    match &condition.kind {
        ExprKind::Not(inner) => given(ty, value, (inner, !holds), calls),
        ExprKind::And(all) | ExprKind::Or(all) if holds == matches!(condition.kind, ExprKind::And(_)) => {
            all.iter().fold(ty, |ty, operand| given(ty, value, (operand, holds), calls))
        }
        ExprKind::Contains(member, domain) if holds => {
            bounded(ty, value, member, domain.ty.element().unwrap_or(&Type::Never))
        }
        ExprKind::Compare(comparison, left, right) => {
            let comparison = if holds { *comparison } else { opposite(*comparison) };
            let ty = bounded(ty, value, left, &allowed(comparison, &right.ty, false));
            bounded(ty, value, right, &allowed(comparison, &left.ty, true))
        }
        ExprKind::Call(callee, arguments) if calls > 0 => {
            let Some(function) = callee.defined() else { return ty };
            arguments.iter().zip(&function.locals).enumerate().fold(ty, |ty, (index, (argument, declared))| {
                let parameter = code::expr(ExprKind::Local(ludex_ir::Local(index)), declared.clone(), argument.span);
                bounded(ty, value, argument, &given(declared.clone(), &parameter, (&function.body, holds), calls - 1))
            })
        }
        _ => ty,
    }
}

/// The type of the value, given that `subject` lies within `bound`.
fn bounded(ty: Type, value: &Expr, subject: &Expr, bound: &Type) -> Type {
    match (&subject.kind, &ty, bound) {
        _ if same(value, subject) => meet(&ty, bound),
        (ExprKind::Part(whole, index), Type::Tuple(parts), _) if same(value, whole) => {
            let part = |(at, part): (usize, &Type)| if at == *index { meet(part, bound) } else { part.clone() };
            Type::Tuple(parts.iter().enumerate().map(part).collect())
        }
        (ExprKind::Build(parts), _, Type::Tuple(bounds)) => {
            parts.iter().zip(bounds.iter()).fold(ty, |ty, (part, bound)| bounded(ty, value, part, bound))
        }
        _ => ty,
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Less,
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
