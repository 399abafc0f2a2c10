//! `ludex explain`.

use std::sync::Arc;

use clap::Args;
use ludex_session::Outcome;

use crate::options::Subject;
use crate::terminal::{Report, Terminal};

/// Show how a game is compiled: its state's layout, and which rules became bit masks
#[derive(Args)]
#[command(after_help = "Examples:\n  ludex explain std:connect_four\n  ludex explain std:breakthrough --assembly")]
pub struct Arguments {
    /// Also show the intermediate code
    #[arg(long)]
    ir: bool,
    /// Also show the machine code
    #[arg(long)]
    assembly: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let text = self.subject.open(terminal)?.explain(self.ir, self.assembly)?;
        Ok(Report::default().line(text.trim_end()).field("explanation", text))
    }
}
