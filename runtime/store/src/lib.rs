//! Internal to Ludex: lends files and other processes to the layered solver, and reads the stores that result.
//!
//! The algorithm is in `ludex_solve::layers`. A [`Job`] runs it with a `folder` and its `checkpoints`, or on a
//! `cluster`, or both. A [`Database`] looks positions up in a finished store.

#![forbid(unsafe_code)]

mod checkpoints;
mod cluster;
mod database;
mod errors;
mod files;
mod folder;
mod identity;
mod job;
mod layout;
mod manifest;
#[cfg(test)]
mod tests;

pub use cluster::Cluster;
pub use database::{Database, rule_name};
pub use files::temporary_file;
pub use identity::GameDescription;
pub use job::Job;
pub use layout::{KeyField, KeyLayout};
