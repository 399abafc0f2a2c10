//! `ludex eval`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Eval;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex eval std:nim 'positions(end)'
  ludex eval std:nim pile --after 'take(3, 7)'";

/// Print the value of an expression
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// It may use the names of the source and of its game
    #[arg(value_name = "EXPR", allow_hyphen_values = true, help_heading = None)]
    expression: String,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.subject.open(terminal)?.ask(&Eval::new(&self.expression))
    }
}
