//! `ludex convert`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use ludex::question::Convert;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex convert std:kuhn -o kuhn.efg
  ludex convert kuhn.efg -o kuhn_tree.game
  ludex convert std:matrices --game HawkDove -o hawk_dove.nfg";

/// Write a game as a Gambit, CSV or PGSolver file, or as a tree or matrix in Ludex
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The file to write. Its suffix chooses the format: .game, .efg, .nfg, .csv or .pg
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.subject.open(terminal)?.ask(&Convert::new(self.output))
    }
}
