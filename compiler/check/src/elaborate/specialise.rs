//! Checks the calls of definitions and procedures, and their bodies for each way in which they are called.

use ludex_diagnostic::{Diagnostic, Label, Span};
use ludex_grammar::ast::{self, DefinitionKind};
use ludex_ir::{Block, Callee, Expr, ExprKind, Local, Type};

use super::arguments::{Actual, PassedArguments};
use super::specialisations::{Code, Signature, Site, computed_at_once};
use super::{Checked, Elaborator, Role, Unchecked, unless_pending};
use crate::code::{self, is_simple, is_static};
use crate::effects::Effects;
use crate::names::{Binding, Routine, Scope};
use crate::quote::Operator;
use crate::types::{PROGRAM, fits, join, widen};

/// How often a result's type may grow before its bounds are given up, and how often in all.
const PRECISE_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 12;

impl Elaborator<'_> {
    pub fn call_routine(&mut self, routine: &Routine, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        let bindings = self.routine_arguments(routine, actuals, span)?;
        let optional_truth = bindings.iter().find_map(|binding| self.varying_optional_truth(binding));
        let bindings = bindings.into_iter().map(|binding| self.delayed(binding)).collect();
        let (Code::Function(callee, ty), arguments) = self.specialise(routine, bindings, span)? else {
            return Err(Unchecked::Reported);
        };
        if let Some(argument) = optional_truth.filter(|_| self.ir.effects.of_callee(&callee).has(Effects::POSITION)) {
            let message =
                format!("`{}` gets the value that this has here, and no formula", routine.definition.name.text);
            self.warn(
                Diagnostic::warning(message)
                    .label(argument, "this is a `bool?`, and only a `bool` is judged anew at each position")
                    .note("add `== true` to make it a formula; if the value here is meant, name it by `let` first"),
            );
        }
        Ok(match callee.defined() {
            Some(function) if is_static(&function.body) && arguments.iter().all(is_simple) => {
                code::invoke(&callee, span)
            }
            _ if !arguments.is_empty() && arguments.iter().all(is_static) => {
                self.ir.settle(code::expr(ExprKind::Call(callee, arguments), ty, span))
            }
            _ => code::expr(ExprKind::Call(callee, arguments), ty, span),
        })
    }

    /// The place of an argument that looks like a formula, but is computed at once because it may be `none`.
    fn varying_optional_truth(&mut self, argument: &Binding) -> Option<Span> {
        let Binding::Value(value) = argument else { return None };
        (value.ty == Type::Bool.optional() && self.ir.effects.of(value).varies()).then_some(value.span)
    }

    pub fn call_procedure(
        &mut self,
        routine: &Routine,
        actuals: Vec<Actual>,
        span: Span,
    ) -> Checked<(Callee<Block>, Vec<Expr>)> {
        let bindings = self.routine_arguments(routine, actuals, span)?.into_iter().map(computed_at_once).collect();
        match self.specialise(routine, bindings, span)? {
            (Code::Procedure(callee), arguments) => Ok((callee, arguments)),
            _ => Err(Unchecked::Reported),
        }
    }

    fn routine_arguments(&mut self, routine: &Routine, actuals: Vec<Actual>, span: Span) -> Checked<Vec<Binding>> {
        self.bind_parameters(&routine.definition.name.text, parameters(routine), actuals, &routine.home, span)
    }

    /// Checks a definition before any call of it, if all its parameters have declared types.
    pub fn check_routine_alone(&mut self, routine: &Routine) -> Checked<()> {
        let definition = &routine.definition;
        let span = routine.definition.name.span;
        let Some(declared) = parameters(routine).iter().map(|it| it.domain.as_ref()).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        let is_procedure = matches!(definition.kind, DefinitionKind::Proc(_)) && self.setting.game.is_some();
        let role = if is_procedure { Role::Rule } else { self.setting.role.clone() };
        let checked = self.in_role(role, |this| {
            // A body may need a parameter's value for a type, which only a call can give it.
            this.ir.unreached = !declared.is_empty();
            this.function("", span, &[], |this| {
                let mut scope = routine.home.clone();
                let mut bindings = Vec::new();
                for (parameter, ty) in parameters(routine).iter().zip(declared) {
                    let ty = this.ty(ty, &scope)?;
                    bindings.push(Binding::Value(this.ir.new_local(&ty, parameter.span).1));
                    this.bind(&parameter.pattern, bindings[bindings.len() - 1].clone(), &mut scope)?;
                }
                this.specialise(routine, bindings, Span::NOWHERE)
            })
        });
        unless_pending(checked).map(drop)
    }

    fn specialise(&mut self, routine: &Routine, bindings: Vec<Binding>, span: Span) -> Checked<(Code, Vec<Expr>)> {
        self.poll()?;
        let site = Site::of(routine, &self.setting);
        let passed = self.specialisations.pass(routine, site, bindings, self.uncertain, self.ir.unreached, span);
        let mut passing = passed.map_err(|error| error.map_or(Unchecked::Pending, |error| self.report(error)))?;
        let signature = Signature::new(site, std::mem::take(&mut passing.key), self.ir.unreached, &self.setting.role);
        let code = match self.specialisations.look_up(&signature) {
            Some((code, depends_on_role)) => {
                self.used_role |= depends_on_role;
                code
            }
            None => self.make_code(routine, signature, &passing, span),
        };
        Ok((code?, passing.arguments))
    }

    fn make_code(
        &mut self,
        routine: &Routine,
        signature: Signature,
        passing: &PassedArguments,
        span: Span,
    ) -> Checked<Code> {
        self.specialisations.enter(routine, signature.site, passing, self.uncertain);
        let is_generic = span != Span::NOWHERE && (self.ir.unreached || !passing.bindings.is_empty());
        let was_generic = std::mem::replace(&mut self.setting.generic, is_generic);
        let had_used_role = std::mem::take(&mut self.used_role);
        let errors = self.errors.count();
        let mut code = self.find_result_type(routine, &signature, passing);
        let used_role = self.used_role;
        self.setting.generic = was_generic;
        self.used_role |= had_used_role;
        if self.specialisations.leave(signature.site)
            && matches!(&code, Ok(Code::Function(callee, _)) if self.ir.effects.of_callee(callee).has(Effects::POSITION))
        {
            let message = format!("`{}` passes itself a new formula at each call", routine.definition.name.text);
            code = self.advise(span, message, "such a recursion must be bounded by constants");
        }
        if !passing.bindings.is_empty() || used_role {
            self.errors.since(errors).iter_mut().for_each(|error| blame_call(error, routine, span));
        }
        let kept = (routine.clone(), self.setting.clone(), passing.bindings.clone());
        self.specialisations.finish(signature, used_role, code.clone(), kept);
        code
    }

    fn find_result_type(
        &mut self,
        routine: &Routine,
        signature: &Signature,
        passing: &PassedArguments,
    ) -> Checked<Code> {
        let name = &routine.definition.name;
        let mut assumed: Option<Type> = None;
        if let DefinitionKind::Proc(block) = &routine.definition.kind {
            let callee = Callee::declare();
            self.specialisations.assume(signature, Some(Code::Procedure(callee.clone())));
            callee.define(self.function(&name.text, name.span, &passing.parameters, |this| {
                let scope = this.inner_scope(routine, passing)?;
                this.block(block, &scope)
            })?);
            return Ok(Code::Procedure(callee));
        }
        for round in 0..MAX_ROUNDS {
            let callee = Callee::declare();
            let finished = self.specialisations.finished();
            self.specialisations.assume(signature, assumed.clone().map(|ty| Code::Function(callee.clone(), ty)));
            let function = self.function(&name.text, name.span, &passing.parameters, |this| {
                let scope = this.inner_scope(routine, passing)?;
                let body = this.routine_body(routine, &scope)?;
                let convertible = assumed.as_ref().filter(|ty| join(ty, &body.ty).as_ref() == Some(ty));
                if let Some(ty) = convertible { this.coerce(body, ty) } else { Ok(body) }
            });
            let recursive = self.specialisations.has_called_itself(signature);
            let found = match function {
                Ok(function) if !recursive || assumed.as_ref().is_some_and(|ty| fits(&function.body.ty, ty)) => {
                    let ty = function.body.ty.clone();
                    callee.define(function);
                    return Ok(Code::Function(callee, ty));
                }
                Ok(function) => function.body.ty,
                Err(Unchecked::Pending) if recursive && assumed.is_none() => Type::Never,
                Err(stop) => return Err(stop),
            };
            self.specialisations.forget_since(finished);
            let grow = if round < PRECISE_ROUNDS { join } else { widen };
            let Some(grown) = grow(assumed.as_ref().unwrap_or(&Type::Never), &found) else { break };
            assumed = Some(grown);
        }
        self.error(name.span, format!("the recursive calls of `{}` do not agree on the type of its result", name.text))
    }

    fn inner_scope(&mut self, routine: &Routine, passing: &PassedArguments) -> Checked<Scope> {
        let mut scope = routine.home.clone();
        // A definition among a script's statements is in no namespace, so it must be told its own name.
        if scope.used.is_some() || scope.locals().next().is_some() {
            scope.bind(&routine.definition.name, Binding::Routine(routine.clone()));
        }
        scope.used = scope.used.filter(|_| self.all_models().is_none());
        for (parameter, binding) in parameters(routine).iter().zip(&passing.bindings) {
            self.bind(&parameter.pattern, binding.clone(), &mut scope)?;
        }
        Ok(scope)
    }

    fn routine_body(&mut self, routine: &Routine, scope: &Scope) -> Checked<Expr> {
        let name = &routine.definition.name;
        match &routine.definition.kind {
            DefinitionKind::Def(bias) if routine.is_coin => {
                let bias = self.expr_of(bias, &Type::Rational, scope)?;
                self.quote(Operator::Toss, vec![bias], Type::Bool, name.span)
            }
            DefinitionKind::Def(body) => {
                self.expr(body, scope).inspect(|body| self.observed.record(name.span, &body.ty))
            }
            DefinitionKind::Program(body) => self.program(body, scope),
            DefinitionKind::Strategy { player, body } => {
                let player = self.player(player, scope);
                let body = self.program(body, scope);
                self.named_strategy(routine, player?, body?, scope)
            }
            DefinitionKind::Automaton { player, parts } => self.automaton(routine, player, parts, scope),
            _ => Err(Unchecked::Reported),
        }
    }

    /// The strategy that a declaration makes of a program. Its name shows the arguments that it has in `scope`.
    pub(super) fn named_strategy(
        &mut self,
        routine: &Routine,
        player: Expr,
        body: Expr,
        scope: &Scope,
    ) -> Checked<Expr> {
        let name = &routine.definition.name;
        let mut lets = code::Lets::default();
        let mut operands = vec![self.coerce(body, &PROGRAM)?, self.ir.hold(&mut lets, player)];
        let names = parameters(routine).iter().flat_map(|it| it.pattern.names());
        let shown = names.filter_map(|name| match scope.local(&name.text)? {
            (_, Binding::Value(value)) if is_shown(value) => Some(value.clone()),
            _ => None,
        });
        operands.extend(shown);
        Ok(lets.around(self.strategy(Some(name.text.clone()), operands, name.span)?))
    }
}

/// Whether a strategy's argument is worth writing after its name.
fn is_shown(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Constant(_) | ExprKind::Local(Local(_))) && !matches!(value.ty, Type::Opaque(_))
}

fn parameters(routine: &Routine) -> &[ast::Parameter] {
    routine.definition.parameters.as_deref().unwrap_or_default()
}

/// Shows the call that led to an error. An error inside the library is moved to the user's call.
fn blame_call(error: &mut Diagnostic, routine: &Routine, call: Span) {
    const MAX_LABELS: usize = 3;
    let name = &routine.definition.name;
    if call == Span::NOWHERE || error.labels.iter().any(|label| label.span == call) {
        return;
    }
    let label = Label { span: call, text: format!("in this use of `{}`", name.text) };
    if routine.home.namespace.is_library && error.span().is_some_and(|span| span.file == name.span.file) {
        error.labels = vec![label];
    } else if error.labels.len() < MAX_LABELS {
        error.labels.push(label);
    }
}
