//! Colours what is being typed.

use ludex::editor::{Highlight, highlights};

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
    for (bytes, highlight) in highlights(input) {
        let colour = match highlight {
            Highlight::Keyword => KEYWORD,
            Highlight::String => STRING,
            Highlight::Constant => CONSTANT,
            Highlight::Comment => COMMENT,
            Highlight::Mistake => MISTAKE,
            _ => continue,
        };
        coloured.extend([&input[copied..bytes.start], colour, &input[bytes.clone()], PLAIN]);
        copied = bytes.end;
    }
    coloured + &input[copied..]
}
