//! Checks on the shape of a game's graph, which some analyses need to be a tree, to have no cycle or to lack no move.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Position;
use ludex_game::{Error, Result, Steps, Turn, count_steps};

use crate::ModelChecker;
use crate::checker::get_or_try_init;

/// Like [`ModelChecker::require_playable`], for work on all positions at once.
pub(crate) fn require_no_gaps(checker: &ModelChecker) -> Result<()> {
    let positions = if checker.extras().unrestricted.is_some() { checker.graph()?.positions() } else { 0..0 };
    positions.into_iter().try_for_each(|at| gap_at(checker, at)?.map_or(Ok(()), |gap| Err(gap_error(checker, at, gap))))
}

/// What announcements have left of the moves at a position, if that is not enough to play on.
pub(crate) fn gap_at(checker: &ModelChecker, position: Position) -> Result<Option<&'static str>> {
    checker.limits().check()?;
    let graph = checker.graph()?;
    let turn = graph.turn(position);
    let steps = graph.successors().of(position).len();
    if turn != Turn::End && steps == 0 {
        return Ok(Some("no move"));
    }
    let Turn::Players(_) = turn else { return Ok(None) };
    let combinations = count_steps(checker.rules(), graph.state(position))?;
    Ok((combinations != steps).then_some("only some combinations of the players' moves"))
}

pub(crate) fn gap_error(checker: &ModelChecker, position: Position, gap: &str) -> Error {
    error_at(checker, position, |place| format!("announcements have left {gap} at {place}, which is not an end"))
}

/// [`ModelChecker::name_position`], by the position's number.
pub fn name_of(checker: &ModelChecker, position: Position) -> Result<String> {
    checker.name_position(checker.graph()?.state(position))
}

/// The error whose message names a position.
pub(crate) fn error_at(checker: &ModelChecker, position: Position, message: impl FnOnce(String) -> String) -> Error {
    name_of(checker, position).map_or_else(|error| error, |place| Diagnostic::error(message(place)).into())
}

/// The steps from a position, and the number of each one's successor.
pub fn numbered_steps(checker: &ModelChecker, position: Position) -> Result<(Steps, Vec<Position>)> {
    checker.limits().check()?;
    let mut steps = Steps::default();
    checker.rules().steps(checker.graph()?.state(position), &mut steps)?;
    let targets = steps.iter().map(|(_, successor)| checker.number(successor)).collect::<Result<_>>()?;
    Ok((steps, targets))
}

/// All positions, each after its successors. `work` says what needs that, in case there is a cycle.
pub fn bottom_up<'a>(checker: &'a ModelChecker, work: &str) -> Result<&'a Vec<Position>> {
    get_or_try_init(&checker.model.bottom_up, || {
        let refuse = |cycle: &[Position]| {
            error_at(checker, cycle[0], |place| {
                format!("{work} needs a game without cycles, but {place} can come round again")
            })
        };
        checker.graph()?.successors().backward_order(checker.limits(), refuse)
    })
}

/// Fails if two steps lead to one position.
pub fn require_tree(checker: &ModelChecker, work: &str) -> Result<()> {
    let graph = checker.graph()?;
    let predecessors = graph.predecessors(checker.limits())?;
    let Some(merged) = graph.positions().find(|at| predecessors.of(*at).len() > 1) else { return Ok(()) };
    let error = Diagnostic::error(format!("{work} needs a tree, but plays merge at {}", name_of(checker, merged)?));
    Err(error.note("in `unfold(G)` each play has its own position").into())
}
