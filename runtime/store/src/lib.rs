//! Internal to Ludex: counts and solves every position of a game on disk, in one process or several.
//!
//! A [`Job`] goes through `phases`, each of which is made of `rounds` over the tables of `disk`. The `cluster` carries
//! keys and values between processes. A [`Database`] reads what a job has left in a store.

#![forbid(unsafe_code)]

mod budget;
mod checkpoints;
mod cluster;
mod cycle;
mod database;
mod disk;
mod errors;
mod fallback;
mod identity;
mod job;
mod keys;
mod layout;
mod phases;
mod rounds;
#[cfg(test)]
mod tests;
mod values;

pub use cluster::Cluster;
pub use database::{Database, rule_name};
pub use fallback::{count_positions, solve_all};
pub use identity::Description;
pub use job::{Job, Placement};
pub use layout::{Field, Layout};
