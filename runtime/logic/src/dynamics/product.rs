//! Product update, and the tree that grows by repeating it.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Events, Happening};
use ludex_game::graph::{Adjacency, Position};
use ludex_game::{Move, Player, PlayerSet, Rational, Result, Turn};

use super::minds::classes_of;
use super::{Minds, Naming, Scene, Setting, Worlds, ranks_of};
use crate::ModelChecker;
use crate::atoms::placed;
use crate::checker::remember;

/// The pairs of a world and an event that can happen in it, numbered in that order.
pub struct Product {
    /// Absent if there are no pairs.
    pub checker: Option<ModelChecker>,
    /// The pairs of each old world.
    pub pairs: Adjacency,
    pub events: Vec<Move>,
    /// The old world of each pair.
    pub origins: Vec<Position>,
    actors: Vec<Option<Player>>,
}

/// How each world came about, by the number that is its last word.
pub struct Lineage {
    /// The number of the old world, and the event.
    pairs: Vec<(u64, Move)>,
    earlier: Option<Arc<Lineage>>,
}

fn number_of(world: &[u64]) -> u64 {
    world[world.len() - 1]
}

impl ModelChecker {
    fn events(&self) -> Result<&Arc<dyn Events>> {
        Ok(self.setting().events.as_ref().ok_or_else(|| Diagnostic::error("this needs a model with an `event`"))?)
    }

    pub(super) fn kept_product(&self) -> Result<Arc<Product>> {
        remember(&self.model.dynamics.product, || self.product().map(Arc::new)).cloned()
    }

    pub(super) fn product(&self) -> Result<Product> {
        let (graph, source) = (self.graph()?, self.events()?);
        let mut worlds = Worlds::new(self.rules().info().words() - 1, true, self.limits());
        let (mut pairs, mut origins, mut happenings) = (Adjacency::default(), Vec::new(), Vec::new());
        let task = self.limits().begin("updating", "worlds", Some(graph.len() as u64));
        for old in graph.positions() {
            let here = source.happenings(graph.state(old), self).map_err(|error| placed(error, graph.state(old)))?;
            pairs.push(here.iter().map(|happening| worlds.add(&happening.state)).collect::<Result<Vec<_>>>()?)?;
            origins.resize(pairs.edges(), old);
            happenings.extend(here);
            task.advance(1);
        }
        let (events, actors): (Vec<_>, _) = happenings.iter().map(|it| (it.event, it.actor)).unzip();
        for old in graph.positions() {
            let (steps, targets) = self.branches(old)?;
            for event in &events[pairs.range(old)] {
                let alike =
                    |target: Position| Some(pairs.of(target)[events[pairs.range(target)].binary_search(event).ok()?]);
                let lifted = steps.moves.iter().zip(&targets).filter_map(|(made, to)| Some((*made, alike(*to)?)));
                worlds.relate(&lifted.collect::<Vec<_>>())?;
            }
        }
        let Setting { naming, events: source, lineage: earlier, .. } = self.setting().clone();
        let made = origins.iter().zip(&events).map(|(old, event)| (number_of(graph.state(*old)), *event));
        let (minds, lineage) =
            (self.paired(&origins, &happenings), Some(Lineage { pairs: made.collect(), earlier }.into()));
        let setting = Setting { minds, naming, events: source, lineage, ..Setting::default() };
        let checker = (!events.is_empty()).then(|| worlds.finish(self, self.spelling(), setting));
        Ok(Product { checker, pairs, events, origins, actors })
    }

    /// What follows a world's name if events have made it, since its variables may not tell it from others.
    pub(super) fn write_lineage(&self, world: &[u64]) -> String {
        let Setting { events: Some(source), lineage: Some(latest), .. } = self.setting() else { return String::new() };
        let (mut number, mut events) = (number_of(world), Vec::new());
        for lineage in std::iter::successors(Some(latest), |lineage| lineage.earlier.as_ref()) {
            let Some((origin, event)) = lineage.pairs.get(number as usize) else { return String::new() };
            events.insert(0, source.write(*event));
            number = *origin;
        }
        format!(" (by `{}`)", events.join("; "))
    }

