//! Fixed points that alternate, solved as a parity game with a vertex for each rule at each node.

use fixedbitset::FixedBitSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_parity::ParitySolution;

use super::explicit::ExplicitSets;
use super::select;
use super::sets::Rule;

/// About what the parity solver needs for a vertex with a few edges.
const BYTES_PER_VERTEX: usize = 100;

pub fn solve(
    sets: &ExplicitSets<'_>,
    rules: &[Rule<'_, ExplicitSets<'_>>],
    priorities: &[u64],
) -> Result<Vec<FixedBitSet>> {
    let limits = sets.checker.limits();
    let positions = sets.positions;
    // The first vertex of each rule, and then the number of vertices.
    let mut firsts = vec![0];
    for rule in rules {
        let nodes = if let Rule::Modal { arrows, .. } = rule { arrows.nodes() } else { positions };
        firsts.push(nodes.saturating_add(firsts[firsts.len() - 1]));
    }
    if firsts[rules.len()] >= 1 << 29 {
        return Err(Diagnostic::limit("the alternating fixed points make too large a parity game").into());
    }
    limits.allow(firsts[rules.len()].saturating_mul(BYTES_PER_VERTEX))?;
    let vertex = |rule: usize, node: usize| (firsts[rule] + node) as Vertex;
    let chooser = |existential: bool| if existential { Parity::Even } else { Parity::Odd };
    let mut game = ParityGame::default();
    for (place, (rule, &priority)) in rules.iter().zip(priorities).enumerate() {
        limits.check()?;
        match rule {
            Rule::Junction { existential, given, parts } => {
                (0..positions).for_each(|node| match given.as_ref().is_some_and(|given| given[node] == *existential) {
                    true => game.push(priority, chooser(!existential), []),
                    false => game.push(priority, chooser(*existential), parts.iter().map(|part| vertex(*part, node))),
                })
            }
            Rule::Modal { modal, arrows, after } => {
                let edges = arrows.edges(modal.backward, limits)?;
                let onward = |target: usize| vertex(if target < positions { *after } else { place }, target);
                for node in 0..arrows.nodes() {
                    let targets = edges.of(node as u32).iter().map(|target| onward(*target as usize));
                    game.push(priority, chooser(modal.existential != arrows.has_reversed_roles(node)), targets);
                }
            }
        }
    }
    let solution = ParitySolution::unverified(&game, limits)?;
    let value = |rule: usize| select(positions, |node| solution.winner(vertex(rule, node)) == Parity::Even);
    Ok((0..rules.len()).map(value).collect())
}
