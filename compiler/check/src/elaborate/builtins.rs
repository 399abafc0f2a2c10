//! Checks the built-in functions on values.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast;
use ludex_ir::{Arithmetic, Clause, Expr, ExprKind, Fold, Type};

use super::arguments::{Actual, Formal};
use super::domains::{comprehension, element_type};
use super::{Checked, Elaborator, Stop};
use crate::bounds;
use crate::code::{self, Lets, is_simple};
use crate::names::{Binding, Scope};
use crate::shapes::{self, PROGRAM, STRATEGY, fits, is_number, join, lengths, loosened, shown};
use crate::signatures::{Builtin, Primitive, Signature};

pub(crate) fn formals(signature: &Signature) -> Vec<Formal<'static>> {
    signature.parameters.iter().map(|it| Formal { name: it.name, has_default: it.default.is_some() }).collect()
}

impl Elaborator<'_> {
    pub(super) fn primitive(&mut self, primitive: Primitive, span: Span) -> Checked<Type> {
        Ok(match primitive {
            Primitive::Bool => Type::Bool,
            Primitive::Int => Type::INT,
            Primitive::Rational => Type::Rational,
            Primitive::Player => Type::Enum(self.players(span)?),
            Primitive::Program => PROGRAM,
            Primitive::Strategy => STRATEGY,
        })
    }

    pub(crate) fn player(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let ty = Type::Enum(self.players(syntax.span)?);
        self.expr_of(syntax, &ty, scope)
    }

    /// A player, or a list or set of players.
    pub(crate) fn group(&mut self, value: Expr) -> Checked<Expr> {
        let (player, value) = (Type::Enum(self.players(value.span)?), self.required(value));
        match value.ty.element().unwrap_or(&value.ty).required() {
            found if !fits(found, &player) => {
                let message = format!("expected a player, or a list or set of players, found {}", shown(&value.ty));
                self.error(value.span, message)
            }
            _ => Ok(match &value.ty {
                Type::Set(_) => self.convert(value, &Type::Set(Arc::new(player))),
                Type::List(..) | Type::Array(..) => {
                    let list = Type::list(player, shapes::capacity(&value.ty));
                    self.convert(value, &list)
                }
                _ => value,
            }),
        }
    }

    pub(super) fn builtin(&mut self, signature: &'static Signature, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        let name = signature.name;
        match signature.builtin {
            Builtin::Query(..) => return self.query(signature, actuals, span),
            Builtin::Fold(fold @ (Fold::Min | Fold::Max)) if actuals.len() > 1 => {
                return self.extreme(fold, actuals, span);
            }
            Builtin::Word(example) => {
                return self.advise(
                    span,
                    format!("`{name}` cannot stand alone"),
                    format!("write it as in `{example}`"),
                );
            }
            Builtin::Ties(_) => return self.error(span, format!("`{name}` is for `solve(ties = {name})`")),
            Builtin::Again => return self.error(span, "`again()` is a statement, which has no value"),
            _ => {}
        }
        let mut actuals = self.arrange(name, &formals(signature), actuals, span)?.into_iter().flatten();
        let Some(first) = actuals.next() else { return self.of_position(signature, span) };
        let argument = self.expr_of_binding(first.value, "this argument", first.span)?;
        let argument = self.required(argument);
        match (&signature.builtin, actuals.next()) {
            (Builtin::Fold(fold), _) => self.reduction(*fold, name, argument, span),
            (Builtin::Reach, Some(successors)) => self.reach(argument, successors, span),
            (Builtin::Abs, _) => self.absolute(argument, span),
            (Builtin::Index | Builtin::Next | Builtin::Other, _) => self.of_member(signature, argument, span),
            _ => self.error(span, format!("`{name}` can only be called by its name")),
        }
    }

    fn reduction(&mut self, fold: Fold, name: &str, domain: Expr, span: Span) -> Checked<Expr> {
        let mut domain = self.as_domain(domain)?;
        if matches!(fold, Fold::Sum | Fold::Xor | Fold::Min | Fold::Max) {
            domain = self.without_none(domain);
        }
        let (element, count) = (element_type(&domain).clone(), lengths(&domain.ty));
        let interval = element.interval().filter(|_| is_number(&element));
        let ty = match (fold, interval, &element) {
            (Fold::Length, ..) if count.low == count.high && is_simple(&domain) => {
                return Ok(code::integer(count.low, span));
            }
            (Fold::Length, ..) => Type::Int(count),
            (Fold::Distinct, ..) | (Fold::Xor, _, Type::Bool) => Type::Bool,
            (Fold::Sum, Some(term), _) => Type::Int(bounds::sum(term, count)),
            (Fold::Xor, Some(term), _) => Type::Int(bounds::xor(term)),
            (Fold::Sum, _, Type::Rational) | (Fold::First, ..) => element,
            (Fold::Sum, _, Type::Bool) => {
                return self.advise(
                    domain.span,
                    "`sum` needs numbers, not `bool`",
                    "to count, write `len(x for x in D if c)`",
                );
            }
            (Fold::Min | Fold::Max, ..) if !matches!(element, Type::Set(_) | Type::Opaque(_)) => element,
            _ => {
                return self
                    .error(domain.span, format!("`{name}` is not defined for elements that are {}", shown(&element)));
            }
        };
        Ok(self.fold(fold, domain, ty, span))
    }

    /// The same elements, each of which fails if it is `none`.
    fn without_none(&mut self, domain: Expr) -> Expr {
        let Type::Optional(_) = element_type(&domain) else { return domain };
        let (span, (local, member)) = (domain.span, self.new_local(element_type(&domain), domain.span));
        comprehension(vec![Clause::For(local, domain)], self.required(member), span)
    }

    /// `min` or `max` of several arguments.
    fn extreme(&mut self, fold: Fold, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        let values = self.each(actuals, |this, actual| {
            let value = this.expr_of_binding(actual.value, "this argument", actual.span)?;
            Ok(this.required(value))
        })?;
        let (operation, name) = if fold == Fold::Min { (Arithmetic::Min, "min") } else { (Arithmetic::Max, "max") };
        if values.iter().all(|value| is_number(&value.ty)) {
            return values.into_iter().reduce(|a, b| self.scalar(operation, a, b, span)).ok_or(Stop::Reported);
        }
        let (values, _) = self.unify(values, &format!("the arguments of `{name}`"))?;
        let list = self.list(values, span)?;
        self.reduction(fold, name, list, span)
    }

    fn absolute(&mut self, number: Expr, span: Span) -> Checked<Expr> {
        if !is_number(&number.ty) {
            return self.error(number.span, format!("`abs` needs a number, but this is {}", shown(&number.ty)));
        }
        let mut lets = Lets::default();
        let number = self.share(&mut lets, number);
        let (interval, negated) = (number.ty.interval(), self.negate(number.clone(), span)?);
        let mut greater = self.scalar(Arithmetic::Max, number, negated, span);
        if let Some(interval) = interval {
            greater.ty = Type::Int(bounds::absolute(interval));
        }
        Ok(lets.around(greater))
    }

    /// `index`, `next` and `other`, which count with the places of an enumeration's members.
    fn of_member(&mut self, signature: &Signature, member: Expr, span: Span) -> Checked<Expr> {
        let (name, ty) = (signature.name, member.ty.clone());
        let count = match &ty {
            Type::Enum(enumeration) => enumeration.members.len() as i64,
            Type::Never => return Ok(member),
            _ => {
                let message =
                    format!("`{name}` needs a player or a member of an enumeration, but this is {}", shown(&ty));
                return self.error(member.span, message);
            }
        };
        let (place, int) = (self.convert(member, &Type::int(0, count - 1)), |int| code::integer(int, span));
        let place = match signature.builtin {
            Builtin::Index => return Ok(Expr { span, ..place }),
            _ if count == 2 => self.scalar(Arithmetic::Subtract, int(1), place, span),
            Builtin::Other => {
                let message = format!("`other` needs exactly two players, but `{ty}` has {count}");
                return self.advise(span, message, "`next(p)` is the player after `p`");
            }
            _ => {
                let following = self.scalar(Arithmetic::Add, place, int(1), span);
                self.scalar(Arithmetic::Remainder, following, int(count), span)
            }
        };
        Ok(self.convert(place, &ty))
    }

    /// The members' type is found from above: whatever bounds the successors of any value bounds them all.
    fn reach(&mut self, start: Expr, successors: Actual, span: Span) -> Checked<Expr> {
        const MAX_ROUNDS: usize = 4;
        if matches!(start.ty, Type::Tuple(_) | Type::Int(_) | Type::Enum(_)) {
            let message = format!("`reach` starts from a domain, but this is {}", shown(&start.ty));
            return self.advise(start.span, message, "for a single element, write it in brackets: `[x]`");
        }
        let start = self.as_domain(start)?;
        let first = element_type(&start).clone();
        if first == Type::Never {
            return Ok(self.convert(start, &Type::Set(Arc::new(first))));
        }
        let mut member = loosened(&first);
        for round in 0..MAX_ROUNDS {
            let (local, read) = self.new_local(&member, span);
            let actual = Actual { name: None, value: Binding::Value(read), span };
            let next =
                self.perhaps(|this| this.apply(successors.value.clone(), "this", vec![actual], successors.span))?;
            let next = self.as_domain(next)?;
            let next = if let Type::Optional(_) = first { next } else { self.without_none(next) };
            let Some(both) = join(&first, element_type(&next)) else { break };
            let both = if both.count().is_some_and(|count| count < 1 << 32) { both } else { loosened(&both) };
            if fits(&both, &member) && (round > 0 || both == member) {
                let [start, next] = [start, next].map(|domain| self.with_elements(domain, &member));
                let kind = ExprKind::Reach(start.into(), local, next.into());
                return Ok(self.settle(code::expr(kind, Type::Set(Arc::new(member)), span)));
            }
            member = if round == 0 { both } else { loosened(&both) };
        }
        self.error(successors.span, format!("this must give a domain of successors that are {}", shown(&first)))
    }

    fn with_elements(&mut self, domain: Expr, element: &Type) -> Expr {
        let listed = Type::list(element.clone(), shapes::capacity(&domain.ty));
        if fits(element_type(&domain), element) { domain } else { self.convert(domain, &listed) }
    }
}
