//! Writes a winning strategy as a tree of plays: one option at the winner's turns, and all at the loser's.

use ludex_game::formula::Vertex;
use ludex_game::{Player, Result};

use crate::arena::{ExpandedPosition, LogicArena, LogicGame};
use crate::reachability::{ReachabilitySolver, Traversal};

const MAX_LINES: usize = 10_000;

/// Appends the plays of the winner's strategy. `say` gives the lines for an option, or without one, for an end.
pub(crate) fn transcribe<R: LogicGame>(
    arena: &LogicArena<R>,
    (winner, order): (Player, Traversal),
    from: Vertex,
    mut lines: Vec<String>,
    say: impl Fn(&ExpandedPosition<R>, Option<&R::Choice>) -> Vec<String>,
) -> Result<String> {
    let mut solver = ReachabilitySolver::new(winner, order);
    solver.settle(arena, from)?;
    // Each entry has a position, the lines for the option that led to it, its depth of branching, and whether it opens
    // a branch.
    let mut pending = vec![(Some(from), Vec::new(), 0, false)];
    while let Some((vertex, said, depth, branches)) = pending.pop() {
        if lines.len() >= MAX_LINES {
            lines.push(format!("… (cut short after {MAX_LINES} lines)"));
            break;
        }
        let margin = |line: usize| match branches && line == 0 {
            true => format!("{}- ", "  ".repeat(depth - 1)),
            false => "  ".repeat(depth),
        };
        lines.extend(said.iter().enumerate().map(|(line, text)| format!("{}{text}", margin(line))));
        let Some(vertex) = vertex else { continue };
        let node = arena.node(vertex)?;
        let options = match solver.option(vertex) {
            Some(option) if node.mover == winner => &node.options[option..=option],
            _ => &node.options[..],
        };
        let branches = options.len() > 1;
        let depth = depth + usize::from(branches);
        pending.extend(options.is_empty().then(|| (None, say(&node, None), depth, false)));
        pending.extend(options.iter().rev().map(|(it, next)| (Some(*next), say(&node, Some(it)), depth, branches)));
    }
    Ok(lines.join("\n"))
}
