//! The built-in functions on values, each with the function that checks a call and turns it into IR.

use std::sync::Arc;

use ludex_ir::{Arithmetic, Clause, Expr, ExprKind, Fold, Type};

use super::parameters::{P, Parameter, Takes, X, takes};
use super::{BuiltIn, Call, Kind, entry};
use crate::bounds;
use crate::code::{self, Lets, is_simple};
use crate::elaborate::{Actual, Checked, Elaborator, Stop, comprehension, element_type};
use crate::names::Binding;
use crate::types::{self, fits, is_number, join, lengths, loosened, shown};

const DOMAIN: Parameter = takes("domain", Takes::Value);

#[rustfmt::skip]
pub(super) static FUNCTIONS: &[BuiltIn] = &[
    entry("len", &[DOMAIN], Kind::Fold(len), "The number of elements."),
    entry("sum", &[DOMAIN], Kind::Fold(sum), "The sum of the elements."),
    entry("min", &[DOMAIN], Kind::Fold(|this, call| extreme(this, Fold::Min, Arithmetic::Min, call)),
        "The least element, or the lesser of two numbers."),
    entry("max", &[DOMAIN], Kind::Fold(|this, call| extreme(this, Fold::Max, Arithmetic::Max, call)),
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
    fn arguments<const N: usize>(&mut self, this: &mut Elaborator) -> Checked<[Actual<'s>; N]> {
        let actuals = std::mem::take(&mut self.actuals);
        let arranged = this.arrange(self.built_in.name, &self.built_in.formals(), actuals, self.span)?;
        arranged.into_iter().flatten().collect::<Vec<_>>().try_into().map_err(|_| Stop::Reported)
    }

    /// The only argument, as a value.
    fn value(&mut self, this: &mut Elaborator) -> Checked<Expr> {
        let [only] = self.arguments(this)?;
        value_of(this, only)
    }

    /// The only argument, as a domain.
    fn domain(&mut self, this: &mut Elaborator) -> Checked<Expr> {
        self.value(this).and_then(|value| this.as_domain(value))
    }

    fn is_undefined_for(&self, this: &mut Elaborator, domain: &Expr) -> Checked<Expr> {
        let elements = shown(element_type(domain));
        this.error(domain.span, format!("`{}` is not defined for elements that are {elements}", self.built_in.name))
    }
}

/// An argument as a value, which must not be `none`.
fn value_of(this: &mut Elaborator, actual: Actual) -> Checked<Expr> {
    let value = this.expr_of_binding(actual.value, "this argument", actual.span)?;
    Ok(this.required(value))
}

/// The same elements, each of which fails if it is `none`.
fn without_none(this: &mut Elaborator, domain: Expr) -> Expr {
    let Type::Optional(_) = element_type(&domain) else { return domain };
    let span = domain.span;
    let (local, member) = this.new_local(element_type(&domain), span);
    comprehension(vec![Clause::For(local, domain)], this.required(member), span)
}

fn len(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(this)?;
    Ok(match lengths(&domain.ty) {
        count if count.low == count.high && is_simple(&domain) => code::integer(count.low, call.span),
        count => this.fold(Fold::Length, domain, Type::Int(count), call.span),
    })
}

fn sum(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(this).map(|domain| without_none(this, domain))?;
    let ty = match element_type(&domain) {
        Type::Rational => Type::Rational,
        Type::Bool => {
            let advice = "to count, write `len(x for x in D if c)`";
            return this.advise(domain.span, "`sum` needs numbers, not `bool`", advice);
        }
        element => match element.interval().filter(|_| is_number(element)) {
            Some(term) => Type::Int(bounds::sum(term, lengths(&domain.ty))),
            None => return call.is_undefined_for(this, &domain),
        },
    };
    Ok(this.fold(Fold::Sum, domain, ty, call.span))
}

/// `min` or `max`, of one domain or of several values.
fn extreme(this: &mut Elaborator, fold: Fold, operation: Arithmetic, mut call: Call) -> Checked<Expr> {
    let span = call.span;
    let domain = if call.actuals.len() > 1 {
        let values = this.each(std::mem::take(&mut call.actuals), value_of)?;
        if values.iter().all(|value| is_number(&value.ty)) {
            return values.into_iter().reduce(|a, b| this.scalar(operation, a, b, span)).ok_or(Stop::Reported);
        }
        let (values, _) = this.unify(values, &format!("the arguments of `{}`", call.built_in.name))?;
        this.list(values, span)?
    } else {
        call.domain(this)?
    };
    let domain = without_none(this, domain);
    match element_type(&domain).clone() {
        Type::Set(_) | Type::Opaque(_) => call.is_undefined_for(this, &domain),
        element => Ok(this.fold(fold, domain, element, span)),
    }
}

fn first(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(this)?;
    let element = element_type(&domain).clone();
    Ok(this.fold(Fold::First, domain, element, call.span))
}

fn xor(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(this).map(|domain| without_none(this, domain))?;
    let element = element_type(&domain);
    let ty = match element.interval().filter(|_| is_number(element)) {
        Some(term) => Type::Int(bounds::xor(term)),
        None if *element == Type::Bool => Type::Bool,
        None => return call.is_undefined_for(this, &domain),
    };
    Ok(this.fold(Fold::Xor, domain, ty, call.span))
}

fn distinct(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    call.domain(this).map(|domain| this.fold(Fold::Distinct, domain, Type::Bool, call.span))
}

fn abs(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let span = call.span;
    let number = call.value(this)?;
    if !is_number(&number.ty) {
        return this.error(number.span, format!("`abs` needs a number, but this is {}", shown(&number.ty)));
    }
    let mut lets = Lets::default();
    let number = this.share(&mut lets, number);
    let interval = number.ty.interval();
    let negated = this.negate(number.clone(), span)?;
    let mut greater = this.scalar(Arithmetic::Max, number, negated, span);
    if let Some(interval) = interval {
        greater.ty = Type::Int(bounds::absolute(interval));
    }
    Ok(lets.around(greater))
}

/// The index of a member of an enumeration, and how many members there are.
fn index_and_count(this: &mut Elaborator, member: Expr, call: &Call) -> Checked<(Expr, i64)> {
    let Type::Enum(enumeration) = &member.ty else {
        let needs = format!("`{}` needs a player or a member of an enumeration", call.built_in.name);
        return this.error(member.span, format!("{needs}, but this is {}", shown(&member.ty)));
    };
    let count = enumeration.members.len() as i64;
    Ok((this.convert(member, &Type::int(0, count - 1)), count))
}

fn index(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    match call.value(this)? {
        member if member.ty == Type::Never => Ok(member),
        member => Ok(Expr { span: call.span, ..index_and_count(this, member, &call)?.0 }),
    }
}

fn next(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    call.value(this).and_then(|member| successor(this, member, &call))
}

fn other(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let member = call.value(this)?;
    match &member.ty {
        ty @ Type::Enum(enumeration) if enumeration.members.len() != 2 => {
            let message = format!("`other` needs exactly two players, but `{ty}` has {}", enumeration.members.len());
            this.advise(call.span, message, "`next(p)` is the player after `p`")
        }
        _ => successor(this, member, &call),
    }
}

fn successor(this: &mut Elaborator, member: Expr, call: &Call) -> Checked<Expr> {
    let ty = member.ty.clone();
    if ty == Type::Never {
        return Ok(member);
    }
    let int = |int| code::integer(int, call.span);
    let following = match index_and_count(this, member, call)? {
        (index, 2) => this.scalar(Arithmetic::Subtract, int(1), index, call.span),
        (index, count) => {
            let following = this.scalar(Arithmetic::Add, index, int(1), call.span);
            this.scalar(Arithmetic::Remainder, following, int(count), call.span)
        }
    };
    Ok(this.convert(following, &ty))
}

/// To find the type of the members, it checks `successors` on a type without bounds, and then on the type that this
/// gave, until the successors of a type lie within it.
fn reach(this: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    const MAX_ROUNDS: usize = 4;
    let span = call.span;
    let [start, successors] = call.arguments(this)?;
    let start = value_of(this, start)?;
    if matches!(start.ty, Type::Tuple(_) | Type::Int(_) | Type::Enum(_)) {
        let message = format!("`reach` starts from a domain, but this is {}", shown(&start.ty));
        return this.advise(start.span, message, "for a single element, write it in brackets: `[x]`");
    }
    let start = this.as_domain(start)?;
    let first = element_type(&start).clone();
    if first == Type::Never {
        return Ok(this.convert(start, &Type::Set(Arc::new(first))));
    }
    let mut member = loosened(&first);
    for round in 0..MAX_ROUNDS {
        let (local, read) = this.new_local(&member, span);
        let actual = Actual { name: None, value: Binding::Value(read), span };
        let next = this.perhaps(|this| this.apply(successors.value.clone(), "this", vec![actual], successors.span))?;
        let next = this.as_domain(next)?;
        let next = if let Type::Optional(_) = first { next } else { without_none(this, next) };
        let Some(both) = join(&first, element_type(&next)) else { break };
        let both = if both.count().is_some_and(|count| count < 1 << 32) { both } else { loosened(&both) };
        if fits(&both, &member) && (round > 0 || both == member) {
            let [start, next] = [start, next].map(|domain| with_elements(this, domain, &member));
            let kind = ExprKind::Reach(start.into(), local, next.into());
            return Ok(this.settle(code::expr(kind, Type::Set(Arc::new(member)), span)));
        }
        member = if round == 0 { both } else { loosened(&both) };
    }
    this.error(successors.span, format!("this must give a domain of successors that are {}", shown(&first)))
}

fn with_elements(this: &mut Elaborator, domain: Expr, element: &Type) -> Expr {
    let listed = Type::list(element.clone(), types::capacity(&domain.ty));
    if fits(element_type(&domain), element) { domain } else { this.convert(domain, &listed) }
}
