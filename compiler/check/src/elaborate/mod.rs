//! Turns syntax into typed IR, folding constants on the way.

mod arguments;
mod arithmetic;
mod automata;

mod calls;
mod claims;
mod conditions;
mod constants;
mod conversion;
mod declarations;
mod domains;
mod expressions;
mod modal;

mod pitfalls;
mod players;
mod specialisations;
mod specialise;
mod spelled;
mod statements;
mod types;
mod unrolling;

use std::sync::Arc;

pub(crate) use arguments::{Actual, ArgumentKey, Formal, PassedArguments};
pub(crate) use claims::ClaimBuilder;
pub(crate) use conditions::junction;
pub(crate) use domains::{comprehension, element_type};
pub(crate) use expressions::no_field;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Limits;
use ludex_grammar::ast;
use ludex_ir::{Callee, Enumeration, Expr, Function, Type, Value};
use rustc_hash::FxHashSet;
use specialisations::Specialisations;
pub(crate) use unrolling::round_note;

use crate::Query;
use crate::builder::IrBuilder;
use crate::built_ins::BuiltIns;
use crate::games::GameCache;
use crate::names::{Binding, GameSummary, Namespace, Resolution};
use crate::observed::ObservedTypes;
use crate::report::{Errors, Warnings};

/// Why checking a piece of syntax gave no IR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unchecked {
    /// An error has been reported, and nothing that depends on this piece should add another.
    Reported,
    /// Its type cannot be known yet, because it is a recursive call or is never reached. This is no error, since the IR
    /// of this pass will not be run.
    Pending,
}

pub(crate) type Checked<T> = Result<T, Unchecked>;

/// What the code being checked is for, which decides what `end` and `win` mean and whether it may ask anything.
#[derive(Clone, Default)]
pub(crate) enum Role {
    #[default]
    Query,
    /// A file's definition, checked on its own, which may later be used with any game.
    Standalone,
    Rule,
    /// A `win` rule. There `end` means this function, or `false` if there is none.
    Win(Option<Callee>),
    /// A `payoff` rule, with each player's `win` rule if the game has any.
    Payoff(Option<Arc<[Callee]>>),
}

#[derive(Clone, Default)]
pub(crate) struct Setting {
    /// The game whose `player`, `mover` and `end` are meant.
    pub game: Option<Arc<Namespace>>,
    pub role: Role,
    /// Inside a definition with parameters. A branch that is never reached there may be meant for other arguments, so
    /// its errors are not reported.
    generic: bool,
    /// Inside `evaluation`, where `without` has a meaning.
    pub allows_without: bool,
    /// In a logic game over letters, which stay letters even if the game in use has the same names.
    pub keeps_letters: bool,
}

impl Setting {
    pub fn new(game: Option<&Arc<Namespace>>, role: Role) -> Setting {
        Setting { game: game.cloned(), role, ..Setting::default() }
    }
}

/// What the compiler keeps from one run to the next, and lends to each.
#[derive(Default)]
pub(crate) struct SharedByRuns {
    pub games: GameCache,
    pub warnings: Warnings,
    pub observed: ObservedTypes,
    pub evaluator: Option<Box<EarlyEvaluator>>,
}

/// Evaluates a query that needs no position, while its source is still being checked.
pub type EarlyEvaluator = dyn Fn(&Query) -> Result<Value, Diagnostic> + Send + Sync;

/// Checks expressions, types and statements, during one run of the compiler.
///
/// It keeps track only of where in the code it is. Its parts do the rest, and files and games have checkers of their
/// own, which borrow it as `cx`.
pub(crate) struct Elaborator<'c> {
    pub built_ins: &'static BuiltIns,
    pub ir: IrBuilder,
    pub errors: Errors,
    pub games: &'c mut GameCache,
    warnings: &'c mut Warnings,
    observed: &'c mut ObservedTypes,
    evaluator: Option<&'c EarlyEvaluator>,
    specialisations: Specialisations,
    resolution: Resolution,
    setting: Setting,
    /// Whether the code checked since this was last cleared would differ in another role.
    used_role: bool,
    /// How many conditions around this place are unknown until the code runs.
    uncertain: usize,
    /// How deep [`Elaborator::nested`] is.
    depth: usize,
    /// Whether that has reached its limit since the outermost call.
    is_too_deep: bool,
    /// The places of the errors that say something must be a constant, where the state is not to blame.
    wanting_constants: Vec<Span>,
    /// The comprehensions that have needed to be checked round by round.
    unrolled: FxHashSet<Span>,
}

impl<'c> Elaborator<'c> {
    pub fn new(built_ins: &'static BuiltIns, limits: Limits, lasting: &'c mut SharedByRuns) -> Elaborator<'c> {
        Elaborator {
            built_ins,
            ir: IrBuilder::new(limits),
            errors: Errors::default(),
            games: &mut lasting.games,
            warnings: &mut lasting.warnings,
            observed: &mut lasting.observed,
            evaluator: lasting.evaluator.as_deref(),
            specialisations: Specialisations::default(),
            resolution: Resolution::default(),
            setting: Setting::default(),
            used_role: false,
            uncertain: 0,
            depth: 0,
            is_too_deep: false,
            wanting_constants: Vec::new(),
            unrolled: FxHashSet::default(),
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Unchecked {
        if self.ir.unreached && self.setting.generic {
            return Unchecked::Pending;
        }
        self.errors.add(diagnostic);
        Unchecked::Reported
    }

    pub fn report_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Checked<()> {
        diagnostics.into_iter().map(|diagnostic| self.report(diagnostic)).last().map_or(Ok(()), Err)
    }

    /// Reports errors after which checking can go on as if they were not there.
    pub fn note_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Checked<T> {
        Err(self.report(diagnostic))
    }

    pub fn error<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.fail(Diagnostic::error(message).at(span))
    }

