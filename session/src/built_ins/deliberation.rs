//! The built-ins with which players reason about which moves and strategies are rational.

use ludex_check::built_ins::TRUTH;
use ludex_check::built_ins::parameters::{ACTION, P, S, flag};
use ludex_check::types::STRATEGY;
use ludex_game::Result;
use ludex_game::formula::{Program, Strategy};
use ludex_ir::Value;

use super::{Analysis, Call, Family, Here, opaque};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Deliberation",
    analyses: &[
        Analysis::new("dominated", &[flag("believed")], TRUTH, dominated,
            "Whether all outcomes of another move were better than all of the one that led here."),
        Analysis::new("most_plausible", &[], TRUTH, most_plausible,
            "Whether no move was more plausible than the one that led here."),
        Analysis::new("defensible", &[P, flag("strongly")], TRUTH, defensible,
            "Whether the strategy of `p` in this profile holds up against the others of `p`."),
        Analysis::new("plays", &[P, ACTION], TRUTH, plays,
            "Whether the program allows every move of the strategy of `p` in this profile."),
        Analysis::new("rationalising_belief", &[S], |_| STRATEGY, rationalising_belief,
            "A strategy of the opponent against which the move of `s` here is best."),
    ],
    results: &[],
};

fn dominated(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    ludex_dynamics::is_dominated(checker, call.flag(0), position).map(Value::Bool)
}

fn most_plausible(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    ludex_dynamics::is_most_plausible(checker, position).map(Value::Bool)
}

fn defensible(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    ludex_dynamics::is_defensible(checker, call.player(0), call.flag(1), position).map(Value::Bool)
}

fn plays(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    ludex_dynamics::plays(checker, call.player(0), &*call.opened::<Program>(1)?, position).map(Value::Bool)
}

fn rationalising_belief(call: &Call) -> Result<Value> {
    let Here { checker, position, .. } = call.here()?;
    ludex_logic::rationalising_belief(checker, &*call.opened::<Strategy>(0)?, position).map(opaque)
}
