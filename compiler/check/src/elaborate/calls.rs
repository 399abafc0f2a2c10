//! Checks calls, and names that are used without brackets.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K};
use ludex_ir::{Expr, ExprKind, Type};

use super::arguments::{Actual, Formal};
use super::{Checked, Elaborator, Unchecked};
use crate::built_ins::Call;
use crate::code::Lets;
use crate::games;
use crate::names::{Binding, Lambda, Scope};
use crate::types::shown;

impl Elaborator<'_> {
    /// The value of a name, or of something else that [`Elaborator::operand`] has read.
    pub fn use_binding(&mut self, binding: Binding, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        match binding {
            Binding::Value(value) | Binding::Mutable(value) | Binding::Delayed(value) => Ok(value),
            Binding::Move(name) => self.step(name, written_name(syntax), None, syntax.span, scope),
            _ => self.expr_of_binding(binding, &format!("`{}`", written_name(syntax)), syntax.span),
        }
    }

    pub fn expr_of_binding(&mut self, binding: Binding, what: &str, span: Span) -> Checked<Expr> {
        match binding {
            Binding::Value(value) | Binding::Mutable(value) | Binding::Delayed(value) => Ok(value),
            Binding::Type(ty) => self.every(ty, span),
            Binding::Lambda(_) => self.error(span, "a function can only be called or passed as an argument"),
            _ => self.apply(binding, what, Vec::new(), span),
        }
    }

    pub fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Argument],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let binding = match &callee.kind {
            K::Field(base, name)
                if self.word(base, scope) != Some("std") && games::operand_named(base, scope).is_none() =>
            {
                let whole = self.value(base, scope)?;
                return self.member(whole, name, Some(arguments), span, scope);
            }
            _ => self.operand(callee, scope),
        };
        let name = written_name(callee);
        let binding = match (binding, scope.move_named(name)) {
            (Ok(Binding::Move(name)), _) | (Ok(Binding::Value(_)), Some(name)) => {
                return self.step(name, written_name(callee), Some(arguments), span, scope);
            }
            (Ok(Binding::Shared(shared)), Some(name)) if matches!(shared.meanings[0], Binding::Value(_)) => {
                return self.step(name, written_name(callee), Some(arguments), span, scope);
            }
            (Ok(Binding::BuiltIn(built_in)), _) => return self.call_built_in(built_in, arguments, span, scope),
            // The library's `always(p, m)`, a strategy for repeated games, leaves `always(f)` its meaning.
            (Ok(Binding::Routine(routine)), _)
                if routine.home.namespace.is_library
                    && let Some(temporal) = scope.built_in(name).filter(|it| it.is_temporal())
                    && temporal.parameters.len() == arguments.len() =>
            {
                return self.call_built_in(temporal, arguments, span, scope);
            }
            (binding, _) => binding?,
        };
        if let Binding::Routine(routine) = &binding
            && routine.home.namespace.is_library
        {
            self.warn_if_knowledge_is_ignored(&routine.definition.name.text, span, scope);
        }
        let actuals = self.actuals(arguments, scope, Self::argument)?;
        self.apply(binding, &format!("`{name}`"), actuals, span)
    }

    pub fn actuals<'s>(
        &mut self,
        arguments: &'s [ast::Argument],
        scope: &Scope,
        check: fn(&mut Self, &ast::Expr, &Scope) -> Checked<Binding>,
    ) -> Checked<Vec<Actual<'s>>> {
        self.each(arguments, |this, ast::Argument { name, value }| {
            Ok(Actual { name: name.as_ref(), value: check(this, value, scope)?, span: value.span })
        })
    }

    pub fn fold_argument(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Binding> {
        match &syntax.kind {
            K::Comprehension(element, clauses) => self.comprehension(element, clauses, syntax.span, scope),
            _ => self.expr(syntax, scope),
        }
        .map(Binding::Value)
    }

    pub fn apply(&mut self, callee: Binding, what: &str, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        match callee {
            Binding::Routine(routine) if matches!(routine.definition.kind, DefinitionKind::Proc(_)) => {
                self.advise(span, format!("{what} is a `proc`, which has no value"), "call it as a statement")
            }
            Binding::Routine(routine) if self.asks_the_referee(&routine) || self.asks_who_wins_plays(&routine) => {
                let player =
                    self.arrange("wins", &[Formal { name: "p", has_default: false }], actuals, span)?.remove(0);
                let player = self.expr_of_binding(player.ok_or(Unchecked::Reported)?.value, "this argument", span)?;
                if self.asks_the_referee(&routine) {
                    self.refereed_win(player, span)
                } else {
                    self.forced_win(player, span)
                }
            }
            Binding::Routine(routine) => self.call_routine(&routine, actuals, span),
            Binding::Lambda(lambda) => self.call_lambda(&lambda, actuals, span),
            Binding::BuiltIn(built_in) => self.apply_built_in(Call { built_in, actuals, span }),
            Binding::Game(game, home) => games::call_game(self, &game, &home, actuals, span),
            Binding::Type(Type::Record(record)) => {
                let formals: Vec<_> = record.names.iter().map(|name| Formal { name, has_default: false }).collect();
                let fields = self.arrange(&record.name, &formals, actuals, span)?.into_iter().flatten();
                let fields = self.each(fields.zip(&record.types), |this, (field, ty)| {
                    let value = this.expr_of_binding(field.value, "this field", field.span)?;
                    this.coerce(value, ty)
                })?;
                Ok(self.ir.node(ExprKind::Build(fields), Type::Record(record), span))
            }
            Binding::Value(value) | Binding::Mutable(value) | Binding::Delayed(value) => {
                let error = Diagnostic::error(format!("{what} is {}, not a function", shown(&value.ty))).at(span);
                self.fail(if value.ty.element().is_some() { error.note("an index stands in `[ ]`") } else { error })
            }
            Binding::Type(_) => self.error(span, format!("{what} is a type, not a function")),
            Binding::Shared(shared) => self.use_shared(&shared, what, &actuals, span),
            Binding::Operand(_) => {
                self.advise(span, format!("{what} is one of the two games"), "name something in it, as in `left.score`")
            }
            Binding::Move(_) | Binding::Letter(_) | Binding::Broken => Err(Unchecked::Reported),
        }
    }

    /// A lambda has no name to call itself by, so its body can take the place of the call.
    fn call_lambda(&mut self, lambda: &Lambda, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        let (pattern, body) = &*lambda.source;
        let mut scope = lambda.home.clone();
        let mut lets = Lets::default();
        lambda.captured.iter().for_each(|(name, binding)| scope.bind(name, binding.clone()));
        let patterns = match pattern {
            ast::Pattern::Tuple(parts, _) if actuals.len() != 1 => &parts[..],
            _ => std::slice::from_ref(pattern),
        };
        let formals: Vec<_> = patterns.iter().map(|_| Formal { name: "_", has_default: false }).collect();
        for (pattern, actual) in patterns.iter().zip(self.arrange("function", &formals, actuals, span)?) {
            let binding = match self.delayed(actual.ok_or(Unchecked::Reported)?.value) {
                Binding::Value(value) => Binding::Value(self.ir.hold(&mut lets, value)),
                other => other,
            };
            self.bind(pattern, binding, &mut scope)?;
        }
        let body = self.nested(span, |this| this.expr(body, &scope));
        Ok(self.ir.settle(lets.around(body?)))
    }
}

pub(super) fn written_name(syntax: &ast::Expr) -> &str {
    match &syntax.kind {
        K::Name(name) | K::Field(_, ast::Name { text: name, .. }) => name,
        _ => "this",
    }
}