    /// An error with a note on what to write instead.
    pub fn advise<T>(&mut self, span: Span, message: impl Into<String>, note: impl Into<String>) -> Checked<T> {
        self.fail(Diagnostic::error(message).at(span).note(note))
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if !self.ir.unreached {
            self.warnings.add(warning);
        }
    }

    /// Checks every item, so that each can report its own errors.
    pub fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let mut checked = Vec::new();
        let mut stop = None;
        for item in items {
            match check(self, item) {
                Ok(item) => checked.push(item),
                Err(_) if stop == Some(Unchecked::Reported) => {}
                Err(reason) => stop = Some(reason),
            }
        }
        stop.map_or(Ok(checked), Err)
    }

    pub fn in_setting<T>(&mut self, setting: Setting, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.setting, setting);
        let used_role = self.used_role;
        let unreached = std::mem::take(&mut self.ir.unreached);
        let checked = check(self);
        self.setting = outer;
        self.used_role = used_role;
        self.ir.unreached = unreached;
        checked
    }

    pub fn in_role<T>(&mut self, role: Role, check: impl FnOnce(&mut Self) -> T) -> T {
        let unreached = self.ir.unreached;
        self.in_setting(Setting { role, ..self.setting.clone() }, |this| {
            this.ir.unreached = unreached;
            check(this)
        })
    }

    /// Checks a branch that constants rule out. It has no IR if its type cannot be known.
    fn unreached<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<Option<T>> {
        let outer = std::mem::replace(&mut self.ir.unreached, true);
        let checked = check(self);
        self.ir.unreached = outer;
        unless_pending(checked)
    }

    /// Checks code that runs only under a condition, so that its recursive calls may never be made.
    pub fn conditionally<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.uncertain;
        self.uncertain += 1;
        let checked = check(self);
        self.uncertain = outer;
        checked
    }

    /// Checks code that is checked again at each call, and so may lead to itself: a `=>`, or a parameter's default or
    /// type. Once that nests too deep all of it fails, since trying its other branches would take exponential time.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.is_too_deep || self.depth == ludex_ir::MAX_CALL_DEPTH {
            self.is_too_deep = true;
            return self.too_large(span, format!("calls nest deeper than the limit of {}", ludex_ir::MAX_CALL_DEPTH));
        }
        self.depth += 1;
        let checked = ludex_ir::with_stack(|| check(self));
        self.depth -= 1;
        self.is_too_deep &= self.depth > 0;
        checked
    }

    /// Builds a function in a frame of its own.
    pub fn function<Body>(
        &mut self,
        name: &str,
        span: Span,
        parameters: &[Type],
        body: impl FnOnce(&mut Self) -> Checked<Body>,
    ) -> Checked<Function<Body>> {
        let outer = std::mem::replace(&mut self.ir.locals, parameters.to_vec());
        let body = body(self);
        let locals = std::mem::replace(&mut self.ir.locals, outer);
        Ok(Function { name: name.into(), span, parameters: parameters.len(), locals, body: body? })
    }

    /// Checks an expression of a script in a frame of its own.
    pub fn query_of(&mut self, syntax: &ast::Expr, check: impl FnOnce(&mut Self) -> Checked<Expr>) -> Checked<Query> {
        let callee = Callee::new(self.function("a query", syntax.span, &[], check)?);
        self.refuse_mover_in_model(&callee.function().body)?;
        Ok(Query { needs_position: self.ir.effects.of_callee(&callee).varies(), callee })
    }

    /// What the code being checked is for. Asking marks that code as depending on it.
    pub fn role(&mut self) -> Role {
        self.used_role = true;
        self.setting.role.clone()
    }

    /// Whether there is a game, and it passes the test.
    pub fn game_is(&self, test: fn(&GameSummary) -> bool) -> bool {
        self.setting.game.as_ref().and_then(|game| game.summary.as_ref()).is_some_and(test)
    }

    /// The game being checked or in use. `what` names what needs it, for the error if there is none.
    pub fn game(&mut self, what: &str, span: Span) -> Checked<Arc<Namespace>> {
        if let Some(game) = &self.setting.game {
            return Ok(game.clone());
        }
        self.used_role = true;
        match self.setting.role {
            Role::Standalone => Err(Unchecked::Pending),
            _ => self.advise(span, format!("{what} needs a game"), "choose one first, as in `use Nim`"),
        }
    }

    /// The game that stands for all models, if the code is being checked for that.
    pub fn all_models(&self) -> Option<Arc<Namespace>> {
        self.setting.game.clone().filter(|game| game.is_all_models)
    }

    /// The game whose names give letters their meanings, if there is one.
    pub fn interpreter_of_letters(&self) -> Option<Arc<Namespace>> {
        self.setting.game.clone().filter(|game| !game.is_all_models && !self.setting.keeps_letters)
    }

    pub fn players(&mut self, span: Span) -> Checked<Arc<Enumeration>> {
        let game = self.game("a player", span)?;
        let summary = game.summary.as_ref().ok_or(Unchecked::Reported)?;
        match self.meaning(&game, &summary.players)? {
            Binding::Type(Type::Enum(players)) => Ok(players),
            _ => Err(Unchecked::Reported),
        }
    }

    /// Stops once the session's limits say so.
    pub fn poll(&mut self) -> Checked<()> {
        let Err(error) = self.ir.limits.check() else { return Ok(()) };
        self.errors.pass_on(error.into_diagnostic());
        Err(Unchecked::Reported)
    }
}

fn unless_pending<T>(checked: Checked<T>) -> Checked<Option<T>> {
    match checked {
        Err(Unchecked::Pending) => Ok(None),
        _ => checked.map(Some),
    }
}
