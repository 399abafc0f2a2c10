//! The tree of histories that grows from a model by repeated product update.

use std::sync::Arc;

use ludex_game::formula::Events;
use ludex_game::graph::Position;
use ludex_game::{Move, Player, PlayerSet, Rational, Result, Turn};

use super::product::{Product, events_of, product_update};
use crate::ModelChecker;
use crate::checker::ModelExtras;
use crate::models::attitudes::{Attitudes, classes_of, ranks_of};
use crate::models::builder::{ModelBuilder, Naming, PointedModel};

/// The model and its first updates side by side, with events as the moves from each to the next.
pub fn histories(checker: &ModelChecker, rounds: u64, current: &[Vec<u64>]) -> Result<PointedModel> {
    let source = events_of(checker)?.clone();
    let words = checker.rules().info().words() - 1;
    let mut worlds = ModelBuilder::new(words, true, checker.limits());
    let mut levels = Vec::new();
    let mut next = Some(checker.clone());
    let mut arrivals = vec![None; checker.graph()?.len()];
    while let Some(level) = next.take() {
        let graph = level.graph()?;
        let first = arrivals.len() - graph.len();
        let product = (levels.len() as u64) < rounds;
        let later = arrivals.len() as Position;
        let product = product.then(|| product_update(&level)).transpose()?;
        for world in graph.positions() {
            worlds.add(&graph.state(world)[..words])?;
            let Some(Product { pairs, events, actors, .. }) = &product else {
                worlds.relate(&[])?;
                continue;
            };
            let events = &events[pairs.range(world)];
            let turn = turn_of(&actors[pairs.range(world)]);
            let targets = pairs.of(world).iter().map(|pair| later + pair);
            worlds.connect((turn, PlayerSet::default()), events.iter().copied(), targets)?;
            arrivals.extend(events.iter().map(|event| Some((first + world as usize, *event))));
        }
        levels.push((graph.len(), level.extras().attitudes.clone()));
        next = product.and_then(|product| product.checker);
    }
    let naming = Some(history_naming(checker, arrivals, source.clone())?);
    let extras = ModelExtras { attitudes: side_by_side(checker, &levels), naming, ..ModelExtras::default() };
    let model = worlds.finish(checker, Arc::new(move |event| source.write(event)), extras);
    Ok(PointedModel { checker: model, current: current.to_vec() })
}

fn side_by_side(checker: &ModelChecker, levels: &[(usize, Attitudes)]) -> Attitudes {
    let worlds = || {
        let numbered = levels.iter().enumerate();
        numbered
            .flat_map(|(round, (size, attitudes))| (0..*size as Position).map(move |world| (round, attitudes, world)))
    };
    let classes =
        |p: Player| classes_of(worlds().map(|(round, attitudes, at)| (round, attitudes.classes[p][at as usize])));
    let ranks = |p: Player| ranks_of(&worlds().map(|(_, attitudes, at)| attitudes.rank(p, at)).collect::<Vec<_>>());
    let weights = |p: Player| -> Option<Arc<[Rational]>> {
        levels[0].1.weights(p).map(|_| worlds().map(|(_, attitudes, at)| attitudes.weight(p, at)).collect())
    };
    Attitudes {
        classes: checker.players().map(classes).collect(),
        ranks: checker.players().map(ranks).collect(),
        weights: checker.players().map(weights).collect(),
    }
}

/// `arrivals` has the world and the event that each world came from.
fn history_naming(
    checker: &ModelChecker,
    arrivals: Vec<Option<(usize, Move)>>,
    source: Arc<dyn Events>,
) -> Result<Naming> {
    let graph = checker.graph()?.clone();
    let naming = checker.extras().naming.clone();
    Ok(Arc::new(move |world| {
        let mut at = world[world.len() - 1] as usize;
        let mut events = Vec::new();
        while let Some((earlier, event)) = arrivals[at] {
            events.insert(0, source.write(event));
            at = earlier;
        }
        let root = naming.as_ref().map_or_else(String::new, |naming| naming(graph.state(at as Position)));
        if events.is_empty() { root } else { format!("the history `{}` from {root}", events.join("; ")) }
    }))
}

/// A player is on turn where all the events that can happen are theirs.
fn turn_of(actors: &[Option<Player>]) -> Turn {
    match actors {
        [] => Turn::End,
        [Some(first), rest @ ..] if rest.iter().all(|actor| *actor == Some(*first)) => Turn::Player(*first),
        _ => Turn::Chance,
    }
}
