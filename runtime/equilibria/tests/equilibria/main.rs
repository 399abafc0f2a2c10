//! Tests against brute force, laws and published results.

mod bayesian;
mod checks;
mod games;
mod information;
mod isolated;
mod many_players;
mod matrices;
mod nash;
mod positions;
mod refinements;
mod replicator;
mod values;
