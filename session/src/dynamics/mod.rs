//! Builds the instances that are models and not games, and shows their worlds and the stages of updates.

mod display;
mod model;
mod symbolic;

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance};
use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_ir::Interpreter;
use ludex_logic::{ModelChecker, PointedModel};
use ludex_query::Evaluator;

use crate::context::Context;
use crate::in_use::GameInUse;
use crate::{Outcome, Sets};
pub(crate) use display::count_worlds;
use model::DeclaredModel;
pub(crate) use symbolic::Realised;

/// The worlds of an instance, if it is a model and not a game.
pub fn model_of(
    instance: &Instance,
    evaluator: &Evaluator,
    context: &Context,
    sets: Sets,
) -> Outcome<Option<Realised>> {
    let GameSource::Model(model) = &instance.source else {
        return Ok(derived_model_of(instance, context)?.map(Realised::Listed));
    };
    let declared = DeclaredModel::new(model, evaluator, context.engine, &context.limits)?;
    let rules = Arc::new(Interpreter::new(model.rules.clone(), context.limits.clone()));
    let realised = match sets.engine(instance, rules, evaluator, &context.limits) {
        Some(diagrams) => declared.realise_with(&diagrams),
        None => declared.realise().map(Realised::Listed),
    };
    Ok(Some(realised.map_err(|error| declared.explain(error))?))
}

fn derived_model_of(instance: &Instance, context: &Context) -> Outcome<Option<PointedModel>> {
    let source = |parts: &[Arc<Instance>]| GameInUse::new(parts[0].clone(), context);
    let of_game = |parts: &[Arc<Instance>], make: fn(&ModelChecker) -> Result<PointedModel>| {
        let in_use = source(parts)?;
        if in_use.checker.is_model() {
            return Err(not_a_game(&parts[0]).into());
        }
        make(&in_use.checker).map_err(|error| in_use.explain(error, &in_use.current[0]))
    };
    Ok(Some(match &instance.source {
        GameSource::Derived(Construction::Branching, parts) => of_game(parts, ludex_dynamics::branching)?,
        GameSource::Derived(Construction::Profiles, parts) => of_game(parts, ludex_dynamics::profiles)?,
        GameSource::Derived(Construction::Histories(rounds), parts) => {
            let in_use = source(parts)?;
            let current: Vec<_> = in_use.current.iter().map(|current| current.position.clone()).collect();
            ludex_logic::histories(&in_use.checker, *rounds, &current)
                .map_err(|error| in_use.explain(error, &in_use.current[0]))?
        }
        _ => return Ok(None),
    }))
}

pub fn not_a_game(model: &Instance) -> Diagnostic {
    Diagnostic::error(format!("`{}` is a model, but this needs a game", model.name))
}
