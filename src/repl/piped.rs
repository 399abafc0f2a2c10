//! Cuts a pipe into inputs, each of which is handed on as soon as it is whole.

use std::io::Read;

use ludex_grammar::{Completeness, awaits_line, completeness, continues_line};
use ludex_session::{Lines, Outcome};

use super::command_in;
use crate::{Error, Resources};

/// An input of more bytes than this is not parsed again after a line that plainly goes on.
const LONG: usize = 1 << 9;
/// Gathering an input of more bytes than this counts against the limits, since it may never end.
const VAST: usize = 1 << 16;

pub struct Pipe {
    lines: Lines<Box<dyn Read + Send>>,
    resources: Resources,
    lines_read: usize,
    /// A command that was read after unfinished statements, which are handed on first.
    held_back: Option<String>,
}

impl Pipe {
    pub fn new(resources: &Resources) -> Pipe {
        let lines = Lines::new(resources.host.standard_input(), resources.limits.clone());
        Pipe { lines, resources: resources.clone(), lines_read: 0, held_back: None }
    }

    /// The next input, after the number of lines that came before it.
    pub fn next_input(&mut self) -> Outcome<Option<(usize, String)>> {
        if let Some(command) = self.held_back.take() {
            return Ok(Some((self.lines_read - 1, command)));
        }
        let lines_before = self.lines_read;
        let mut input = String::new();
        let mut depth = 0;
        while let Some(line) = self.lines.read()? {
            self.lines_read += 1;
            if let Some(warning) = self.lines.take_warning() {
                self.resources.host.show(Error::unplaced(warning).first());
            }
            if command_in(&line).is_some() && depth <= 0 {
                self.held_back = Some(line);
                return if input.is_empty() { self.next_input() } else { Ok(Some((lines_before, input))) };
            }
            if input.len() > VAST {
                self.resources.limits.check()?;
            } else {
                self.resources.restart();
            }
            input += &line;
            // Counting brackets line by line spares parsing a long declaration again for each of its lines.
            depth += ludex_grammar::bracket_balance(&line);
            let is_open = depth > 0 || input.len() > LONG && awaits_line(&line) || goes_on(self.lines.waiting());
            if !is_open && completeness(&input) == Completeness::Finished {
                break;
            }
        }
        Ok((!input.is_empty()).then_some((lines_before, input)))
    }
}

/// Only what has already arrived is looked at, since the writer may be waiting for an answer.
fn goes_on(mut waiting: impl Iterator<Item = String>) -> bool {
    let is_code = |line: &String| !line.trim().is_empty() && !line.trim().starts_with("//");
    waiting.find(is_code).is_some_and(|line| continues_line(&line))
}
