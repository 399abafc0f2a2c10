//! How types relate: which fit in which, which convert, and what two have in common.

use std::sync::Arc;

use ludex_ir::{Interval, Type, Value};

use crate::bounds;

pub const PROGRAM: Type = Type::Opaque("program");
pub const STRATEGY: Type = Type::Opaque("strategy");
pub const GAME: Type = Type::Opaque("game");
/// The type of the local that stands for the variable of a fixed point.
pub const VARIABLE: Type = Type::Opaque("fixed-point variable");

/// A list of any length.
pub fn list_of(element: Type) -> Type {
    Type::list(element, None)
}

/// Whether every value of `from` is, as it stands, a value of `to`.
pub(crate) fn fits(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Never, _) => true,
        (Type::Int(from), Type::Int(to)) => to.covers(*from),
        (Type::Optional(from), Type::Optional(to)) | (Type::Set(from), Type::Set(to)) => fits(from, to),
        (Type::Tuple(from), Type::Tuple(to)) => all_pairs(from, to, fits),
        (Type::Array(index, from), Type::Array(other, to)) => index == other && fits(from, to),
        (Type::List(from, length), Type::List(to, room)) => {
            fits(from, to) && room.is_none_or(|room| length.is_some_and(|length| length <= room))
        }
        _ => from == to,
    }
}

/// Whether the language converts values of `from` to `to`, which may fail for some of them.
pub(crate) fn converts(from: &Type, to: &Type) -> bool {
    match (from.required(), to.required()) {
        (Type::Never, _) | (Type::Int(_), Type::Int(_) | Type::Rational) => true,
        (Type::Tuple(from), Type::Tuple(to)) => all_pairs(from, to, converts),
        (Type::Array(index, from), Type::Array(other, to)) => index == other && converts(from, to),
        (Type::List(from, _), Type::List(to, _) | Type::Set(to) | Type::Array(_, to))
        | (Type::Set(from), Type::Set(to)) => converts(from, to),
        (from, to) => from == to,
    }
}

fn all_pairs(a: &[Type], b: &[Type], related: fn(&Type, &Type) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| related(a, b))
}

/// The least type that both convert to.
pub(crate) fn join(a: &Type, b: &Type) -> Option<Type> {
    if fits(b, a) { Some(a.clone()) } else { combine(a, b, false) }
}

/// Like [`join`], but gives up each bound of `old` that `new` passes, so that repeating it soon changes nothing.
pub(crate) fn widen(old: &Type, new: &Type) -> Option<Type> {
    combine(old, new, true)
}

fn combine(a: &Type, b: &Type, widen: bool) -> Option<Type> {
    let inner = |a: &Type, b: &Type| combine(a, b, widen).map(Arc::new);
    Some(match (a, b) {
        (Type::Never, only) | (only, Type::Never) => only.clone(),
        (Type::Optional(_), _) | (_, Type::Optional(_)) => combine(a.required(), b.required(), widen)?.optional(),
        (Type::Int(a), Type::Int(b)) if widen && !a.covers(*b) => Type::INT,
        (Type::Int(a), Type::Int(b)) => Type::Int(a.hull(*b)),
        (Type::Int(_), Type::Rational) | (Type::Rational, Type::Int(_)) => Type::Rational,
        (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
            Type::Tuple(a.iter().zip(b.iter()).map(|(a, b)| combine(a, b, widen)).collect::<Option<_>>()?)
        }
        (Type::List(a, old), Type::List(b, new)) => {
            let capacity = old.zip(*new).filter(|(old, new)| !widen || new <= old).map(|(old, new)| old.max(new));
            Type::List(inner(a, b)?, capacity)
        }
        (Type::Set(a), Type::Set(b) | Type::List(b, _)) | (Type::List(a, _), Type::Set(b)) => Type::Set(inner(a, b)?),
        (Type::Array(index, a), Type::Array(other, b)) if index == other => Type::Array(index.clone(), inner(a, b)?),
        (Type::Array(index, a), Type::List(b, _)) | (Type::List(a, _), Type::Array(index, b)) => {
            Type::Array(index.clone(), inner(a, b)?)
        }
        _ if a == b => a.clone(),
        _ => return None,
    })
}

/// The first type, with its integers restricted to those that the second allows.
pub(crate) fn meet(ty: &Type, bound: &Type) -> Type {
    match (ty, bound.required()) {
        (Type::Int(a), Type::Int(b)) => Type::Int(bounds::intersection(*a, *b)),
        (Type::Optional(inner), _) => meet(inner, bound).optional(),
        (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
            Type::Tuple(a.iter().zip(b.iter()).map(|(a, b)| meet(a, b)).collect())
        }
        _ => ty.clone(),
    }
}

