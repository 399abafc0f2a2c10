//! `information_sets`, `perfect_recall` and `no_miracles`.

use ludex_check::{Analysis, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_game::information::{no_miracles, perfect_recall, require_subgame, tree_size};
use ludex_game::{Limits, Player, Result};
use ludex_ir::Value;

use crate::logic::Reasons;

fn player(request: &Request) -> Player {
    super::first_value(request).int() as Player
}

pub fn count_sets(request: &Request, (position, oracle): Place, limits: &Limits) -> Result<Value> {
    let game = oracle.game();
    require_subgame(&*game, position, limits)?;
    let count = &tree_size(&*game, position, limits)?.information_sets[player(request)];
    let too_many = |_| Diagnostic::error(format!("{count} information sets overflow an integer")).at(request.span);
    Ok(Value::Int(i64::try_from(count).map_err(too_many)?))
}

pub fn has_property(request: &Request, (position, oracle): Place, reasons: &Reasons, limits: &Limits) -> Result<Value> {
    let game = oracle.game();
    require_subgame(&*game, position, limits)?;
    let is_recall = matches!(request.analysis, Analysis::PerfectRecall);
    let find_breach = if is_recall { perfect_recall } else { no_miracles };
    let breach = find_breach(&*game, position, player(request), limits)?;
    reasons.verdict(breach.map(|breach| {
        move || {
            let (name, (first, second)) = (&game.info().players[player(request)], breach.write(&*game, position));
            Ok(match is_recall {
                true => {
                    format!("{name} cannot tell `{first}` from `{second}`, but moved or knew differently on the way")
                }
                false => format!("{name} can tell `{first}` from `{second}`, but could not before their last step"),
            })
        }
    }))
}
