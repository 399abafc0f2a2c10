//! Checks a file's declarations, and turns its statements into steps for the session.

use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ItemKind};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, Function, Type, Value};

use crate::code::is_static;
use crate::elaborate::{Checked, Elaborator, Role, Setting, Stop};
use crate::file::{Declared, Standing, item_names};
use crate::names::{Binding, Found, Mentions, Routine, Scope};
use crate::quote::{Operator, has_letters};
use crate::types::{PROGRAM, mentions};
use crate::{Environment, Instance, Loader};

/// How much of a file is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadMode {
    Declarations,
    Script,
}

pub struct Script {
    pub statements: Vec<Statement>,
    /// After all statements.
    pub environment: Environment,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    /// After this statement.
    pub environment: Environment,
}

pub enum StatementKind {
    Use(Arc<Instance>),
    Play(Query),
    Assert(Query),
    Print(Vec<Query>),
    /// Each is a list of strategies.
    Assume(Vec<Query>),
    /// The query's value goes into the slot.
    Let(LetValue, Query),
}

/// A checked expression of a script.
#[derive(Clone)]
pub struct Query {
    /// It has no parameters.
    pub callee: Callee,
    pub(crate) needs_position: bool,
}

impl Query {
    /// `function` has no parameters, and is to be evaluated at positions.
    pub fn at_positions(function: Function) -> Query {
        Query { callee: Callee::new(function), needs_position: true }
    }

    pub fn ty(&self) -> &Type {
        &self.callee.function().body.ty
    }

    pub fn span(&self) -> Span {
        self.callee.function().span
    }

    /// Whether its value may differ from one position to another.
    pub fn needs_position(&self) -> bool {
        self.needs_position
    }
}

/// Where the value of a script's `let` goes once it is known.
#[derive(Clone, Default)]
pub struct LetValue(Arc<OnceLock<Value>>);

impl LetValue {
    pub fn get(&self) -> Option<&Value> {
        self.0.get()
    }

    /// Only the first value counts.
    pub fn fill(&self, value: Value) {
        self.0.get_or_init(|| value);
    }
}

