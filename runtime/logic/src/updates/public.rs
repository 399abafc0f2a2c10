//! The updates that all players witness: announcing, telling a value, upgrading, suggesting and rewarding.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::formula::{Formula, Observable, Program, Quantity};
use ludex_game::graph::Position;
use ludex_game::{Player, PlayerSet, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::faults::{record_faults, values_and_faults};
use super::restriction::{restricted, with_payoffs};
use crate::ModelChecker;
use crate::checker::{ModelExtras, at_position};
use crate::models::attitudes::{Attitudes, ranks_of};
use crate::models::knowledge::information_partition;

/// How many updated models a model keeps.
const MOST_KEPT: usize = 1 << 10;

/// An update's address, with the value that `tell` told or the link that `cut` removed.
type UpdateKey = (usize, Vec<u64>);

/// The models that updates have led to. Each is held with its program, so that the address in its key is not reused.
#[derive(Default)]
pub struct UpdatedModels(Mutex<FxHashMap<UpdateKey, (Program, ModelChecker)>>);

/// A formula with an update is judged at position after position, so the updated model is made once.
pub(crate) fn cached_update(
    checker: &ModelChecker,
    update: &Program,
    told: &[u64],
    make: impl FnOnce() -> Result<ModelChecker>,
) -> Result<ModelChecker> {
    let made = &checker.answers(true).updates.0;
    let key = (update.address(), told.to_vec());
    if let Some((_, known)) = made.lock().get(&key) {
        return Ok(known.clone());
    }
    let updated = make()?;
    let mut made = made.lock();
    if made.len() == MOST_KEPT {
        made.clear();
    }
    made.insert(key, (update.clone(), updated.clone()));
    Ok(updated)
}

/// The positions that satisfy a formula, and those where it fails.
fn extension_and_faults(checker: &ModelChecker, formula: &Formula) -> Result<(Arc<FixedBitSet>, Vec<Position>)> {
    let extension = checker.extension(formula)?;
    let faulty = extension.possible.difference(&extension.sure).map(|position| position as Position).collect();
    Ok((extension.sure, faulty))
}

/// The model after the public announcement of a formula, which must hold somewhere.
pub(crate) fn announced(checker: &ModelChecker, formula: &Formula) -> Result<ModelChecker> {
    let (kept, faulty) = extension_and_faults(checker, formula)?;
    let new = restricted(checker, &kept.ones().map(|kept| kept as Position).collect::<Vec<_>>())?;
    record_faults(checker, new, faulty, |position| kept[position])
}

pub(crate) fn observed_value(
    checker: &ModelChecker,
    expression: &dyn Observable,
    position: &[u64],
) -> Result<Vec<u64>> {
    let mut value = Vec::new();
    expression.observe(position, checker, &mut value).map_err(|error| at_position(error, position))?;
    Ok(value)
}

/// The model after announcing that the expression has this value, which it must have somewhere.
pub(crate) fn told_value(checker: &ModelChecker, expression: &dyn Observable, value: &[u64]) -> Result<ModelChecker> {
    let (agrees, faulty) = values_and_faults(checker, |at| Ok(observed_value(checker, expression, at)? == value))?;
    let stays = |position: usize| agrees[position] == Some(true);
    let kept: Vec<_> = checker.graph()?.positions().filter(|position| stays(*position as usize)).collect();
    record_faults(checker, restricted(checker, &kept)?, faulty, stays)
}

/// Makes positions that satisfy the formula more plausible than the rest: `all` of them (radical upgrade), or else only
/// the most plausible in each class (conservative upgrade). The other players keep their orders.
pub(crate) fn upgraded(checker: &ModelChecker, formula: &Formula, who: PlayerSet, all: bool) -> Result<ModelChecker> {
    let graph = checker.graph()?;
    let attitudes = checker.attitudes();
    let (favoured, faulty) = extension_and_faults(checker, formula)?;
    let reranked = |player: Player| {
        checker.limits().check()?;
        if !who.contains(player) {
            return Ok(attitudes.ranks(player).cloned());
        }
        let rank = |position: usize| attitudes.rank(player, position as Position);
        let keys: Vec<_> = if all {
            (0..graph.len()).map(|position| (favoured[position], rank(position))).collect()
        } else {
            let classes = information_partition(checker, player)?;
            let mut best = vec![0; graph.len()];
            for position in favoured.ones() {
                best[classes[position] as usize] = rank(position).max(best[classes[position] as usize]);
            }
            let is_raised = |position: usize| favoured[position] && rank(position) == best[classes[position] as usize];
            (0..graph.len())
                .map(|position| if is_raised(position) { (true, 0) } else { (false, rank(position)) })
                .collect()
        };
        Ok(ranks_of(&keys))
    };
    let attitudes = Attitudes { ranks: checker.players().map(reranked).collect::<Result<_>>()?, ..attitudes.clone() };
    record_faults(checker, with_attitudes(checker, attitudes), faulty, |_| true)
}

pub(crate) fn rewarded(checker: &ModelChecker, player: Player, payoff: &dyn Quantity) -> Result<ModelChecker> {
    let graph = checker.graph()?;
    with_payoffs(checker, player, |end| {
        payoff.amount(graph.state(end), checker).map_err(|it| at_position(it, graph.state(end)))
    })
}

pub(crate) fn with_attitudes(checker: &ModelChecker, attitudes: Attitudes) -> ModelChecker {
    checker.with_extras(ModelExtras { attitudes, ..checker.extras().clone() })
}
