//! Checks the formulas of logic games.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::formula::{SentenceId, Sentences};
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::{ClaimId, ClaimLeaf, Claims, Construction, Instance};
use crate::elaborate::{Checked, ClaimBuilder, Elaborator};
use crate::names::{Routine, Scope};
use crate::quote::{Operator, has_letters, letter_as_value};

/// The formula of an evaluation game.
pub struct EvaluationFormula {
    pub claims: Claims,
    pub root: ClaimId,
    /// The same formula, for the model checker.
    pub whole: ClaimLeaf,
}

pub(crate) fn evaluation(
    cx: &mut Elaborator,
    syntax: &ast::Expr,
    model: Option<&Arc<Instance>>,
    scope: &Scope,
) -> Checked<Construction> {
    cx.within(model, scope, |cx, scope| {
        let mut builder = ClaimBuilder::new(cx, false);
        let whole = builder.whole(syntax, scope)?;
        let root = builder.formula(syntax, scope)?;
        let claims = builder.claims;
        let needs_position = builder.needs_position;
        cx.refuse_mover_in_model(&whole.callee.function().body)?;
        if has_letters(&whole.callee.function().body) {
            return cx.fail(letter_as_value(syntax.span));
        }
        if let (Some(span), None) = (needs_position, model) {
            let advice = "name the game or model where it is to be judged, as in `evaluation(M, f)`";
            return cx.advise(span, "this formula has no truth value of its own", advice);
        }
        if let Some(span) = claims.independence().filter(|_| claims.has_fixed_points()) {
            return cx.error(span, "`without` cannot stand in a formula with a fixed point or a star");
        }
        Ok(Construction::Evaluation(Arc::new(EvaluationFormula { claims, root, whole })))
    })
}

/// Lists of propositional formulas, and after them perhaps a single one.
pub(crate) fn sentences(
    cx: &mut Elaborator,
    lists: &[&ast::Expr],
    single: Option<&ast::Expr>,
    scope: &Scope,
) -> Checked<(Sentences, Vec<Vec<SentenceId>>)> {
    cx.within(None, scope, |cx, scope| {
        let typed = lists.iter().map(|list| (*list, Type::list(Type::Bool, None)));
        cx.each(typed.chain(single.map(|it| (it, Type::Bool))), |cx, (it, ty)| cx.expr_of(it, &ty, scope))?;
        let mut builder = ClaimBuilder::new(cx, true);
        let mut groups = lists.iter().map(|list| builder.formulas(list, scope)).collect::<Checked<Vec<_>>>()?;
        groups.extend(single.map(|it| builder.formula(it, scope).map(|it| vec![it])).transpose()?);
        let (sentences, ids) = builder.claims.sentences().or_else(|error| cx.fail(error))?;
        for group in &mut groups {
            let mut seen = rustc_hash::FxHashSet::default();
            *group = group.iter().map(|claim| ids[*claim]).filter(|sentence| seen.insert(*sentence)).collect();
        }
        Ok((sentences, groups))
    })
}

impl Elaborator<'_> {
    /// Whether this is the library's `wins` in a logic game, where an endless play has a winner too.
    pub fn asks_the_referee(&self, routine: &Routine) -> bool {
        routine.home.namespace.is_library
            && *routine.definition.name.text == *"wins"
            && self.game_is(|game| game.has_referee)
    }

    pub fn refereed_win(&mut self, player: Expr, span: Span) -> Checked<Expr> {
        let players = Type::Enum(self.players(span)?);
        let player = self.coerce(player, &players)?;
        self.quote(Operator::RefereedWin, vec![player], Type::Bool, span)
    }
}
