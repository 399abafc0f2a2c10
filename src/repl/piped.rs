//! Reads statements from a pipe, and answers each as soon as it is whole.

use std::io::{self, BufRead, BufReader, Read};

use ludex_diagnostic::Diagnostic;
use ludex_grammar::{Completeness, completeness, continues_line};
use ludex_session::Outcome;

use super::{Repl, command_in};

pub fn read(repl: &mut Repl) -> Outcome<()> {
    let mut reader = BufReader::with_capacity(1 << 20, io::stdin().lock());
    let mut input = String::new();
    let mut depth = 0;
    while !repl.is_done {
        let Some(line) = read_line(&mut reader)? else { break };
        if command_in(&line).is_some() && depth <= 0 {
            repl.submit(&std::mem::take(&mut input));
            repl.submit(&line);
            continue;
        }
        input += &line;
        // Counting brackets line by line spares parsing a long declaration again for each of its lines.
        depth += ludex_grammar::bracket_balance(&line);
        if depth <= 0 && !goes_on(reader.buffer()) && completeness(&input) == Completeness::Finished {
            repl.submit(&std::mem::take(&mut input));
            depth = 0;
        }
    }
    repl.submit(&input);
    Ok(())
}

fn read_line(reader: &mut BufReader<impl Read>) -> Result<Option<String>, Diagnostic> {
    let mut line = String::new();
    match reader.read_line(&mut line) {
        Ok(length) => Ok((length > 0).then_some(line)),
        Err(error) => Err(Diagnostic::error(format!("cannot read standard input: {error}"))),
    }
}

/// Only what has already arrived is looked at, since the writer may be waiting for an answer.
fn goes_on(waiting: &[u8]) -> bool {
    let mut lines = waiting.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    let next = lines.find(|line| !line.is_empty() && !line.starts_with(b"//"));
    next.is_some_and(|line| continues_line(&String::from_utf8_lossy(line)))
}
