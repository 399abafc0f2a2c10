//! `ludex run`.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Args;
use ludex_session::{Outcome, Session};

use crate::options::Resources;
use crate::terminal::{Report, Terminal};

/// Run the statements of each file
#[derive(Args)]
#[command(after_help = "Examples:\n  ludex run lesson.game\n  echo 'print 1/2 + 1/3' | ludex run -")]
pub struct Arguments {
    /// Each runs by itself, up to its first failure; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<OsString>,
    #[command(flatten)]
    resources: Resources,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        self.resources.for_each_file(terminal, &self.files, Session::run)?;
        Ok(terminal.transcript())
    }
}
