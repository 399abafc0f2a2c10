//! `information_sets`, `perfect_recall` and `no_miracles`.

use ludex_check::{Analysis, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_game::information::{no_miracles, perfect_recall, require_subgame, tree_size};
use ludex_game::{Limits, Player, Result};
use ludex_ir::Value;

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

pub fn has_property(request: &Request, (position, oracle): Place, limits: &Limits) -> Result<Value> {
    let game = oracle.game();
    require_subgame(&*game, position, limits)?;
    let find_breach = if matches!(request.analysis, Analysis::NoMiracles) { no_miracles } else { perfect_recall };
    Ok(Value::Bool(find_breach(&*game, position, player(request), limits)?.is_none()))
}
