//! `ludex check`.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Args;
use ludex::{Report, Result, Session};

use crate::options::ResourceFlags;
use crate::terminal::Terminal;

/// Parse and type-check files, and run nothing
#[derive(Args)]
#[command(after_help = "Examples:\n  ludex check *.game")]
pub struct Arguments {
    /// `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<OsString>,
    #[command(flatten)]
    resources: ResourceFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.resources.for_each_file(terminal, &self.files, Session::check)?;
        Ok(Report::default())
    }
}
