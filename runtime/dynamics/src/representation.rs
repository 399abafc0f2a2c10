//! Tests whether a tree could have grown from a model by repeated product update.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ludex_game::graph::Position;
use ludex_game::{Player, Result, Step};
use ludex_logic::{
    ModelChecker, TransitionLabel, classes_of, information_partition, name_of, numbered_steps, require_tree,
};

/// The node that each node was reached from, and the step.
type Origins = [Option<(Position, Step)>];

/// The condition that keeps this tree from coming from product update, and where it fails.
pub fn obstacle_to_updates(checker: &ModelChecker) -> Result<Option<String>> {
    require_tree(checker, "the test for product update")?;
    let graph = checker.graph()?;
    let mut origins = vec![None; graph.len()];
    for node in graph.positions() {
        let (steps, targets) = numbered_steps(checker, node)?;
        steps.iter().zip(targets).for_each(|((step, _), to)| origins[to as usize] = Some((node, step.to_vec())));
    }
    let lapses = checker.players().map(|player| recall_violation(checker, player, &origins));
    let miracles = checker.players().map(|player| no_miracles_violation(checker, player, &origins));
    let found = lapses.chain(miracles).find_map(Result::transpose).transpose()?;
    if found.is_some() { Ok(found) } else { undefinable_move(checker) }
}

/// A violation of synchronous perfect recall: two nodes that the player confuses, whose parents they tell apart.
fn recall_violation(checker: &ModelChecker, player: Player, origins: &Origins) -> Result<Option<String>> {
    let classes = information_partition(checker, player)?;
    let mut firsts = BTreeMap::new();
    let past = |node: Position| origins[node as usize].as_ref().map(|(parent, _)| classes[*parent as usize]);
    for node in checker.graph()?.positions() {
        let first = *firsts.entry(classes[node as usize]).or_insert(node);
        if past(first) != past(node) {
            let name = &checker.rules().info().players[player];
            let first = name_of(checker, first)?;
            let second = name_of(checker, node)?;
            return Ok(Some(format!(
                "synchronous perfect recall fails: {name} confuses {first} with {second}, but not what came just before them"
            )));
        }
    }
    Ok(None)
}

/// A violation of uniform no miracles: two events that the player confuses somewhere, yet which separate two confused
/// nodes.
fn no_miracles_violation(checker: &ModelChecker, player: Player, origins: &Origins) -> Result<Option<String>> {
    let classes = information_partition(checker, player)?;
    let mut children: BTreeMap<u32, BTreeMap<(u32, &Step), Position>> = BTreeMap::new();
    let mut classes_after: BTreeMap<&Step, BTreeSet<u32>> = BTreeMap::new();
    for (node, (parent, step)) in (0..).zip(origins).filter_map(|(node, it)| Some((node, it.as_ref()?))) {
        children.entry(classes[*parent as usize]).or_default().entry((classes[node as usize], step)).or_insert(node);
        classes_after.entry(step).or_default().insert(classes[node as usize]);
    }
    let mut confused = BTreeMap::new();
    for children in children.values() {
        for ((class, step), first) in children {
            checker.limits().check()?;
            for ((_, other), second) in children.iter().filter(|((other, _), _)| other > class) {
                if *confused
                    .entry((step, other))
                    .or_insert_with(|| !classes_after[step].is_disjoint(&classes_after[other]))
                {
                    let name = &checker.rules().info().players[player];
                    let first = name_of(checker, *first)?;
                    let second = name_of(checker, *second)?;
                    return Ok(Some(format!(
                        "uniform no miracles fails: {name} tells {first} from {second}, though {name} confuses their pasts, and their last moves are the same or confused elsewhere"
                    )));
                }
            }
        }
    }
    Ok(None)
}

/// A violation of bisimulation invariance: two nodes that no epistemic formula separates, of which only one offers some
/// move.
fn undefinable_move(checker: &ModelChecker) -> Result<Option<String>> {
    let graph = checker.graph()?;
    let kinds = epistemic_kinds(checker)?;
    let mut firsts = BTreeMap::new();
    for node in graph.positions() {
        let steps: BTreeSet<Step> = numbered_steps(checker, node)?.0.iter().map(|(step, _)| step.to_vec()).collect();
        let (first, offered) = firsts.entry(kinds[node as usize]).or_insert_with(|| (node, steps.clone()));
        if let Some(odd) = offered.symmetric_difference(&steps).next() {
            let odd = TransitionLabel::Step(graph.turn(node), odd.clone()).write(checker.rules());
            let (first, second) = (name_of(checker, *first)?, name_of(checker, node)?);
            return Ok(Some(format!(
                "bisimulation invariance fails: no precondition can separate {first} from {second}, but only one offers `{odd}`"
            )));
        }
    }
    Ok(None)
}

/// Numbers that nodes share just when they are bisimilar in facts, turns and knowledge.
fn epistemic_kinds(checker: &ModelChecker) -> Result<Arc<[u32]>> {
    let graph = checker.graph()?;
    let vocabulary = checker.vocabulary();
    let variables = |node| vocabulary.describe.as_ref().map(|describe| describe.variables(graph.state(node)));
    let mut kinds = classes_of(graph.positions().map(|node| (graph.turn(node), variables(node))));
    for (_, proposition) in &vocabulary.propositions {
        let holds = checker.satisfying(proposition)?;
        kinds = classes_of(kinds.iter().enumerate().map(|(node, kind)| (kind, holds[node])));
    }
    loop {
        let before = kinds.clone();
        for player in checker.players() {
            checker.limits().check()?;
            let classes = information_partition(checker, player)?;
            let mut contents = vec![BTreeSet::new(); graph.len()];
            for (class, kind) in classes.iter().zip(kinds.iter()) {
                contents[*class as usize].insert(*kind);
            }
            let contents = classes_of(&contents);
            kinds = classes_of(kinds.iter().zip(classes.iter().map(|class| contents[*class as usize])));
        }
        if kinds == before {
            return Ok(kinds);
        }
    }
}
