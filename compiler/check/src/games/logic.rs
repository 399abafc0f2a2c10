//! Checks the formulas of logic games, and gives those games their players and moves.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::formula::{SentenceId, Sentences};
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::instance::bare_stage;
use super::{ClaimId, Claims, Construction, Instance, Leaf, Source, game_value};
use crate::elaborate::{Checked, Dissector, Elaborator};
use crate::names::{Routine, Scope, Spelling, Stage};
use crate::query::{Analysis, Operator, has_letters, letter_as_value};

/// The formula of an evaluation game.
pub struct Evaluation {
    pub claims: Claims,
    pub root: ClaimId,
    /// The same formula, for the model checker.
    pub whole: Leaf,
}

impl Elaborator<'_> {
    pub(super) fn evaluation(
        &mut self,
        syntax: &ast::Expr,
        model: Option<&Arc<Instance>>,
        scope: &Scope,
    ) -> Checked<Construction> {
        self.within(model, scope, |this, scope| {
            let mut dissector = Dissector::new(this, false);
            let (whole, root) = (dissector.whole(syntax, scope)?, dissector.formula(syntax, scope)?);
            let (claims, needs_position) = (dissector.claims, dissector.needs_position);
            if has_letters(&whole.callee.function().body) {
                return this.fail(letter_as_value(syntax.span));
            }
            if let (Some(span), None) = (needs_position, model) {
                let advice = "name the game or model where it is to be judged, as in `evaluation(M, f)`";
                return this.advise(span, "this formula has no truth value of its own", advice);
            }
            if let Some(span) = claims.independence().filter(|_| claims.has_fixed_points()) {
                return this.error(span, "`without` cannot stand in a formula with a fixed point or a star");
            }
            Ok(Construction::Evaluation(Arc::new(Evaluation { claims, root, whole })))
        })
    }

    /// Lists of propositional formulas, and after them perhaps a single one.
    pub(super) fn sentences(
        &mut self,
        lists: &[&ast::Expr],
        single: Option<&ast::Expr>,
        scope: &Scope,
    ) -> Checked<(Sentences, Vec<Vec<SentenceId>>)> {
        self.within(None, scope, |this, scope| {
            let typed = lists.iter().map(|list| (*list, Type::list(Type::Bool, None)));
            this.each(typed.chain(single.map(|it| (it, Type::Bool))), |this, (it, ty)| this.expr_of(it, &ty, scope))?;
            let mut dissector = Dissector::new(this, true);
            let mut groups = lists.iter().map(|list| dissector.formulas(list, scope)).collect::<Checked<Vec<_>>>()?;
            groups.extend(single.map(|it| dissector.formula(it, scope).map(|it| vec![it])).transpose()?);
            let (sentences, places) = dissector.claims.sentences().or_else(|error| this.fail(error))?;
            for group in &mut groups {
                let mut seen = rustc_hash::FxHashSet::default();
                *group = group.iter().map(|claim| places[*claim]).filter(|sentence| seen.insert(*sentence)).collect();
            }
            Ok((sentences, groups))
        })
    }

    /// Whether this is the library's `wins` in a logic game, where an endless play has a winner too.
    pub(crate) fn asks_the_referee(&self, routine: &Routine) -> bool {
        let stage = self.setting.game.as_ref().and_then(|game| game.stage.as_ref());
        routine.home.namespace.is_library
            && *routine.definition.name.text == *"wins"
            && stage.is_some_and(|stage| stage.has_referee)
    }

    pub(crate) fn refereed_win(&mut self, player: Expr, span: Span) -> Checked<Expr> {
        let players = Type::Enum(self.players(span)?);
        let player = self.coerce(player, &players)?;
        self.quote(Operator::Analysis(Analysis::Wins), vec![player], Type::Bool, span)
    }
}

/// The game of a construction whose players have these roles.
pub(super) fn logic_game(
    name: &str,
    roles: [&str; 2],
    construction: Construction,
    games: Vec<Arc<Instance>>,
    span: Span,
) -> Expr {
    let hides_information = matches!(&construction, Construction::Evaluation(it) if it.claims.independence().is_some());
    let stage = Stage {
        hides_information,
        has_referee: !hides_information,
        spelling: Some(Spelling { has_phrases: true, ..Spelling::default() }),
        ..bare_stage(&roles.map(String::from), std::iter::empty())
    };
    game_value(Arc::new(Instance::on_stage(name, Source::Derived(construction, games), stage)), span)
}
