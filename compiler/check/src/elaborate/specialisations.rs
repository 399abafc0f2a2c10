//! Remembers one function for each way that a definition is called: by the constants and types of its arguments.
//!
//! Recursion on constants unfolds, so that it yields constants and finite types. Other recursion closes into a
//! recursive function: its parameters' types are widened until they repeat, and its result's type is found by checking
//! the body again until the type that was assumed for the recursive calls holds the result.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, DefinitionKind};
use ludex_ir::{Block, Callee, Expr, ExprKind, MAX_CALL_DEPTH, Type};
use rustc_hash::FxHashMap;

use super::arguments::{ArgumentKey, PassedArguments, static_key};
use super::{Checked, Role, Setting, Unchecked};
use crate::code::is_static;
use crate::names::{Binding, Routine, circular};
use crate::types::{fits, widen};

/// How many functions one recursion may unfold into before its constants become parameters, if only the state can
/// tell whether its calls are made.
const MAX_UNCERTAIN_UNFOLDINGS: usize = 256;
/// Likewise, if its calls are certainly made.
const MAX_UNFOLDINGS: usize = 200_000;

/// A definition as one game sees it: the addresses of the definition, of its namespace and of the game,
/// and whether the game's names give letters their meanings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site([usize; 3], bool);

impl Site {
    pub fn of(routine: &Routine, setting: &Setting) -> Site {
        let game = setting.game.as_ref().map_or(0, |game| Arc::as_ptr(game) as usize);
        let (definition, home) = (Arc::as_ptr(&routine.definition), Arc::as_ptr(&routine.home.namespace));
        Site([definition as usize, home as usize, game], setting.keeps_letters)
    }
}

/// All that the code for a call depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    pub site: Site,
    arguments: Vec<ArgumentKey>,
    unreached: bool,
    /// Absent if the code is the same in every role.
    role: Option<(u8, usize)>,
}

impl Signature {
    pub fn new(site: Site, arguments: Vec<ArgumentKey>, unreached: bool, role: &Role) -> Signature {
        Signature { site, arguments, unreached, role: Some(role_key(role)) }
    }
}

#[derive(Clone)]
pub(super) enum Code {
    Function(Callee, Type),
    Procedure(Callee<Block>),
}

enum Progress {
    /// It is being checked. Recursive calls get the assumed code, if a type has been assumed for its result.
    Open {
        assumed: Option<Code>,
        has_called_itself: bool,
    },
    Done(Checked<Code>),
}

/// A call that is being checked.
struct Activation {
    arguments: Vec<Binding>,
    /// How many conditions around it are unknown until the code runs.
    uncertain: usize,
}

#[derive(Default)]
struct Recursion {
    activations: Vec<Activation>,
    unfoldings: usize,
    /// Whether a delayed argument had to be computed at once, so that the recursion could close.
    forced_an_argument: bool,
}

/// What the addresses in a signature point to. It is kept so that they are not reused.
type Kept = (Routine, Setting, Vec<Binding>);

#[derive(Default)]
pub(super) struct Specialisations {
    progress: FxHashMap<Signature, Progress>,
    /// The finished ones, in order.
    log: Vec<(Signature, Kept)>,
    recursions: FxHashMap<Site, Recursion>,
    /// The definitions being checked, outermost first.
    stack: Vec<Arc<ast::Definition>>,
}

impl Specialisations {
    /// The code that is known or assumed, and whether it may differ in another role.
    pub fn look_up(&mut self, signature: &Signature) -> Option<(Checked<Code>, bool)> {
        if let Some(Progress::Done(code)) = self.progress.get(&Signature { role: None, ..signature.clone() }) {
            return Some((code.clone(), false));
        }
        let code = match self.progress.get_mut(signature)? {
            Progress::Done(code) => code.clone(),
            Progress::Open { assumed, has_called_itself } => {
                *has_called_itself = true;
                assumed.clone().ok_or(Unchecked::Pending)
            }
        };
        Some((code, true))
    }

