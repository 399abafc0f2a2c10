//! Checks ranges and other domains, and the comprehensions and quantifiers that run through them.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind as K, Quantifier};
use ludex_ir::{Arithmetic, Clause, Expr, ExprKind, Fold, Interval, Type};

use super::{Checked, Elaborator, unless_pending};
use crate::bounds;
use crate::code::{self, is_static};
use crate::effects::Effects;
use crate::names::{Binding, Scope};
use crate::quote::Operator;
use crate::types::{capacity, shown};

/// A `for` with its pattern, or an `if`.
pub(super) type ClauseSyntax<'s> = (Option<&'s ast::Pattern>, &'s ast::Expr);

impl Elaborator<'_> {
    pub fn range(
        &mut self,
        start: &ast::Expr,
        end: &ast::Expr,
        inclusive: bool,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let (first, end) = (self.expr_of(start, &Type::INT, scope), self.expr_of(end, &Type::INT, scope));
        let (first, end) = (first?, end?);
        let last =
            if inclusive { end } else { self.ir.scalar(Arithmetic::Subtract, end, code::integer(1, span), span) };
        let bounds = |bound: &Expr| bound.ty.interval().unwrap_or(bounds::EMPTY);
        let members = Interval::new(bounds(&first).low, bounds(&last).high);
        let most = members.count().filter(|count| *count < 1 << 62).and_then(|count| usize::try_from(count).ok());
        Ok(code::expr(ExprKind::Range(first.into(), last.into()), Type::list(Type::Int(members), most), span))
    }

    /// All values of a type, as a list.
    pub fn every(&mut self, ty: Type, span: Span) -> Checked<Expr> {
        match ty.count().and_then(|count| usize::try_from(count).ok()) {
            Some(count) => Ok(code::expr(ExprKind::Every, Type::list(ty, Some(count)), span)),
            None if ty.is_finite() => {
                self.too_large(span, format!("`{ty}` has more than the limit of 2^{} values", usize::BITS))
            }
            None => {
                self.advise(span, format!("`{ty}` is not finite, so it is no domain"), "use a range, such as `0..9`")
            }
        }
    }

    /// A list, a set or an array.
    pub fn domain(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let K::Tuple(parts) = &syntax.kind else {
            let domain = self.value(syntax, scope)?;
            return self.as_domain(domain);
        };
        let factors = self.each(parts, |this, part| this.domain(part, scope))?;
        if factors.iter().all(|factor| super::types::type_listed(factor).is_some()) {
            return self.tuple(factors, syntax.span);
        }
        let mut clauses = Vec::new();
        let mut parts = Vec::new();
        for factor in factors {
            let (local, part) = self.ir.new_local(element_type(&factor), factor.span);
            clauses.push(Clause::For(local, factor));
            parts.push(part);
        }
        let tuple = self.ir.build_tuple(parts, syntax.span);
        Ok(self.ir.settle(comprehension(clauses, tuple, syntax.span)))
    }

    pub fn as_domain(&mut self, domain: Expr) -> Checked<Expr> {
        let span = domain.span;
        let domain = self.ir.required(domain);
        let message = || format!("expected a range, list, set, array or finite type, found {}", shown(&domain.ty));
        match domain.ty {
            Type::List(..) | Type::Set(_) | Type::Array(..) => Ok(domain),
            Type::Never => Ok(code::expr(ExprKind::Convert(domain.into()), Type::list(Type::Never, Some(0)), span)),
            Type::Int(_) => self.advise(span, message(), "the integers below `n` are written `0..n`"),
            _ => self.error(span, message()),
        }
    }

    /// Checks a comprehension without evaluating it, since whatever takes it may need only a few of its elements.
    pub fn comprehension(
        &mut self,
        element: &ast::Expr,
        clauses: &[ast::Clause],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let clauses = clauses.iter().map(|clause| match clause {
            ast::Clause::For(pattern, domain) => (Some(pattern), domain),
            ast::Clause::If(condition) => (None, condition),
        });
        self.clauses_and_element(clauses, span, scope, |this, scope| this.expr(element, scope))
    }

    fn clauses_and_element<'s>(
        &mut self,
        syntax: impl Iterator<Item = ClauseSyntax<'s>>,
        span: Span,
        scope: &Scope,
        element: impl Fn(&mut Self, &Scope) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let clauses = &Vec::from_iter(syntax);
        self.loop_or_unroll(clauses, span, scope, &element, |this| this.as_loop(clauses, span, scope, &element))
    }

    fn as_loop(
        &mut self,
        syntax: &[ClauseSyntax],
        span: Span,
        scope: &Scope,
        element: impl Fn(&mut Self, &Scope) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let outer = (self.ir.unreached, self.setting.generic);
        let mut is_void = false;
        let list = self.conditionally(|this| {
            let mut clauses = Vec::new();
            let mut conditions = Vec::new();
            let mut scope = scope.clone();
            for &(pattern, syntax) in syntax {
                let Some(pattern) = pattern else {
                    conditions.push(this.condition(syntax, &scope)?);
                    clauses.extend(conditions.last().cloned().map(Clause::If));
                    continue;
                };
                let domain = this.domain(syntax, &scope)?;
                if is_empty(&domain) {
                    // The rest never runs, so it is checked only for its type, and its errors are not reported.
                    (is_void, this.ir.unreached, this.setting.generic) = (true, true, true);
                }
                let (local, member) = this.ir.new_local(element_type(&domain), pattern.span());
                this.warn_if_state_is_hidden(&pattern.names(), &scope);
                this.bind(pattern, Binding::Value(member), &mut scope)?;
                clauses.push(Clause::For(local, domain));
            }
            let element = element(this, &scope)?;
            Ok(comprehension(clauses, this.ir.narrow(element, &conditions), span))
        });
        (self.ir.unreached, self.setting.generic) = outer;
        Ok(match list {
            // The `xor` of no truth values is `false`, and that of no numbers 0.
            Ok(list) if is_void && *element_type(&list) == Type::Bool => {
                Expr { ty: Type::list(Type::Bool, Some(0)), ..code::empty_list(span) }
            }
            _ if is_void => code::empty_list(span),
            _ => unless_pending(list)?.unwrap_or_else(|| code::empty_list(span)),
        })
    }

    /// The list of a body's values, for `forall`, `exists` and `choose`.
    pub fn instances(
        &mut self,
        bindings: &[ast::Binding],
        span: Span,
        scope: &Scope,
        body: impl Fn(&mut Self, &Scope) -> Checked<Expr>,
    ) -> Checked<Expr> {
        if let Some(hidden) = bindings.iter().find_map(|binding| binding.without.as_ref())
            && !self.setting.allows_without
        {
            return self.error(hidden.span(), "`without` has a meaning only inside `evaluation(...)`");
        }
        self.clauses_and_element(
            bindings.iter().map(|binding| (Some(&binding.pattern), &binding.domain)),
            span,
            scope,
            body,
        )
    }

    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        bindings: &[ast::Binding],
        body: &ast::Expr,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let instances = self.instances(bindings, span, scope, |this, scope| {
            let body = this.condition(body, scope)?;
            if this.ir.effects.of(&body).has(Effects::POSITION) {
                this.name_instance(body, bindings, scope)
            } else {
                Ok(body)
            }
        })?;
        let fold = if quantifier == Quantifier::Forall { Fold::All } else { Fold::Any };
        Ok(self.ir.fold(fold, instances, Type::Bool, span))
    }

    /// Records a quantifier's variables with its body, so that an explanation can say which instance it means.
    fn name_instance(&mut self, body: Expr, bindings: &[ast::Binding], scope: &Scope) -> Checked<Expr> {
        let span = body.span;
        let mut names = Vec::new();
        let mut operands = vec![body];
        for name in bindings.iter().flat_map(|binding| binding.pattern.names()) {
            if let Some((_, Binding::Value(value))) = scope.local(&name.text) {
                names.push(name.text.clone());
                operands.push(value.clone());
            }
        }
        self.quote(Operator::Instance(names), operands, Type::Bool, span)
    }
}

pub(crate) fn element_type(domain: &Expr) -> &Type {
    domain.ty.element().unwrap_or(&Type::Never)
}

/// Whether a loop over this domain has no rounds, and no element whose type could be checked.
pub(super) fn is_empty(domain: &Expr) -> bool {
    is_static(domain) && *element_type(domain) == Type::Never
}

pub(crate) fn comprehension(clauses: Vec<Clause>, element: Expr, span: Span) -> Expr {
    let most = clauses.iter().try_fold(1usize, |most, clause| match clause {
        Clause::For(_, domain) => most.checked_mul(capacity(&domain.ty)?),
        _ => Some(most),
    });
    let ty = Type::list(element.ty.clone(), most);
    code::expr(ExprKind::Comprehension(clauses, element.into()), ty, span)
}
