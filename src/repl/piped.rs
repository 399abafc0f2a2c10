//! Reads statements from a pipe, and answers each as soon as it is whole.

use std::io;

use ludex_grammar::{Completeness, awaits_line, completeness, continues_line};
use ludex_session::{Lines, Listener, Outcome};

use super::{Repl, command_in};

/// An input of more bytes than this is not parsed again after a line that plainly goes on.
const LONG: usize = 1 << 9;
/// Gathering an input of more bytes than this counts against the limits, since it may never end.
const VAST: usize = 1 << 16;

pub fn read(repl: &mut Repl) -> Outcome<()> {
    let mut lines = Lines::new(io::stdin().lock(), repl.limits.clone());
    let mut input = String::new();
    let mut depth = 0;
    while !repl.is_done {
        let Some(line) = lines.read()? else { break };
        lines.take_warning().inspect(|warning| repl.terminal.warn(warning));
        if command_in(&line).is_some() && depth <= 0 {
            repl.submit(&std::mem::take(&mut input));
            repl.submit(&line);
            continue;
        }
        if input.len() > VAST {
            repl.limits.check()?;
        } else {
            repl.limits.restart();
        }
        input += &line;
        // Counting brackets line by line spares parsing a long declaration again for each of its lines.
        depth += ludex_grammar::bracket_balance(&line);
        let is_open = depth > 0 || input.len() > LONG && awaits_line(&line) || goes_on(lines.waiting());
        if !is_open && completeness(&input) == Completeness::Finished {
            repl.submit(&std::mem::take(&mut input));
            depth = 0;
        }
    }
    repl.submit(&input);
    Ok(())
}

/// Only what has already arrived is looked at, since the writer may be waiting for an answer.
fn goes_on(mut waiting: impl Iterator<Item = String>) -> bool {
    let is_code = |line: &String| !line.trim().is_empty() && !line.trim().starts_with("//");
    waiting.find(is_code).is_some_and(|line| continues_line(&line))
}
