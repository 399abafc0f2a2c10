//! Makes one function for each way that a definition is called: by the constants and types of its arguments.
//!
//! Recursion on constants unfolds, so that it yields constants and finite types. Other recursion closes into a
//! recursive function: its parameters' types are widened until they repeat, and its result's type is found by checking
//! the body again until the type that was assumed for the recursive calls holds the result.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Label, Span};
use ludex_grammar::ast::{self, DefinitionKind};
use ludex_ir::{Block, Callee, Expr, ExprKind, Local, MAX_CALL_DEPTH, Type};
use rustc_hash::FxHashMap;

use super::arguments::{Actual, Key, Passing, static_key};
use super::declarations::circular;
use super::{Checked, Elaborator, Role, Stop, unless_pending};
use crate::code::{self, is_simple, is_static};
use crate::effects::Effects;
use crate::names::{Binding, Namespace, Routine, Scope};
use crate::quote::Operator;
use crate::types::{PROGRAM, fits, join, widen};

/// How many functions one recursion may unfold into before its constants become parameters: when only the state can
/// tell whether its calls are made, and when they certainly are.
const MAX_UNCERTAIN_UNFOLDINGS: usize = 256;
const MAX_UNFOLDINGS: usize = 200_000;
/// How often a result's type may grow before its bounds are given up, and how often in all.
const PRECISE_ROUNDS: usize = 3;
const MAX_ROUNDS: usize = 12;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Signature {
    /// The addresses of the definition, of its home and of the game.
    place: [usize; 3],
    arguments: Vec<Key>,
    unreached: bool,
    /// Absent if the code is the same in every role.
    role: Option<(u8, usize)>,
}

#[derive(Clone)]
enum Code {
    Function(Callee, Type),
    Procedure(Callee<Block>),
}

#[derive(Clone)]
enum Progress {
    /// It is being checked. Recursive calls get this code, if a type has been assumed, and are noted.
    Open(Option<Code>, bool),
    Done(Checked<Code>),
}

/// A call that is being checked.
struct Activation {
    arguments: Vec<Binding>,
    uncertain: usize,
}

#[derive(Default)]
struct Recursion {
    activations: Vec<Activation>,
    unfoldings: usize,
    /// Whether an argument that should be judged where it is used had to be computed at once.
    hastened: bool,
}

#[derive(Default)]
pub(super) struct Specialisations {
    progress: FxHashMap<Signature, Progress>,
    /// The finished ones in order, with what their signatures point to.
    log: Vec<(Signature, Kept)>,
    recursions: FxHashMap<[usize; 3], Recursion>,
    /// The definitions being checked, outermost first.
    stack: Vec<Arc<ast::Definition>>,
}

type Kept = (Routine, Option<Arc<Namespace>>, Role, Vec<Binding>);

