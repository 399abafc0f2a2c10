//! The built-ins that make worlds values, so that a formula can be first-order or hybrid.
//!
//! A world's value is its name, which prints well and stays the same when an announcement removes other worlds.

use std::sync::{Arc, OnceLock};

use ludex_check::built_ins::TRUTH;
use ludex_check::built_ins::parameters::{ACTION, F, Parameter, Takes, takes};
use ludex_check::types::list_of;
use ludex_game::Result;
use ludex_game::formula::{Oracle, Program};
use ludex_game::graph::Position;
use ludex_ir::{Type, Value};
use ludex_logic::{ModelChecker, get_or_try_init};
use rustc_hash::FxHashMap;

use super::{Analysis, Call, Family, Here};

const WORLD: Type = Type::Opaque("world");
const W: Parameter = takes("w", Takes::Value);

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Worlds",
    analyses: &[
        Analysis::new("all_worlds", &[], |_| list_of(WORLD), all_worlds,
            "The worlds of the model, or the positions of the game, as a domain."),
        Analysis::new("this_world", &[], |_| WORLD, this_world, "The world or position at which it is judged."),
        Analysis::new("holds_at", &[W, F], TRUTH, holds_at, "Whether `f` holds at the world `w`."),
        Analysis::new("leads", &[W, ACTION, takes("v", Takes::Value)], TRUTH, leads,
            "Whether a program can lead from the world `w` to the world `v`."),
    ],
    results: &[],
};

struct Worlds {
    /// A list, in the order of the checker's graph.
    values: Value,
    numbers: FxHashMap<Value, Position>,
}

impl Worlds {
    fn of(checker: &ModelChecker) -> Result<Arc<Worlds>> {
        let named = || {
            let graph = checker.graph()?;
            let mut numbers = FxHashMap::default();
            let value = |world: Position| {
                checker.limits().check()?;
                let name = checker.name_position(graph.state(world))?;
                let mut value = Value::Text(name.as_str().into());
                if numbers.contains_key(&value) {
                    value = Value::Text(format!("{name} (world {world})").into());
                }
                numbers.insert(value.clone(), world);
                Ok(value)
            };
            let values = graph.positions().map(value).collect::<Result<_>>()?;
            Ok(Arc::new(Worlds { values, numbers }))
        };
        get_or_try_init(&*checker.cache::<OnceLock<Arc<Worlds>>>(), named).cloned()
    }
}

/// The position that an argument stands for.
fn world<'a>(call: &Call<'a>, index: usize) -> Result<&'a [u64]> {
    let checker = call.here()?.checker;
    match (Worlds::of(checker)?.numbers.get(call.value(index)), call.value(index)) {
        (Some(number), _) => Ok(checker.graph()?.state(*number)),
        (None, Value::Text(name)) => Err(call.error(format!("{name} is not among the worlds here")).into()),
        (None, _) => Err(call.error("this needs a world").note("take one from `all_worlds` or `this_world`").into()),
    }
}

fn all_worlds(call: &Call) -> Result<Value> {
    Ok(Worlds::of(call.here()?.checker)?.values.clone())
}

fn this_world(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    Ok(Worlds::of(checker)?.values.parts()[checker.number(position)? as usize].clone())
}

fn holds_at(call: &Call) -> Result<Value> {
    call.here()?.checker.holds(call.formula(1), world(call, 0)?).map(Value::Bool)
}

fn leads(call: &Call) -> Result<Value> {
    let (from, to) = (world(call, 0)?, world(call, 2)?);
    let program = call.opened::<Program>(1)?;
    if program.updates() || program.has_dual() {
        return Err(call.error("`leads` takes a program without updates or `dual`").into());
    }
    let mut arrives = false;
    call.here()?.checker.for_each_destination(&program, from, &mut |reached, _| {
        arrives |= reached == to;
        Ok(())
    })?;
    Ok(Value::Bool(arrives))
}
