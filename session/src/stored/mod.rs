//! Work that goes beyond one process's memory: stores, scratch files and clusters. All of it needs the feature `store`.
//!
//! The rest of the session sees only [`SolvedPositions`], where positions are looked up, a [`Placement`], and
//! [`scratch_file`].

#[cfg(not(feature = "store"))]
mod absent;
#[cfg(feature = "store")]
mod description;
#[cfg(feature = "store")]
mod jobs;

use std::path::PathBuf;

#[cfg(not(feature = "store"))]
pub(crate) use absent::{SolvedPositions, scratch_file};
#[cfg(feature = "store")]
pub(crate) use jobs::scratch_file;
#[cfg(feature = "store")]
pub(crate) use ludex_store::Database as SolvedPositions;

/// Where the work on every position of a game is done and kept. By default that is this process, which keeps nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// The folder of a store.
    pub store: Option<PathBuf>,
    /// A file that lists the processes that share the work, and which of them this is.
    pub cluster: Option<(PathBuf, usize)>,
}

impl Placement {
    pub fn is_given(&self) -> bool {
        *self != Placement::default()
    }
}
