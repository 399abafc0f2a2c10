//! What a build without the feature `store` has in its place.

use std::path::Path;
use std::sync::Arc;

use ludex_game::{Game, Limits, Move, Rational, Result};
use ludex_solve::layers::File;
use ludex_solve::{Answer, Ties};

use super::Placement;
use crate::failure::missing_feature;
use crate::in_use::GameInUse;
use crate::{Outcome, Session, Solved};

/// No store can be opened, so this type has no values.
pub(crate) enum SolvedPositions {}

impl SolvedPositions {
    pub fn ties(&self) -> Ties {
        match *self {}
    }

    pub fn serves(&self, _game: &dyn Game, _ties: Ties) -> bool {
        match *self {}
    }

    pub fn answer(&self, _position: &[u64]) -> Result<Option<Answer>> {
        match *self {}
    }

    pub fn progress(&self, _position: &[u64]) -> Result<Option<(Vec<Rational>, Vec<Move>)>> {
        match *self {}
    }
}

pub(crate) fn scratch_file(_limits: &Limits) -> Option<Arc<dyn File>> {
    None
}

fn refuse<T>() -> Outcome<T> {
    Err(missing_feature("work with a store or a cluster", "store").into())
}

impl Session {
    pub fn count_positions_at(&mut self, _placement: &Placement) -> Outcome<u64> {
        refuse()
    }

    pub fn solve_all_at(&mut self, _placement: &Placement, _ties: Ties) -> Outcome<Solved> {
        refuse()
    }

    pub fn use_store(&mut self, _folder: &Path) -> Outcome<()> {
        refuse()
    }

    pub(crate) fn require_stored_ties(&self, _ties: Ties) -> Outcome<()> {
        Ok(())
    }

    pub(crate) fn pass_on_store(&self, _stage: &GameInUse) {}
}
