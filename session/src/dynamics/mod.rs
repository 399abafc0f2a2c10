//! Models, the calls that speak of them, and their display.

mod display;
mod model;

use std::sync::Arc;

use ludex_check::{Analysis, Argument, Construction, Evaluator, Instance, Place, Request, Source};
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Program, Strategy};
use ludex_game::{Limits, Result};
use ludex_ir::Value;
use ludex_logic::{ModelChecker, PointedModel};

use crate::logic::{Reasons, strategy_value};
use crate::stage::Stage;
use crate::{Engine, Outcome};

/// The worlds of an instance, if it is a model and not a game.
pub fn scene(
    instance: &Instance,
    evaluator: &Evaluator,
    engine: Engine,
    limits: &Limits,
) -> Outcome<Option<PointedModel>> {
    let source = |parts: &[Arc<Instance>]| Stage::new(parts[0].clone(), engine, limits);
    let of_game = |parts: &[Arc<Instance>], make: fn(&ModelChecker) -> Result<PointedModel>| {
        let stage = source(parts)?;
        if stage.checker.is_model() {
            return Err(not_a_game(&parts[0]).into());
        }
        make(&stage.checker).map_err(|error| stage.explain(error, &stage.current[0]))
    };
    Ok(Some(match &instance.source {
        Source::Model(model) => model::realise(model, evaluator, engine, limits)?,
        Source::Derived(Construction::Branching, parts) => of_game(parts, ludex_dynamics::branching)?,
        Source::Derived(Construction::Profiles, parts) => of_game(parts, ludex_dynamics::profiles)?,
        Source::Derived(Construction::Histories(rounds), parts) => {
            let stage = source(parts)?;
            let current: Vec<_> = stage.current.iter().map(|current| current.position.clone()).collect();
            ludex_logic::histories(&stage.checker, *rounds, &current)
                .map_err(|error| stage.explain(error, &stage.current[0]))?
        }
        _ => return Ok(None),
    }))
}

pub fn not_a_game(model: &Instance) -> Diagnostic {
    Diagnostic::error(format!("`{}` is a model, but this needs a game", model.name))
}

/// Whether the call plays the game on from the position, and so needs a move wherever one is due.
pub fn plays_on(analysis: Analysis) -> bool {
    use Analysis as A;
    matches!(
        analysis,
        A::Solve
            | A::Nash
            | A::Undominated
            | A::BestResponse
            | A::Exploitability
            | A::Expected
            | A::IsNash
            | A::IsSubgamePerfect
            | A::IsPerfectBayesian
            | A::Powers
            | A::InformationSets
            | A::PerfectRecall
            | A::NoMiracles
    )
}

/// The calls about deliberation, profiles and product update.
pub fn analyse(request: &Request, (position, oracle): Place, reasons: &Reasons) -> Result<Value> {
    let checker = ModelChecker::behind(oracle);
    let value = |place: usize| match &request.arguments[place] {
        Argument::Value(value) => value,
        _ => unreachable!("its signature says so"),
    };
    let missing = || Diagnostic::error("`none` is used as a value").at(request.span);
    let truth = match request.analysis {
        Analysis::Dominated => ludex_dynamics::is_dominated(checker, value(0).is_true(), position)?,
        Analysis::MostPlausible => ludex_dynamics::is_most_plausible(checker, position)?,
        Analysis::Defensible => {
            ludex_dynamics::is_defensible(checker, value(0).int() as usize, value(1).is_true(), position)?
        }
        Analysis::Plays => ludex_dynamics::plays(
            checker,
            value(0).int() as usize,
            opened::<Program>(value(1)).ok_or_else(missing)?,
            position,
        )?,
        Analysis::RationalisingBelief => {
            let strategy = opened::<Strategy>(value(0)).ok_or_else(missing)?;
            return ludex_logic::rationalising_belief(checker, strategy, position).map(strategy_value);
        }
        _ => {
            return reasons.verdict(ludex_dynamics::obstacle_to_updates(checker)?.map(|obstacle| move || Ok(obstacle)));
        }
    };
    Ok(Value::Bool(truth))
}

pub fn opened<T: 'static>(value: &Value) -> Option<&T> {
    if let Value::Opaque(opaque) = value { opaque.0.downcast_ref() } else { None }
}
