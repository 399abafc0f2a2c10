//! What players cannot tell apart, and the atoms that speak of it.

use std::borrow::Cow;
use std::sync::Arc;

use ludex_game::formula::{Formula, Observable, Program, ProgramKind, Relation, Strategy};
use ludex_game::information::{Choices, Classes, Confusion, knows_how, non_uniform};
use ludex_game::{Information, Player, PlayerSet, Result};

use super::attitudes::classes_of;
use super::recall::recalled_class;
use crate::ModelChecker;
use crate::checker::at_position;
use crate::global::{Arrows, cached_arrows};
use crate::programs::steps::strategy_offers;
use crate::system::Accessibility;

/// A number for each position, shared by those that the player confuses. They count up from 0.
pub(crate) fn information_classes(checker: &ModelChecker, player: Player) -> Result<Arc<[u32]>> {
    if let Some(listed) = checker.attitudes().classes.get(player) {
        return Ok(listed.clone());
    }
    let graph = checker.graph()?;
    let mut classes = Classes::default();
    let class = |position| {
        checker.limits().check()?;
        classes.given_turn(checker.rules(), graph.state(position), graph.turn(position), player)
    };
    graph.positions().map(class).collect()
}

pub(crate) fn indistinguishability(checker: &ModelChecker, player: Player) -> Result<Arrows> {
    information_classes(checker, player).map(Arrows::partition)
}

/// The positions that the player confuses with this one, which is among them.
pub fn indistinguishable_from<'a>(
    checker: &'a ModelChecker,
    player: Player,
    position: &'a [u64],
) -> Result<Vec<Cow<'a, [u64]>>> {
    if checker.rules().info().information == Information::Perfect {
        return Ok(vec![position.into()]);
    }
    if let Some(class) = recalled_class(checker, player, position)? {
        return Ok(class.chunks_exact(position.len()).map(|member| member.to_vec().into()).collect());
    }
    let graph = checker.graph()?;
    let arrows = cached_arrows(checker, &Accessibility::Relation(Relation::Alike(player)))?;
    let class = arrows.sure.targets(checker.number(position)?, false, checker.limits())?;
    Ok(class.into_iter().map(|member| graph.state(member).into()).collect())
}

/// A position that the player confuses with this one, and where the expression has another value.
pub(crate) fn position_with_other_value<'a>(
    checker: &'a ModelChecker,
    player: Player,
    expression: &dyn Observable,
    position: &'a [u64],
) -> Result<Option<Cow<'a, [u64]>>> {
    let value = |position: &[u64]| {
        let mut value = Vec::new();
        expression.observe(position, checker, &mut value).map(|()| value).map_err(|error| at_position(error, position))
    };
    let here = value(position)?;
    let mut fault = None;
    let candidates = match checker.by_frame(|sets| sets.other_value(player, expression, position))? {
        Some(found) => Vec::from_iter(found.map(Cow::Owned)),
        None => indistinguishable_from(checker, player, position)?,
    };
    for other in candidates {
        match value(&other) {
            Ok(there) if there != here => return Ok(Some(other)),
            Err(error) if !error.is_fault() => return Err(error),
            outcome => fault = fault.or(outcome.err()),
        }
    }
    fault.map_or(Ok(None), Err)
}

/// Two plays from the start that the strategy's player confuses, and after which it offers different moves.
pub(crate) fn uniformity_violation(checker: &ModelChecker, strategy: &Strategy) -> Result<Option<Confusion>> {
    let mut offers = |position: &[u64], offers: &mut Vec<_>| strategy_offers(checker, strategy, position, offers);
    non_uniform(checker.rules(), checker.rules().start(), strategy.player, &mut offers, checker.limits())
}

/// The class of each position, which a game works out only once.
pub fn information_partition(checker: &ModelChecker, player: Player) -> Result<Arc<[u32]>> {
    let arrows = cached_arrows(checker, &Accessibility::Relation(Relation::Alike(player)))?;
    arrows.sure.classes().map_or_else(|| information_classes(checker, player), |(classes, _)| Ok(classes.clone()))
}

/// The partition of an intersection such as `alike(p) & alike(q)`, if the program is one.
pub(crate) fn pooled_partition(checker: &ModelChecker, program: &Program) -> Result<Option<Arrows>> {
    let mut pending = vec![program];
    let mut players = Vec::new();
    while let Some(part) = pending.pop() {
        match part.kind() {
            ProgramKind::Intersection(parts) => pending.extend(parts),
            ProgramKind::Relation(Relation::Alike(player)) => players.push(*player),
            ProgramKind::Relation(Relation::Anywhere) => {}
            _ => return Ok(None),
        }
    }
    let mut classes: Arc<[u32]> = vec![0; checker.graph()?.len()].into();
    for player in players {
        classes = classes_of(classes.iter().zip(information_partition(checker, player)?.iter()));
    }
    Ok(Some(Arrows::partition(classes)))
}

/// A number for each position, shared by those that no member of the coalition can tell apart.
pub(crate) fn joint_classes(checker: &ModelChecker, coalition: PlayerSet) -> Result<Arc<[u32]>> {
    let mut partitions = coalition.iter().map(|member| information_classes(checker, member));
    let Some(first) = partitions.next() else { return Ok(checker.graph()?.positions().collect()) };
    partitions.try_fold(first?, |classes, more| Ok(classes_of(classes.iter().zip(more?.iter()))))
}

/// Whether the members have uniform strategies under which every play ends in the goal, from wherever any of them may
/// be.
pub(crate) fn knows_how_at(
    checker: &ModelChecker,
    coalition: PlayerSet,
    goal: &Formula,
    position: &[u64],
) -> Result<bool> {
    match checker.rules().info().information {
        Information::Perfect => checker.truth_at(&Formula::can_end_together(coalition, goal), position),
        _ => Ok(joint_choices(checker, coalition, goal, position)?.is_some()),
    }
}

/// The moves of a uniform strategy under which every play ends in the goal, from wherever the player may be.
pub fn uniform_choices(
    checker: &ModelChecker,
    player: Player,
    goal: &Formula,
    position: &[u64],
) -> Result<Option<Choices>> {
    joint_choices(checker, PlayerSet::only(player), goal, position)
}

fn joint_choices(
    checker: &ModelChecker,
    coalition: PlayerSet,
    goal: &Formula,
    position: &[u64],
) -> Result<Option<Choices>> {
    let classes = coalition.iter().map(|member| indistinguishable_from(checker, member, position));
    let classes = classes.collect::<Result<Vec<_>>>()?;
    let starts: Vec<&[u64]> = classes.iter().flatten().map(AsRef::as_ref).chain([position]).collect();
    knows_how(checker.rules(), coalition, &starts, &mut |end| checker.truth_at(goal, end), checker.limits())
}
