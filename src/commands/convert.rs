//! `ludex convert`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use ludex_diagnostic::Diagnostic;
use ludex_session::{Format, Outcome, convert_parity};

use crate::files;
use crate::options::Subject;
use crate::terminal::{Report, Terminal};

const EXAMPLES: &str = "\
Examples:
  ludex convert std:kuhn -o kuhn.efg
  ludex convert kuhn.efg -o kuhn_tree.game
  ludex convert std:matrices --game HawkDove -o hawk_dove.nfg";

/// Write a game as a Gambit or PGSolver file, or as a tree or matrix in Ludex
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The file to write. Its suffix chooses the format: .game, .efg, .nfg or .pg
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let name = self.output.display().to_string();
        let format = match self
            .output
            .extension()
            .map(|suffix| suffix.to_ascii_lowercase())
            .as_deref()
            .and_then(|suffix| suffix.to_str())
        {
            Some("game") => Format::Source,
            Some("efg") => Format::GambitTree,
            Some("nfg") => Format::GambitMatrix,
            Some("pg") => Format::Parity,
            _ => {
                let error = Diagnostic::error(format!("cannot tell which format `{name}` should have"));
                return Err(error.note("end its name in .game, .efg, .nfg or .pg").into());
            }
        };
        if files::are_same(Path::new(&self.subject.source), &self.output) {
            return Err(Diagnostic::error(format!("`{name}` is the source, and would be lost")).into());
        }
        let (session, parity) = self.subject.open_unless_parity(terminal)?;
        let text = parity.map_or_else(|| session.convert(format), |file| convert_parity(&file, format))?;
        files::write(&self.output, text)?;
        Ok(Report::default().field("output", name))
    }
}
