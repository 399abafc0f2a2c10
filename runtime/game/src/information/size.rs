//! The size of the tree of plays, counted on positions, since the tree may be far too large to build.

use dashu_int::UBig;

use super::classes::endless_tree;
use super::explored::{Explored, Position};
use super::perceptions::size_with_perfect_recall;
use super::properties::{checked_turns, find_lapse};
use crate::graph::Adjacency;
use crate::{Actor, Game, Information, Limits, Play, Result, Turn};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeSize {
    /// The nodes, ends included. Players who move at once choose in order, each at a node of their own.
    pub histories: UBig,
    pub terminals: UBig,
    /// For each player, the information sets at which they move.
    pub information_sets: Vec<UBig>,
}

impl TreeSize {
    /// Counts the plays from position 0 of a graph, given its [`Adjacency::backward_order`] and each position's state
    /// and turn. It takes information to be perfect.
    pub fn count<'a>(
        game: &dyn Game,
        edges: &Adjacency,
        order: &[Position],
        describe: impl Fn(Position) -> (&'a [u64], Turn),
        limits: &Limits,
    ) -> Result<TreeSize> {
        let information_sets = vec![UBig::ZERO; game.info().players.len()];
        let mut size = TreeSize { histories: UBig::ZERO, terminals: UBig::ZERO, information_sets };
        limits.allow(edges.len().saturating_mul(size_of::<UBig>()))?;
        let mut plays = vec![UBig::ZERO; edges.len()];
        plays[0] = UBig::ONE;
        for &position in order.iter().rev() {
            limits.check()?;
            let here = std::mem::take(&mut plays[position as usize]);
            edges.of(position).iter().for_each(|successor| plays[*successor as usize] += &here);
            let (state, turn) = describe(position);
            turn.players().iter().for_each(|player| size.information_sets[player] += &here);
            match turn {
                Turn::End => size.terminals += &here,
                Turn::Players(players) => {
                    // There is a node after each player's choice but the last.
                    let mut nodes = here.clone();
                    for player in players.iter().take(players.len() - 1) {
                        let mut moves = Vec::new();
                        game.moves(state, Actor::Player(player), &mut moves)?;
                        nodes *= moves.len();
                        size.histories += &nodes;
                    }
                }
                Turn::Chance | Turn::Player(_) => {}
            }
            size.histories += here;
        }
        Ok(size)
    }
}

pub fn tree_size(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<TreeSize> {
    listed(game, from, limits).map(|(size, _)| size)
}

/// The size of the tree, and whether every player has perfect recall. `game` is `rules`
/// [with memory](super::with_memory).
pub fn tree_size_and_recall(
    game: &dyn Game,
    rules: &dyn Game,
    from: &[u64],
    limits: &Limits,
) -> Result<(TreeSize, bool)> {
    if rules.info().information == Information::Perceived
        && let Some(size) = size_with_perfect_recall(rules, &from[..rules.info().words()], limits)?
    {
        return Ok((size, true));
    }
    listed(game, from, limits)
}

/// Goes through every position, with what its players remember.
fn listed(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<(TreeSize, bool)> {
    let explored = Explored::all(game, &[from], limits)?;
    let mut size = count_plays(game, &explored, limits)?.map_err(|cycle| endless_tree(game, from, &cycle))?;
    let mut has_perfect_recall = true;
    if game.info().information != Information::Perfect {
        for (player, sets) in size.information_sets.iter_mut().enumerate() {
            let turns = checked_turns(game, &explored, player)?;
            *sets = turns.iter().map(|(_, class)| class + 1).max().unwrap_or(0).into();
            has_perfect_recall = has_perfect_recall && find_lapse(&explored, 1, player, &turns, limits)?.is_none();
        }
    }
    Ok((size, has_perfect_recall))
}

/// The size as if information were perfect, or else a play whose last step lies on a cycle.
pub(super) fn count_plays(
    game: &dyn Game,
    explored: &Explored,
    limits: &Limits,
) -> Result<std::result::Result<TreeSize, Play>> {
    let components = explored.components(limits)?;
    if let Some((position, step)) = explored.steps_on_cycles(&components).next() {
        return Ok(Err(explored.play_through(position, step)));
    }
    let mut order = vec![0; explored.len()];
    explored.positions().for_each(|position| order[components[position as usize] as usize] = position);
    let describe = |position| (explored.state(position), explored.turn(position));
    TreeSize::count(game, &explored.edges()?, &order, describe, limits).map(Ok)
}
