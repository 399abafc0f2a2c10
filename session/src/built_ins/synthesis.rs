//! `synthesise`, with the reason why it finds no strategy.

use ludex_game::formula::{Formula, FormulaKind, Oracle};
use ludex_game::{Information, Player, PlayerSet, Result};
use ludex_ir::Value;
use ludex_strategies::{Synthesised, synthesise_for_path};

use super::{Call, Here, opaque};

/// A goal that was probably meant as a path formula is tried as one in games with no more positions than this.
const SMALL_GAME: usize = 1 << 20;

pub(super) fn synthesise(call: &Call) -> Result<Value> {
    let (here @ Here { checker, position, .. }, player, goal) = (call.here()?, call.player(0), call.formula(1));
    let found = if goal.is_path() {
        synthesise_for_path(checker, player, goal, position)?.map(|Synthesised { strategy, may_need_no_memory }| {
            if may_need_no_memory {
                call.warn("this strategy has a memory, and the search for one without gave up");
            }
            strategy
        })
    } else {
        ludex_strategies::synthesise(checker, player, goal, position)?
    };
    if found.is_none() && call.analyses.reasons.are_wanted() {
        let reason =
            if goal.is_path() { Some(refutation(call, &here, player)?) } else { endless_reading(call, &here, player)? };
        call.verdict(reason, Ok)?;
    }
    Ok(found.map_or(Value::None, opaque))
}

fn can_force(player: Player, path: Formula) -> Formula {
    FormulaKind::CanForce(PlayerSet::only(player), path).into()
}

/// The others' strategy against a path formula.
fn refutation(call: &Call, here: &Here, player: Player) -> Result<String> {
    let (forced, info) = (can_force(player, call.formula(1).clone()), here.game.info());
    let name = &info.players[player];
    if info.information != Information::Perfect && here.checker.holds(&forced, here.position)? {
        return Ok(format!(
            "a strategy that saw the whole position could force it, but none that uses only what {name} knows"
        ));
    }
    let quote = |span| call.analyses.context.sources.quotation(span);
    let lines = ludex_logic::explain(here.checker, &forced, here.position, &quote)?;
    Ok(format!("{name} cannot force it\n{}", lines.join("\n")))
}

/// What to write instead of a goal for the end of play, if the player cannot make the game end at all.
fn endless_reading(call: &Call, here: &Here, player: Player) -> Result<Option<String>> {
    let holds = |formula: Formula| here.checker.holds(&formula, here.position);
    if here.checker.graph_within(SMALL_GAME)?.is_none() || holds(Formula::can_end(player, &Formula::constant(true)))? {
        return Ok(None);
    }
    let (goal, name, span) = (call.formula(1), &here.game.info().players[player], call.request.span);
    let cause = format!("this goal is for the end of play, and {name} cannot make the game end");
    Ok(Some(if holds(can_force(player, Formula::always(goal.clone(), span)))? {
        format!("{cause}\n{name} can keep it true for ever: put `always(...)` around it")
    } else if holds(can_force(player, Formula::eventually(goal.clone(), span)))? {
        format!("{cause}\n{name} can make it true at some time: put `eventually(...)` around it")
    } else {
        cause
    }))
}
