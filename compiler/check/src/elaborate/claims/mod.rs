//! Splits a formula into the parts that a logic game is played on. Ordinary checking would not do, since it folds
//! constants, which leaves nothing to play for.

mod definitions;
mod modal;
mod programs;

use std::rc::Rc;
use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Callee, Expr, ExprKind, Local, with_stack};

use super::domains::{element_type, is_empty};
use super::{Checked, Elaborator};
use crate::code;
use crate::games::{ChoiceOf, Claim, ClaimId, ClaimKind, ClaimLeaf, Claims, Recurrence};
use crate::names::{Binding, Scope};
use crate::types::VARIABLE;

const MAX_PARTS: usize = 1 << 18;

/// What a local name stands for, where that is more than its value.
#[derive(Clone)]
enum LocalMeaning {
    /// An argument, which is taken apart wherever it is used.
    Argument(Rc<(ast::Expr, ClaimScope)>),
    Variable(Recurrence),
}

/// What the names in a piece of syntax mean.
#[derive(Clone)]
struct ClaimScope {
    scope: Scope,
    /// By the span at which each name is bound, innermost last.
    meanings: Vec<(Span, LocalMeaning)>,
    /// The definitions that the syntax lies in.
    unfolding: Vec<Arc<ast::Definition>>,
}

pub(crate) struct ClaimBuilder<'e, 'c> {
    cx: &'e mut Elaborator<'c>,
    pub claims: Claims,
    /// The first leaf that depends on the position.
    pub needs_position: Option<Span>,
    /// The locals from here on are the formula's own.
    first_local: usize,
    /// The variables that are bound at this point of the formula, each with whether a player chose it.
    bound: Vec<(Local, bool)>,
    fixed_points: usize,
    is_propositional: bool,
    /// Set on meeting a `dual` that cannot be reached by taking its program apart, as in a recursive one.
    has_unplayable_dual: bool,
}

impl<'e, 'c> ClaimBuilder<'e, 'c> {
    pub fn new(cx: &'e mut Elaborator<'c>, is_propositional: bool) -> ClaimBuilder<'e, 'c> {
        let first_local = cx.ir.locals.len();
        let claims = Claims::default();
        ClaimBuilder {
            cx,
            claims,
            needs_position: None,
            first_local,
            bound: Vec::new(),
            fixed_points: 0,
            is_propositional,
            has_unplayable_dual: false,
        }
    }

