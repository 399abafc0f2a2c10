//! Internal to Ludex: tokens, parser and syntax tree.

#![forbid(unsafe_code)]

pub mod ast;
mod walk;

use ludex_diagnostic::{Diagnostic, FileId};

/// Parses a whole file.
pub fn parse_file(_file: FileId, _text: &str) -> Result<ast::File, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error("parsing is not supported yet")])
}

/// Parses what was typed into the REPL: as a file, or as a bare expression, which becomes a `print`.
pub fn parse_input(file: FileId, text: &str) -> Result<ast::File, Vec<Diagnostic>> {
    parse_file(file, text)
}

/// Parses one expression.
pub fn parse_expression(_file: FileId, _text: &str) -> Result<ast::Expr, Vec<Diagnostic>> {
    Err(vec![Diagnostic::error("parsing is not supported yet")])
}

/// Parses one program, as it would stand after `play`.
pub fn parse_program(file: FileId, text: &str) -> Result<ast::Expr, Vec<Diagnostic>> {
    parse_expression(file, text)
}
