//! Builds the games that are made from formulas or by operations on games.

mod evaluation;
pub(crate) mod refereed;

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance};
use ludex_dynamics::KnowledgeGame;
use ludex_game::{Game, Limits, Result};
use ludex_logic::PointedModel;
use ludex_logic_games::{BisimulationGame, ComparisonGame, Dialogue, LogicArena, LogicGame, Obligatio, Tableau};
use ludex_operations::{Combination, CombinedGame, Dual, GameOperand, Horizon, Repeated};

use crate::Outcome;
use crate::context::Context;
use crate::in_use::GameInUse;
use evaluation::EvaluationGame;

/// The game of an instance that is a logic game or the result of an operation.
pub fn realise(
    instance: &Instance,
    construction: &Construction,
    parts: &[Arc<Instance>],
    context: &Context,
) -> Outcome<Arc<dyn Game>> {
    let limits = &context.limits;
    let games = parts.iter().map(|part| GameInUse::new(part.clone(), context)).collect::<Outcome<Vec<_>>>()?;
    let combines = matches!(
        construction,
        Construction::Choice(_)
            | Construction::Sequence
            | Construction::Parallel
            | Construction::Par(_)
            | Construction::Repeated { .. }
            | Construction::Discounted { .. }
    );
    for operand in games.iter().filter(|_| combines) {
        ludex_game::require_no_earnings(&*operand.bare, "this operation on games")?;
    }
    for operand in games.iter().filter(|_| combines || matches!(construction, Construction::Dual)) {
        ludex_logic::require_judged_ends(&operand.checker, "this operation on games")?;
    }
    let models = || [&games[0], &games[1]].map(pointed_model);
    let pair = |operation| {
        let part = |side: usize| GameOperand {
            checker: games[side].checker.clone(),
            bare_words: games[side].bare.info().words(),
            classes: instance.facts.preferences.iter().map(|order| order.of_operands[side].clone()).collect(),
        };
        Arc::new(CombinedGame::new(operation, [0, 1].map(part), instance.spellings()))
    };
    let repeated = |horizon, memory| Repeated::new(&games[0].checker, horizon, memory).map(Arc::new);
    Ok(match construction {
        Construction::Dual => Arc::new(Dual(games[0].bare.clone())),
        Construction::Choice(chooser) => pair(Combination::Choice(*chooser)),
        Construction::Sequence => pair(Combination::Sequence),
        Construction::Parallel => pair(Combination::Parallel),
        Construction::Par(player) => pair(Combination::Par(*player)),
        Construction::Knowledge => knowledge_game(instance, &games[0])?,
        Construction::Repeated { rounds, memory } => repeated(Horizon::Rounds(*rounds), *memory)?,
        Construction::Discounted { discount, memory } => {
            repeated(Horizon::Endless { discount: discount.clone() }, Some(*memory))?
        }
        Construction::Evaluation(formula) => {
            arena(EvaluationGame::new(formula.clone(), games.first(), context), instance, limits)?
        }
        Construction::Comparison { rounds, pebbles } => {
            arena(ComparisonGame::new(models(), *rounds, *pebbles)?, instance, limits)?
        }
        Construction::Bisimulation { rounds } => arena(BisimulationGame::new(models(), *rounds)?, instance, limits)?,
        Construction::Tableau { sentences, yes, no } => {
            arena(Tableau { sentences: sentences.clone(), yes: yes.clone(), no: no.clone() }, instance, limits)?
        }
        Construction::Obligatio { sentences, formulas, rounds } => {
            let sentences = sentences.clone();
            let formulas = formulas.clone();
            arena(Obligatio { sentences, formulas, rounds: *rounds, limits: limits.clone() }, instance, limits)?
        }
        Construction::Dialogue { sentences, premises, thesis, classical } => {
            let sentences = sentences.clone();
            let premises = premises.clone();
            arena(Dialogue { sentences, premises, thesis: *thesis, classical: *classical }, instance, limits)?
        }
        _ => {
            unreachable!("`GameInUse` makes models and unfolded games itself")
        }
    })
}

fn knowledge_game(instance: &Instance, origin: &GameInUse) -> Result<Arc<dyn Game>> {
    let (GameSource::Model(model), Some(named)) = (&origin.instance.source, instance.rules()) else {
        unreachable!("the checker makes a knowledge game only of a model")
    };
    Ok(Arc::new(KnowledgeGame::new(&pointed_model(origin), origin.evaluator().event_rules(model, named.clone()))?))
}

fn arena(rules: impl LogicGame, instance: &Instance, limits: &Limits) -> Result<Arc<dyn Game>> {
    Ok(Arc::new(LogicArena::new(rules, instance.players(), instance.spellings(), limits.clone())?))
}

/// A game or model, with its current positions.
pub fn pointed_model(in_use: &GameInUse) -> PointedModel {
    let current = in_use.current.iter().map(|current| current.position.clone()).collect();
    PointedModel { checker: in_use.checker.clone(), current }
}