    /// The formula has been checked for its type.
    pub fn formula(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<ClaimId> {
        self.claim(syntax, &ClaimScope::of(scope.clone()))
    }

    /// The list has been checked for its type.
    pub fn formulas(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Vec<ClaimId>> {
        self.list(syntax, &ClaimScope::of(scope.clone()))
    }

    /// The whole formula as one leaf.
    pub fn whole(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<ClaimLeaf> {
        self.cx.condition(syntax, scope).and_then(|whole| self.leaf(whole))
    }

    fn leaf(&mut self, expr: Expr) -> Checked<ClaimLeaf> {
        let span = expr.span;
        if self.cx.ir.effects.of(&expr).varies() {
            self.needs_position.get_or_insert(span);
        }
        let variables = code::free_locals(std::slice::from_ref(&expr));
        if variables.iter().any(|local| self.cx.ir.locals[local.0] == VARIABLE) {
            let advice = "in a game it may stand under connectives, quantifiers, modalities, tests and `can_step`";
            return self.cx.advise(span, "there is no move for a fixed-point variable inside this", advice);
        }
        if variables.iter().any(|local| local.0 < self.first_local) {
            return self.cx.error(span, "the formula of a game can use only constants from outside it");
        }
        Ok(ClaimLeaf { callee: Callee::new(self.cx.ir.lifted("a formula", expr)), variables })
    }

    fn add(&mut self, form: ClaimKind, span: Span) -> Checked<ClaimId> {
        self.cx.poll()?;
        if self.claims.parts.len() == MAX_PARTS {
            return self.cx.too_large(span, format!("the formula has more than the limit of {MAX_PARTS} parts"));
        }
        self.claims.parts.push(Claim { form, span });
        Ok(self.claims.parts.len() - 1)
    }

    fn junction(&mut self, universal: bool, parts: Vec<ClaimId>, span: Span) -> Checked<ClaimId> {
        self.add(ClaimKind::Junction { universal, among: ChoiceOf::Operands, parts }, span)
    }

    fn claim(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<ClaimId> {
        with_stack(|| self.claim_by_kind(syntax, context))
    }

    fn claims<'s>(
        &mut self,
        all: impl IntoIterator<Item = &'s ast::Expr>,
        context: &ClaimScope,
    ) -> Checked<Vec<ClaimId>> {
        all.into_iter().map(|syntax| self.claim(syntax, context)).collect()
    }

    fn claim_by_kind(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<ClaimId> {
        let span = syntax.span;
        match &syntax.kind {
            K::Not(operand) => self.claim(operand, context).and_then(|operand| self.add(ClaimKind::Not(operand), span)),
            K::And(operands) | K::Or(operands) => {
                let parts = self.claims(operands, context)?;
                self.junction(matches!(syntax.kind, K::And(_)), parts, span)
            }
            K::Implies(operands) => {
                let parts = self.claims(operands, context)?;
                let mut premises = operands.iter().zip(&parts).rev().skip(1);
                premises.try_fold(parts[parts.len() - 1], |conclusion, (written, premise)| {
                    self.add(ClaimKind::Implies(*premise, conclusion), written.span.to(span))
                })
            }
            K::Iff(left, right) => {
                let (left, right) = (self.claim(left, context)?, self.claim(right, context)?);
                self.both_implications([(left, right), (right, left)], span)
            }
            K::If { arms, otherwise } => self.cases(&arms.iter().collect::<Vec<_>>(), otherwise, span, context),
            K::Quantified(quantifier, bindings, body) => {
                let body = |this: &mut Self, context: &ClaimScope| this.claim(body, context);
                self.quantified(*quantifier == ast::Quantifier::Forall, bindings, &body, span, context)
            }
            K::Let { pattern, value, body } => {
                self.unfold_let(pattern, value, body, context).and_then(|body| self.enter(body, Self::claim))
            }
            K::Diamond(..) | K::Box(..) | K::FixedPoint(..) => self.modal(syntax, context),
            _ => self.named(syntax, context),
        }
    }

    fn atom(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<ClaimId> {
        let atom = self.cx.condition(syntax, &context.scope)?;
        self.leaf(atom).and_then(|atom| self.add(ClaimKind::Atom(atom), syntax.span))
    }

    fn both_implications(&mut self, pairs: [(ClaimId, ClaimId); 2], span: Span) -> Checked<ClaimId> {
        let parts =
            pairs.into_iter().map(|(premise, conclusion)| self.add(ClaimKind::Implies(premise, conclusion), span));
        parts.collect::<Checked<_>>().and_then(|parts| self.junction(true, parts, span))
    }

    /// `if c then a else b` is `(c -> a) and (not c -> b)`, unless constants decide it.
    fn cases(
        &mut self,
        arms: &[&(ast::Expr, ast::Expr)],
        otherwise: &ast::Expr,
        span: Span,
        context: &ClaimScope,
    ) -> Checked<ClaimId> {
        let Some(((condition, then), rest)) = arms.split_first() else { return self.claim(otherwise, context) };
        let others = |this: &mut Self| with_stack(|| this.cases(rest, otherwise, span, context));
        match code::truth_of(&self.cx.condition(condition, &context.scope)?) {
            Some(true) => self.claim(then, context),
            Some(false) => others(self),
            None => {
                let holds = self.claim(condition, context)?;
                let then = self.claim(then, context)?;
                let others = others(self)?;
                let fails = self.add(ClaimKind::Not(holds), condition.span)?;
                self.both_implications([(holds, then), (fails, others)], span)
            }
        }
    }

    fn quantified(
        &mut self,
        universal: bool,
        bindings: &[ast::Binding],
        body: &dyn Fn(&mut Self, &ClaimScope) -> Checked<ClaimId>,
        span: Span,
        context: &ClaimScope,
    ) -> Checked<ClaimId> {
        let Some((binding, rest)) = bindings.split_first() else { return body(self, context) };
        let domain = self.cx.domain(&binding.domain, &context.scope)?;
        if is_empty(&domain) {
            return self.junction(universal, Vec::new(), span);
        }
        let hidden = binding.without.iter().flat_map(ast::Pattern::names).map(|name| self.hidden(name, &context.scope));
        let hidden = hidden.collect::<Checked<_>>()?;
        let mut inner = context.clone();
        let (variable, read) = self.cx.ir.new_local(element_type(&domain), binding.pattern.span());
        self.cx.bind(&binding.pattern, Binding::Value(read), &mut inner.scope)?;
        let domain = self.leaf(domain)?;
        self.bound.push((variable, true));
        let body = with_stack(|| self.quantified(universal, rest, body, span, &inner))?;
        self.bound.pop();
        self.add(
            ClaimKind::Quantified { universal, name: written(&binding.pattern), variable, domain, hidden, body },
            span,
        )
    }

    fn hidden(&mut self, name: &ast::Name, scope: &Scope) -> Checked<Local> {
        match scope.local(&name.text) {
            Some((_, Binding::Value(Expr { kind: ExprKind::Local(local), .. })))
                if self.bound.contains(&(*local, true)) =>
            {
                Ok(*local)
            }
            _ => {
                self.cx.error(name.span, format!("`{}` is not the variable of a quantifier around this one", name.text))
            }
        }
    }
}

impl ClaimScope {
    fn of(scope: Scope) -> ClaimScope {
        ClaimScope { scope, meanings: Vec::new(), unfolding: Vec::new() }
    }

    fn meaning(&self, syntax: &ast::Expr) -> Option<&LocalMeaning> {
        let K::Name(name) = &syntax.kind else { return None };
        let (bound, _) = self.scope.local(name)?;
        self.meanings.iter().rfind(|(span, _)| *span == bound.span).map(|(_, meaning)| meaning)
    }
}

fn written(pattern: &ast::Pattern) -> String {
    match pattern {
        ast::Pattern::Name(name) => name.text.to_string(),
        ast::Pattern::Wildcard(_) => "_".to_string(),
        ast::Pattern::Tuple(parts, _) => format!("({})", parts.iter().map(written).collect::<Vec<_>>().join(", ")),
    }
}
