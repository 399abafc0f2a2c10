//! Counts positions and plays, and plays at random.

use dashu_int::UBig;
use ludex_game::information::{self, TreeSize, check_moves};
use ludex_game::{Information, Result, Tally};

use super::GameInUse;
use crate::{Outcome, solving};

impl GameInUse {
    pub fn count_positions(&self) -> Outcome<u64> {
        match &self.checker {
            model if model.is_model() => Ok(model.graph()?.len() as u64),
            _ => self.at_position(check_moves).and_then(|()| self.at_position(solving::count_positions)),
        }
    }

    /// What players perceive does not change which plays there are, so this uses the rules alone, which is quicker.
    pub fn count_plays(&self, steps: u64) -> Outcome<UBig> {
        let rules = &*self.plain_rules();
        self.at_position(|_, position, limits| {
            ludex_solve::count_plays(rules, &position[..rules.info().words()], steps, limits)
        })
    }

    /// The size of the tree of plays, and whether every player has perfect recall.
    pub fn count_tree(&self) -> Outcome<(TreeSize, bool)> {
        self.at_position(|game, position, limits| {
            if game.info().information == Information::Perfect {
                return Ok((ludex_solve::count_tree(game, position, limits)?, true));
            }
            let size = information::tree_size(game, position, limits)?;
            let mut lapses = (0..game.info().players.len())
                .map(|player| information::perfect_recall(game, position, player, limits));
            Ok((size, lapses.find_map(Result::transpose).transpose()?.is_none()))
        })
    }

    /// Random players ignore what they perceive, so this too uses the rules alone.
    pub fn play_out(&self, count: u64, seed: u64) -> Outcome<Tally> {
        ludex_logic::require_judged_ends(&self.checker, "`playout`")?;
        let rules = &*self.plain_rules();
        self.at_position(|_, position, limits| {
            ludex_solve::play_out(rules, &position[..rules.info().words()], count, seed, limits)
        })
    }
}
