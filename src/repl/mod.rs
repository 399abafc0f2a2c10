//! The REPL without a terminal: it takes one input at a time, and prints through the session's [`Host`](crate::Host).
//!
//! ```
//! let mut repl = ludex::repl::Repl::new(ludex::Session::open("std:nim")?);
//! repl.submit("play take(3, 7)")?;
//! repl.submit(":undo")?;
//! assert_eq!(repl.session().evaluate("pile[3]")?, "7");
//! # Ok::<(), ludex::Error>(())
//! ```

mod commands;
mod completion;
mod help;
mod piped;
mod slips;

use std::fmt;

pub use completion::Completer;
use ludex_grammar::{Completeness, completeness};

use self::piped::Pipe;
use crate::question::Draw;
use crate::{Error, Result, Session, Source};

/// A session that takes statements, expressions and commands such as `:show`. A failure leaves it usable.
pub struct Repl {
    session: Session,
    /// Present once input is read from a pipe, and not typed by a person.
    pipe: Option<Pipe>,
    parse_draw: fn(&str) -> Result<Draw>,
    is_done: bool,
}

impl Repl {
    /// A REPL that starts from this session.
    pub fn new(session: Session) -> Repl {
        Repl { session, pipe: None, parse_draw: |file| Ok(Draw::new(file)), is_done: false }
    }

    /// Sets what reads the words after `:draw`. At first they are just the name of a file.
    pub fn set_draw_parser(&mut self, parse: fn(&str) -> Result<Draw>) {
        self.parse_draw = parse;
    }

    /// The session, as the inputs so far have left it.
    pub fn session(&mut self) -> &mut Session {
        &mut self.session
    }

    /// Runs a source as `:load` does. If it uses no game itself, the last one that it declares comes into use.
    pub fn load(&mut self, source: &Source) -> Result<()> {
        self.session.change(|inner| inner.load(&source.0))
    }

    /// Runs one whole input: a command, or any number of statements.
    pub fn submit(&mut self, input: &str) -> Result<()> {
        match command_in(input) {
            Some(command) => commands::run(self, command),
            None => slips::enter(self, input),
        }
    }

    /// Waits for the next whole input on the host's standard input. There is none at its end, or after `:quit`.
    pub fn read_piped(&mut self) -> Result<Option<String>> {
        if self.is_done {
            return Ok(None);
        }
        let pipe = self.pipe.get_or_insert_with(|| Pipe::new(&self.session.resources));
        let Some((lines_before, input)) = pipe.next_input().map_err(Error::unplaced)? else { return Ok(None) };
        self.session.inner.set_lines_before(lines_before);
        Ok(Some(input))
    }

    /// What to show before an input, such as `Nim> `.
    pub fn prompt(&self) -> String {
        format!("{}> ", self.session.game_name().unwrap_or("ludex"))
    }

    /// What could be typed next, as the session stands now.
    pub fn completer(&self) -> Completer {
        Completer::of(&self.session.inner)
    }

    /// Whether `:quit` has been typed.
    pub fn is_done(&self) -> bool {
        self.is_done
    }
}

impl fmt::Debug for Repl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Repl").field("session", &self.session).finish_non_exhaustive()
    }
}

/// Whether Enter should add a line to this input, and not submit it.
///
/// An empty line gives up on unfinished input. Within brackets it takes three, since a pasted game may have some.
pub fn is_unfinished(input: &str) -> bool {
    command_in(input).is_none()
        && match completeness(input) {
            Completeness::Finished => false,
            Completeness::Unfinished => !input.ends_with('\n'),
            Completeness::InBrackets => !input.ends_with("\n\n\n"),
        }
}

/// What follows the colon, if the input is one of the REPL's own commands.
fn command_in(input: &str) -> Option<&str> {
    input.trim_start().strip_prefix(':')
}
