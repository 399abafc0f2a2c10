//! `ludex undominated`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Undominated;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex undominated std:matrices --game PrisonersDilemma
  ludex undominated std:centipede --weak --reduced";

/// Remove dominated strategies round by round, and show which survive
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Let a mixture of strategies dominate
    #[arg(long)]
    mixed: bool,
    /// Remove a strategy that is never better than another, and sometimes worse
    #[arg(long)]
    weak: bool,
    /// Use the reduced normal form of a tree
    #[arg(long)]
    reduced: bool,
    /// Remove moves type by type, in a game where nobody moves twice
    #[arg(long)]
    by_type: bool,
    /// Write a long answer out in full
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Undominated::default();
        question.mixed = self.mixed;
        question.weak = self.weak;
        question.reduced = self.reduced;
        question.by_type = self.by_type;
        question.all = self.all;
        self.subject.open(terminal)?.ask(&question)
    }
}
