//! What a build without the feature `store` has in its place.

use std::sync::Arc;

use ludex_game::{Game, Limits, Move, Rational, Result};
use ludex_solve::layers::File;
use ludex_solve::{Answer, Ties};

use crate::Session;
use crate::stage::Stage;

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

impl Session {
    pub(crate) fn pass_on_store(&self, _stage: &Stage) {}
}
