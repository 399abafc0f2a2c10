//! The front door: checks files and single expressions, and keeps the games and modules that it has made.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::Limits;
use ludex_grammar::ast;
use ludex_grammar::visit::Visitor;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::built_ins::BuiltIns;
use crate::elaborate::{Checked, Elaborator};
use crate::games::GameKey;
use crate::imports::Modules;
use crate::names::Mentions;
use crate::observed::Observed;
use crate::{Environment, Instance, LoadMode, Loader, Query, Script};

/// More errors than this in one run help nobody.
pub(crate) const MAX_ERRORS: usize = 50;

type Outcome<T> = Result<T, Vec<Diagnostic>>;

pub struct Compiler {
    pub(crate) limits: Limits,
    pub(crate) built_ins: &'static BuiltIns,
    /// Each with its declaration, whose address is in the key.
    pub(crate) games: FxHashMap<GameKey, (Arc<Instance>, Arc<ast::Game>)>,
    pub(crate) modules: Modules,
    pub(crate) observed: Option<Observed>,
    warnings: Vec<Diagnostic>,
    warned: FxHashSet<Diagnostic>,
}

impl Compiler {
    /// A compiler of rules, which knows only the checker's own built-ins.
    pub fn new(limits: Limits) -> Compiler {
        static CORE: LazyLock<BuiltIns> = LazyLock::new(BuiltIns::core);
        Compiler::with_built_ins(limits, &CORE)
    }

    pub fn with_built_ins(limits: Limits, built_ins: &'static BuiltIns) -> Compiler {
        Compiler {
            limits,
            built_ins,
            games: FxHashMap::default(),
            modules: Modules::default(),
            observed: None,
            warnings: Vec::new(),
            warned: FxHashSet::default(),
        }
    }

    /// Checks a file, or one input of the REPL, on top of an environment.
    pub fn check(
        &mut self,
        loader: &mut dyn Loader,
        environment: &Environment,
        file: &ast::File,
        mode: LoadMode,
    ) -> Outcome<Script> {
        self.run(environment, |elaborator| elaborator.script(loader, environment, file, mode))
    }

    pub fn game(&mut self, environment: &Environment, syntax: &ast::Expr) -> Outcome<Arc<Instance>> {
        self.run(environment, |elaborator| elaborator.game_to_use(syntax, &environment.scope))
    }

    /// The last game that was declared, with its defaults.
    pub fn last_game(&mut self, environment: &Environment) -> Outcome<Option<Arc<Instance>>> {
        let Some((game, home)) = &environment.last_game else { return Ok(None) };
        self.run(environment, |elaborator| {
            let game = elaborator.call_game(game, home, Vec::new(), game.name.span)?;
            elaborator.instance(&game).map(Some)
        })
    }

    pub fn query(&mut self, environment: &Environment, syntax: &ast::Expr) -> Outcome<Query> {
        self.single(environment, syntax, |elaborator| elaborator.expr(syntax, &environment.scope))
    }

    pub fn formula(&mut self, environment: &Environment, syntax: &ast::Expr) -> Outcome<Query> {
        self.single(environment, syntax, |elaborator| elaborator.condition(syntax, &environment.scope))
    }

    /// A program that can be played.
    pub fn program(&mut self, environment: &Environment, syntax: &ast::Expr) -> Outcome<Query> {
        self.single(environment, syntax, |elaborator| elaborator.playable(syntax, &environment.scope))
    }

    /// Every name that an expression could use, sorted.
    pub fn names(&self, environment: &Environment) -> Vec<String> {
        let names = environment.scope.names().chain(self.built_ins.entries().map(|built_in| built_in.name));
        names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
    }

    /// The warnings since this was last called. None is given twice.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    pub(crate) fn warn(&mut self, warning: Diagnostic) {
        if self.warned.insert(warning.clone()) {
            self.warnings.push(warning);
        }
    }

    fn single(
        &mut self,
        environment: &Environment,
        syntax: &ast::Expr,
        check: impl FnOnce(&mut Elaborator) -> Checked<ludex_ir::Expr>,
    ) -> Outcome<Query> {
        self.run(environment, |elaborator| {
            elaborator.report_all(Mentions::of(syntax, Mentions::expr).errors(&environment.scope))?;
            elaborator.query_of(syntax, check)
        })
    }

    /// Games that were made in a run with errors are forgotten, so that the next run reports those errors again.
    fn run<T>(&mut self, environment: &Environment, check: impl FnOnce(&mut Elaborator) -> Checked<T>) -> Outcome<T> {
        let mut elaborator = Elaborator::new(self);
        let checked = elaborator.in_setting(environment.setting(), check);
        let mut errors = elaborator.errors;
        if let (Ok(checked), true) = (checked, errors.is_empty()) {
            return Ok(checked);
        }
        self.games.clear();
        if errors.is_empty() {
            errors.push(Diagnostic::error("this depends on a definition whose type cannot be worked out"));
        }
        errors.sort_by_key(Diagnostic::span);
        errors.truncate(MAX_ERRORS);
        Err(errors)
    }
}