impl Elaborator<'_> {
    pub fn call_routine(&mut self, routine: &Routine, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        let bindings = self.routine_arguments(routine, actuals, span)?;
        let bindings = bindings.into_iter().map(|binding| self.delayed(binding)).collect();
        let (Code::Function(callee, ty), arguments) = self.specialise(routine, bindings, span)? else {
            return Err(Stop::Reported);
        };
        Ok(match callee.defined() {
            Some(function) if is_static(&function.body) && arguments.iter().all(is_simple) => {
                code::invoke(&callee, span)
            }
            _ if !arguments.is_empty() && arguments.iter().all(is_static) => {
                self.settle(code::expr(ExprKind::Call(callee, arguments), ty, span))
            }
            _ => code::expr(ExprKind::Call(callee, arguments), ty, span),
        })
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
            _ => Err(Stop::Reported),
        }
    }

    fn routine_arguments(&mut self, routine: &Routine, actuals: Vec<Actual>, span: Span) -> Checked<Vec<Binding>> {
        self.bind_parameters(&routine.definition.name.text, parameters(routine), actuals, &routine.home, span)
    }

    /// Checks a definition whose parameters all have types, or none if that is not so.
    pub fn survey_routine(&mut self, routine: &Routine) -> Checked<()> {
        let (definition, span) = (&routine.definition, routine.definition.name.span);
        let Some(declared) = parameters(routine).iter().map(|it| it.domain.as_ref()).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        // A body may need a parameter's value for a type, which only a call can give it.
        let setting = super::Setting { unreached: !declared.is_empty(), ..self.setting.clone() };
        let is_procedure = matches!(definition.kind, DefinitionKind::Proc(_)) && setting.game.is_some();
        let setting = super::Setting { role: if is_procedure { Role::Rule } else { setting.role.clone() }, ..setting };
        let checked = self.in_setting(setting, |this| {
            this.function("", span, &[], |this| {
                let (mut scope, mut bindings) = (routine.home.clone(), Vec::new());
                for (parameter, ty) in parameters(routine).iter().zip(declared) {
                    let ty = this.ty(ty, &scope)?;
                    bindings.push(Binding::Value(this.new_local(&ty, parameter.span).1));
                    this.bind(&parameter.pattern, bindings[bindings.len() - 1].clone(), &mut scope)?;
                }
                this.specialise(routine, bindings, Span::NOWHERE)
            })
        });
        unless_pending(checked).map(drop)
    }

    fn specialise(&mut self, routine: &Routine, bindings: Vec<Binding>, span: Span) -> Checked<(Code, Vec<Expr>)> {
        self.poll()?;
        let game = self.setting.game.as_ref().map_or(0, |game| Arc::as_ptr(game) as usize);
        let place = [Arc::as_ptr(&routine.definition) as usize, Arc::as_ptr(&routine.home.namespace) as usize, game];
        let mut passing = self.pass(routine, place, bindings, span)?;
        let unreached = self.setting.unreached;
        let signature = Signature { place, arguments: std::mem::take(&mut passing.key), unreached, role: None };
        let in_role = Signature { role: Some(role_key(&self.setting.role)), ..signature.clone() };
        let known = &mut self.specialisations.progress;
        let code = match (known.get(&signature).cloned(), known.get_mut(&in_role)) {
            (Some(Progress::Done(code)), _) => code,
            (_, Some(Progress::Done(code))) => {
                self.used_role = true;
                code.clone()
            }
            (_, Some(Progress::Open(assumed, called))) => {
                // Whether the finished code will depend on the role is not known yet.
                (*called, self.used_role) = (true, true);
                assumed.clone().ok_or(Stop::Pending)
            }
            _ => self.make_code(routine, in_role, &passing, span),
        };
        Ok((code?, passing.arguments))
    }

    /// Splits the arguments, and in a recursive call makes them general enough for the recursion to close.
    fn pass(&mut self, routine: &Routine, place: [usize; 3], bindings: Vec<Binding>, span: Span) -> Checked<Passing> {
        let mut passing = Passing::default();
        let recursion = self.specialisations.recursions.get_mut(&place).filter(|it| !it.activations.is_empty());
        let Some(recursion) = recursion else {
            bindings.into_iter().for_each(|binding| passing.pass(binding));
            return Ok(passing);
        };
        if self.setting.unreached {
            return Err(Stop::Pending);
        }
        if bindings.is_empty() && !matches!(routine.definition.kind, DefinitionKind::Proc(_)) {
            let stack = &self.specialisations.stack;
            let start = stack.iter().rposition(|open| Arc::ptr_eq(open, &routine.definition)).unwrap_or(0);
            let error = circular(stack[start..].iter().map(|open| (&*open.name.text, open.name.span)).collect());
            return self.fail(error);
        }
        let (depth, outer) = (recursion.activations.len(), &recursion.activations[recursion.activations.len() - 1]);
        let is_uncertain = self.uncertain > recursion.activations[0].uncertain;
        let budget = if is_uncertain { MAX_UNCERTAIN_UNFOLDINGS } else { MAX_UNFOLDINGS };
        if depth >= MAX_CALL_DEPTH || is_uncertain && depth > 2 * MAX_UNCERTAIN_UNFOLDINGS + 1 && recursion.hastened {
            let name = &routine.definition.name;
            let error = Diagnostic::limit(format!("calls of `{}` nest deeper than the limit of {depth}", name.text));
            return self.fail(error.at(span).note("recursion must be bounded by constants"));
        }
        let same_constants = bindings.iter().zip(&outer.arguments).all(|pair| !differ_in_constants(pair));
        let closing = same_constants || recursion.unfoldings > budget;
        for (binding, old) in bindings.into_iter().zip(&outer.arguments) {
            let is_new = !same_function(&binding, old);
            recursion.hastened |= closing && is_new;
            match (if closing && is_new { computed_at_once(binding) } else { binding }, old) {
                (Binding::Value(new), Binding::Value(old)) if closing && !same_static(&new, old) => {
                    let ty = widen(&old.ty, &new.ty).filter(|wide| fits(&new.ty, wide)).unwrap_or(new.ty.clone());
                    passing.pass_as(new, ty);
                }
                (binding, _) => passing.pass(binding),
            }
        }
        Ok(passing)
    }

    fn make_code(&mut self, routine: &Routine, signature: Signature, passing: &Passing, span: Span) -> Checked<Code> {
        let recursion = self.specialisations.recursions.entry(signature.place).or_default();
        recursion.unfoldings += 1;
        recursion.activations.push(Activation { arguments: passing.bindings.clone(), uncertain: self.uncertain });
        self.specialisations.stack.push(routine.definition.clone());
        let is_generic = span != Span::NOWHERE && (self.setting.unreached || !passing.bindings.is_empty());
        let outer = (std::mem::replace(&mut self.setting.generic, is_generic), std::mem::take(&mut self.used_role));
        let errors = self.errors.len();
        let mut code = self.find_result_type(routine, &signature, passing);
        let used_role = self.used_role;
        (self.setting.generic, self.used_role) = (outer.0, outer.1 || used_role);
        self.specialisations.stack.pop();
        if let Some(recursion) = self.specialisations.recursions.get_mut(&signature.place)
            && recursion.activations.pop().is_some()
            && recursion.activations.is_empty()
            && std::mem::take(recursion).hastened
            && matches!(&code, Ok(Code::Function(callee, _)) if self.effects.of_callee(callee).has(Effects::POSITION))
        {
            let message = format!("`{}` passes itself a new formula at each call", routine.definition.name.text);
            code = self.advise(span, message, "such a recursion must be bounded by constants");
        }
        if !passing.bindings.is_empty() || used_role {
            self.errors[errors..].iter_mut().for_each(|error| blame_call(error, routine, span));
        }
        self.specialisations.progress.remove(&signature);
        let signature = Signature { role: signature.role.filter(|_| used_role), ..signature };
        self.specialisations.progress.insert(signature.clone(), Progress::Done(code.clone()));
        let kept = (routine.clone(), self.setting.game.clone(), self.setting.role.clone(), passing.bindings.clone());
        self.specialisations.log.push((signature, kept));
        code
    }

    fn find_result_type(&mut self, routine: &Routine, signature: &Signature, passing: &Passing) -> Checked<Code> {
        let (name, mut assumed): (_, Option<Type>) = (&routine.definition.name, None);
        if let DefinitionKind::Proc(block) = &routine.definition.kind {
            let callee = Callee::declare();
            let open = Progress::Open(Some(Code::Procedure(callee.clone())), false);
            self.specialisations.progress.insert(signature.clone(), open);
            callee.define(self.function(&name.text, name.span, &passing.parameters, |this| {
                let scope = this.inner_scope(routine, passing)?;
                this.block(block, &scope)
            })?);
            return Ok(Code::Procedure(callee));
        }
        for round in 0..MAX_ROUNDS {
            let (callee, finished) = (Callee::declare(), self.specialisations.log.len());
            let open = Progress::Open(assumed.clone().map(|ty| Code::Function(callee.clone(), ty)), false);
            self.specialisations.progress.insert(signature.clone(), open);
            let function = self.function(&name.text, name.span, &passing.parameters, |this| {
                let scope = this.inner_scope(routine, passing)?;
                let body = this.routine_body(routine, &scope)?;
                let convertible = assumed.as_ref().filter(|ty| join(ty, &body.ty).as_ref() == Some(ty));
                if let Some(ty) = convertible { this.coerce(body, ty) } else { Ok(body) }
            });
            let recursive = matches!(self.specialisations.progress.get(signature), Some(Progress::Open(_, true)));
            let found = match function {
                Ok(function) if !recursive || assumed.as_ref().is_some_and(|ty| fits(&function.body.ty, ty)) => {
                    let ty = function.body.ty.clone();
                    callee.define(function);
                    return Ok(Code::Function(callee, ty));
                }
                Ok(function) => function.body.ty,
                Err(Stop::Pending) if recursive && assumed.is_none() => Type::Never,
                Err(stop) => return Err(stop),
            };
            for (provisional, _) in self.specialisations.log.drain(finished..) {
                self.specialisations.progress.remove(&provisional);
            }
            let grow = if round < PRECISE_ROUNDS { join } else { widen };
            let Some(grown) = grow(assumed.as_ref().unwrap_or(&Type::Never), &found) else { break };
            assumed = Some(grown);
        }
        self.error(name.span, format!("the recursive calls of `{}` do not agree on the type of its result", name.text))
    }

    fn inner_scope(&mut self, routine: &Routine, passing: &Passing) -> Checked<Scope> {
        let mut scope = routine.home.clone();
        if scope.used.is_some() {
            scope.bind(&routine.definition.name, Binding::Routine(routine.clone()));
        }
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
            DefinitionKind::Def(body) => self.expr(body, scope).inspect(|body| self.observe(name.span, &body.ty)),
            DefinitionKind::Program(body) => self.program(body, scope),
            DefinitionKind::Strategy { player, body } => {
                let (player, body) = (self.player(player, scope), self.program(body, scope));
                let mut lets = code::Lets::default();
                let mut operands = vec![self.coerce(body?, &PROGRAM)?, self.hold(&mut lets, player?)];
                let names = parameters(routine).iter().flat_map(|it| it.pattern.names());
                let shown = names.filter_map(|name| match scope.local(&name.text)? {
                    (_, Binding::Value(value)) if is_shown(value) => Some(value.clone()),
                    _ => None,
                });
                operands.extend(shown);
                Ok(lets.around(self.strategy(Some(name.text.clone()), operands, name.span)?))
            }
            _ => Err(Stop::Reported),
        }
    }
}

