//! Internal to Ludex: other tools' files.

#![forbid(unsafe_code)]

pub mod pgsolver;
