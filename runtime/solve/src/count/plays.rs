//! Counts plays over merged positions, without walking each one.

use dashu_int::UBig;
use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Components, Graph, Position, StateSet, shortest_play};
use ludex_game::{Actor, Error, Game, Limits, Player, Result, Turn};

/// How many positions are expanded in one call.
const BATCH: usize = 256;

/// The number of plays of exactly `steps` steps.
pub fn count_plays(game: &dyn Game, from: &[u64], steps: u64, limits: &Limits) -> Result<UBig> {
    let task = limits.begin("counting", "steps", Some(steps));
    let words = from.len();
    let (mut layer, mut plays) = (StateSet::new(words), vec![UBig::ONE]);
    layer.insert(from)?;
    let (mut outlines, mut successors) = (Vec::new(), Vec::new());
    for steps_left in (0..steps).rev() {
        let (mut next_layer, mut next_plays) = (StateSet::new(words), Vec::new());
        for (states, plays) in layer.states().chunks(BATCH * words).zip(plays.chunks(BATCH)) {
            limits.check()?;
            outlines.clear();
            successors.clear();
            game.expand(states, &mut outlines, &mut successors)?;
            let sources = outlines.iter().zip(plays);
            if steps_left == 0 {
                // Where the last step leads does not matter.
                next_plays.push(sources.map(|(outline, plays)| plays * outline.steps).sum());
                continue;
            }
            let arrivals = sources.flat_map(|(outline, plays)| std::iter::repeat_n(plays, outline.steps as usize));
            for (successor, plays) in successors.chunks_exact(words).zip(arrivals) {
                match next_layer.insert(successor)? {
                    (_, true) => next_plays.push(plays.clone()),
                    (known, false) => next_plays[known as usize] += plays,
                }
            }
        }
        (layer, plays) = (next_layer, next_plays);
        task.advance(1);
        if layer.is_empty() {
            break;
        }
    }
    Ok(plays.into_iter().sum())
}

/// The size of a tree of plays, in which the players of a simultaneous step choose in order, unseen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeSize {
    pub histories: UBig,
    pub terminals: UBig,
    /// For each player, the plays after which they are on turn: under perfect information, their information sets.
    pub decisions: Vec<UBig>,
}

/// Measures the tree of plays. It is an error for the tree to be infinite.
pub fn count_tree(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<TreeSize> {
    let graph = Graph::explore(game, from, limits)?;
    let components = Components::of(graph.successors(), limits)?;
    limits.allow(graph.len() * size_of::<UBig>())?;
    let mut plays = vec![UBig::ZERO; graph.len()];
    plays[graph.roots()[0] as usize] = UBig::ONE;
    let decisions = vec![UBig::ZERO; game.info().players.len()];
    let mut size = TreeSize { histories: UBig::ZERO, terminals: UBig::ZERO, decisions };
    for component in components.iter().rev() {
        limits.check()?;
        if graph.successors().is_cycle(component) {
            return Err(infinite_tree(game, &graph, component, limits)?);
        }
        let position = component[0];
        let arrivals = std::mem::take(&mut plays[position as usize]);
        for successor in graph.successors().of(position) {
            plays[*successor as usize] += &arrivals;
        }
        let turn = graph.turn(position);
        turn.players().iter().for_each(|player| size.decisions[player] += &arrivals);
        match turn {
            Turn::End => size.terminals += &arrivals,
            Turn::Players(players) => {
                size.histories += &arrivals * partial_steps(game, graph.state(position), players.iter())?
            }
            Turn::Chance | Turn::Player(_) => {}
        }
        size.histories += arrivals;
    }
    Ok(size)
}

/// The nodes inside a simultaneous step, where some of the players have chosen and some have not.
fn partial_steps(game: &dyn Game, state: &[u64], players: impl Iterator<Item = Player>) -> Result<u64> {
    let (mut nodes, mut choices, mut moves) = (0, 1, Vec::new());
    for player in players {
        nodes += choices;
        moves.clear();
        game.moves(state, Actor::Player(player), &mut moves)?;
        choices *= moves.len() as u64;
    }
    Ok(nodes - 1)
}

fn infinite_tree(game: &dyn Game, graph: &Graph, cycle: &[Position], limits: &Limits) -> Result<Error> {
    let mut members = cycle.to_vec();
    members.sort_unstable();
    let entry = members[0];
    let inside = graph.successors().of(entry).iter().find(|successor| members.binary_search(successor).is_ok());
    let next = inside.copied().unwrap_or(entry);
    let mut round = graph.play_along(game, &[entry, next])?;
    round.0.extend(shortest_play(game, graph.state(next), graph.state(entry), limits)?.unwrap_or_default().0);
    let way = graph.play_along(game, &graph.path_to(entry))?.write_steps(game, graph.state(graph.roots()[0]));
    let diagnostic = Diagnostic::error("the tree of plays is infinite, because play can return to a position");
    Ok(diagnostic.note(write_endless(way, round.write_steps(game, graph.state(entry)))).into())
}

/// A note that shows the way to a cycle, and one round of it.
pub fn write_endless(mut way: Vec<String>, round: Vec<String>) -> String {
    way.push(format!("({})*", abridge(round)));
    format!("this play never ends: {}", abridge(way))
}

fn abridge(mut steps: Vec<String>) -> String {
    const KEPT: usize = 20;
    if steps.len() > 3 * KEPT {
        let gap = format!("... {} steps ...", steps.len() - 2 * KEPT);
        steps.splice(KEPT..steps.len() - KEPT, [gap]);
    }
    steps.join("; ")
}
