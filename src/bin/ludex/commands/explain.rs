//! `ludex explain`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Explain;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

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
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Explain::default();
        question.ir = self.ir;
        question.assembly = self.assembly;
        self.subject.open(terminal)?.ask(&question)
    }
}
