//! Colours what is being typed.

use ludex_diagnostic::FileId;
use ludex_grammar::ast::Operator;
use ludex_grammar::token::{Kind, Literal};

const KEYWORD: &str = "\x1b[1;35m";
const CONSTANT: &str = "\x1b[36m";
const STRING: &str = "\x1b[32m";
const COMMENT: &str = "\x1b[2m";
const MISTAKE: &str = "\x1b[31m";
const PLAIN: &str = "\x1b[0m";

pub fn highlight(input: &str) -> String {
    if input.starts_with(':') {
        let (command, rest) = input.split_at(input.find(' ').unwrap_or(input.len()));
        return format!("{KEYWORD}{command}{PLAIN}{rest}");
    }
    let mut coloured = String::new();
    let mut copied = 0;
    for token in ludex_grammar::tokens(FileId(0), input) {
        let colour = match token.kind {
            Kind::Reserved(_) | Kind::Keyword(_) | Kind::Operator(Operator::Quotient) => KEYWORD,
            Kind::Literal(Literal::String) => STRING,
            Kind::Literal(_) => CONSTANT,
            Kind::Comment | Kind::DocComment => COMMENT,
            Kind::Invalid => MISTAKE,
            _ => continue,
        };
        let bytes = token.span.bytes();
        coloured.extend([&input[copied..bytes.start], colour, &input[bytes.clone()], PLAIN]);
        copied = bytes.end;
    }
    coloured + &input[copied..]
}
