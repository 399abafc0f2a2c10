//! Looks for the next dominion beside the last one.
//!
//! Some games give up one small dominion at a time and stay strongly connected, so that a pass over the whole game for
//! each would take quadratic time. A dominion that is new must hold a vertex whose owner has just lost a move.

use ludex_game::Result;
use ludex_game::formula::{Parity, Vertex};
use rustc_hash::FxHashSet;

use crate::{FEW_PASSES, ParitySolver, Subgame, promotion};

/// How much larger each neighbourhood is than the last, and than the set that it starts from.
const GROWTH: usize = 4;

impl ParitySolver<'_> {
    /// Gives the winner dominions around the `weakened` vertices, until none has `most` vertices or fewer.
    pub(crate) fn peel(&mut self, winner: Parity, mut weakened: Vec<Vertex>, most: usize) -> Result<()> {
        let (game, mut reach) = (self.game, GROWTH);
        self.retain_unsolved(&mut weakened);
        while (1..=most).contains(&(reach * weakened.len())) {
            let (near, members) = self.neighbourhood(&weakened, reach * weakened.len());
            let is_outside =
                |vertex: &Vertex| self.vertices[*vertex as usize].winner.is_none() && !members.contains(vertex);
            // Where the opponent can leave the neighbourhood, the winner is taken to have lost.
            let stuck = |vertex| {
                (game.owner(vertex) != winner && game.successors(vertex).iter().any(is_outside)).then_some(winner)
            };
            let subgame = Subgame::of(game, &near, stuck, &mut self.subgraphs)?;
            let dominions = promotion::find_dominions(&subgame, subgame.allow(FEW_PASSES), self.limits)?;
            if dominions[winner as usize].members.is_empty() {
                reach *= GROWTH;
            } else {
                let won = self.award(&subgame, &dominions[winner as usize]);
                (weakened, reach) = (self.attract(won)?, GROWTH);
                self.retain_unsolved(&mut weakened);
            }
        }
        Ok(())
    }

    /// About so many of the unsolved vertices that are nearest after these, as a list and as a set.
    fn neighbourhood(&self, from: &[Vertex], size: usize) -> (Vec<Vertex>, FxHashSet<Vertex>) {
        let mut members = FxHashSet::default();
        let mut near: Vec<_> = from.iter().copied().filter(|vertex| members.insert(*vertex)).collect();
        let mut done = 0;
        while done < near.len() && near.len() < size {
            let targets = self.game.successors(near[done]).iter().copied();
            near.extend(targets.filter(|it| self.vertices[*it as usize].winner.is_none() && members.insert(*it)));
            done += 1;
        }
        (near, members)
    }
}
