//! The update of sabotage logic, which removes one link: one step from one position.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ludex_game::formula::Program;
use ludex_game::graph::{Adjacency, Graph, Position, StateSet};
use ludex_game::{Move, Result, Step, Steps};

use super::restriction::diminished;
use crate::ModelChecker;
use crate::checker::ModelExtras;
use crate::models::structure::numbered_steps;
use crate::programs::steps::{OutgoingSteps, StepWeight, allowed_steps};

/// A position, and the place of a step among those that it still has.
pub(crate) type Link = (Position, usize);

/// The steps that each position has lost.
type LostSteps = BTreeMap<Vec<u64>, BTreeSet<Step>>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cuts {
    lost: LostSteps,
    /// What was cut before product update made new worlds. It only tells models apart.
    before_events: Vec<LostSteps>,
}

impl Cuts {
    pub fn has(&self, position: &[u64], step: &[Move]) -> bool {
        self.lost.get(position).is_some_and(|steps| steps.contains(step))
    }

    pub fn after_event(&self) -> Cuts {
        let latest = Some(&self.lost).filter(|lost| !lost.is_empty());
        Cuts { lost: LostSteps::new(), before_events: self.before_events.iter().chain(latest).cloned().collect() }
    }
}

/// The links, anywhere, that a program of one step allows.
pub(crate) fn matching_links(checker: &ModelChecker, program: &Program) -> Result<Vec<Link>> {
    let graph = checker.graph()?;
    let mut links = Vec::new();
    let mut steps = Steps::default();
    for source in graph.positions() {
        checker.limits().check()?;
        let position = graph.state(source);
        checker.rules().steps(position, &mut steps)?;
        let outgoing =
            OutgoingSteps { position, turn: steps.turn, moves: &steps.moves, successor: &|step| steps.successor(step) };
        for (step, weight) in allowed_steps(checker, program, outgoing)? {
            if let StepWeight::Faulty(error) = weight {
                return Err(error);
            }
            links.push((source, step));
        }
    }
    // Each link gives a model of its own.
    let bytes = size_of_val(graph.states()) + 16 * graph.len() + 4 * graph.successors().edges();
    checker.limits().allow(bytes.saturating_mul(links.len())).map(|()| links)
}

/// The model with the same positions, turns and ends, and one link fewer.
pub(crate) fn without_link(checker: &ModelChecker, (source, step): Link) -> Result<ModelChecker> {
    let graph = checker.graph()?;
    let (steps, mut targets) = numbered_steps(checker, source)?;
    targets.remove(step);
    let mut states = StateSet::new(checker.rules().info().words());
    let mut successors = Adjacency::default();
    for position in graph.positions() {
        states.insert(graph.state(position))?;
        successors.push(if position == source { &targets } else { graph.successors().of(position) }.iter().copied())?;
    }
    let mut cuts = Cuts::clone(&checker.extras().cuts);
    cuts.lost.entry(graph.state(source).to_vec()).or_default().insert(steps.step(step).to_vec());
    let left = Graph::listed(states, graph.positions().map(|at| (graph.turn(at), graph.winners(at))), successors);
    Ok(diminished(checker, left, ModelExtras { cuts: Arc::new(cuts), ..checker.extras().clone() }))
}
