//! The front door: checks files and single expressions, and keeps the games and modules that it has made.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Limits;
use ludex_grammar::ast;
use ludex_grammar::visit::Visitor;

use crate::built_ins::BuiltIns;
use crate::elaborate::{Checked, EarlyEvaluator, Elaborator, SharedByRuns};
use crate::imports::{Importer, Modules};
use crate::names::Mentions;
use crate::script::{game_to_use, playable, script};
use crate::{Environment, Instance, LoadMode, Loader, OpenLoop, Query, Round, Script, games};

type Compiled<T> = Result<T, Vec<Diagnostic>>;

pub struct Compiler {
    limits: Limits,
    built_ins: &'static BuiltIns,
    modules: Modules,
    lasting: SharedByRuns,
}

impl Compiler {
    /// A compiler of rules, which knows only the checker's own built-ins.
    pub fn new(limits: Limits) -> Compiler {
        static CORE: LazyLock<BuiltIns> = LazyLock::new(BuiltIns::core);
        Compiler::with_built_ins(limits, &CORE)
    }

    pub fn with_built_ins(limits: Limits, built_ins: &'static BuiltIns) -> Compiler {
        Compiler { limits, built_ins, modules: Modules::default(), lasting: SharedByRuns::default() }
    }

    /// Lets a constant, such as a countermodel, be the result of a query.
    pub fn with_evaluator(mut self, evaluator: Box<EarlyEvaluator>) -> Compiler {
        self.lasting.evaluator = Some(evaluator);
        self
    }

    /// Checks a file, or one input of the REPL, on top of an environment.
    pub fn check(
        &mut self,
        loader: &mut dyn Loader,
        environment: &Environment,
        file: &ast::File,
        mode: LoadMode,
    ) -> Compiled<Script> {
        let mut modules = std::mem::take(&mut self.modules);
        let checked = self.run(environment, |cx| {
            script(cx, &mut Importer { loader, modules: &mut modules }, environment, file, mode)
        });
        self.modules = modules;
        checked
    }

    /// Checks the round of a loop that has this number, from 0, now that its value is known.
    pub fn round(&mut self, repeated: &OpenLoop, number: usize, value: ludex_ir::Value) -> Compiled<Round> {
        self.run(&repeated.environment, |cx| repeated.round(cx, number, value))
    }

    pub fn game(&mut self, environment: &Environment, syntax: &ast::Expr) -> Compiled<Arc<Instance>> {
        self.run(environment, |cx| game_to_use(cx, syntax, &environment.scope))
    }

    /// The last game that was declared, with its defaults.
    pub fn last_game(&mut self, environment: &Environment) -> Compiled<Option<Arc<Instance>>> {
        let Some((game, home)) = &environment.last_game else { return Ok(None) };
        self.run(environment, |cx| {
            let game = games::call_game(cx, game, home, Vec::new(), game.name.span)?;
            cx.instance(&game).map(Some)
        })
    }

    pub fn query(&mut self, environment: &Environment, syntax: &ast::Expr) -> Compiled<Query> {
        self.single(environment, syntax, |cx| cx.expr(syntax, &environment.scope).map(|it| cx.ir.unbounded(it)))
    }

    pub fn formula(&mut self, environment: &Environment, syntax: &ast::Expr) -> Compiled<Query> {
        self.single(environment, syntax, |cx| cx.condition(syntax, &environment.scope))
    }

    /// A program that can be played.
    pub fn program(&mut self, environment: &Environment, syntax: &ast::Expr) -> Compiled<Query> {
        self.single(environment, syntax, |cx| playable(cx, syntax, &environment.scope))
    }

    /// Every name that an expression could use, sorted.
    pub fn names(&self, environment: &Environment) -> Vec<String> {
        let names = environment.scope.names().chain(self.built_ins.entries().map(|built_in| built_in.name));
        names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect()
    }

    /// The warnings since this was last called. None is given twice.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.lasting.warnings.take()
    }

    /// From now on, keeps the types of names, even in runs that fail.
    pub fn observe_types(&mut self) {
        self.lasting.observed.start();
    }

    /// The types that were kept, as they are written in source, in the order of their places.
    pub fn take_observed_types(&mut self) -> Vec<(Span, Vec<String>)> {
        self.lasting.observed.take()
    }

    fn single(
        &mut self,
        environment: &Environment,
        syntax: &ast::Expr,
        check: impl FnOnce(&mut Elaborator) -> Checked<ludex_ir::Expr>,
    ) -> Compiled<Query> {
        self.run(environment, |cx| {
            cx.report_all(Mentions::of(syntax, Mentions::expr).errors(&environment.scope))?;
            cx.query_of(syntax, check)
        })
    }

    fn run<T>(&mut self, environment: &Environment, check: impl FnOnce(&mut Elaborator) -> Checked<T>) -> Compiled<T> {
        let mut cx = Elaborator::new(self.built_ins, self.limits.clone(), &mut self.lasting);
        let checked = cx.in_setting(environment.setting(), check);
        let errors = cx.errors.into_sorted();
        self.lasting.games.end_run(checked.is_err() || !errors.is_empty());
        if !errors.is_empty() {
            return Err(errors);
        }
        checked.map_err(|_| vec![Diagnostic::error("this depends on a definition whose type cannot be worked out")])
    }
}
