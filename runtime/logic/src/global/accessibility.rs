//! Lists each kind of accessibility relation as [`Arrows`] over the whole game.

use ludex_game::formula::{Program, Relation};
use ludex_game::graph::{Adjacency, Graph, Position};
use ludex_game::{Move, PlayerSet, Result, Steps, Turn};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Arrows, FaultBounds, select};
use crate::ModelChecker;
use crate::checker::get_or_try_init;
use crate::models::attitudes::plausibility_order;
use crate::models::knowledge::{indistinguishability, pooled_partition};
use crate::models::preferences::preference_relation;
use crate::programs::runs::runs_from;
use crate::programs::steps::{OutgoingSteps, StepWeight, allowed_steps};
use crate::system::Accessibility;

/// How many relations keep their arrows.
const MOST_CACHED: usize = 32;

/// The arrows that were made last.
#[derive(Default)]
pub struct CachedArrows(Mutex<Vec<(Accessibility, FaultBounds<Arrows>)>>);

/// Every step of a game with its moves, which the graph leaves out.
pub struct StepTable {
    targets: Adjacency,
    /// Where each position's moves start, and then where the last one's end.
    starts: Vec<usize>,
    moves: Vec<Move>,
}

impl StepTable {
    fn moves(&self, position: Position) -> &[Move] {
        &self.moves[self.starts[position as usize]..self.starts[position as usize + 1]]
    }
}

pub(crate) fn arrows_of(checker: &ModelChecker, access: &Accessibility) -> Result<FaultBounds<Arrows>> {
    let graph = checker.graph()?;
    if let Accessibility::Runs(program) = access
        && let Some(partition) = pooled_partition(checker, program)?
    {
        return Ok(FaultBounds::exact(partition));
    }
    match access {
        Accessibility::Any => Ok(FaultBounds::exact(Arrows::steps(graph))),
        Accessibility::Force(coalition) => forcing_arrows(checker, *coalition).map(FaultBounds::exact),
        Accessibility::Relation(_) => cached_arrows(checker, access),
        Accessibility::Steps(program) => step_arrows(checker, graph, program),
        Accessibility::Runs(program) => tabulate(checker, graph, |source, targets| {
            for arrival in runs_from(checker, program, graph.state(source))? {
                targets.push((checker.number(&arrival.target)?, arrival.fault.is_none()));
            }
            Ok(())
        }),
    }
}

/// [`arrows_of`], cached for callers that follow a relation from one position at a time.
pub(crate) fn cached_arrows(checker: &ModelChecker, access: &Accessibility) -> Result<FaultBounds<Arrows>> {
    let open = matches!(access, Accessibility::Steps(program) | Accessibility::Runs(program) if !program.free_variables().is_empty());
    let kept = &checker.answers(open).arrows.0;
    if let Some((_, arrows)) = kept.lock().iter().find(|(known, _)| is_same_accessibility(known, access)) {
        return Ok(arrows.clone());
    }
    let arrows = match access {
        Accessibility::Relation(relation) => FaultBounds::exact(relation_arrows(checker, *relation)?),
        _ => arrows_of(checker, access)?,
    };
    let mut kept = kept.lock();
    kept.truncate(MOST_CACHED - 1);
    kept.insert(0, (access.clone(), arrows.clone()));
    Ok(arrows)
}

fn relation_arrows(checker: &ModelChecker, relation: Relation) -> Result<Arrows> {
    match relation {
        Relation::Anywhere => Arrows::grouped(checker.graph()?.len(), &[Vec::new()], |_| Some(0), |_| Some(0)),
        Relation::Alike(player) => indistinguishability(checker, player),
        Relation::Likelier(player) => plausibility_order(checker, player),
        Relation::Better(player) => preference_relation(checker, player, false),
        Relation::StrictlyBetter(player) => preference_relation(checker, player, true),
    }
}

fn step_arrows(checker: &ModelChecker, graph: &Graph, program: &Program) -> Result<FaultBounds<Arrows>> {
    let table = step_table(checker)?;
    tabulate(checker, graph, |source, targets| {
        let successors = table.targets.of(source);
        let successor = |step: usize| graph.state(successors[step]);
        let position = graph.state(source);
        let turn = graph.turn(source);
        let moves = table.moves(source);
        let allowed = allowed_steps(checker, program, OutgoingSteps { position, turn, moves, successor: &successor })?;
        let sure = |weight: &StepWeight| !matches!(weight, StepWeight::Faulty(_));
        targets.extend(allowed.iter().map(|(step, weight)| (successors[*step], sure(weight))));
        Ok(())
    })
}

