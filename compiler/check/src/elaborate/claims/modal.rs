//! Takes modalities and fixed points apart.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::Type;

use super::programs::Modality;
use super::{ClaimBuilder, ClaimScope, LocalMeaning};
use crate::elaborate::{Actual, Checked, Formal, Unchecked};
use crate::games::{ClaimId, ClaimKind, Recurrence};
use crate::names::Binding;
use crate::quote::{Operator, has_updates};
use crate::types::VARIABLE;

impl ClaimBuilder<'_, '_> {
    /// What has no rule in the game, such as `ifp` or an update, is an atom for the model checker to judge.
    pub(super) fn modal(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<ClaimId> {
        let span = syntax.span;
        match &syntax.kind {
            K::Diamond(program, after) | K::Box(program, after)
                if !has_updates(&self.cx.program(program, &context.scope)?) =>
            {
                let (parts, outer) = (self.claims.parts.len(), std::mem::take(&mut self.has_unplayable_dual));
                let after = self.claim(after, context)?;
                let modality = Modality { universal: matches!(syntax.kind, K::Box(..)), after, span };
                let claim = self.program(modality, program, context)?;
                if !std::mem::replace(&mut self.has_unplayable_dual, outer) {
                    return Ok(claim);
                }
                self.claims.parts.truncate(parts);
                self.atom(syntax, context)
            }
            K::FixedPoint(kind @ (ast::FixedPoint::Least | ast::FixedPoint::Greatest), name, body) => {
                let is_greatest = *kind == ast::FixedPoint::Greatest;
                let heading = format!("{} {}", if is_greatest { "nu" } else { "mu" }, name.text);
                self.fixed_point(heading, is_greatest, span, |this, recurrence| {
                    let read = this.cx.ir.new_local(&VARIABLE, name.span).1;
                    let mut inner = context.clone();
                    let variable = this.cx.quote(Operator::Variable, vec![read], Type::Bool, name.span)?;
                    inner.scope.bind(name, Binding::Value(variable));
                    inner.meanings.push((name.span, LocalMeaning::Variable(recurrence)));
                    this.claim(body, &inner)
                })
            }
            _ => self.atom(syntax, context),
        }
    }

    pub(super) fn can_step(
        &mut self,
        arguments: &[ast::Argument],
        span: Span,
        context: &ClaimScope,
    ) -> Checked<ClaimId> {
        let formals = ["who", "f"].map(|name| Formal { name, has_default: false });
        let [Some(who), Some(after)] = &self.cx.arrange("can_step", &formals, Actual::written(arguments), span)?[..]
        else {
            return Err(Unchecked::Reported);
        };
        let who = self.cx.expr(who.value, &context.scope).and_then(|who| self.cx.group(who))?;
        let form = ClaimKind::CanStep { who: self.leaf(who)?, after: self.claim(after.value, context)? };
        self.needs_position.get_or_insert(span);
        self.add(form, span)
    }

    pub(super) fn fixed_point(
        &mut self,
        name: String,
        is_greatest: bool,
        span: Span,
        body: impl FnOnce(&mut Self, Recurrence) -> Checked<ClaimId>,
    ) -> Checked<ClaimId> {
        let binder = self.add(ClaimKind::FixedPoint(0), span)?;
        let recurrence =
            Recurrence { binder, name, is_greatest, depth: self.fixed_points, variables: self.bound.len() };
        self.fixed_points += 1;
        self.claims.parts[binder].form = ClaimKind::FixedPoint(body(self, recurrence)?);
        self.fixed_points -= 1;
        Ok(binder)
    }
}
