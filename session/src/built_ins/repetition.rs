//! The built-ins that look at the earlier rounds of a repeated game.

use ludex_check::built_ins::COUNT;
use ludex_check::built_ins::parameters::{P, Takes, takes};
use ludex_game::Result;
use ludex_game::constructed::Past;
use ludex_ir::{Type, Value};

use super::{Analysis, Call, Family, Here};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Repeated games",
    analyses: &[
        Analysis::new("previous", &[P, takes("back", Takes::Value).or(1)], |_| Type::Move.optional(), previous,
            "The last move of `p` in an earlier round of a repeated game, or `none`."),
        Analysis::new("rounds_played", &[], COUNT, rounds_played, "How many rounds of a repeated game have ended."),
    ],
    results: &[],
};

fn ask_the_past<T>(call: &Call, ask: impl FnOnce(&dyn Past, &[u64]) -> Result<T>) -> Result<T> {
    let Here { game, position, .. } = call.here()?;
    let name = call.request.built_in.name;
    let past = game.annotations().and_then(|annotations| annotations.past());
    let past = past.ok_or_else(|| call.error(format!("`{name}` has a meaning only in a game made by `repeated`")))?;
    ask(past, position).map_err(|error| error.into_diagnostic().at(call.request.span).into())
}

fn previous(call: &Call) -> Result<Value> {
    let back = u64::try_from(call.value(1).int()).ok().filter(|back| *back > 0);
    let back = back.ok_or_else(|| call.error("`previous` looks back 1 round or more"))?;
    let made = ask_the_past(call, |past, position| past.previous(position, call.player(0), back))?;
    Ok(made.map_or(Value::None, Value::Move))
}

fn rounds_played(call: &Call) -> Result<Value> {
    Ok(Value::Int(ask_the_past(call, |past, position| past.rounds_played(position))? as i64))
}
