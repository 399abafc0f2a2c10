//! `expected`, `is_nash` and `is_subgame_perfect`, where no information is hidden.

use ludex_check::{Analysis, Argument, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_game::{Information, Limits, Result};
use ludex_ir::Value;
use ludex_logic::Checker;

use super::Reasons;

pub fn judge(request: &Request, (position, oracle): Place, reasons: &Reasons, limits: &Limits) -> Result<Value> {
    let [Argument::Strategies(strategies)] = &request.arguments[..] else { unreachable!("its signature says so") };
    let checker = Checker::behind(oracle);
    if oracle.game().info().information != Information::Perfect {
        return Err(Diagnostic::error("judging a profile under hidden information is not supported yet").into());
    }
    let profile = checker.profile(strategies)?;
    let deviation = match request.analysis {
        Analysis::IsNash => checker.nash_deviation(&profile, position)?,
        Analysis::IsSubgamePerfect => checker.subgame_deviation(&profile, position)?,
        _ => return Ok(checker.expected(&profile, position)?.into_iter().map(Value::from).collect()),
    };
    reasons.verdict(deviation.map(|deviation| move || deviation.describe(&*oracle.game(), position, limits)))
}