impl Elaborator<'_> {
    pub(crate) fn script(
        &mut self,
        loader: &mut dyn Loader,
        outer: &Environment,
        file: &ast::File,
        mode: LoadMode,
    ) -> Checked<Script> {
        let Declared { names, standings } = self.declarations(loader, outer, file, false)?;
        let mut environment = outer.clone();
        environment.scope.namespace = names.clone();
        let mut games =
            file.items.iter().filter_map(|item| if let ItemKind::Game(game) = &item.kind { Some(game) } else { None });
        environment.last_game = games.next_back().map(|game| (game.clone(), names.clone())).or(environment.last_game);
        let items = || file.items.iter().zip(standings.iter().copied());
        let declared = self.each(items().filter(|(_, standing)| *standing == Standing::Plain), |this, (item, _)| {
            this.declaration(item, &mut environment)
        });
        // After a `use` that failed, nothing can be said of the statements until the next.
        let mut lost = false;
        let statements = self.each(items().filter(|_| mode == LoadMode::Script), |this, (item, standing)| {
            let is_use = matches!(item.kind, ItemKind::Use(_));
            if lost && !is_use {
                return Err(Stop::Reported);
            }
            let kind =
                this.in_setting(environment.setting(), |this| this.script_statement(item, standing, &mut environment));
            lost = is_use && kind.is_err();
            Ok(kind?.map(|kind| Statement { kind, span: item.span, environment: environment.clone() }))
        });
        Ok(Script { statements: declared.and(statements)?.into_iter().flatten().collect(), environment })
    }

    /// Each unknown name costs a search for a near miss, which is wasted once no more errors will be shown.
    fn resolve_names(&mut self, item: &ast::Item, scope: &Scope) -> Checked<()> {
        if self.errors.len() >= crate::compiler::MAX_ERRORS {
            return Err(Stop::Reported);
        }
        self.poll()?;
        self.report_all(Mentions::of(item, Mentions::item).errors(scope))
    }

    fn declaration(&mut self, item: &ast::Item, environment: &mut Environment) -> Checked<()> {
        let (declared, file) = (item_names(item), environment.scope.namespace.clone());
        if declared.is_empty() {
            return Ok(());
        }
        let resolved = self.resolve_names(item, &Scope::of(&file));
        let surveyed = self.each(declared, |this, name| {
            let entry = file.entries.get(&name.text).filter(|entry| entry.span == name.span).ok_or(Stop::Reported)?;
            if environment.scope.local(&name.text).is_some() {
                environment.scope.bind(name, this.meaning(&file, entry)?);
                environment.lasting.bind(name, Binding::Broken);
            }
            this.in_setting(Setting::new(None, Role::Standalone), |this| this.survey(&file, entry))
        });
        surveyed.and(resolved)
    }

    fn script_statement(
        &mut self,
        item: &ast::Item,
        standing: Standing,
        environment: &mut Environment,
    ) -> Checked<Option<StatementKind>> {
        if standing != Standing::Plain {
            let names = item_names(item);
            return self
                .late_definition(item, standing, environment)
                .inspect_err(|_| names.iter().for_each(|it| environment.scope.bind(it, Binding::Broken)));
        }
        let scope = &environment.scope.clone();
        let resolved = if item_names(item).is_empty() { self.resolve_names(item, scope) } else { Ok(()) };
        let kind = match &item.kind {
            ItemKind::Use(game) => {
                let game = self.game_to_use(game, scope)?;
                *environment = environment.using(game.clone());
                StatementKind::Use(game)
            }
            ItemKind::Play(program) => {
                StatementKind::Play(self.query_of(program, |this| this.playable(program, scope))?)
            }
            ItemKind::Assert(claim) => {
                StatementKind::Assert(self.query_of(claim, |this| this.condition(claim, scope))?)
            }
            ItemKind::Print(all) => {
                StatementKind::Print(self.each(all, |this, it| this.query_of(it, |this| this.expr(it, scope)))?)
            }
            ItemKind::Assume(all) => {
                StatementKind::Assume(self.each(all, |this, it| this.query_of(it, |this| this.strategies(it, scope)))?)
            }
            _ => return Ok(None),
        };
        resolved.map(|()| Some(kind))
    }

    /// A strategy or a list of them, as a list.
    fn strategies(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let value = self.expr(syntax, scope)?;
        self.strategy_list(value, syntax.span)
    }

    pub(crate) fn game_to_use(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Arc<Instance>> {
        let query = self.query_of(syntax, |this| this.expr(syntax, scope))?;
        self.instance(&query.callee.function().body)
    }

    pub(crate) fn playable(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        self.game("`play`", syntax.span)?;
        let program = self.program(syntax, scope)?;
        self.quote(Operator::Play, vec![program], PROGRAM, syntax.span)
    }

    /// A `let`, `def`, `program` or `strategy` after `use`.
    fn late_definition(
        &mut self,
        item: &ast::Item,
        standing: Standing,
        environment: &mut Environment,
    ) -> Checked<Option<StatementKind>> {
        let (mut scope, mut statement) = (environment.scope.clone(), None);
        let mut lasts = Mentions::of(item, Mentions::item).free.iter().all(|name| match scope.find(&name.text) {
            Some(Found::Local(name, _)) => {
                environment.lasting.local(&name.text).is_some_and(|(_, it)| !matches!(it, Binding::Broken))
            }
            Some(Found::Declared(home, _)) => home.stage.is_none(),
            found => !matches!(found, Some(Found::Move(_))),
        });
        match &item.kind {
            ItemKind::Definition(definition) => {
                let routine = Routine { definition: definition.clone(), home: scope.clone(), is_coin: false };
                scope.bind(&definition.name, Binding::Routine(routine.clone()));
                let resolved = self.resolve_names(item, &scope);
                self.survey_routine(&routine).and(resolved)?;
            }
            ItemKind::Let(pattern, value) => {
                self.resolve_names(item, &scope)?;
                let mut binding = self.closed(value, "a `let`", &scope)?;
                // Letters have no value to keep, so the name stands for the formula.
                if let (ast::Pattern::Name(name), Binding::Value(formula)) = (pattern, &binding)
                    && has_letters(formula)
                {
                    let kind = ast::DefinitionKind::Def(value.clone());
                    let definition = Arc::new(ast::Definition { name: name.clone(), parameters: None, kind });
                    binding = Binding::Routine(Routine { definition, home: scope.clone(), is_coin: false });
                }
                if let Binding::Value(value) = &mut binding {
                    // A plain number or list means the same in any game, wherever it came from.
                    let is_local =
                        |part: &Type| matches!(part, Type::Move | Type::Opaque(_) | Type::Enum(_) | Type::Record(_));
                    let hides = item_names(item).iter().any(|name| scope.namespace.entries.contains_key(&name.text));
                    lasts = lasts && is_static(value)
                        || !mentions(&value.ty, is_local) && (lasts || !hides || standing == Standing::Either);
                    statement = self.result(value)?;
                }
                self.bind(pattern, binding, &mut scope)?;
            }
            _ => {}
        }
        for name in item_names(item) {
            let binding =
                scope.local(&name.text).filter(|_| lasts).map_or(Binding::Broken, |(_, binding)| binding.clone());
            environment.lasting.bind(name, binding);
        }
        environment.scope = scope;
        Ok(statement)
    }

    /// Unless the value is a constant, replaces it by a slot, and returns the statement that fills that.
    fn result(&mut self, value: &mut Expr) -> Checked<Option<StatementKind>> {
        let ExprKind::Call(callee, _) = &value.kind else { return Ok(None) };
        let (query, slot) =
            (Query { callee: callee.clone(), needs_position: self.effects.of(value).varies() }, LetValue::default());
        *value = self.quote(Operator::Result(slot.clone()), Vec::new(), value.ty.clone(), value.span)?;
        Ok(Some(StatementKind::Let(slot, query)))
    }
}
