//! The REPL: starts a session, and feeds it from a terminal or a pipe.

pub mod board;
mod commands;
mod completion;
mod editor;
mod help;
mod highlight;
mod piped;
mod slips;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use clap::Args;
use ludex_game::Limits;
use ludex_session::{Origin, Outcome, Session};

use crate::commands::placement::StoreFlag;
use crate::options::{Resources, Start};
use crate::terminal::{Report, Terminal, survive};

const EXAMPLES: &str = "\
Examples:
  ludex std:tic_tac_toe
  echo 'solve().best' | ludex repl std:nim";

/// Type statements and expressions, and see their results at once
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file or a library module such as `std:nim`, to run first
    source: Option<OsString>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    store: StoreFlag,
}

struct Repl {
    session: Session,
    terminal: Arc<Terminal>,
    limits: Limits,
    /// Whether a person is typing, who can put a failure right. In a pipe it decides the exit code.
    is_interactive: bool,
    is_done: bool,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let limits = self.resources.limits(terminal);
        let session = self.resources.session(terminal, &limits);
        let is_interactive = io::stdin().is_terminal();
        let mut repl = Repl { session, terminal: terminal.clone(), limits, is_interactive, is_done: false };
        if is_interactive {
            editor::prepare(&repl)?;
            repl.attempt(|repl| self.begin(&mut repl.session));
            editor::converse(&mut repl)?;
        } else {
            self.begin(&mut repl.session)?;
            piped::read(&mut repl)?;
        }
        Ok(terminal.transcript())
    }

    fn begin(&self, session: &mut Session) -> Outcome<()> {
        if let Some(source) = &self.source {
            session.load(&Origin::named(source))?;
        }
        if let Some(game) = &self.start.game {
            session.use_game(Some(game))?;
        }
        self.store.apply(session)?;
        self.start.advance(session)
    }
}

impl Repl {
    /// Runs one whole input: a command, or any number of statements.
    fn submit(&mut self, input: &str) {
        self.attempt(|repl| match command_in(input) {
            Some(command) => commands::run(repl, command),
            None => slips::enter(repl, input),
        });
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Repl) -> Outcome<()>) {
        match survive(&self.limits.clone(), || work(self)) {
            Ok(()) => {}
            Err(failure) if self.is_interactive => self.terminal.show(&failure),
            Err(failure) => self.terminal.fail(&failure),
        }
    }
}

/// What follows the colon, if the input is one of the REPL's own commands.
fn command_in(input: &str) -> Option<&str> {
    input.trim_start().strip_prefix(':')
}
