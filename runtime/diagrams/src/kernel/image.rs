//! Follows a relation from a set in one pass. With OxiDD's own operations it takes two, each over twice the levels.

use oxidd_core::function::{BooleanFunction, Function as _};
use oxidd_core::util::{AllocResult, EdgeDropGuard, Ref};
use oxidd_core::{ApplyCache, DiagramRules, HasApplyCache, Manager};
use oxidd_rules_bdd::complement_edge::{BCDDOp, BCDDRules};

use super::memo::{Edge, Function, Store};
use super::store::branches;

type Held<'a, 'id> = EdgeDropGuard<'a, Store<'id>>;

/// Where `pairs` leads from the set, or if `backward`, into it. `unchanged` says that each variable whose next value
/// the pairs may mention keeps its present one.
pub fn follow(store: &Store<'_>, [set, pairs, unchanged]: [&Function; 3], backward: bool) -> AllocResult<Function> {
    let edge = step(store, set.as_edge(store), pairs.as_edge(store), unchanged.as_edge(store), backward)?;
    Ok(Function::from_edge(store, edge.into_edge()))
}

fn level_of<'id>(store: &Store<'id>, edge: Ref<'_, Edge<'id>>) -> u32 {
    branches(store, edge).map_or(u32::MAX, |(level, _)| level)
}

/// What is left of a diagram for each value at a level, above which it tests nothing.
fn split<'a, 'id>(store: &'a Store<'id>, edge: Ref<'a, Edge<'id>>, level: u32) -> [Ref<'a, Edge<'id>>; 2] {
    branches(store, edge).ok().filter(|(own, _)| *own == level).map_or([edge; 2], |(_, ways)| ways)
}

/// `unchanged` without its first variable.
fn rest<'a, 'id>(store: &'a Store<'id>, unchanged: Ref<'a, Edge<'id>>) -> Ref<'a, Edge<'id>> {
    let level = level_of(store, unchanged);
    split(store, split(store, unchanged, level)[1], level + 1)[1]
}

fn step<'a, 'id>(
    store: &'a Store<'id>,
    set: Ref<'a, Edge<'id>>,
    pairs: Ref<'a, Edge<'id>>,
    mut unchanged: Ref<'a, Edge<'id>>,
    backward: bool,
) -> AllocResult<Held<'a, 'id>> {
    let hold = |edge| EdgeDropGuard::new(store, edge);
    if let Some(empty) = [set, pairs].into_iter().find(|edge| matches!(branches(store, *edge), Err(false))) {
        return Ok(hold(store.clone_edge(empty)));
    }
    let level = level_of(store, set).min(level_of(store, pairs)) & !1;
    while level_of(store, unchanged) < level {
        unchanged = rest(store, unchanged);
    }
    if pairs == unchanged {
        return Ok(hold(store.clone_edge(set)));
    }
    if branches(store, unchanged).is_err() {
        return Function::and_edge(store, set, pairs).map(hold);
    }
    // The table of results knows only OxiDD's operators, so two that Ludex has no use for stand for this one.
    let (operator, operands) = (if backward { BCDDOp::UniqueXor } else { BCDDOp::UniqueAnd }, [set, pairs, unchanged]);
    if let Some(known) = store.apply_cache().get(store, operator, &operands) {
        return Ok(hold(known));
    }

    let (sets, relations) = (split(store, set, level), split(store, pairs, level));
    let branch = |own: usize| {
        if level_of(store, unchanged) != level {
            return step(store, sets[own], relations[own], unchanged, backward);
        }
        let by_way_of = |other: usize| {
            let (now, next) = if backward { (own, other) } else { (other, own) };
            step(store, sets[other], split(store, relations[now], level + 1)[next], rest(store, unchanged), backward)
        };
        let (first, second) = (by_way_of(0)?, by_way_of(1)?);
        Function::or_edge(store, first.borrowed(), second.borrowed()).map(hold)
    };
    let (high, low) = (branch(1)?, branch(0)?);
    let result = hold(BCDDRules::reduce(store, level, [high.into_edge(), low.into_edge()]).then_insert(store, level)?);
    store.apply_cache().add(store, operator, &operands, result.borrowed());
    Ok(result)
}
