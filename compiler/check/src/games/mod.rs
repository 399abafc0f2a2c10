//! Instantiates games and models: checks their members for one choice of parameters.

mod cache;
mod claim;
mod clauses;
mod derived;
mod extension;
mod instance;
mod knowledge;
mod letters;
mod logic;
mod members;
mod misuse;
mod model;
mod moves;
mod operands;
mod operations;
mod path_wins;
mod preferences;
mod provenance;
mod state;
mod table;
mod verdicts;

use std::sync::Arc;

pub(crate) use cache::GameCache;
use cache::{Cached, MAX_NESTING};
pub use claim::{ChoiceOf, Claim, ClaimId, ClaimKind, ClaimLeaf, Claims, Recurrence};
pub(crate) use derived::Derivation;
use extension::{MergedGame, merge_with_base};
pub use instance::{Construction, GameFacts, GameSource, Instance, PreferenceOrder};
pub(crate) use knowledge::knowledge_game;
pub(crate) use letters::{all_models, all_models_if_lettered, as_definition};
pub use logic::EvaluationFormula;
pub(crate) use logic::{evaluation, sentences};
use ludex_diagnostic::Span;
use ludex_grammar::ast;
use ludex_grammar::visit::Visitor;
use ludex_ir::{Expr, ExprKind, Opaque, Value};
use members::{Members, declare_members, sort_members};
pub use model::{Model, has_actor};
pub(crate) use operands::{SharedName, operand_named};
pub(crate) use operations::operation_on_games;
pub use provenance::Dependency;
pub(crate) use state::{declare_players, player_group, state_type};

use crate::code;
use crate::elaborate::{Actual, Checked, Elaborator, PassedArguments, Role, Setting, Unchecked};
use crate::names::{Binding, Entry, Mentions, Namespace, Scope};
use crate::types::GAME;

/// A game's declaration, once its members are sorted and their names declared. Its methods check those members.
struct DeclaredGame<'g> {
    game: &'g Arc<ast::Game>,
    members: &'g Members<'g>,
    /// The game's names, inside those of its file.
    scope: &'g Scope,
}

fn game_value(instance: Arc<Instance>, span: Span) -> Expr {
    code::expr(ExprKind::Constant(Value::Opaque(Opaque(instance))), GAME, span)
}

impl DeclaredGame<'_> {
    fn source(&self, cx: &mut Elaborator) -> Checked<GameSource> {
        cx.players(self.game.name.span)?;
        if let Some(table) = self.table(cx) {
            return Ok(GameSource::Table(Arc::new(table?)));
        }
        let rules = Arc::new(self.rules(cx)?);
        let summary = self.scope.namespace.summary.as_ref().ok_or(Unchecked::Reported)?;
        summary.rules.get_or_init(|| rules.clone());
        if self.game.is_model {
            self.model(cx, rules).map(|model| GameSource::Model(model.into()))
        } else {
            Ok(GameSource::Rules(rules))
        }
    }
}

/// Checks a game with its defaults, or if it lacks some, only its names.
pub(crate) fn check_game_alone(cx: &mut Elaborator, game: &Arc<ast::Game>, home: &Arc<Namespace>) -> Checked<()> {
    if game.parameters.iter().all(|parameter| parameter.default.is_some()) {
        return cx
            .function("", game.name.span, &[], |cx| call_game(cx, game, home, Vec::new(), game.name.span))
            .map(drop);
    }
    if game.parameters.iter().any(extension::names_the_base) {
        return Ok(());
    }
    let unknown = vec![Binding::Broken; game.parameters.len()];
    let members = sort_members(cx, game)?;
    let names = declare_members(cx, game, &members, home, unknown)?;
    let parameters = cx.report_all(Mentions::of(&game.parameters[..], Mentions::parameters).errors(&Scope::of(home)));
    resolve_members(cx, game.members.iter(), &names).and(parameters)
}

fn resolve_members<'g>(
    cx: &mut Elaborator,
    members: impl Iterator<Item = &'g ast::Member>,
    names: &Arc<Namespace>,
) -> Checked<()> {
    let errors = |member| Mentions::of(member, Mentions::member).errors(&Scope::of(names));
    cx.report_all(members.flat_map(errors).take(crate::report::MAX_ERRORS))
}

