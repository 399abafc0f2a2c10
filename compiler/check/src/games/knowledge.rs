//! Checks the rules by which a model is played as a game, and gives `knowledge_game(M)` its names.

use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Span;
use ludex_ir::{Coding, Expr, ExprKind, Function, MoveRule, Parameter, Rules, Secrecy, Turns, Type};

use super::{Construction, DeclaredGame, Derivation, GameFacts, GameSource, Instance, game_value, misuse};
use crate::code;
use crate::elaborate::{Checked, Elaborator, Role, Unchecked};
use crate::names::{GameSummary, MoveName, Namespace};
use crate::quote::find_in_formula;

/// The name of the chance move that picks a world. Its arguments are the world's variables.
const DEAL: &str = "world";

impl DeclaredGame<'_> {
    /// The rules of [`Model::game`](super::Model::game), from those that have the events as their moves.
    pub fn knowledge_rules(&self, cx: &mut Elaborator, events: &Rules) -> Checked<Arc<Rules>> {
        let turns = self.turns(cx, self.members.event_turns);
        let stuck = code::expr(ExprKind::Stuck, Type::Bool, Span::NOWHERE);
        let ending = cx.in_role(Role::Win(None), |cx| self.ending(cx, &stuck))?;
        let mut rules =
            Rules { turns: turns?, over: ending.over, wins: ending.wins, payoffs: ending.payoffs, ..events.clone() };
        // An event's weight is its plausibility, which does not say whether it is legal.
        rules.moves.iter_mut().for_each(|event| (event.chance, event.weight) = (false, None));
        if self.members.event_turns.is_some() {
            cx.report_all(misuse::errors(&rules, true))?;
        }
        let needs_turn = |expr: &Expr| matches!(expr.kind, ExprKind::Mover | ExprKind::Stuck);
        let clauses = rules.wins.iter().chain(&rules.payoffs).flatten().map(|rule| (rule, rule.span));
        let over = self.members.ends.first().map(|first| (&rules.over, first.span));
        let misplaced =
            clauses.chain(over).find_map(|(rule, span)| find_in_formula(&rule.body, needs_turn).and(Some(span)));
        if let Some(rule) = misplaced {
            let message = "`mover`, `stuck` and `end` cannot stand inside a formula of a model's rule";
            let advice = "they speak of the game, so join them to the formula, as in `end and knows(p, f)`";
            return cx.advise(rule, message, advice);
        }
        Ok(Arc::new(rules))
    }
}

impl Instance {
    /// Whether its positions are those of a knowledge game, perhaps with the roles swapped or unfolded.
    pub fn is_knowledge_game(&self) -> bool {
        match &self.source {
            GameSource::Derived(Construction::Knowledge, _) => true,
            GameSource::Derived(Construction::Dual | Construction::Unfold, parts) => parts[0].is_knowledge_game(),
            _ => false,
        }
    }
}

pub(crate) fn knowledge_game(cx: &mut Elaborator, derivation: Derivation) -> Checked<Expr> {
    let name = derivation.name();
    let Derivation { construction, games, span, .. } = derivation;
    let origin = games[0].clone();
    let model = match &origin.source {
        GameSource::Model(model) if !model.events.moves.is_empty() && !origin.players().is_empty() => model,
        _ => return cx.error(span, "`knowledge_game` needs a model that has players and events"),
    };
    if let Some(earning) = misuse::first_earning(&model.game) {
        return cx.advise(
            earning,
            "a knowledge game cannot use `earn`",
            "keep the total in a variable, and read it in `payoff`",
        );
    }
    // These rules only lay out states and number moves, so the formulas are left out of them.
    let mut rules = Rules { moves: model.game.moves.clone(), ..Rules::clone(&model.rules) };
    rules.moves.iter_mut().for_each(|event| event.guard = None);
    rules.moves.push(deal(&rules, span));
    MoveRule::number(&mut rules.moves).or_else(|error| cx.fail(error))?;
    let moves = rules.moves.iter().enumerate().rev().map(|(index, rule)| (rule.name.clone(), MoveName::Rule(index)));
    let summary = GameSummary {
        moves: moves.collect(),
        has_state: false,
        is_model: false,
        hides_information: true,
        rules: OnceLock::from(Arc::new(rules)),
        ..origin.names.summary.clone().ok_or(Unchecked::Reported)?
    };
    let names = Arc::new(Namespace { summary: Some(summary), ..Namespace::clone(&origin.names) });
    let facts = GameFacts { unexpected_stuck: None, declaration: None, ..origin.facts.clone() };
    let source = GameSource::Derived(construction, games);
    Ok(game_value(Arc::new(Instance { name, source, players: origin.players.clone(), names, facts }), span))
}

fn deal(rules: &Rules, span: Span) -> MoveRule {
    fn function<Body>(span: Span, body: Body) -> Function<Body> {
        Function { name: DEAL.into(), span, parameters: 0, locals: Vec::new(), body }
    }
    let is_declared = |index: usize| !matches!(rules.turns, Turns::Rotating(mover) if mover.0 == index);
    let variables = rules.variables.iter().enumerate().filter(|(index, _)| is_declared(*index));
    let parameters = variables.map(|(_, variable)| Parameter {
        name: variable.name.clone(),
        ty: variable.ty.clone(),
        domain: function(span, code::expr(ExprKind::Every, Type::list(variable.ty.clone(), None), span)),
        coding: Coding::Ordinal,
    });
    MoveRule {
        name: DEAL.into(),
        span,
        chance: true,
        secrecy: Secrecy::Secret,
        by: None,
        parameters: parameters.collect(),
        guard: None,
        weight: None,
        body: function(span, Vec::new()),
        requires: false,
        first: 0,
    }
}
