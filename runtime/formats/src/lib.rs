//! Internal to Ludex: other tools' files.

#![forbid(unsafe_code)]

pub mod gambit;
mod names;
mod numbers;
mod pasted;
pub mod pgsolver;
pub mod spreadsheet;
mod writing;

use ludex_diagnostic::Diagnostic;
use ludex_game::Table;
pub use writing::Export;

/// A game from another tool's file.
#[derive(Clone, Debug)]
pub struct Imported {
    pub title: String,
    pub table: Table,
    pub warnings: Vec<Diagnostic>,
}
