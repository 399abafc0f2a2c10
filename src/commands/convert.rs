//! `ludex convert`.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use ludex_diagnostic::Diagnostic;
use ludex_session::{Format, Outcome, convert_parity};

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
        // Writing through a link replaces the file that it points to, and not the link.
        let target = self.output.canonicalize().unwrap_or(self.output);
        if Path::new(&self.subject.source).canonicalize().is_ok_and(|source| source == target) {
            return Err(Diagnostic::error(format!("`{name}` is the source, and would be lost")).into());
        }
        let (session, parity) = self.subject.open_unless_parity(terminal)?;
        let text = parity.map_or_else(|| session.convert(format), |file| convert_parity(&file, format))?;
        replace(&target, &text).map_err(|error| {
            let cause = if error.kind() == ErrorKind::NotFound {
                "no such folder".to_owned()
            } else {
                error.kind().to_string()
            };
            Diagnostic::error(format!("cannot write `{name}`: {cause}"))
        })?;
        Ok(Report::default().field("output", name))
    }
}

/// Writes a file beside the target and renames it, so that a failure leaves the old one whole.
fn replace(target: &Path, text: &str) -> std::io::Result<()> {
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // A file made in the usual way gets the usual permissions, which a temporary one would not.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = target.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}
