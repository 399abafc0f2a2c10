//! What lies on disk: sorted tables, the folder that holds them, and the scratch file.

pub(crate) mod block;
pub(crate) mod folder;
pub(crate) mod manifest;
pub(crate) mod pile;
pub(crate) mod queue;
pub(crate) mod spool;
pub(crate) mod table;
pub(crate) mod writer;
