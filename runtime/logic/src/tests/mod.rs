//! Compares the checker with slow and plain methods, on random games.

mod arena;
mod checking;
mod equivalences;
mod formulas;
mod naive;
mod parity;
mod scale;
mod strategies;
