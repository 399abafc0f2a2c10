//! Checks a file's declarations, and turns its statements into steps for the session.

mod loops;

use std::sync::{Arc, OnceLock};

pub use loops::{OpenLoop, Round};
use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ItemKind};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, Function, Type, Value};

use crate::code::is_static;
use crate::elaborate::{Checked, Elaborator, Role, Setting, Unchecked};
use crate::environment::outlived_a_use;
use crate::file::{Declared, ItemClass, declarations, item_names};
use crate::games::as_definition;
use crate::imports::Importer;
use crate::names::{Binding, Found, Mentions, Routine, Scope};
use crate::quote::Operator;
use crate::types::{PROGRAM, mentions};
use crate::{Environment, Instance};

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
    /// The session evaluates the query, and fills in the value.
    Let(LetValue, Query),
    /// A loop over a constant domain.
    Rounds(Vec<Round>),
    For(Box<OpenLoop>),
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

pub(crate) fn script(
    cx: &mut Elaborator,
    importer: &mut Importer,
    outer: &Environment,
    file: &ast::File,
    mode: LoadMode,
) -> Checked<Script> {
    let Declared { names, classes } = declarations(cx, importer, outer, file, false)?;
    let mut environment = outer.clone();
    environment.scope.namespace = names.clone();
    let mut games =
        file.items.iter().filter_map(|item| if let ItemKind::Game(game) = &item.kind { Some(game) } else { None });
    environment.last_game = games.next_back().map(|game| (game.clone(), names.clone())).or(environment.last_game);
    let mut checker = StatementChecker::new(environment);
    let items = || file.items.iter().zip(classes.iter().copied());
    let declared = cx.each(items().filter(|(_, class)| *class == ItemClass::Declaration), |cx, (item, _)| {
        checker.declaration(cx, item)
    });
    let statements = checker.statements(cx, items().filter(|_| mode == LoadMode::Script));
    Ok(Script { statements: declared.and(statements)?, environment: checker.environment })
}

/// Each unknown name costs a search for a near miss, which is wasted once no more errors will be shown.
fn resolve_names(cx: &mut Elaborator, item: &ast::Item, scope: &Scope) -> Checked<()> {
    if cx.errors.is_full() {
        return Err(Unchecked::Reported);
    }
    cx.poll()?;
    cx.report_all(Mentions::of(item, Mentions::item).errors(scope))
}

/// A strategy or a list of them, as a list.
fn strategies(cx: &mut Elaborator, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
    let value = cx.expr(syntax, scope)?;
    cx.strategy_list(value, syntax.span)
}

pub(crate) fn game_to_use(cx: &mut Elaborator, syntax: &ast::Expr, scope: &Scope) -> Checked<Arc<Instance>> {
    let query = cx.query_of(syntax, |cx| cx.expr(syntax, scope))?;
    cx.instance(&query.callee.function().body)
}

pub(crate) fn playable(cx: &mut Elaborator, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
    cx.game("`play`", syntax.span)?;
    let program = cx.program(syntax, scope)?;
    cx.quote(Operator::Play, vec![program], PROGRAM, syntax.span)
}

/// Unless the value is a constant, replaces it by a read of a [`LetValue`], and returns the statement that fills that.
fn result(cx: &mut Elaborator, value: &mut Expr) -> Checked<Option<StatementKind>> {
    let kept = cx.ir.unbounded(value.clone());
    let ExprKind::Call(callee, _) = &kept.kind else { return Ok(None) };
    cx.refuse_mover_in_model(value)?;
    let query = Query { callee: callee.clone(), needs_position: cx.ir.effects.of(value).varies() };
    let slot = LetValue::default();
    let read = cx.quote(Operator::Result(slot.clone()), Vec::new(), kept.ty.clone(), value.span)?;
    *value = if kept.ty == value.ty { read } else { cx.ir.convert(read, &value.ty) };
    Ok(Some(StatementKind::Let(slot, query)))
}

/// Checks the items of a script in order, and keeps the names that they have brought in so far.
struct StatementChecker {
    environment: Environment,
    /// The variables of the loops around this place that mean the same in any game, outermost first.
    variables: Vec<(ast::Name, Binding)>,
    /// How many rounds of loops have been checked.
    rounds: usize,
}

impl StatementChecker {
    fn new(environment: Environment) -> StatementChecker {
        StatementChecker { environment, variables: Vec::new(), rounds: 0 }
    }

    fn statements<'i>(
        &mut self,
        cx: &mut Elaborator,
        items: impl Iterator<Item = (&'i ast::Item, ItemClass)>,
    ) -> Checked<Vec<Statement>> {
        // After a `use` that failed, nothing can be said of the statements until the next.
        let mut lost = false;
        let statements = cx.each(items, |cx, (item, class)| {
            if lost && !matches!(item.kind, ItemKind::Use(_)) {
                return Err(Unchecked::Reported);
            }
            let kind = cx.in_setting(self.environment.setting(), |cx| self.statement(cx, item, class));
            lost = kind.is_err() && item.contains(&|kind| matches!(kind, ItemKind::Use(_)));
            Ok(kind?.map(|kind| Statement { kind, span: item.span, environment: self.environment.clone() }))
        });
        Ok(statements?.into_iter().flatten().collect())
    }

