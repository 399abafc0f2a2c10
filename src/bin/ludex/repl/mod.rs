//! `ludex repl`: feeds the library's REPL from a terminal or a pipe.

mod editor;
mod highlight;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use clap::Args;
use ludex::repl::Repl;
use ludex::{Report, Result, Source};

use crate::commands::scale::StoreFlag;
use crate::options::{ResourceFlags, Start};
use crate::terminal::{Terminal, survive};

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
    resources: ResourceFlags,
    #[command(flatten)]
    store: StoreFlag,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let resources = &self.resources.resources(terminal);
        let mut repl = Repl::new(self.resources.session(resources));
        repl.set_draw_parser(crate::commands::draw::parse_typed);
        // A person can put a failure right. In a pipe it decides the exit code.
        if io::stdin().is_terminal() {
            editor::prepare(terminal, resources)?;
            survive(resources, || self.begin(&mut repl)).unwrap_or_else(|error| terminal.complain(&error));
            editor::converse(&mut repl, terminal, resources)?;
        } else {
            self.begin(&mut repl)?;
            while let Some(input) = repl.read_piped()? {
                survive(resources, || repl.submit(&input)).unwrap_or_else(|error| terminal.fail(&error));
            }
        }
        Ok(terminal.with_transcript(Report::default()))
    }

    fn begin(&self, repl: &mut Repl) -> Result<()> {
        if let Some(source) = &self.source {
            repl.load(&Source::named(source))?;
        }
        if let Some(game) = &self.start.game {
            repl.session().use_game(game)?;
        }
        self.store.apply(repl.session())?;
        self.start.advance(repl.session())
    }
}
