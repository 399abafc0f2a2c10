//! `ludex matrix`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Matrix;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex matrix std:signalling
  ludex matrix std:centipede --game 'Centipede(4)' --reduced";

/// Print the normal form of a game: every pure strategy, with the expected payoffs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Leave out the choices that a strategy's own moves rule out
    #[arg(long)]
    reduced: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Matrix::default();
        question.reduced = self.reduced;
        self.subject.open(terminal)?.ask(&question)
    }
}
