//! Follows the names in a formula to their definitions, so that the game goes on inside those.

use std::rc::Rc;
use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K};
use ludex_ir::{Local, Type, with_stack};

use super::{ClaimBuilder, ClaimScope, LocalMeaning};
use crate::elaborate::{Actual, Checked, Elaborator, Formal};
use crate::games::{ClaimId, ClaimKind, ClaimLeaf};
use crate::names::{Binding, Declaration, Found, Routine, Scope};
use crate::types::PROGRAM;

/// The body that a name or call expands to, with the values that must be computed before entering it.
pub(super) struct Expansion {
    syntax: ast::Expr,
    context: ClaimScope,
    lets: Vec<(Local, ClaimLeaf)>,
}

/// Whether a definition's body has connectives to play on. If not, the call itself is the atom, which reads better.
fn has_parts(body: &ast::Expr) -> bool {
    !matches!(body.kind, K::Compare(..) | K::Index(..) | K::Field(..))
}

impl ClaimBuilder<'_, '_> {
    /// A name, a call, or anything else that has no connective at its top.
    pub(super) fn named(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<ClaimId> {
        if let Some(LocalMeaning::Variable(recurrence)) = context.meaning(syntax) {
            return self.add(ClaimKind::Variable(recurrence.clone()), syntax.span);
        }
        if let K::Call(callee, arguments) = &syntax.kind
            && self.cx.word(callee, &context.scope) == Some("can_step")
        {
            return self.can_step(arguments, syntax.span, context);
        }
        match self.unfold(syntax, context)? {
            Some(expansion) => self.enter(expansion, Self::claim),
            None => self.atom(syntax, context),
        }
    }

    pub(super) fn list(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<Vec<ClaimId>> {
        match &syntax.kind {
            K::List(items) => self.claims(items, context),
            K::Arithmetic(first, operations) => {
                let lists = [&**first].into_iter().chain(operations.iter().map(|operation| &operation.operand));
                Ok(lists.map(|list| self.list(list, context)).collect::<Checked<Vec<_>>>()?.concat())
            }
            _ => match self.unfold(syntax, context)? {
                Some(Expansion { syntax, context, lets }) if lets.is_empty() => {
                    with_stack(|| self.list(&syntax, &context))
                }
                _ => {
                    let advice = "write them out, as in `[p, p -> q]`, here or in a `def`";
                    self.cx.advise(syntax.span, "the formulas of this list cannot be told apart", advice)
                }
            },
        }
    }

    pub(super) fn unfold_let(
        &mut self,
        pattern: &ast::Pattern,
        value: &ast::Expr,
        body: &ast::Expr,
        context: &ClaimScope,
    ) -> Checked<Expansion> {
        let mut expansion = Expansion { syntax: body.clone(), context: context.clone(), lets: Vec::new() };
        let binding = self.cx.argument(value, &context.scope)?;
        self.bind_at_once(pattern, binding, &mut expansion).map(|()| expansion)
    }

    pub(super) fn enter(
        &mut self,
        Expansion { syntax, context, lets }: Expansion,
        take_apart: impl FnOnce(&mut Self, &ast::Expr, &ClaimScope) -> Checked<ClaimId>,
    ) -> Checked<ClaimId> {
        let outside = self.bound.len();
        self.bound.extend(lets.iter().map(|(variable, _)| (*variable, false)));
        let body = take_apart(self, &syntax, &context)?;
        self.bound.truncate(outside);
        lets.into_iter()
            .try_rfold(body, |body, (variable, value)| self.add(ClaimKind::Let { variable, value, body }, syntax.span))
    }

    pub(super) fn unfold(&mut self, syntax: &ast::Expr, context: &ClaimScope) -> Checked<Option<Expansion>> {
        let plain =
            |syntax: &ast::Expr, context| Ok(Some(Expansion { syntax: syntax.clone(), context, lets: Vec::new() }));
        if let Some(LocalMeaning::Argument(argument)) = context.meaning(syntax) {
            return plain(&argument.0, argument.1.clone());
        }
        let (callee, arguments) =
            if let K::Call(callee, arguments) = &syntax.kind { (&**callee, &arguments[..]) } else { (syntax, &[][..]) };
        let K::Name(name) = &callee.kind else { return Ok(None) };
        if let Some(Found::Declared(home, entry)) = context.scope.find(name)
            && let Declaration::Constant(constant) = &entry.declaration
            && matches!(constant.pattern, ast::Pattern::Name(_))
            && matches!(syntax.kind, K::Name(_))
        {
            return plain(&constant.value, ClaimScope::of(Scope::of(home)));
        }
        match self.cx.operand(callee, &context.scope)? {
            Binding::Routine(routine) => self.unfold_call(&routine, arguments, syntax.span, context),
            _ => Ok(None),
        }
    }

    /// A recursive call stays an atom, since only play could tell where the recursion ends.
    fn unfold_call(
        &mut self,
        routine: &Routine,
        arguments: &[ast::Argument],
        span: Span,
        context: &ClaimScope,
    ) -> Checked<Option<Expansion>> {
        let definition = &routine.definition;
        let home = &routine.home;
        let (DefinitionKind::Def(body) | DefinitionKind::Program(body)) = &definition.kind else { return Ok(None) };
        let recurs = context.unfolding.iter().any(|outer| Arc::ptr_eq(outer, definition));
        if recurs || routine.is_coin || !has_parts(body) || self.cx.asks_the_referee(routine) {
            return Ok(None);
        }
        let name = &definition.name.text;
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let actuals = self.cx.actuals(arguments, &context.scope, Elaborator::argument)?;
        let bindings = self.cx.bind_parameters(name, parameters, actuals, home, span)?;
        let formals: Vec<_> = parameters.iter().map(Formal::of).collect();
        let written = self.cx.arrange(name, &formals, Actual::written(arguments), span)?;
        let unfolding = [&context.unfolding[..], std::slice::from_ref(definition)].concat();
        let inner = ClaimScope { unfolding, ..ClaimScope::of(home.clone()) };
        let mut expansion = Expansion { syntax: body.clone(), context: inner, lets: Vec::new() };
        for ((parameter, binding), written) in parameters.iter().zip(bindings).zip(written) {
            match (&parameter.pattern, &binding) {
                (ast::Pattern::Name(name), Binding::Value(value) | Binding::Delayed(value))
                    if [Type::Bool, PROGRAM].contains(&value.ty)
                        || matches!(value.ty, Type::List(..)) && self.holds_letters(value) =>
                {
                    let argument = written.map(|written| Rc::new((written.value.clone(), context.clone())));
                    expansion
                        .context
                        .meanings
                        .extend(argument.map(|argument| (name.span, LocalMeaning::Argument(argument))));
                    expansion.context.scope.bind(name, binding);
                }
                _ => self.bind_at_once(&parameter.pattern, binding, &mut expansion)?,
            }
        }
        Ok(Some(expansion))
    }

    /// Whether this is a list of formulas in a propositional game, such as a tableau.
    fn holds_letters(&self, list: &ludex_ir::Expr) -> bool {
        self.is_propositional && matches!(list.ty.element(), Some(Type::Bool | Type::Never))
    }

    fn bind_at_once(&mut self, pattern: &ast::Pattern, binding: Binding, expansion: &mut Expansion) -> Checked<()> {
        let binding = match binding {
            Binding::Value(value) if self.cx.ir.effects.of(&value).varies() => {
                let (variable, read) = self.cx.ir.new_local(&value.ty, value.span);
                expansion.lets.push((variable, self.leaf(value)?));
                Binding::Value(read)
            }
            other => other,
        };
        self.cx.bind(pattern, binding, &mut expansion.context.scope)
    }
}
