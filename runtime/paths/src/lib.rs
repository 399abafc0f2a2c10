//! Internal to Ludex: turns a game whose goal is a formula of linear temporal logic into a parity game.
//!
//! A `formula` is rewritten to its `normal_form`, a combination of simple parts. Each part has a `monitor`, and a
//! `zielonka` tree turns what the monitors report into priorities. Together they are a deterministic parity
//! `automaton`, of which only those states are made that its `product` with the game reaches.

#![forbid(unsafe_code)]

mod automaton;
mod formula;
mod monitor;
mod monotone;
mod normal_form;
mod product;
mod zielonka;

pub use automaton::{AutomatonState, Letter, ParityAutomaton};
pub use formula::{Path, Paths};
pub use product::{LabelledArena, Node, Product};
