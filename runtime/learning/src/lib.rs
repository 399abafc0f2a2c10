//! Internal to Ludex: a game as an environment for learners, with numbered actions, observations as arrays of bits, and
//! rewards.
//!
//! A [`Description`] is a `Game` with what its source adds to it. An [`Environment`] is made of that once, and is then
//! played one [`Episode`] at a time, or in a [`Batch`].

#![forbid(unsafe_code)]

mod batch;
mod bits;
mod block;
mod bulk;
mod census;
mod course;
mod description;
mod encoder;
mod environment;
mod episode;
mod history;
mod observer;
mod parts;

pub use batch::{Arrays, Batch};
pub use census::list_moves;
pub use description::{
    BulkCompiler, Description, Digits, Entry, Feature, Guard, Moves, Perception, Sight, Sighting, ValueType,
};
pub use environment::{Environment, Length, MAX_ACTIONS, Numbering};
pub use episode::Episode;
pub use parts::{MAX_OBSERVATION, Part};
