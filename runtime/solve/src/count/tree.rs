//! Measures the tree of plays of a game of perfect information, or shows why it is infinite.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Component, Graph, Position, shortest_play};
use ludex_game::information::TreeSize;
use ludex_game::{Error, Game, Limits, Result};

pub fn count_tree(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<TreeSize> {
    let graph = Graph::explore(game, from, limits)?;
    let refuse = |_: &[Position]| infinite_tree(game, &graph, limits).unwrap_or_else(|error| error);
    let order = graph.successors().backward_order(limits, refuse)?;
    TreeSize::count(game, graph.successors(), &order, |position| (graph.state(position), graph.turn(position)), limits)
}

/// Shows the cycle that is nearest to the start, which is the one with the position that was found first.
fn infinite_tree(game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Error> {
    let mut members = vec![Position::MAX];
    graph.successors().backward_pass(limits, |component| {
        if let Component::Cycle(cycle) = component
            && cycle.iter().any(|member| *member < members[0])
        {
            members = cycle.to_vec();
            members.sort_unstable();
        }
        Ok(())
    })?;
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
pub(crate) fn write_endless(mut way: Vec<String>, round: Vec<String>) -> String {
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
