//! Internal to Ludex: what the fuzz targets check. Each function takes any bytes, and panics if a law is broken.

#![forbid(unsafe_code)]

mod compiler;
mod harness;
mod mutation;
mod readers;
mod store;

pub use compiler::{engines, script};
pub use mutation::mutate;
pub use readers::{formatter, gambit, outline, parser, pgsolver, spreadsheet};
pub use store::store;
