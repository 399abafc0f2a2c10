//! Updates whose formula fails to evaluate at some positions, as a comparison of cards does before the deal.
//!
//! Such a position is treated as not satisfying the formula. The fault is reported only if the update is made at a
//! position from which moves and `alike` can reach it.

use ludex_game::Result;
use ludex_game::formula::Update;
use ludex_game::graph::Position;
use rustc_hash::FxHashMap;

use super::public::observed_value;
use crate::ModelChecker;
use crate::checker::{at_position, unless_faulty};
use crate::models::knowledge::information_partition;

/// Maps a position of the model before an update to a position that it can reach, and where the update fails.
pub type ReachableFaults = FxHashMap<Position, Position>;

/// A value for each position, and the positions that have none because it fails there.
pub(crate) fn values_and_faults<T>(
    checker: &ModelChecker,
    value: impl Fn(&[u64]) -> Result<T>,
) -> Result<(Vec<Option<T>>, Vec<Position>)> {
    let graph = checker.graph()?;
    let at = |position| checker.limits().check().and_then(|()| unless_faulty(value(graph.state(position))));
    let values = graph.positions().map(at).collect::<Result<Vec<_>>>()?;
    let faulty = graph.positions().filter(|position| values[*position as usize].is_none()).collect();
    Ok((values, faulty))
}

/// Records in the updated model which positions can reach a `faulty` one, passing only positions that `stay`.
pub(crate) fn record_faults(
    checker: &ModelChecker,
    new: ModelChecker,
    mut faulty: Vec<Position>,
    stays: impl Fn(usize) -> bool,
) -> Result<ModelChecker> {
    if faulty.is_empty() {
        return Ok(new);
    }
    let graph = checker.graph()?;
    let mut members = FxHashMap::<_, Vec<Position>>::default();
    let partitions =
        checker.players().map(|player| information_partition(checker, player)).collect::<Result<Vec<_>>>()?;
    let classes = |at: Position| partitions.iter().map(move |classes| classes[at as usize]).enumerate();
    for position in graph.positions() {
        checker.limits().check()?;
        classes(position).for_each(|class| members.entry(class).or_default().push(position));
    }
    let predecessors = graph.predecessors(checker.limits())?;
    let mut reachable_faults: ReachableFaults = faulty.iter().map(|position| (*position, *position)).collect();
    while let Some(position) = faulty.pop() {
        checker.limits().check()?;
        let culprit = reachable_faults[&position];
        let alike = classes(position).filter_map(|class| members.remove(&class));
        for source in predecessors.of(position).iter().copied().chain(alike.flatten()) {
            if stays(source as usize) && !reachable_faults.contains_key(&source) {
                reachable_faults.insert(source, culprit);
                faulty.push(source);
            }
        }
    }
    new.model.reachable_faults.get_or_init(|| reachable_faults);
    Ok(new)
}

/// Fails with the update's fault, if that is reachable from this position of the new model.
pub(crate) fn require_no_fault(
    checker: &ModelChecker,
    update: &Update,
    new: &ModelChecker,
    position: &[u64],
) -> Result<()> {
    let Some(reachable_faults) = new.model.reachable_faults.get() else { return Ok(()) };
    let Some(culprit) = reachable_faults.get(&checker.number(position)?) else { return Ok(()) };
    let culprit = checker.graph()?.state(*culprit);
    match update {
        Update::Announce(formula) | Update::Upgrade(formula, _) | Update::Suggest(formula, _) => {
            checker.truth_at(formula, culprit).map(drop)
        }
        Update::Tell(expression) => observed_value(checker, &**expression, culprit).map(drop),
        Update::Observe(sample) => {
            sample.amount(culprit, checker).map(drop).map_err(|error| at_position(error, culprit))
        }
        _ => Ok(()),
    }
}
