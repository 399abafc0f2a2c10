//! Tests against brute force, laws and published results.

mod checks;
mod games;
mod information;
mod many_players;
mod matrices;
mod nash;
mod positions;
mod values;
