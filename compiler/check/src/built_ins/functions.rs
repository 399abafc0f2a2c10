//! The built-in functions on values, each with the function that checks a call and turns it into IR.

use std::sync::Arc;

use ludex_ir::{Arithmetic, Clause, Expr, ExprKind, Fold, Type};

use super::parameters::{P, Parameter, Takes, X, takes};
use super::{BuiltIn, Call, Kind, entry};
use crate::bounds;
use crate::code::{self, Lets, is_simple};
use crate::elaborate::{Actual, Checked, Elaborator, Unchecked, comprehension, element_type};
use crate::names::Binding;
use crate::types::{self, fits, is_number, join, lengths, loosened, shown};

pub(super) const DOMAIN: Parameter = takes("domain", Takes::Value);

#[rustfmt::skip]
pub(super) static FUNCTIONS: &[BuiltIn] = &[
    entry("len", &[DOMAIN], Kind::Fold(len), "The number of elements."),
    entry("sum", &[DOMAIN], Kind::Fold(sum), "The sum of the elements."),
    entry("min", &[DOMAIN], Kind::Fold(|cx, call| extreme(cx, Fold::Min, Arithmetic::Min, call)),
        "The least element, or the lesser of two numbers."),
    entry("max", &[DOMAIN], Kind::Fold(|cx, call| extreme(cx, Fold::Max, Arithmetic::Max, call)),
        "The greatest element, or the greater of two numbers."),
    entry("first", &[DOMAIN], Kind::Fold(first), "The first element. As a rule for ties, the first move listed."),
    entry("xor", &[DOMAIN], Kind::Fold(xor), "The exclusive or of integers, bit by bit, or of truth values."),
    entry("distinct", &[DOMAIN], Kind::Fold(distinct), "Whether no element is repeated."),
    entry("abs", &[X], Kind::Function(abs), "The number without its sign."),
    entry("index", &[X], Kind::Function(index), "The place of a player or of an enumeration's member, from 0."),
    entry("next", &[X], Kind::Function(next), "The following player or member; after the last comes the first."),
    entry("other", &[P], Kind::Function(other), "The opponent, in a game of two players."),
    entry("reach", &[takes("start", Takes::Value), takes("successors", Takes::Value)], Kind::Function(reach),
        "The least set that holds `start` and the successors of each of its members."),
];

impl<'s> Call<'s> {
    /// The arguments in the order of the parameters, none of which has a default.
    pub(super) fn arguments<const N: usize>(&mut self, cx: &mut Elaborator) -> Checked<[Actual<'s>; N]> {
        let actuals = std::mem::take(&mut self.actuals);
        let arranged = cx.arrange(self.built_in.name, &self.built_in.formals(), actuals, self.span)?;
        arranged.into_iter().flatten().collect::<Vec<_>>().try_into().map_err(|_| Unchecked::Reported)
    }

    /// The only argument, as a value.
    fn value(&mut self, cx: &mut Elaborator) -> Checked<Expr> {
        let [only] = self.arguments(cx)?;
        value_of(cx, only)
    }

    /// The only argument, as a domain.
    pub(super) fn domain(&mut self, cx: &mut Elaborator) -> Checked<Expr> {
        self.value(cx).and_then(|value| cx.as_domain(value))
    }

    pub(super) fn is_undefined_for(&self, cx: &mut Elaborator, domain: &Expr) -> Checked<Expr> {
        let elements = shown(element_type(domain));
        cx.error(domain.span, format!("`{}` is not defined for elements that are {elements}", self.built_in.name))
    }
}

/// An argument as a value, which must not be `none`.
pub(super) fn value_of(cx: &mut Elaborator, actual: Actual) -> Checked<Expr> {
    let value = cx.expr_of_binding(actual.value, "this argument", actual.span)?;
    Ok(cx.ir.required(value))
}

/// The same elements, each of which fails if it is `none`.
pub(super) fn without_none(cx: &mut Elaborator, domain: Expr) -> Expr {
    let Type::Optional(_) = element_type(&domain) else { return domain };
    let span = domain.span;
    let (local, member) = cx.ir.new_local(element_type(&domain), span);
    comprehension(vec![Clause::For(local, domain)], cx.ir.required(member), span)
}

fn len(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(cx)?;
    Ok(match lengths(&domain.ty) {
        count if count.low == count.high && is_simple(&domain) => code::integer(count.low, call.span),
        count => cx.ir.fold(Fold::Length, domain, Type::Int(count), call.span),
    })
}

fn sum(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(cx).map(|domain| without_none(cx, domain))?;
    let ty = match element_type(&domain) {
        Type::Rational => Type::Rational,
        Type::Bool => {
            let advice = "to count, write `len(x for x in D if c)`";
            return cx.advise(domain.span, "`sum` needs numbers, not `bool`", advice);
        }
        element => match element.interval().filter(|_| is_number(element)) {
            Some(term) => Type::Int(bounds::sum(term, lengths(&domain.ty))),
            None => return call.is_undefined_for(cx, &domain),
        },
    };
    Ok(cx.ir.fold(Fold::Sum, domain, ty, call.span))
}

/// `min` or `max`, of one domain or of several values.
fn extreme(cx: &mut Elaborator, fold: Fold, operation: Arithmetic, mut call: Call) -> Checked<Expr> {
    let span = call.span;
    let domain = if call.actuals.len() > 1 {
        let values = cx.each(std::mem::take(&mut call.actuals), value_of)?;
        if values.iter().all(|value| is_number(&value.ty)) {
            return values.into_iter().reduce(|a, b| cx.ir.scalar(operation, a, b, span)).ok_or(Unchecked::Reported);
        }
        let (values, _) = cx.unify(values, &format!("the arguments of `{}`", call.built_in.name))?;
        cx.list(values, span)?
    } else {
        call.domain(cx)?
    };
    let domain = without_none(cx, domain);
    match element_type(&domain).clone() {
        Type::Set(_) | Type::Opaque(_) => call.is_undefined_for(cx, &domain),
        element => Ok(cx.ir.fold(fold, domain, element, span)),
    }
}

