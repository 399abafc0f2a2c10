//! Tests against brute force, laws and published results.

mod checks;
mod games;
mod information;
mod matrices;
mod nash;
mod values;
