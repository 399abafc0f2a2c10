//! Lists the transitions of an accessibility relation from one position.

use ludex_game::formula::{Program, Relation};
use ludex_game::{Error, Result, Steps};

use super::route::TransitionLabel;
use super::runs::runs_from;
use super::steps::{OutgoingSteps, StepWeight, allowed_steps};
use crate::ModelChecker;
use crate::global::cached_arrows;
use crate::models::recall::{recalled_class, recalled_labels, uses_recall};
use crate::symbolic::labels_between;
use crate::system::Accessibility;

/// One pair of an accessibility relation, seen from its source.
pub struct Transition<'a> {
    pub target: &'a [u64],
    /// Set if something failed to evaluate, so that it is unknown whether this transition exists.
    pub fault: Option<&'a Error>,
    /// Computes the labels, which few callers need.
    pub labels: &'a dyn Fn() -> Result<Vec<TransitionLabel>>,
}

/// Visits the transitions from a position, always in the same order. If the relation is made of steps, `steps` is left
/// holding all the steps from the position.
pub(crate) fn for_each_transition(
    checker: &ModelChecker,
    access: &Accessibility,
    backward: bool,
    position: &[u64],
    steps: &mut Steps,
    visit: &mut dyn FnMut(Transition<'_>) -> Result<()>,
) -> Result<()> {
    if (backward || matches!(access, Accessibility::Relation(_) | Accessibility::Runs(_)))
        && let Some(targets) = checker.by_frame(|sets| sets.targets(access, backward, position))?.flatten()
    {
        return targets.iter().try_for_each(|target| {
            let labels = || labels_between(checker, access, backward, position, target);
            visit(Transition { target, fault: None, labels: &labels })
        });
    }
    let program = match access {
        _ if backward => return for_each_converse_transition(checker, access, position, visit),
        Accessibility::Relation(relation) => {
            let labels = || Ok(vec![TransitionLabel::Relation(*relation)]);
            // `likelier` equals `alike` here: only an update can rank a game's positions, and after one recall is not
            // used.
            if let Relation::Alike(player) | Relation::Likelier(player) = relation
                && let Some(class) = recalled_class(checker, *player, position)?
            {
                let mut targets = class.chunks_exact(position.len());
                return targets.try_for_each(|target| visit(Transition { target, fault: None, labels: &labels }));
            }
            let graph = checker.graph()?;
            let arrows = cached_arrows(checker, access)?;
            let targets = arrows.sure.targets(checker.number(position)?, false, checker.limits())?;
            return targets
                .iter()
                .try_for_each(|to| visit(Transition { target: graph.state(*to), fault: None, labels: &labels }));
        }
        Accessibility::Runs(program) => {
            return runs_from(checker, program, position)?.iter().try_for_each(|run| {
                visit(Transition { target: &run.target, fault: run.fault.as_ref(), labels: &|| Ok(run.route.labels()) })
            });
        }
        Accessibility::Steps(program) => Some(program),
        Accessibility::Any | Accessibility::Force(_) => None,
    };
    checker.rules().steps(position, steps)?;
    let steps = &*steps;
    let mut visit_step = |step: usize, fault: Option<&Error>| {
        let labels = || Ok(vec![TransitionLabel::Step(steps.turn, steps.step(step).to_vec())]);
        visit(Transition { target: steps.successor(step), fault, labels: &labels })
    };
    let Some(program) = program else { return (0..steps.len()).try_for_each(|step| visit_step(step, None)) };
    let outgoing =
        OutgoingSteps { position, turn: steps.turn, moves: &steps.moves, successor: &|step| steps.successor(step) };
    allowed_steps(checker, program, outgoing)?.iter().try_for_each(|(step, weight)| match weight {
        StepWeight::Faulty(error) => visit_step(*step, Some(error)),
        _ => visit_step(*step, None),
    })
}

/// A shortest play to the position from the start of the game.
pub(crate) fn labels_from_start(checker: &ModelChecker, position: &[u64]) -> Result<Vec<TransitionLabel>> {
    if uses_recall(checker)? {
        return recalled_labels(checker, position);
    }
    let start = checker.rules().start();
    if let Some(run) = checker.by_frame(|sets| sets.route(&Program::any().star(), start, position))?.flatten() {
        return Ok(run.route.labels());
    }
    let graph = checker.graph()?;
    let path = graph.path_to(checker.number(position)?);
    let play = graph.play_along(checker.rules(), &path)?;
    Ok(path.iter().zip(play.0).map(|(source, step)| TransitionLabel::Step(graph.turn(*source), step)).collect())
}

fn for_each_converse_transition(
    checker: &ModelChecker,
    access: &Accessibility,
    position: &[u64],
    visit: &mut dyn FnMut(Transition<'_>) -> Result<()>,
) -> Result<()> {
    let graph = checker.graph()?;
    let arrows = cached_arrows(checker, access)?;
    let here = checker.number(position)?;
    let sure = arrows.sure.targets(here, true, checker.limits())?;
    for source in arrows.possible.targets(here, true, checker.limits())? {
        let target = graph.state(source);
        let fault =
            if sure.binary_search(&source).is_ok() { None } else { retrace(checker, access, target, position)?.1 };
        let labels = || Ok(vec![TransitionLabel::Converse(retrace(checker, access, target, position)?.0)]);
        visit(Transition { target, fault: fault.as_ref(), labels: &labels })?;
    }
    Ok(())
}

/// The labels of a transition from one position to the other, and its fault. One without a fault is preferred.
pub(crate) fn retrace(
    checker: &ModelChecker,
    access: &Accessibility,
    from: &[u64],
    to: &[u64],
) -> Result<(Vec<TransitionLabel>, Option<Error>)> {
    let mut found: Option<(Vec<TransitionLabel>, Option<Error>)> = None;
    for_each_transition(checker, access, false, from, &mut Steps::default(), &mut |transition| {
        if transition.target == to
            && found.as_ref().is_none_or(|(_, fault)| fault.is_some() && transition.fault.is_none())
        {
            found = Some(((transition.labels)()?, transition.fault.cloned()));
        }
        Ok(())
    })?;
    Ok(found.unwrap_or_default())
}
