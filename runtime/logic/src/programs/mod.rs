//! Runs programs that have no updates, from one position at a time.

pub(crate) mod best;
pub(crate) mod route;
pub(crate) mod runs;
pub(crate) mod steps;
pub(crate) mod strategies;
pub(crate) mod transitions;
