//! The moves that a strategy has given so far, kept so that a player who is ahead never closes a cycle.
//!
//! A move that keeps the value may put off the end for ever. A play can go round a cycle only once the strategy has
//! given all of the player's moves on it, so it is enough to look for one each time that a move is given.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Game, Limits, Move, Player, Result, Steps, Turn};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Commitments {
    pub moves: FxHashMap<Vec<u64>, Move>,
    /// The positions from which the player's moves have been given all the way to the ends.
    finished: FxHashSet<(Player, Vec<u64>)>,
}

/// A position on the path of a depth-first search.
struct Visit {
    position: Vec<u64>,
    untried: Vec<Vec<u64>>,
    is_finished: bool,
}

impl Commitments {
    /// Gives the first of these optimal moves, or if the mover `is_ahead`, the first that closes no cycle.
    pub fn commit(
        &mut self,
        game: &dyn Game,
        position: &[u64],
        moves: &[Move],
        is_ahead: bool,
        limits: &Limits,
    ) -> Result<Option<Move>> {
        let Turn::Player(mover) = game.turn(position)? else { return Ok(None) };
        let mut next = position.to_vec();
        for &made in moves {
            game.apply(position, &[made], &mut next)?;
            if !is_ahead || !self.leads_back(game, mover, &next, position, limits)? {
                self.moves.insert(position.to_vec(), made);
                return Ok(Some(made));
            }
        }
        if moves.is_empty() {
            return Ok(None);
        }
        let error = Diagnostic::error("the strategy that search has found goes round a cycle, and so does not win");
        Err(error.note("`synthesise(p, win(p))` gives one that always comes nearer the end").into())
    }

    /// Whether play can go from one position to another while the player keeps to the moves that have been given.
    fn leads_back(
        &mut self,
        game: &dyn Game,
        player: Player,
        from: &[u64],
        to: &[u64],
        limits: &Limits,
    ) -> Result<bool> {
        let mut path = vec![Visit { position: to.to_vec(), untried: vec![from.to_vec()], is_finished: false }];
        let (mut seen, mut steps) = (FxHashSet::default(), Steps::default());
        while let Some(visit) = path.last_mut() {
            limits.check()?;
            let Some(position) = visit.untried.pop() else {
                match (path.pop(), path.last_mut()) {
                    (Some(Visit { position, is_finished: true, .. }), _) => {
                        _ = self.finished.insert((player, position))
                    }
                    (_, Some(parent)) => parent.is_finished = false,
                    _ => {}
                }
                continue;
            };
            let (turn, given) = (game.turn(&position)?, self.moves.get(&position));
            if position == to {
                return Ok(true);
            } else if turn == Turn::End || self.finished.contains(&(player, position.clone())) {
                continue;
            } else if turn == Turn::Player(player) && given.is_none() || !seen.insert(position.clone()) {
                visit.is_finished = false;
                continue;
            }
            game.steps(&position, &mut steps)?;
            let open = steps.iter().filter(|(step, _)| turn != Turn::Player(player) || Some(&step[0]) == given);
            path.push(Visit { untried: open.map(|(_, next)| next.to_vec()).collect(), position, is_finished: true });
        }
        Ok(false)
    }
}
