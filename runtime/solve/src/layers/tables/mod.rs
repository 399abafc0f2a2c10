//! Where keys are kept: sorted tables for layers, and queues for the successors on their way through a round.

pub(super) mod block;
pub(super) mod merge;
pub(super) mod pool;
pub(super) mod queue;
pub(super) mod table;
pub(super) mod writer;

use ludex_game::{Error, Result};
pub use table::{SortedTable, TableSummary};

/// An open file. It words its own errors.
pub trait File: Send + Sync {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()>;

    fn write_at(&self, bytes: &[u8], offset: u64) -> Result<()>;
}

/// The files of a store's tables, by their numbers.
pub trait TableFolder: Send + Sync {
    fn create(&self, table: u64) -> Result<Box<dyn File>>;

    fn open(&self, table: u64) -> Result<Box<dyn File>>;

    /// The error for a damaged table. `how` continues a sentence whose subject is its file.
    fn damaged(&self, table: u64, how: &str) -> Error;
}
