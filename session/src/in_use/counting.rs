//! Counts positions and plays, and plays at random.

use dashu_int::UBig;
use ludex_diagrams::{Pace, Winner};
use ludex_game::information::{self, TreeSize, check_moves};
use ludex_game::{Information, Limits, Tally};

use super::GameInUse;
use crate::{Outcome, solving};

impl GameInUse {
    pub fn count_positions(&self) -> Outcome<UBig> {
        let checker = &self.checker;
        if checker.is_model() {
            return Ok(crate::dynamics::count_worlds(checker)?);
        }
        let diagrams = checker.engine_for("counting")?;
        self.at_position(|game, position, limits| {
            let list = |limits: &Limits| solving::count_positions(game, position, limits).map(UBig::from);
            let Some(diagrams) = diagrams else {
                return check_moves(game, position, limits).and_then(|()| list(limits));
            };
            if game.info().information == Information::Perfect {
                let root = position.to_vec();
                let (Winner::Explicit(count) | Winner::Symbolic(count)) =
                    diagrams.race(Pace::COUNTING, list, move |diagrams| diagrams.count_from(&root))?;
                return Ok(count);
            }
            if position != game.start() {
                checker.refuse("counting from a later position of a game with hidden information")?;
            } else if let Some(count) = checker.count_by_diagrams()? {
                return Ok(count);
            }
            check_moves(game, position, limits).and_then(|()| list(limits))
        })
    }

    /// What players perceive does not change which plays there are, so this uses the rules alone, which is quicker.
    pub fn count_plays(&self, steps: u64) -> Outcome<UBig> {
        self.checker.refuse("counting plays")?;
        let rules = &*self.plain_rules();
        self.at_position(|_, position, limits| {
            ludex_solve::count_plays(rules, &position[..rules.info().words()], steps, limits)
        })
    }

    /// The size of the tree of plays, and whether every player has perfect recall.
    pub fn count_tree(&self) -> Outcome<(TreeSize, bool)> {
        self.checker.refuse("counting the tree of plays")?;
        self.at_position(|game, position, limits| {
            if game.info().information == Information::Perfect {
                return Ok((ludex_solve::count_tree(game, position, limits)?, true));
            }
            information::tree_size_and_recall(game, &*self.plain_rules(), position, limits)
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