pub(crate) fn call_game(
    cx: &mut Elaborator,
    game: &Arc<ast::Game>,
    home: &Arc<Namespace>,
    actuals: Vec<Actual>,
    span: Span,
) -> Checked<Expr> {
    if cx.ir.unreached {
        return Err(Unchecked::Pending);
    }
    let name = &game.name.text;
    let mut passing = PassedArguments::default();
    for binding in cx.bind_parameters(name, &game.parameters, actuals, &Scope::of(home), span)? {
        passing.pass(match binding {
            Binding::Value(value) | Binding::Delayed(value) => {
                Binding::Value(cx.require_constant(value, "a game's argument")?)
            }
            other => other,
        });
    }
    if let Some(captured) = passing.arguments.first() {
        return cx.error(captured.span, "a game's argument must be a constant");
    }
    let key = (Arc::as_ptr(game) as usize, passing.key);
    match cx.games.begin(&key) {
        Cached::Finished(instance) => return Ok(game_value(instance, span)),
        Cached::BeingChecked => return cx.error(span, format!("`{name}` is defined in terms of itself")),
        Cached::Failed => return Err(Unchecked::Reported),
        Cached::TooDeep => {
            return cx.too_large(span, format!("games nest in `{name}` deeper than the limit of {MAX_NESTING}"));
        }
        Cached::New => {}
    }
    let errors = cx.errors.count();
    let instance = instantiate(cx, game, home, passing.bindings).map(Arc::new);
    cx.games.finish(key, game, instance.as_ref().ok());
    if span != game.name.span && !game.parameters.is_empty() {
        let blame = ludex_diagnostic::Label { span, text: format!("with these arguments for `{name}`") };
        cx.errors.since(errors).iter_mut().for_each(|error| error.labels.push(blame.clone()));
    }
    Ok(game_value(instance?, span))
}

fn instantiate(
    cx: &mut Elaborator,
    game: &Arc<ast::Game>,
    home: &Arc<Namespace>,
    arguments: Vec<Binding>,
) -> Checked<Instance> {
    let MergedGame { game, arguments, imports } = merge_with_base(cx, game, home, arguments)?;
    let game = &game;
    let members = Members { imports, ..sort_members(cx, game)? };
    let names = declare_members(cx, game, &members, home, arguments)?;
    // Every node of a tree is checked anyway, and there may be a million.
    let code = game.members.iter().filter(|member| !matches!(member.kind, ast::MemberKind::Tree(_)));
    let resolved = if home.is_library { Ok(()) } else { resolve_members(cx, code, &names) };
    let declared = DeclaredGame { game, members: &members, scope: &Scope::of(&names) };
    names.summary.iter().for_each(|summary| _ = summary.judges_plays.set(declared.first_path_win().is_some()));
    let source = cx.in_setting(Setting::new(Some(&names), Role::Rule), |cx| declared.source(cx));
    cx.in_setting(Setting::new(Some(&names), Role::Query), |cx| {
        let mut entries: Vec<&Arc<Entry>> = names.entries.values().collect();
        entries.sort_unstable_by_key(|entry| entry.span);
        let checked =
            if home.is_library { Ok(Vec::new()) } else { cx.each(&entries, |cx, it| cx.check_alone(&names, it)) };
        let facts = declared.facts(cx, &entries);
        let (source, facts) = resolved.and(checked).and(source).and_then(|source| Ok((source, facts?)))?;
        let players = cx.players(game.name.span)?;
        Ok(Instance { name: game.name.text.to_string(), source, players, names: names.clone(), facts })
    })
}

impl Elaborator<'_> {
    /// The game that an expression stands for.
    pub fn instance(&mut self, game: &Expr) -> Checked<Arc<Instance>> {
        let game = self.coerce(game.clone(), &GAME)?;
        let Value::Opaque(Opaque(instance)) = self.known(&game, "a game")? else { return Err(Unchecked::Reported) };
        instance.downcast().map_err(|_| Unchecked::Reported)
    }
}
