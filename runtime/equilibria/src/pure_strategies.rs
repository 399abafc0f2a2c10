//! Reduced pure strategies, which choose a move only at the sets that their own choices can reach.

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Limits, PlayerSet, Result};

/// Information sets, each with the branch that is taken there.
pub type PureStrategy = Vec<(usize, usize)>;

/// The most nodes that listing one player's strategies may visit.
const MAX_VISITS: usize = 1 << 27;

/// Visits each reduced strategy of a coalition, with the ends that it allows. The set that is met last varies fastest.
pub fn for_each_reduced_strategy(
    tree: &Tree,
    coalition: PlayerSet,
    limits: &Limits,
    mut visit: impl FnMut(&[(usize, usize)], &[usize]) -> Result<()>,
) -> Result<()> {
    let mut strategy = PureStrategy::new();
    let mut branches = vec![None; tree.sets().len()];
    let mut ends = Vec::new();
    let mut pending = Vec::new();
    let mut visits = 0;
    loop {
        limits.check()?;
        ends.clear();
        pending.push(0);
        while let Some(node) = pending.pop() {
            visits += 1;
            match tree.set_at(node).filter(|_| tree.mover(node).is_some_and(|mover| coalition.contains(mover))) {
                Some(set) => {
                    let branch = *branches[set].get_or_insert_with(|| {
                        strategy.push((set, 0));
                        0
                    });
                    pending.push(tree.child(node, branch));
                }
                None if tree.moves(node).is_empty() => ends.push(node),
                None => pending.extend(tree.children(node).rev()),
            }
        }
        if visits > MAX_VISITS {
            let members: Vec<_> = coalition.iter().map(|member| tree.players()[member].as_str()).collect();
            let message = format!(
                "{} has more pure strategies than can be tried within the limit of {MAX_VISITS} steps",
                members.join(" with ")
            );
            return Err(Diagnostic::limit(message).into());
        }
        visit(&strategy, &ends)?;
        while let Some((set, _)) = strategy.pop_if(|(set, branch)| *branch + 1 == tree.sets()[*set].actions.len()) {
            branches[set] = None;
        }
        let Some((set, branch)) = strategy.last_mut() else { return Ok(()) };
        *branch += 1;
        branches[*set] = Some(*branch);
    }
}

/// Steps to the next combination of digits below their bounds, the last fastest. Returns false after the last one.
pub fn next_combination(digits: &mut [usize], bound: impl Fn(usize) -> usize) -> bool {
    digits.iter_mut().enumerate().rev().any(|(place, digit)| {
        *digit = (*digit + 1) % bound(place);
        *digit != 0
    })
}
