//! Parts of a model with events, as models of their own.

use ludex_game::graph::{Adjacency, Components, Position};
use ludex_game::{Player, Result};

use crate::ModelChecker;
use crate::checker::ModelExtras;
use crate::models::attitudes::{Attitudes, classes_of, ranks_of};
use crate::models::builder::{ModelBuilder, move_writer};
use crate::models::structure::numbered_steps;

/// The largest sets of worlds that moves and `alike` connect, each in order.
pub fn connected_parts(checker: &ModelChecker) -> Result<Vec<Vec<Position>>> {
    let graph = checker.graph()?;
    let predecessors = graph.predecessors(checker.limits())?;
    // Each world leads to the one before it in its class, and the first to the last, so a class is a ring.
    let rings = checker.attitudes().classes.iter().map(|classes| {
        let mut latest = vec![0; graph.len()];
        graph.positions().for_each(|world| latest[classes[world as usize] as usize] = world);
        let earlier = |world: Position| std::mem::replace(&mut latest[classes[world as usize] as usize], world);
        graph.positions().map(earlier).collect::<Vec<_>>()
    });
    let rings: Vec<_> = rings.collect();
    let mut edges = Adjacency::default();
    for world in graph.positions() {
        let moves = graph.successors().of(world).iter().chain(predecessors.of(world)).copied();
        edges.push(moves.chain(rings.iter().map(|ring| ring[world as usize])))?;
    }
    let mut parts: Vec<_> = Components::of(&edges, checker.limits())?.iter().map(<[Position]>::to_vec).collect();
    parts.iter_mut().for_each(|part| part.sort_unstable());
    Ok(parts)
}

/// The model of just these worlds, which are in order and are numbered afresh. A player also tells apart those for
/// which `sign` differs. `origin` is the declared model that this one has come from.
pub fn submodel(
    checker: &ModelChecker,
    origin: &ModelChecker,
    worlds: &[Position],
    sign: impl Fn(Player, usize) -> bool,
) -> Result<ModelChecker> {
    let graph = checker.graph()?;
    let words = checker.rules().info().words() - 1;
    let mut builder = ModelBuilder::new(words, true, checker.limits());
    for &world in worlds {
        builder.add(&graph.state(world)[..words])?;
        let (steps, targets) = numbered_steps(checker, world)?;
        let inside = |(made, target)| Some((made, worlds.binary_search(&target).ok()? as Position));
        builder.relate(&steps.moves.into_iter().zip(targets).filter_map(inside).collect::<Vec<_>>())?;
    }
    let old = checker.attitudes();
    let classes = |player: Player| {
        classes_of(
            worlds
                .iter()
                .zip(0..)
                .map(|(old_world, new)| (old.classes[player][*old_world as usize], sign(player, new))),
        )
    };
    let ranks = |player| ranks_of(&worlds.iter().map(|world| old.rank(player, *world)).collect::<Vec<_>>());
    let weights = |player| old.weights(player).map(|_| worlds.iter().map(|world| old.weight(player, *world)).collect());
    let attitudes = Attitudes {
        classes: checker.players().map(classes).collect(),
        ranks: checker.players().map(ranks).collect(),
        weights: checker.players().map(weights).collect(),
    };
    let ModelExtras { naming, events, .. } = origin.extras().clone();
    Ok(builder.finish(origin, move_writer(origin), ModelExtras { attitudes, naming, events, ..ModelExtras::default() }))
}
