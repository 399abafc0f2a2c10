//! Checks the calls that make games from games and formulas, and gives the results their names.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::logic::logic_game;
use super::{Construction, Instance, Source, game_value};
use crate::elaborate::{Actual, Checked, Elaborator, Role, Setting, Stop, formals};
use crate::names::Scope;
use crate::signatures::{Maker, Signature, Takes};

impl Elaborator<'_> {
    pub(crate) fn make(
        &mut self,
        maker: Maker,
        signature: &Signature,
        arguments: &[ast::Argument],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let skipped = usize::from(maker == Maker::Evaluation && arguments.len() < 2);
        let placed = self.arrange(signature.name, &formals(signature)[skipped..], Actual::written(arguments), span)?;
        let argument = |place: usize| placed.get(place).and_then(Option::as_ref).map(|actual| actual.value);
        let given = signature.parameters[skipped..]
            .iter()
            .zip(&placed)
            .filter_map(|(it, actual)| Some((it.takes, actual.as_ref()?.value)));
        let (games, rest): (Vec<_>, Vec<_>) = given.partition(|(takes, _)| *takes == Takes::Game);
        let games = self.each(games, |this, (_, game)| this.expr(game, scope).and_then(|game| this.instance(&game)))?;
        let rest: Vec<&ast::Expr> = rest.into_iter().map(|(_, argument)| argument).collect();
        let construction = match maker {
            Maker::Unfold => Construction::Unfold,
            Maker::Branching => Construction::Branching,
            Maker::Profiles => Construction::Profiles,
            Maker::Histories => match &games[0].source {
                Source::Model(model) if model.rules.moves.is_empty() && !model.events.moves.is_empty() => {
                    Construction::Histories(self.rounds(rest[0], scope)?)
                }
                _ => return self.error(span, "`histories` needs a model that has events and no moves"),
            },
            Maker::Sequence => Construction::Sequence,
            Maker::Parallel => Construction::Parallel,
            Maker::Bisimulation => Construction::Bisimulation,
            Maker::Repeated => self.repetition([1, 2, 3].map(argument), span, scope)?,
            Maker::Comparison => Construction::Comparison { rounds: self.rounds(rest[0], scope)? },
            Maker::Choice => {
                let player = Type::Enum(games[0].players.clone());
                let chooser = self
                    .within(games.first(), scope, |this, scope| this.constant(rest[0], &player, scope, "a player"))?;
                Construction::Choice(chooser.int() as usize)
            }
            Maker::Evaluation => self.evaluation(rest[0], games.first(), scope)?,
            Maker::Tableau => {
                let (sentences, lists) = self.sentences(&rest, None, scope)?;
                Construction::Tableau { sentences, yes: lists[0].clone(), no: lists[1].clone() }
            }
            Maker::Obligatio => {
                let (sentences, lists) = self.sentences(&rest[..1], None, scope)?;
                Construction::Obligatio { sentences, formulas: lists[0].clone(), rounds: self.rounds(rest[1], scope)? }
            }
            Maker::Dialogue => {
                let (sentences, lists) = self.sentences(&rest[..1], Some(rest[1]), scope)?;
                let classical =
                    argument(2).map(|it| self.constant(it, &Type::Bool, scope, "`classical`")).transpose()?;
                let classical = classical.is_none_or(|classical| classical.is_true());
                Construction::Dialogue { sentences, premises: lists[0].clone(), thesis: lists[1][0], classical }
            }
        };
        self.derive(construction, games, span)
    }

    pub(crate) fn dual_game(&mut self, game: &Expr, span: Span) -> Checked<Expr> {
        let game = self.instance(game)?;
        if game.players().len() != 2 {
            return self.error(
                span,
                format!("`dual` needs a game of 2 players, but `{}` has {}", game.name, game.players().len()),
            );
        }
        self.derive(Construction::Dual, vec![game], span)
    }

    pub(super) fn rounds(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<u64> {
        let rounds = self.constant(syntax, &Type::INT, scope, "the number of rounds")?.int();
        u64::try_from(rounds).or_else(|_| self.error(syntax.span, format!("the number of rounds cannot be {rounds}")))
    }

    /// Checks something among the names of a game that is not in use.
    pub(super) fn within<T>(
        &mut self,
        game: Option<&Arc<Instance>>,
        scope: &Scope,
        check: impl FnOnce(&mut Self, &Scope) -> T,
    ) -> T {
        let mut scope = scope.clone();
        scope.used = game.map(|game| game.names.clone()).or(scope.used);
        let mut setting = Setting::new(scope.used.as_ref(), Role::Query);
        setting.allows_without = true;
        self.in_setting(setting, |this| check(this, &scope))
    }

    fn derive(&mut self, construction: Construction, games: Vec<Arc<Instance>>, span: Span) -> Checked<Expr> {
        let operands: Vec<&str> = games.iter().map(|game| game.name.as_str()).collect();
        let name = format!("{}({})", construction.name(), operands.join(", "));
        if construction.keeps_names() {
            let game = games.first().ok_or(Stop::Reported)?.clone();
            let source = Source::Derived(construction, games);
            let instance = Instance::new(name, source, game.players.clone(), game.names.clone(), game.facts.clone());
            return Ok(game_value(Arc::new(instance), span));
        }
        match roles(&construction) {
            Some(roles) => Ok(logic_game(&name, roles, construction, games, span)),
            None => self.operate(name, construction, games, span),
        }
    }
}

/// The players of a logic game.
fn roles(construction: &Construction) -> Option<[&'static str; 2]> {
    match construction {
        Construction::Evaluation(_) => Some(["verifier", "falsifier"]),
        Construction::Comparison { .. } | Construction::Bisimulation => Some(["spoiler", "duplicator"]),
        Construction::Tableau { .. } => Some(["builder", "critic"]),
        Construction::Obligatio { .. } => Some(["student", "teacher"]),
        Construction::Dialogue { .. } => Some(["proponent", "opponent"]),
        _ => None,
    }
}
