//! `ludex fmt`.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Args;
use ludex::question::Format;
use ludex::{Engine, Kind, Report, Result, Session, Source, Value};

use crate::options::ResourceFlags;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex fmt lesson.game
  ludex fmt --check *.game
  echo 'print 1+2' | ludex fmt -";

/// Lay out source files in the standard way
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Each is rewritten in place. `-` formats standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<OsString>,
    /// Write nothing, and exit with 1 if a file would change
    #[arg(long)]
    check: bool,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut session = Session::new(&ResourceFlags::default().enforced(terminal), Engine::Quickest);
        let mut changed = Vec::new();
        let mut printed = None::<String>;
        let mut unformatted = Vec::new();
        for file in &self.files {
            let mut question = Format::new(Source::named(file));
            question.check = self.check;
            match session.ask(&question) {
                Ok(report) => {
                    if let Some(Value::List(names)) = report.get("changed") {
                        changed.extend_from_slice(names);
                    }
                    if let Some(Value::Text(text)) = report.get("text") {
                        printed.get_or_insert_default().push_str(text);
                    }
                }
                Err(difference) if difference.first().kind() == Kind::Refuted => unformatted.push(difference),
                Err(error) => terminal.fail(&error),
            }
        }
        // These come last, so that an error decides the exit code.
        unformatted.iter().for_each(|difference| terminal.fail(difference));
        let report = Report::default().field("changed", changed);
        Ok(printed.into_iter().fold(report, |report, text| report.verbatim(&text).field("text", text)))
    }
}