/// The type without bounds on its integers and lists.
pub(crate) fn loosened(ty: &Type) -> Type {
    match ty {
        Type::Int(_) => Type::INT,
        Type::Optional(inner) => loosened(inner).optional(),
        Type::Tuple(parts) => Type::Tuple(parts.iter().map(loosened).collect()),
        Type::Array(index, element) => Type::Array(index.clone(), Arc::new(loosened(element))),
        Type::Set(element) => Type::Set(Arc::new(loosened(element))),
        Type::List(element, _) => Type::list(loosened(element), None),
        _ => ty.clone(),
    }
}

/// The type with the least bounds that hold these values. A set keeps its type, which says how it is stored.
pub(crate) fn tightened<'v>(ty: &Type, values: &[&'v Value]) -> Type {
    // Only the extremes of a list of numbers matter, so a long one need not be copied.
    let telling = |list: &&'v Value| -> Vec<&'v Value> {
        match list.parts() {
            all if matches!(ty.element(), Some(Type::Int(_) | Type::Bool | Type::Enum(_))) => {
                all.iter().min().into_iter().chain(all.iter().max()).collect()
            }
            all => all.iter().collect(),
        }
    };
    let elements = || values.iter().flat_map(telling).collect::<Vec<_>>();
    match ty {
        _ if values.is_empty() => ty.clone(),
        Type::Int(_) => Type::Int(values.iter().fold(bounds::EMPTY, |all, int| all.hull(Interval::only(int.int())))),
        Type::Optional(inner) => {
            let present: Vec<_> = values.iter().copied().filter(|value| **value != Value::None).collect();
            tightened(inner, &present).optional()
        }
        Type::Tuple(parts) => {
            let column = |nth: usize| values.iter().map(|value| &value.parts()[nth]).collect::<Vec<_>>();
            Type::Tuple(parts.iter().enumerate().map(|(nth, part)| tightened(part, &column(nth))).collect())
        }
        Type::Array(index, element) => Type::Array(index.clone(), Arc::new(tightened(element, &elements()))),
        Type::List(element, _) => {
            Type::list(tightened(element, &elements()), values.iter().map(|list| list.parts().len()).max())
        }
        _ => ty.clone(),
    }
}

/// The most elements that a domain of this type can have, if that is known.
pub(crate) fn capacity(domain: &Type) -> Option<usize> {
    match domain {
        Type::List(_, capacity) => *capacity,
        Type::Set(counted) | Type::Array(counted, _) => counted.count()?.try_into().ok(),
        _ => None,
    }
}

/// The lengths that a domain of this type can have.
pub(crate) fn lengths(domain: &Type) -> Interval {
    let most = capacity(domain).and_then(|most| most.try_into().ok()).unwrap_or(i64::MAX);
    Interval::new(if let Type::Array(..) = domain { most } else { 0 }, most)
}

pub(crate) fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Never | Type::Int(_) | Type::Rational)
}

/// Whether the type, written out in full, has more than `parts_left` parts or is nested deeper than `depth`.
pub(crate) fn is_larger(ty: &Type, parts_left: &mut usize, depth: usize) -> bool {
    let (Some(left), Some(depth)) = (parts_left.checked_sub(1), depth.checked_sub(1)) else { return true };
    *parts_left = left;
    let ty = ty.required();
    let index = if let Type::Array(index, _) = ty { Some(&**index) } else { None };
    let mut inside = ty.parts().unwrap_or_default().iter().chain(ty.element()).chain(index);
    inside.any(|part| is_larger(part, parts_left, depth))
}

/// Whether some part of the type, or the whole, passes the test.
pub fn mentions(ty: &Type, test: fn(&Type) -> bool) -> bool {
    let mut inside = ty.required().parts().unwrap_or_default().iter().chain(ty.required().element());
    test(ty.required()) || inside.any(|part| mentions(part, test))
}

/// How a message names the type that an expression was found to have, whose inferred bounds would only distract.
pub(crate) fn shown(ty: &Type) -> String {
    match ty {
        Type::List(element, _) if **element == Type::Never => "an empty list".to_string(),
        Type::Move => "a move".to_string(),
        Type::Opaque(name) => {
            format!("{} {name}", if name.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
        }
        _ => format!("`{}`", loosened(ty)),
    }
}
