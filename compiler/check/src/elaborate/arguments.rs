//! Matches arguments to parameters, and splits each into what is known now and what is passed when the code runs.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast;
use ludex_ir::{Callee, Expr, ExprKind, Local, Type, Value};

use super::{Checked, Elaborator};
use crate::code::{self, descendants, is_static, value_of};
use crate::names::{Binding, Lambda, Scope};
use crate::types::{PROGRAM, fits};

/// An argument of a call, with its name if it was passed by name.
pub(crate) struct Actual<'s, T = Binding> {
    pub name: Option<&'s ast::Name>,
    pub value: T,
    pub span: Span,
}

/// What [`Elaborator::arrange`] needs to know of a parameter.
pub(crate) struct Formal<'s> {
    pub name: &'s str,
    pub has_default: bool,
}

impl Formal<'_> {
    pub fn of(parameter: &ast::Parameter) -> Formal<'_> {
        let name = if let ast::Pattern::Name(name) = &parameter.pattern { &name.text } else { "_" };
        Formal { name, has_default: parameter.default.is_some() }
    }
}

impl<'s> Actual<'s, &'s ast::Expr> {
    pub fn written(arguments: &'s [ast::Argument]) -> Vec<Self> {
        arguments.iter().map(|it| Actual { name: it.name.as_ref(), value: &it.value, span: it.value.span }).collect()
    }
}

/// What the code for a call depends on in one argument: its value if that is a constant, and otherwise its type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ArgumentKey {
    Constant(SparselyHashed, Type),
    Range(i64, i64),
    Type(Type),
    Dynamic(Type),
    /// A function, game or delayed argument, by its address. The [`PassedArguments`] keeps it alive.
    Address(usize),
    Lambda(Span),
}

/// A value that is hashed by a few of its parts, so that passing a long list costs little.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct SparselyHashed(Value);

impl Hash for SparselyHashed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        const ENDS: usize = 32;
        match self.0.parts() {
            parts if parts.len() > 2 * ENDS => (parts.len(), &parts[..ENDS], &parts[parts.len() - ENDS..]).hash(state),
            _ => self.0.hash(state),
        }
    }
}

/// The arguments of a call, split into constants that its code is specialised to and values that are passed when it
/// runs.
#[derive(Default)]
pub(crate) struct PassedArguments {
    pub key: Vec<ArgumentKey>,
    /// What the caller passes.
    pub arguments: Vec<Expr>,
    /// What each parameter means in the new frame.
    pub bindings: Vec<Binding>,
    pub parameters: Vec<Type>,
}

impl PassedArguments {
    pub fn pass(&mut self, binding: Binding) {
        let inner = self.moved(binding);
        self.bindings.push(inner);
    }

    /// Passes a value as a parameter of this type, even if it is a constant.
    pub fn pass_as(&mut self, value: Expr, ty: Type) {
        let inner = self.parameter(value, ty);
        self.bindings.push(Binding::Value(inner));
    }

    fn parameter(&mut self, value: Expr, ty: Type) -> Expr {
        let read = code::expr(ExprKind::Local(Local(self.parameters.len())), ty.clone(), value.span);
        self.key.push(ArgumentKey::Dynamic(ty.clone()));
        self.parameters.push(ty);
        self.arguments.push(value);
        read
    }