    /// A player confuses two pairs when confusing both parts, and ranks them by the event first.
    fn paired(&self, origins: &[Position], happenings: &[Happening]) -> Minds {
        let old = self.setting().minds.inherited(origins);
        let classes = |player: Player| {
            classes_of(old.classes[player].iter().zip(happenings.iter().map(|it| &it.percepts[player])))
        };
        let ranks = |player: Player| {
            let keys = happenings.iter().zip(0..).map(|(it, pair)| (&it.plausibility, old.rank(player, pair)));
            ranks_of(&keys.collect::<Vec<_>>())
        };
        let (classes, ranks) = (self.players().map(classes).collect(), self.players().map(ranks).collect());
        Minds { classes, ranks, weights: old.weights }
    }

    /// The model and its first updates side by side, with events as the moves from each to the next.
    pub fn histories(&self, rounds: u64, current: &[Vec<u64>]) -> Result<Scene> {
        let (source, words) = (self.events()?.clone(), self.rules().info().words() - 1);
        let (mut worlds, mut levels) = (Worlds::new(words, true, self.limits()), Vec::new());
        let (mut next, mut arrivals) = (Some(self.clone()), vec![None; self.graph()?.len()]);
        while let Some(level) = next.take() {
            let graph = level.graph()?;
            let (first, product) = (arrivals.len() - graph.len(), (levels.len() as u64) < rounds);
            let (later, product) = (arrivals.len() as Position, product.then(|| level.product()).transpose()?);
            for world in graph.positions() {
                worlds.add(&graph.state(world)[..words])?;
                let Some(Product { pairs, events, actors, .. }) = &product else {
                    worlds.relate(&[])?;
                    continue;
                };
                let (events, turn) = (&events[pairs.range(world)], turn_of(&actors[pairs.range(world)]));
                let targets = pairs.of(world).iter().map(|pair| later + pair);
                worlds.connect((turn, PlayerSet::default()), events.iter().copied(), targets)?;
                arrivals.extend(events.iter().map(|event| Some((first + world as usize, *event))));
            }
            levels.push((graph.len(), level.setting().minds.clone()));
            next = product.and_then(|product| product.checker);
        }
        let naming = Some(self.history_naming(arrivals, source.clone())?);
        let setting = Setting { minds: self.side_by_side(&levels), naming, ..Setting::default() };
        let checker = worlds.finish(self, Arc::new(move |event| source.write(event)), setting);
        Ok(Scene { checker, current: current.to_vec() })
    }

    fn side_by_side(&self, levels: &[(usize, Minds)]) -> Minds {
        let worlds = || {
            let numbered = levels.iter().enumerate();
            numbered.flat_map(|(round, (size, minds))| (0..*size as Position).map(move |world| (round, minds, world)))
        };
        let classes = |p: Player| classes_of(worlds().map(|(round, minds, at)| (round, minds.classes[p][at as usize])));
        let ranks = |p: Player| ranks_of(&worlds().map(|(_, minds, at)| minds.rank(p, at)).collect::<Vec<_>>());
        let weights = |p: Player| -> Option<Arc<[Rational]>> {
            levels[0].1.weights(p).map(|_| worlds().map(|(_, minds, at)| minds.weight(p, at)).collect())
        };
        Minds {
            classes: self.players().map(classes).collect(),
            ranks: self.players().map(ranks).collect(),
            weights: self.players().map(weights).collect(),
        }
    }

    /// `arrivals` has the world and the event that each world came from.
    fn history_naming(&self, arrivals: Vec<Option<(usize, Move)>>, source: Arc<dyn Events>) -> Result<Naming> {
        let (graph, naming) = (self.graph()?.clone(), self.setting().naming.clone());
        Ok(Arc::new(move |world| {
            let (mut at, mut events) = (world[world.len() - 1] as usize, Vec::new());
            while let Some((earlier, event)) = arrivals[at] {
                events.insert(0, source.write(event));
                at = earlier;
            }
            let root = naming.as_ref().map_or_else(String::new, |naming| naming(graph.state(at as Position)));
            if events.is_empty() { root } else { format!("the history `{}` from {root}", events.join("; ")) }
        }))
    }
}

/// A player is on turn where all the events that can happen are theirs.
fn turn_of(actors: &[Option<Player>]) -> Turn {
    match actors {
        [] => Turn::End,
        [Some(first), rest @ ..] if rest.iter().all(|actor| *actor == Some(*first)) => Turn::Player(*first),
        _ => Turn::Chance,
    }
}
