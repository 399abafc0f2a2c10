//! Checks comparisons, connectives and `if`, leaving out what constants rule out.

use std::collections::VecDeque;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Comparison, Expr, ExprKind, Type};

use super::conversion::common;
use super::expressions::CheckBranch;
use super::{Checked, Elaborator, Unchecked, unless_pending};
use crate::code::{self, truth_of};
use crate::names::Scope;
use crate::types::{fits, join, mentions, shown};

impl<'c> Elaborator<'c> {
    /// Checks a truth value. If its IR is pending it gets a dummy, since its type is known in any case.
    pub fn condition(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let checked = unless_pending(self.expr_of(syntax, &Type::Bool, scope))?;
        Ok(checked.unwrap_or_else(|| self.ir.new_local(&Type::Bool, syntax.span).1))
    }

    pub fn connective(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let span = syntax.span;
        match &syntax.kind {
            K::And(operands) => self.short_circuit(false, operands.iter().map(|it| (it, false)), span, scope),
            K::Or(operands) => self.short_circuit(true, operands.iter().map(|it| (it, false)), span, scope),
            K::Implies(operands) => {
                let premises = (1..).map(|index| index < operands.len());
                self.short_circuit(true, operands.iter().zip(premises), span, scope)
            }
            K::Iff(left, right) => {
                let (left, right) = (self.condition(left, scope), self.condition(right, scope));
                Ok(self.ir.compare(Comparison::Equal, left?, right?, span))
            }
            K::Not(operand) => {
                let operand = self.condition(operand, scope)?;
                Ok(self.ir.not(operand, span))
            }
            _ => self.condition(syntax, scope),
        }
    }

    /// Checks an `or` if `deciding` is true, and otherwise an `and`. Each operand comes with whether it is negated.
    fn short_circuit<'s>(
        &mut self,
        deciding: bool,
        operands: impl Iterator<Item = (&'s ast::Expr, bool)>,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let outer = self.uncertain;
        let mut decided = false;
        let operands = self.each(operands, |this, (syntax, negated)| {
            if decided {
                return this.unreached(|this| this.condition(syntax, scope)).map(|_| None);
            }
            let operand = this.condition(syntax, scope)?;
            // This `not` is implied by `->`, so it gets no span. With the premise's span, `:why` would show it as the
            // premise.
            let operand = if negated { this.ir.not(operand, Span::NOWHERE) } else { operand };
            decided = truth_of(&operand) == Some(deciding);
            this.uncertain += usize::from(truth_of(&operand).is_none());
            Ok(Some(operand))
        });
        self.uncertain = outer;
        Ok(junction(deciding, operands?.into_iter().flatten(), span))
    }

    pub fn comparison(
        &mut self,
        left: &ast::Expr,
        comparison: ast::Comparison,
        right: &ast::Expr,
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let comparison = match comparison {
            ast::Comparison::Equal => Comparison::Equal,
            ast::Comparison::NotEqual => Comparison::NotEqual,
            ast::Comparison::Less => Comparison::Less,
            ast::Comparison::AtMost => Comparison::AtMost,
            ast::Comparison::Greater => Comparison::Greater,
            ast::Comparison::AtLeast => Comparison::AtLeast,
            ast::Comparison::In | ast::Comparison::NotIn => {
                let element = self.expr(left, scope);
                let domain = self.domain(right, scope);
                let (element, domain) = (element?, domain?);
                let contains =
                    self.as_written(element, &domain).and_then(|element| self.contains(element, domain, span))?;
                return Ok(if comparison == ast::Comparison::In { contains } else { self.ir.not(contains, span) });
            }
        };
        let orders = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        let side: CheckBranch = if orders { Self::value } else { Self::expr };
        let (left, right) = (side(self, left, scope), side(self, right, scope));
        let (left, right) = (left?, right?);
        let left = self.as_written(left, &right)?;
        let right = self.as_written(right, &left)?;
        let (left, right, ty) = self.unify_pair(left, right, "the two sides of this comparison")?;
        match &ty {
            Type::Set(_) if orders => self.advise(span, "sets have no order", "for a subset, write `a - b == []`"),
            _ if orders && mentions(&ty, |part| matches!(part, Type::Opaque(_) | Type::Text)) => {
                self.error(span, format!("{} has no order", shown(&ty)))
            }
            _ => Ok(self.ir.compare(comparison, left, right, span)),
        }
    }