/// Builds a relation position by position. `list` appends a position's targets, each with whether it is free of faults.
fn tabulate(
    checker: &ModelChecker,
    graph: &Graph,
    list: impl Fn(Position, &mut Vec<(Position, bool)>) -> Result<()>,
) -> Result<FaultBounds<Arrows>> {
    let mut sure = Adjacency::default();
    let mut possible = None::<Adjacency>;
    let mut targets = Vec::new();
    for source in graph.positions() {
        checker.limits().check()?;
        targets.clear();
        list(source, &mut targets)?;
        if possible.is_some() || targets.iter().any(|(_, sure)| !sure) {
            possible.get_or_insert_with(|| sure.clone()).push(targets.iter().map(|(target, _)| *target))?;
        }
        sure.push(targets.iter().filter(|(_, sure)| *sure).map(|(target, _)| *target))?;
    }
    let mut bounds = FaultBounds::exact(Arrows::listed(graph.len(), sure));
    bounds.possible = possible.map_or(bounds.possible, |possible| Arrows::listed(graph.len(), possible).into());
    Ok(bounds)
}

/// In a simultaneous step, each choice of the coalition is a hub at which the others choose.
fn forcing_arrows(checker: &ModelChecker, coalition: PlayerSet) -> Result<Arrows> {
    let graph = checker.graph()?;
    let has_no_say = |turn: Turn| turn != Turn::End && !turn.players().meets(coalition);
    let mut reversed_roles = select(graph.len(), |position| has_no_say(graph.turn(position as Position)));
    if !checker.rules().info().simultaneous {
        return Ok(Arrows::steps(graph).with_reversed_roles(reversed_roles));
    }
    let table = step_table(checker)?;
    let mut forward = Adjacency::default();
    let mut hubs = Adjacency::default();
    for source in graph.positions() {
        checker.limits().check()?;
        let successors = table.targets.of(source);
        let Some(choices) = coalition_choices(coalition, graph.turn(source), table.moves(source)) else {
            forward.push(successors.iter().copied())?;
            continue;
        };
        let first = (graph.len() + hubs.len()) as u32;
        forward.push(first..first + choices.len() as u32)?;
        choices.iter().try_for_each(|steps| hubs.push(steps.iter().map(|step| successors[*step])))?;
    }
    (0..hubs.len() as u32).try_for_each(|hub| forward.push(hubs.of(hub).iter().copied()))?;
    reversed_roles.grow(forward.len());
    reversed_roles.insert_range(graph.len()..);
    Ok(Arrows::listed(graph.len(), forward).with_reversed_roles(reversed_roles))
}

fn step_table(checker: &ModelChecker) -> Result<&StepTable> {
    get_or_try_init(&checker.model.steps, || {
        let graph = checker.graph()?;
        checker.limits().allow((graph.len() + graph.successors().edges()).saturating_mul(12))?;
        let task = checker.limits().begin("listing moves", "positions", Some(graph.len() as u64));
        let mut table = StepTable { targets: Adjacency::default(), starts: vec![0], moves: Vec::new() };
        let mut steps = Steps::default();
        for source in graph.positions() {
            checker.limits().check()?;
            checker.rules().steps(graph.state(source), &mut steps)?;
            table.targets.push(steps.iter().filter_map(|(_, successor)| graph.find(successor)))?;
            table.moves.extend(&steps.moves);
            table.starts.push(table.moves.len());
            if source % 1024 == 1023 {
                task.advance(1024);
            }
        }
        Ok(table)
    })
}

fn is_same_accessibility(left: &Accessibility, right: &Accessibility) -> bool {
    match (left, right) {
        (Accessibility::Any, Accessibility::Any) => true,
        (Accessibility::Force(left), Accessibility::Force(right)) => left == right,
        (Accessibility::Relation(left), Accessibility::Relation(right)) => left == right,
        (Accessibility::Steps(left), Accessibility::Steps(right))
        | (Accessibility::Runs(left), Accessibility::Runs(right)) => left.address() == right.address(),
        _ => false,
    }
}

/// The steps that each choice of the coalition leaves open, if both it and somebody else have a move to make.
pub fn coalition_choices(coalition: PlayerSet, turn: Turn, moves: &[Move]) -> Option<Vec<Vec<usize>>> {
    let players = turn.players();
    if !players.meets(coalition) || players.iter().all(|player| coalition.contains(player)) {
        return None;
    }
    let mut places = FxHashMap::default();
    let mut choices = Vec::new();
    for (index, step) in moves.chunks_exact(players.len()).enumerate() {
        let own = players.iter().zip(step).filter(|(player, _)| coalition.contains(*player));
        let place = *places.entry(own.map(|(_, made)| *made).collect::<Vec<_>>()).or_insert(choices.len());
        choices.resize_with(choices.len().max(place + 1), Vec::new);
        choices[place].push(index);
    }
    Some(choices)
}
