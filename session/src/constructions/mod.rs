//! Builds the games that are made from formulas or by operations on games.

mod evaluation;
pub(crate) mod refereed;

use std::sync::Arc;

use ludex_check::{Construction, Instance};
use ludex_game::formula::Oracle;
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
            | Construction::Repeated(_)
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
        let part = |in_use: &GameInUse| GameOperand {
            checker: in_use.checker.clone(),
            bare_words: in_use.bare.info().words(),
        };
        Arc::new(CombinedGame::new(operation, [&games[0], &games[1]].map(part), instance.spellings()))
    };
    let repeated = |horizon| Repeated::new(games[0].checker.game(), horizon, limits.clone()).map(Arc::new);
    Ok(match construction {
        Construction::Dual => Arc::new(Dual(games[0].bare.clone())),
        Construction::Choice(chooser) => pair(Combination::Choice(*chooser)),
        Construction::Sequence => pair(Combination::Sequence),
        Construction::Parallel => pair(Combination::Parallel),
        Construction::Repeated(rounds) => repeated(Horizon::Rounds(*rounds))?,
        Construction::Discounted { discount, memory } => {
            repeated(Horizon::Endless { discount: discount.clone(), memory: *memory })?
        }
        Construction::Evaluation(formula) => {
            arena(EvaluationGame::new(formula.clone(), games.first(), context), instance, limits)?
        }
        Construction::Comparison { rounds } => arena(ComparisonGame::new(models(), *rounds)?, instance, limits)?,
        Construction::Bisimulation => arena(BisimulationGame::new(models())?, instance, limits)?,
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

fn arena(rules: impl LogicGame, instance: &Instance, limits: &Limits) -> Result<Arc<dyn Game>> {
    Ok(Arc::new(LogicArena::new(rules, instance.players(), instance.spellings(), limits.clone())?))
}

/// A game or model, with its current positions.
pub fn pointed_model(in_use: &GameInUse) -> PointedModel {
    let current = in_use.current.iter().map(|current| current.position.clone()).collect();
    PointedModel { checker: in_use.checker.clone(), current }
}
