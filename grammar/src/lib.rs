//! Internal to Ludex: tokens, parser and syntax tree.
//!
//! Text goes through `lexer`, `brackets` and `layout` to the generated parser, whose actions are in `builder`.

#![forbid(unsafe_code)]

pub mod ast;
mod brackets;
mod builder;
mod layout;
mod lexer;
mod literal;
mod mistakes;
pub mod notation;
mod parser;
mod slips;
pub mod token;
pub mod visit;

lalrpop_util::lalrpop_mod!(syntax);

pub use parser::{Completeness, awaits_line, bracket_balance, completeness, continues_line, tokens};
pub use parser::{parse_expression, parse_file, parse_input, parse_program, parse_until};
