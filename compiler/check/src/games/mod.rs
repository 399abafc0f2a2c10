//! Instantiates games and models: checks their members for one choice of parameters.

mod claim;
mod clauses;
mod derived;
mod extension;
mod instance;
mod logic;
mod members;
mod misuse;
mod model;
mod moves;
mod operations;
mod preferences;
mod provenance;
mod state;
mod table;
mod verdicts;

use std::sync::Arc;

pub use claim::{Among, Claim, ClaimId, Claims, Form, Leaf, Recurrence};
pub(crate) use derived::Derivation;
use extension::Recipe;
pub use instance::{Construction, Facts, GameSource, Instance, Order};
pub use logic::Evaluation;
use ludex_diagnostic::Span;
use ludex_grammar::ast;
use ludex_grammar::visit::Visitor;
use ludex_ir::{Expr, ExprKind, Opaque, Value};
use members::Members;
pub use model::{Model, has_actor};
pub use provenance::Dependency;

use crate::code;
use crate::elaborate::{Actual, Checked, Elaborator, Key, Passing, Role, Setting, Stop};
use crate::names::{Binding, Entry, Mentions, Namespace, Scope};
use crate::types::GAME;

/// How deep games may be made from games.
const MAX_NESTING: usize = 100;

/// The address of a game's declaration, and its arguments.
pub(crate) type GameKey = (usize, Vec<Key>);

fn game_value(instance: Arc<Instance>, span: Span) -> Expr {
    code::expr(ExprKind::Constant(Value::Opaque(Opaque(instance))), GAME, span)
}

impl Elaborator<'_> {
    /// The game that an expression stands for.
    pub fn instance(&mut self, game: &Expr) -> Checked<Arc<Instance>> {
        let game = self.coerce(game.clone(), &GAME)?;
        let Value::Opaque(Opaque(instance)) = self.known(&game, "a game")? else { return Err(Stop::Reported) };
        instance.downcast().map_err(|_| Stop::Reported)
    }

    /// Checks a game with its defaults, or if it lacks some, only its names.
    pub fn survey_game(&mut self, game: &Arc<ast::Game>, home: &Arc<Namespace>) -> Checked<()> {
        if game.parameters.iter().all(|parameter| parameter.default.is_some()) {
            return self
                .function("", game.name.span, &[], |this| this.call_game(game, home, Vec::new(), game.name.span))
                .map(drop);
        }
        if game.parameters.iter().any(extension::names_the_base) {
            return Ok(());
        }
        let unknown = vec![Binding::Broken; game.parameters.len()];
        let members = self.sort_members(game)?;
        let names = self.declare_members(game, &members, home, unknown)?;
        let parameters =
            self.report_all(Mentions::of(&game.parameters[..], Mentions::parameters).errors(&Scope::of(home)));
        self.resolve_members(game.members.iter(), &names).and(parameters)
    }

    fn resolve_members<'g>(
        &mut self,
        members: impl Iterator<Item = &'g ast::Member>,
        names: &Arc<Namespace>,
    ) -> Checked<()> {
        let errors = |member| Mentions::of(member, Mentions::member).errors(&Scope::of(names));
        self.report_all(members.flat_map(errors).take(crate::compiler::MAX_ERRORS))
    }

    pub fn call_game(
        &mut self,
        game: &Arc<ast::Game>,
        home: &Arc<Namespace>,
        actuals: Vec<Actual>,
        span: Span,
    ) -> Checked<Expr> {
        if self.is_unreached() {
            return Err(Stop::Pending);
        }
        let (name, mut passing) = (&game.name.text, Passing::default());
        for binding in self.bind_parameters(name, &game.parameters, actuals, &Scope::of(home), span)? {
            passing.pass(match binding {
                Binding::Value(value) | Binding::Delayed(value) => {
                    Binding::Value(self.made_static(value, "a game's argument")?)
                }
                other => other,
            });
        }
        if let Some(captured) = passing.arguments.first() {
            return self.error(captured.span, "a game's argument must be a constant");
        }
        let key = (Arc::as_ptr(game) as usize, passing.key);
        if let Some((instance, _)) = self.checker.games.get(&key) {
            return Ok(game_value(instance.clone(), span));
        }
        match self.unfinished_games.get(&key) {
            Some(true) => return self.error(span, format!("`{name}` is defined in terms of itself")),
            Some(false) => return Err(Stop::Reported),
            None if self.unfinished_games.values().filter(|open| **open).count() == MAX_NESTING => {
                return self.too_large(span, format!("games nest in `{name}` deeper than the limit of {MAX_NESTING}"));
            }
            None => self.unfinished_games.insert(key.clone(), true),
        };
        let errors = self.errors.len();
        let instance = self.instantiate(game, home, passing.bindings);
        self.unfinished_games.insert(key.clone(), false);
        if span != game.name.span && !game.parameters.is_empty() {
            let blame = ludex_diagnostic::Label { span, text: format!("with these arguments for `{name}`") };
            self.errors[errors..].iter_mut().for_each(|error| error.labels.push(blame.clone()));
        }
        let instance = Arc::new(instance?);
        self.unfinished_games.remove(&key);
        self.checker.games.insert(key, (instance.clone(), game.clone()));
        Ok(game_value(instance, span))
    }

    fn instantiate(
        &mut self,
        game: &Arc<ast::Game>,
        home: &Arc<Namespace>,
        arguments: Vec<Binding>,
    ) -> Checked<Instance> {
        let Recipe { game, arguments, imports } = self.recipe(game, home, arguments)?;
        let game = &game;
        let members = Members { imports, ..self.sort_members(game)? };
        let names = self.declare_members(game, &members, home, arguments)?;
        // Every node of a tree is checked anyway, and there may be a million.
        let code = game.members.iter().filter(|member| !matches!(member.kind, ast::MemberKind::Tree(_)));
        let resolved = if home.is_library { Ok(()) } else { self.resolve_members(code, &names) };
        let source =
            self.in_setting(Setting::new(Some(&names), Role::Rule), |this| this.source(game, &members, &names));
        self.in_setting(Setting::new(Some(&names), Role::Query), |this| {
            let mut entries: Vec<&Arc<Entry>> = names.entries.values().collect();
            entries.sort_unstable_by_key(|entry| entry.span);
            let surveyed =
                if home.is_library { Ok(Vec::new()) } else { this.each(&entries, |this, it| this.survey(&names, it)) };
            let facts = this.facts(game, &members, &entries, &names);
            let (source, facts) = resolved.and(surveyed).and(source).and_then(|source| Ok((source, facts?)))?;
            let players = this.players(game.name.span)?;
            Ok(Instance { name: game.name.text.to_string(), source, players, names: names.clone(), facts })
        })
    }

    fn source(&mut self, game: &ast::Game, members: &Members, names: &Arc<Namespace>) -> Checked<GameSource> {
        let scope = &Scope::of(names);
        self.players(game.name.span)?;
        if let Some(table) = self.table(members, scope) {
            return Ok(GameSource::Table(Arc::new(table?)));
        }
        let rules = Arc::new(self.rules(game, members, scope)?);
        let stage = names.stage.as_ref().ok_or(Stop::Reported)?;
        stage.rules.get_or_init(|| rules.clone());
        if game.is_model {
            self.model(rules, members, scope).map(|model| GameSource::Model(model.into()))
        } else {
            Ok(GameSource::Rules(rules))
        }
    }
}