    fn moved(&mut self, binding: Binding) -> Binding {
        let address = |pointer: *const ()| ArgumentKey::Address(pointer as usize);
        match &binding {
            Binding::Value(value) if is_static(value) => self.key.push(static_key(value)),
            Binding::Value(value) | Binding::Mutable(value) => {
                return Binding::Value(self.parameter(value.clone(), value.ty.clone()));
            }
            Binding::Delayed(Expr { kind: ExprKind::Call(callee, captured), ty, span }) => {
                self.key.push(ArgumentKey::Address(callee.identity()));
                let captured = captured.iter().map(|value| self.parameter(value.clone(), value.ty.clone())).collect();
                return Binding::Delayed(code::expr(ExprKind::Call(callee.clone(), captured), ty.clone(), *span));
            }
            Binding::Lambda(lambda) => {
                self.key.extend([
                    ArgumentKey::Lambda(lambda.source.1.span),
                    address(Arc::as_ptr(&lambda.home.namespace).cast()),
                ]);
                let captured =
                    lambda.captured.iter().map(|(name, it)| (name.clone(), self.moved(it.clone()))).collect();
                return Binding::Lambda(Lambda { captured, source: lambda.source.clone(), home: lambda.home.clone() });
            }
            Binding::Type(ty) => self.key.push(ArgumentKey::Type(ty.clone())),
            Binding::Routine(routine) => self.key.extend([
                address(Arc::as_ptr(&routine.definition).cast()),
                address(Arc::as_ptr(&routine.home.namespace).cast()),
            ]),
            Binding::Game(game, _) => self.key.push(address(Arc::as_ptr(game).cast())),
            Binding::BuiltIn(built_in) => self.key.push(address(std::ptr::from_ref(*built_in).cast())),
            Binding::Shared(shared) => self.key.push(address(Arc::as_ptr(shared).cast())),
            Binding::Delayed(_) | Binding::Move(_) | Binding::Operand(_) | Binding::Letter(_) | Binding::Broken => {
                self.key.push(ArgumentKey::Address(0))
            }
        }
        binding
    }
}

pub(super) fn static_key(value: &Expr) -> ArgumentKey {
    let int = |bound: &Expr| value_of(bound).map_or(0, Value::int);
    match &value.kind {
        ExprKind::Constant(constant) => ArgumentKey::Constant(SparselyHashed(constant.clone()), value.ty.clone()),
        ExprKind::Range(first, last) => ArgumentKey::Range(int(first), int(last)),
        _ => ArgumentKey::Type(value.ty.element().unwrap_or(&Type::Never).clone()),
    }
}

