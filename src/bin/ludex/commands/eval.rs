//! `ludex eval`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Eval;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::options::sweep::SweepFlags;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex eval std:nim 'positions(end)'
  ludex eval std:nim pile --after 'take(3, 7)'
  ludex eval std:nim grundy --game 'Nim([n, 5])' --sweep n=1..=8";

/// Print the value of an expression
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    sweep: SweepFlags,
    /// It may use the names of the source and of its game
    #[arg(value_name = "EXPR", allow_hyphen_values = true, help_heading = None)]
    expression: String,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.sweep.ask(Eval::new(&self.expression), &self.subject, terminal)
    }
}
