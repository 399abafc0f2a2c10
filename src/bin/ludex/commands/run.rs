//! `ludex run`.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Args;
use ludex::{Report, Result, Session};

use crate::options::ResourceFlags;
use crate::terminal::Terminal;

/// Run the statements of each file
#[derive(Args)]
#[command(after_help = "Examples:\n  ludex run lesson.game\n  echo 'print 1/2 + 1/3' | ludex run -")]
pub struct Arguments {
    /// Each runs by itself, up to its first failure; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<OsString>,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.resources.for_each_file(terminal, &self.files, Session::run)?;
        Ok(terminal.with_transcript(Report::default()))
    }
}
