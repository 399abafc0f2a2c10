//! Tests whether a tree could have grown from a model by repeated product update.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ludex_game::graph::Position;
use ludex_game::{Player, Result, Step};

use super::minds::classes_of;
use crate::ModelChecker;
use crate::hops::Leg;

/// The node that each node was reached from, and the step.
type Origins = [Option<(Position, Step)>];

impl ModelChecker {
    /// The condition that keeps this tree from coming from product update, and where it fails.
    pub fn obstacle_to_updates(&self) -> Result<Option<String>> {
        self.require_tree("the test for product update")?;
        let graph = self.graph()?;
        let mut origins = vec![None; graph.len()];
        for node in graph.positions() {
            let (steps, targets) = self.branches(node)?;
            steps.iter().zip(targets).for_each(|((step, _), to)| origins[to as usize] = Some((node, step.to_vec())));
        }
        let lapses = self.players().map(|player| self.lapse(player, &origins));
        let miracles = self.players().map(|player| self.miracle(player, &origins));
        let found = lapses.chain(miracles).find_map(Result::transpose).transpose()?;
        if found.is_some() { Ok(found) } else { self.undefinable_move() }
    }

    /// Two confused nodes whose pasts are not confused.
    fn lapse(&self, player: Player, origins: &Origins) -> Result<Option<String>> {
        let (classes, mut firsts) = (self.partition(player)?, BTreeMap::new());
        let past = |node: Position| origins[node as usize].as_ref().map(|(parent, _)| classes[*parent as usize]);
        for node in self.graph()?.positions() {
            let first = *firsts.entry(classes[node as usize]).or_insert(node);
            if past(first) != past(node) {
                let (name, first, second) =
                    (&self.rules().info().players[player], self.name_of(first)?, self.name_of(node)?);
                return Ok(Some(format!(
                    "synchronous perfect recall fails: {name} confuses {first} with {second}, but not what came just before them"
                )));
            }
        }
        Ok(None)
    }

    /// Two events that are confused somewhere, and yet separate two confused nodes.
    fn miracle(&self, player: Player, origins: &Origins) -> Result<Option<String>> {
        let classes = self.partition(player)?;
        let mut sequels: BTreeMap<u32, BTreeMap<(u32, &Step), Position>> = BTreeMap::new();
        let mut homes: BTreeMap<&Step, BTreeSet<u32>> = BTreeMap::new();
        for (node, (parent, step)) in (0..).zip(origins).filter_map(|(node, it)| Some((node, it.as_ref()?))) {
            sequels.entry(classes[*parent as usize]).or_default().entry((classes[node as usize], step)).or_insert(node);
            homes.entry(step).or_default().insert(classes[node as usize]);
        }
        let mut confused = BTreeMap::new();
        for sequels in sequels.values() {
            for ((class, step), first) in sequels {
                self.limits().check()?;
                for ((_, other), second) in sequels.iter().filter(|((other, _), _)| other > class) {
                    if *confused.entry((step, other)).or_insert_with(|| !homes[step].is_disjoint(&homes[other])) {
                        let (name, first, second) =
                            (&self.rules().info().players[player], self.name_of(*first)?, self.name_of(*second)?);
                        return Ok(Some(format!(
                            "uniform no miracles fails: {name} tells {first} from {second}, though {name} confuses their pasts, and their last moves are the same or confused elsewhere"
                        )));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Two nodes that no formula of knowledge separates, of which only one offers some move.
    fn undefinable_move(&self) -> Result<Option<String>> {
        let (graph, kinds, mut firsts) = (self.graph()?, self.epistemic_kinds()?, BTreeMap::new());
        for node in graph.positions() {
            let steps: BTreeSet<Step> = self.branches(node)?.0.iter().map(|(step, _)| step.to_vec()).collect();
            let (first, offered) = firsts.entry(kinds[node as usize]).or_insert_with(|| (node, steps.clone()));
            if let Some(odd) = offered.symmetric_difference(&steps).next() {
                let odd = Leg::Step(graph.turn(node), odd.clone()).write(self.rules());
                let (first, second) = (self.name_of(*first)?, self.name_of(node)?);
                return Ok(Some(format!(
                    "bisimulation invariance fails: no precondition can separate {first} from {second}, but only one offers `{odd}`"
                )));
            }
        }
        Ok(None)
    }

    /// Numbers that nodes share just when they are bisimilar in facts, turns and knowledge.
    fn epistemic_kinds(&self) -> Result<Arc<[u32]>> {
        let (graph, vocabulary) = (self.graph()?, self.vocabulary());
        let variables = |node| vocabulary.describe.as_ref().map(|describe| describe.variables(graph.state(node)));
        let mut kinds = classes_of(graph.positions().map(|node| (graph.turn(node), variables(node))));
        for (_, proposition) in &vocabulary.propositions {
            let holds = self.satisfying(proposition)?;
            kinds = classes_of(kinds.iter().enumerate().map(|(node, kind)| (kind, holds[node])));
        }
        loop {
            let before = kinds.clone();
            for player in self.players() {
                self.limits().check()?;
                let (classes, mut contents) = (self.partition(player)?, vec![BTreeSet::new(); graph.len()]);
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
}