    /// The environment after `use`. The game's names do not hide the variable of a loop.
    fn using(&self, before: &Environment, game: Arc<Instance>) -> Environment {
        let mut environment = before.using(game);
        for (name, binding) in &self.variables {
            environment.scope.bind(name, binding.clone());
            environment.lasting.bind(name, binding.clone());
        }
        environment
    }

    fn declaration(&mut self, cx: &mut Elaborator, item: &ast::Item) -> Checked<()> {
        let declared = item_names(item);
        let file = self.environment.scope.namespace.clone();
        if declared.is_empty() {
            return Ok(());
        }
        let resolved = resolve_names(cx, item, &Scope::of(&file));
        let checked = cx.each(declared, |cx, name| {
            let entry =
                file.entries.get(&name.text).filter(|entry| entry.span == name.span).ok_or(Unchecked::Reported)?;
            if self.environment.scope.local(&name.text).is_some() {
                self.environment.scope.bind(name, cx.meaning(&file, entry)?);
                self.environment.lasting.bind(name, Binding::Broken);
            }
            cx.in_setting(Setting::new(None, Role::Standalone), |cx| cx.check_alone(&file, entry))
        });
        checked.and(resolved)
    }

    fn statement(&mut self, cx: &mut Elaborator, item: &ast::Item, class: ItemClass) -> Checked<Option<StatementKind>> {
        if class != ItemClass::Declaration {
            let names = item_names(item);
            return self
                .late_definition(cx, item, class)
                .inspect_err(|_| names.iter().for_each(|it| self.environment.scope.bind(it, Binding::Broken)));
        }
        let scope = &self.environment.scope.clone();
        let resolved = if item_names(item).is_empty() { resolve_names(cx, item, scope) } else { Ok(()) };
        let kind = match &item.kind {
            ItemKind::Use(game) => {
                let game = game_to_use(cx, game, scope)?;
                self.environment = self.using(&self.environment, game.clone());
                StatementKind::Use(game)
            }
            ItemKind::For(repeated) => resolved.and_then(|()| self.for_statement(cx, repeated))?,
            ItemKind::Play(program) => StatementKind::Play(cx.query_of(program, |cx| playable(cx, program, scope))?),
            ItemKind::Assert(claim) => StatementKind::Assert(cx.query_of(claim, |cx| cx.condition(claim, scope))?),
            ItemKind::Print(all) => StatementKind::Print(
                cx.each(all, |cx, it| cx.query_of(it, |cx| cx.expr(it, scope).map(|it| cx.ir.unbounded(it))))?,
            ),
            ItemKind::Assume(all) => {
                StatementKind::Assume(cx.each(all, |cx, it| cx.query_of(it, |cx| strategies(cx, it, scope)))?)
            }
            _ => return Ok(None),
        };
        resolved.map(|()| Some(kind))
    }

    /// A `let`, `def`, `program` or `strategy` after `use`.
    fn late_definition(
        &mut self,
        cx: &mut Elaborator,
        item: &ast::Item,
        class: ItemClass,
    ) -> Checked<Option<StatementKind>> {
        let mut scope = self.environment.scope.clone();
        let mut statement = None;
        let mut lasts = Mentions::of(item, Mentions::item).free.iter().all(|name| match scope.find(&name.text) {
            Some(Found::Local(name, _)) => {
                self.environment.lasting.local(&name.text).is_some_and(|(_, it)| !matches!(it, Binding::Broken))
            }
            Some(Found::Declared(home, _)) => home.summary.is_none(),
            found => !matches!(found, Some(Found::Move(_))),
        });
        match &item.kind {
            ItemKind::Definition(definition) => {
                let routine = Routine { definition: definition.clone(), home: scope.clone(), is_coin: false };
                scope.bind(&definition.name, Binding::Routine(routine.clone()));
                let resolved = resolve_names(cx, item, &scope);
                cx.check_routine_alone(&routine).and(resolved)?;
            }
            ItemKind::Let(pattern, value) => {
                resolve_names(cx, item, &scope)?;
                let mut binding = cx.closed(value, "a `let`", &scope)?;
                if let Binding::Value(checked) = &binding {
                    binding = as_definition(pattern, value, checked, &scope).unwrap_or(binding);
                }
                if let Binding::Value(value) = &mut binding {
                    // A plain number or list means the same in any game, wherever it came from.
                    let is_local =
                        |part: &Type| matches!(part, Type::Move | Type::Opaque(_) | Type::Enum(_) | Type::Record(_));
                    let mut hidden =
                        item_names(item).into_iter().filter_map(|name| scope.namespace.entries.get(&name.text));
                    let hides = hidden.any(|entry| !outlived_a_use(entry));
                    lasts = lasts && is_static(value)
                        || !mentions(&value.ty, is_local) && (lasts || !hides || class == ItemClass::Either);
                    statement = result(cx, value)?;
                }
                cx.bind(pattern, binding, &mut scope)?;
            }
            _ => {}
        }
        for name in item_names(item) {
            let binding =
                scope.local(&name.text).filter(|_| lasts).map_or(Binding::Broken, |(_, binding)| binding.clone());
            self.environment.lasting.bind(name, binding);
        }
        self.environment.scope = scope;
        Ok(statement)
    }
}
