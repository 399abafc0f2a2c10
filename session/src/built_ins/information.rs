//! The built-ins about what players know and remember.

use ludex_check::built_ins::parameters::P;
use ludex_check::built_ins::{COUNT, TRUTH};
use ludex_game::Result;
use ludex_game::information::{self, require_subgame, tree_size};
use ludex_ir::Value;

use super::{Analysis, Call, Family, Here};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Information",
    analyses: &[
        Analysis::new("information_sets", &[P], COUNT, information_sets, "At how many information sets `p` moves.")
            .of_any_game(),
        Analysis::new("perfect_recall", &[P], TRUTH, perfect_recall, "Whether `p` never forgets.").of_any_game(),
        Analysis::new("no_miracles", &[P], TRUTH, no_miracles,
            "Whether one move never separates positions that `p` confuses.").of_any_game(),
        Analysis::new("from_updates", &[], TRUTH, from_updates,
            "Whether this tree could have come from repeated product update."),
    ],
    results: &[],
};

fn subgame<'a>(call: &Call<'a>) -> Result<Here<'a>> {
    let here = call.playable()?;
    require_subgame(&*here.game, here.position, call.limits).map(|()| here)
}

fn information_sets(call: &Call) -> Result<Value> {
    let Here { game, position, .. } = subgame(call)?;
    let count = &tree_size(&*game, position, call.limits)?.information_sets[call.player(0)];
    Ok(Value::Int(
        i64::try_from(count).map_err(|_| call.error(format!("{count} information sets overflow an integer")))?,
    ))
}

fn perfect_recall(call: &Call) -> Result<Value> {
    let Here { game, position, .. } = subgame(call)?;
    call.verdict(information::perfect_recall(&*game, position, call.player(0), call.limits)?, |breach| {
        let name = &game.info().players[call.player(0)];
        let (first, second) = breach.write(&*game, position);
        Ok(format!("{name} cannot tell `{first}` from `{second}`, but moved or knew differently on the way"))
    })
}

fn no_miracles(call: &Call) -> Result<Value> {
    let Here { game, position, .. } = subgame(call)?;
    call.verdict(information::no_miracles(&*game, position, call.player(0), call.limits)?, |breach| {
        let name = &game.info().players[call.player(0)];
        let (first, second) = breach.write(&*game, position);
        Ok(format!("{name} can tell `{first}` from `{second}`, but could not before their last step"))
    })
}

fn from_updates(call: &Call) -> Result<Value> {
    call.verdict(ludex_dynamics::obstacle_to_updates(call.here()?.checker)?, Ok)
}
