//! Takes the program of a modality apart, so that it is played piece by piece. A star is a fixed point, and `dual` hands
//! the choices to the other player.
//!
//! A name, `if`, `while` or `choose` is played in one move, unless there is a `dual` inside it.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::with_stack;

use super::{ClaimBuilder, ClaimScope};
use crate::code::truth_of;
use crate::elaborate::Checked;
use crate::games::{ChoiceOf, ClaimId, ClaimKind};
use crate::quote::has_dual;

/// `[…] after` if `universal`, and otherwise `<…> after`.
#[derive(Clone, Copy)]
pub(super) struct Modality {
    pub universal: bool,
    pub after: ClaimId,
    pub span: Span,
}

impl ClaimBuilder<'_, '_> {
    pub(super) fn program(
        &mut self,
        modality: Modality,
        program: &ast::Expr,
        context: &ClaimScope,
    ) -> Checked<ClaimId> {
        let Modality { universal, after, span } = modality;
        let before = |this: &mut Self, part: &ast::Expr, after: ClaimId| {
            with_stack(|| this.program(Modality { after, ..modality }, part, context))
        };
        match &program.kind {
            K::Sequence(parts) => parts.iter().try_rfold(after, |after, part| before(self, part, after)),
            K::Choice(parts) => {
                let parts = parts.iter().map(|part| before(self, part, after)).collect::<Checked<_>>()?;
                self.add(ClaimKind::Junction { universal, among: ChoiceOf::Programs, parts }, span)
            }
            K::Test(test) => self.claim(test, context).and_then(|test| self.tested(modality, test)),
            K::Star(body) => self.repetition(modality, program.span, |this, again| before(this, body, again)),
            _ => {
                let whole = self.cx.program(program, &context.scope)?;
                if has_dual(&whole) {
                    return with_stack(|| self.program_with_dual(modality, program, context));
                }
                self.needs_position.get_or_insert(span);
                let program = self.leaf(whole)?;
                self.add(ClaimKind::Modal { universal, program, after }, span)
            }
        }
    }

    fn program_with_dual(&mut self, modality: Modality, program: &ast::Expr, context: &ClaimScope) -> Checked<ClaimId> {
        match &program.kind {
            K::Call(callee, arguments) if self.cx.word(callee, &context.scope) == Some("dual") => {
                self.program(Modality { universal: !modality.universal, ..modality }, &arguments[0].value, context)
            }
            K::If { arms, otherwise } => self.branches(modality, &Vec::from_iter(arms), otherwise, context),
            K::While(condition, body) => {
                let holds = self.claim(condition, context)?;
                let fails = self.add(ClaimKind::Not(holds), condition.span)?;
                let after = self.tested(modality, fails)?;
                self.repetition(Modality { after, ..modality }, program.span, |this, again| {
                    let after = this.program(Modality { after: again, ..modality }, body, context)?;
                    this.tested(Modality { after, ..modality }, holds)
                })
            }
            K::Choose(bindings, body) => {
                let inside = self.with_own_variables(modality)?;
                let body = |this: &mut Self, context: &ClaimScope| this.program(inside, body, context);
                self.quantified(modality.universal, bindings, &body, modality.span, context)
            }
            _ => {
                let expansion = match &program.kind {
                    K::Let { pattern, value, body } => Some(self.unfold_let(pattern, value, body, context)?),
                    _ => self.unfold(program, context)?,
                };
                let Some(expansion) = expansion else {
                    self.has_unplayable_dual = true;
                    return Ok(modality.after);
                };
                let inside = self.with_own_variables(modality)?;
                self.enter(expansion, |this, body, context| this.program(inside, body, context))
            }
        }
    }

    /// `if c then π else ρ` is `?c; π | ?not c; ρ`, unless constants decide it.
    fn branches(
        &mut self,
        modality: Modality,
        arms: &[&(ast::Expr, ast::Expr)],
        otherwise: &ast::Expr,
        context: &ClaimScope,
    ) -> Checked<ClaimId> {
        let Some(((condition, then), rest)) = arms.split_first() else {
            return self.program(modality, otherwise, context);
        };
        let others = |this: &mut Self| with_stack(|| this.branches(modality, rest, otherwise, context));
        match truth_of(&self.cx.condition(condition, &context.scope)?) {
            Some(true) => self.program(modality, then, context),
            Some(false) => others(self),
            None => {
                let holds = self.claim(condition, context)?;
                let fails = self.add(ClaimKind::Not(holds), condition.span)?;
                let cases = [(holds, self.program(modality, then, context)?), (fails, others(self)?)];
                let parts = cases.into_iter().map(|(test, after)| self.tested(Modality { after, ..modality }, test));
                let parts = parts.collect::<Checked<_>>()?;
                let universal = modality.universal;
                self.add(ClaimKind::Junction { universal, among: ChoiceOf::Programs, parts }, modality.span)
            }
        }
    }

    fn tested(&mut self, Modality { universal, after, span }: Modality, test: ClaimId) -> Checked<ClaimId> {
        if universal {
            self.add(ClaimKind::Implies(test, after), span)
        } else {
            self.junction(true, vec![test, after], span)
        }
    }

    /// `round` makes the claim of one more round, given the claim that follows it.
    fn repetition(
        &mut self,
        Modality { universal, after, span }: Modality,
        program: Span,
        round: impl FnOnce(&mut Self, ClaimId) -> Checked<ClaimId>,
    ) -> Checked<ClaimId> {
        self.fixed_point("the repetition".to_string(), universal, span, |this, recurrence| {
            let again = this.add(ClaimKind::Variable(recurrence), program)?;
            let parts = vec![after, round(this, again)?];
            this.add(ClaimKind::Junction { universal, among: ChoiceOf::Repetitions, parts }, span)
        })
    }

    /// The modality for a program that binds variables, of which what comes after it knows nothing.
    fn with_own_variables(&mut self, modality: Modality) -> Checked<Modality> {
        let after = self.add(ClaimKind::Unbind { variables: self.bound.len(), body: modality.after }, modality.span)?;
        Ok(Modality { after, ..modality })
    }
}