impl Elaborator<'_> {
    /// Checks an argument. It becomes a value, unless it is a type or a function.
    pub fn argument(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Binding> {
        let binding = self.operand(syntax, scope)?;
        let mut first = &binding;
        while let Binding::Shared(shared) = first {
            first = &shared.meanings[0];
        }
        let is_function = match first {
            Binding::Routine(routine) => routine.definition.parameters.as_ref().is_some_and(|all| !all.is_empty()),
            Binding::BuiltIn(built_in) => built_in.is_passed_by_name(),
            Binding::Game(game, _) => game.parameters.iter().any(|parameter| parameter.default.is_none()),
            Binding::Type(_) | Binding::Lambda(_) | Binding::Delayed(_) => true,
            _ => false,
        };
        if is_function { Ok(binding) } else { self.use_binding(binding, syntax, scope).map(Binding::Value) }
    }

    /// Sorts the arguments into the order of the parameters, with `None` for each whose default is wanted.
    pub fn arrange<'s, T>(
        &mut self,
        callee: &str,
        formals: &[Formal],
        actuals: Vec<Actual<'s, T>>,
        span: Span,
    ) -> Checked<Vec<Option<Actual<'s, T>>>> {
        let names = || formals.iter().map(|formal| formal.name);
        let usage = || format!("it is called as `{callee}({})`", names().collect::<Vec<_>>().join(", "));
        let given = actuals.len();
        let mut named = false;
        let miscount = |at: Span| {
            let (least, most) = (formals.iter().filter(|formal| !formal.has_default).count(), formals.len());
            let wanted = match least {
                _ if least == most => most.to_string(),
                0 => format!("at most {most}"),
                _ => format!("{least} to {most}"),
            };
            let (plural, verb) = (if most == 1 { "" } else { "s" }, if given == 1 { "was" } else { "were" });
            Diagnostic::error(format!("`{callee}` takes {wanted} argument{plural}, but {given} {verb} given")).at(at)
        };
        let mut placed: Vec<Option<Actual<T>>> = formals.iter().map(|_| None).collect();
        for (position, actual) in actuals.into_iter().enumerate() {
            let index = match actual.name {
                None if named => {
                    return self.error(actual.span, "an argument without a name cannot follow a named one");
                }
                None if formals.is_empty() => return self.fail(miscount(actual.span)),
                None if position >= formals.len() => return self.fail(miscount(actual.span).note(usage())),
                None => position,
                Some(name) => names().position(|formal| *formal == *name.text).ok_or_else(|| {
                    let error = Diagnostic::error(format!("`{callee}` has no parameter `{}`", name.text)).at(name.span);
                    self.report(error.suggest(&name.text, names()).note(usage()))
                })?,
            };
            named |= actual.name.is_some();
            if let Some(earlier) = &placed[index] {
                let error = Diagnostic::error(format!("`{}` is given twice", formals[index].name));
                return self.fail(error.at(actual.span).label(earlier.span, "first here"));
            }
            placed[index] = Some(actual);
        }
        match formals.iter().zip(&placed).find(|(formal, actual)| actual.is_none() && !formal.has_default) {
            Some((missing, _)) => self.fail(miscount(span).note(format!("`{}` is missing; {}", missing.name, usage()))),
            None => Ok(placed),
        }
    }

    /// What each parameter stands for in the caller's frame, with defaults filled in and declared types applied.
    pub fn bind_parameters(
        &mut self,
        callee: &str,
        parameters: &[ast::Parameter],
        actuals: Vec<Actual>,
        home: &Scope,
        span: Span,
    ) -> Checked<Vec<Binding>> {
        let formals: Vec<_> = parameters.iter().map(Formal::of).collect();
        let mut scope = home.clone();
        let mut bindings = Vec::new();
        for (parameter, actual) in parameters.iter().zip(self.arrange(callee, &formals, actuals, span)?) {
            let (mut binding, at) = match (actual, &parameter.default) {
                (Some(actual), _) => (actual.value, actual.span),
                (None, default) => {
                    let default = default.as_ref().ok_or(super::Unchecked::Reported)?;
                    (self.nested(default.span, |this| this.argument(default, &scope))?, parameter.span)
                }
            };
            if let Some(declared) = &parameter.domain {
                let ty = self.nested(declared.span, |this| this.ty(declared, &scope))?;
                if !matches!(&binding, Binding::Delayed(value) if fits(&value.ty, &ty)) {
                    let value = self.expr_of_binding(binding, "this argument", at)?;
                    binding = Binding::Value(self.coerce(value, &ty)?);
                }
            }
            if parameters.iter().any(|later| later.default.is_some() || later.domain.is_some()) {
                self.bind(&parameter.pattern, binding.clone(), &mut scope)?;
            }
            bindings.push(binding);
        }
        Ok(bindings)
    }

    /// Delays an argument that is a truth value or a program, so that it is evaluated at the position where it is used.
    /// One that cannot depend on the position is left alone.
    pub fn delayed(&mut self, binding: Binding) -> Binding {
        let Binding::Value(value) = binding else { return binding };
        let is_inert = |part: &Expr| {
            use ExprKind as E;
            matches!(
                part.kind,
                E::Constant(_) | E::Local(_) | E::Part(..) | E::Not(_) | E::And(_) | E::Or(_) | E::Compare(..)
            )
        };
        let by_name = value.ty == Type::Bool || value.ty == PROGRAM;
        if !by_name || descendants(std::slice::from_ref(&value)).all(is_inert) {
            return Binding::Value(value);
        }
        let ty = value.ty.clone();
        let span = value.span;
        let (function, captured) = code::lift_function(code::DELAYED_ARGUMENT, value, &self.ir.locals);
        Binding::Delayed(code::expr(ExprKind::Call(Callee::new(function), captured), ty, span))
    }
}