    /// Splits the arguments, and in a recursive call makes them general enough for the recursion to close. It fails
    /// without an error for a recursive call that is never reached.
    pub fn pass(
        &mut self,
        routine: &Routine,
        site: Site,
        bindings: Vec<Binding>,
        uncertain: usize,
        unreached: bool,
        span: Span,
    ) -> Result<PassedArguments, Option<Diagnostic>> {
        let mut passing = PassedArguments::default();
        let Some(recursion) = self.recursions.get_mut(&site).filter(|it| !it.activations.is_empty()) else {
            bindings.into_iter().for_each(|binding| passing.pass(binding));
            return Ok(passing);
        };
        if unreached {
            return Err(None);
        }
        if bindings.is_empty() && !matches!(routine.definition.kind, DefinitionKind::Proc(_)) {
            let start = self.stack.iter().rposition(|open| Arc::ptr_eq(open, &routine.definition)).unwrap_or(0);
            let steps = self.stack[start..].iter().map(|open| (&*open.name.text, open.name.span));
            return Err(Some(circular(steps.collect())));
        }
        let depth = recursion.activations.len();
        let outer = &recursion.activations[depth - 1];
        let is_uncertain = uncertain > recursion.activations[0].uncertain;
        let cannot_close = is_uncertain && depth > 2 * MAX_UNCERTAIN_UNFOLDINGS + 1 && recursion.forced_an_argument;
        if depth >= MAX_CALL_DEPTH || cannot_close {
            let name = &routine.definition.name;
            let error = Diagnostic::limit(format!("calls of `{}` nest deeper than the limit of {depth}", name.text));
            return Err(Some(error.at(span).note("recursion must be bounded by constants")));
        }
        let budget = if is_uncertain { MAX_UNCERTAIN_UNFOLDINGS } else { MAX_UNFOLDINGS };
        let same_constants = bindings.iter().zip(&outer.arguments).all(|pair| !differ_in_constants(pair));
        let closing = same_constants || recursion.unfoldings > budget;
        for (binding, old) in bindings.into_iter().zip(&outer.arguments) {
            let is_forced = closing && !same_function(&binding, old);
            recursion.forced_an_argument |= is_forced;
            match (if is_forced { computed_at_once(binding) } else { binding }, old) {
                (Binding::Value(new), Binding::Value(old)) if closing && !same_static(&new, old) => {
                    let ty = widen(&old.ty, &new.ty).filter(|wide| fits(&new.ty, wide)).unwrap_or(new.ty.clone());
                    passing.pass_as(new, ty);
                }
                (binding, _) => passing.pass(binding),
            }
        }
        Ok(passing)
    }

    pub fn enter(&mut self, routine: &Routine, site: Site, passing: &PassedArguments, uncertain: usize) {
        let recursion = self.recursions.entry(site).or_default();
        recursion.unfoldings += 1;
        recursion.activations.push(Activation { arguments: passing.bindings.clone(), uncertain });
        self.stack.push(routine.definition.clone());
    }

    /// Returns whether this ends a recursion in which a delayed argument had to be computed at once.
    pub fn leave(&mut self, site: Site) -> bool {
        self.stack.pop();
        let recursion = self.recursions.entry(site).or_default();
        recursion.activations.pop();
        recursion.activations.is_empty() && std::mem::take(recursion).forced_an_argument
    }

    /// Says what code recursive calls get while the body is checked.
    pub fn assume(&mut self, signature: &Signature, assumed: Option<Code>) {
        self.progress.insert(signature.clone(), Progress::Open { assumed, has_called_itself: false });
    }

    pub fn has_called_itself(&self, signature: &Signature) -> bool {
        matches!(self.progress.get(signature), Some(Progress::Open { has_called_itself: true, .. }))
    }

    pub fn finish(&mut self, signature: Signature, depends_on_role: bool, code: Checked<Code>, kept: Kept) {
        self.progress.remove(&signature);
        let signature = Signature { role: signature.role.filter(|_| depends_on_role), ..signature };
        self.progress.insert(signature.clone(), Progress::Done(code));
        self.log.push((signature, kept));
    }

    pub fn finished(&self) -> usize {
        self.log.len()
    }

    /// Forgets all but the first so many, since the others rest on an assumed type that proved too narrow.
    pub fn forget_since(&mut self, finished: usize) {
        for (provisional, _) in self.log.drain(finished..) {
            self.progress.remove(&provisional);
        }
    }
}

pub(super) fn computed_at_once(binding: Binding) -> Binding {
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