/// Whether a strategy's argument is worth writing after its name.
fn is_shown(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Constant(_) | ExprKind::Local(Local(_))) && !matches!(value.ty, Type::Opaque(_))
}

fn parameters(routine: &Routine) -> &[ast::Parameter] {
    routine.definition.parameters.as_deref().unwrap_or_default()
}

fn computed_at_once(binding: Binding) -> Binding {
    if let Binding::Delayed(value) = binding { Binding::Value(value) } else { binding }
}

fn same_static(new: &Expr, old: &Expr) -> bool {
    is_static(new) && is_static(old) && static_key(new) == static_key(old)
}

fn differ_in_constants(pair: (&Binding, &Binding)) -> bool {
    matches!(pair, (Binding::Value(new), Binding::Value(old)) if is_static(new) && is_static(old) && !same_static(new, old))
}

/// Whether an argument is a value, or else the function or delayed argument that the caller itself was given.
fn same_function(new: &Binding, old: &Binding) -> bool {
    let called = |value: &Expr| if let ExprKind::Call(callee, _) = &value.kind { callee.identity() } else { 0 };
    match (new, old) {
        (Binding::Delayed(new), Binding::Delayed(old)) => called(new) == called(old),
        (Binding::Lambda(new), Binding::Lambda(old)) => Arc::ptr_eq(&new.source, &old.source),
        (Binding::Delayed(_) | Binding::Lambda(_), _) => false,
        _ => true,
    }
}

fn role_key(role: &Role) -> (u8, usize) {
    match role {
        Role::Query => (0, 0),
        Role::Standalone => (1, 0),
        Role::Rule => (2, 0),
        Role::Win(ended) => (3, ended.as_ref().map_or(0, Callee::identity)),
        Role::Payoff(_) => (4, 0),
    }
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