fn first(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(cx)?;
    let element = element_type(&domain).clone();
    Ok(cx.ir.fold(Fold::First, domain, element, call.span))
}

fn xor(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(cx).map(|domain| without_none(cx, domain))?;
    let element = element_type(&domain);
    let ty = match element.interval().filter(|_| is_number(element)) {
        Some(term) => Type::Int(bounds::xor(term)),
        None if *element == Type::Bool => Type::Bool,
        None => return call.is_undefined_for(cx, &domain),
    };
    Ok(cx.ir.fold(Fold::Xor, domain, ty, call.span))
}

fn distinct(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    call.domain(cx).map(|domain| cx.ir.fold(Fold::Distinct, domain, Type::Bool, call.span))
}

fn abs(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let span = call.span;
    let number = call.value(cx)?;
    if !is_number(&number.ty) {
        return cx.error(number.span, format!("`abs` needs a number, but this is {}", shown(&number.ty)));
    }
    let mut lets = Lets::default();
    let number = cx.ir.share(&mut lets, number);
    let interval = number.ty.interval();
    let negated = cx.negate(number.clone(), span)?;
    let mut greater = cx.ir.scalar(Arithmetic::Max, number, negated, span);
    if let Some(interval) = interval {
        greater.ty = Type::Int(bounds::absolute(interval));
    }
    Ok(lets.around(greater))
}

/// The index of a member of an enumeration, and how many members there are.
fn index_and_count(cx: &mut Elaborator, member: Expr, call: &Call) -> Checked<(Expr, i64)> {
    let Type::Enum(enumeration) = &member.ty else {
        let needs = format!("`{}` needs a player or a member of an enumeration", call.built_in.name);
        return cx.error(member.span, format!("{needs}, but this is {}", shown(&member.ty)));
    };
    let count = enumeration.members.len() as i64;
    Ok((cx.ir.convert(member, &Type::int(0, count - 1)), count))
}

fn index(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    match call.value(cx)? {
        member if member.ty == Type::Never => Ok(member),
        member => Ok(Expr { span: call.span, ..index_and_count(cx, member, &call)?.0 }),
    }
}

fn next(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    call.value(cx).and_then(|member| successor(cx, member, &call))
}

fn other(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let member = call.value(cx)?;
    match &member.ty {
        ty @ Type::Enum(enumeration) if enumeration.members.len() != 2 => {
            let message = format!("`other` needs exactly two players, but `{ty}` has {}", enumeration.members.len());
            cx.advise(call.span, message, "`next(p)` is the player after `p`")
        }
        _ => successor(cx, member, &call),
    }
}

fn successor(cx: &mut Elaborator, member: Expr, call: &Call) -> Checked<Expr> {
    let ty = member.ty.clone();
    if ty == Type::Never {
        return Ok(member);
    }
    let int = |int| code::integer(int, call.span);
    let following = match index_and_count(cx, member, call)? {
        (index, 2) => cx.ir.scalar(Arithmetic::Subtract, int(1), index, call.span),
        (index, count) => {
            let following = cx.ir.scalar(Arithmetic::Add, index, int(1), call.span);
            cx.ir.scalar(Arithmetic::Remainder, following, int(count), call.span)
        }
    };
    Ok(cx.ir.convert(following, &ty))
}

/// To find the type of the members, it checks `successors` on a type without bounds, and then on the type that this
/// gave, until the successors of a type lie within it.
fn reach(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    const MAX_ROUNDS: usize = 4;
    let span = call.span;
    let [start, successors] = call.arguments(cx)?;
    let start = value_of(cx, start)?;
    if matches!(start.ty, Type::Tuple(_) | Type::Int(_) | Type::Enum(_)) {
        let message = format!("`reach` starts from a domain, but this is {}", shown(&start.ty));
        return cx.advise(start.span, message, "for a single element, write it in brackets: `[x]`");
    }
    let start = cx.as_domain(start)?;
    let first = element_type(&start).clone();
    if first == Type::Never {
        return Ok(cx.ir.convert(start, &Type::Set(Arc::new(first))));
    }
    let mut member = loosened(&first);
    for round in 0..MAX_ROUNDS {
        let (local, read) = cx.ir.new_local(&member, span);
        let actual = Actual { name: None, value: Binding::Value(read), span };
        let next = cx.conditionally(|cx| cx.apply(successors.value.clone(), "this", vec![actual], successors.span))?;
        let next = cx.as_domain(next)?;
        let next = if let Type::Optional(_) = first { next } else { without_none(cx, next) };
        let Some(both) = join(&first, element_type(&next)) else { break };
        let both = if both.count().is_some_and(|count| count < 1 << 32) { both } else { loosened(&both) };
        if fits(&both, &member) && (round > 0 || both == member) {
            let [start, next] = [start, next].map(|domain| with_elements(cx, domain, &member));
            let kind = ExprKind::Reach(start.into(), local, next.into());
            return Ok(cx.ir.settle(code::expr(kind, Type::Set(Arc::new(member)), span)));
        }
        member = if round == 0 { both } else { loosened(&both) };
    }
    cx.error(successors.span, format!("this must give a domain of successors that are {}", shown(&first)))
}

fn with_elements(cx: &mut Elaborator, domain: Expr, element: &Type) -> Expr {
    let listed = Type::list(element.clone(), types::capacity(&domain.ty));
    if fits(element_type(&domain), element) { domain } else { cx.ir.convert(domain, &listed) }
}
