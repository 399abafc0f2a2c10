//! Work that goes beyond one process's memory: stores, scratch files and clusters. All of it needs the feature `store`.
//!
//! The rest of the session sees only [`SolvedPositions`], where positions are looked up, and [`scratch_file`].

#[cfg(not(feature = "store"))]
mod absent;
#[cfg(feature = "store")]
mod description;
#[cfg(feature = "store")]
mod jobs;

#[cfg(not(feature = "store"))]
pub(crate) use absent::{SolvedPositions, scratch_file};
#[cfg(feature = "store")]
pub(crate) use jobs::scratch_file;
#[cfg(feature = "store")]
pub(crate) use ludex_store::Database as SolvedPositions;
#[cfg(feature = "store")]
#[allow(unused_imports)]
pub use ludex_store::Placement;