    pub fn contains(&mut self, element: Expr, domain: Expr, span: Span) -> Checked<Expr> {
        let member = domain.ty.element().unwrap_or(&Type::Never);
        let Some(both) = join(member, element.ty.required()) else {
            let (element, member) = (shown(&element.ty), shown(member));
            return self.error(span, format!("this looks for {element} among elements that are {member}"));
        };
        let domain = if fits(member, &both) {
            domain
        } else {
            let listed = Type::list(both.clone(), crate::types::capacity(&domain.ty));
            self.ir.convert(domain, &listed)
        };
        let wanted = if let Type::Optional(_) = element.ty { both.optional() } else { both };
        let element = self.ir.convert(element, &wanted);
        let domain = self.ir.searchable(domain);
        Ok(self.ir.node(ExprKind::Contains(element.into(), domain.into()), Type::Bool, span))
    }

    pub fn conditional(
        &mut self,
        arms: &VecDeque<(ast::Expr, ast::Expr)>,
        otherwise: &ast::Expr,
        span: Span,
        scope: &Scope,
        check: CheckBranch<'c>,
    ) -> Checked<Expr> {
        let arms = arms.iter().map(|(condition, value)| (Some(condition), value)).chain([(None, otherwise)]);
        let Arms { taken, ruled_out } = self.arms(arms, scope, |this, value| check(this, value, scope))?;
        let (conditions, values): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
        let values: Vec<_> =
            values.into_iter().enumerate().map(|(arm, it)| self.ir.narrow_branch(it, &conditions[..=arm])).collect();
        let taken: Vec<_> = conditions.into_iter().zip(values).collect();
        let what = "the branches of this `if`";
        let own = self.common_type(taken.iter().map(|(_, value)| value), what)?;
        // The type of a branch that is ruled out still counts, so that the value of a constant never changes whether
        // the result is, say, a list or a set.
        let all = match ruled_out.iter().try_fold(own.clone(), |so_far, value| common(&so_far, &value.ty)) {
            None if !self.setting.generic => self.common_type(taken.iter().map(|it| &it.1).chain(&ruled_out), what)?,
            all => all.unwrap_or(own.clone()),
        };
        let ty = if fits(&own, &all) { own } else { all };
        let mut taken = self.each(taken, |this, (condition, value)| Ok((condition, this.coerce(value, &ty)?)))?;
        let (condition, mut chain) = taken.pop().ok_or(Unchecked::Pending)?;
        if truth_of(&condition).is_none() {
            taken.push((condition, chain.clone()));
        }
        for (condition, value) in taken.into_iter().rev() {
            chain = code::expr(ExprKind::If(condition.into(), value.into(), chain.into()), ty.clone(), span);
        }
        Ok(chain)
    }

    /// Checks the arms of an `if`, of which one without a condition is the `else`.
    pub fn arms<'s, Syntax: 's, T>(
        &mut self,
        arms: impl Iterator<Item = (Option<&'s ast::Expr>, &'s Syntax)>,
        scope: &Scope,
        mut body: impl FnMut(&mut Self, &Syntax) -> Checked<T>,
    ) -> Checked<Arms<T>> {
        let outer = self.uncertain;
        let mut decided = false;
        let mut sorted = Arms { taken: Vec::new(), ruled_out: Vec::new() };
        let checked = self.each(arms, |this, (condition, syntax)| {
            let condition = match condition {
                Some(condition) if decided => {
                    this.unreached(|this| this.condition(condition, scope)).map(|_| code::truth(false, condition.span))
                }
                Some(condition) => this.condition(condition, scope),
                None => Ok(code::truth(!decided, Span::NOWHERE)),
            };
            // After an error in a condition it is unknown which arms are taken, and checking all as if they were could
            // recurse for ever.
            let truth = condition.as_ref().map_or(Some(false), truth_of);
            decided |= truth == Some(true) || condition.is_err();
            if truth == Some(false) {
                sorted.ruled_out.extend(this.unreached(|this| body(this, syntax))?);
                return condition.map(drop);
            }
            this.uncertain += usize::from(truth.is_none());
            sorted.taken.extend(condition.ok().zip(unless_pending(body(this, syntax))?));
            Ok(())
        });
        self.uncertain = outer;
        checked.map(|_| sorted)
    }
}

pub(crate) struct Arms<T> {
    /// The arms that may run, with their conditions. Only the last condition can be a constant.
    pub taken: Vec<(Expr, T)>,
    ruled_out: Vec<T>,
}

/// `or` if `deciding` is true, and otherwise `and`, without the operands that make no difference.
pub(crate) fn junction(deciding: bool, operands: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let mut kept: Vec<Expr> = operands.into_iter().filter(|operand| truth_of(operand) != Some(!deciding)).collect();
    if let Some(last) = kept.iter().position(|operand| truth_of(operand) == Some(deciding)) {
        kept.truncate(last + 1);
    }
    match kept.len() {
        0 => code::truth(!deciding, span),
        1 => kept.remove(0),
        _ => code::expr(if deciding { ExprKind::Or(kept) } else { ExprKind::And(kept) }, Type::Bool, span),
    }
}
