//! Internal to Ludex: other tools' files.

#![forbid(unsafe_code)]

pub mod gambit;
mod names;
mod pasted;
pub mod pgsolver;
mod writing;

pub use writing::Export;
