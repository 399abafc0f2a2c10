//! Gives a game that is made from others its name, its players and the names that queries can use.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_ir::Expr;

use super::instance::bare_summary;
use super::{Construction, GameSource, Instance, game_value};
use crate::elaborate::{Elaborator, Role, Setting};
use crate::names::{GameSummary, Scope, SpelledMoves};

/// A checked call of a built-in that makes a game.
pub(crate) struct Derivation {
    /// The built-in's name.
    pub maker: &'static str,
    pub construction: Construction,
    pub games: Vec<Arc<Instance>>,
    pub span: Span,
}

impl Derivation {
    /// Such as `sequence(Nim, Hex)`.
    pub(super) fn name(&self) -> String {
        let games: Vec<&str> = self.games.iter().map(|game| game.name.as_str()).collect();
        format!("{}({})", self.maker, games.join(", "))
    }

    /// For a game whose positions start with those of its one operand, so that all names keep their meanings.
    pub fn keeping_names(self) -> Expr {
        let name = self.name();
        let Instance { players, names, facts, .. } = &*self.games[0].clone();
        let source = GameSource::Derived(self.construction, self.games);
        let instance = Instance { name, source, players: players.clone(), names: names.clone(), facts: facts.clone() };
        game_value(Arc::new(instance), self.span)
    }

    /// For a logic game, whose only names are those of its two players.
    pub fn logic_game(self, players: [&str; 2]) -> Expr {
        let hides_information =
            matches!(&self.construction, Construction::Evaluation(it) if it.claims.independence().is_some());
        let summary = GameSummary {
            hides_information,
            has_referee: !hides_information,
            spelling: Some(SpelledMoves { has_phrases: true, ..SpelledMoves::default() }),
            ..bare_summary(&players.map(String::from), std::iter::empty())
        };
        let instance = Instance::of_summary(&self.name(), GameSource::Derived(self.construction, self.games), summary);
        game_value(Arc::new(instance), self.span)
    }
}

impl Elaborator<'_> {
    /// Checks something among the names of a game that is not in use.
    pub fn within<T>(
        &mut self,
        game: Option<&Arc<Instance>>,
        scope: &Scope,
        check: impl FnOnce(&mut Self, &Scope) -> T,
    ) -> T {
        let mut scope = scope.clone();
        scope.used = game.map(|game| game.names.clone()).or(scope.used);
        let mut setting = Setting::new(scope.used.as_ref(), Role::Query);
        setting.allows_without = true;
        setting.keeps_letters = game.is_none();
        self.in_setting(setting, |this| check(this, &scope))
    }
}
