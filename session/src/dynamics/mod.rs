//! Builds the instances that are models and not games, and shows their worlds and the stages of updates.

mod display;
mod model;

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance};
use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_logic::{ModelChecker, PointedModel};
use ludex_query::Evaluator;

use crate::Outcome;
use crate::context::Context;
use crate::in_use::GameInUse;
pub(crate) use model::DeclaredModel;

/// The worlds of an instance, if it is a model and not a game.
pub fn pointed_model_of(
    instance: &Instance,
    evaluator: &Evaluator,
    context: &Context,
) -> Outcome<Option<PointedModel>> {
    let source = |parts: &[Arc<Instance>]| GameInUse::new(parts[0].clone(), context);
    let of_game = |parts: &[Arc<Instance>], make: fn(&ModelChecker) -> Result<PointedModel>| {
        let in_use = source(parts)?;
        if in_use.checker.is_model() {
            return Err(not_a_game(&parts[0]).into());
        }
        make(&in_use.checker).map_err(|error| in_use.explain(error, &in_use.current[0]))
    };
    Ok(Some(match &instance.source {
        GameSource::Model(model) => {
            let declared = DeclaredModel::new(model, evaluator, context.engine, &context.limits)?;
            declared.realise().map_err(|error| declared.explain(error))?
        }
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
