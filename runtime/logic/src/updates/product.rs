//! Product update: the model whose worlds are the pairs of an old world and an event that can happen in it.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Events, Happening};
use ludex_game::graph::{Adjacency, Position};
use ludex_game::{Move, Player, Result};

use crate::ModelChecker;
use crate::checker::{ModelExtras, at_position, get_or_try_init};
use crate::models::attitudes::{Attitudes, classes_of, ranks_of};
use crate::models::builder::{ModelBuilder, move_writer};
use crate::models::structure::numbered_steps;

/// The pairs of a world and an event that can happen in it, numbered in that order.
pub struct Product {
    /// Absent if there are no pairs.
    pub checker: Option<ModelChecker>,
    /// The pairs of each old world.
    pub pairs: Adjacency,
    pub events: Vec<Move>,
    /// The old world of each pair.
    pub origins: Vec<Position>,
    pub actors: Vec<Option<Player>>,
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

pub(crate) fn events_of(checker: &ModelChecker) -> Result<&Arc<dyn Events>> {
    Ok(checker.extras().events.as_ref().ok_or_else(|| Diagnostic::error("this needs a model with an `event`"))?)
}

pub(crate) fn cached_product(checker: &ModelChecker) -> Result<Arc<Product>> {
    get_or_try_init(&checker.model.product, || product_update(checker).map(Arc::new)).cloned()
}

pub(crate) fn product_update(checker: &ModelChecker) -> Result<Product> {
    let (graph, source) = (checker.graph()?, events_of(checker)?);
    product_of(checker, |world| source.happenings(graph.state(world), checker))
}

/// Product update, in which these events can happen at each world. They are in the order of their numbers.
pub fn product_of(checker: &ModelChecker, events_at: impl Fn(Position) -> Result<Vec<Happening>>) -> Result<Product> {
    let graph = checker.graph()?;
    let mut worlds = ModelBuilder::new(checker.rules().info().words() - 1, true, checker.limits());
    let mut pairs = Adjacency::default();
    let mut origins = Vec::new();
    let mut happenings = Vec::new();
    let task = checker.limits().begin("updating", "worlds", Some(graph.len() as u64));
    for old in graph.positions() {
        let here = events_at(old).map_err(|error| at_position(error, graph.state(old)))?;
        pairs.push(here.iter().map(|happening| worlds.add(&happening.state)).collect::<Result<Vec<_>>>()?)?;
        origins.resize(pairs.edges(), old);
        happenings.extend(here);
        task.advance(1);
    }
    let (events, actors): (Vec<_>, _) = happenings.iter().map(|it| (it.event, it.actor)).unzip();
    for old in graph.positions() {
        let (steps, targets) = numbered_steps(checker, old)?;
        for event in &events[pairs.range(old)] {
            let alike =
                |target: Position| Some(pairs.of(target)[events[pairs.range(target)].binary_search(event).ok()?]);
            let lifted = steps.moves.iter().zip(&targets).filter_map(|(made, to)| Some((*made, alike(*to)?)));
            worlds.relate(&lifted.collect::<Vec<_>>())?;
        }
    }
    let ModelExtras { naming, events: source, lineage: earlier, cuts, .. } = checker.extras().clone();
    let made = origins.iter().zip(&events).map(|(old, event)| (number_of(graph.state(*old)), *event));
    let attitudes = product_attitudes(checker, &origins, &happenings);
    let lineage = Some(Lineage { pairs: made.collect(), earlier }.into());
    let cuts = Arc::new(cuts.after_event());
    let extras = ModelExtras { attitudes, naming, events: source, lineage, cuts, ..ModelExtras::default() };
    let updated = (!events.is_empty()).then(|| worlds.finish(checker, move_writer(checker), extras));
    Ok(Product { checker: updated, pairs, events, origins, actors })
}

/// The events that made a world, to be appended to its name. Its variables alone may not tell it from other worlds.
pub(crate) fn write_lineage(checker: &ModelChecker, world: &[u64]) -> String {
    let ModelExtras { events: Some(source), lineage: latest, .. } = checker.extras() else { return String::new() };
    let mut events = checker.origin().map_or_else(Vec::new, |frame| frame.lineage(world));
    let mut number = number_of(world);
    for lineage in std::iter::successors(latest.as_ref(), |lineage| lineage.earlier.as_ref()) {
        let Some((origin, event)) = lineage.pairs.get(number as usize) else { return String::new() };
        events.insert(0, *event);
        number = *origin;
    }
    if events.is_empty() {
        return String::new();
    }
    let events: Vec<_> = events.into_iter().map(|event| source.write(event)).collect();
    format!(" (by `{}`)", events.join("; "))
}

/// A player confuses two pairs when confusing both parts, and ranks them by the event first.
fn product_attitudes(checker: &ModelChecker, origins: &[Position], happenings: &[Happening]) -> Attitudes {
    let old = checker.attitudes().inherited(origins);
    let classes =
        |player: Player| classes_of(old.classes[player].iter().zip(happenings.iter().map(|it| &it.percepts[player])));
    let ranks = |player: Player| {
        let keys = happenings.iter().zip(0..).map(|(it, pair)| (&it.plausibility, old.rank(player, pair)));
        ranks_of(&keys.collect::<Vec<_>>())
    };
    let classes = checker.players().map(classes).collect();
    let ranks = checker.players().map(ranks).collect();
    Attitudes { classes, ranks, weights: old.weights }
}
