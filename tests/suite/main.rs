//! Tests of the whole product, through the `ludex` binary and the library's interface.

mod commands;
mod comparing;
mod diagnostics;
mod docs;
mod draw;
mod dynamics;
mod editors;
mod endless;
mod equilibria;
mod formatting;
mod help;
mod hosts;
mod layers;
mod learning;
mod library;
mod limits;
mod logic;
mod logic_games;
mod long_run;
mod lsp;
mod matches;
mod modules;
mod parity;
mod playing;
mod reference;
mod refinements;
mod repl;
mod scripts;
mod sources;
mod spreadsheets;
mod stores;
mod support;
mod symbolic;
#[cfg(unix)]
mod terminal;
mod validity;
